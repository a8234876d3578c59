"""Tells a negation in a label's text, and finds those of the hits."""

import re
from functools import lru_cache

import numpy as np

from unbury.core.arrays import Ints
from unbury.core.text.characters import LETTER, fold
from unbury.core.text.keys import WordTable
from unbury.core.text.stop_words import listed
from unbury.core.text.terms import Terms
from unbury.core.text.tokens import Tokens

DENYING_PAIRS, BRIDGING_PAIRS = listed("denying_pairs"), listed("bridging_pairs")
_WORDS = listed("negations") | listed("late_negations")
_OPENING, _CLOSING = listed("opening_negations"), listed("closing_negations")
_BRIDGES = listed("before_late_negation") | listed("after_foreign_negation") | _CLOSING
_NEGATING = WordTable(dict.fromkeys([*_WORDS, "t"], 1))
_FOREIGN_NEGATING = WordTable(dict.fromkeys([*_WORDS, *_OPENING, "t"], 1))
_PAIR_STARTS = WordTable({pair.split()[0]: 1 for pair in DENYING_PAIRS})

# Few lists need these patterns, so they are compiled on first use.
_EARLY = "|".join(sorted(listed("unspaced_negations")))
_LATE = "|".join(sorted(listed("unspaced_late_negations")))
UNSPACED_BEFORE = rf"(?:{_EARLY})\Z"
UNSPACED_AFTER = f"[ぁ-ゖ]{{0,4}}?(?:{_LATE})"  # after a verb's own ending
# Two characters must remain, as "未来" denies nothing.
_UNSPACED = rf"^(?>{_EARLY})(?=\w\w)|(?<=\w){UNSPACED_AFTER}$"
_FRENCH = rf"(?:ne |n['’]).* (?:{'|'.join(sorted(_CLOSING))})$"
_DENYING_PHRASE = rf"(?i)\b(?:(?:{'|'.join(sorted(DENYING_PAIRS))}) |{_FRENCH})"
_ANY_PAIR = rf"(?i)\b(?:{'|'.join(sorted(DENYING_PAIRS | BRIDGING_PAIRS))}) "


@lru_cache(10_000)
def denies(text: str) -> bool:
    """Of a word or a phrase. Only a whole phrase shows "free of" and "ne marche plus"."""
    words = text.split()
    if len(words) > 1:
        return any(map(denies, words)) or bool(re.search(_DENYING_PHRASE, text))
    if fold(text) in _WORDS or text.lower().endswith(("n't", "n\N{RIGHT SINGLE QUOTATION MARK}t")):
        return True
    return not text.isascii() and bool(re.search(_UNSPACED, text))


def denied_words(part: str, language: str) -> list[str]:
    """The words of a phrase that denies, without the negation and what leads up to it."""
    words = [re.sub(_UNSPACED, "", word) for word in re.sub(_ANY_PAIR, "", part).split()]
    bridges = () if language == "english" else _BRIDGES
    return [word for word in words if not (denies(word) or fold(word) in bridges)]


def negating_tokens(terms: Terms) -> Ints:
    """A token of each negation."""
    tokens, forms = terms.tokens, terms.forms
    negating = _NEGATING if terms.language == "english" else _FOREIGN_NEGATING
    found = negating.of(terms.key).take(terms.term).nonzero()[0].tolist()
    for token in _PAIR_STARTS.of(forms.keys).take(forms.of_token[:-1]).nonzero()[0].tolist():
        if tokens.folded[tokens.start[token] : tokens.end[token + 1]] in DENYING_PAIRS:
            found.append(token)
    return np.array(found + unspaced_negations(tokens), np.intp)


def unspaced_negations(tokens: Tokens) -> list[int]:
    """A token of each, in the scripts without spaces."""
    if tokens.script.max(initial=0) <= LETTER:
        return []
    starts = [each.start() for each in re.finditer(f"{_EARLY}|{_LATE}", tokens.text)]
    found: list[int] = (tokens.start.searchsorted(starts, "right") - 1).clip(0).tolist()
    return found
