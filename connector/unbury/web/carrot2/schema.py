"""The shape of the replies, for OpenAPI. Keys marked "Added" are not the plugin's."""

from typing import Annotated, Any, Required

from pydantic import Field
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from unbury.results import BuriedReason, Explanation


class ReplyCluster(TypedDict, total=False):
    id: Required[Annotated[int, Field(description="From 1, parents first. For this reply only.")]]
    score: Required[float]
    label: Required[str]
    phrases: Required[list[str]]
    other_topics: Annotated[bool, Field(description="Marks the leftovers.")]
    documents: Annotated[list[str], Field(description="`_id`s in rank order.")]
    clusters: Annotated[list["ReplyCluster"], Field(description="Sub-topics.")]
    ranks: Annotated[list[int], Field(description="Added: each document's rank, from 1.")]
    indices: Annotated[list[str], Field(description="Added: each one's index, if hits span two.")]
    coverage: Annotated[float, Field(description="Added: the share of hits containing the label.")]
    core: Annotated[list[str], Field(description="Added: the hits that it grew from.")]
    filter: Annotated[dict[str, Any], Field(description="Added: query DSL for the topic.")]
    count: Annotated[int, Field(description="Added: the matches that the filter selects.")]
    synonyms: Annotated[list[str], Field(description="Added: from WordNet.")]
    broader: Annotated[str, Field(description="Added: WordNet's broader term.")]
    explanation: Annotated[Explanation, Field(description="Added: phrases and WordNet links.")]


Info = TypedDict(
    "Info",
    {
        "algorithm": Annotated[str, Field(description="The one that ran.")],
        "search-millis": str,
        "clustering-millis": str,
        "total-millis": str,
        "max-hits": str,
        "languages": str,
        "space": Annotated[str, Field(description="Added: the stored space's checksum, or empty.")],
        "ignored-attributes": Annotated[str, Field(description="Added: joined by commas.")],
    },
)


class Reply(TypedDict):
    """The engine's search response, with clusters."""

    hits: dict[str, Any]
    clusters: list[ReplyCluster]
    buried: Annotated[list[str], Field(description="Added: low hits that belong with the top.")]
    buried_reasons: Annotated[list[BuriedReason], Field(description="Added: why each belongs.")]
    info: Info


class Cause(TypedDict):
    type: str
    reason: str


class Failure(Cause):
    root_cause: list[Cause]


class ErrorReply(TypedDict):
    error: Failure
    status: int
