"""Prints the quality figures of docs/benchmarks.md, which describes the folder of sets."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from indices import read
from measures import Json, ari, bcubed, f1, held, named
from sets import clustered, fitted, plain

import unbury
from unbury.core.tuning import SWITCHED_OFF, TUNING

MEASURES = (ari, bcubed, f1, named, held)
PEERS = {"Carrot2 Lingo": "lingo", "Carrot2 STC": "stc"}
Way = Callable[[Json, unbury.Space], unbury.Result]


def way(changes: Json | None = None, **options: Any) -> Way:
    """Clusters with some tuned values changed, and with these options."""
    tuning = replace(TUNING, **changes or {})
    return lambda task, space: clustered(task, tuning, **{"space": space, **options})


WAYS = {
    "unbury": way(),
    **{f"without {stage}": way(changes) for stage, changes in SWITCHED_OFF.items()},
    "without WordNet": way(wordnet=False),
    "untaught": lambda task, space: clustered(task, space=replace(space, meanings=None)),
    "with no stored space": way(space=None),
    "lingo": way(method="lingo"),
    "lingo without WordNet": way(method="lingo", wordnet=False),
}


def scores(tasks: list[Json], clusterings: list[list[Json]]) -> np.ndarray:
    pairs = list(zip(tasks, clusterings, strict=True))
    return np.array([np.nanmean([measure(*pair) for pair in pairs]) for measure in MEASURES])


def compare(sets: Path, names: list[str], ways: dict[str, Way]) -> None:
    table: dict[str, list[np.ndarray]] = {}
    for name in names:
        tasks, space = fitted(sets, name)
        for who, file in PEERS.items():
            saved = (sets / name / f"{file}.jsonl.gz").exists()
            answers = (
                {row["task"]: row["clusters"] for row in read(sets, name, file)} if saved else {}
            )
            row = scores(tasks, [answers.get(task["task"], []) for task in tasks])
            table.setdefault(who, []).append(row if saved else row * np.nan)
        for who, run in ways.items():
            table.setdefault(who, []).append(scores(tasks, [plain(run(t, space)) for t in tasks]))

    print("|", " | ".join(["", *names, *(f"mean {m.__name__}" for m in MEASURES)]), "|")
    for who, rows in table.items():
        figures = (*(row[0] for row in rows), *np.mean(rows, axis=0))
        print("|", " | ".join([who, *(f"{figure:.3f}" for figure in figures)]), "|")
    ours, *peers = (np.array(table[who]) for who in ("unbury", *PEERS))
    ratios = ours.mean(axis=0) / np.max([peer.mean(axis=0) for peer in peers], axis=0)
    print(*(f"{m.__name__} {r:.2f}x," for m, r in zip(MEASURES, ratios, strict=True)), end=" ")
    print(f"worst set's ari {(ours / np.max(peers, axis=0))[:, 0].min():.2f}x")


def buried(sets: Path, name: str) -> None:
    tasks, space = fitted(sets, name)
    ours = reading_on = 0
    for task in tasks:
        relevant = {hit["id"] for hit in task["hits"] if hit["gold"]}
        ours += len(relevant & {*clustered(task, space=space).buried[:5]})
        reading_on += len(relevant & {hit["id"] for hit in task["hits"][20:25]})
    slots = 5 * len(tasks)
    print(
        f"buried {ours / slots:.3f}, reading on {reading_on / slots:.3f}: {ours / reading_on:.2f}x"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("names", nargs="+", help="the sets to compare clusters on")
    parser.add_argument("--buried", metavar="NAME", help="a set whose gold marks relevant hits")
    asked = parser.parse_args()
    compare(asked.sets, asked.names, WAYS)
    if asked.buried:
        buried(asked.sets, asked.buried)
