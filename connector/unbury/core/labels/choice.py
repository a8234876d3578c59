"""Names a group by its best phrase, and by more if many members lack that one."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import cython
import numpy as np
from cython.cimports.libc.math import pow
from cython.cimports.unbury.core.buffers import (
    ByteView,
    DoubleView,
    Flag,
    Int,
    IntView,
    Key,
    KeyView,
    bit_count,
)

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.groups import Name
from unbury.core.labels.rules import LabelRules
from unbury.core.labels.scoring import Candidates
from unbury.core.labels.speller import Part
from unbury.core.tuning import Tuning

_RUNNERS_UP = 3
_MANY = cython.declare(Int, 16)  # members; what this many share is clear in a topic of any size
_FEWEST = cython.declare(Int, 3)  # members that hold a further part; two pairs are no topic


@cython.final
@cython.cclass
class Choice:
    """The phrases of one group."""

    _found: Candidates
    _group: Int
    _analysed: AnalysedHits
    _tuning: Tuning
    _rules: LabelRules
    _any_spelling: Flag
    _ranked: list[int]
    _members: Int  # that were read
    _scores: DoubleView
    _holders: KeyView
    _parts: dict[int, Part | None]

    def __init__(
        self,
        analysed: AnalysedHits,
        found: Candidates,
        group: Int,
        rules: LabelRules,
        any_spelling: Flag = False,
    ) -> None:
        self._found, self._group, self._rules, self._parts = found, group, rules, {}
        self._analysed, self._tuning, self._any_spelling = analysed, analysed.tuning, any_spelling
        self._ranked, self._members = found.ranked[group], len(found.keywords.shared.read[group])
        self._scores, self._holders = found.scores, found.holders

    def name(self) -> Name | None:
        """None if the members share no phrase that may be a label. The label is then taken."""
        opening: Int
        for opening in self._openings():
            if (first := self._part(opening)) and self._rules.is_free(first):
                parts = self._completed(opening, first)
                if not (clarity := self._clarity([*parts])):
                    return None
                if len(parts) == 1 or self._rules.is_free(*parts.values()):
                    label = self._rules.take(*parts.values())
                    terms = [] if first.is_denied else first.terms  # a denial has no synonyms
                    return Name(label, terms, self._runners_up(label, opening), clarity)
        return None

    def in_any_spelling(self) -> Choice:
        return Choice(self._analysed, self._found, self._group, self._rules, True)

    def keyword_scores(self) -> Floats:
        """For each synonym class."""
        return self._found.keywords.scores_in(self._group, len(self._analysed.terms.words))

    def offers(self) -> Iterator[tuple[int, Part]]:
        """The phrases that may be shown, best first."""
        for phrase in self._ranked:
            if part := self._part(phrase):
                yield phrase, part

    def keywords(self, most: Int) -> list[str]:
        """The best phrases, single words first."""
        size = self._found.phrases.size
        ranked = sorted(self._ranked, key=lambda phrase: size[phrase] > 1)
        parts = filter(None, (self._part(phrase) for phrase in ranked))
        return [*dict.fromkeys([part.text for part in islice(parts, most)])]

    @cython.cfunc
    def _share(self, holders: Key) -> float:
        return bit_count(holders) / self._members

    @cython.cfunc
    def _openings(self) -> list[int]:
        """The phrases as a label's first part, best first."""
        power: float = self._tuning.truth_power
        worth = {}
        phrase: Int
        for phrase in self._ranked:
            worth[phrase] = self._scores[phrase] * self._share(self._holders[phrase]) ** power
        return sorted(worth, key=worth.__getitem__, reverse=True)

    @cython.cfunc
    def _completed(self, opening: Int, first: Part) -> dict[int, Part]:
        """With the parts that are worth adding, or that it takes to be true."""
        tuning, parts = self._tuning, {opening: first}
        covered, said = self._holders[opening], first.meaning
        other: Int
        for enough in tuning.enough_coverage:
            if self._share(covered) >= enough:
                break
            is_untrue = self._share(covered) < tuning.least_coverage
            for other in self._additions(opening, covered, is_untrue):
                if (part := self._part(other)) and said.isdisjoint(part.meaning):
                    parts[other] = part
                    covered, said = covered | self._holders[other], said | part.meaning
                    break
            else:
                break
        return parts

    @cython.cfunc
    def _clarity(self, phrases: list[int]) -> float:
        """0 if its members only share words in pairs."""
        tuning, most = self._tuning, 0
        phrase: Int
        for phrase in phrases:
            most = max(most, bit_count(self._holders[phrase]))
        if most < _FEWEST and 2 * most < self._members:
            return 0
        clarity: float = min(most / min(self._members, _MANY) / tuning.clear_share, 1)
        if self._members < tuning.small_group:
            clarity *= self._found.grammar[phrases[0]]
        return pow(clarity, tuning.clarity_power)

    @cython.cfunc
    def _additions(self, first: Int, covered: Key, is_needed: Flag) -> list[int]:
        """The phrases of members that the label does not cover yet, best first."""
        tuning, size, worth = self._tuning, self._members, {}
        grammar: DoubleView = self._found.grammar
        is_noun: ByteView = self._found.is_noun
        words: IntView = self._found.phrases.size
        least_held: float = max(_FEWEST, tuning.least_part_share * size * (0.5 if is_needed else 1))
        least_gain: float = 2 if is_needed else max(2, tuning.least_part_gain * size)
        least_score: float = tuning.least_needed_score if is_needed else tuning.least_part_score
        least_grammar: float = tuning.least_grammar
        phrase: Int
        for phrase in self._ranked:
            holders = self._holders[phrase]
            held, gain = bit_count(holders), bit_count(holders & ~covered)
            reads_well = is_noun[phrase] > 0 and grammar[phrase] >= least_grammar
            is_weighty = self._scores[phrase] >= least_score * self._scores[first]
            if held >= least_held and gain >= least_gain and reads_well and is_weighty:
                score = self._scores[phrase] * pow(gain / held, tuning.gain_power)
                worth[phrase] = score * pow(tuning.part_word, words[phrase])
        return sorted(worth, key=worth.__getitem__, reverse=True)

    @cython.cfunc
    def _runners_up(self, label: str, opening: Int) -> dict[str, float]:
        best = self._scores[opening]
        least: float = self._tuning.runner_up_share * best
        phrases = {label: 1.0}
        phrase: Int
        for phrase in self._ranked[:_RUNNERS_UP]:
            if self._scores[phrase] >= least and (part := self._part(phrase)):
                phrases.setdefault(part.text, round(min(self._scores[phrase] / best, 1), 3))
        return phrases

    @cython.cfunc
    def _part(self, phrase: int) -> Part | None:
        """None if the phrase may not be shown."""
        if phrase not in self._parts:
            phrases = self._found.phrases
            occurrences, size = phrases.occurrences(phrase), phrases.size.item(phrase)
            if self._analysed.classes.own:
                occurrences = _uncut(self._analysed, occurrences, size)
            self._parts[phrase] = self._rules.offer(occurrences, size, self._any_spelling)
        return self._parts[phrase]


def _uncut(analysed: AnalysedHits, occurrences: Ints, size: int) -> Ints:
    """Those that cut no synonym of several words in two, as "New" does where it counts as "NYC"."""
    classes = analysed.classes

    def is_inside(token: Ints) -> Flags:
        pair = np.minimum([token - 1, token], len(classes.of_token) - 1)
        rewritten = classes.of_token[pair] != classes.of_term[classes.terms.term[pair]]
        inside: Flags = rewritten.all(axis=0) & classes.terms.tokens.joined[pair[1]]
        return inside & (token < len(classes.of_token))

    return occurrences[~is_inside(occurrences) & ~is_inside(occurrences + size)]
