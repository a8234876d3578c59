"""What the benchmarks against a server share: the server, scratch indices, and corpora."""

import argparse
import gzip
import json
import os
import subprocess
import sys
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opensearchpy import OpenSearch, helpers

from unbury.demo.node import throwaway_node

UNBURY = str(Path(sys.executable).with_name("unbury"))
_MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\0{time.perf_counter() - start} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}")
sys.exit(status != 0)
"""


def arguments(description: str | None, sets: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    if sets:
        parser.add_argument("sets", type=Path, help="a folder with SET/corpus.jsonl.gz")
    parser.add_argument("--url", help="a server to use; by default a throw-away node is started")
    return parser


def server(url: str | None) -> Any:
    return nullcontext(url) if url else throwaway_node()


@contextmanager
def scratch(client: OpenSearch) -> Iterator[str]:
    """A fresh name. Indices that start with it are deleted afterwards."""
    name = f"bench{uuid.uuid4().hex[:8]}"
    try:
        yield name
    finally:
        for index in client.indices.get_settings(index=f"{name}*", expand_wildcards="all"):
            client.indices.delete(index=index)


def read(sets: Path, name: str, part: str = "corpus") -> list[dict[str, Any]]:
    with gzip.open(sets / name / f"{part}.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def load(
    client: OpenSearch, index: str, documents: Iterable[dict[str, Any]], shards: int = 1
) -> None:
    if not client.indices.exists(index=index):
        text = {"type": "text"}
        settings = {"number_of_shards": shards, "number_of_replicas": 0}
        mappings = {"properties": {"title": text, "text": text}}
        client.indices.create(index=index, body={"settings": settings, "mappings": mappings})
    actions = (
        {
            "_index": index,
            "_id": document["id"],
            "title": document["title"],
            "text": document["text"],
        }
        for document in documents
    )
    helpers.bulk(client, actions, chunk_size=5000)
    client.indices.refresh(index=index)


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float  # with its workers
    peak_mb: float  # of the largest process
    output: bytes


def measured(command: Sequence[object], url: str, prefix: str) -> Measured:
    """Runs a whole process, which finds the server and our prefix in its environment."""
    environment = os.environ | {"OPENSEARCH_URL": url, "UNBURY_PREFIX": prefix}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled once
    # Through a small parent, since a child's peak starts at the size of the process that forks it.
    wrapped = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)]
    done = subprocess.run(wrapped, env=environment, stdout=subprocess.PIPE, check=True)
    output, _, figures = done.stdout.rpartition(b"\0")
    seconds, cpu, peak = map(float, figures.split())
    megabytes = peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return Measured(seconds, cpu, megabytes, output)
