"""A topic keeps its label unless a clearly better one appears."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from unbury.core.arrays import Flags
from unbury.core.hits.documents import read_texts
from unbury.core.labels.coverage import JOINT, hits_holding
from unbury.core.labels.spellings import SharedSpellings
from unbury.core.lexicon.classes import SynonymClasses, find_classes
from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import bare
from unbury.core.tuning import TUNING
from unbury.results import Cluster
from unbury.settings import Settings
from unbury.workflows.report import Found

_STILL_GOOD = 0.5  # an old label stays while it scores this share of the best one


def keep_labels(
    found: Found, former: Mapping[int, str], pinned: Mapping[int, str], same_rules: bool
) -> list[str]:
    """Each cluster's own label, given the former and pinned ones by the cluster's place.

    Labels stay unique: pinned ones come first, then kept ones, then the best one that is free.
    `same_rules` says that no ban, stop word or query has changed since the former labels.
    """
    clusters, checker = found.result.clusters, _LabelChecker(found, [*former.values()], same_rules)
    labels = [cluster.label for cluster in clusters]
    used = {label.casefold() for label in pinned.values()}
    settled = set(pinned)
    for place, label in sorted(former.items()):
        if label.casefold() not in used and checker.still_good(label, clusters[place]):
            labels[place] = label
            used.add(label.casefold())
            settled.add(place)
    waiting = [place for place in range(len(clusters)) if place not in settled]
    for place in sorted(waiting, key=lambda place: labels[place].casefold() in used):
        cluster = clusters[place]
        choices = (cluster.label, *sorted(cluster.phrases, key=lambda text: -cluster.phrases[text]))
        free = (label for label in choices if label.casefold() not in used)
        true = (
            label for label in free if label == cluster.label or checker.is_true(label, cluster)
        )
        labels[place] = next(true, f"{cluster.label} ({cluster.id})")
        used.add(labels[place].casefold())
    return labels


def coverages(found: Found, shown: Sequence[str]) -> list[float]:
    """Returns the coverage of each cluster's shown label, which may be a kept or pinned one."""
    checker, clusters = _LabelChecker(found, shown, same_rules=True), found.result.clusters
    return [round(checker.coverage(*pair), 3) for pair in zip(shown, clusters, strict=True)]


class _LabelChecker:
    def __init__(self, found: Found, labels: Sequence[str], same_rules: bool) -> None:
        self.found, self.labels, self.same_rules = found, labels, same_rules

    def still_good(self, label: str, cluster: Cluster) -> bool:
        """A cluster lists only its few best candidates. Any other label is tried on the hits."""
        if label == cluster.label:
            return True
        if not self.is_true(label, cluster):
            return False
        scores = {text.casefold(): score for text, score in cluster.phrases.items()}
        if scores.get(label.casefold(), 0) >= _STILL_GOOD:
            return True
        fit, best = self._fit(label, cluster), self._fit(cluster.label, cluster)
        return self.same_rules and fit >= _STILL_GOOD * best

    def is_true(self, label: str, cluster: Cluster) -> bool:
        """Whether most members contain it, and no part is rare or spelt as in one hit only."""
        parts, spellings = label.split(JOINT), SharedSpellings(self._classes.terms.tokens)
        least = max(2, TUNING.least_part_share / 2 * len(cluster.ranks))
        return self.coverage(label, cluster) >= TUNING.least_coverage and all(
            spellings.of(part) == part and self._inside(part, cluster) >= least for part in parts
        )

    def coverage(self, label: str, cluster: Cluster) -> float:
        if label == cluster.label and cluster.coverage is not None:
            return cluster.coverage
        return self._inside(label, cluster) / len(cluster.ranks)

    def _fit(self, label: str, cluster: Cluster) -> float:
        """How well the hits that contain the label coincide with the cluster: their F1."""
        containing = int(self._containing[label].sum())
        return 2 * self._inside(label, cluster) / (containing + len(cluster.ranks))

    def _inside(self, label: str, cluster: Cluster) -> int:
        return int(self._containing[label][[rank - 1 for rank in cluster.ranks]].sum())

    @cached_property
    def _classes(self) -> SynonymClasses:
        found = self.found
        terms = analyse(read_texts(found.hits, found.fields).texts, bare(found.result.language))
        return find_classes(terms, Settings(wordnet=False))

    @cached_property
    def _containing(self) -> dict[str, Flags]:
        labels = [*self.labels, *(part for label in self.labels for part in label.split(JOINT))]
        for cluster in self.found.result.clusters:
            labels += [cluster.label, *cluster.phrases]
        return dict(zip(labels, hits_holding(self._classes, labels), strict=True))
