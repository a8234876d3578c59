"""The shape of the replies, for OpenAPI. Keys marked "Added" are not the plugin's."""

from typing import Annotated, Any, NotRequired

from pydantic import Field
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from unbury.results import BuriedReason, Explanation


class ReplyCluster(TypedDict):
    id: Annotated[int, Field(description="From 1, parents first. Valid for this reply only.")]
    score: float
    label: str
    phrases: list[str]
    other_topics: NotRequired[Annotated[bool, Field(description="Marks the leftovers.")]]
    documents: NotRequired[Annotated[list[str], Field(description="`_id`s in rank order.")]]
    clusters: NotRequired[Annotated[list["ReplyCluster"], Field(description="Sub-topics.")]]
    ranks: NotRequired[
        Annotated[list[int], Field(description="Added: each document's place in the hits, from 1.")]
    ]
    indices: NotRequired[
        Annotated[list[str], Field(description="Added: each document's index, if hits span two.")]
    ]
    coverage: NotRequired[
        Annotated[float, Field(description="Added: the share of its hits that hold the label.")]
    ]
    core: NotRequired[Annotated[list[str], Field(description="Added: the hits that it grew from.")]]
    filter: NotRequired[
        Annotated[dict[str, Any], Field(description="Added: query DSL for them and their like.")]
    ]
    count: NotRequired[Annotated[int, Field(description="Added: the matches that it selects.")]]
    synonyms: NotRequired[Annotated[list[str], Field(description="Added: from WordNet.")]]
    broader: NotRequired[Annotated[str, Field(description="Added: WordNet's broader term.")]]
    explanation: NotRequired[
        Annotated[Explanation, Field(description="Added: shared phrases and WordNet links.")]
    ]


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
    buried: Annotated[
        list[str], Field(description="Added: low-ranked hits that belong with the top, best first.")
    ]
    buried_reasons: Annotated[
        list[BuriedReason], Field(description="Added: the top hit that each one resembles.")
    ]
    info: Info


class Cause(TypedDict):
    type: str
    reason: str


class Failure(Cause):
    root_cause: list[Cause]


class ErrorReply(TypedDict):
    error: Failure
    status: int
