"""The methods that keep attacks quick on hubs, dense cores, long chains and many small components."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import from_networkx, networks, on_every_shape, seeds
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.stats import chisquare

import netfray
from netfray import Network
from netfray.attacks import degree_product, influence, rescoring
from netfray.attacks.control import drivers_along
from netfray.attacks.leaderboard import Leaderboard
from netfray.attacks.orders import Options, plan_attack, run_seeds
from netfray.networks.metrics.bands import Band
from netfray.networks.metrics.centrality import leading_eigenpairs


@given(items=st.integers(1, 60), seed=seeds)
def test_a_leaderboard_answers_as_a_scan_of_all_scores(items, seed):
    rng = np.random.default_rng(seed)
    scores = rng.integers(-1, 5, items).astype(float)
    leaders = Leaderboard(scores)
    for _ in range(20):
        threshold, skip = rng.integers(10) / 2, int(rng.integers(3))
        expected = np.flatnonzero(scores >= threshold).tolist()
        assert leaders.highest() == max(0, scores.max())
        assert leaders.items_from(threshold).tolist() == expected
        assert leaders.items_from(threshold, skip, most=2).tolist() == expected[skip : skip + 2]
        changed = rng.choice(items, rng.integers(min(3, items) + 1), replace=False)
        scores[changed] = rng.integers(-1, 5, len(changed))
        leaders.update(changed, scores[changed])


def test_batches_drawn_from_the_leaderboard_take_the_highest_with_uniform_ties(monkeypatch):
    monkeypatch.setattr(rescoring, "LEAST_ITEMS_TO_DRAW", 0)
    monkeypatch.setattr(rescoring, "SORTED_PER_DRAW", 0)
    net = from_networkx(nx.disjoint_union_all([nx.star_graph(3)] + [nx.star_graph(2)] * 3))
    orders = plan_attack(net, "pagerank", Options(batch=3))(run_seeds(0, 300))
    assert (np.sort(orders) == np.arange(13)).all() and (orders[:, 0] == 0).all()
    counts = Counter(map(tuple, orders[:, 1:4].tolist()))
    assert {frozenset(centres) for centres in counts} == {frozenset([4, 7, 10])} and len(counts) == 6
    assert chisquare(list(counts.values())).pvalue > 1e-4


def highest_products(edges, left):
    degrees = np.bincount(edges[left].ravel())
    products = degrees[edges[left]].prod(axis=1)
    return np.array(left)[products == products.max()].tolist()


def orders_by_owners(net, runs, seed):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(degree_product, "SQUARED_DEGREES", -np.inf)
        return plan_attack(net, "edge_degree", Options())(run_seeds(seed, runs)).tolist()


@settings(max_examples=40)
@on_every_shape(seed=1)
@given(net=networks(), seed=seeds)
def test_edges_that_wait_with_their_owners_go_by_highest_degree_product(net, seed):
    [order] = orders_by_owners(net, 1, seed)
    assert sorted(order) == list(range(net.num_edges))
    for step, edge in enumerate(order):
        assert edge in highest_products(net.edges, order[step:])


@pytest.mark.parametrize(
    "graph",
    [nx.disjoint_union(nx.star_graph(4), nx.cycle_graph(3)), nx.complete_graph(4), nx.lollipop_graph(4, 2)],
)
def test_edges_that_wait_with_their_owners_break_every_tie_uniformly(graph):
    net, chances = from_networkx(graph), {(): 1.0}
    for _ in range(4):
        longer = {}
        for start, chance in chances.items():
            ties = highest_products(net.edges, [edge for edge in range(net.num_edges) if edge not in start])
            longer |= {(*start, edge): chance / len(ties) for edge in ties}
        chances = longer
    counts = Counter(tuple(order[:4]) for order in orders_by_owners(net, 5000, seed=0))
    assert set(counts) <= set(chances)
    assert chisquare([counts[start] for start in chances], 5000 * np.array([*chances.values()])).pvalue > 1e-4


def test_the_degree_product_takes_a_star_whose_squared_degrees_sum_to_over_1e12():
    leaves = np.arange(1, 1_100_001)
    order = netfray.removal_order(Network.from_edges(np.column_stack([0 * leaves, leaves])), "edge_degree")
    assert (np.sort(order) == leaves - 1).all()


@settings(max_examples=30)
@given(nodes=st.integers(30, 80), density=st.sampled_from([0.25, 0.5, 0.9]), seed=seeds)
def test_collective_influence_is_the_same_from_the_table_as_from_walks(nodes, density, seed):
    graph = nx.gnp_random_graph(nodes, density, seed)
    graph.add_edges_from([(0, "leaf"), (1, "stem"), ("stem", "tip")])
    net = from_networkx(graph)
    from_table = netfray.removal_order(net, "collective_influence", seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(influence, "MOST_TABLE_NODES", 0)
        assert netfray.removal_order(net, "collective_influence", seed).tolist() == from_table.tolist()


def caterpillar(length, seed):
    graph = nx.path_graph(length)
    graph.add_edges_from((node, -1 - node) for node in np.random.default_rng(seed).choice(length, length // 3))
    return graph


@pytest.mark.parametrize(
    "graph",
    [nx.path_graph(300), nx.cycle_graph(301), nx.ladder_graph(200), caterpillar(400, 1), nx.barbell_graph(5, 400)],
)
def test_a_band_gives_a_leading_eigenvector(graph):
    net = from_networkx(graph)
    radius, vector = Band.if_narrow(net.neighbours).leading_eigenpair()
    assert radius == pytest.approx(np.linalg.eigvalsh(net.matrix().toarray())[-1], rel=1e-12)
    assert net.matrix() @ vector == pytest.approx(radius * vector, abs=1e-11) and vector.max() == 1


@pytest.mark.parametrize("sides", [(50_000, 1), (1_000, 5), (150, 150)])
def test_the_eigenvector_of_a_long_or_wide_lattice_is_a_product_of_sine_arches(sides):
    net = from_networkx(nx.grid_2d_graph(*sides))
    radii, vector = leading_eigenpairs(net.neighbours, np.array([0, net.num_nodes]), np.ones(net.num_nodes))
    arches = np.outer(*(np.sin(np.pi * np.arange(1, side + 1) / (side + 1)) for side in sides)).ravel()
    assert radii[0] == pytest.approx(sum(2 * np.cos(np.pi / (side + 1)) for side in sides), rel=1e-12)
    np.testing.assert_allclose(vector, arches / arches.max(), atol=1e-7)


@pytest.mark.parametrize("edges_per_node", [3, 5, 12])
@pytest.mark.parametrize("lowest_degrees_first", [False, True])
def test_matchings_in_a_dense_core_are_scipys(edges_per_node, lowest_degrees_first):
    net = netfray.generate("er", 3000, edges_per_node, directed=True, seed=1)
    order = np.argsort(net.degrees) if lowest_degrees_first else np.random.default_rng(1).permutation(3000)
    drivers, matrix = drivers_along(net, order, of_edges=False), net.matrix()[order][:, order]
    for step in range(0, 3000, 97):
        assert drivers[step] == max(1, np.count_nonzero(maximum_bipartite_matching(matrix[step:, step:]) < 0))
