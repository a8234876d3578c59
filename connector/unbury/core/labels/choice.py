"""Names a group by its best phrase, and by more if many members lack that one."""

from __future__ import annotations

from itertools import islice

import cython
import numpy as np
from cython.cimports.libc.math import pow, rint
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
from cython.cimports.unbury.core.labels.speller import Part, Speller
from cython.cimports.unbury.core.leaders import Leaders

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.groups import Name
from unbury.core.labels.negations import denies
from unbury.core.labels.rules import LabelRules
from unbury.core.labels.scoring import Candidates

_RUNNERS_UP = cython.declare(Int, 3)
_MANY = cython.declare(Int, 16)  # members; what this many share is clear in a topic of any size
_FEWEST = cython.declare(Int, 3)  # members that hold a further part; two pairs are no topic


def choices_among(analysed: AnalysedHits, found: Candidates, rules: LabelRules) -> list[Choice]:
    """One for each group."""
    menu = _Menu(analysed, found, rules)
    return [Choice(menu, group) for group in range(len(found.keywords.read))]


@cython.final
@cython.cclass
class _Menu:
    """All the groups' phrases, and the tuned values that choose among them."""

    analysed: AnalysedHits
    found: Candidates
    speller: Speller
    negating_hits: Flags
    has_own_synonyms: Flag
    ranked: IntView
    starts: IntView
    first: IntView
    term: IntView
    class_of_term: IntView
    class_of_token: IntView
    joined: ByteView
    bounds: IntView
    size: IntView
    scores: DoubleView
    holders: KeyView
    grammar: DoubleView
    openings: Leaders
    additions: Leaders
    enough_coverage: tuple[float, ...]
    truth_power: float
    least_coverage: float
    least_part_share: float
    least_part_gain: float
    least_part_score: float
    least_grammar: float
    gain_power: float
    part_word: float
    clear_share: float
    clarity_power: float
    small_group: Int
    runner_up_share: float

    def __init__(self, analysed: AnalysedHits, found: Candidates, rules: LabelRules) -> None:
        tuning = analysed.tuning
        self.analysed, self.found, self.speller = analysed, found, rules.speller
        self.negating_hits = rules.attachments.negating_hits
        self.has_own_synonyms = bool(analysed.classes.own)
        self.first, self.bounds, self.size, _ = found.phrases
        self.term, self.joined = analysed.terms.term, analysed.terms.tokens.joined
        self.class_of_term = analysed.classes.of_term
        self.class_of_token = analysed.classes.of_token
        self.ranked, self.starts, self.grammar = found.ranked, found.starts, found.grammar
        self.scores, self.holders = found.scores, found.holders
        self.openings, self.additions = Leaders(len(self.ranked)), Leaders(len(self.ranked))
        self.enough_coverage, self.least_coverage = tuning.enough_coverage, tuning.least_coverage
        self.least_part_share = tuning.least_part_share
        self.least_part_gain = tuning.least_part_gain
        self.least_part_score, self.least_grammar = tuning.least_part_score, tuning.least_grammar
        self.truth_power = tuning.truth_power
        self.gain_power, self.part_word = tuning.gain_power, tuning.part_word
        self.clear_share, self.clarity_power = tuning.clear_share, tuning.clarity_power
        self.small_group, self.runner_up_share = tuning.small_group, tuning.runner_up_share

    @cython.cfunc
    def uncut(self, occurrences: IntView, size: Int) -> Ints:
        """Those that cut no synonym of several words in two, as "New" does where it is "NYC"."""
        kept = [at for at in occurrences if not (self._cuts(at) or self._cuts(at + size))]
        return np.array(kept, np.intp)

    @cython.cfunc
    def _cuts(self, token: Int) -> Flag:
        """Whether this token and the one before it count as one synonym."""
        if not (0 < token < len(self.term) and self.joined[token]):
            return False
        return self._is_rewritten(token - 1) and self._is_rewritten(token)

    @cython.cfunc
    def _is_rewritten(self, token: Int) -> Flag:
        return self.class_of_token[token] != self.class_of_term[self.term[token]]


