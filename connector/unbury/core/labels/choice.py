"""Names a group by its best phrase, and by more if many members lack that one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Ints
from unbury.core.groups import Name
from unbury.core.labels.rules import LabelRules, Part
from unbury.core.labels.scoring import Candidates

_RUNNERS_UP = 3
_FEWEST = 3  # members that hold a further part; two pairs are no topic


@dataclass(frozen=True)
class Choice:
    """The phrases of one group."""

    analysed: AnalysedHits
    found: Candidates
    group: int
    rules: LabelRules
    any_spelling: bool = False
    _parts: dict[int, Part | None] = field(default_factory=dict)

    def name(self) -> Name | None:
        """None if the members share no phrase that may be a label. The label is then taken."""
        tuning, found = self.analysed.tuning, self.found
        size = len(found.keywords.read[self.group])

        def worth(phrase: int) -> float:
            share = found.holders[phrase].bit_count() / size
            return float(found.scores[phrase] * share**tuning.truth_power)

        for phrase, first in self.offers(sorted(found.ranked[self.group], key=worth, reverse=True)):
            if self.rules.is_free(first) and self.rules.is_free(
                *(parts := self._completed(phrase, first))
            ):
                label = self.rules.take(*parts)
                terms = [] if first.is_denied else first.terms  # what is denied has no synonyms
                return Name(label, terms, self._runners_up(label, found.scores[phrase]))
        return None

    def offers(self, phrases: list[int] | None = None) -> Iterator[tuple[int, Part]]:
        """Those of these phrases that may be shown; by default of all, best first."""
        for phrase in self.found.ranked[self.group] if phrases is None else phrases:
            if phrase not in self._parts:
                self._parts[phrase] = self._spelt(phrase)
            if part := self._parts[phrase]:
                yield phrase, part

    def keywords(self, most: int) -> list[str]:
        """The best phrases, single words first."""
        size = self.found.phrases.size
        ranked = sorted(self.found.ranked[self.group], key=lambda phrase: size[phrase] > 1)
        return [*dict.fromkeys(part.text for _, part in islice(self.offers(ranked), most))]

    def _completed(self, phrase: int, first: Part) -> list[Part]:
        """With the parts that are worth adding, and then with any that it takes to be true."""
        tuning, found = self.analysed.tuning, self.found
        size, covered, parts = len(found.keywords.read[self.group]), found.holders[phrase], [first]
        while len(parts) < tuning.most_parts:
            share = covered.bit_count() / size
            is_untrue = share < tuning.least_coverage
            wanted = tuning.enough_coverage[len(parts) - 1 :]
            if not is_untrue and share >= max(wanted, default=0):
                break
            said = {term for part in parts for term in part.meaning}
            offers = self.offers(self._additions(phrase, covered, is_untrue))
            if not (new := next((o for o in offers if said.isdisjoint(o[1].meaning)), None)):
                break
            parts.append(new[1])
            covered |= found.holders[new[0]]
        return parts

    def _additions(self, first: int, covered: int, is_needed: bool) -> list[int]:
        """The phrases of members that the label does not cover yet, best first."""
        tuning, found = self.analysed.tuning, self.found
        size, worth = len(found.keywords.read[self.group]), {}
        least_held = max(_FEWEST, tuning.least_part_share * size * (0.5 if is_needed else 1))
        least_gain = 2 if is_needed else max(2, tuning.least_part_gain * size)
        least_score = tuning.least_part_score * found.scores[first] * (not is_needed)
        for phrase in found.ranked[self.group]:
            holders = found.holders[phrase]
            score = found.scores[phrase] * found.grammar[phrase] ** tuning.part_grammar_power
            held, gain = holders.bit_count(), (holders & ~covered).bit_count()
            if held >= least_held and gain >= least_gain and score >= least_score:
                worth[phrase] = score * (gain / held) ** tuning.gain_power
                worth[phrase] *= tuning.part_word ** found.phrases.size.item(phrase)
        return sorted(worth, key=worth.__getitem__, reverse=True)

    def _runners_up(self, label: str, best: float) -> dict[str, float]:
        scores, least = self.found.scores, self.analysed.tuning.runner_up_share * best
        good = [n for n in self.found.ranked[self.group][:_RUNNERS_UP] if scores[n] >= least]
        phrases = {label: 1.0}
        for phrase, part in self.offers(good):
            phrases.setdefault(part.text, round(min(scores[phrase] / best, 1), 3))
        return phrases

    def _spelt(self, phrase: int) -> Part | None:
        phrases = self.found.phrases
        occurrences, size = phrases.occurrences(phrase), phrases.size.item(phrase)
        if self.analysed.classes.own:
            occurrences = _uncut(self.analysed, occurrences, size)
        return self.rules.offer(occurrences, size, self.any_spelling) if len(occurrences) else None


def _uncut(analysed: AnalysedHits, occurrences: Ints, size: int) -> Ints:
    """Those that cut no synonym of several words in two, as "New" does where it counts as "NYC"."""
    classes = analysed.classes

    def is_inside(token: Ints) -> Flags:
        pair = np.minimum([token - 1, token], len(classes.of_token) - 1)
        rewritten = classes.of_token[pair] != classes.of_term[classes.terms.term[pair]]
        inside: Flags = rewritten.all(axis=0) & classes.terms.tokens.joined[pair[1]]
        return inside & (token < len(classes.of_token))

    return occurrences[~is_inside(occurrences) & ~is_inside(occurrences + size)]
