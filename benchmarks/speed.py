"""Times every interface beside its peer, in one run. docs/benchmarks.md has the method."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import commands
import graph
import server as served
from indices import arguments, read, server
from measures import Json, ari
from sets import clustered, fitted, plain

Row = tuple[str, float, float]  # what, our seconds, the peer's
LISTS = {
    "100 snippets": ("ambient", 0),
    "130 posts": ("20newsgroups", 0),
    "1,000 snippets": ("ambient", 1000),
    "1,000 posts": ("20newsgroups", 1000),
    "10,000 titles": ("stackoverflow", 10_000),
}
REPEATS = 3
# Each runs in a process of its own, on documents made of halves of two posts.
_FIT = """
import random, resource, sys, time
from pathlib import Path
from indices import read
posts = [post["text"] for post in read(Path(sys.argv[1]), "20newsgroups")]
pick = random.Random(0).choice
def texts():
    for _ in range(int(sys.argv[2])):
        one, other = pick(posts), pick(posts)
        yield one[: len(one) // 2] + " " + other[len(other) // 2 :]
{}
start = time.perf_counter()
{}
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10)
"""
_OUR_FIT = _FIT.format("from unbury import fit", "fit({'text': text} for text in texts())")
_THEIR_FIT = _FIT.format(
    "from sklearn.decomposition import TruncatedSVD\n"
    "from sklearn.feature_extraction.text import TfidfVectorizer",
    "TruncatedSVD(256).fit(TfidfVectorizer(stop_words='english', min_df=2).fit_transform(texts()))",
)


def against_carrot2(sets: Path, carrot2: str) -> Iterator[Row]:
    for what, (name, size) in LISTS.items():
        tasks, space = fitted(sets, name)
        tasks = [tasks[0] | {"query": "", "hits": read(sets, name)[:size]}] if size else tasks[:20]
        ours = {
            m: [_timed(task, space=space, method=m) for task in tasks] for m in ("topics", "lingo")
        }
        lines = "".join(f"{json.dumps(task)}\n" for task in tasks)
        for peer in ["lingo", "stc"][size > 1000 :]:  # Lingo takes minutes on the longest
            out = subprocess.check_output([carrot2, peer, str(REPEATS)], input=lines.encode())
            theirs = [json.loads(line) for line in out.splitlines()]
            for method in ["topics", "lingo"] if peer == "lingo" else ["topics"]:
                (our_time, our_ari), (their_time, their_ari) = (
                    _summary(tasks, rows) for rows in (ours[method], theirs)
                )
                agreement = f"ari {our_ari:.2f} and {their_ari:.2f}"
                yield (
                    f"{what}, {method} beside Carrot2's {peer} ({agreement})",
                    our_time,
                    their_time,
                )


def _timed(task: Json, **options: object) -> Json:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        result = clustered(task, subtopics=False, **options)
        times.append(time.perf_counter() - start)
    return {"ms": 1000 * statistics.median(times), "clusters": plain(result)}


def _summary(tasks: list[Json], rows: list[Json]) -> tuple[float, float]:
    agreement = (ari(task, row["clusters"]) for task, row in zip(tasks, rows, strict=True))
    return statistics.median(row["ms"] for row in rows) / 1000, statistics.fmean(agreement)


def fitting(sets: Path) -> Iterator[Row]:
    def run(script: str, documents: int) -> list[float]:
        command = [sys.executable, "-c", script, str(sets.resolve()), str(documents)]
        return [*map(float, subprocess.check_output(command, cwd=Path(__file__).parent).split())]

    (ours, memory), (_, at_a_million) = run(_OUR_FIT, 100_000), run(_OUR_FIT, 1_000_000)
    peaks = f"{memory:.0f} MB; {at_a_million:.0f} MB at 1,000,000"
    yield f"fit, 100,000 posts ({peaks})", ours, run(_THEIR_FIT, 100_000)[0]


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--carrot2", required=True, help="a program that runs Carrot2")
    asked = parser.parse_args()
    with server(asked.url) as url:
        for part in (
            lambda: against_carrot2(asked.sets, asked.carrot2),
            lambda: fitting(asked.sets),
            lambda: graph.rows(asked.sets),
            lambda: commands.rows(url, asked.sets),
            lambda: served.measure(url),
        ):
            for what, ours, theirs in part():
                times = f"{1000 * ours:,.2f} ms | {1000 * theirs:,.2f} ms"
                print(f"| {what} | {times} | {theirs / ours:.2f} |", flush=True)
