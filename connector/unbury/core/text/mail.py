"""Leaves of a mail what its sender says: no greeting, signature or quoted reply."""

from collections.abc import Callable

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteView, Flag, Int, IntBuffer

from unbury.core.text import mail_phrases as phrases
from unbury.core.text.markup import BREAK

_END = cython.declare(Int, 1500)  # characters that a signature and a disclaimer may take
_SIGNATURE_LINES = cython.declare(Int, 12)  # at most
_SIGNATURE_WORDS = cython.declare(Int, 12)  # at most, on one of its lines
_HEADER_LINES = cython.declare(Int, 6)  # that are looked at
_THANKS_WORDS = cython.declare(Int, 4)  # at most, unless a comma and a name follow
_LONGEST_CUE = cython.declare(Int, 200)  # characters of a line
_UNKNOWN = cython.declare(Int, ord("?"))  # stands for any character that is not ASCII
_IS_SPACE = cython.declare(ByteView, bytes(chr(code).isspace() for code in range(128)))
_IS_SIGN = cython.declare(ByteView, bytes(chr(code) in "\n:-" for code in range(128)))


@cython.final
@cython.cclass
class _Phrase:
    """A pattern, and a table of how a line that matches it may start."""

    matches: Callable[[str], object]
    may_start: ByteView  # by the last five bits of three characters, which leave out their case

    def __init__(self, matches: Callable[[str], object], starts: str) -> None:
        table = np.zeros((32, 32, 32), bool)
        for start in starts.split():
            table[tuple([code & 31 for code in start.encode("ascii", "replace")])] = True
        table[_UNKNOWN & 31] = table[:, _UNKNOWN & 31] = table[:, :, _UNKNOWN & 31] = True
        self.matches, self.may_start = matches, table.ravel()


_GREETING = cython.declare(_Phrase, _Phrase(phrases.GREETING.fullmatch, phrases.GREETING_STARTS))
_SIGN_OFF = cython.declare(_Phrase, _Phrase(phrases.SIGN_OFF.fullmatch, phrases.SIGN_OFF_STARTS))
_FOOTER = cython.declare(_Phrase, _Phrase(phrases.FOOTER.match, phrases.FOOTER_STARTS))
_HEADER = cython.declare(_Phrase, _Phrase(phrases.HEADER.match, phrases.HEADER_STARTS))
_EARLIER_MAIL = cython.declare(_Phrase, _Phrase(phrases.EARLIER_MAIL.match, "--"))


@cython.final
@cython.cclass
class _Lines:
    """The stripped lines of one text at a time, as spans: few ever have to become strings."""

    text: str
    codes: ByteView
    size: Int
    start: IntBuffer
    end: IntBuffer
    has_sign: IntBuffer  # a colon or two dashes, as any line has that introduces another mail

    def __init__(self, most: Int) -> None:
        self.start, self.end = np.empty(most, np.intp), np.empty(most, np.intp)
        self.has_sign = np.empty(most, np.intp)

    @cython.cfunc
    def read(self, text: str) -> None:
        self.text, self.size = text, 0
        self.codes = text.encode("ascii", "replace")  # type: ignore[assignment]
        codes, is_sign = self.codes, _IS_SIGN
        start: Int = 0
        has_sign: Flag = False
        for at in range(len(codes)):
            if not is_sign[codes[at]]:
                continue
            if codes[at] == ord("\n"):
                self.add(start, at, has_sign)
                start, has_sign = at + 1, False
            else:
                has_sign |= codes[at] == ord(":") or (at > 0 and codes[at - 1] == ord("-"))
        self.add(start, len(codes), has_sign)

    @cython.cfunc
    def add(self, start: Int, end: Int, has_sign: Flag) -> None:
        while start < end and self.is_space(start):
            start += 1
        while start < end and self.is_space(end - 1):
            end -= 1
        self.start[self.size], self.end[self.size], self.has_sign[self.size] = start, end, has_sign
        self.size += 1

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def is_space(self, at: Int) -> Flag:
        if self.codes[at] == _UNKNOWN:
            return self.text[at : at + 1].isspace()
        return _IS_SPACE[self.codes[at]] != 0

    @cython.cfunc
    def line(self, number: Int) -> str:
        return self.text[self.start[number] : self.end[number]]

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def length(self, number: Int) -> Int:
        return self.end[number] - self.start[number]

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def code(self, number: Int, place: Int) -> Int:
        """Of a character of a line; 0 if it has no such place."""
        return self.codes[self.start[number] + place] if place < self.length(number) else 0

    @cython.cfunc
    @cython.exceptval(-1)
    def says(self, number: Int, phrase: _Phrase) -> Flag:
        if not self.length(number):
            return False
        start: Int = 0
        for place in range(3):
            start = start * 32 + (self.code(number, place) & 31)
        return phrase.may_start[start] != 0 and bool(phrase.matches(self.line(number)))

    @cython.cfunc
    @cython.exceptval(-1)
    def is_quoted(self, number: Int) -> Flag:
        return self.code(number, 0) == ord(">")

    @cython.cfunc
    def filled_from(self, number: Int) -> Int:
        """The next line that is not empty, or else `size`."""
        while number < self.size and not self.length(number):
            number += 1
        return number

    @cython.cfunc
    def start_of_last(self, count: Int) -> Int:
        """Where the last so many lines start, if the empty ones are not counted."""
        number = self.size
        while number > 0 and count > 0:
            number -= 1
            count -= self.length(number) > 0
        return number

    @cython.cfunc
    def cut(self, number: Int) -> Int:
        """Drops this line and all below it, until `keep` takes one back. Gives the former size."""
        size, self.size = self.size, number
        return size

    @cython.cfunc
    def keep(self, number: Int) -> None:
        self.add(self.start[number], self.end[number], self.has_sign[number] != 0)


