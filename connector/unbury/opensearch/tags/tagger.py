"""Writes one job's tags to documents, and nothing else.

Each update names the hit's own index and routing, never upserts, and holds only if the document
is still the one that was checked. Only `_bulk` is used, since other calls rerun ingest pipelines.
"""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from opensearchpy import OpenSearch

from unbury.errors import UnburyError
from unbury.opensearch.bulk import Action, Bulk, refusal
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.changes import Writes, index_settings
from unbury.opensearch.reading.scrolls import batches
from unbury.opensearch.reading.searches import Identity, identity, index_lists
from unbury.opensearch.store.records import Outcome
from unbury.opensearch.tags.inputs import TagInputs
from unbury.opensearch.tags.numbers import parse_marking_numbers
from unbury.opensearch.tags.safety import check_hits
from unbury.opensearch.tags.targets import Target
from unbury.opensearch.tags.values import EMPTY, NO_TAGS, Tags, replaced
from unbury.opensearch.transport import parsing_with

# What a search must ask for, for its hits to be tagged. Filtering _source reformats numbers.
WHOLE_DOCUMENTS: Json = {"_source": True, "version": True, "seq_no_primary_term": True}

_CONFLICT_ROUNDS = 12
_BULKS_AT_ONCE = 2  # a shard works through one bulk on one thread
_NO_INPUTS = TagInputs()  # for removing tags
_CONFLICT, _MISSING = "version_conflict_engine_exception", "document_missing_exception"
_MAPPING_ERRORS = {
    "mapper_parsing_exception",
    "document_parsing_exception",
    "strict_dynamic_mapping_exception",
    "illegal_argument_exception",  # too long a term, or too many fields
}
# Only a script can remove a key, or hand the server a number with its spelling.
_SCRIPT = """
if (params.tags == null) { ctx._source.remove(params.field); }
else { ctx._source[params.field] = params.tags; }
for (def number : params.numbers) {
  def node = ctx._source; List steps = number[0]; int last = steps.size() - 1;
  for (int i = 0; i < last; i++) { node = node[steps[i]]; }
  node[steps[last]] = new BigDecimal((String) number[1]);
}"""


class Edit(NamedTuple):
    hit: Json  # as it was checked
    tags: Tags
    outcome: Outcome  # if the write succeeds
    action: Action


