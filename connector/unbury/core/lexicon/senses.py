"""Chooses a label's sense from the words around it."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from unbury.core.lexicon.categories import PLACES, categories
from unbury.core.lexicon.wordnet import PEOPLE_FIELD, PLACE_FIELD, Lexicon, Sense
from unbury.core.text.characters import fold
from unbury.core.text.language import stem
from unbury.core.text.stop_words import weak_words
from unbury.core.tuning import Tuning

_SYNONYMS = 5
_LEAST_SHARE = 0.05  # of a label's uses, for a sense to be considered
_DOUBTFUL_COVER = 0.5  # of the members must have clues to a name or a rarer sense
_EVERYDAY_USES = 20  # a label with this many in WordNet's tagged texts gets only counted synonyms
# Ships, teams and products are named after seas, cities and gods, but seldom after these.
_PLAIN_PLACES = PLACES - {"city"}


class Reading(NamedTuple):
    """What may be said of a noun, in the sense that its context bears out."""

    sense: Sense
    synonyms: Sequence[str]
    kinds: Sequence[str]  # its categories, nearest first
    has_clue: bool


def read_in_context(
    lexicon: Lexicon,
    phrase: str,
    is_name: bool,
    cover_of: Callable[[frozenset[str]], float],
    tuning: Tuning,
) -> Reading | None:
    """None unless WordNet has the noun. `cover_of` says how many members hold some words."""
    best, chosen = 0.0, None
    for sense, is_proper, clues in _meanings(lexicon, phrase, tuning):
        if is_proper or not is_name or " " in phrase:
            cover = cover_of(clues)
            is_named = is_proper or is_name or _is_in_capitals(phrase)
            is_main = sense.share >= tuning.main_sense_share and not is_named
            has_clue = cover > 0 if is_main else cover >= _DOUBTFUL_COVER
            if (support := sense.share + (1 + cover) * has_clue) > best:
                best, chosen = support, (sense, has_clue)
    return chosen and _reading(lexicon, phrase, *chosen, tuning)


@lru_cache(10_000)
def _meanings(
    lexicon: Lexicon, phrase: str, tuning: Tuning
) -> list[tuple[Sense, bool, frozenset[str]]]:
    """The likely ones, each with whether it is a name, and its clues."""
    likely = [sense for sense in _nouns(lexicon, phrase) if sense.share >= _LEAST_SHARE]
    return [(sense, lexicon.is_proper(sense), _clues(lexicon, sense, tuning)) for sense in likely]


def _is_in_capitals(phrase: str) -> bool:
    """Of several words, and so likely a name: the Mountain Goats are a band."""
    return " " in phrase and not phrase.rpartition(" ")[2].islower()


def _nouns(lexicon: Lexicon, phrase: str) -> list[Sense]:
    senses = lexicon.senses(fold(phrase)) if len(phrase) > 2 else ()
    nouns = [sense for sense in senses if sense.part_of_speech == "n"]
    # A place has no plural: the Americas are not the United States.
    return [s for s in nouns if s.lemma == fold(phrase) or not _is_named_place(lexicon, s)]


def _is_named_place(lexicon: Lexicon, sense: Sense) -> bool:
    return lexicon.field(sense.synset) == PLACE_FIELD and lexicon.is_proper(sense)


@lru_cache(10_000)
def _reading(
    lexicon: Lexicon, phrase: str, sense: Sense, has_clue: bool, tuning: Tuning
) -> Reading:
    over = categories(lexicon, tuning).over
    kinds = over(sense.synset)
    if has_clue:
        return Reading(sense, _synonyms(lexicon, sense, tuning), kinds, True)
    proper, compound = lexicon.is_proper(sense), " " in sense.lemma
    if not proper and _is_in_capitals(phrase):
        return Reading(sense, [], [], False)
    is_person = lexicon.field(sense.synset) == PEOPLE_FIELD
    attested = compound or lexicon.uses(sense.lemma)[sense.synset] >= tuning.sure_sense_uses
    is_main = sense.share >= tuning.sure_sense_share and not (proper and is_person and not compound)

    sure_kinds = []
    if proper:
        sure_kinds = [kind for kind in kinds if is_main and (is_person or kind in _PLAIN_PLACES)]
    # "Cocoa" is also a framework, and "auto" short for automatic.
    elif compound or (phrase.islower() and (attested or len(sense.lemma) > 4)):
        # In WordNet's old counts a mouse is a rodent, so no other noun sense may exist.
        nouns = _nouns(lexicon, phrase)
        mostly_noun = sum(noun.share for noun in nouns) >= tuning.sure_sense_share
        sure_kinds = [k for k in kinds if mostly_noun and all(k in over(n.synset) for n in nouns)]
    synonyms = _synonyms(lexicon, sense, tuning) if is_main and attested else []
    return Reading(sense, synonyms, sure_kinds, False)


def _clues(lexicon: Lexicon, sense: Sense, tuning: Tuning) -> frozenset[str]:
    """Words that speak for it. A variant is none: "Macintosh" has all the senses of "Mac"."""
    near = (sense.synset, *lexicon.hypernyms[sense.synset], *lexicon.related[sense.synset])
    words = [word for synset in near for word in lexicon.words(synset)]
    words += categories(lexicon, tuning).over(sense.synset)
    own, weak = {part[:3] for part in sense.lemma.split()}, weak_words("english")
    kept = [w for w in map(fold, words) if len(w) > 2 and w[:3] not in own and w not in weak]
    return frozenset(kept + [f"{word}s" for word in kept])


def _synonyms(lexicon: Lexicon, sense: Sense, tuning: Tuning) -> list[str]:
    """Only words that mainly mean this: a car is a "machine", but nobody would guess it."""
    words = _without_own(sense, lexicon.words(sense.synset))
    mains = {word: lexicon.senses(fold(word))[0] for word in words}
    fit = [
        w
        for w, main in mains.items()
        if main.synset == sense.synset
        and main.share >= tuning.main_sense_share
        and not (w.istitle() and sense.lemma.startswith(fold(w)))  # "Fri" is only shorter
    ]
    uses = {word: lexicon.uses(fold(word)).get(sense.synset, 0) for word in fit}
    if lexicon.uses(sense.lemma)[sense.synset] >= _EVERYDAY_USES:
        fit = [word for word in fit if uses[word]]  # nobody calls a week a "hebdomad"
    return sorted(fit, key=lambda word: -uses[word])[:_SYNONYMS]


def _without_own(sense: Sense, phrases: Iterable[str]) -> list[str]:
    """Leaves out "domestic dog", which is no other word for "dog"."""
    own = set(stem(sense.lemma.split(), "english"))
    return [phrase for phrase in phrases if not own.issubset(stem(fold(phrase).split(), "english"))]
