"""Untags the documents that a job's query, or the filter of its alias, no longer lets in."""

import logging
from collections import Counter
from collections.abc import Iterator

from unbury.opensearch.reading.changes import Changed
from unbury.opensearch.reading.scrolls import WINDOW, batches, identities
from unbury.opensearch.reading.searches import Identity, Search, count
from unbury.opensearch.store.locks import Lock
from unbury.opensearch.tags.lookup import find_tagged, tag_searches
from unbury.opensearch.tags.outcomes import Outcome
from unbury.workflows.tagging import Tagging

log = logging.getLogger(__name__)


def untag_unmatched(
    lock: Lock, tagging: Tagging, matches: Search, among: list[Changed] | None
) -> Counter[Outcome]:
    """Looks at the documents in `among`, or at all if it is None. Also refreshes the indices."""
    tagger, counts = tagging.tagger, Counter[Outcome]()
    tagger.refresh()
    if tagging.job.keep_tags:
        return counts
    log.info("Looking for tags on documents that match no more")
    bulk = tagging.writer(lock)
    for batch in batches(_candidates(tagging, matches, among), WINDOW):
        kept = set(identities(tagger.client, matches.among(key[1] for key in batch)))
        counts += tagger.untag((key for key in batch if key not in kept), bulk)
    if counts:
        tagger.refresh()
    return counts


def _candidates(
    tagging: Tagging, matches: Search, among: list[Changed] | None
) -> Iterator[Identity]:
    """Yields the tagged documents, unless two counts show that all of them still match."""
    client, targets, job = tagging.tagger.client, tagging.tagger.targets, tagging.job.name
    tagged = list(tag_searches(client, targets, job))
    if among is not None:
        parts = (changed.narrow(search) for changed in among for search in tagged)
        return (key for part in parts for key in identities(client, part))
    inside = matches.where({"bool": {"should": [search.body["query"] for search in tagged]}})
    if tagging.countable and sum(count(client, s) for s in tagged) in (0, count(client, inside)):
        return iter(())
    return find_tagged(client, targets, job)
