"""Turns groups of hit numbers into named, enriched and explained clusters."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from hashlib import sha256

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.groups import Group, Grouping, Name, groups_of_copies
from unbury.core.labels.discretion import discreet_enrichments
from unbury.core.labels.enrich import enrich
from unbury.core.labels.explain import shared_phrases
from unbury.core.labels.rules import LabelRules
from unbury.core.labels.scoring import find_candidates, name_groups
from unbury.results import Cluster, Explanation
from unbury.settings import Settings

_ID_LENGTH = 10


@dataclass(frozen=True)
class Naming:
    analysed: AnalysedHits
    ids: list[str]
    indices: list[str | None]
    rules: LabelRules
    settings: Settings
    _taken_ids: set[str] = field(default_factory=set)

    def clusters(self, grouping: Grouping) -> list[Cluster]:
        groups = grouping.groups
        named = self._named(groups, [-1] * len(groups))
        if copies := self._stranded_copies(groups, named):
            named |= self._named(groups + copies, [-1] * len(groups + copies), len(groups))
        topics = [*named.items()][: self.settings.top]
        children = self._children(grouping) if topics and self.settings.subtopics else {}
        return [replace(topic, children=children.get(number, [])) for number, topic in topics]

    def _stranded_copies(self, groups: list[Group], named: Collection[int]) -> list[Group]:
        """Copies still belong together when their topic is dropped for sharing no word."""
        stranded = np.zeros(len(self.ids), bool)
        for number, group in enumerate(groups):
            stranded[group.members] |= number not in named
        for number in named:
            stranded[groups[number].members] = False
        return groups_of_copies(self.analysed.original, stranded)

    def _children(self, grouping: Grouping) -> dict[int, list[Cluster]]:
        """By their topic's number. An only child would just repeat its topic."""
        topics, parts = grouping.groups, grouping.split()
        parents = [-1] * len(topics) + [parent for parent, _ in parts]
        groups = topics + [part for _, part in parts]
        children: dict[int, list[Cluster]] = {}
        for number, child in self._named(groups, parents, len(topics)).items():
            children.setdefault(parents[number], []).append(child)
        return {topic: family for topic, family in children.items() if len(family) > 1}

    def _named(self, groups: list[Group], parents: list[int], first: int = 0) -> dict[int, Cluster]:
        """The groups from `first` on, by number, less those that are too small or have no name."""
        analysed, settings = self.analysed, self.settings
        wanted = [
            n for n in range(first, len(groups)) if len(groups[n].members) >= settings.min_size
        ]
        if not wanted:
            return {}
        members = [group.members for group in groups]
        names, found = [groups[number].name for number in wanted], None
        if not any(names):
            found = find_candidates(analysed, members, parents, self.rules)
            names = name_groups(analysed, found, wanted, self.rules)
        # Otherwise a group that shares no word is dropped: nobody could see why it is one.
        if settings.method == "cliques" or analysed.embeddings is not None:
            names = [
                name or Name(self.rules.take_placeholder(n + 1), [], {})
                for n, name in zip(wanted, names, strict=True)
            ]
        named = {number: name for number, name in zip(wanted, names, strict=True) if name}

        if settings.explain:
            if not (found and found.read_all):
                found = find_candidates(analysed, members, parents, self.rules, read_all=True)
            shared = shared_phrases(analysed, found, named, self.rules)
        extras = enrich(analysed, [members[n] for n in named], [*named.values()], settings)
        extras = [
            replace(extra, links=[*dict.fromkeys(groups[number].links + extra.links)])
            for number, extra in zip(named, extras, strict=True)
        ]
        if self.rules.discreet:
            extras = discreet_enrichments(analysed.terms, extras)
        clusters = {}
        for (number, name), extra in zip(named.items(), extras, strict=True):
            group = groups[number]
            hits = group.members.tolist()
            clusters[number] = Cluster(
                id=self.new_id(name.label),
                label=name.label,
                score=float(f"{group.score:.5g}"),
                ids=[self.ids[hit] for hit in hits],
                ranks=(group.members + 1).tolist(),
                core=[self.ids[hit] for hit in group.core.tolist()],
                core_ranks=(group.core + 1).tolist(),
                phrases=name.phrases,
                synonyms=extra.synonyms,
                broader=extra.broader,
                indices=[self.indices[hit] for hit in hits],
                explanation=Explanation(shared[number], extra.links) if settings.explain else None,
            )
        return clusters

    def new_id(self, label: str) -> str:
        """Labels differ, but their short hashes might not."""
        digest = sha256(label.casefold().encode())
        while (id_ := digest.hexdigest()[:_ID_LENGTH]) in self._taken_ids:
            digest.update(b"+")
        self._taken_ids.add(id_)
        return id_
