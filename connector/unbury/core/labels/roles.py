"""What part a word can play in a heading."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.labels.rules import LabelRules
from unbury.core.lexicon.wordnet import Lexicon

_USES = np.dtype([("known", bool), ("noun", float), ("verb", float)])


@dataclass(frozen=True)
class Roles:
    weak: Flags  # too common in the language to say much
    noun: Floats  # the share of its uses
    verb: Floats  # as a verb or an adverb


def word_roles(analysed: AnalysedHits, terms: Ints, rules: LabelRules) -> Roles:
    """A name, or a word that WordNet lacks, is taken for a noun unless it is weak."""
    weak = rules.weak(terms)
    if analysed.terms.language == "german":  # which writes its nouns with a capital
        every, capital = analysed.terms.term, analysed.terms.tokens.capital
        noun = np.bincount(every, capital).take(terms) / np.bincount(every).take(terms)
        return Roles(weak, noun * ~weak, 1 - noun * ~weak)
    if not (lexicon := analysed.classes.lexicon):
        return Roles(weak, 1.0 - weak, 1.0 * weak)
    uses = analysed.terms.apply(_uses(lexicon), terms, _USES)
    known = uses["known"] & (weak | ~analysed.classes.is_name.take(terms))
    return Roles(weak, np.where(known, uses["noun"], ~weak), np.where(known, uses["verb"], weak))


@lru_cache(4)
def _uses(lexicon: Lexicon) -> Callable[[str], tuple[bool, float, float]]:
    """One function for each lexicon, under which a vocabulary keeps the answers."""

    @lru_cache(50_000)
    def uses(word: str) -> tuple[bool, float, float]:
        senses = lexicon.senses(word)
        noun = sum(sense.share for sense in senses if sense.part_of_speech == "n")
        verb = sum(sense.share for sense in senses if sense.part_of_speech in "vr")
        return bool(senses), noun, verb

    return uses
