"""Turns the groups of a result list into named, enriched and explained clusters."""

from dataclasses import dataclass, field
from hashlib import sha256

from unbury.core.analysis import AnalysedHits
from unbury.core.groups import Grouping
from unbury.core.labels.explain import shared_phrases
from unbury.core.labels.namer import Named, name_tree
from unbury.core.labels.rules import LabelRules
from unbury.core.text.matching import Concordance
from unbury.results import Cluster, Explanation
from unbury.settings import Settings

_ID_LENGTH = 10


@dataclass(frozen=True)
class ClusterBuilder:
    analysed: AnalysedHits
    ids: list[str]
    indices: list[str | None]
    rules: LabelRules
    settings: Settings
    _taken_ids: set[str] = field(default_factory=set)

    def clusters(self, grouping: Grouping) -> list[Cluster]:
        analysed, settings = self.analysed, self.settings
        # A group that was not found by its words may well share none.
        keep = settings.method == "cliques" or analysed.embeddings is not None
        named = name_tree(analysed, self.rules, grouping.groups, settings, keep_unnamed=keep)

        concordance = Concordance(analysed.terms) if settings.explain else None
        topics: dict[int, Cluster] = {}
        for number, node in named.items():
            cluster = self._cluster(node, concordance)
            if node.group.parent < 0:
                topics[number] = cluster
            else:
                topics[node.group.parent].children.append(cluster)
        for topic in topics.values():
            if len(topic.children) == 1:  # an only child would just repeat its topic
                topic.children.clear()
        return [*topics.values()]

    def new_id(self, label: str) -> str:
        """Labels differ, but their short hashes might not."""
        digest = sha256(label.casefold().encode())
        while (id_ := digest.hexdigest()[:_ID_LENGTH]) in self._taken_ids:
            digest.update(b"+")
        self._taken_ids.add(id_)
        return id_

    def _cluster(self, node: Named, concordance: Concordance | None) -> Cluster:
        name, hits, core = node.name, node.group.members.tolist(), node.group.core.tolist()
        ids, indices, explanation = self.ids, self.indices, None
        if concordance:
            parts = node.choice.unrelated()
            shared = shared_phrases(self.analysed.terms, concordance, node.group.members, parts)
            explanation = Explanation(shared, node.extra.links)
        return Cluster(
            id=self.new_id(name.label),
            label=name.label,
            coverage=round(node.coverage, 3),
            score=float(f"{node.group.score:.5g}"),
            ids=[ids[hit] for hit in hits],
            ranks=[hit + 1 for hit in hits],
            core=[ids[hit] for hit in core],
            core_ranks=[hit + 1 for hit in core],
            phrases=name.phrases,
            synonyms=node.extra.synonyms,
            broader=node.extra.broader,
            indices=[indices[hit] for hit in hits],
            explanation=explanation,
        )
