"""Prints the figures for topic sets in docs/benchmarks.md.

Each set is learnt from one half and scored on the other. Times are CPU time.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import numpy as np
from indices import read
from measures import Json
from sets import unlabelled
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

import unbury
from unbury.core.teaching.teachers import DEFAULT_MODEL, load
from unbury.core.tuning import SET_TUNING

MOST_TOPICS = 400
MOST_LEARNT = 8000
PLACED = 0.88  # the share of the unseen documents that the peer is told to place
VARIED = ("neighbours", "leaf_resolution", "topic_resolution", "rivalry")
Paths = Sequence[tuple[Any, ...]]


def best_f1(gold: list[str], paths: Paths) -> dict[str, float]:
    """For each of people's topics of ten documents or more, the F1 of its best match."""
    paths = [path if name else () for name, path in zip(gold, paths, strict=True)]
    wanted, sizes = Counter(gold), Counter(topic for path in paths for topic in path)
    best = {name: 0.0 for name, size in wanted.items() if name and size >= 10}
    pairs = ((name, topic) for name, path in zip(gold, paths, strict=True) for topic in path)
    for (name, topic), both in Counter(pairs).items():
        if name in best:
            best[name] = max(best[name], 2 * both / (wanted[name] + sizes[topic]))
    return best


def scored(gold: list[str], paths: Paths) -> Json:
    """The paths are those of the unseen half."""
    gold = halves(gold)[1]
    finest: dict[object, Counter[str]] = {}
    for name, path in zip(gold, paths, strict=True):
        if path and name:
            finest.setdefault(path[-1], Counter())[name] += 1
    return {
        "found": fmean(f1 >= 0.5 for f1 in best_f1(gold, paths).values()),
        "right": sum(max(names.values()) for names in finest.values())
        / sum(names.total() for names in finest.values()),
        "placed": fmean(map(bool, paths)),
        "topics": len({topic for path in paths for topic in path}),
    }


