"""Removes the passages that a text itself marks as a signature or a quotation."""

import re

from unbury.core.text.markup import BREAK

_NEWLINE, _IN_LINE = f"[\n{BREAK}]", f"[^\n{BREAK}]"
# A signature ends at an empty line, since a forwarded mail may follow it.
_SIGNATURE = re.compile(
    rf"-- (?<={_NEWLINE}-- )\r?(?:{_NEWLINE}(?!\r?{_NEWLINE}){_IN_LINE}*){{1,10}}"
)
# ">= 3", ">50%" and Python's prompt start no quotation.
_QUOTATION = re.compile(rf">(?<!{_IN_LINE}>)(?![=\d]|>> ){_IN_LINE}*(?:{_NEWLINE}>{_IN_LINE}*)*")
_OWN_WORDS = re.compile(r"(?:\W*+\w++){5}")


def without_marked_passages(text: str) -> str:
    """A quotation stays if the rest has under five words, as "Same here" needs it to make sense."""
    if "--" in text and (unsigned := _SIGNATURE.sub("", text)).strip():
        text = unsigned
    if ">" in text and _OWN_WORDS.match(unquoted := _QUOTATION.sub("", text)):
        text = unquoted
    return text