@cython.final
@cython.cclass
class Choice:
    """The phrases of one group."""

    _menu: _Menu
    _group: Int
    _low: Int  # its phrases' place in `ranked`
    _high: Int
    _members: Int  # that were read
    _any_spelling: Flag
    _parts: dict[int, Part | None]

    def __init__(self, menu: _Menu, group: Int, any_spelling: Flag = False) -> None:
        self._menu, self._group, self._any_spelling, self._parts = menu, group, any_spelling, {}
        self._low, self._high = menu.starts[group], menu.starts[group + 1]
        self._members = len(menu.found.keywords.read[group])

    def name(self, rules: LabelRules) -> Name | None:
        """None if the members share no phrase that may be a label. The label is then taken."""
        openings = self._openings()
        for place in range(openings.size):
            opening = openings.numbers[place]
            if (first := self._part(opening)) is not None and rules.is_free(first):
                parts = self._completed(opening, first)
                if not (clarity := self._clarity(opening, parts)):
                    return None
                if len(parts) == 1 or rules.is_free(*parts.values()):
                    label = rules.take(*parts.values())
                    terms = [] if first.is_denied else first.terms  # a denial has no synonyms
                    return Name(label, terms, self._runners_up(label, opening), clarity)
        return None

    def in_any_spelling(self) -> Choice:
        return Choice(self._menu, self._group, True)

    def keyword_scores(self) -> Floats:
        """For each synonym class."""
        keywords, scores = self._menu.found.keywords, np.zeros(len(self._menu.analysed.idf))
        start, end = keywords.starts.item(self._group), keywords.starts.item(self._group + 1)
        scores[keywords.term[start:end]] = keywords.scores[start:end]
        return scores

    def unrelated(self, most: Int) -> list[Part]:
        """The best phrases that may be shown and have no word in common."""
        said: set[int] = set()
        parts: list[Part] = []
        for at in range(self._low, self._high):
            if len(parts) < most and (part := self._if_new(self._menu.ranked[at], said)):
                said |= part.meaning
                parts.append(part)
        return parts

    def keywords(self, most: Int) -> list[str]:
        """The best phrases, single words first."""
        ranked = self._menu.found.ranked[self._low : self._high]
        ranked = ranked[(self._menu.found.phrases.size[ranked] > 1).argsort(kind="stable")]
        parts = filter(None, (self._part(phrase) for phrase in ranked))
        return [*dict.fromkeys([part.text for part in islice(parts, most)])]

    @cython.cfunc
    def _share(self, holders: Key) -> float:
        return bit_count(holders) / self._members

    @cython.cfunc
    def _openings(self) -> Leaders:
        """The phrases as a label's first part."""
        menu, self._menu.openings.size = self._menu, 0
        for at in range(self._low, self._high):
            phrase = menu.ranked[at]
            truth = pow(self._share(menu.holders[phrase]), menu.truth_power)
            menu.openings.offer(phrase, menu.scores[phrase] * truth)
        return menu.openings

    @cython.cfunc
    def _completed(self, opening: Int, first: Part) -> dict[int, Part]:
        """With the parts that are worth adding, or that it takes to be true."""
        menu, parts, said = self._menu, {opening: first}, {*first.meaning}
        covered = menu.holders[opening]
        enough: float
        for enough in menu.enough_coverage:
            if self._share(covered) >= enough:
                break
            additions = self._additions(opening, covered)
            for place in range(additions.size):
                other = additions.numbers[place]
                if (part := self._if_new(other, said)) and part.names_a_thing:
                    parts[other] = part
                    covered |= menu.holders[other]
                    said |= part.meaning
                    break
            else:
                break
        return parts

    @cython.cfunc
    def _additions(self, opening: Int, covered: Key) -> Leaders:
        """The phrases of members that the label does not cover yet."""
        menu, self._menu.additions.size = self._menu, 0
        least_held, least_grammar = menu.least_part_share * self._members, menu.least_grammar
        least_gain, least_score = menu.least_part_gain * self._members, menu.least_part_score
        if self._share(covered) < menu.least_coverage:  # the label is untrue as it is
            least_held, least_grammar = least_held / 2, least_grammar / 2
            least_gain, least_score = 0, 0
        for at in range(self._low, self._high):
            phrase = menu.ranked[at]
            held, gain = bit_count(menu.holders[phrase]), bit_count(menu.holders[phrase] & ~covered)
            if (
                held >= max(least_held, _FEWEST)
                and gain >= max(least_gain, 2)
                and menu.scores[phrase] >= least_score * menu.scores[opening]
                and menu.grammar[phrase] >= least_grammar
            ):
                worth = menu.scores[phrase] * pow(gain / held, menu.gain_power)
                menu.additions.offer(phrase, worth * pow(menu.part_word, menu.size[phrase]))
        return menu.additions

    @cython.cfunc
    def _clarity(self, opening: Int, parts: dict[int, Part]) -> float:
        """0 if its members only share words in pairs."""
        menu, most = self._menu, 0
        phrase: Int
        for phrase in parts:
            most = max(most, bit_count(menu.holders[phrase]))
        if most < _FEWEST and 2 * most < self._members:
            return 0
        clarity: float = min(most / min(self._members, _MANY) / menu.clear_share, 1)
        if self._members < menu.small_group:
            clarity *= menu.grammar[opening]
        return pow(clarity, menu.clarity_power)

    @cython.cfunc
    def _runners_up(self, label: str, opening: Int) -> dict[str, float]:
        menu, phrases = self._menu, {label: 1.0}
        for at in range(self._low, min(self._low + _RUNNERS_UP, self._high)):
            share: float = min(menu.scores[menu.ranked[at]] / menu.scores[opening], 1)
            if share >= menu.runner_up_share and (part := self._part(menu.ranked[at])) is not None:
                phrases.setdefault(part.text, rint(1000 * share) / 1000)
        return phrases

    @cython.cfunc
    def _if_new(self, phrase: Int, said: set[int]) -> Part | None:
        """Most phrases repeat a better one's word, which shows before they are spelt."""
        menu = self._menu
        first = menu.first[menu.bounds[phrase]]
        for token in range(first, first + menu.size[phrase]):
            if menu.term[token] in said:
                return None
        part = self._part(phrase)
        return part if part and said.isdisjoint(part.meaning) else None

    @cython.cfunc
    def _part(self, phrase: Int) -> Part | None:
        """None if the phrase may not be shown."""
        if phrase not in self._parts:
            menu = self._menu
            start, end, size = menu.bounds[phrase], menu.bounds[phrase + 1], menu.size[phrase]
            occurrences: IntView = menu.first[start:end]  # type: ignore[index, assignment]
            if menu.has_own_synonyms:
                occurrences = menu.uncut(occurrences, size)
            part = menu.speller.spell(occurrences, size, self._any_spelling)
            if part is not None and (part.is_denied or denies(part.text)):
                read = menu.found.keywords.read[self._group]
                part = part if menu.negating_hits.take(read).mean() >= 0.8 else None
            self._parts[phrase] = part
        return self._parts[phrase]
