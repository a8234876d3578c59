"""`unbury run --all --tag-documents` beside a bare scan with bulk updates, and its peak memory.

The documents are 40-word passages of the 20newsgroups posts. The bare job works on a clone of
the index, with as many slices at once as unbury has workers, and updates as many documents.
"""

import json
import os
import random
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from tempfile import mkdtemp

from distributed import Client
from indices import UNBURY, arguments, load, measured, read, scratch, server
from opensearchpy import OpenSearch, helpers

from unbury.opensearch.connection import connect

TAG_MAPPING = {"properties": {"ids": {"type": "keyword"}, "labels": {"type": "keyword"}}}
WORDS = 40
WORKERS = min(os.cpu_count() or 1, 8)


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


def bare_slice(url: str, index: str, share: float, number: int) -> None:
    client, draw = connect(url), random.Random(number)
    body = {"slice": {"id": number, "max": WORKERS}} if WORKERS > 1 else {}
    tags = {
        "clusters": {
            "ids": ["[job] a123456789", "[job] b123456789"],
            "labels": ["[job] some label", "[job] another"],
        }
    }
    updates = (
        {"_op_type": "update", "_index": index, "_id": hit["_id"], "doc": tags}
        for hit in helpers.scan(client, body, index=index, size=1000)
        if draw.random() < share
    )
    helpers.bulk(client, updates, chunk_size=1000)


def bare(client: OpenSearch, url: str, index: str, share: float) -> float:
    start = time.perf_counter()
    client.indices.put_mapping(index=index, body={"properties": {"clusters": TAG_MAPPING}})
    with ProcessPoolExecutor(WORKERS) as pool:
        list(pool.map(partial(bare_slice, url, index, share), range(WORKERS)))
    client.indices.refresh(index=index)
    return time.perf_counter() - start


@contextmanager
def dask_workers() -> Iterator[Client]:
    addresses = {"host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=WORKERS, threads_per_worker=1, **addresses) as client:
        yield client


def measure(url: str, sets: Path, count: int) -> None:
    client = connect(url)
    with scratch(client) as index:
        load(client, index, passages(sets, count), shards=WORKERS)
        client.indices.forcemerge(index=index, request_timeout=600)  # waits for the load's merges
        for copy in ("bare", "dask"):
            clone(client, index, f"{index}-{copy}")
        run = partial(measured, url=url, prefix=f"{index}-unbury")
        fit = run([UNBURY, "fit", index, "--save", space := Path(mkdtemp(), "space")])
        options = ["*", "--all", "--tag-documents", "--json"]
        first = run([UNBURY, "run", index, *options])
        report = json.loads(first.output)
        share = report["tags"]["tagged"] / count
        bare_seconds = bare(client, url, f"{index}-bare", share)
        with dask_workers() as dask:
            elsewhere = ["--scheduler", dask.scheduler.address, "--space", space]
            spread = run([UNBURY, "run", f"{index}-dask", *options, *elsewhere])
            worker_mb = max(dask.run(lambda: getrusage(RUSAGE_SELF).ru_maxrss).values()) / 1024
        again = run([UNBURY, "run", index, *options])
        idle = run([UNBURY, "run", index, *options, "--new-only"])
        shutil.rmtree(space.parent)

    def speed(seconds: float) -> str:
        return f"{count / seconds:8,.0f} docs/s  ratio {bare_seconds / seconds:.2f}"

    print(
        f"{count:,} documents, {len(report['clusters'])} topics, {share:.0%} tagged\n"
        f"  fit        {fit.seconds:8.1f} s  {fit.peak_mb:5.0f} MB\n"
        f"  bare       {speed(bare_seconds)}\n"
        f"  run --all  {speed(first.seconds)}  {first.peak_mb:5.0f} MB\n"
        f"  on Dask    {speed(spread.seconds)}  {max(spread.peak_mb, worker_mb):5.0f} MB\n"
        f"  rerun      {speed(again.seconds)}  {json.loads(again.output)['tags']}\n"
        f"  --new-only {idle.seconds:8.1f} s",
        flush=True,
    )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--documents", type=int, nargs="+", default=[100_000, 1_000_000])
    options = parser.parse_args()
    with server(options.url) as url:
        for count in options.documents:
            measure(url, options.sets, count)
