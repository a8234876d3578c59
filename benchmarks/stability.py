"""How many clusters keep their ID and label: on a rerun, after a tenth of the documents is
replaced, and after a refit. Each set's own queries run as tagging jobs."""

import random
from collections import Counter
from pathlib import Path

from indices import arguments, load, read, scratch, server
from opensearchpy import OpenSearch, helpers

from unbury.opensearch.collection import open_collection
from unbury.opensearch.connection import connect
from unbury.opensearch.store.indices import Store
from unbury.workflows.jobs.job import Job
from unbury.workflows.run import run_job
from unbury.workflows.spaces import Recipe, fit_and_store

SETS = ("20newsgroups", "stackoverflow", "banking77", "10kgnad")
LARGE = 5


def measure(client: OpenSearch, sets: Path, name: str) -> dict[str, Counter[str]]:
    corpus = read(sets, name)
    random.Random(0).shuffle(corpus)
    tenth = len(corpus) // 11
    with scratch(client) as index:
        store = Store(client, f"{index}-unbury")
        queries = [task["query"] for task in read(sets, name, "tasks")]
        jobs = [Job(index, query, tag_documents=True) for query in queries]

        def replace_a_tenth() -> None:
            old = corpus[tenth : 2 * tenth]
            helpers.bulk(
                client, ({"_op_type": "delete", "_index": index, "_id": d["id"]} for d in old)
            )
            load(client, index, corpus[:tenth])

        def run() -> dict[tuple[str, str], dict]:
            reports = (run_job(store, job).to_dict() for job in jobs)
            return {
                (r["job"], cluster["id"]): cluster for r in reports for cluster in r["clusters"]
            }

        load(client, index, corpus[tenth:])
        before, tallies = run(), {}
        for step, change in {
            "rerun": lambda: None,
            "10% replaced": replace_a_tenth,
            "refit": lambda: fit_and_store(store, Recipe(open_collection(client, index))),
        }.items():
            change()
            after = run()
            tallies[step] = tally(before, after)
            before = after
    return tallies


def tally(before: dict, after: dict) -> Counter[str]:
    counts = Counter[str]()
    for key, old in before.items():
        new, large = after.get(key), old["size"] >= LARGE
        counts.update(all=1, large=large, kept=bool(new), large_kept=large and bool(new))
        if new:
            shared = len(set(old["ids"]) & set(new["ids"]))
            counts.update(label=new["label"] == old["label"], shared=shared / old["size"])
    return counts


def row(name: str, step: str, counts: Counter[str]) -> str:
    pairs = (("kept", "all"), ("large_kept", "large"), ("label", "kept"), ("shared", "kept"))
    shares = "".join(f"{counts[part] / counts[whole]:14.1%}" for part, whole in pairs)
    return f"{name:15}{step:14}{counts['all']:9}{shares}"


if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    heads = ("IDs kept", f"of {LARGE}+ hits", "labels kept", "members kept")
    print(f"{'':29}{'clusters':>9}" + "".join(f"{head:>14}" for head in heads))
    totals: dict[str, Counter[str]] = {}
    with server(options.url) as url:
        for name in SETS:
            for step, counts in measure(connect(url), options.sets, name).items():
                totals.setdefault(step, Counter()).update(counts)
                print(row(name, step, counts), flush=True)
    for step, counts in totals.items():
        print(row("all", step, counts))
