"""Drops the markup of posts, transcripts and redacted text: handles, speakers and masks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from unbury.core.arrays import Flags, Ints, ranges
from unbury.core.text.characters import LETTER, code_points
from unbury.core.text.markup import BREAK
from unbury.core.text.stop_words import listed
from unbury.core.text.tokens import Tokens, word_key
from unbury.core.text.vocabulary import Conventions

Span = tuple[int, int]  # of characters

HANDLES, MASKS, SPEAKERS = "handles", "masks", "speakers"  # the kinds of markup

_HANDLE = re.compile(r"@(?<![\w@]@)(\d*+[^\W\d]\w*+)([(=]?)", re.ASCII)
_RETWEET = ("RT @", "rt @", "MT @")
_CODE_SHARE = 0.1  # of a collection's @words, for all of them to be taken for code
_LEAST_USES, _COMMON_SHARE = 5, 0.01  # of a common handle, and for each text
_CROSSES = re.compile(r"[xX]{2,}+\d*+(?:[-/.:](?:[xX]{2,}+|\d++)){0,9}\b")
_LEAST_CROSSES = 4  # since XX and XXX are numbers and names
_BRACKETED = re.compile(r"(?<![\w\]>])[<\[{]([^\W\d][\w -]{1,40}+)[>\]}]")
_SENTENCE_ENDS = code_points(".!?])")  # or those of a time stamp
_NAME_WORDS = 3  # of a speaker
_TURNS = 1.5  # for each speaker, unless one of two is a role such as "Agent"


def without_chat_markup(tokens: Tokens, conventions: Conventions) -> Tokens:
    finders = {HANDLES: _handles, MASKS: _masks, SPEAKERS: _speakers}
    kinds = finders.keys() & conventions.markup if len(tokens.signed) else ()
    spans = [span for kind in kinds for span in finders[kind](tokens)]
    if conventions.handles:
        spans += _spans(tokens, np.isin(tokens.key, np.array(conventions.handles, np.uint64)))
    if not spans:
        return tokens
    first, stop = tokens.start.searchsorted(np.array(spans).T)
    is_kept = np.ones(len(tokens.key), bool)
    is_kept[ranges(first, stop - first)] = False
    joined = tokens.joined.copy()
    joined[stop[stop < len(joined)]] = False
    return replace(tokens, joined=joined).select(is_kept.nonzero()[0])


def find_handles(texts: Sequence[str]) -> Counter[str] | None:
    """Counts a collection's handles; None if its @words are annotations and variables."""
    found = [each for text in texts if "@" in text for each in _HANDLE.finditer(text)]
    handles = Counter(each[1].lower() for each in found if not _is_code(each))
    return handles if handles.total() >= (1 - _CODE_SHARE) * len(found) else None


def addressees(handles: Counter[str], tokens: Tokens) -> tuple[int, ...]:
    """The keys of the common handles that these tokens, which lack handles, have less often."""
    least = max(_LEAST_USES, _COMMON_SHARE * len(tokens.bounds))
    uses = {word_key(name): count for name, count in handles.items() if count >= least}
    return tuple(key for key in sorted(uses) if 0 < (tokens.key == key).sum() < uses[key])


def _is_code(handle: re.Match[str]) -> bool:
    return bool(handle[2]) or handle[1].lower() in listed("annotations")


def _handles(tokens: Tokens) -> Iterator[Span]:
    """Each with the "RT" before it."""
    text = tokens.text
    for start in _starts_after(tokens, "@"):
        if (found := _HANDLE.match(text, start - 1)) and not _is_code(found):
            is_retweet = text.endswith(_RETWEET, 0, start) and not text[start - 5].isalnum()
            yield start - len("RT @") if is_retweet else start, found.end()


def _masks(tokens: Tokens) -> Iterator[Span]:
    """Runs of crosses, and names in brackets for what was taken out."""
    starts = tokens.start.take(tokens.signed)
    for start in starts[tokens.letters.take(starts) == ord("x")].tolist():
        found = _CROSSES.match(tokens.text, start)
        if found and found[0].lower().count("x") >= _LEAST_CROSSES:
            yield found.span()
    for start in _starts_after(tokens, "<[{"):
        if (found := _BRACKETED.match(tokens.text, start - 1)) and _is_mask(found[1]):
            yield found.span()


def _starts_after(tokens: Tokens, signs: str) -> list[int]:
    return [at for at in tokens.start.take(tokens.signed).tolist() if tokens.text[at - 1] in signs]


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
    return _spans(tokens, at[[word in names for word in tokens.slices(tokens.text, at)]])


def _spans(tokens: Tokens, at: Ints | Flags) -> list[Span]:
    return [*zip(tokens.start[at].tolist(), tokens.end[at].tolist(), strict=True)]


def _labels(tokens: Tokens) -> Iterator[tuple[int, int, int]]:
    """The text and span of each short name that starts a line or a sentence, before a colon."""
    after = tokens.codes.take(tokens.end.take(tokens.signed))
    last = tokens.signed[(after == ord(":")) | (after == ord("\N{FULLWIDTH COLON}"))]
    texts = tokens.hit.take(last)
    if not len(first := last[np.bincount(texts).take(texts) > 1]):
        return iter(())
    last = first
    for _ in range(2 * _NAME_WORDS if tokens.paired else _NAME_WORDS - 1):
        first = first - (tokens.joined[first] & (tokens.before(first) != ord("\n")))
    start, end, before = tokens.start[first], tokens.end[last], tokens.before(first)
    is_label = (before == ord(" ")) & (tokens.codes[start - 2, None] == _SENTENCE_ENDS).any(axis=1)
    is_label |= (before == ord("\n")) | (before == ord(BREAK))
    is_label &= tokens.codes[start] > ord("9")
    is_label &= (tokens.codes[end + 1] == ord(" ")) | (tokens.script[last] > LETTER)
    return zip(*(each[is_label].tolist() for each in (tokens.hit[last], start, end)), strict=True)
