"""Prints the figures of docs/benchmarks.md for clusters' filters, on a real node, and `diverse`."""

import json
from collections import Counter
from pathlib import Path
from urllib.parse import quote

import numpy as np
from indices import arguments, load, read, scratch, server
from measures import Json
from opensearchpy import OpenSearch
from sets import fitted, unlabelled

import unbury

Way = tuple[unbury.Space, float]  # and the share of each list that is clustered


def judged(client: OpenSearch, index: str, task: Json, gold: Json, way: Way) -> list:
    """For each cluster: its precision, the filter's beyond the hits, and the filter's facts."""
    space, share = way
    hits = unlabelled(task["hits"][: int(share * len(task["hits"]))])
    hits = [hit | {"id": long_id(hit["id"])} for hit in hits]
    query = {"multi_match": {"query": task["query"], "fields": ["title", "text"], "type": "phrase"}}
    query = {"bool": {"should": [query, {"ids": {"values": [hit["id"] for hit in hits]}}]}}

    def selected(condition: Json) -> set[str]:
        body = {"query": {"bool": {"filter": [query, condition]}}, "size": 10_000, "_source": False}
        return {hit["_id"] for hit in client.search(index=index, body=body)["hits"]["hits"]}

    rest, rows = selected({"match_all": {}}) - {hit["id"] for hit in hits}, []
    for topic in unbury.cluster(hits, query=task["query"], space=space).clusters:
        name, inside = Counter(gold[key] for key in topic.ids).most_common(1)[0]
        found = selected(topic.filter)
        beyond = found & rest
        right = sum(gold[key] == name for key in beyond)
        expected = inside * len(rest) / len(hits)
        precisions = (inside / len(topic.ids), right / len(beyond)) if beyond else (np.nan,) * 2
        length = len(quote(json.dumps(topic.filter, separators=(",", ":"))))
        rows.append(
            (*precisions, min(right, expected), expected, len({*topic.ids} - found), length)
        )
    return rows


def long_id(key: str) -> str:
    """As long as those that OpenSearch makes."""
    return key.rjust(20, "_")


def filters(client: OpenSearch, sets: Path, name: str, share: float) -> float:
    tasks, space = fitted(sets, name)
    corpus = [each | {"id": long_id(each["id"])} for each in read(sets, name)]
    gold = {each["id"]: each["gold"][0] for each in corpus}
    with scratch(client) as index:
        load(client, index, corpus)
        rows = np.array(
            [row for task in tasks for row in judged(client, index, task, gold, (space, share))]
        )
    own, beyond, right, expected, *_ = np.nanmean(rows, axis=0)
    print(
        f"| {name} | {own:.2f} | {beyond:.2f} | {beyond / own:.2f} | {right / expected:.2f} "
        f"| {rows[:, 4].sum():.0f} | {np.median(rows[:, 5]):,.0f} | {rows[:, 5].max():,.0f} |",
        flush=True,
    )
    return beyond / own


def variety(sets: Path, name: str) -> None:
    """The subtopics and the relevant hits in `diverse`, over those in the engine's top ten."""
    tasks, space = fitted(sets, name)
    subtopics, relevant = [], []
    for task in tasks:
        hits = task["hits"]
        result = unbury.cluster(unlabelled(hits), query=task["query"], space=space)
        pages = [hits[rank - 1] for rank in result.diverse_ranks], hits[:10]
        subtopics.append([len({g for hit in page for g in hit["gold"]}) for page in pages])
        relevant.append([sum(bool(hit["gold"]) for hit in page) for page in pages])
    gains = (np.divide(*np.sum(counts, axis=0)) for counts in (subtopics, relevant))
    print("{}: subtopics {:.2f}, relevant hits {:.2f}".format(name, *gains), flush=True)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--filters", nargs="*", default=[], metavar="NAME", help="sets by BM25")
    parser.add_argument("--diverse", nargs="*", default=[], metavar="NAME")
    # Most lists hold every match, so some must be left to find.
    parser.add_argument("--share", type=float, default=0.6, help="of each list, to cluster")
    asked = parser.parse_args()
    if asked.filters:
        print("| | Cluster | Beyond | Kept | Reach | Members lost | Median URL | Longest |")
        with server(asked.url) as url:
            kept = [
                filters(OpenSearch(url, timeout=120), asked.sets, n, asked.share)
                for n in asked.filters
            ]
        print(f"Kept on average: {np.mean(kept):.2f}")
    for name in asked.diverse:
        variety(asked.sets, name)
