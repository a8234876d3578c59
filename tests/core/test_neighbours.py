"""The approximate search for nearest neighbours, against comparing all pairs."""

import numpy as np
import pytest

import unbury
from unbury.core.topic_set.calibration import fit_encoder
from unbury.core.topic_set.neighbours import Graph
from unbury.core.topic_set.reading import Reader
from unbury.core.topic_set.sample import Sample
from unbury.demo.documents import docstrings


@pytest.fixture(scope="module")
def points():
    """Of real text, since the search is easy where topics do not overlap."""
    documents = [*docstrings().values()][:3000]
    space = unbury.fit(documents, language="english")
    reader = Reader.fit(documents, space, ["title", "text"], None, unbury.Settings())
    sample = Sample(documents, reader)
    return sample.points(fit_encoder(sample, ""))


@pytest.mark.parametrize(("documents", "least"), [(800, 0.999), (3000, 0.95)])
def test_the_graph_has_nearly_all_of_the_five_nearest_neighbours(points, documents, least):
    graph = Graph.of(points, np.arange(documents))
    vectors = points.vectors.unit(graph.documents)
    cosines = vectors.dot(vectors) * (vectors.dot_words(vectors) > 0)
    np.fill_diagonal(cosines, 0)
    fifth = np.partition(cosines, -5, axis=1)[:, [-5]]
    found = np.take_along_axis(cosines, graph.numbers[:, :5], axis=1)
    recall = np.mean(found >= fifth - 1e-5)  # any of several equally near ones will do
    print(f"recall {recall:.3f} among {len(graph.documents)}")
    assert len(graph.documents) > 0.8 * documents
    assert recall >= least
