"""What part a word can play in a heading."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteView, DoubleBuffer, IntView, MatrixView

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.labels.rules import LabelRules
from unbury.core.lexicon.wordnet import Lexicon

_USES = np.dtype([("known", np.float32), ("noun", np.float32), ("verb", np.float32)])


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
    verbs = weak.astype(np.float64)
    roles = Roles(weak, 1 - verbs, verbs)
    if lexicon := analysed.classes.lexicon:
        uses = analysed.terms.apply(_uses(lexicon), terms, _USES).view(np.float32).reshape(-1, 3)
        _from_lexicon(roles, terms, uses, analysed.classes.is_name)
    return roles


@cython.cfunc
def _from_lexicon(roles: Roles, terms: IntView, uses: MatrixView, is_name: ByteView) -> None:
    weak: ByteView = roles.weak
    noun: DoubleBuffer = roles.noun
    verb: DoubleBuffer = roles.verb
    for at in range(len(terms)):
        if uses[at, 0] and (weak[at] or not is_name[terms[at]]):
            noun[at], verb[at] = uses[at, 1], uses[at, 2]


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
