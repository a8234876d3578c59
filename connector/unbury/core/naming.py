"""Turns groups of hit numbers into named, enriched and explained clusters."""

from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np

from unbury.core.explanations import shared_links, shared_phrases
from unbury.core.label_rules import LabelRules
from unbury.core.labels import find_candidates, name_groups
from unbury.core.lexicon.enrich import enrich
from unbury.core.listing import Listing
from unbury.core.methods.groups import Group, Grouping, Name
from unbury.results import Cluster, Explanation
from unbury.settings import Settings


@dataclass
class Naming:
    listing: Listing
    grouping: Grouping
    ids: np.ndarray  # of strings
    indices: np.ndarray  # of strings and None
    query: str
    rules: LabelRules
    settings: Settings
    discreet: bool

    def clusters(self) -> list[Cluster]:
        groups = self.grouping.groups
        topics = [*self._named(groups, [-1] * len(groups)).items()][: self.settings.top]
        children = self._children() if topics and self.settings.subtopics else {}
        return [replace(topic, children=children.get(number, [])) for number, topic in topics]

    def _children(self) -> dict[int, list[Cluster]]:
        """By their topic's number. An only child would just repeat its topic."""
        topics, parts = self.grouping.groups, self.grouping.split()
        parents = [-1] * len(topics) + [parent for parent, _ in parts]
        groups = topics + [part for _, part in parts]
        children: dict[int, list[Cluster]] = {}
        for number, child in self._named(groups, parents, len(topics)).items():
            children.setdefault(parents[number], []).append(child)
        return {topic: family for topic, family in children.items() if len(family) > 1}

    def _named(self, groups: list[Group], parents: list[int], first: int = 0) -> dict[int, Cluster]:
        """The groups from `first` on, by number, less those that are too small or have no name."""
        listing, settings = self.listing, self.settings
        wanted = [
            n for n in range(first, len(groups)) if len(groups[n].members) >= settings.min_size
        ]
        if not wanted:
            return {}
        members = [group.members for group in groups]
        names, found = [groups[number].name for number in wanted], None
        if not any(names):
            found = find_candidates(listing, members, parents, self.rules)
            names = name_groups(listing, found, wanted, self.rules)
        # Otherwise a group that shares no word is dropped: nobody could see why it is one.
        if settings.method == "cliques" or listing.given is not None:
            names = [
                name or Name(f"Group {n + 1}", [], {})
                for n, name in zip(wanted, names, strict=True)
            ]
        named = {number: name for number, name in zip(wanted, names, strict=True) if name}

        if settings.explain:
            if not (found and found.read_all):
                found = find_candidates(listing, members, parents, self.rules, read_all=True)
            shared = shared_phrases(listing, found, named, self.rules)
        extras = enrich(
            listing.ideas, [members[n] for n in named], [*named.values()], self.query, settings
        )
        clusters = {}
        for (number, name), extra in zip(named.items(), extras, strict=True):
            group, explanation = groups[number], None
            if settings.explain:
                links = list(dict.fromkeys(group.links + extra.links))
                links = shared_links(listing, links) if self.discreet else links
                explanation = Explanation(shared[number], links)
            clusters[number] = Cluster(
                id=sha256(name.label.casefold().encode()).hexdigest()[:10],
                label=name.label,
                score=float(f"{group.score:.5g}"),
                ids=self.ids.take(group.members).tolist(),
                ranks=(group.members + 1).tolist(),
                core=self.ids.take(group.core).tolist(),
                core_ranks=(group.core + 1).tolist(),
                phrases=name.phrases,
                synonyms=extra.synonyms,
                broader=extra.broader,
                indices=self.indices.take(group.members).tolist(),
                explanation=explanation,
            )
        return clusters
