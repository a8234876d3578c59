"""The form of tags in a document: arrays whose values each start with their job."""

from functools import lru_cache
from typing import NamedTuple

from unbury.core.hits.fields import OWN_TAG
from unbury.opensearch.mappings import Json, are_tag_arrays


class Tags(NamedTuple):
    ids: tuple[str, ...] = ()  # of topics and sub-topics
    labels: tuple[str, ...] = ()  # of the same, with their broader terms
    subjects: tuple[str, ...] = ()  # these three hold the labels of one level each
    topics: tuple[str, ...] = ()
    subtopics: tuple[str, ...] = ()

    @classmethod
    def of(cls, value: Json) -> "Tags":
        """Reads the field's value, in any format version."""
        return cls(*[tuple(value.get(name, ())) for name in cls._fields])


NO_TAGS = Tags()
EMPTY: Json = {name: [] for name in Tags._fields}  # stays where the field cannot be removed


def tag_prefix(job: str) -> str:
    """A keyword matches only as a whole, so no user's query finds a tag that starts with this."""
    return f"[{job}] "


def are_tags(value: object) -> bool:
    return isinstance(value, dict) and are_tag_arrays(value) and all(map(_are_own, value.values()))


def _are_own(tags: object) -> bool:
    return isinstance(tags, list) and {*map(type, tags)} <= {str} and all(map(OWN_TAG.match, tags))


def carries(hit: Json, field: str, job: str) -> bool:
    value, prefix = hit.get("_source", {}).get(field), tag_prefix(job)
    return are_tags(value) and any(tag.startswith(prefix) for tag in value["ids"])


@lru_cache(maxsize=10_000)  # documents share a few combinations
def replaced(job: str, present: Tags, wanted: Tags) -> Json:
    """Returns the field's new value: other jobs' present tags, and this job's wanted ones."""
    prefix = tag_prefix(job)
    return {
        name: sorted({t for t in there if not t.startswith(prefix)} | {prefix + t for t in ours})
        for name, there, ours in zip(Tags._fields, present, wanted, strict=True)
    }
