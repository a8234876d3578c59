"""The whole pipeline, from hits to a result."""

from collections.abc import Iterable, Sequence
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from unbury.core.buried import find_buried
from unbury.core.explanations import shared_words
from unbury.core.hits.documents import checked_hits, ids_of, indices_of, read_texts
from unbury.core.hits.embeddings import read_embeddings
from unbury.core.hits.fields import Hit
from unbury.core.label_rules import LabelRules
from unbury.core.listing import Listing
from unbury.core.methods.cliques import find_cliques
from unbury.core.methods.groups import Grouping
from unbury.core.methods.lingo import lingo
from unbury.core.methods.topics import find_topics
from unbury.core.naming import Naming
from unbury.core.space.model import Space
from unbury.core.threads import one_thread
from unbury.core.views import Views, views
from unbury.errors import InputError
from unbury.limits import MAX_DOCUMENT_CHARS
from unbury.results import BuriedReason, Result
from unbury.settings import Options, Settings

_DEFAULTS = Settings()
_CUT_SHORT = "The graph is dense, so the search stopped at its budget with the best so far."


def cluster(
    hits: Iterable[Hit],
    *,
    query: str | None = "",
    space: Space | None = None,
    fields: Sequence[str] | None = None,
    vectors: ArrayLike | str | None = None,
    discreet: bool = False,
    **options: Unpack[Options],
) -> Result:
    """Group ranked hits into named clusters, and find the buried ones.

    hits: mappings in rank order, either plain ({"id", "title", "text"}) or OpenSearch's own.
    query: the user's words, which are kept from becoming labels.
    space: from `unbury.fit`; without one, a small one is fitted on the hits.
    fields: dotted paths to read; by default title and text, or else all prose.
    vectors: your own embeddings, as a row for each hit or as the name of a field.
    discreet: explain with no word that only one hit holds, for a result that is to be stored.
    options: any of `unbury.Options`, such as method="lingo" or explain=True.
    """
    settings = Settings.of(**options) if options else _DEFAULTS
    if not isinstance(query, str | None):
        raise InputError(f"The query must be text, not a {type(query).__name__}.")
    if not isinstance(space, Space | None):
        raise InputError("The space must come from unbury.fit or unbury.load_space.")
    query = (query or "")[:MAX_DOCUMENT_CHARS]
    hits = checked_hits(hits)
    ids, indices, read = ids_of(hits), indices_of(hits), read_texts(hits, fields)
    listing = Listing.read(read, query, space, read_embeddings(hits, vectors), settings)
    rules = listing.label_rules(settings)

    grouping, buried, likes = Grouping([]), [], []
    with one_thread():
        if len(listing.distinct):
            seen = views(listing)
            grouping = _group(listing, seen, hits, rules, settings)
            buried, likes = (found.tolist() for found in find_buried(listing, seen))
        naming = Naming(
            listing,
            grouping,
            np.array(ids, object),
            np.array(indices, object),
            query,
            rules,
            settings,
            discreet,
        )
        clusters = naming.clusters()
    reasons = None
    if settings.explain:
        pairs = list(zip(buried, likes, strict=True))
        reasons = [
            BuriedReason(ids[hit], hit + 1, ids[like], like + 1, words)
            for (hit, like), words in zip(pairs, shared_words(listing, pairs, rules), strict=True)
        ]
    bounds = listing.terms.tokens.bounds
    return Result(
        clusters=clusters,
        buried=[ids[hit] for hit in buried],
        buried_ranks=[hit + 1 for hit in buried],
        method=settings.method,
        language=listing.terms.language,
        hits=len(hits),
        without_text=int((bounds[1:] == bounds[:-1]).sum()),
        truncated=read.truncated,
        known_words=round(listing.known_words, 3),
        search=grouping.search,
        buried_reasons=reasons,
        buried_indices=[indices[hit] for hit in buried],
        warnings=[_CUT_SHORT] if grouping.search and not grouping.search.finished else [],
    )


def _group(
    listing: Listing, seen: Views, hits: Sequence[Hit], rules: LabelRules, settings: Settings
) -> Grouping:
    if settings.method == "cliques":
        return find_cliques(listing, hits, settings)
    if settings.method == "lingo":
        return lingo(listing, rules, settings)
    return find_topics(listing, seen.combined(*seen.bearings(listing.distinct)), settings)
