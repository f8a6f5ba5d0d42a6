"""Betweenness by blocks and folded chains, checked against igraph on networks that are mostly chains."""

from itertools import pairwise
from unittest.mock import patch

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import from_networkx, seeds

from netfray import Network
from netfray.attacks.betweenness_boards import Betweenness, EdgeBetweenness
from netfray.networks.metrics import betweenness as exact
from netfray.networks.metrics import lanes
from netfray.networks.metrics.lengths import edge_of_entry, per_entry

# The tenths that a link may have. Their sums tie only despite rounding; igraph gets whole units, in which 1 is a zero.
TENTHS = {"steps": None, "ties": [1, 2, 3], "spread": range(1, 1000), "zeros": [0, *[1, 2] * 10]}
UNITS_PER_TENTH = 10**4
kinds = st.sampled_from(list(TENTHS))
folding_every_block = patch.multiple(exact, FEWEST_NODES_TO_FOLD=4, MOST_LEFT_BY_FOLDING=1)


def random_pairs(rng, nodes):
    return rng.integers(nodes, size=(2 * nodes, 2))


def parallel_pairs(rng, nodes):
    return np.tile([0, 1], (nodes + 1, 1))


def lattice(rng, nodes):
    return np.array(igraph.Graph.Lattice([round(nodes**0.5) + 1] * 2, circular=bool(rng.integers(2))).get_edgelist())


def ring(rng, nodes):
    return np.column_stack([np.arange(nodes), np.roll(np.arange(nodes), 1)])


def tree_of(block):
    """Small blocks, each of which shares one node with those before it."""

    def skeleton(rng, nodes):
        pairs = np.array([[0, 1]])
        while pairs.max() < nodes:
            new_pairs = block(rng, rng.integers(1, 5))
            pairs = np.vstack([pairs, np.where(new_pairs == 0, rng.choice(pairs.ravel()), new_pairs + pairs.max())])
        return pairs

    return skeleton


SKELETONS = [random_pairs, parallel_pairs, lattice, ring, tree_of(ring), tree_of(random_pairs)]


def subdivided(pairs, inner_nodes, leaves, rng):
    """Each pair, be it a loop or repeated, becomes a chain. Then leaves are added, which give its nodes weights."""
    edges, nodes = [], pairs.max() + 1
    for first, last in pairs:
        inner = range(nodes, nodes + rng.choice(inner_nodes))
        edges.extend(pairwise([first, *inner, last]))
        nodes += len(inner)
    edges.extend((rng.integers(leaf), leaf) for leaf in range(nodes, nodes + leaves))
    return Network.from_edges(rng.permutation(nodes + leaves)[np.array(edges)], nodes + leaves)


def with_tenths(net, kind, rng):
    if TENTHS[kind] is None:
        return net
    table = pd.DataFrame({"km": rng.choice(TENTHS[kind], net.num_edges) / 10})
    return Network.from_edges(net.edges, net.num_nodes, edge_attributes=table).with_roles(length="km")


@st.composite
def roads(draw, most_junctions):
    rng = np.random.default_rng(draw(seeds))
    pairs = draw(st.sampled_from(SKELETONS))(rng, draw(st.integers(1, most_junctions)))
    inner_nodes = draw(st.sampled_from([[2], [3], [0, 1, 2, 3], [0, 2, 5, 11]]))
    return with_tenths(subdivided(pairs, inner_nodes, draw(st.sampled_from([0, 3, 20])), rng), draw(kinds), rng)


def igraph_scores(net, of_links, is_edge_left=slice(None)):
    graph = igraph.Graph(net.num_nodes, net.edges[is_edge_left].tolist())
    units = None if net.lengths is None else np.maximum(1, np.round(net.lengths[is_edge_left] * 10) * UNITS_PER_TENTH)
    return 2 * np.array((graph.edge_betweenness if of_links else graph.betweenness)(weights=units))


def assert_right_scores(net):
    """With no absolute tolerance, so that a score of zero must be exactly that."""
    lengths = per_entry(net, net.lengths)
    node_scores = exact.betweenness(net.successors, False, lengths=lengths)
    np.testing.assert_allclose(node_scores, igraph_scores(net, of_links=False), rtol=1e-10)
    flows = exact.betweenness(net.successors, False, of_links=True, lengths=lengths)
    np.testing.assert_allclose(np.bincount(edge_of_entry(net), flows), igraph_scores(net, of_links=True), rtol=1e-10)


@settings(max_examples=200)
@given(net=roads(70))
def test_folded_blocks_have_the_scores_of_their_nodes_and_links(net):
    with folding_every_block:
        assert_right_scores(net)


@pytest.mark.parametrize("of_links", [False, True])
@settings(max_examples=40)
@given(net=roads(10), seed=seeds)
def test_the_scores_are_right_after_every_removal(of_links, net, seed):
    """The highest score and a random one go in turn."""
    rng, board = np.random.default_rng(seed), EdgeBetweenness(net) if of_links else Betweenness(net)
    is_left, removed = np.ones(len(board.scores), bool), None
    while is_left.any():
        with folding_every_block:
            board.rescore(removed, None)
        if of_links:
            expected = igraph_scores(net, of_links, is_left)
        else:
            expected = igraph_scores(net, of_links, is_left[net.edges].all(axis=1))[is_left]
        np.testing.assert_allclose(board.scores[is_left], expected, rtol=1e-10)
        removed = np.array([board.scores.argmax() if is_left.sum() % 2 else rng.choice(np.flatnonzero(is_left))])
        is_left[removed] = False


@pytest.mark.parametrize("kind", ["steps", "ties"])
def test_a_road_network_is_folded_unasked_and_in_many_calls(kind, monkeypatch):
    rng = np.random.default_rng(1)
    net = with_tenths(subdivided(lattice(rng, 64), range(12), 50, rng), kind, rng)
    monkeypatch.setattr(lanes, "WORK_PER_CALL", 1)
    with patch.object(exact, "fold", wraps=exact.fold) as fold:
        assert_right_scores(net)
    assert fold.called


@pytest.mark.parametrize(("nodes", "score"), [(100_001, 50_000 * 49_999), (100_000, 49_999**2)])
def test_all_nodes_of_a_long_ring_have_the_score_of_the_closed_form(nodes, score):
    net = Network.from_edges(ring(None, nodes))
    np.testing.assert_allclose(exact.betweenness(net.successors, False), score, rtol=1e-12)


def test_a_chain_of_cliques_is_searched_clique_by_clique():
    net = from_networkx(nx.barbell_graph(30, 5))
    blocks, _ = exact.split_into_blocks(*net.successors, False)
    assert np.diff(blocks.bounds).tolist() == [30, 30]
    assert sorted(blocks.weights) == [*[1] * 58, 36, 36]
    assert_right_scores(net)


def test_the_work_of_a_pass_knows_trees_blocks_and_chains():
    def searching_work(graph):
        net = from_networkx(graph)
        preparing = exact.VISITS_TO_PREPARE * (net.num_nodes + net.num_edges)
        return exact.pass_work(net.successors, net.directed).sum() - preparing

    assert searching_work(nx.balanced_tree(3, 5)) == searching_work(nx.empty_graph(3)) == 0
    assert searching_work(nx.barbell_graph(10, 5)) == 2 * 10 * (10 + 45)
    assert searching_work(nx.cycle_graph(1000)) == 1 * (1 + 1)
    assert searching_work(nx.disjoint_union_all([nx.cycle_graph(10, nx.DiGraph)] * 3)) == 3 * 10 * (10 + 10)
