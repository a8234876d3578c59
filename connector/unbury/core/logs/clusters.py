"""A result list of log lines as clusters: one for each template."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from unbury.core.logs.labels import TemplateLabels
from unbury.core.logs.templates import Log, Template
from unbury.results import Cluster, Explanation
from unbury.settings import Settings

_CORE = 3  # lines; all of a template's are alike, so these are its first


@dataclass(frozen=True)
class LogClusters:
    log: Log
    templates: list[Template]
    ids: list[str]
    indices: list[str | None]
    settings: Settings

    def clusters(
        self, language: str, others: Sequence[Cluster], new_id: Callable[[str], str]
    ) -> list[Cluster]:
        """Returns the templates' clusters and the `others`, of prose, the largest first."""
        settings, templates = self.settings, self.templates
        taken = [each.label for other in others for each in (other, *other.children)]
        labels = TemplateLabels(self.log, language, settings.banned_labels, taken)
        clusters = []
        for template, label in zip(templates, labels.of_templates(templates), strict=True):
            if not label:
                continue
            topic = self._cluster(new_id(label), label, template.members)
            for code in template.parts if settings.subtopics else []:
                if name := labels.of_code(code, label):
                    topic.children.append(self._cluster(new_id(name), name, code.members))
            clusters.append(topic)
        clusters += [replace(other, score=len(other.ids) / len(self.ids)) for other in others]
        return sorted(clusters, key=lambda cluster: -len(cluster.ids))

    def rare(self, clusters: Sequence[Cluster]) -> list[int]:
        """The lines that are in none of these."""
        placed = {rank - 1 for cluster in clusters for rank in cluster.ranks}
        return [n for n, line in enumerate(self.log.lines) if line.pieces and n not in placed]

    def _cluster(self, id_: str, label: str, members: list[int]) -> Cluster:
        ids, ranks = [self.ids[hit] for hit in members], [hit + 1 for hit in members]
        return Cluster(
            id=id_,
            label=label,
            score=len(members) / len(self.ids),
            ids=ids,
            ranks=ranks,
            core=ids[:_CORE],
            core_ranks=ranks[:_CORE],
            phrases={label: 1.0},
            indices=[self.indices[hit] for hit in members],
            explanation=Explanation({label: len(members)}, []) if self.settings.explain else None,
        )
