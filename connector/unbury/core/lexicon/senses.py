"""Chooses a label's sense from the words around it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from unbury.core.lexicon.categories import categories
from unbury.core.lexicon.table import Lexicon, Sense
from unbury.core.text.characters import fold
from unbury.core.text.language import stem, weak_words

_LEAST_SHARE = 0.05
_MAIN_SHARE = 0.5
_SURE_SHARE, _SURE_USES = 0.85, 5
_PEOPLE = 18  # the lexicographer file
_SYNONYMS = 5


@dataclass(frozen=True)
class Meaning:
    lemma: str
    share: float
    proper: bool
    clues: frozenset[str]  # words that speak for it
    sure: bool  # it needs no clue
    synonyms: list[str]
    kinds: list[str]  # its categories, nearest first
    sure_kinds: list[str]  # those that need no clue


def meaning_in_context(
    lexicon: Lexicon, phrase: str, is_name: bool, context: Sequence[str]
) -> tuple[Meaning | None, bool]:
    """A noun's likeliest sense, and whether any word of the context bears it out."""
    best = 0.0
    chosen: tuple[Meaning | None, bool] = (None, False)
    for meaning in _meanings(lexicon, phrase):
        if meaning.proper or not is_name or " " in phrase:
            clues = len(meaning.clues.intersection(context))
            if (support := meaning.share + clues) > best:
                best, chosen = support, (meaning, clues > 0)
    return chosen


@lru_cache(10_000)
def _meanings(lexicon: Lexicon, phrase: str) -> list[Meaning]:
    senses = lexicon.senses(fold(phrase)) if len(phrase) > 2 else ()
    nouns = [sense for sense in senses if sense.part_of_speech == "n"]
    likely = (sense for sense in nouns if sense.share >= _LEAST_SHARE)
    return [_meaning(lexicon, phrase, sense, nouns) for sense in likely]


def _meaning(lexicon: Lexicon, phrase: str, sense: Sense, nouns: list[Sense]) -> Meaning:
    proper, compound = lexicon.is_proper(sense), " " in sense.lemma
    attested = compound or lexicon.uses(sense.lemma)[sense.synset] >= _SURE_USES
    surname = proper and not compound and lexicon.field(sense.synset) == _PEOPLE
    sure = sense.share >= _SURE_SHARE and attested and not surname
    over = categories(lexicon).over
    kinds = over(sense.synset)
    if phrase.isupper() or surname or not (proper or compound or phrase.islower()):
        sure_kinds = []  # "LSD" is also a ship, and "Cocoa" a framework
    elif proper:
        # Teams, bands and events are named after cities.
        sure_kinds = kinds if sense.share >= _SURE_SHARE and "city" not in kinds else []
    else:
        # In WordNet's old counts a mouse is a rodent, so no other noun sense may exist.
        mostly_noun = sum(noun.share for noun in nouns) >= _SURE_SHARE
        sure_kinds = [k for k in kinds if mostly_noun and all(k in over(n.synset) for n in nouns)]
    clues, synonyms = _clues(lexicon, sense), _synonyms(lexicon, sense)
    lemma = lexicon.spelling(sense)
    return Meaning(lemma, sense.share, proper, clues, sure, synonyms, kinds, sure_kinds)


def _clues(lexicon: Lexicon, sense: Sense) -> frozenset[str]:
    """Synonyms and categories; for the main sense also hypernyms, derived forms and topic."""
    synset = lexicon.synset(sense.synset)
    near = [*synset.hypernyms, *synset.related] if sense.share >= _MAIN_SHARE else []
    words = [word for number in (sense.synset, *near) for word in lexicon.synset(number).words]
    words = _without_own(sense, words + categories(lexicon).over(sense.synset))
    telling = (w for w in map(fold, words) if len(w) > 2 and w not in weak_words("english"))
    return frozenset(form for word in telling for form in (word, f"{word}s"))


def _synonyms(lexicon: Lexicon, sense: Sense) -> list[str]:
    """Only words that mainly mean this: a car is a "machine", but nobody would guess it."""
    words = _without_own(sense, lexicon.synset(sense.synset).words)
    mains = {word: lexicon.senses(fold(word))[0] for word in words}
    fit = [
        w for w, main in mains.items() if main.synset == sense.synset and main.share >= _MAIN_SHARE
    ]
    return sorted(fit, key=lambda word: -lexicon.uses(fold(word))[sense.synset])[:_SYNONYMS]


def _without_own(sense: Sense, phrases: Iterable[str]) -> list[str]:
    """Leaves out "domestic dog", which is no other word for "dog"."""
    own = set(stem(sense.lemma.split(), "english"))
    return [phrase for phrase in phrases if not own.issubset(stem(fold(phrase).split(), "english"))]
