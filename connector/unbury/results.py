"""What clustering returns. A rank is a hit's position in the list given, counted from 1.

IDs can repeat across indices and ranks cannot, so find a member's hit by its rank.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")

BURIED_AFTER = 20  # hits ranked below this count as unread


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why a cluster's hits belong together, beside its core."""

    phrases: dict[str, int]  # shared phrase -> members that hold it
    wordnet: list[str]  # links used, such as "architect = designer" or "trout → fish"


@dataclass(frozen=True, slots=True)
class BuriedReason:
    """The top hit that a buried hit resembles, and the words they share."""

    id: str
    rank: int
    like_id: str
    like_rank: int
    words: list[str]


class _OnFirstUse(Generic[T]):
    """A field that may be given as a function, which is called when the field is first read."""

    def __init__(self, default: Callable[[], T]) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, cluster: "Cluster | None", owner: type) -> T:
        if cluster is None:  # dataclasses ask the class for a field's default
            return cast(T, self._default)
        if callable(value := vars(cluster)[self._name]):
            vars(cluster)[self._name] = value = value()
        return cast(T, value)

    def __set__(self, cluster: "Cluster", value: T | Callable[[], T]) -> None:
        vars(cluster)[self._name] = value


@dataclass(frozen=True)
class Cluster:
    id: str  # unique in its result, and the same for the same input
    label: str
    score: float
    ids: list[str]  # in rank order
    ranks: list[int]  # parallel to ids
    core: list[str]  # the members that the cluster grew from
    core_ranks: list[int]
    phrases: _OnFirstUse[dict[str, float]] = _OnFirstUse(dict)  # the label at 1, and runners-up
    synonyms: list[str] = field(default_factory=list)
    broader: str | None = None
    children: _OnFirstUse[list["Cluster"]] = _OnFirstUse(list)  # sub-clusters
    explanation: Explanation | None = None  # with explain=True

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"phrases": self.phrases, "children": self.children}

    @property
    def buried_ranks(self) -> list[int]:
        return [rank for rank in self.ranks if rank > BURIED_AFTER]


@dataclass(frozen=True, slots=True)
class SearchEffort:
    """What the pseudo-clique search did."""

    finished: bool  # False if the node budget cut it short
    examined: int  # cores
    pruned: int


@dataclass(frozen=True, slots=True)
class Result:
    clusters: list[Cluster]  # best first
    buried: list[str]  # IDs of low-ranked hits that belong with the top hits, best first
    buried_ranks: list[int]
    method: str
    language: str
    hits: int
    without_text: int  # hits with nothing to read
    truncated: int  # hits whose text was longer than the limit
    known_words: float  # share of the hits' shared words that the space knows
    search: SearchEffort | None = None  # None for a method that runs no such search
    buried_reasons: list[BuriedReason] | None = None  # with explain=True; parallel to buried
