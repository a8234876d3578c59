"""The form of tags in a document: two arrays whose values each start with their job."""

from unbury.core.hits.fields import OWN_TAG
from unbury.opensearch.mappings import TAG_ARRAYS, Json

Tags = tuple[tuple[str, ...], tuple[str, ...]]  # cluster IDs and labels
NO_TAGS: Tags = ((), ())
EMPTY: Json = {"ids": [], "labels": []}  # stays where the field cannot be removed


def tag_prefix(job: str) -> str:
    """A keyword matches only as a whole, so no user's query finds a tag that starts with this."""
    return f"[{job}] "


def are_tags(value: object) -> bool:
    return value == EMPTY or (
        isinstance(value, dict)
        and value.keys() == TAG_ARRAYS
        and all(map(_are_own, value.values()))
    )


def _are_own(tags: object) -> bool:
    return isinstance(tags, list) and {*map(type, tags)} == {str} and all(map(OWN_TAG.match, tags))


def carries(hit: Json, field: str, job: str) -> bool:
    value, prefix = hit.get("_source", {}).get(field), tag_prefix(job)
    return are_tags(value) and any(tag.startswith(prefix) for tag in value["ids"])


def replaced(job: str, present: Tags, wanted: Tags) -> Json:
    """Returns the field's new value: other jobs' present tags, and this job's wanted ones."""
    prefix = tag_prefix(job)
    return {
        name: sorted({t for t in there if not t.startswith(prefix)} | {prefix + t for t in ours})
        for name, there, ours in zip(("ids", "labels"), present, wanted, strict=True)
    }
