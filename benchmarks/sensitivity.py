"""Prints how much each value of unbury/core/tuning.py matters, which its comments record."""

import argparse
from dataclasses import fields, replace
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from indices import read
from measures import Json, ari
from sets import clustered, plain, unlabelled

import unbury
from unbury.core.tuning import TUNING, Tuning
from unbury.results import Result

LISTS, LONG_LIST, DOCUMENTS = 15, 600, 8000  # of each set
NAMES = [field.name for field in fields(Tuning)]
NAMES = [name for name in NAMES if not name.startswith("filter_")]  # refine.py judges those
FITTING = NAMES[NAMES.index("theme_dimensions") : NAMES.index("theme_smoothing") + 1]
LINGO = NAMES[NAMES.index("lingo_concepts") :]


class LabelledSet:
    def __init__(self, sets: Path, name: str) -> None:
        tasks, corpus = read(sets, name, "tasks"), read(sets, name)[:DOCUMENTS]
        self.tasks = [*tasks[:LISTS], {"query": "", "hits": corpus[:LONG_LIST]}]
        self._corpus, self._language = unlabelled(corpus), tasks[0]["language"]
        self._space = unbury.fit(self._corpus, language=self._language)

    def results(self, tuning: Tuning, refit: bool = False, **options: Any) -> list[Result]:
        space = self._space
        if refit:
            with patch("unbury.core.space.fit.TUNING", tuning):
                untaught = unbury.fit(self._corpus, language=self._language, model=None)
            space = replace(untaught, meanings=space.meanings)
        options = {"space": space, "language": self._language, "explain": True, **options}
        return [clustered(task, tuning, **options) for task in self.tasks]


def options_for(name: str) -> Json:
    """Those under which the value is used."""
    if name in LINGO:
        return {"method": "lingo"}
    if name.startswith("own_") or name == "long_text":
        return {"space": None}
    return {"granularity": 2} if name == "granularity_z" else {}


def scaled(value: Any, factor: float) -> Any:
    if isinstance(value, tuple):
        return tuple(each * factor for each in value)
    return round(value * factor) if isinstance(value, int) else value * factor or factor - 1


def shown(results: list[Result]) -> list[set[tuple[Any, ...]]]:
    """What users see beside the members, kind by kind."""
    topics = [((n, *c.ranks), c) for n, result in enumerate(results) for c in result.clusters]
    buried = [(n, why) for n, result in enumerate(results) for why in result.buried_reasons or []]
    return [
        {(key, c.label) for key, c in topics},
        {(key, phrase) for key, c in topics for phrase in c.phrases},
        {(key, child.label) for key, c in topics for child in c.children},
        {(key, word) for key, c in topics for word in c.synonyms},
        {(key, c.broader) for key, c in topics if c.broader},
        {(n, why.rank, *why.words) for n, why in buried},
    ]


def effect(tasks: list[Json], before: list[Result], after: list[Result]) -> tuple[float, float]:
    """How far `ari` moves or, if it stays, the largest share of one kind that changes."""
    pairs = [*zip(tasks, before, after, strict=True)]
    moved = abs(fmean(ari(task, plain(new)) - ari(task, plain(old)) for task, old, new in pairs))
    kinds = zip(shown(before), shown(after), strict=True)
    changed = max(len(old ^ new) / max(len(old) + len(new), 1) for old, new in kinds)
    return moved, 0 if moved else changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("names", nargs="+", help="the sets to measure on")
    parser.add_argument("--only", nargs="+", default=NAMES, help="the values to measure")
    asked = parser.parse_args()
    sets = [LabelledSet(asked.sets, name) for name in asked.names]
    tasks, defaults = [task for each in sets for task in each.tasks], {}

    def run(tuning: Tuning, **options: Any) -> list[Result]:
        return [result for each in sets for result in each.results(tuning, **options)]

    for name in asked.only:
        options, value = options_for(name), getattr(TUNING, name)
        before = defaults[str(options)] = defaults.get(str(options)) or run(TUNING, **options)
        tunings = (replace(TUNING, **{name: scaled(value, factor)}) for factor in (2 / 3, 3 / 2))
        runs = (run(tuning, refit=name in FITTING, **options) for tuning in tunings)
        moved, changed = map(max, *(effect(tasks, before, after) for after in runs))
        size = max(moved / 0.01, changed / 0.1)
        grade = "high" if size >= 1 else "some" if size >= 0.3 else "low"
        print(f"{name:24} {grade:4}  ari {moved:.4f}  shown {changed:.3f}", flush=True)


if __name__ == "__main__":
    main()
