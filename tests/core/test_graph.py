import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest

from unbury import InputError, pseudo_cliques

TAUS = [0.2, 0.3, 0.5, 0.6, 2 / 3, 0.75, 0.8, 0.9, 1.0]


def maximal_cliques(edges, size):
    """Every clique is grown, with no cleverness. Those that cannot grow are maximal."""
    neighbours = [set() for _ in range(size)]
    for a, b in edges:
        neighbours[a].add(b)
        neighbours[b].add(a)
    stack = [((vertex,), neighbours[vertex]) for vertex in range(size) if neighbours[vertex]]
    while stack:
        clique, common = stack.pop()
        if not common:
            yield frozenset(clique)
        stack += [((*clique, v), common & neighbours[v]) for v in common if v > clique[-1]]


def by_the_definitions(edges, weights, tau):
    """Tries every class of maximal cliques. Adding a clique never raises a class's overlap."""
    classes = set()  # a class matters only by its union, its core and its largest clique
    for clique in maximal_cliques(edges, len(weights)):
        grown = {
            (union | clique, core & clique, max(most, len(clique))) for union, core, most in classes
        }
        classes |= {each for each in grown if len(each[1]) / each[2] >= tau}
        classes.add((clique, clique, len(clique)))
    cores = {}
    for union, core, _ in sorted(classes, key=lambda each: (-len(each[1]), sorted(each[1]))):
        cores.setdefault(union, tuple(sorted(core)))
    maximal = []
    for union in sorted(cores, key=len, reverse=True):
        if not any(union < other for other in maximal):
            maximal.append(union)
    found = [(tuple(sorted(union)), cores[union]) for union in maximal]
    weighed = [(members, core, sum_in_order(weights, members)) for members, core in found]
    return sorted(weighed, key=lambda each: (-each[2], each[0]))


def sum_in_order(weights, members):
    return np.cumsum([float(weights[vertex]) for vertex in members])[-1]


def random_edges(rng, size, density):
    return [pair for pair in combinations(range(size), 2) if rng.random() < density]


def random_weights(rng, size):
    return rng.choice(
        [
            [1 / rank**2 for rank in range(1, size + 1)],
            [rng.random() for _ in range(size)],
            [rng.randrange(3) for _ in range(size)],  # ties and zeros
            [1] * size,
            list(range(size)),  # the best come last
        ]
    )


def cliques_to_edges(*cliques):
    return [pair for clique in cliques for pair in combinations(clique, 2)]


def assert_exact(edges, weights, tau):
    expected = by_the_definitions(edges, weights, tau)
    for top in (1, 2, 3, 15, 10**12):
        found = pseudo_cliques(edges, weights, tau=tau, top=top)
        assert found.finished
        assert [(f.members, f.core, f.weight) for f in found] == expected[:top], (
            edges,
            weights,
            top,
        )


@pytest.mark.parametrize("tau", TAUS)
def test_equals_the_definitions_on_small_graphs(tau):
    rng = random.Random(tau)
    for _ in range(400):
        size = rng.randint(0, 12)
        assert_exact(random_edges(rng, size, rng.random()), random_weights(rng, size), tau)


@pytest.mark.parametrize("tau", TAUS)
def test_equals_the_definitions_on_overlapping_groups(tau):
    rng = random.Random(tau)
    for _ in range(15):
        size = rng.randint(20, 50)
        groups = [rng.sample(range(size), rng.randint(3, 9)) for _ in range(rng.randint(3, 8))]
        edges = [edge for edge in cliques_to_edges(*groups) if rng.random() < 0.93]
        assert_exact(edges, random_weights(rng, size), tau)


@pytest.mark.parametrize("size", [63, 64, 65, 130])
def test_equals_the_definitions_where_a_neighbourhood_spans_words(size):
    rng = random.Random(size)
    for tau in (0.8, 1):
        hubs = rng.sample(range(size), 3)
        edges = [(hub, vertex) for hub in hubs for vertex in range(size) if vertex != hub]
        edges += random_edges(rng, size, 0.04)
        assert_exact(edges, random_weights(rng, size), tau)


def test_the_papers_example():
    first, second = (11, 382, 797, 798, 826), (382, 416, 797, 798, 826)
    edges = cliques_to_edges(first, second)
    weights = [0] + [1 / rank**2 for rank in range(1, 830)]
    [joined] = pseudo_cliques(edges, weights, tau=0.8)
    assert joined.members == (11, 382, 416, 797, 798, 826)
    assert joined.core == (382, 797, 798, 826)
    assert joined.weight == pytest.approx(sum(1 / rank**2 for rank in joined.members))
    assert [each.members for each in pseudo_cliques(edges, weights, tau=1)] == [first, second]


def test_a_valid_pseudo_clique_need_not_be_maximal():
    edges = cliques_to_edges((0, 1, 2), (0, 1, 3), (0, 4, 5))
    [found] = pseudo_cliques(edges, [1] * 6, tau=0.3)
    assert (found.members, found.core) == ((0, 1, 2, 3, 4, 5), (0,))


def test_an_overlap_of_exactly_tau_counts():
    [found] = pseudo_cliques(cliques_to_edges((0, 1, 2, 3), (0, 1, 2, 4)), [1] * 5, tau=0.75)
    assert found.core == (0, 1, 2)


