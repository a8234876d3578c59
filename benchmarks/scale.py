"""`unbury run --all --tag-documents` beside a bare scan with bulk updates, and the nights after it.

The documents are 40-word passages of the 20newsgroups posts. The bare job works on a clone of
the index, with as many slices at once as unbury has workers, and updates as many documents, with
tags of the same size. The first run includes fitting and teaching the space.
"""

import json
import os
import random
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from resource import RUSAGE_SELF, getrusage

from distributed import Client
from indices import UNBURY, Measured, arguments, load, measured, read, scratch, server
from opensearchpy import OpenSearch, helpers

from unbury.opensearch.connection import connect

OPTIONS = ["*", "--all", "--tag-documents", "--json"]
WORDS = 40
WORKERS = min(os.cpu_count() or 1, 8)

Tags = dict[str, list[str]]


def passages(sets: Path, count: int) -> Iterator[dict[str, str]]:
    posts = [(post["title"], post["text"].split()) for post in read(sets, "20newsgroups")]
    posts = [post for post in posts if len(post[1]) > 2 * WORDS]
    draw = random.Random(0)
    for number in range(count):
        title, words = draw.choice(posts)
        start = draw.randrange(len(words) - WORDS)
        yield {"id": str(number), "title": title, "text": " ".join(words[start : start + WORDS])}


def clone(client: OpenSearch, index: str, target: str) -> None:
    client.indices.put_settings(index=index, body={"index.blocks.write": True})
    settings = {"index.blocks.write": None, "index.number_of_replicas": 0}
    client.indices.clone(index=index, target=target, body={"settings": settings})
    client.cluster.health(index=target, wait_for_status="green")
    client.indices.put_settings(index=index, body={"index.blocks.write": None})


def typical_tags(client: OpenSearch, index: str) -> Tags:
    """Of a hundred tagged documents' tags, those of median length."""
    body = {"query": {"exists": {"field": "clusters.ids"}}, "size": 100}
    hits = client.search(index=index, body=body)["hits"]["hits"]
    found = sorted((hit["_source"]["clusters"] for hit in hits), key=lambda tags: len(str(tags)))
    return found[len(found) // 2]


def bare_slice(url: str, index: str, share: float, tags: Tags, number: int) -> None:
    client, draw = connect(url), random.Random(number)
    body = {"slice": {"id": number, "max": WORKERS}} if WORKERS > 1 else {}
    updates = (
        {"_op_type": "update", "_index": index, "_id": hit["_id"], "doc": {"clusters": tags}}
        for hit in helpers.scan(client, body, index=index, size=1000)
        if draw.random() < share
    )
    helpers.bulk(client, updates, chunk_size=1000)


def bare(client: OpenSearch, url: str, index: str, share: float, tags: Tags) -> float:
    start = time.perf_counter()
    mapping = {"properties": {name: {"type": "keyword"} for name in tags}}
    client.indices.put_mapping(index=index, body={"properties": {"clusters": mapping}})
    with ProcessPoolExecutor(WORKERS) as pool:
        list(pool.map(partial(bare_slice, url, index, share, tags), range(WORKERS)))
    client.indices.refresh(index=index)
    return time.perf_counter() - start


@contextmanager
def dask_workers() -> Iterator[Client]:
    addresses = {"host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=WORKERS, threads_per_worker=1, **addresses) as client:
        yield client


def on_dask(url: str, index: str, prefix: str) -> Measured:
    with dask_workers() as dask:
        command = [UNBURY, "run", index, *OPTIONS, "--scheduler", dask.scheduler.address]
        run = measured(command, url, prefix)
        worker_mb = max(dask.run(lambda: getrusage(RUSAGE_SELF).ru_maxrss).values()) / 1024
    return replace(run, peak_mb=max(run.peak_mb, worker_mb))


def show(name: str, run: Measured, note: str = "") -> None:
    figures = f"{run.seconds:6.1f} s  {run.cpu_seconds:6.1f} s of CPU  {run.peak_mb:5.0f} MB"
    print(f"  {name:10} {figures}  {note}", flush=True)


def measure(url: str, sets: Path, count: int, nights: int, dask: bool) -> None:
    client, arrivals = connect(url), count // 100
    documents = passages(sets, count + nights * arrivals)
    with scratch(client) as index:
        load(client, index, islice(documents, count), shards=WORKERS)
        client.indices.forcemerge(index=index, request_timeout=600)  # waits for the load's merges
        for copy in ("bare", "dask")[: 1 + dask]:
            clone(client, index, f"{index}-{copy}")
        command, prefix = [UNBURY, "run", index, *OPTIONS], f"{index}-unbury"
        first = measured(command, url, prefix)
        report = json.loads(first.output)
        share = report["tags"]["tagged"] / count
        print(f"{count:,} documents, {len(report['clusters'])} topics, {share:.0%} tagged")
        client.indices.forcemerge(index=index, request_timeout=600)
        seconds = bare(client, url, f"{index}-bare", share, typical_tags(client, index))
        client.indices.delete(index=f"{index}-bare")  # its merges would slow what follows
        print(f"  bare       {seconds:6.1f} s")
        show("first run", first, f"{seconds / first.seconds:.2f} of bare's speed")
        show("rerun", measured(command, url, prefix))
        show("--new-only", measured([*command, "--new-only"], url, prefix))
        for number in range(1, nights + 1):
            load(client, index, islice(documents, arrivals))
            night = measured(command, url, prefix)
            new = sum(change["kind"] == "new" for change in json.loads(night.output)["changes"])
            part = night.seconds / first.seconds
            show(f"night {number}", night, f"{part:.2f} of the first run, {new} new topics")
        if dask:
            spread = on_dask(url, f"{index}-dask", prefix)
            show("on Dask", spread, f"{seconds / spread.seconds:.2f} of bare's speed")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--documents", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--nights", type=int, default=4, help="each adds a hundredth")
    parser.add_argument("--dask", action="store_true", help="repeat the first run on Dask")
    options = parser.parse_args()
    with server(options.url) as url:
        for count in options.documents:
            measure(url, options.sets, count, options.nights, options.dask)
