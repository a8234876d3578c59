"""Whole `unbury` processes beside the least that the same work could cost. Medians, in turns."""

import json
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from indices import UNBURY, Measured, arguments, load, measured, read, scratch, server
from opensearchpy import OpenSearch

from unbury.opensearch.connection import connect

Row = tuple[str, float, float]  # what, our seconds, bare seconds
Launch = Callable[[list[object]], Measured]

BROAD_QUERY = "how to in a with the of and from for"
_BARE = """
import os, sys
from opensearchpy import OpenSearch, helpers
client, (index, words, size, updates) = OpenSearch(os.environ["OPENSEARCH_URL"]), sys.argv[1:]
query = {"multi_match": {"query": words, "fields": ["title", "text"], "type": "most_fields"}}
hits = client.search(index=index, body={"query": query, "size": int(size)})["hits"]["hits"]
if int(updates):
    field = {"properties": {"ids": {"type": "keyword"}, "labels": {"type": "keyword"}}}
    client.indices.put_mapping(index=index, body={"properties": {"clusters": field}})
    tags = {"clusters": {"ids": ["[job] 0123456789"], "labels": ["[job] some label"]}}
    actions = [{"_op_type": "update", "_index": index, "_id": h["_id"], "doc": tags} for h in hits]
    helpers.bulk(client, actions[: int(updates)], chunk_size=1000)
    client.indices.refresh(index=index)
"""


def rows(url: str, sets: Path) -> list[Row]:
    client = connect(url)
    with scratch(client) as name:
        launch = partial(measured, url=url, prefix=f"{name}-unbury")
        load(client, posts := f"{name}-posts", read(sets, "20newsgroups"))
        launch([UNBURY, "fit", posts])
        libraries = [sys.executable, "-c", "import numpy, typer"]
        bare_search = [sys.executable, "-c", f"import numpy, scipy.sparse{_BARE}"]
        pairs = {
            "unbury --help": ([UNBURY, "--help"], libraries),
            "import unbury": ([sys.executable, "-c", "import unbury"], libraries),
            "unbury search, 200 posts": (
                [UNBURY, "search", posts, "power"],
                [*bare_search, posts, "power", 200, 0],
            ),
        }
        return [
            *((what, *_in_turns(launch, *pair)) for what, pair in pairs.items()),
            _tagging(client, launch, f"{name}-titles", sets),
            _many_jobs(launch, posts, sets),
        ]


def _in_turns(
    launch: Launch, ours: list[object], bare: list[object], times: int = 9
) -> list[float]:
    turns = [(launch(ours).seconds, launch(bare).seconds) for _ in range(times + 1)]
    return [median(side) for side in zip(*turns[1:], strict=True)]


def _tagging(client: OpenSearch, launch: Launch, index: str, sets: Path) -> Row:
    """Each side starts from a freshly loaded index, and the space is stored beforehand."""
    titles, ours, bare, turn = read(sets, "stackoverflow"), [], [], count()

    def reload() -> None:
        client.indices.delete(index=index, ignore_unavailable=True)
        load(client, index, titles)

    reload()
    launch([UNBURY, "fit", index])
    for _ in range(5):
        reload()
        command = [UNBURY, "run", index, BROAD_QUERY, "--size", 10_000, "--tag-documents", "--json"]
        ours.append(launch([*command, "--job", f"turn{next(turn)}"]))
        report = json.loads(ours[-1].output)
        assert report["hits"] == 10_000
        reload()
        updates = report["tags"]["tagged"]
        bare.append(launch([sys.executable, "-c", _BARE, index, BROAD_QUERY, 10_000, updates]))
    seconds = (median(each.seconds for each in side) for side in (ours, bare))
    return "unbury run --tag-documents, 10,000 hits", *seconds


def _many_jobs(launch: Launch, index: str, sets: Path) -> Row:
    posts = read(sets, "20newsgroups")
    words = Counter(word for post in posts for word in set(post["text"].lower().split()))
    queries = [word for word, _ in words.most_common() if word.isalpha()][300:500]
    with TemporaryDirectory() as folder:
        file = Path(folder, "jobs.toml")
        file.write_text(f'[[job]]\nindex = "{index}"\nqueries = {json.dumps(queries)}\n')
        command = [UNBURY, "run", "--jobs", file]
        return "200 jobs, beside one worker", *_in_turns(
            launch, command, [*command, "--workers", 1], 1
        )


if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    with server(options.url) as url:
        print(f"{'':42}{'unbury':>9}{'bare':>9}{'ratio':>7}")
        for what, ours, bare in rows(url, options.sets):
            print(f"{what:42}{ours:8.2f}s{bare:8.2f}s{ours / bare:7.2f}")
