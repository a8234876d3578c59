"""Tells a collection's language with a model, and a single hit's by its stop words."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from unbury.core.text.language import BY_CODE, CODES, named
from unbury.core.text.stop_words import nouns, stop_words, telling_words

_SAMPLE_TEXTS, _SAMPLE_CHARS = 100, 200
_SURE = 0.5  # the least probability of a vote
_PLAINLY_ENGLISH = 0.15  # of a text's words are English stop words


def main_language(texts: Sequence[str]) -> str:
    """The commonest in an even sample. Several texts vote together, as titles are short."""
    sample = list(dict.fromkeys(texts[:: len(texts) // _SAMPLE_TEXTS + 1]))
    size = _SAMPLE_CHARS // min(len(sample) + 1, 3)
    joined = [" ".join(t[:size] for t in sample[n : n + 3]) for n in range(0, len(sample), 3)]
    voters = [text for text in joined if any(map(str.isalpha, text))]
    # The model takes half a second to load, which most English text can be spared.
    if not voters or _are_mostly_english(voters):
        return "english"
    votes = Counter[str]()
    for text in voters:
        if (code := _model().classify(text)[0]) in BY_CODE:
            votes[language := named(BY_CODE[code])] += 1
            if 2 * votes[language] > len(voters):
                break
    return votes.most_common(1)[0][0] if votes else "english"


def by_stop_words(words: Sequence[str], own: str, least_share: float) -> str | None:
    """The language, other than `own`, that has the most of these lower-case words as stop words."""
    distinct = {*words}
    least = max(2, least_share * len(distinct))
    telling = {word for word in distinct & _all_telling_words() if len(word) > 1}
    foreign = telling - stop_words(own) - nouns(own)
    if len(foreign) < least:
        return None
    held = {language: len(foreign & telling_words(language)) for language in CODES}
    best = max(held, key=held.__getitem__)
    return best if held[best] >= least and not own.startswith(best) else None


def _are_mostly_english(texts: list[str]) -> bool:
    counts = [0, 0]  # against and for
    for text in texts:
        counts[_is_plainly_english(text)] += 1
        if 2 * max(counts) > len(texts):
            break
    return counts[True] > counts[False]


def _is_plainly_english(text: str) -> bool:
    """Short words alone are in too many languages."""
    words = text.lower().split()
    english = [*filter(stop_words("english").__contains__, words)]
    return len(english) >= _PLAINLY_ENGLISH * len(words) and any(len(w) > 2 for w in english)


@cache
def _all_telling_words() -> frozenset[str]:
    return frozenset().union(*map(telling_words, CODES))


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True, min_confidence=_SURE)
    model.set_languages([code for code in model.labels if code in BY_CODE])
    return model