class Tagger:
    def __init__(
        self,
        client: OpenSearch,
        job: str,
        field: str,
        targets: Sequence[Target],
        inputs: TagInputs = _NO_INPUTS,
    ) -> None:
        self.client = parsing_with(client, parse_marking_numbers)
        self.job, self.field, self.targets, self.inputs = job, field, targets, inputs
        self.writes = Writes()
        self._by_name = {target.name: target for target in targets}

    def fetch(self, keys: Sequence[Identity]) -> list[Json]:
        """Reads the documents in real time. Deleted ones are left out."""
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
    ) -> tuple[list[Edit], Counter[Outcome]]:
        """Returns the writes that give these hits their tags, and counts the hits that get none."""
        edits, skipped = [], Counter[Outcome]()
        for hit in hits:
            key, old = identity(hit), hit["_source"].get(self.field, EMPTY)
            tags = wanted.get(key, NO_TAGS)
            if tags != NO_TAGS and old == replaced(self.job, NO_TAGS, tags):  # the usual case
                skipped["unchanged"] += 1
                continue
            check_hits([hit], self.field)
            value = replaced(self.job, NO_TAGS if old is EMPTY else Tags.of(old), tags)
            if value == EMPTY | old:
                skipped["unchanged"] += tags != NO_TAGS
            elif action := self._update(hit, value):
                edits.append(Edit(hit, tags, "untagged" if tags == NO_TAGS else "tagged", action))
            else:
                skipped["unsafe_numbers"] += 1
        return edits, skipped

    def writer(self, guard: Callable[[], None], rate: float | None) -> Bulk:
        def check() -> None:
            self._check_unreplaced()
            guard()

        return Bulk(self.client, check, rate, at_once=_BULKS_AT_ONCE)

    def write(self, edits: list[Edit], bulk: Bulk) -> Counter[Outcome]:
        """Sends the edits. A document that changed meanwhile is read, checked and planned again."""
        counts = Counter[Outcome]()
        for attempt in range(_CONFLICT_ROUNDS):
            stale = []
            for edit, outcome in zip(edits, bulk.send([e.action for e in edits]), strict=True):
                if not (error := outcome.get("error")):
                    counts[edit.outcome] += 1
                    self.writes.note(outcome)
                elif error["type"] == _CONFLICT:
                    stale.append(edit)
                elif error["type"] == _MISSING:
                    counts["deleted"] += 1
                elif _is_mapping_error(error):
                    counts["rejected"] += 1
                else:
                    raise refusal(outcome)
            if not stale:
                return counts
            time.sleep(random.uniform(0, 0.05 * attempt))
            edits, settled = self._plan_again(stale)
            counts += settled
        counts["busy"] += len(edits)
        return counts

    def untag(self, keys: Iterable[Identity], bulk: Bulk) -> Counter[Outcome]:
        counts = Counter[Outcome]()
        for batch in batches(keys):
            edits, skipped = self.plan(self.fetch(batch), {})
            counts += skipped + self.write(edits, bulk)
        return counts

    def rewrite(self, keys: Iterable[Identity], bulk: Bulk) -> bool:
        """Rewrites these documents unchanged, to index their tags. Returns whether all were."""
        complete = True
        for batch in batches(keys):
            check_hits(hits := self.fetch(batch), self.field)
            tagged = [hit for hit in hits if self.field in hit["_source"]]
            actions = [self._update(hit, hit["_source"][self.field]) for hit in tagged]
            outcomes = bulk.send([action for action in actions if action])
            # Whoever else wrote a document meanwhile has indexed its tags.
            errors = {outcome["error"]["type"] for outcome in outcomes if "error" in outcome}
            complete &= all(actions) and errors <= {_CONFLICT, _MISSING}
        return complete

    def refresh(self) -> None:
        for names in index_lists(self._by_name):
            self.client.indices.refresh(index=names)

    def _plan_again(self, stale: list[Edit]) -> tuple[list[Edit], Counter[Outcome]]:
        """A document whose clustered fields have changed gets none of the job's tags."""
        fresh = {identity(hit): hit for hit in self.fetch([identity(edit.hit) for edit in stale])}
        edits, settled = list[Edit](), Counter[Outcome]()
        for edit in stale:
            if not (hit := fresh.get(key := identity(edit.hit))):
                settled["deleted"] += 1
                continue
            if edit.tags != NO_TAGS and self.inputs.of(hit) != self.inputs.of(edit.hit):
                edit = edit._replace(tags=NO_TAGS, outcome="edited")
            planned, skipped = self.plan([hit], {key: edit.tags})
            if planned:
                edits.append(planned[0]._replace(outcome=edit.outcome))
            elif skipped["unsafe_numbers"]:
                settled += skipped
            else:  # as when the write did succeed, and its reply was lost
                settled[edit.outcome] += 1
        return edits, settled

    def _check_unreplaced(self) -> None:
        """Raises if an index is gone, which an update would auto-create, or was rebuilt."""
        found = index_settings(self.client, self._by_name, "index.uuid")
        for name, target in self._by_name.items():
            if found.get(name) != {"index.uuid": target.uuid}:
                raise UnburyError(f"{name} was deleted or rebuilt during the run.")

    def _update(self, hit: Json, value: Json) -> Action | None:
        """Returns the update, or None if it would change one of the document's numbers."""
        if not (target := self._by_name.get(hit["_index"])):
            raise UnburyError(f"{hit['_index']} appeared during the run. The next run will tag it.")
        numbers = target.numbers.to_restore(hit["_source"])
        if numbers is None or (numbers and not target.takes_scripts):
            return None
        unchanged = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
        head = {"update": _address(identity(hit)) | unchanged}
        if numbers or (value == EMPTY and target.takes_scripts):
            tags = None if value == EMPTY else value
            params = {"field": self.field, "tags": tags, "numbers": numbers}
            return head, {"script": {"source": _SCRIPT, "params": params}}
        return head, {"doc": {self.field: value}, "detect_noop": False}


def _is_mapping_error(error: Json) -> bool:
    """Whether the mapping refuses this document. A script that cannot run has such a type too."""
    return error["type"] in _MAPPING_ERRORS and error.get("reason") != "failed to execute script"


def _address(key: Identity) -> Json:
    index, document, routing = key
    return {"_index": index, "_id": document, **({"routing": routing} if routing else {})}
