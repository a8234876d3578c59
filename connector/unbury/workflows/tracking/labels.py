"""A topic keeps its label unless a clearly better one appears."""

from collections.abc import Mapping
from functools import cached_property

from unbury.core.hits.holding import ranks_holding, shared_spellings
from unbury.results import Cluster
from unbury.workflows.report import Found

_STILL_GOOD = 0.5  # an old label stays while it scores this share of the best one


def keep_labels(
    found: Found, former: Mapping[int, str], pinned: Mapping[int, str], same_rules: bool
) -> list[str]:
    """Each cluster's own label, given the former and pinned ones by the cluster's place.

    Labels stay unique: pinned ones come first, then kept ones, then the best one that is free.
    `same_rules` says that no ban, stop word or query has changed since the former labels.
    """
    clusters, judge = found.result.clusters, _Judge(found, [*former.values()], same_rules)
    labels = [cluster.label for cluster in clusters]
    used = {label.casefold() for label in pinned.values()}
    settled = set(pinned)
    for place, label in sorted(former.items()):
        if label.casefold() not in used and judge.still_good(label, clusters[place]):
            labels[place] = label
            used.add(label.casefold())
            settled.add(place)
    waiting = [place for place in range(len(clusters)) if place not in settled]
    for place in sorted(waiting, key=lambda place: labels[place].casefold() in used):
        cluster = clusters[place]
        choices = (cluster.label, *sorted(cluster.phrases, key=lambda text: -cluster.phrases[text]))
        free = (label for label in choices if label.casefold() not in used)
        labels[place] = next(free, f"{cluster.label} ({cluster.id})")
        used.add(labels[place].casefold())
    return labels


class _Judge:
    def __init__(self, found: Found, former: list[str], same_rules: bool) -> None:
        self.found, self.former, self.same_rules = found, former, same_rules

    def still_good(self, label: str, cluster: Cluster) -> bool:
        """A cluster lists only its few best candidates. Any other label is tried on the hits."""
        if label not in cluster.phrases and label not in self._shared:
            return False
        scores = {text.casefold(): score for text, score in cluster.phrases.items()}
        if scores.get(label.casefold(), 0) >= _STILL_GOOD:
            return True
        if not self.same_rules or not (fit := self._fit(label, cluster)):
            return False
        return fit >= _STILL_GOOD * self._fit(cluster.label, cluster)

    def _fit(self, label: str, cluster: Cluster) -> float:
        """How well the hits that hold the label coincide with the cluster: their F1."""
        holding = self._holding[label]
        inside = len(holding.intersection(cluster.ranks))
        return 2 * inside / (len(holding) + len(cluster.ranks)) if inside >= 2 else 0

    @cached_property
    def _shared(self) -> set[str]:
        found = self.found
        return shared_spellings(self.former, found.hits, found.fields, found.result.language)

    @cached_property
    def _holding(self) -> dict[str, set[int]]:
        found = self.found
        labels = self.former + [cluster.label for cluster in found.result.clusters]
        return ranks_holding(labels, found.hits, found.fields, found.result.language)
