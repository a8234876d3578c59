"""Refuses to tag where an update, which rebuilds the whole document, could do harm."""

from collections.abc import Iterable
from dataclasses import replace

from opensearchpy import OpenSearch

from unbury.errors import UnburyError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.changes import by_sequence_number
from unbury.opensearch.reading.searches import Search, send
from unbury.opensearch.tags.lookup import unsearchable_values
from unbury.opensearch.tags.targets import Target
from unbury.opensearch.tags.values import are_tags

_OTHER_FIELD = "Name another field with --tag-field"
_LOSES_A_WRITE = "and after an update the owner's next write would be rejected"
_VERSIONS_READ = 1000  # at each end of a shard


class UnsafeToTagError(UnburyError):
    def __init__(self, index: str, cause: str, fix: str = "") -> None:
        self.index, self.cause, self.fix = index, cause, fix
        fix = f"{fix}, or leave" if fix else "Leave"
        super().__init__(
            f"Refusing to change documents in {index}: {cause}. "
            f"{fix} out --tag-documents to record the clusters only."
        )

    def __reduce__(self) -> tuple[object, ...]:  # it crosses from worker processes
        return type(self), (self.index, self.cause, self.fix)


def check_updates(client: OpenSearch, target: Target) -> None:
    """Raises unless documents can be updated without harm."""
    if target.hazard:
        raise UnsafeToTagError(target.name, target.hazard)
    if not target.resized:  # a shrink mixes the sequence numbers of several shards
        for shard in range(target.shards):
            _check_versions(client, target.name, shard)


def check_field(client: OpenSearch, target: Target) -> bool:
    """Raises unless the field is unbury's. Returns whether it has tags that are not indexed."""
    seen = False
    if target.layout != "foreign":
        for hit in unsearchable_values(client, target):
            _check_value(hit, target.field)
            seen = True
    if target.layout == "foreign" or (target.layout == "text" and not (seen or target.owners)):
        cause = f"its field {target.field!r} is not unbury's"
        raise UnsafeToTagError(target.name, cause, _OTHER_FIELD)
    return seen


def check_hits(hits: Iterable[Json], field: str) -> None:
    for hit in hits:
        _check_value(hit, field)
        # Each write raises both numbers, so only a version from outside can get ahead.
        if hit["_version"] > hit["_seq_no"] + 1:
            cause = f"document {hit['_id']} has an external version, {_LOSES_A_WRITE}"
            raise UnsafeToTagError(hit["_index"], cause)


def _check_versions(client: OpenSearch, index: str, shard: int) -> None:
    """Each step of a version uses up a sequence number, so the versions up to s sum to s + 1.

    They sum to less after deletions, and to more only if writers set them. The oldest and the
    newest documents are read, each in one snapshot, and those before the newest count as version 1.
    """
    every = Search.plain(index, _source=False, version=True, size=_VERSIONS_READ)
    every = replace(every.plus(seq_no_primary_term=True, track_total_hits=True), shard=shard)
    for order in ("asc", "desc"):
        found = send(client, every.plus(sort=by_sequence_number(order)))["hits"]
        unread = found["total"]["value"] - len(found["hits"])
        steps = unread if order == "desc" else 0
        for hit in sorted(found["hits"], key=lambda hit: hit["_seq_no"]):
            if (steps := steps + hit["_version"]) > hit["_seq_no"] + 1:
                cause = f"its documents have external versions, {_LOSES_A_WRITE}"
                raise UnsafeToTagError(index, cause)
        if not unread:
            return


def _check_value(hit: Json, field: str) -> None:
    for key, value in hit.get("_source", {}).items():
        if key.startswith(f"{field}.") or (key == field and not are_tags(value)):
            cause = f"document {hit['_id']} has a field {key!r} that is not unbury's"
            raise UnsafeToTagError(hit["_index"], cause, _OTHER_FIELD)
