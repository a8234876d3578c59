"""How well one list's clusters agree with the subtopics that people sorted its hits into."""

import re
from collections import Counter
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.metrics import adjusted_rand_score

Json = dict[str, Any]
SHOWN = 15  # clusters that a person reads


def ari(task: Json, clusters: list[Json]) -> float:
    """A hit counts in its first cluster, and stands alone if it has none."""
    place: dict[str, str] = {}
    for number, cluster in enumerate(clusters):
        for member in cluster["ids"]:
            place.setdefault(member, f"cluster {number}")
    judged = [hit for hit in task["hits"] if hit["gold"]]
    ours = [place.get(hit["id"], f"hit {hit['id']}") for hit in judged]
    return float(adjusted_rand_score([min(hit["gold"]) for hit in judged], ours))


def bcubed(task: Json, clusters: list[Json]) -> float:
    """Extended B-cubed F over the judged hits."""
    judged = [hit["id"] for hit in task["hits"] if hit["gold"]]
    clustered = {member for cluster in clusters for member in cluster["ids"]}
    alone = [{hit} for hit in judged if hit not in clustered]

    def shared(groups: list[set[str]]) -> np.ndarray:
        holds = np.array([[hit in group for hit in judged] for group in groups], float)
        return holds.T @ holds

    truth = shared(list(_subtopics(task).values()))
    found = shared([set(cluster["ids"]) for cluster in clusters] + alone)
    both = np.minimum(truth, found)
    precision, recall = (np.ma.divide(both, side).mean(axis=1).mean() for side in (found, truth))
    return float(2 * precision * recall / (precision + recall))


def f1(task: Json, clusters: list[Json]) -> float:
    """Each subtopic's best match among the clusters shown, weighted by its size."""
    shown = [set(cluster["ids"]) for cluster in clusters[:SHOWN]]
    subtopics = list(_subtopics(task).values())
    best = [max((2 * len(s & c) / (len(s) + len(c)) for c in shown), default=0) for s in subtopics]
    return float(np.average(best, weights=[len(subtopic) for subtopic in subtopics]))


def named(task: Json, clusters: list[Json]) -> float:
    """The share of subtopics of three or more hits that have a cluster with a fitting label."""
    subtopics, asked = _subtopics(task), _beginnings(task["query"])
    large = {name for name, members in subtopics.items() if len(members) >= 3}
    fitting = set()
    for cluster in clusters[:SHOWN]:
        votes = Counter(
            {name: len(subtopics[name] & {*cluster["ids"]}) for name in sorted(subtopics)}
        )
        ((name, count),) = votes.most_common(1)
        label = _beginnings(" ".join(re.findall(r"\w+", cluster["label"])[:5])) - asked
        if 2 * count >= len(cluster["ids"]) and label & _beginnings(name):
            fitting.add(name)
    return len(fitting & large) / len(large) if large else np.nan


def held(task: Json, clusters: list[Json]) -> float:
    """The share of the clustered hits that have all the words of a part of their label."""
    texts = {hit["id"]: _beginnings(f"{hit['title']} {hit['text']}") for hit in task["hits"]}
    asked, holding = _beginnings(task["query"]), []
    for cluster in clusters[:SHOWN]:
        parts = [_beginnings(part) - asked for part in cluster["label"].split(", ")]
        holding += [any(part <= texts[hit] for part in parts) for hit in cluster["ids"]]
    return float(np.mean(holding)) if holding else np.nan


def _subtopics(task: Json) -> dict[str, set[str]]:
    subtopics: dict[str, set[str]] = {}
    for hit in task["hits"]:
        for name in hit["gold"]:
            subtopics.setdefault(name, set()).add(hit["id"])
    return subtopics


def _beginnings(text: str) -> set[str]:
    return {word[:5] for word in {*re.findall(r"\w{2,}", text.lower())} - ENGLISH_STOP_WORDS}
