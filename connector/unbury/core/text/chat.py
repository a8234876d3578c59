"""Drops the markup of posts, transcripts and redacted text: handles, speakers and masks."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

import numpy as np

from unbury.core.arrays import ranges
from unbury.core.text.characters import LETTER
from unbury.core.text.markup import BREAK
from unbury.core.text.stop_words import listed
from unbury.core.text.tokens import Tokens

Span = tuple[int, int]  # of characters

HANDLES, MASKS, SPEAKERS = "handles", "masks", "speakers"  # the kinds of markup

_HANDLE = re.compile(r"@(?<![\w@]@)(\d*+[^\W\d]\w*+)([(=]?)", re.ASCII)
_RETWEET = re.compile(r"\b[RM]T:? ?$", re.IGNORECASE)
_CODE_SHARE = 0.1  # of a collection's @words, for all of them to be taken for code
_CROSSES = re.compile(r"[xX]{2,}+\d*+(?:[-/.:](?:[xX]{2,}+|\d++))*\b")
_LEAST_CROSSES = 4  # since XX and XXX are numbers and names
_BRACKETED = re.compile(r"(?<![\w\]>])[<\[{]+\**([^\W\d][\w -]{1,40}+)\**[>\]}]")
_NAME_WORDS = 3  # of a speaker
_TURNS = 1.5  # for each speaker, unless one of two is a role such as "Agent"


def without_chat_markup(tokens: Tokens, kinds: Collection[str]) -> Tokens:
    finders = {HANDLES: _handles, MASKS: _masks, SPEAKERS: _speakers}
    spans = [span for kind in finders if kind in kinds for span in finders[kind](tokens)]
    if not spans:
        return tokens
    first, stop = tokens.start.searchsorted(np.array(spans).T)
    is_kept = np.ones(len(tokens.key), bool)
    is_kept[ranges(first, stop - first)] = False
    return tokens.select(is_kept.nonzero()[0])


def handles_are_code(texts: Sequence[str]) -> bool:
    """Whether a collection's @words are annotations and variables, and no people."""
    found = [each for text in texts if "@" in text for each in _HANDLE.finditer(text)]
    return sum(map(_is_code, found)) > _CODE_SHARE * len(found)


def _is_code(handle: re.Match[str]) -> bool:
    return bool(handle[2]) or handle[1].lower() in listed("annotations")


def _handles(tokens: Tokens) -> Iterator[Span]:
    """Each with the "RT" before it."""
    for found in _HANDLE.finditer(tokens.text) if "@" in tokens.text else ():
        if not _is_code(found):
            start = found.start()
            retweet = _RETWEET.search(tokens.text, max(start - len("RT: "), 0), start)
            yield retweet.start() if retweet else start, found.end()


def _masks(tokens: Tokens) -> Iterator[Span]:
    """Runs of crosses, and names in brackets for what was taken out."""
    text, before = tokens.text, tokens.before
    starts = tokens.start[tokens.codes.take(tokens.start) | 32 == ord("x")]
    for start in starts[tokens.codes.take(starts + 1) | 32 == ord("x")].tolist():
        found = _CROSSES.match(text, start)
        if found and found[0].lower().count("x") >= _LEAST_CROSSES:
            yield found.span()
    is_bracketed = (before == ord("<")) | (before == ord("[")) | (before == ord("{"))
    for start in tokens.start[is_bracketed].tolist():
        if (found := _BRACKETED.match(text, start - 1)) and _is_mask(found[1]):
            yield found.span()


def _is_mask(name: str) -> bool:
    words = {*re.findall(r"[^\W\d_]+", name.lower())}
    return words <= listed("masks") or not words.isdisjoint(listed("redactions"))


def _speakers(tokens: Tokens) -> Iterator[Span]:
    """The names before the colons of a dialogue, and where a transcript repeats them."""
    turns = defaultdict(list)
    for text, start, end in _labels(tokens):
        name = tokens.text[start:end]
        is_name = not any(word.islower() for word in name.split()[1:])
        if is_name and name.lower() not in listed("headings"):
            turns[text].append((name, (start, end)))
    for text, labels in turns.items():
        names = [name for name, _ in groupby(name for name, _ in labels)]
        speakers, people = {*names}, {name for name in names if not _is_role(name)}
        # Speakers take turns, whereas the fields of a form each come once.
        if len(names) < _TURNS * len(speakers) and (len(speakers) != 2 or people == speakers):
            continue
        yield from (span for _, span in labels)
        if people != speakers or any(tokens.text[start - 1] == "\n" for _, (start, _) in labels):
            yield from _mentions(tokens, text, {word for name in people for word in name.split()})


def _is_role(name: str) -> bool:
    return name.lower().rstrip("0123456789 ").rpartition(" ")[2] in listed("speakers")


def _mentions(tokens: Tokens, text: int, names: set[str]) -> list[Span]:
    at = np.arange(tokens.bounds[text], tokens.bounds[text + 1])
    at = at[[word in names for word in tokens.slices(tokens.text, at)]]
    return [*zip(tokens.start[at].tolist(), tokens.end[at].tolist(), strict=True)]


def _labels(tokens: Tokens) -> Iterator[tuple[int, int, int]]:
    """The text and span of each short name that starts a line or a sentence, before a colon."""
    after = tokens.codes.take(tokens.end)
    last = ((after == ord(":")) | (after == ord("\N{FULLWIDTH COLON}"))).nonzero()[0]
    last = last[np.bincount(tokens.hit[last]).take(tokens.hit[last]) > 1]
    if not len(last):
        return iter(())
    first, before = last, tokens.before
    for _ in range(2 * _NAME_WORDS if tokens.paired else _NAME_WORDS - 1):
        first = first - (tokens.joined[first] & (before[first] != ord("\n")))
    start, end = tokens.start[first], tokens.end[last]
    is_label = (before[first] == ord("\n")) | (before[first] == ord(BREAK))
    for mark in ".!?])":
        is_label |= (before[first] == ord(" ")) & (tokens.codes[start - 2] == ord(mark))
    is_label &= tokens.codes[start] > ord("9")
    is_label &= (tokens.codes[end + 1] == ord(" ")) | (tokens.script[last] > LETTER)
    return zip(*(each[is_label].tolist() for each in (tokens.hit[last], start, end)), strict=True)