def without_mail_parts(texts: list[str]) -> list[str]:
    """Other text stays as it is, and so does a mail that would be left empty."""
    lines = _Lines(max(map(len, texts), default=0) + 1)
    return [_said(text, lines) for text in texts]


@cython.cfunc
def _said(text: str, lines: _Lines) -> str:
    has_blocks: Flag = BREAK in text
    if not has_blocks and "\n" not in text:
        own = phrases.RUN_IN.sub("", text) if _may_run_in(text) else text
        return text if own.isspace() else own
    lined = text.replace(BREAK, "\n") if has_blocks else text
    lined = lined.replace("\r", "") if "\r" in lined else lined
    lines.read(lined)
    size = lines.size
    _drop_quotes(lines)
    _drop_signature(lines)
    if lines.size == size or not _has_cue(lined):
        return text
    said = [
        lines.line(number)
        for number in range(lines.size)
        if lines.length(number) and not lines.says(number, _GREETING)
    ]
    return (BREAK if has_blocks else "\n").join(said) if said else text


@cython.cfunc
def _may_run_in(text: str) -> Flag:
    has_sign_off: Flag = "," in text and ("egards," in text or "incerely," in text)
    return has_sign_off or (">" in text and "wrote: >" in text)


@cython.cfunc
def _has_cue(text: str) -> Flag:
    start: Int = max(len(text) - _END, 0)
    if text.rfind("\n--", start) >= 0:  # by far the commonest
        return True
    end = text[start:]
    is_signed = phrases.NAME_CUE.search(end) or phrases.END_CUE.search(end.lower())
    return bool(is_signed or phrases.QUOTE_CUE.search(text) or "\n>" in text)


@cython.cfunc
def _drop_quotes(lines: _Lines) -> None:
    """Answers between quoted lines stay. An earlier mail that is not marked so runs to the end."""
    has_quotes: Flag = False
    for number in range(lines.size):
        has_quotes |= lines.is_quoted(number)
        if not lines.has_sign[number]:
            continue
        line = lines.line(number)
        is_attribution = line.endswith(":") and phrases.ATTRIBUTION.search(line[-_LONGEST_CUE:])
        if is_attribution and _drop_answered(lines, number):
            return
        # A forwarded mail is what the sender has to say.
        if "forwarded message" in line.lower() and len(line.split()) < 6:
            for below in range(number + 1, lines.cut(number)):
                if not lines.says(below, _HEADER):
                    lines.keep(below)
            return
        if _starts_earlier_mail(lines, number):
            lines.cut(number)
            return
    # Markdown quotes in the same way, but does not greet or sign.
    if has_quotes and (lines.says(0, _GREETING) or _signs_off(lines, 0, lines.size)):
        _keep_unquoted(lines, 0, lines.cut(0))


@cython.cfunc
def _signs_off(lines: _Lines, first: Int, end: Int) -> Flag:
    for number in range(first, end):  # noqa: SIM110 (a generator would not be compiled in)
        if lines.says(number, _SIGN_OFF):
            return True
    return False


@cython.cfunc
def _keep_unquoted(lines: _Lines, first: Int, end: Int) -> None:
    for number in range(first, end):
        if not lines.is_quoted(number):
            lines.keep(number)


