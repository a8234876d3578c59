"""Writes one job's tags to documents, and nothing else.

Each update names the hit's own index and routing, never upserts, and holds only if the document
is still the one that was checked. Only `_bulk` is used, since other calls rerun ingest pipelines.
"""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from opensearchpy import OpenSearch, RequestError

from unbury.errors import UnburyError
from unbury.opensearch.bulk import Action, Bulk, refusal
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading import Identity, batches, count, identities, identity
from unbury.opensearch.tags.numbers import minding_numbers, survives_update
from unbury.opensearch.tags.safety import TAG_MAPPING, Target, check_hits

Tags = tuple[tuple[str, ...], tuple[str, ...]]  # cluster IDs and labels, without the job's prefix
NO_TAGS: Tags = ((), ())
# What a search must ask for, for its hits to be tagged. A filtered _source is already respelt.
WHOLE_DOCUMENTS = {"_source": True, "version": True, "seq_no_primary_term": True}
OUTCOMES = ("tagged", "untagged", "unchanged", "deleted", "unsafe_numbers", "busy", "rejected")

_CONFLICT_ROUNDS = 12
_REMOVE = "ctx._source.remove(params.field)"


class Edit(NamedTuple):
    key: Identity
    tags: Tags
    outcome: str  # if the write succeeds
    action: Action


def holders_query(
    client: OpenSearch, index: str, job: str, field: str, known_ids: Iterable[str]
) -> Json:
    """The query for the documents that carry a job's tags."""
    query: Json = {"prefix": {f"{field}.ids": _prefix(job)}}
    try:
        count(client, index, query)
    except RequestError:  # search.allow_expensive_queries is off
        return {"terms": {f"{field}.ids": [_prefix(job) + key for key in known_ids]}}
    return query


def _prefix(job: str) -> str:
    """A keyword matches only as a whole, so no user's query finds a tag that starts with this."""
    return f"[{job}] "


class Tagger:
    def __init__(self, client: OpenSearch, job: str, field: str, targets: dict[str, Target]):
        self.client = minding_numbers(client)
        self.prefix = _prefix(job)
        self.field = field
        self.targets = targets

    def count(self, query: Json) -> int:
        return sum(count(self.client, names, query) for names in self._index_lists())

    def find(self, query: Json) -> Iterator[Identity]:
        for names in self._index_lists():
            yield from identities(self.client, names, query)

    def fetch(self, keys: Sequence[Identity]) -> list[Json]:
        """The documents as they are this instant. Deleted ones are left out."""
        documents = []
        for batch in batches(keys):
            for document in self.client.mget(body={"docs": list(map(_address, batch))})["docs"]:
                if "error" in document:
                    index, cause = document["_index"], document["error"]["type"]
                    raise UnburyError(f"{index} failed to return a document: {cause}")
                if document["found"]:
                    documents.append(document)
        return documents

    def plan(
        self, hits: Sequence[Json], wanted: Mapping[Identity, Tags]
    ) -> tuple[list[Edit], Counter[str]]:
        """The writes that give these hits their tags, and a count of the hits that get none."""
        check_hits(hits, self.field)
        edits, skipped = [], Counter[str]()
        merged = cache(self._merged)  # hits share a few combinations
        for hit in hits:
            key, source = identity(hit), hit["_source"]
            if key[0] not in self.targets:
                raise UnburyError(f"{key[0]} appeared during the run. The next run will tag it.")
            tags = wanted.get(key, NO_TAGS)
            old = source.get(self.field)
            value = merged(tags, (tuple(old["ids"]), tuple(old["labels"])) if old else NO_TAGS)
            if value == old:
                skipped["unchanged"] += tags != NO_TAGS
            elif not survives_update(source, self.targets[key[0]].spelt):
                skipped["unsafe_numbers"] += 1
            else:
                outcome = "untagged" if tags == NO_TAGS else "tagged"
                edits.append(Edit(key, tags, outcome, self._update(hit, value)))
        return edits, skipped

    def add_mapping(self) -> None:
        for name, target in self.targets.items():
            if not target.mapped:
                body = {"properties": {self.field: TAG_MAPPING}}
                self.client.indices.put_mapping(index=name, body=body)

    def writer(self, guard: Callable[[], None], rate: float | None) -> Bulk:
        def check() -> None:
            self._check_unreplaced()
            guard()

        return Bulk(self.client, check, rate)

    def write(self, edits: list[Edit], bulk: Bulk) -> Counter[str]:
        """A document that changed meanwhile is read, checked and planned again."""
        counts = Counter[str]()
        for attempt in range(_CONFLICT_ROUNDS):
            changed = {}
            for edit, outcome in zip(edits, bulk.send([e.action for e in edits]), strict=True):
                if outcome["status"] == 409:
                    changed[edit.key] = edit.tags
                elif outcome["status"] in (400, 404):
                    counts["rejected" if outcome["status"] == 400 else "deleted"] += 1
                elif "error" in outcome:
                    raise refusal(outcome)
                else:
                    counts[edit.outcome] += 1
            if not changed:
                return counts
            time.sleep(random.uniform(0, 0.05 * attempt))
            fresh = self.fetch(list(changed))
            edits, skipped = self.plan(fresh, changed)
            counts += skipped + Counter(deleted=len(changed) - len(fresh))
        return counts + Counter(busy=len(edits))

    def untag(self, keys: Iterable[Identity], bulk: Bulk) -> Counter[str]:
        counts = Counter[str]()
        for batch in batches(keys):
            edits, skipped = self.plan(self.fetch(batch), {})
            counts += skipped + self.write(edits, bulk)
        return counts

    def refresh(self) -> None:
        for names in self._index_lists():
            self.client.indices.refresh(index=names)

    def _index_lists(self) -> Iterator[str]:
        """A request's first line may hold 4 kB, and a pattern can stand for years of indices."""
        return map(",".join, batches(self.targets, 3000 // max(map(len, self.targets), default=1)))

    def _check_unreplaced(self) -> None:
        """An update would create a deleted index anew, and a rebuilt one lacks our mapping."""
        found: Json = {}
        for names in self._index_lists():
            found |= self.client.indices.get_settings(
                index=names, name="index.uuid", flat_settings=True, ignore_unavailable=True
            )
        for name, target in self.targets.items():
            if name not in found or found[name]["settings"]["index.uuid"] != target.uuid:
                raise UnburyError(f"{name} was deleted or rebuilt during the run.")

    def _merged(self, tags: Tags, old: Tags) -> Json | None:
        """The field's new value: other jobs' tags, and these."""
        value = {
            name: sorted(
                {tag for tag in there if not tag.startswith(self.prefix)}
                | {self.prefix + tag for tag in ours}
            )
            for name, ours, there in zip(("ids", "labels"), tags, old, strict=True)
        }
        return value if value["ids"] else None

    def _update(self, hit: Json, value: Json | None) -> Action:
        unchanged = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
        head = {"update": _address(identity(hit)) | unchanged}
        if value is None:  # only a script can remove a key
            return head, {"script": {"source": _REMOVE, "params": {"field": self.field}}}
        return head, {"doc": {self.field: value}}


def _address(key: Identity) -> Json:
    index, document, routing = key
    return {"_index": index, "_id": document, **({"routing": routing} if routing else {})}
