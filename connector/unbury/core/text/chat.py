"""Drops the markup of posts, transcripts and redacted text: handles, speakers and masks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from unbury.core.arrays import Flags, Ints, ranges
from unbury.core.text.loops import names_before_colons
from unbury.core.text.stop_words import listed
from unbury.core.text.tokens import BEFORE_COLON, SIGNED, Tokens, word_key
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
_NAME_WORDS = 3  # of a speaker
_TURNS = 1.5  # for each speaker, unless one of two is a role such as "Agent"


def without_chat_markup(tokens: Tokens, conventions: Conventions) -> Tokens:
    signed = tokens.start.take(tokens.marked(SIGNED)).tolist()
    spans = [*_speakers(tokens)] if SPEAKERS in conventions.markup else []
    for kind, find in (HANDLES, _handle_at), (MASKS, _mask_at):
        if kind in conventions.markup:
            spans += filter(None, [find(tokens.text, start) for start in signed])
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


def _handle_at(text: str, start: int) -> Span | None:
    """With the "RT" before it. `start` is that of a word."""
    if not (found := _HANDLE.match(text, start - 1)) or _is_code(found):
        return None
    is_retweet = text.endswith(_RETWEET, 0, start) and not text[start - 5].isalnum()
    return start - len("RT @") if is_retweet else start, found.end()


def _mask_at(text: str, start: int) -> Span | None:
    """A run of crosses, or a name in brackets for what was taken out."""
    if (found := _BRACKETED.match(text, start - 1)) and _is_mask(found[1]):
        return found.span()
    found = _CROSSES.match(text, start)
    return found.span() if found and found[0].lower().count("x") >= _LEAST_CROSSES else None


def _is_mask(name: str) -> bool:
    words = {*re.findall(r"[^\W\d_]+", name.lower())}
    return words <= listed("masks") or not words.isdisjoint(listed("redactions"))


def _speakers(tokens: Tokens) -> Iterator[Span]:
    """The names before the colons of a dialogue, and where a transcript repeats them."""
    most = 2 * _NAME_WORDS + 1 if tokens.paired else _NAME_WORDS
    found = names_before_colons(tokens, tokens.marked(BEFORE_COLON), most)
    for text, spans in found.items():
        if len(spans) < 2:
            continue
        labels = [(tokens.text[start:end], (start, end)) for start, end in spans]
        labels = [label for label in labels if _is_name(label[0])]
        names = [name for name, _ in groupby(name for name, _ in labels)]
        speakers, people = {*names}, {name for name in names if not _is_role(name)}
        # Speakers take turns, whereas the fields of a form each come once.
        if len(names) < _TURNS * len(speakers) and (len(speakers) != 2 or people == speakers):
            continue
        yield from (span for _, span in labels)
        if people != speakers or any(tokens.text[start - 1] == "\n" for _, (start, _) in labels):
            yield from _mentions(tokens, text, {word for name in people for word in name.split()})


def _is_name(name: str) -> bool:
    is_title_case = not any(map(str.islower, name.split()[1:]))
    return is_title_case and name.lower() not in listed("headings")


def _is_role(name: str) -> bool:
    return name.lower().rstrip("0123456789 ").rpartition(" ")[2] in listed("speakers")


def _mentions(tokens: Tokens, text: int, names: set[str]) -> list[Span]:
    at = np.arange(tokens.bounds[text], tokens.bounds[text + 1])
    return _spans(tokens, at[[word in names for word in tokens.slices(tokens.text, at)]])


def _spans(tokens: Tokens, at: Ints | Flags) -> list[Span]:
    return [*zip(tokens.start[at].tolist(), tokens.end[at].tolist(), strict=True)]
