"""The Louvain method, on graphs whose communities are known."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from unbury.core.topic_set.modularity import contracted, louvain


def planted(seed):
    draw = np.random.default_rng(seed)
    truth = draw.permutation(np.arange(120) % 6)
    chance = np.where(truth[:, None] == truth, 0.6, 0.01)
    edges = np.triu((draw.random(chance.shape) < chance) * draw.uniform(0.5, 1, chance.shape))
    return csr_array(edges + edges.T), truth


@pytest.mark.parametrize("seed", range(5))
def test_planted_communities_are_found(seed):
    edges, truth = planted(seed)
    found = louvain(edges, 1)
    assert ((found[:, None] == found) == (truth[:, None] == truth)).all()


@pytest.mark.parametrize("resolution", [0.01, 1, 8])
def test_no_two_communities_would_gain_by_joining(resolution):
    edges, _ = planted(0)
    between = contracted(edges, louvain(edges, resolution)).toarray()
    degrees = between.sum(axis=1)
    gains = between - resolution * np.outer(degrees, degrees) / degrees.sum()
    assert np.triu(gains, 1).max() <= 1e-6
