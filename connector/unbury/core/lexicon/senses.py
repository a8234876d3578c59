"""Chooses a word's sense from the words around it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from unbury.core.lexicon.table import Lexicon, Sense
from unbury.core.text.characters import fold
from unbury.core.text.language import stem, weak_words

_LEAST_SHARE = 0.05
_MAIN_SHARE = 0.5
_SURE_SHARE, _SURE_USES = 0.85, 5


@dataclass(frozen=True)
class _Meaning:
    share: float
    proper: bool
    sure: bool  # it needs no clue
    clues: frozenset[str]
    synonyms: list[str]


def synonyms_in_context(
    lexicon: Lexicon, label: str, is_name: bool, context: Sequence[str]
) -> list[str]:
    """Other words for a noun, in the sense that the context bears out; none if in doubt."""
    best, synonyms = 0.0, []
    for meaning in _meanings(lexicon, label):
        if meaning.proper or not is_name or " " in label:
            support = meaning.share * (len(meaning.clues.intersection(context)) + meaning.sure)
            if support > best:
                best, synonyms = support, meaning.synonyms
    return synonyms


def clues(lexicon: Lexicon, sense: Sense) -> frozenset[str]:
    """Words that speak for this sense: its synonyms, hypernyms, derived forms and topic."""
    synset = lexicon.synset(sense.synset)
    near = (sense.synset, *synset.hypernyms, *synset.related)
    words = [*{fold(word) for number in near for word in lexicon.synset(number).words}]
    own = stem(sense.lemma.split(), "english")
    others = (
        word for word, root in zip(words, stem(words, "english"), strict=True) if root not in own
    )
    return frozenset(_with_plurals(word for word in others if word not in weak_words("english")))


def _with_plurals(words: Iterable[str]) -> list[str]:
    return [form for word in words if len(word) > 2 for form in (word, f"{word}s")]


@lru_cache(10_000)
def _meanings(lexicon: Lexicon, label: str) -> list[_Meaning]:
    meanings = []
    for sense in lexicon.senses(fold(label)):
        if sense.part_of_speech == "n" and sense.share >= _LEAST_SHARE:
            attested = " " in label or lexicon.uses(sense.lemma)[sense.synset] >= _SURE_USES
            sure = attested and sense.share >= _SURE_SHARE
            words = lexicon.synset(sense.synset).words
            synonyms = [word for word in words if _mainly_means(lexicon, word, sense.synset)]
            proper = lexicon.is_proper(sense)
            meanings.append(_Meaning(sense.share, proper, sure, clues(lexicon, sense), synonyms))
    return meanings


def _mainly_means(lexicon: Lexicon, word: str, synset: int) -> bool:
    """A car is also a "machine", but nobody who reads "machine" thinks of one."""
    main = lexicon.senses(fold(word))[0]
    return main.synset == synset and main.share >= _MAIN_SHARE
