"""Chooses a group's label: its best candidate, and further ones if many members lack that."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Ints
from unbury.core.groups import Name
from unbury.core.labels.candidates import Candidates
from unbury.core.labels.coverage import NEARLY_ALL, as_set
from unbury.core.labels.keywords import Keywords
from unbury.core.labels.rules import LabelRules
from unbury.core.labels.speller import Part

_RUNNERS_UP = 3
_RUNNER_UP_SHARE = 0.3  # of the label's score, to be listed in `phrases`
_FEWEST = 3  # distinct members that hold a further part; two pairs are no topic


class Leeway(NamedTuple):
    """What a label may be if there is no better one."""

    lenient: bool = False  # see `Speller.spell`
    vague: bool = False  # whatever most members share, even "thanks" or "good"
    rare: bool = False  # a phrase that under a tenth of them hold


_STRICT = Leeway()


class Choice:
    """One group's candidates. Shares are of all its members; counts are of distinct ones."""

    def __init__(
        self,
        analysed: AnalysedHits,
        rules: LabelRules,
        keywords: Keywords,
        found: Candidates,
        group: int,
    ) -> None:
        self.keywords, self.group = keywords, group
        self.members = as_set(keywords.groups.bits[group])
        self.sample = as_set(keywords.groups.sample_bits[group])
        self._analysed, self._rules, self._tuning = analysed, rules, analysed.tuning
        self._found, self._ranked = found, [*range(found.bounds[group], found.bounds[group + 1])]
        self._size, self._leeway = self.members.bit_count(), _STRICT
        self._parts: dict[int, Part | None] = {}
        self._hits: dict[int, int] = {}

    def restrict(self, members: Ints) -> None:
        """Judges the candidates on only these of the members."""
        self.members = self._rules.coverage.set_of(members)
        self.sample &= self.members
        self._size, self._parts, self._hits = len(members), {}, {}

    def shortlist(self, most: int) -> dict[int, str]:
        """The best candidates that may be shown, with their text."""
        spelt = ((n, part.text) for n in self._ranked if (part := self._part(n)))
        return dict(islice(spelt, most))

    def rerank(self, gains: dict[int, float]) -> None:
        """Puts these candidates first, in the order of their scores with the gains."""
        scores = self._found.score
        best = sorted(gains, key=lambda n: -scores[n] - gains[n])
        self._ranked = best + [n for n in self._ranked if n not in gains]

    def name(self, rules: LabelRules, leeway: Leeway) -> tuple[Name, int] | None:
        """The name, which `rules` then counts as taken, and the members that hold it."""
        if not self._ranked:
            return None
        if leeway != self._leeway:
            self._leeway, self._parts, self._hits = leeway, {}, {}
        ranked, share = self._ranked, self._found.share
        least = 0 if leeway.rare else self._tuning.least_part_share / 2 * self._size
        for opening in sorted(ranked, key=lambda n: -share[n]) if leeway.vague else ranked:
            if not (first := self._part(opening)) or not rules.is_free(first):
                continue
            if self._held(opening).bit_count() < least:
                continue
            parts, covered = self._completed(opening, first)
            if not (leeway.rare or self._is_shared(parts)):
                return None
            if len(parts) == 1 or rules.is_free(*parts.values()):
                label = rules.take(*parts.values())
                terms = [] if first.is_negated else first.terms  # a negation has no synonyms
                phrases, nearness = self._runners_up(label, opening), self._found.nearness[opening]
                return Name(label, terms, phrases, nearness), covered
        return None

    def unrelated(self) -> Iterator[Part]:
        """The phrases that may be shown and have no word in common, best first."""
        said: set[int] = set()
        for part in filter(None, map(self._part, self._ranked)):
            if said.isdisjoint(part.meaning):
                said |= part.meaning
                yield part

    def best_words(self, most: int) -> list[str]:
        """The best phrases, single words first."""
        ranked = sorted(self._ranked, key=lambda n: self._found.size[n] > 1)
        parts = islice(filter(None, map(self._part, ranked)), most)
        return [*dict.fromkeys(part.text for part in parts)]

    def _completed(self, opening: int, first: Part) -> tuple[dict[int, Part], int]:
        """Adds parts while too few members hold one. Also gives the members that then do."""
        parts, said, covered = {opening: first}, first.meaning, self._held(opening)
        for enough in self._tuning.enough_coverage:
            if covered.bit_count() >= enough * self._size:
                break
            for other in self._additions(covered):
                if (part := self._part(other)) and said.isdisjoint(part.meaning):
                    parts[other], said = part, said | part.meaning
                    covered |= self._held(other)
                    break
            else:
                break
        return parts, covered

    def _additions(self, covered: int) -> Iterator[int]:
        """The noun phrases of members that the label does not cover yet, best first."""
        found, least = self._found, self._tuning.least_part_share
        if covered.bit_count() < self._tuning.least_coverage * self._size:  # it is untrue as it is
            least /= 2
        uncovered = self.sample & ~covered
        if uncovered.bit_count() < 2 or self.sample.bit_count() <= _FEWEST:
            return
        for n in self._ranked:
            if found.is_noun_phrase[n] and found.share[n] >= least:
                held = self._held(n)
                is_common = held.bit_count() >= least * self._size
                is_common &= (held & self.sample).bit_count() >= _FEWEST
                if is_common and (held & uncovered).bit_count() >= 2:
                    yield n

    def _is_shared(self, parts: dict[int, Part]) -> bool:
        """False if the members only share words in pairs."""
        most = max([(self._held(n) & self.sample).bit_count() for n in parts])
        return most >= _FEWEST or 2 * most >= max(self.sample.bit_count(), 1)

    def _runners_up(self, label: str, opening: int) -> dict[str, float]:
        scores, phrases = self._found.score, {label: 1.0}
        for n in self._ranked[:_RUNNERS_UP]:
            share = min(math.exp(scores[n] - scores[opening]), 1)
            if share >= _RUNNER_UP_SHARE and (part := self._part(n)):
                phrases.setdefault(part.text, round(share, 3))
        return phrases

    def _held(self, candidate: int) -> int:
        """The members that hold it."""
        if (hits := self._hits.get(candidate)) is None:
            hits = self._hits[candidate] = as_set(self._found.hits[candidate]) & self.members
        return hits

    def _part(self, candidate: int) -> Part | None:
        """None if it may not be shown."""
        if candidate not in self._parts:
            found, size = self._found, self._found.size[candidate]
            occurrences = found.occurrences[found.start[candidate] : found.end[candidate]]
            if size == 1 and self._tuning.plural_share:
                occurrences = self._rules.usage.plurals_among(
                    occurrences, self._tuning.plural_share
                )
            part = self._rules.speller.spell(
                occurrences, size, self._leeway.lenient, self._leeway.vague
            )
            if part and (part.size != size or part.is_negated or part.numbers):
                part = part if self._is_true(candidate, part, part.size != size) else None
            self._parts[candidate] = part
        return self._parts[candidate]

    def _is_true(self, candidate: int, part: Part, has_grown: bool) -> bool:
        """A part carries a negation or a number only if nearly all the members do.

        Spelling may have added words or a negation, so this also updates who holds it.
        """
        coverage, members, word = self._rules.coverage, self.members, self._analysed.classes.of_term
        if part.numbers:
            members &= coverage.of_words([word.take(part.numbers).tolist()])[0]
        if has_grown:
            [hits] = coverage.of_words([word.take(part.terms).tolist()])
            self._hits[candidate] = self._held(candidate) & hits
        if part.is_negated:
            members &= coverage.negated
            self._hits[candidate] = self._held(candidate) & coverage.negated
        return members.bit_count() >= NEARLY_ALL * self._size
