"""Tells a collection's language with a model, and a single hit's by its stop words."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import filterfalse
from typing import Any

from unbury.core.text.language import BY_CODE, CODES, DEFAULT, named
from unbury.core.text.stop_words import marker_words, nouns, stop_words

_SAMPLE_TEXTS, _SAMPLE_CHARS = 100, 200
_VOTER_CHARS = 15  # a shorter text alone is often mistaken
_MAIN_SHARE = 0.8
_SURE = 0.5  # the least probability of a vote
_STOP_SHARE = 0.15  # of a text's words, for their language to be plain


def main_language(texts: Sequence[str]) -> str:
    """The commonest in an even sample. Several texts vote together, as titles are short."""
    sample = list(dict.fromkeys(texts[:: len(texts) // _SAMPLE_TEXTS + 1]))
    size = _SAMPLE_CHARS // min(len(sample) + 1, 3)
    joined = [" ".join(t[:size] for t in sample[n : n + 3]) for n in range(0, len(sample), 3)]
    voters = [text for text in joined if any(map(str.isalpha, text))]
    # The model takes half a second to load, which most text in the default language can be spared.
    unsure = [*filterfalse(_is_in_default, voters)]
    votes = Counter({DEFAULT: len(voters) - len(unsure)})
    for text in unsure:
        if 2 * max(votes.values()) > len(voters):
            break
        if (code := _model().classify(text)[0]) in BY_CODE:
            votes[named(BY_CODE[code])] += 1
    return votes.most_common(1)[0][0]


def is_mixed(texts: Sequence[str]) -> bool:
    """Whether a fifth or more of an even sample is not in its commonest language."""
    sample = texts[:: len(texts) // _SAMPLE_TEXTS + 1]
    voters = [text[:_SAMPLE_CHARS] for text in sample if len(text) >= _VOTER_CHARS]
    codes = Counter(code for text in voters if (code := _model().classify(text)[0]) in BY_CODE)
    return max(codes.values(), default=0) < _MAIN_SHARE * codes.total()


def by_stop_words(words: Sequence[str], own: str) -> str | None:
    """The language, other than `own`, that has the most of these lower-case words as stop words."""
    distinct = {*words}
    least = max(2, _STOP_SHARE * len(distinct))
    markers = {word for word in distinct & _all_marker_words() if len(word) > 1}
    foreign = markers - stop_words(own) - nouns(own)
    if len(foreign) < least:
        return None
    counts = {language: len(foreign & marker_words(language)) for language in CODES}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] >= least and not own.startswith(best) else None


def _is_in_default(text: str) -> bool:
    """Short words alone are in too many languages."""
    words = text.lower().split()
    stops = [*filter(stop_words(DEFAULT).__contains__, words)]
    return len(stops) >= _STOP_SHARE * len(words) and any(len(w) > 2 for w in stops)


@cache
def _all_marker_words() -> frozenset[str]:
    return frozenset().union(*map(marker_words, CODES))


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True, min_confidence=_SURE)
    model.set_languages([code for code in model.labels if code in BY_CODE])
    return model
