"""The plain data that goes into a topic set and comes out of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from unbury.errors import InputError
from unbury.limits import MAX_CATEGORY_EXAMPLES

Namer = Callable[[str], str]  # a language model: from a prompt to its reply


@dataclass(frozen=True)
class Topic:
    """A subject, topic or sub-topic of a `TopicSet`."""

    id: str  # ten hex characters, unique over all levels
    label: str  # unique among its siblings
    size: int  # among the documents that the set was learnt from and updated with
    children: list["Topic"]  # a subject's topics, or a topic's sub-topics; the largest first
    keywords: list[str]
    synonyms: list[str]  # of the label, from WordNet or the user
    broader: str | None  # what kind of thing it is about, from WordNet
    examples: list[str]  # IDs of a few typical documents
    core: list[str]  # IDs of the pseudo-clique that it grew from
    pinned: bool  # whether the label was set with `pin`
    hidden: bool
    # The share of a sample of its documents that hold the label. None where that was not measured:
    # after `pin` or `merge`, for a namer's name and for a category.
    coverage: float | None = None
    # Of a category with ten examples or more, measured on examples that were held out.
    precision: float | None = None
    recall: float | None = None
    description: str | None = None  # one sentence, from a namer


@dataclass(frozen=True)
class Category:
    """A topic of your own. It takes the documents that are like its examples."""

    label: str
    examples: Sequence[str | Mapping[str, Any]]  # texts, or documents

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", checked_label(self.label))
        texts = self.examples
        is_list = isinstance(texts, list | tuple)
        if not (is_list and all(isinstance(text, str | Mapping) for text in texts)):
            raise InputError(
                f"The examples of the category {self.label!r} must be a list of texts or documents."
            )
        if not 1 <= len(texts) <= MAX_CATEGORY_EXAMPLES:
            raise InputError(
                f"The category {self.label!r} needs 1 to {MAX_CATEGORY_EXAMPLES} examples, "
                f"not {len(texts)}."
            )
        object.__setattr__(self, "examples", tuple(texts))


def checked_label(label: object) -> str:
    """On one line, with single blanks."""
    if not (isinstance(label, str) and label.strip()):
        raise InputError(f"A label must be some text, not {label!r}.")
    return " ".join(label.split())
