"""What every method returns. Hits go by their number here, counted from 0."""

from collections.abc import Callable
from dataclasses import dataclass, field

from unbury.core.arrays import Ints
from unbury.results import SearchEffort


@dataclass(frozen=True)
class Name:
    label: str
    terms: list[int]  # the label's content terms
    phrases: dict[str, float]  # the label's score is 1


@dataclass(frozen=True)
class Group:
    members: Ints  # ascending
    core: Ints
    score: float
    name: Name | None = None  # if the method names its groups itself
    links: list[str] = field(default_factory=list)  # WordNet links that the method used


@dataclass(frozen=True)
class Grouping:
    groups: list[Group]  # best first
    search: SearchEffort | None = None
    split: Callable[[], list[tuple[int, Group]]] = list  # sub-groups, each with its group's number
