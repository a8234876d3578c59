"""What part a word can play in a heading."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteView, DoubleBuffer, IntView, MatrixView

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.labels.rules import LabelRules
from unbury.core.lexicon.wordnet import Lexicon

_RARE = 3  # uses in WordNet's tagged texts
_USES = np.dtype([("senses", np.float32), ("noun", np.float32), ("verb", np.float32)])


class Roles(NamedTuple):
    weak: Flags  # too common in the language to say much
    empty: Flags  # it says nothing of a subject
    noun: Floats  # the share of its uses
    verb: Floats  # as a verb or an adverb
    senses: Floats  # how many it has; with many, it says little alone


def word_roles(analysed: AnalysedHits, terms: Ints, rules: LabelRules) -> Roles:
    """A word that WordNet lacks is taken for a noun, unless it is weak."""
    weak, empty = rules.weak_and_empty(terms)
    verb, senses = weak.astype(np.float64), np.ones(len(terms))
    if analysed.terms.language == "german":  # which writes its nouns with a capital
        every, capital = analysed.terms.term, analysed.terms.tokens.capital
        verb[~weak] = 1 - (np.bincount(every, capital) / np.bincount(every).clip(1))[terms[~weak]]
        return Roles(weak, empty, 1 - verb, verb, senses)
    roles = Roles(weak, empty, 1 - verb, verb, senses)
    if lexicon := analysed.classes.lexicon:
        uses = analysed.terms.apply(_uses(lexicon), terms, _USES).view(np.float32).reshape(-1, 3)
        _from_lexicon(roles, terms, uses, analysed.classes.is_name)
        senses[rules.is_bound.take(terms)] = 1  # "not working" has one meaning
    return roles


@cython.cfunc
def _from_lexicon(roles: Roles, terms: IntView, uses: MatrixView, is_name: ByteView) -> None:
    weak: ByteView = roles.weak
    noun: DoubleBuffer = roles.noun
    verb: DoubleBuffer = roles.verb
    senses: DoubleBuffer = roles.senses
    for at in range(len(terms)):
        if uses[at, 0]:
            senses[at], noun[at], verb[at] = uses[at, 0], uses[at, 1], uses[at, 2]
            if is_name[terms[at]] and not weak[at]:  # no verb, but "British" is still no noun
                noun[at], verb[at] = noun[at] + verb[at], 0


@lru_cache(4)
def _uses(lexicon: Lexicon) -> Callable[[str], tuple[int, float, float]]:
    """One function for each lexicon, under which a vocabulary keeps the answers."""

    @lru_cache(50_000)
    def uses(word: str) -> tuple[int, float, float]:
        senses = lexicon.senses(word)
        noun = sum([sense.share for sense in senses if sense.part_of_speech == "n"])
        verb = sum([sense.share for sense in senses if sense.part_of_speech in "vr"])
        if verb and sum(lexicon.uses(word).values() or [_RARE]) < _RARE:
            return len(senses), noun + verb, 0  # whoever often writes "hibernate" means the name
        return len(senses), noun, verb

    return uses
