"""What can become of a document that a run means to tag. docs/stored-data.md explains each."""

from typing import Literal, get_args

Outcome = Literal[
    "tagged", "untagged", "unchanged", "deleted", "edited", "unsafe_numbers", "busy", "rejected"
]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
LEFT_OUT: tuple[Outcome, ...] = ("unsafe_numbers", "busy", "rejected")
