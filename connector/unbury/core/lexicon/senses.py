"""Chooses a label's sense from the words around it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

from unbury.core.lexicon.categories import PLACES, categories
from unbury.core.lexicon.wordnet import Lexicon, Sense
from unbury.core.text.characters import fold
from unbury.core.text.language import stem
from unbury.core.text.stop_words import weak_words
from unbury.core.tuning import Tuning

_SYNONYMS = 5
_PEOPLE = 18  # the lexicographer file
# Ships, teams and products are named after seas, cities and gods, but seldom after these.
_PLAIN_PLACES = PLACES - {"city"}


@dataclass(frozen=True)
class Reading:
    """What may be said of a noun, in the sense that its context bears out."""

    lemma: str
    synonyms: list[str]
    kinds: list[str]  # its categories, nearest first
    has_clue: bool


@dataclass(frozen=True)
class _Meaning:
    share: float
    proper: bool
    clues: frozenset[str]
    confirmed: Reading
    unconfirmed: Reading


def read_in_context(
    lexicon: Lexicon,
    phrase: str,
    is_name: bool,
    words: list[str],
    shares: list[float],
    tuning: Tuning,
) -> Reading | None:
    """None unless WordNet has the noun. `shares` of the cluster's members hold its `words`."""
    best, chosen = 0.0, None
    for meaning in _meanings(lexicon, phrase, tuning):
        if meaning.proper or not is_name or " " in phrase:
            cover = sum(compress(shares, map(meaning.clues.__contains__, words)))
            is_main = meaning.share >= tuning.main_sense_share and not (meaning.proper or is_name)
            has_clue = cover > 0 if is_main else cover >= tuning.doubtful_cover
            if (support := meaning.share + (1 + cover) * has_clue) > best:
                best, chosen = support, meaning.confirmed if has_clue else meaning.unconfirmed
    return chosen


@lru_cache(10_000)
def _meanings(lexicon: Lexicon, phrase: str, tuning: Tuning) -> list[_Meaning]:
    senses = lexicon.senses(fold(phrase)) if len(phrase) > 2 else ()
    nouns = [sense for sense in senses if sense.part_of_speech == "n"]
    likely = (sense for sense in nouns if sense.share >= tuning.least_sense_share)
    return [_meaning(lexicon, phrase, sense, nouns, tuning) for sense in likely]


def _meaning(
    lexicon: Lexicon, phrase: str, sense: Sense, nouns: list[Sense], tuning: Tuning
) -> _Meaning:
    over = categories(lexicon, tuning).over
    kinds, synonyms = over(sense.synset), _synonyms(lexicon, sense, tuning)
    proper, compound = lexicon.is_proper(sense), " " in sense.lemma
    is_person = lexicon.field(sense.synset) == _PEOPLE
    attested = compound or lexicon.uses(sense.lemma)[sense.synset] >= tuning.sure_sense_uses
    is_main = sense.share >= tuning.sure_sense_share and not (proper and is_person and not compound)

    sure_kinds = []
    if proper:
        sure_kinds = [kind for kind in kinds if is_main and (is_person or kind in _PLAIN_PLACES)]
    # "Cocoa" is also a framework, and "auto" short for automatic.
    elif compound or (phrase.islower() and (attested or len(sense.lemma) > 4)):
        # In WordNet's old counts a mouse is a rodent, so no other noun sense may exist.
        mostly_noun = sum(noun.share for noun in nouns) >= tuning.sure_sense_share
        sure_kinds = [k for k in kinds if mostly_noun and all(k in over(n.synset) for n in nouns)]

    lemma = lexicon.spelling(sense)
    confirmed = Reading(lemma, synonyms, kinds, True)
    unconfirmed = Reading(lemma, synonyms if is_main and attested else [], sure_kinds, False)
    return _Meaning(sense.share, proper, _clues(lexicon, sense, kinds), confirmed, unconfirmed)


def _clues(lexicon: Lexicon, sense: Sense, kinds: list[str]) -> frozenset[str]:
    """Words that speak for it. A variant is none: "Macintosh" has all the senses of "Mac"."""
    synset = lexicon.synset(sense.synset)
    near = (sense.synset, *synset.hypernyms, *synset.related)
    words = [word for number in near for word in lexicon.synset(number).words]
    words = [*map(fold, words + kinds)]
    own = {part[:3] for part in sense.lemma.split()}
    kept = (word for word in words if len(word) > 2 and word[:3] not in own)
    return frozenset(f for w in kept if w not in weak_words("english") for f in (w, f"{w}s"))


def _synonyms(lexicon: Lexicon, sense: Sense, tuning: Tuning) -> list[str]:
    """Only words that mainly mean this: a car is a "machine", but nobody would guess it."""
    words = _without_own(sense, lexicon.synset(sense.synset).words)
    mains = {word: lexicon.senses(fold(word))[0] for word in words}
    fit = [
        w
        for w, main in mains.items()
        if main.synset == sense.synset
        and main.share >= tuning.main_sense_share
        and not (w.istitle() and sense.lemma.startswith(fold(w)))  # "Fri" is only shorter
    ]
    uses = {word: lexicon.uses(fold(word)).get(sense.synset, 0) for word in fit}
    if lexicon.uses(sense.lemma)[sense.synset] >= tuning.everyday_uses:
        fit = [word for word in fit if uses[word]]  # nobody calls a week a "hebdomad"
    return sorted(fit, key=lambda word: -uses[word])[:_SYNONYMS]


def _without_own(sense: Sense, phrases: Iterable[str]) -> list[str]:
    """Leaves out "domestic dog", which is no other word for "dog"."""
    own = set(stem(sense.lemma.split(), "english"))
    return [phrase for phrase in phrases if not own.issubset(stem(fold(phrase).split(), "english"))]