def test_what_was_pruned_returns_when_a_later_find_swallows_the_leaders():
    spokes = [(leaf, 12) for leaf in range(10)]  # each leads until the hub joins them
    found = pseudo_cliques([*spokes, (10, 11)], [5] * 10 + [1] * 3, tau=0.5, top=2)
    assert [each.members for each in found] == [(*range(10), 12), (10, 11)]


def test_light_cores_are_pruned():
    edges = random_edges(random.Random(0), 200, 0.1)
    weights = 1 / np.arange(1, 201) ** 2
    few, every = (pseudo_cliques(edges, weights, top=top) for top in (3, 10**6))
    assert few == every[:3]
    assert every.pruned == 0 < few.pruned <= few.examined < every.examined


def test_groups_are_the_disjoint_ones_by_weight():
    rng = random.Random(1)
    found = pseudo_cliques(random_edges(rng, 60, 0.2), [rng.random() for _ in range(60)], top=60)
    expected = np.full(60, -1)
    for each in found:
        if (expected[list(each.members)] < 0).all():
            expected[list(each.members)] = expected.max() + 1
    assert expected.max() > 3
    assert found.groups.tolist() == expected.tolist()


def test_the_form_of_the_edges_does_not_matter():
    edges = random_edges(random.Random(2), 30, 0.4)
    array = np.array(edges)
    expected = pseudo_cliques(edges, range(30))
    assert len(expected) == 15
    for form in (
        iter(edges),
        set(edges),
        array.astype(np.uint8),
        np.asfortranarray(array),
        array[::-1, ::-1],
        edges + [(b, a) for a, b in edges] + [(3, 3)],
    ):
        assert pseudo_cliques(form, np.arange(30, dtype=np.float32)) == expected
    assert pickle.loads(pickle.dumps(expected))[-1] == expected[14]


def test_lone_vertices_are_not_reported():
    assert pseudo_cliques([], []) == pseudo_cliques([(1, 1)], [1, 1]) == []


@pytest.mark.parametrize("budget", [1, 3_000, 300_000])
@pytest.mark.parametrize("top", [15, 10**9])
def test_a_dense_graph_is_cut_short_repeatably(budget, top):
    edges = random_edges(random.Random(3), 150, 0.9)
    found, again = (pseudo_cliques(edges, [1] * 150, top=top, budget=budget) for _ in range(2))
    assert not found.finished
    assert found == again
    assert found or budget == 1
    linked = set(edges)
    for each in found[:15]:
        pairs = {(min(a, b), max(a, b)) for a in each.core for b in each.members if a != b}
        assert pairs <= linked


def test_many_duplicates_are_one_clique_at_little_cost():
    found = pseudo_cliques(np.transpose(np.triu_indices(1000, 1)), np.ones(1000))
    assert found.finished
    assert [each.core for each in found] == [tuple(range(1000))]


def test_a_large_sparse_graph_with_a_hub():
    size = 200_000
    edges = [(vertex, vertex + 1) for vertex in range(size - 1)] + [(0, v) for v in range(5000)]
    found = pseudo_cliques(edges, np.ones(size), top=2)
    assert found.finished
    assert [each.members for each in found] == [(0, 1, 2), (0, 2, 3)]


def test_threads_do_not_disturb_each_other():
    graphs = [np.array(random_edges(random.Random(seed), 80, 0.4)) for seed in range(8)]

    def search(edges):
        return pseudo_cliques(edges, np.ones(80))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(search, graphs)) == list(map(search, graphs))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"edges": [(0, 1), (1, 3)]}, r"edge \(1, 3\).* 3 weights"),
        ({"edges": [(-1, 1)]}, r"edge \(-1, 1\)"),
        ({"edges": [(0, 2**32)]}, "no weight"),
        ({"edges": [(0, 2**70)]}, "pairs of vertex numbers"),
        ({"edges": [(0, 1.5)]}, "pairs of vertex numbers"),
        ({"edges": [(0, 1, 2)]}, "pairs of vertex numbers"),
        ({"edges": [(0, 1), (2,)]}, "pairs of vertex numbers"),
        ({"edges": [("a", "b")]}, "pairs of vertex numbers"),
        ({"edges": None}, "pairs of vertex numbers"),
        ({"weights": [1, -2, 1]}, "vertex 1 has -2"),
        ({"weights": [1, 1, float("nan")]}, "vertex 2 has nan"),
        ({"weights": [float("inf"), 1, 1]}, "vertex 0 has inf"),
        ({"weights": [1e308] * 3}, "too large"),
        ({"weights": [1, None, 1]}, "must be numbers"),
        ({"weights": {0: 5, 1: 5}}, "must be numbers"),
        ({"weights": 3}, "must be numbers"),
        ({"tau": 0}, "tau must be"),
        ({"tau": 1.1}, "tau must be"),
        ({"tau": float("nan")}, "tau must be"),
        ({"tau": "0.8"}, "tau must be"),
        ({"top": 0}, "top must be"),
        ({"top": 1.5}, "top must be"),
        ({"budget": -1}, "budget must be"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(InputError, match=message):
        pseudo_cliques(**{"edges": [(0, 1)], "weights": [1, 1, 1], **change})
