"""Turns groups of hit numbers into named, enriched and explained clusters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.groups import Group, Grouping, Name, groups_of_copies
from unbury.core.labels.choice import Choice, choices_among
from unbury.core.labels.coverage import Coverage
from unbury.core.labels.discretion import discreet_enrichments
from unbury.core.labels.enrich import Enrichment, enrich
from unbury.core.labels.explain import shared_phrases
from unbury.core.labels.rules import LabelRules
from unbury.core.labels.scoring import find_candidates
from unbury.core.labels.truth import true_members
from unbury.results import Cluster, Explanation
from unbury.settings import Settings

_ID_LENGTH = 10


class _Named(NamedTuple):
    group: Group
    name: Name
    coverage: float
    choice: Choice | None  # None if the method named it, and nothing is to be explained
    score: float


@dataclass(frozen=True)
class Naming:
    analysed: AnalysedHits
    ids: list[str]
    indices: list[str | None]
    rules: LabelRules
    settings: Settings
    _taken_ids: set[str] = field(default_factory=set)

    def clusters(self, grouping: Grouping) -> list[Cluster]:
        """Topics choose their labels first, so that sub-topics change none of them."""
        parts = grouping.split() if self.settings.subtopics else []
        groups = grouping.groups + [part for _, part in parts]
        parents = [-1] * len(grouping.groups) + [parent for parent, _ in parts]
        choices = self._choices(groups, parents)
        topics = self._named(groups, choices, range(len(grouping.groups)))
        if copies := self._stranded_copies(grouping.groups, topics.values()):
            start, groups = len(groups), groups + copies
            choices = [*choices, *self._choices(copies, [-1] * len(copies))]
            topics |= self._named(groups, choices, range(start, len(groups)))
        if self.settings.method == "topics":
            topics = dict(sorted(topics.items(), key=lambda topic: -topic[1].score))
        topics = dict([*topics.items()][: self.settings.top])

        inside = [number for number, parent in enumerate(parents) if parent in topics]
        for number in inside:
            groups[number] = groups[number].among(topics[parents[number]].group.members)
        children = self._named(groups, choices, inside)
        made = self._clusters([*topics.values(), *children.values()])
        families: dict[int, list[Cluster]] = {number: [] for number in topics}
        for number, child in zip(children, made[len(topics) :], strict=True):
            families[parents[number]].append(child)
        # An only child would just repeat its topic.
        return [
            replace(topic, children=family) if len(family) > 1 else topic
            for topic, family in zip(made, families.values(), strict=False)
        ]

    def _choices(self, groups: list[Group], parents: list[int]) -> Sequence[Choice | None]:
        if not groups or (all(group.name for group in groups) and not self.settings.explain):
            return [None] * len(groups)
        members = [group.members for group in groups]
        found = find_candidates(self.analysed, members, parents, self.rules)
        return choices_among(self.analysed, found, self.rules)

    def _stranded_copies(self, groups: list[Group], topics: Iterable[_Named]) -> list[Group]:
        """Copies still belong together when their topic is dropped, or drops them."""
        if len(self.analysed.distinct) == len(self.ids):
            return []
        stranded = np.zeros(len(self.ids), bool)
        for group in groups:
            stranded[group.members] = True
        for topic in topics:
            stranded[topic.group.members] = False
        return groups_of_copies(self.analysed.original, stranded)

    def _named(
        self, groups: list[Group], choices: Sequence[Choice | None], numbers: Iterable[int]
    ) -> dict[int, _Named]:
        """These groups by number, less those that are too small or have no true name."""
        least, named = self.settings.min_size, {}
        wanted = [number for number in numbers if len(groups[number].members) >= least]
        names = {n: groups[n].name or _name(choices[n], self.rules) for n in wanted}
        if not self.rules.discreet:
            names |= {n: _name(choices[n], self.rules, True) for n in wanted if not names[n]}
        coverage = Coverage(self.analysed.classes, self.rules.terms_of)
        for number, name in names.items():
            group, choice = groups[number], choices[number]
            if name and (true := self._made_true(group, name, choice, coverage)):
                named[number] = true
            elif unnamed := self._unnamed(group, number, choice):
                named[number] = unnamed
        return named

    def _unnamed(self, group: Group, number: int, choice: Choice | None) -> _Named | None:
        """Only a group that was not found by its words is kept without a true name."""
        if self.settings.method != "cliques" and self.analysed.embeddings is None:
            return None
        name = Name(self.rules.take_placeholder(number + 1), [], {})
        return _Named(group, name, 0, choice, group.score)

    def _made_true(
        self, group: Group, name: Name, choice: Choice | None, coverage: Coverage
    ) -> _Named | None:
        held = coverage.holders(name.label, group.members)
        holding = np.count_nonzero(held)
        if choice and not group.name and holding < len(held):
            kept = true_members(self.analysed, group.members, held, choice)
            if len(kept) < len(group.members):
                if len(kept) < self.settings.min_size or self.settings.method == "cliques":
                    return None  # a pseudo-clique is whole or nothing
                group = group.part(kept)
        score = group.score * name.clarity if self.settings.method == "topics" else group.score
        return _Named(group, name, holding / len(group.members), choice, score)

    def _clusters(self, named: list[_Named]) -> list[Cluster]:
        analysed, settings = self.analysed, self.settings
        members = [each.group.members for each in named]
        extras = enrich(analysed, members, [each.name for each in named], settings)
        extras = [
            replace(extra, links=[*dict.fromkeys([*each.group.links, *extra.links])])
            if each.group.links
            else extra
            for each, extra in zip(named, extras, strict=True)
        ]
        if self.rules.discreet:
            extras = discreet_enrichments(analysed.terms, extras)
        explanations: Sequence[Explanation | None] = [None] * len(named)
        if settings.explain:
            shared = shared_phrases(analysed, [e.choice for e in named if e.choice], members)
            explanations = [*map(Explanation, shared, (extra.links for extra in extras))]
        return [*map(self._cluster, named, extras, explanations)]

    def _cluster(self, named: _Named, extra: Enrichment, why: Explanation | None) -> Cluster:
        name, hits, core = named.name, named.group.members.tolist(), named.group.core.tolist()
        ids, indices = self.ids, self.indices
        return Cluster(
            id=self.new_id(name.label),
            label=name.label,
            coverage=round(float(named.coverage), 3),
            score=float(f"{named.score:.5g}"),
            ids=[ids[hit] for hit in hits],
            ranks=[hit + 1 for hit in hits],
            core=[ids[hit] for hit in core],
            core_ranks=[hit + 1 for hit in core],
            phrases=name.phrases,
            synonyms=extra.synonyms,
            broader=extra.broader,
            indices=[indices[hit] for hit in hits],
            explanation=why,
        )

    def new_id(self, label: str) -> str:
        """Labels differ, but their short hashes might not."""
        digest = sha256(label.casefold().encode())
        while (id_ := digest.hexdigest()[:_ID_LENGTH]) in self._taken_ids:
            digest.update(b"+")
        self._taken_ids.add(id_)
        return id_


def _name(choice: Choice | None, rules: LabelRules, any_spelling: bool = False) -> Name | None:
    if choice and any_spelling:
        choice = choice.in_any_spelling()
    return choice.name(rules) if choice else None
