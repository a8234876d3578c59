# cython: wraparound=False
"""The compiled loops that the plain modules of this package call. They choose no thresholds."""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    ByteView,
    CodeView,
    Flag,
    Int,
    IntBuffer,
    IntView,
    Key,
    KeyBuffer,
)

from unbury.core.arrays import Flags, Ints, Keys
from unbury.core.text import characters
from unbury.core.text.tokens import KEY_BASE, Tokens

UNKNOWN, WORD, STOP, AFFIX, LINK = range(5)  # the role of a piece of a compound
CLOSED, IDEOGRAPHS, HASHTAG, CAMEL = range(4)  # how a compound is written

_BASE = cython.declare(Key, KEY_BASE)
_CAPITALS = cython.declare(ByteView, characters.CAPITALS)
_LETTER = cython.declare(Int, characters.LETTER)
_WORD = cython.declare(Int, WORD)
_LINK = cython.declare(Int, LINK)
_CAMEL = cython.declare(Int, CAMEL)


def piece_keys(letters: CodeView, start: IntView, end: IntView) -> Keys:
    """The key of every substring of these words: by word, then by its start, then by its end."""
    sizes = np.asarray(end) - np.asarray(start)
    keys = np.empty(sizes @ (sizes + 1) // 2, np.uint64)
    key_of: KeyBuffer = keys
    piece: Int = 0
    for word in range(len(start)):
        for first in range(start[word], end[word]):
            key: Key = 0
            power: Key = 1
            for last in range(first, end[word]):
                power *= _BASE
                key += letters[last] * power
                key_of[piece] = key
                piece += 1
    return keys


def segment(tokens: Tokens, at: IntView, style: IntView, role: IntView, costs: Ints) -> Ints:
    """Cuts these tokens into their cheapest pieces, by the Viterbi algorithm.

    `role` is in the order of `piece_keys`. `costs` is by style, role, whether the piece is at an
    edge of its word, and length, with 0 for a forbidden piece. A link must follow a word and come
    before one, and a piece in camel case starts with a capital. The result has a row for each
    piece, the last first: its token, its start, its end and its role.
    """
    codes: CodeView = tokens.codes
    start: IntView = tokens.start
    end: IntView = tokens.end
    cost_of: IntView = costs.ravel()
    roles: Int = costs.shape[1]
    lengths: Int = costs.shape[3]
    cheapest: IntBuffer = np.empty(lengths, np.intp)  # up to each letter; -1 if nothing reaches it
    last_start: IntBuffer = np.empty(lengths, np.intp)
    last_role: IntBuffer = np.zeros(lengths, np.intp)
    pieces = np.empty(4 * lengths * len(at), np.intp)
    out: IntBuffer = pieces
    written: Int = 0
    piece: Int = 0
    for word in range(len(at)):
        offset, size = start[at[word]], end[at[word]] - start[at[word]]
        for stop in range(size + 1):
            cheapest[stop] = -1 if stop else 0
        for first in range(size):
            may_start: Flag = style[word] != _CAMEL or not first or _CAPITALS[codes[offset + first]]
            for stop in range(first + 1, size + 1 if may_start and cheapest[first] >= 0 else 0):
                kind = role[piece + stop - first - 1]
                at_edge: Int = first == 0 or stop == size
                row = (style[word] * roles + kind) * 2 + at_edge
                cost = cost_of[row * lengths + stop - first]
                if not cost or stop - first == size or not _may_follow(last_role[first], kind):
                    continue
                if cheapest[stop] < 0 or cheapest[first] + cost < cheapest[stop]:
                    cheapest[stop] = cheapest[first] + cost
                    last_start[stop], last_role[stop] = first, kind
            piece += size - first
        while size and cheapest[size] > 0:
            out[written], out[written + 1] = at[word], offset + last_start[size]
            out[written + 2], out[written + 3] = offset + size, last_role[size]
            written += 4
            size = last_start[size]
    return pieces[:written].reshape(-1, 4).copy()


@cython.cfunc
@cython.inline
def _may_follow(before: Int, role: Int) -> Flag:
    if role == _LINK:
        return before == _WORD
    return before != _LINK or role == _WORD


def number_contexts(tokens: Tokens, numbers: IntView) -> tuple[Flags, Flags]:
    """Whether each number belongs to the token before it, and whether it is part of a quantity."""
    text: str = tokens.text
    start: IntView = tokens.start
    end: IntView = tokens.end
    attached, quantities = np.zeros((2, len(numbers)), bool)
    is_attached: ByteBuffer = attached
    is_quantity: ByteBuffer = quantities
    for place in range(len(numbers)):
        token = numbers[place]
        is_attached[place] = token > 0 and _attaches(text, end[token - 1], start[token])
        is_quantity[place] = _is_quantity(text, start[token], end[token])
    return attached, quantities


@cython.cfunc
def _attaches(text: str, start: Int, end: Int) -> Flag:
    """Whether this may stand between a word and its number, as in "code": 500."""
    start += start < end and text[start] in "\"'"
    start += start < end and text[start] == " "
    start += start < end and text[start] in "-:=#("
    start += start < end and text[start] == " "
    start += start < end and text[start] in "\"'#"
    return start == end


@cython.cfunc
def _is_quantity(text: str, start: Int, end: Int) -> Flag:
    """Whether its punctuation shows a price, a decimal, a time, a date, an address or a share."""
    if text[start - 1] in "$€£¥/" or (text[start - 1] in ".,:" and text[start - 2].isdigit()):
        return True
    if text[end] in ".,:/":
        return text[end + 1].isdecimal()
    if text[end] == "-":
        return text[end + 1 : end + 3].isdecimal() and text[end + 3] == "-"
    return text[end] == "%" or (text[end] in " \xa0" and text[end + 1] == "%")


def names_before_colons(tokens: Tokens, at: IntView, most: Int) -> dict[int, list[tuple[int, int]]]:
    """By text, the span of each short phrase that ends at one of these tokens, before a colon.

    It must start a line or a sentence, or follow a time stamp.
    """
    text: str = tokens.text
    start: IntView = tokens.start
    end: IntView = tokens.end
    hit: IntView = tokens.hit
    joined: ByteView = tokens.joined
    script: ByteView = tokens.script
    found: dict[int, list[tuple[int, int]]] = {}
    for last in at:
        first = last
        while last - first + 1 < most and joined[first] and text[start[first] - 1] != "\n":
            first -= 1
        before = text[start[first] - 1]
        is_opening: Flag = before == " " and text[start[first] - 2] in ".!?])"
        is_opening |= before in "\n\x1e"
        is_apart: Flag = text[end[last] + 1] == " " or script[last] > _LETTER
        if is_opening and is_apart and ord(text[start[first]]) > ord("9"):
            found.setdefault(hit[last], []).append((start[first], end[last]))
    return found


def line_starts(codes: CodeView, start: IntView, end: IntView) -> tuple[Flags, Flags]:
    """Whether each token follows a new line, and whether it follows a break between values.

    Both have a spare element at their end.
    """
    newlines, breaks = np.zeros((2, len(start) + 1), bool)
    follows_newline: ByteBuffer = newlines
    follows_break: ByteBuffer = breaks
    for token in range(1, len(start)):
        for at in range(end[token - 1], start[token]):
            follows_newline[token] |= codes[at] == ord("\n")
            follows_break[token] |= codes[at] == ord("\x1e")
    return newlines, breaks


def to_be_cleaned(values: list[object], longest: Int) -> list[int]:
    """The positions of all but the short strings in ASCII that can be read as they are.

    Markup and quotations need one of a few signs. A signature or a broken word needs a hyphen at
    the end of a line.
    """
    found = []
    for at, value in enumerate(values):
        is_short: Flag = type(value) is str and len(value) <= longest and value.isascii()
        if not is_short or _has_signs(value.encode()):  # type: ignore[attr-defined]
            found.append(at)
    return found


@cython.cfunc
def _has_signs(text: bytes) -> Flag:
    """It reads on to the end, which lets it read many characters at a time."""
    letters: cython.p_uchar = text  # which end with a 0
    found: cython.uchar = 0
    for at in range(len(text)):
        letter = letters[at]
        found |= (letter == ord("<")) | (letter == ord(">")) | (letter == ord("&"))
        found |= letter == ord("\x1e")
    for at in range(1, len(text)):
        letter, after = letters[at], letters[at + 1]
        ends_line: Flag = (letter == ord("\n")) | (letter <= ord(" ")) & (after <= ord(" "))
        found |= (letters[at - 1] == ord("-")) & ends_line
    return found > 0


def uses_in_each(bounds: IntView, word: IntView, is_counted: ByteView) -> Ints:
    """How many of each text's tokens are of a word that is counted."""
    uses = np.zeros(len(bounds) - 1, np.intp)
    of_text: IntBuffer = uses
    for text in range(len(of_text)):
        count: Int = 0
        for token in range(bounds[text], bounds[text + 1]):
            count += is_counted[word[token]]
        of_text[text] = count
    return uses


def phrase_keys(
    words: IntView,
    first: IntView,
    size: IntView,
    owner: IntView,
    may_start: ByteView,
    may_end: ByteView,
    joined: ByteView,
) -> tuple[Ints, Keys]:
    """The spans of tokens that are phrases, each with a key of its words and its owner."""
    spans, keys = np.empty(len(first), np.intp), np.empty(len(first), np.uint64)
    span_at: IntBuffer = spans
    key_at: KeyBuffer = keys
    found: Int = 0
    for span in range(len(first)):
        token, end = first[span], first[span] + size[span]
        if token >= 0 and end <= len(words) and may_start[token] and may_end[end - 1]:
            key: Key = owner[span] + 1
            while token < end and (token == first[span] or joined[token]):
                key = key * _BASE + words[token] + 1
                token += 1
            span_at[found], key_at[found] = span, key
            found += token == end
    return spans[:found], keys[:found]
