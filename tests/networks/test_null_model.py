"""The null model keeps the degrees, and draws every wiring that has them equally often."""

from collections import Counter
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from samples import from_networkx, labelled_edges, networks, on_every_shape, seeds
from scipy.stats import chisquare

import netfray
from netfray import Network
from netfray.networks.null_model import _is_only_wiring, _shuffled


def degrees(edges, nodes, directed):
    ends = np.reshape(edges, (-1, 2)).astype(int)
    counted = ends.T if directed else [ends.ravel()]
    return tuple(tuple(np.bincount(column, minlength=nodes)) for column in counted)


def as_set(edges, directed):
    return frozenset(tuple(edge if directed else sorted(edge)) for edge in np.asarray(edges).tolist())


def possible_pairs(nodes, directed):
    return list(permutations(range(nodes), 2) if directed else combinations(range(nodes), 2))


@given(net=networks(), seed=seeds)
@on_every_shape(seed=1)
def test_degrees_and_self_loops_stay(net, seed):
    random = netfray.null_model(net, seed)
    assert degrees(random.edges, net.num_nodes, net.directed) == degrees(net.edges, net.num_nodes, net.directed)
    assert random.loops.tolist() == net.loops.tolist()
    assert random.directed == net.directed
    assert np.array_equal(random.edges, netfray.null_model(net, seed).edges)


@pytest.mark.parametrize(
    ("edges", "directed"),
    [
        ([(0, 1), (0, 2), (0, 3), (1, 2), (3, 4), (4, 5)], False),
        ([(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (1, 3), (1, 5), (2, 3), (2, 4), (4, 5)], False),
        ([(0, 1), (1, 2), (2, 0)], True),
        ([(0, 1), (1, 2), (2, 0), (3, 0), (3, 1), (3, 2)], True),
        ([(0, 1), (0, 2), (1, 2), (2, 3), (3, 0), (4, 0)], True),
        ([(0, 1), (0, 2), (1, 0), (1, 2), (2, 3), (3, 0), (3, 1)], True),
    ],
    ids=["sparse", "dense", "triangle", "anchored triangle", "directed", "dense directed"],
)
def test_every_wiring_is_equally_likely(edges, directed):
    nodes = np.max(edges) + 1
    wanted = degrees(edges, nodes, directed)
    candidates = combinations(possible_pairs(nodes, directed), len(edges))
    wirings = {frozenset(other) for other in candidates if degrees(other, nodes, directed) == wanted}
    rng = np.random.default_rng(1)
    drawn = Counter(as_set(_shuffled(np.array(edges), directed, rng), directed) for _ in range(100 * len(wirings)))
    assert len(wirings) > 1 and set(drawn) == wirings
    assert chisquare(list(drawn.values())).pvalue > 0.001


@pytest.mark.parametrize(("nodes", "directed"), [(5, False), (4, True)])
def test_a_network_is_left_as_it_is_only_if_no_other_has_its_degrees(nodes, directed):
    pairs = possible_pairs(nodes, directed)
    wirings = [np.array(edges) for size in range(1, len(pairs) + 1) for edges in combinations(pairs, size)]
    counts = Counter(degrees(edges, nodes, directed) for edges in wirings)
    for edges in wirings:
        assert _is_only_wiring(edges, directed) == (counts[degrees(edges, nodes, directed)] == 1)


@pytest.mark.parametrize("directed", [False, True])
def test_a_two_mode_network_keeps_its_sides_and_is_uniform(directed):
    edges = [(0, 3), (0, 4), (1, 3), (5, 2), (4, 1)]
    sides = pd.DataFrame({"side": ["row"] * 3 + ["column"] * 3})
    net = Network.from_edges(edges, directed=directed, node_attributes=sides)
    crossing = [(a, b) for a, b in possible_pairs(6, directed) if (a < 3) != (b < 3)]
    wanted = degrees(edges, 6, directed)
    wirings = {frozenset(other) for other in combinations(crossing, 5) if degrees(other, 6, directed) == wanted}
    drawn = Counter(as_set(netfray.null_model(net, seed).edges, directed) for seed in range(200))
    assert len(wirings) > 1 and set(drawn) == wirings
    assert chisquare(list(drawn.values())).pvalue > 0.001


@pytest.mark.parametrize(("within", "between"), [(0.05, 0), (0.9, 0.05), (1, 0.9)])
def test_planted_groups_are_forgotten_at_any_density(within, between):
    net = from_networkx(nx.planted_partition_graph(2, 150, within, between, seed=1))
    ends = netfray.null_model(net, seed=1).edges
    crossing = np.count_nonzero((ends[:, 0] < 150) != (ends[:, 1] < 150))
    density = net.num_edges / (300 * 299 / 2)
    spread = np.sqrt(net.num_edges * (1 - density)) / 2
    assert abs(crossing - density * 150**2) < 4 * spread


def test_nodes_keep_their_labels_attributes_and_roles_and_links_lose_theirs():
    graph = nx.les_miserables_graph()
    nx.set_node_attributes(graph, dict(graph.degree), "need")
    net = netfray.as_network(graph, demand="need", strength="weight")
    random = netfray.null_model(net, seed=1)
    pd.testing.assert_frame_equal(random.node_table, net.node_table)
    assert random.demand.tolist() == random.degrees.tolist()
    assert random.strengths is None
    assert list(random.edge_table) == ["source", "target"]


def test_the_order_in_which_networkx_got_its_nodes_changes_nothing():
    edges = list(nx.les_miserables_graph().edges)
    first, second = (netfray.null_model(nx.Graph(listed), seed=1) for listed in (edges, edges[::-1]))
    assert set(map(frozenset, labelled_edges(first))) == set(map(frozenset, labelled_edges(second)))
