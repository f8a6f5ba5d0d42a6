import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from samples import networks, on_every_shape, seeds, to_networkx

import netfray
from netfray.attacks.sampled.budget import betweenness_within
from netfray.attacks.sampled.rounds import Resolution
from netfray.attacks.sampled.run import sampled_run
from netfray.networks.metrics.dependencies import add_dependencies, new_scratch

AMPLE = Resolution(sweeps=1e6, least_work=0.0)


def assert_is_a_betweenness_attack(graph, order, weight=None):
    assert sorted(order) == sorted(graph)
    for node in order:
        scores = nx.betweenness_centrality(graph, normalized=False, weight=weight)
        assert scores[node] == pytest.approx(max(scores.values()), rel=1e-6)
        graph.remove_node(node)


@on_every_shape(seed=0)
@given(net=networks(25), seed=seeds)
def test_with_ample_work_each_removal_has_the_highest_betweenness(net, seed):
    assert_is_a_betweenness_attack(to_networkx(net), sampled_run(net, AMPLE, np.random.default_rng(seed)).order)


@given(net=networks(20), seed=seeds)
def test_and_so_it_has_along_lengths(net, seed):
    graph, rng = to_networkx(net), np.random.default_rng(seed)
    nx.set_edge_attributes(graph, {edge: float(rng.integers(1, 4)) for edge in graph.edges}, "km")
    if graph.number_of_edges():
        weighted = netfray.as_network(graph, length="km")
        assert_is_a_betweenness_attack(graph, weighted.labels[sampled_run(weighted, AMPLE, rng).order], "km")


@on_every_shape(seed=0)
@given(net=networks(200), seed=seeds)
def test_with_next_to_no_work_it_still_orders_all_nodes(net, seed):
    run = sampled_run(net, Resolution(sweeps=1e-6, least_work=0.0), np.random.default_rng(seed))
    assert sorted(run.order) == list(range(net.num_nodes))
    assert (run.carried > 0).all() and ((run.agreement > 0) & (run.agreement < 1.01)).all()


def test_more_shortest_paths_than_a_float_holds_are_shared_out_evenly():
    """A chain of 1,100 diamonds has 2^1100 paths from end to end. Its joints lie on all paths that pass them."""
    joints = 3 * np.arange(1100)
    edges = np.concatenate([np.column_stack([joints + a, joints + b]) for a, b in [(0, 1), (0, 2), (1, 3), (2, 3)]])
    lists, totals = netfray.Network.from_edges(edges).successors, np.zeros(3301)
    add_dependencies(*lists, None, 0, new_scratch(3301, len(lists.targets)), np.inf, totals)
    distances = np.arange(3301) // 3 * 2 + (np.arange(3301) % 3 > 0)
    for joint in (300, 3150):
        assert totals[joint] == pytest.approx((distances[joint] / distances[joint + 1 :]).sum())


@pytest.mark.parametrize(
    "graph",
    [
        nx.random_geometric_graph(1500, 0.04, seed=1),
        nx.powerlaw_cluster_graph(800, 2, 0.3, seed=1),
        nx.gnm_random_graph(500, 1500, seed=1, directed=True),
    ],
)
def test_a_twentieth_of_a_second_comes_close_to_the_exact_attack(graph):
    net = netfray.as_network(graph)
    order, is_exact = betweenness_within(net, seconds=0.05, exact_seconds=0, seed=1)
    assert (
        not is_exact and pytest.approx(netfray.summary(net, "betweenness").R, rel=0.1) == netfray.summary(net, order).R
    )


def test_the_attack_is_exact_if_that_fits_the_time():
    net = netfray.read("bundled:polbooks")
    order, is_exact = betweenness_within(net, seconds=0.1, exact_seconds=1, seed=3)
    assert is_exact and order.tolist() == netfray.removal_order(net, "betweenness", seed=3).tolist()
