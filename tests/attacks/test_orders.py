from collections import Counter

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from samples import from_networkx, networks, on_every_shape, seeds, to_networkx
from scipy.stats import chisquare

import netfray
from netfray import InputError
from netfray.attacks.orders import ATTACKS, Options, plan_attack, run_seeds


def eigenvector(graph):
    graph, radii, vectors = graph.to_undirected(), {}, {}
    for part in map(list, nx.connected_components(graph)):
        values, columns = np.linalg.eigh(nx.to_numpy_array(graph, part))
        for node, entry in zip(part, abs(columns[:, -1]) / abs(columns[:, -1]).max(), strict=True):
            radii[node], vectors[node] = values[-1], entry
    return {node: vectors[node] * (radii[node] > max(radii.values()) - 1e-9) for node in graph}


def influence(graph):
    graph = graph.to_undirected()
    return {
        node: (graph.degree(node) - 1)
        * sum(graph.degree(far) - 1 for far in nx.descendants_at_distance(graph, node, 2))
        for node in graph
    }


PLAIN_SCORES = {
    "degree": lambda graph: dict(graph.degree),
    "in_degree": lambda graph: dict(graph.to_directed().in_degree),
    "out_degree": lambda graph: dict(graph.to_directed().out_degree),
    "betweenness": nx.betweenness_centrality,
    "closeness": nx.closeness_centrality,
    "pagerank": lambda graph: nx.pagerank(graph, tol=1e-13, max_iter=1000),
    "eigenvector": eigenvector,
    "core": lambda graph: nx.core_number(graph.to_undirected()),
    "collective_influence": influence,
    "edge_degree": lambda graph: {(u, v): graph.degree(u) * graph.degree(v) for u, v in graph.edges},
    "edge_betweenness": nx.edge_betweenness_centrality,
}
ATTACKS_BY_STRENGTH = {"strength", "edge_strongest", "edge_weakest"}


def assert_takes_the_highest(net, by, order, batch):
    """Each batch must come in falling order of the scores at its start, ahead of all that it leaves."""
    graph, of_edges = to_networkx(net), ATTACKS[by].of_edges
    assert sorted(order) == list(range(net.num_edges if of_edges else net.num_nodes))
    items = [tuple(net.edges[row]) for row in order] if of_edges else list(order)
    for first in range(0, len(items), batch):
        scores, taken = PLAIN_SCORES[by](graph), items[first : first + batch]
        highest = sorted(scores.values(), reverse=True)[:batch]
        assert [scores[item] for item in taken] == pytest.approx(highest, abs=1e-8)
        graph.remove_edges_from(taken) if of_edges else graph.remove_nodes_from(taken)


@pytest.mark.parametrize("by", PLAIN_SCORES)
@settings(max_examples=25)
@on_every_shape(seed=1)
@given(net=networks(), seed=seeds)
def test_an_attack_always_takes_a_highest_score(by, net, seed):
    assert_takes_the_highest(net, by, netfray.removal_order(net, by, seed), batch=1)
    assert_takes_the_highest(net, by, netfray.removal_order(net, by, seed, recalculate=False), batch=10**6)
    if "batch" in ATTACKS[by].approximations:
        assert_takes_the_highest(net, by, netfray.removal_order(net, by, seed, batch=4), batch=4)


def test_betweenness_picks_a_true_maximum_at_each_step_on_a_large_lattice(monkeypatch):
    """Its corners have more than 2**64 shortest paths, and its first passes are split into several calls."""
    monkeypatch.setattr("netfray.networks.metrics.lanes.WORK_PER_CALL", 5_000_000)
    graph = igraph.Graph.Lattice([40, 40], circular=False)
    order = netfray.removal_order(netfray.Network.from_edges(graph.get_edgelist()), "betweenness", seed=1)
    scores = np.array(graph.betweenness())
    for node in order:
        assert scores[node] >= scores.max() * (1 - 2e-9)
        touched = sorted(graph.subcomponent(node))
        graph.delete_edges(graph.incident(node))
        scores[touched] = graph.induced_subgraph(touched).betweenness()


def test_eigenvector_centrality_settles_on_a_long_chain():
    """The eigenvector of a path is a sine arch."""
    order = netfray.removal_order(nx.path_graph(2001), "eigenvector", recalculate=False)
    assert abs(order - 1000).tolist() == [(position + 1) // 2 for position in range(2001)]


@pytest.mark.parametrize("by", ATTACKS)
@pytest.mark.parametrize("recalculate", [True, False])
def test_ties_are_broken_uniformly(by, recalculate):
    cycle = nx.cycle_graph(7)
    nx.set_edge_attributes(cycle, 1, "weight")
    ring = netfray.as_network(cycle, strength="weight" if by in ATTACKS_BY_STRENGTH else None)
    orders = plan_attack(ring, by, Options(recalculate))(run_seeds(0, 700))
    for position in (0, 3, 6):
        assert chisquare(np.bincount(orders[:, position], minlength=7)).pvalue > 1e-4


def test_a_later_tie_is_uniform_too():
    """Once the hub is gone, its former neighbours 1 and 2 tie with 5 and 6."""
    net = from_networkx(nx.Graph([(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (5, 6)]))
    seconds = Counter(plan_attack(net, "degree", Options())(run_seeds(0, 2000))[:, 1].tolist())
    assert set(seconds) == {1, 2, 5, 6}
    assert chisquare(list(seconds.values())).pvalue > 1e-4


@pytest.mark.parametrize("by", ["betweenness", "edge_betweenness"])
def test_sampled_sources_come_close_to_the_exact_attack(by):
    net = netfray.generate("ba", 200, 2, seed=1)
    exact, sampled = netfray.removal_order(net, by), netfray.removal_order(net, by, sources=60)
    assert sorted(sampled) == sorted(exact)
    assert sampled[:30].tolist() != exact[:30].tolist()
    assert pytest.approx(netfray.summary(net, by).R, rel=0.1) == netfray.summary(net, by, sources=60).R


def test_an_attack_that_would_take_days_is_refused_with_the_alternatives():
    net = netfray.generate("er", 100_000, 4)
    with pytest.raises(InputError, match=r"limited to .*batch=.*sources="):
        netfray.removal_order(net, "betweenness")
    assert len(netfray.removal_order(net, "betweenness", sources=8, batch=20_000)) == 100_000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"by": "degre"}, "choose from random, degree"),
        ({"by": "degree", "batch": 5}, "always exact"),
        ({"by": "betweenness", "batch": 0}, "at least 1"),
        ({"by": "betweenness", "sources": 0}, "at least 1"),
        ({"seed": -1}, "at least 0"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        netfray.removal_order(from_networkx(nx.path_graph(3)), **arguments)