def after_arrivals(documents: list[Json], gold: list[str], **options: Any) -> Json:
    """The old set lacks the last tenth of the first half, and a few of people's topics.

    `update` gets all of that half. Whether it noticed those topics is scored on the other.
    """
    (documents, unseen), (gold, unseen_gold) = halves(documents), halves(gold)
    frequent = [name for name, size in Counter(gold).most_common() if name and size >= 30]
    coming = frequent[3 :: max(len(frequent) // 5, 10)]
    early = zip(documents[: len(gold) * 9 // 10], gold, strict=False)
    before = [document for document, name in early if name not in coming]
    old = unbury.learn(before, **options)
    new, was = old.update(documents), old.assign(before)
    known = {each.id for topic in old.topics for each in (topic, *topic.children)}
    matches = best_f1(unseen_gold, [tuple(set(path) - known) for path in new.assign(unseen)])
    return {
        "moved": fmean(a[:1] != b[:1] for a, b in zip(was, new.assign(before), strict=True) if a),
        "noticed": fmean(matches[name] >= 0.5 for name in coming if name in matches),
    }


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def halves(items: list[Any]) -> tuple[list[Any], list[Any]]:
    """Those to learn from, and those to score."""
    half = min(len(items) // 2, MOST_LEARNT)
    return items[:half], items[half : 2 * half]


def by_unbury(documents: list[Json], **options: Any) -> Paths:
    seen, unseen = halves(documents)
    topic_set = unbury.learn(seen, **options)
    above = {topic.id: subject.id for subject in topic_set.subjects for topic in subject.children}
    return [path and (above[path[0]], *path) for path in topic_set.assign(unseen)]


def embedded(documents: list[Json]) -> np.ndarray:
    texts = [f"{each['title']}. {each['text']}".strip(". ")[:1000] for each in documents]
    return normalize(load(DEFAULT_MODEL)(texts))


def by_evoc(vectors: np.ndarray) -> Paths:
    """Gives each unseen document the nearest centre in each layer of fewer than MOST_TOPICS."""
    from evoc import EVoC

    seen, unseen = halves(vectors)
    levels = []
    for layer in EVoC(random_state=0).fit(seen).cluster_layers_[::-1]:
        if 0 <= layer.max() < MOST_TOPICS:
            centres = normalize([seen[layer == n].sum(axis=0) for n in range(layer.max() + 1)])
            cosines = unseen @ centres.T
            levels.append(cosines.argmax(axis=1).tolist())
    is_placed = cosines.max(axis=1) >= np.quantile(cosines.max(axis=1), 1 - PLACED)
    return [tuple(enumerate(path)) * int(ok) for *path, ok in zip(*levels, is_placed, strict=True)]


def compare(
    sets: dict[str, tuple[list[Json], list[str]]], with_peer: bool, with_nights: bool
) -> None:
    first = next(iter(sets.values()))[0][:3000]
    by_unbury(first)  # loads the lexicon and the libraries, as the next line compiles EVoC
    if with_peer:
        by_evoc(embedded(first))
    table: dict[str, dict[str, Json]] = {}
    for name, (documents, gold) in sets.items():
        rows = {}
        for who, model in ("taught", "auto"), ("untaught", None):
            paths, seconds = timed(by_unbury, documents, model=model)
            rows[who] = scored(gold, paths) | {"seconds": seconds}
            if with_nights:
                rows[who] |= after_arrivals(documents, gold, model=model)
        if with_peer:
            vectors, embedding = timed(embedded, documents)
            paths, seconds = timed(by_evoc, vectors)
            rows["MiniLM and EVoC"] = scored(gold, paths) | {"seconds": embedding + seconds}
        for who, row in rows.items():
            table.setdefault(who, {})[name] = show(f"{name}, {who}", [row])
    for who, rows in table.items():
        show(f"mean, {who}", [*rows.values()])


def vary(sets: dict[str, tuple[list[Json], list[str]]]) -> None:
    """Makes each value a third smaller and a half larger. Each set is then scored with the
    variant that does best on the others."""
    spaces = {name: unbury.fit(halves(documents)[0]) for name, (documents, _) in sets.items()}
    variants = [{}] + [
        {name: type(value := getattr(SET_TUNING, name))(value * factor)}
        for name in VARIED
        for factor in (2 / 3, 1.5)
    ]
    results = []
    for changes in variants:
        with patch.dict(vars(SET_TUNING), changes):
            rows = {n: scored(gold, by_unbury(d, space=spaces[n])) for n, (d, gold) in sets.items()}
        results.append(rows)
        show(str(changes or "as it is"), [*rows.values()])

    def chosen_without(name: str) -> Json:
        def merit(rows: dict[str, Json]) -> float:
            return sum(row["found"] + row["right"] for other, row in rows.items() if other != name)

        return show(f"{name}, left out", [max(results, key=merit)[name]])

    show("mean, left out", [*map(chosen_without, sets)])


def show(title: str, rows: list[Json]) -> Json:
    mean = {key: fmean(row[key] for row in rows) for key in rows[0]}
    print(f"{title:36}", *(f"{key} {value:<7.3g}" for key, value in mean.items()), flush=True)
    return mean


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, help="the folder of sets")
    parser.add_argument("names", nargs="+")
    parser.add_argument("--peer", action="store_true", help="also embed, and run EVoC")
    parser.add_argument("--nights", action="store_true", help="also update with new topics")
    parser.add_argument("--vary", action="store_true", help="vary the tuned values instead")
    asked = parser.parse_args()
    corpora = {name: read(asked.sets, name) for name in asked.names}
    sets = {
        n: (unlabelled(corpus), [next(iter(d["gold"]), "") for d in corpus])
        for n, corpus in corpora.items()
    }
    with threadpool_limits(1):
        vary(sets) if asked.vary else compare(sets, asked.peer, asked.nights)


if __name__ == "__main__":
    main()