@cython.cfunc
def _drop_answered(lines: _Lines, number: Int) -> Flag:
    """`number` is a line that says who wrote what follows. False if that may be no mail."""
    is_wrapped: Flag = number > 0 and lines.line(number - 1).startswith("On ")
    is_wrapped &= not lines.line(number).startswith("On ")
    below = lines.filled_from(number + 1)
    is_marked: Flag = below < lines.size and lines.is_quoted(below)
    first: Int = number - is_wrapped
    if is_marked:
        _keep_unquoted(lines, number + 1, lines.cut(first))
        return True
    attribution = lines.text[lines.start[first] : lines.end[number]]
    is_signed: Flag = _signs_off(lines, max(first - _SIGNATURE_LINES, 0), first)
    if is_signed or phrases.BY_MAIL_PROGRAM.search(attribution):
        lines.cut(first)
        return True
    return False


@cython.cfunc
def _starts_earlier_mail(lines: _Lines, number: Int) -> Flag:
    if _starts_header(lines, number) or lines.says(number, _EARLIER_MAIL):
        for above in range(max(number - 20, 0), number):
            if lines.length(above) and not lines.says(above, _HEADER):
                return True
    return False


@cython.cfunc
def _starts_header(lines: _Lines, number: Int) -> Flag:
    end = number
    while end < min(number + _HEADER_LINES, lines.size) and lines.says(end, _HEADER):
        end += 1
    if end - number < 3:
        return False
    return any(map(phrases.MAIL_HEADER.search, [lines.line(at) for at in range(number, end)]))


@cython.cfunc
def _drop_signature(lines: _Lines) -> None:
    first = lines.filled_from(0)
    for number in range(max(lines.start_of_last(2 * _SIGNATURE_LINES), first + 1), lines.size):
        if lines.says(number, _FOOTER):
            lines.cut(number)
            break
    is_greeted: Flag = first < lines.size and lines.says(first, _GREETING)
    opening = lines.filled_from(first + 1) if is_greeted else first
    for number in range(max(lines.start_of_last(_SIGNATURE_LINES), opening + 1), lines.size):
        if _starts_signature(lines, number, is_greeted):
            lines.cut(number)
            break


@cython.cfunc
@cython.exceptval(-1)
def _starts_signature(lines: _Lines, number: Int, is_greeted: Flag) -> Flag:
    if not 0 < lines.length(number) <= _LONGEST_CUE:
        return False
    if lines.says(number, _SIGN_OFF):
        line, below = lines.line(number), lines.filled_from(number + 1)
        if line.count(" ") < _THANKS_WORDS or "," in line:
            return line == "--" or below == lines.size or not _is_sentence(lines.line(below))
    return _may_be_name(lines, number) and _starts_card(lines, number, is_greeted)


@cython.cfunc
@cython.exceptval(-1)
def _may_be_name(lines: _Lines, number: Int) -> Flag:
    """Whether the line starts with two words that may have capitals."""
    if not _may_be_capital(lines.code(number, 0)):
        return False
    for place in range(lines.length(number)):
        if lines.code(number, place) == ord(" "):
            return _may_be_capital(lines.code(number, place + 1))
    return False


@cython.cfunc
@cython.exceptval(-1)
def _may_be_capital(code: Int) -> Flag:
    return ord("A") <= code <= ord("Z") or code == _UNKNOWN


@cython.cfunc
def _starts_card(lines: _Lines, number: Int, is_greeted: Flag) -> Flag:
    """A name with a role or an address below it, and no sign-off above."""
    line, above = lines.line(number), lines.line(number - 1)
    if above[-1:].isalnum() or line.count(" ") >= _SIGNATURE_WORDS:
        return False
    if not (line.partition("|")[0].partition(",")[0].istitle() and phrases.NAME.fullmatch(line)):
        return False
    card = [lines.line(below) for below in range(number, lines.size) if lines.length(below)]
    if (len(card) < 2 and "|" not in line) or any(map(_is_sentence, card)):
        return False
    is_titled: Flag = not above and all(row[0].isupper() for row in card)
    is_titled &= len(card) > 2 and any("," in row for row in card)
    return is_greeted or is_titled or any(map(phrases.CONTACT.search, card))


def _is_sentence(line: str) -> bool:
    words = line.split()
    is_closed = line.endswith((".", "?", "!")) and sum(map(str.islower, words)) > 2
    return is_closed or len(words) > _SIGNATURE_WORDS
