"""Turns groups of hit numbers into named, enriched and explained clusters."""

from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from threading import Lock

import numpy as np

from unbury.core.explanations import shared_links, shared_phrases
from unbury.core.label_rules import LabelRules
from unbury.core.labels import find_candidates, name_groups
from unbury.core.lexicon.enrich import enrich
from unbury.core.listing import Listing
from unbury.core.methods.groups import Group, Grouping, Name
from unbury.core.threads import one_thread
from unbury.results import Cluster, Explanation
from unbury.settings import Settings


@dataclass
class Naming:
    listing: Listing
    grouping: Grouping
    ids: np.ndarray  # of strings
    query: str
    rules: LabelRules
    settings: Settings
    discreet: bool
    _children: dict[int, list[Cluster]] | None = None
    _lock: Lock = field(default_factory=Lock)

    def clusters(self) -> list[Cluster]:
        groups = self.grouping.groups
        return [*self._named(groups, [-1] * len(groups)).values()][: self.settings.top]

    def _children_of(self, topic: int) -> list[Cluster]:
        """All topics are split and their parts named together, when the first is asked for."""
        with self._lock, one_thread():
            if self._children is None:
                topics, parts = self.grouping.groups, self.grouping.split()
                parents = [-1] * len(topics) + [parent for parent, _ in parts]
                groups = topics + [part for _, part in parts]
                self._children = {}
                for number, child in self._named(groups, parents, len(topics)).items():
                    self._children.setdefault(parents[number], []).append(child)
        children = self._children.get(topic, [])
        return children if len(children) > 1 else []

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
                children=[] if first else partial(self._children_of, number),
                explanation=explanation,
            )
        return clusters
