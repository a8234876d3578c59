"""Records in an index's `_meta` which prefix each job's tags belong to.

A tag names only its job, and jobs of two prefixes may have the same name.
"""

from opensearchpy import OpenSearch

from unbury.opensearch.mappings import Json
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.locks import Lease, Lock
from unbury.opensearch.tags.lookup import find_tagged
from unbury.opensearch.tags.safety import UnsafeToTagError
from unbury.opensearch.tags.targets import OWNERS, Target

_LEASE_SECONDS, _WAIT_SECONDS = 5, 120
_FIX = "Name another --job or --tag-field, take the tags over with --adopt-tags"


def check_owner(
    client: OpenSearch, target: Target, job: str, prefix: str, has_tagged: bool
) -> None:
    """Tags with no record, as in a copy, are the job's own only if it `has_tagged` that field."""
    if (owner := target.owners.get(job)) not in (None, prefix):
        cause = (
            f"the tags of job {job!r} in its field {target.field!r} belong to the prefix {owner}"
        )
        raise UnsafeToTagError(target.name, cause, _FIX)
    if owner is None and not has_tagged and next(find_tagged(client, [target], job), None):
        cause = f"it has tags of a job {job!r} that the prefix {prefix} has no record of"
        raise UnsafeToTagError(target.name, cause, _FIX)


def set_owner(store: Store, target: Target, job: str, prefix: str | None) -> None:
    """Records the job's prefix, or removes the record.

    The server replaces `_meta` as a whole, so the jobs of one prefix take turns under a lock.
    """
    client = store.client
    if target.owners.get(job) == prefix or _with_owner(client, target, job, prefix) is None:
        return
    with Lock(store, Lease(f"mapping:{target.uuid}", _LEASE_SECONDS)).held(_WAIT_SECONDS):
        if (meta := _with_owner(client, target, job, prefix)) is not None:
            client.indices.put_mapping(index=target.name, body={"_meta": meta})


def _with_owner(client: OpenSearch, target: Target, job: str, prefix: str | None) -> Json | None:
    """Returns the index's present `_meta` with this owner, or None if it has that already."""
    mapping = client.indices.get_mapping(index=target.name)[target.name]["mappings"]
    meta: Json = mapping.get("_meta", {})
    fields = meta.pop(OWNERS, {})
    owners = fields.pop(target.field, {})
    if (owner := owners.pop(job, None)) == prefix:
        return None
    if owner not in (target.owners.get(job), None):
        cause = f"a job {job!r} of the prefix {owner} has just begun to tag it"
        raise UnsafeToTagError(target.name, cause, _FIX)
    owners |= {job: prefix} if prefix else {}
    fields |= {target.field: owners} if owners else {}
    return meta | ({OWNERS: fields} if fields else {})
