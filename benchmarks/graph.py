"""Times the top 15 pseudo-cliques beside igraph's listing of the maximal cliques.

    python benchmarks/graph.py SETS

SETS holds a folder for each collection, with a corpus.jsonl.gz of {title, text}. Our time includes
building the graph from its edges; igraph's does not.
"""

import gzip
import json
import sys
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import igraph
import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import NearestNeighbors

from unbury import pseudo_cliques

CORPORA = ("20newsgroups", "banking77", "stackoverflow")


def rows(sets: Path) -> list[tuple[str, float, float]]:
    """(name, our seconds, igraph's seconds) for each graph, under the paper's weights."""
    return [compare(*graph) for graph in graphs(sets)]


def compare(name: str, size: int, edges: np.ndarray) -> tuple[str, float, float]:
    weights = 1 / np.arange(1, size + 1) ** 2
    if not pseudo_cliques(edges, weights).finished:
        name += " (cut short)"
    peer = igraph.Graph(size, edges)
    return (
        f"pseudo_cliques, {name}: {size:,} vertices, {len(edges):,} edges",
        seconds(lambda: list(pseudo_cliques(edges, weights))),
        seconds(lambda: peer.maximal_cliques(min=2)),
    )


def graphs(sets: Path) -> Iterator[tuple[str, int, np.ndarray]]:
    for corpus in CORPORA:
        vectors = lsi_vectors(sets / corpus / "corpus.jsonl.gz")
        if corpus == CORPORA[0]:
            yield "the paper's size", 829, closest_pairs(vectors[:829], 798)
        index = NearestNeighbors(metric="cosine").fit(vectors)
        for delta in (0.95, 0.8):
            close = index.radius_neighbors_graph(radius=1 - delta)
            yield f"{corpus}, cosine {delta}", len(vectors), edges_of(close)
        near = index.kneighbors_graph(n_neighbors=12)
        yield f"{corpus}, mutual 12 nearest", len(vectors), edges_of(near.minimum(near.T))


def lsi_vectors(corpus: Path) -> np.ndarray:
    """Of a seeded sample of up to 10,000 documents, whose order stands for their ranks."""
    with gzip.open(corpus, "rt", encoding="utf-8") as lines:
        texts = ["{title} {text}".format_map(json.loads(line)) for line in lines]
    sample = [texts[place] for place in np.random.default_rng(0).permutation(len(texts))[:10_000]]
    terms = TfidfVectorizer(min_df=2, stop_words="english").fit_transform(sample)
    return TruncatedSVD(256, random_state=0).fit_transform(terms)


def closest_pairs(vectors: np.ndarray, count: int) -> np.ndarray:
    pairs = np.triu_indices(len(vectors), 1)
    return np.transpose(pairs)[np.argsort(-cosine_similarity(vectors)[pairs])[:count]]


def edges_of(matrix: sparse.csr_matrix) -> np.ndarray:
    return np.column_stack(sparse.triu(matrix, 1).nonzero())


def seconds(call: Callable[[], object]) -> float:
    timer = timeit.Timer(call)
    number, _ = timer.autorange()
    return min(timer.repeat(3, number)) / number


if __name__ == "__main__":
    for name, ours, peer in rows(Path(sys.argv[1])):
        print(f"{name:80} {ours * 1e3:9.2f} ms {peer * 1e3:9.2f} ms {peer / ours:7.1f}×")
