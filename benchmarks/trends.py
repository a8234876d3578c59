"""How many tripled topics are flagged, and how many steady ones by mistake. Needs no server.

Topics are learnt from a set's text, and its documents then get shuffled dates over five weeks,
with quiet weekends and a volume that swings from day to day. Any flag there is a false alarm.
In a planted night four topics triple for three days, and a topic that is new adds a third more
documents. A plant counts as found if it is flagged on the third night.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
from indices import arguments, read
from sets import unlabelled

import unbury
from unbury.workflows.trends import Trends, dated_trends

TUNED_ON = ("banking77", "stackoverflow", "airline")
LEFT_OUT = ("debian", "googlenews", "20newsgroups")
DAYS, TRIPLED_DAYS, PLANTS = 35, 3, 4
WEEKEND, SWING = 0.5, 0.2  # a weekend day's volume, and the deviation of a day's logarithm
BANDS = {"3 to 5 a day": (3, 5), "3 or more": (3, np.inf)}

Path = tuple[str, ...]  # a document's topic and sub-topic


def shuffled(paths: Sequence[Path], draw: np.random.Generator) -> dict[str, list[Path]]:
    """Deals the documents out to days. The last is any day of the week."""
    first = date(2026, 3, 2) + timedelta(int(draw.integers(7)))
    days = [first + timedelta(n) for n in range(DAYS)]
    volume = draw.lognormal(0, SWING, DAYS) * [WEEKEND if d.weekday() > 4 else 1 for d in days]
    dealt: dict[str, list[Path]] = {day.isoformat(): [] for day in days}
    for path, n in zip(paths, draw.choice(DAYS, len(paths), p=volume / volume.sum()), strict=True):
        dealt[days[n].isoformat()].append(path)
    return dealt


def judged(days: dict[str, list[Path]]) -> Trends:
    paths = {path for held in days.values() for path in held if path}
    parents = {path[0]: None for path in paths} | {p[1]: p[0] for p in paths if len(p) > 1}
    counts = {day: Counter(p[-1] if p else "" for p in held) for day, held in days.items()}
    return dated_trends(counts, "day", parents)


def plant(
    days: dict[str, list[Path]], paths: Sequence[Path], keys: list[str], draw: np.random.Generator
) -> None:
    """Adds twice the usual documents of these topics, drawn from their own, and a new topic."""
    members = [path for path in paths if set(path) & set(keys)]
    for day in [*days][-TRIPLED_DAYS:]:
        usual = len(days[day])
        extra = draw.poisson(2 * len(members) * usual / len(paths))
        days[day] += [members[n] for n in draw.integers(len(members), size=extra)]
        days[day] += [("new",)] * (usual // 3)


def measure(paths: Sequence[Path], nights: int, seed: int = 0) -> dict[str, float]:
    draw = np.random.default_rng(seed)
    rates = {key: n / DAYS for key, n in Counter(key for path in paths for key in path).items()}
    eligible = sorted(key for key, rate in rates.items() if rate >= 3)
    false_alarms, found = 0, []
    for _ in range(nights):
        days = shuffled(paths, draw)
        false_alarms += sum(bool(trend.kind) for trend in judged(days).topics.values())
        plant(days, paths, keys := draw.choice(eligible, PLANTS, replace=False).tolist(), draw)
        trends = judged(days).topics
        found += [(rates[key], trends[key].kind == "rising") for key in keys]
    shares = {
        band: float(np.mean([hit for rate, hit in found if least <= rate < most]))
        for band, (least, most) in BANDS.items()
    }
    return {"topics": len(rates), **shares, "false alarms a night": false_alarms / nights}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--nights", type=int, default=200)
    given = parser.parse_args()
    for name in (*TUNED_ON, *LEFT_OUT):
        documents = unlabelled(read(given.sets, name)[:10_000])
        paths = unbury.learn(documents, model=None).assign(documents)
        figures = measure(paths, given.nights)
        print(f"{name:14}", *(f"{key} {value:.3g}" for key, value in figures.items()), sep="  ")


if __name__ == "__main__":
    main()
