"""`unbury serve` beside the bare search, on the demo's documents.

    python benchmarks/server.py [--url URL] [--workers N]     equal answers, and median replies
    python benchmarks/server.py --minutes 10 [--rate 20]      errors and memory under load

With no URL it starts a throw-away node.
"""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from statistics import median
from typing import Any

import psutil
import urllib3
from indices import UNBURY, arguments, scratch, server

from unbury.demo.documents import docstrings, load
from unbury.opensearch.connection import connect

CLIENTS, HITS, ROUNDS = 8, 100, 5
QUERIES = ("tree", "matrix", "distribution", "array", "function", "model", "sample", "value")

Json = dict[str, Any]
_http = urllib3.PoolManager(maxsize=CLIENTS, retries=False, timeout=60)


@dataclass(frozen=True)
class Setup:
    node: str
    server: str
    index: str
    process: psutil.Process

    def bare(self, query: str) -> Json:
        return _post(f"{self.node}/{self.index}/_search", _search(query))

    def clustered(self, query: str) -> Json:
        mapping = {"title": ["_source.title"], "content": ["_source.text"]}
        body = {"search_request": _search(query), "query_hint": query, "field_mapping": mapping}
        return _post(f"{self.server}/{self.index}/_search_with_clusters", body)

    def megabytes(self) -> float:
        return sum(p.memory_info().rss for p in (self.process, *self.process.children())) / 1e6


def measure(url: str | None = None, workers: int | None = None) -> list[tuple[str, float, float]]:
    """Rows of (name, our median seconds, the bare search's). Fails if load alters an answer."""
    with _running(url, workers) as setup:
        alone = {query: _answer(setup, query) for query in QUERIES}
        with ThreadPoolExecutor(CLIENTS) as pool:
            same = pool.map(lambda query: _answer(setup, query) == alone[query], QUERIES * 50)
            if not all(same):
                raise SystemExit("An answer under load differs from the one given alone.")
        _times(setup.bare, CLIENTS, 500)  # lets the JVM compile its search path
        found = []
        for clients in (1, CLIENTS):
            ours, bare, seconds = [], [], 0.0
            for _ in range(ROUNDS):  # in turns, so that other load falls on both
                start = time.perf_counter()
                ours += _times(setup.clustered, clients, 24)
                seconds += time.perf_counter() - start
                bare += _times(setup.bare, clients, 48)
            name = f"serve, {HITS} hits, {clients} at once ({len(ours) / seconds:.0f} a second)"
            found.append((name, median(ours), median(bare)))
        return found


def load_run(url: str | None, workers: int | None, minutes: int, rate: float) -> int:
    """Prints a line a minute, and returns the number of errors and wrong answers."""
    with _running(url, workers) as setup, ThreadPoolExecutor(CLIENTS) as clients:
        alone = {query: _answer(setup, query) for query in QUERIES}

        def holds(query: str, due: float) -> bool:
            time.sleep(max(0, due - time.monotonic()))
            try:
                return _answer(setup, query) == alone[query]
            except (RuntimeError, urllib3.exceptions.HTTPError):
                return False

        errors = 0
        for minute in range(1, minutes + 1):
            start, sent = time.monotonic(), int(60 * rate)
            bursts = (start + n // CLIENTS * CLIENTS / rate for n in range(sent))
            errors += list(clients.map(holds, cycle(QUERIES), bursts)).count(False)
            time.sleep(max(0, start + 60 - time.monotonic()))
            memory = f"{setup.megabytes():.1f} MB"
            print(
                f"minute {minute}: {minute * sent:,} requests, {errors} errors, {memory}",
                flush=True,
            )
        return errors


def _search(query: str) -> Json:
    return {"query": {"multi_match": {"query": query, "fields": ["title", "text"]}}, "size": HITS}


def _post(address: str, body: Json) -> Json:
    reply = _http.request("POST", address, json=body)
    if reply.status != 200:
        raise RuntimeError(f"{reply.status}: {reply.data[:300]!r}")
    return dict(json.loads(reply.data))


def _answer(setup: Setup, query: str) -> list[object]:
    reply = setup.clustered(query)
    assert reply["info"]["space"] and len(reply["hits"]["hits"]) == HITS
    return [reply[key] for key in ("hits", "clusters", "buried", "buried_reasons")]


def _times(ask: Callable[[str], Json], clients: int, each: int) -> list[float]:
    """Every client sends its next request as soon as it has read a reply."""

    def timed(query: str) -> float:
        start = time.perf_counter()
        ask(query)
        return time.perf_counter() - start

    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(timed, islice(cycle(QUERIES), clients * each)))


@contextmanager
def _running(url: str | None, workers: int | None) -> Iterator[Setup]:
    with server(url) as node, scratch(client := connect(node)) as index:
        shared = ["--url", node, "--prefix", index]
        load(client, index, docstrings())
        subprocess.run([UNBURY, "fit", index, *shared], check=True, stdout=subprocess.DEVNULL)
        command = [UNBURY, "serve", *shared, "--port", "0"]
        command += ["--workers", str(workers)] if workers else []
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout
                (address,) = re.findall(r"http://\S+\d", process.stdout.readline())
                yield Setup(node.rstrip("/"), address, index, psutil.Process(process.pid))
            finally:
                process.terminate()


def main() -> None:
    parser = arguments(__doc__.splitlines()[0], sets=False)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--minutes", type=int, help="run the load test for this long")
    parser.add_argument("--rate", type=float, default=20, help="its requests a second")
    asked = parser.parse_args()
    if asked.minutes:
        sys.exit(bool(load_run(asked.url, asked.workers, asked.minutes, asked.rate)))
    measured = measure(asked.url, asked.workers)
    print(f"{CLIENTS} clients got the answers given alone.")
    for name, ours, bare in measured:
        print(f"{name}: {1000 * ours:.1f} ms, bare {1000 * bare:.1f} ms, {ours / bare:.1f} times")


if __name__ == "__main__":
    main()
