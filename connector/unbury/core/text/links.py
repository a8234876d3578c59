"""Finds what stands in a text and is none: links, addresses, UUIDs and terminal colours."""

import re

import cython
from cython.cimports.unbury.core.buffers import ByteView, CodeView, Flag, Int, IntView

from unbury.core.text import characters

_SPACED = "\u00c0-\u0dff"  # scripts in which a blank ends a link
_LINK_END = re.compile(
    r"[:@.](?:(?<=:)//|(?<=[\w.+-]@)[\w-]++\.(?=[a-zA-Z])|(?<=[wW]{3}\.)(?=\w)"
    r"|(?<=\w\.)(?:(?:com|org|edu|gov|co\.uk)\b|(?:net|info|dev|app|(?!js|py)[a-z]{2})/))"
    rf"(?:(?<=/)\w++|[!#-;=?-~{_SPACED}])*+"
    r"|(?i:(?<=[\da-f]{2})(?:::?[\da-f]{1,4}\b){3,})"  # a hardware or IPv6 address
)
_LINK_START = re.compile(f"[-+.:%_0-9a-zA-Z{_SPACED}]*")  # which is read backwards
_LONGEST_START = 100
_UUID_END = re.compile(r"-(?<=[\da-fA-F]{8}-)(?:[\da-fA-F]{4}-){3}[\da-fA-F]{12}")
_MARKDOWN_TARGET = re.compile(r"\]\([^\s()]*+\)")
_COLOUR = re.compile(r"\x1b\[[\d;?]*+[a-zA-Z]")

_JOINER = cython.declare(Int, characters.JOINER)
_LETTER = cython.declare(Int, characters.LETTER)


def non_text(text: str, codes: CodeView, kinds: ByteView, marks: IntView) -> list[tuple[int, int]]:
    """Each one's span. `marks` are the positions of the punctuation that no blank follows."""
    spans = []
    link_end: Int = 0
    uuid_end: Int = 0
    target_end: Int = 0
    for at in marks:
        code = codes[at]
        if code == ord(".") or code == ord(":") or code == ord("@"):
            goes_on: Flag = kinds[at + 1] >= _LETTER or kinds[at + 1] == _JOINER
            if goes_on and at >= link_end and (found := _LINK_END.match(text, at)):
                link_end = found.end()
                start = _LINK_START.match(text[max(at - _LONGEST_START, 0) : at][::-1])
                spans.append((at - start.end() if start else at, link_end))
        elif code == ord("-") and at + 5 < len(codes) and codes[at + 5] == ord("-"):
            is_inside: Flag = kinds[at - 1] == kinds[at + 1] == _LETTER
            if is_inside and at >= uuid_end and (found := _UUID_END.match(text, at)):
                uuid_end = found.end()
                spans.append((at - 8, uuid_end))
        elif code == ord("]") and codes[at + 1] == ord("("):
            if at >= target_end and (found := _MARKDOWN_TARGET.match(text, at)):
                target_end = found.end()
                spans.append((at, target_end))
        elif code == ord("\x1b") and (found := _COLOUR.match(text, at)):
            spans.append(found.span())
    return spans
