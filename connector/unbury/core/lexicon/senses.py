"""Chooses a label's sense from the words around it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from unbury.core.lexicon.categories import categories
from unbury.core.lexicon.wordnet import Lexicon, Sense
from unbury.core.text.characters import fold
from unbury.core.text.stop_words import weak_words

_SYNONYMS = 5
_LEAST_SHARE, _MAIN_SHARE, _SURE_SHARE = 0.05, 0.5, 0.85  # of a word's uses, that a sense has
_DOUBTFUL_COVER = 0.5  # of the members must have clues to a name or a rarer sense
_SURE_USES, _EVERYDAY_USES = 5, 20  # in WordNet's tagged texts


class Reading(NamedTuple):
    """What may be said of a noun in one sense."""

    sense: Sense
    synonyms: Sequence[str]
    kinds: Sequence[str]  # its categories, nearest first


def read_in_context(lexicon: Lexicon, phrase: str, shares: dict[str, float]) -> Reading | None:
    """The sense that the members' words bear out. `shares` says how many have each word."""
    with_clues, without = _readings(lexicon, phrase)
    for reading, clues, least in with_clues:
        if sum([shares[word] for word in clues.intersection(shares)]) > least:
            return reading
    return without


@lru_cache(10_000)
def _readings(
    lexicon: Lexicon, phrase: str
) -> tuple[list[tuple[Reading, frozenset[str], float]], Reading | None]:
    """Each likely sense, its clues and the share that it needs; and what holds without a clue."""
    senses = lexicon.senses(fold(phrase)) if len(phrase) > 2 else ()
    nouns, over = [s for s in senses if s.part_of_speech == "n"], categories(lexicon).over
    is_common = not phrase.rpartition(" ")[2].istitle()  # the Mountain Goats are a band
    readings = [
        (
            Reading(sense, _synonyms(lexicon, sense), over(sense.synset)),
            _clues(lexicon, sense),
            0 if is_common and sense.share >= _MAIN_SHARE else _DOUBTFUL_COVER,
        )
        for sense in nouns
        if sense.share >= _LEAST_SHARE
    ]
    if not (readings and phrase.islower()) or lexicon.is_proper(nouns[0]):
        return readings, Reading(nouns[0], [], []) if nouns else None
    main, synonyms, kinds = readings[0][0]
    is_attested = " " in main.lemma or lexicon.uses(main.lemma)[main.synset] >= _SURE_USES
    # In WordNet's old counts a mouse is a rodent, so no other noun sense may exist.
    is_noun = sum(noun.share for noun in nouns) >= _SURE_SHARE
    kinds = [kind for kind in kinds if is_noun and all(kind in over(n.synset) for n in nouns)]
    is_sure = is_attested and main.share >= _SURE_SHARE
    return readings, Reading(main, synonyms if is_sure else [], kinds)


def _clues(lexicon: Lexicon, sense: Sense) -> frozenset[str]:
    """Words that speak for it. A variant is none: "Macintosh" has all the senses of "Mac"."""
    near = (sense.synset, *lexicon.hypernyms[sense.synset], *lexicon.related[sense.synset])
    words = [word for synset in near for word in lexicon.words(synset)]
    words += categories(lexicon).over(sense.synset)
    own, weak = {part[:3] for part in sense.lemma.split()}, weak_words("english")
    kept = [w for w in map(fold, words) if len(w) > 2 and w[:3] not in own and w not in weak]
    return frozenset(kept + [f"{word}s" for word in kept])


def _synonyms(lexicon: Lexicon, sense: Sense) -> list[str]:
    """Only words that mainly mean this: a car is a "machine", but nobody would guess it."""
    least = lexicon.uses(sense.lemma)[sense.synset] >= _EVERYDAY_USES  # a week is no "hebdomad"
    uses = {}
    for word in lexicon.words(sense.synset):
        main = lexicon.senses(folded := fold(word))[0]
        is_other = f" {sense.lemma} " not in f" {folded} "  # "domestic dog" is still "dog"
        if is_other and main.synset == sense.synset and main.share >= _MAIN_SHARE:
            uses[word] = lexicon.uses(folded).get(sense.synset, 0)
    return sorted([w for w in uses if uses[w] >= least], key=lambda w: -uses[w])[:_SYNONYMS]
