"""Scores along lengths and strengths, checked against NetworkX in exact arithmetic after every removal."""

from fractions import Fraction

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import networks, on_every_shape, seeds

import netfray
from netfray import Network
from netfray.attacks import rescoring
from netfray.attacks.betweenness_boards import Betweenness, EdgeBetweenness
from netfray.attacks.orders import Options, plan_attack, run_seeds
from netfray.attacks.rough import rough_betweenness_orders
from netfray.networks.metrics import lanes
from netfray.networks.metrics.betweenness import betweenness
from netfray.networks.metrics.dijkstra import distances_from
from netfray.networks.metrics.lengths import per_entry
from netfray.networks.metrics.structure import betweenness_share, efficiency, path_length
from netfray.networks.ties import levels

# Each kind of network: its role, and the tenths that a link may have. Sums of tenths tie only despite rounding.
KINDS = {
    "steps": (None, [10]),
    "ties": ("length", [1, 2, 3]),
    "zeros": ("length", [0, 0, 1, 2, 3]),
    "spread": ("length", range(1, 10_000)),
    "strengths": ("strength", [1, 2, 3, 6]),
}
kinds = st.sampled_from(list(KINDS))
# NetworkX adds integers exactly. In units this small every length is whole, and 1 can stand for a length of zero.
UNITS_PER_LENGTH = 10**6 * 27720


def weighted(net, kind, seed, parallel=True):
    """The network with random values on its links, and some of them doubled."""
    rng, (role, tenths) = np.random.default_rng(seed), KINDS[kind]
    ends = net.edges.repeat(rng.choice([1, 1, 1, 2] if parallel and seed % 2 else [1], net.num_edges), axis=0)
    table = pd.DataFrame({"tenths": rng.choice(tenths, len(ends))}).assign(value=lambda table: table.tenths / 10)
    net = Network.from_edges(ends, net.num_nodes, net.directed, ids=range(len(ends)), edge_attributes=table)
    return net.with_roles(**{role: "value"}) if role else net


def twin(net, nodes=None, links=None):
    """What survives, with each edge's `length`, its length in whole `units`, its `strength` and its links' `values`."""
    graph = nx.empty_graph(range(net.num_nodes) if nodes is None else nodes, nx.DiGraph if net.directed else nx.Graph)
    tenths = net.edge_table.tenths.tolist()
    for link in range(net.num_links) if links is None else links:
        source, target = net.links[link].tolist()
        if source in graph and target in graph:
            graph.add_edge(source, target)
            graph[source][target].setdefault("values", {})[link] = Fraction(tenths[link], 10)
    for *_, edge in graph.edges(data=True):
        values = edge["values"].values()
        length = 1 / sum(values) if net.roles.strength else min(values)
        edge["length"], edge["units"] = float(length), max(1, int(length * UNITS_PER_LENGTH))
        edge["strength"] = float(sum(values)) if net.roles.strength else 1
    return graph


def plain_betweenness(graph):
    factor = 1 if graph.is_directed() else 2
    scores = nx.betweenness_centrality(graph, weight="units", normalized=False)
    return {node: factor * score for node, score in scores.items()}


def plain_closeness(graph):
    return {node: score * (len(graph) - 1) for node, score in nx.closeness_centrality(graph, distance="length").items()}


def follow(board, seed):
    """Score the intact network and then remove random items, one or two at a time. Yield those that are left."""
    rng = np.random.default_rng(seed)
    left = rng.permutation(len(board.scores))
    board.rescore(None, None)
    while len(left):
        assert np.flatnonzero(board.scores != rescoring.REMOVED).tolist() == sorted(left)
        yield left.tolist()
        removed, left = np.split(left, [rng.integers(1, 3)])
        board.rescore(removed, None)


@pytest.mark.parametrize(("board", "plain"), [(Betweenness, plain_betweenness), (rescoring.Closeness, plain_closeness)])
@settings(max_examples=40)
@on_every_shape(kind="zeros", seed=1)
@given(net=networks(), kind=kinds, seed=seeds)
def test_the_scores_of_nodes_are_right_after_every_removal(board, plain, net, kind, seed):
    net = weighted(net, kind, seed)
    board = board(net)
    for left in follow(board, seed):
        assert dict(zip(left, board.scores[left], strict=True)) == pytest.approx(plain(twin(net, left)))


@settings(max_examples=40)
@given(net=networks(16), kind=kinds, seed=seeds)
def test_links_share_the_betweenness_of_their_edge_after_every_removal(net, kind, seed):
    net = weighted(net, kind, seed)
    board = EdgeBetweenness(net)
    for left in follow(board, seed):
        graph, expected = twin(net, links=left), {}
        for edge, score in nx.edge_betweenness_centrality(graph, weight="units", normalized=False).items():
            claims = values = graph.edges[edge]["values"]
            if not net.roles.strength:
                claims = {link: int(value == min(values.values())) for link, value in values.items()}
            for link, claim in claims.items():
                expected[link] = (1 if net.directed else 2) * score * claim / sum(claims.values())
        assert dict(zip(left, board.scores[left], strict=True)) == pytest.approx(expected)


@settings(max_examples=15)
@given(net=networks(20), kind=st.sampled_from(["strengths", "ties"]), seed=seeds)
def test_pagerank_follows_strengths_and_not_lengths(net, kind, seed):
    net = weighted(net, kind, seed)
    board = rescoring.PageRank(net)
    for left in follow(board, seed):
        ranks = board.scores[left] + 1
        expected = nx.pagerank(twin(net, left), weight="strength", tol=1e-12, max_iter=1000)
        assert dict(zip(left, ranks / ranks.sum(), strict=True)) == pytest.approx(expected)


@settings(max_examples=30)
@given(net=networks(120), kind=kinds, seed=seeds)
def test_betweenness_from_some_sources_and_from_the_others_adds_up(net, kind, seed):
    net = weighted(net, kind, seed)
    halves = np.array_split(np.random.default_rng(seed).permutation(net.num_nodes), 2)
    parts = [betweenness(net.successors, net.directed, half, lengths=per_entry(net, net.lengths)) for half in halves]
    assert dict(enumerate(sum(parts))) == pytest.approx(plain_betweenness(twin(net)))


def test_work_that_is_split_into_many_calls_gives_the_same_scores(monkeypatch):
    net = weighted(Network.from_edges(list(nx.gnm_random_graph(150, 300, seed=1).edges)), "zeros", seed=1)
    whole = [*betweenness_share(net, net.lengths), efficiency(net), path_length(net)]
    monkeypatch.setattr(lanes, "WORK_PER_CALL", 1)
    assert [*betweenness_share(net, net.lengths), efficiency(net), path_length(net)] == pytest.approx(whole)


def distances_in(graph):
    rows = nx.all_pairs_dijkstra_path_length(graph, weight="length")
    return np.array([distance for source, row in rows for target, distance in row.items() if target != source])


@on_every_shape(kind="zeros", seed=1)
@given(net=networks(80), kind=kinds, seed=seeds)
def test_efficiency_and_path_length_follow_the_surviving_links(net, kind, seed):
    net, rng = weighted(net, kind, seed), np.random.default_rng(seed)
    distances = distances_in(twin(net))
    expected = distances.mean() if len(distances) else np.nan
    assert path_length(net, lengths=net.lengths) == pytest.approx(expected, nan_ok=True)

    stand_in_for_zero = min((value for value in net.edge_table.value if value), default=1)
    some_nodes, some_links = (np.flatnonzero(rng.random(count) < 0.8) for count in (net.num_nodes, net.num_links))
    for nodes, links in [(None, None), (some_nodes, None), (None, some_links), (some_nodes, some_links)]:
        graph = twin(net, nodes, links)
        total = sum(1 / (distance or stand_in_for_zero) for distance in distances_in(graph))
        assert efficiency(net, nodes, links) == pytest.approx(total / max(1, len(graph) * (len(graph) - 1)))


def with_lengths(edges, lengths):
    return Network.from_edges(edges, edge_attributes=pd.DataFrame({"km": lengths})).with_roles(length="km")


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_paths_tie_despite_rounding_but_not_despite_a_real_difference(scale):
    def share_of_the_middle(direct):
        net = with_lengths([(0, 1), (1, 2), (0, 2)], np.array([0.1, 0.2, direct]) * scale)
        return betweenness_share(net, net.lengths)[1]

    assert [share_of_the_middle(direct) for direct in (0.29999999, 0.3, 0.30000001)] == [0, 0.5, 1]


@pytest.mark.parametrize("length", [0, 1e-30])
def test_links_too_short_to_measure_are_counted_in_steps(length):
    """A lattice of such links is reached from one node, through two long ones."""
    lattice = list(nx.convert_node_labels_to_integers(nx.grid_2d_graph(7, 7)).edges)
    net = with_lengths([*lattice, (0, 49), (48, 49)], [length] * len(lattice) + [5, 5])
    graph = nx.Graph(lattice)
    graph.add_weighted_edges_from([(0, 49, 1000), (48, 49, 1000)])
    expected = nx.betweenness_centrality_subset(graph.to_directed(), [49], graph, weight="weight")
    scores = betweenness(net.successors, False, np.array([49]), lengths=per_entry(net, net.lengths))
    assert dict(enumerate(scores)) == pytest.approx(expected)


@given(net=networks(80), kind=st.sampled_from(["zeros", "spread"]), seed=seeds)
def test_dijkstra_agrees_with_networkx(net, kind, seed):
    net = weighted(net, kind, seed)
    expected = nx.single_source_dijkstra_path_length(twin(net), 0, weight="length")
    distances = distances_from(*net.successors, per_entry(net, net.lengths), 0)
    assert distances == pytest.approx([expected.get(node, np.inf) for node in range(net.num_nodes)])


def test_a_network_on_which_corrections_keep_coming_is_solved_by_dijkstra_instead():
    """Each step along the chain gives the hub, and through it all nodes, a shorter path."""
    chain, hub = 600, 600
    edges = [(node, node + 1) for node in range(chain - 1)] + [(node, hub) for node in range(chain)]
    net = with_lengths(edges, [1] * (chain - 1) + [2 * (chain - node) for node in range(chain)])
    graph = igraph.Graph(net.edges.tolist(), edge_attrs={"km": net.lengths})
    scores = betweenness(net.successors, False, lengths=per_entry(net, net.lengths))
    assert scores == pytest.approx(2 * np.array(graph.betweenness(weights="km")))
    assert path_length(net, lengths=net.lengths) == pytest.approx(graph.average_path_length(weights="km"))


def test_the_public_functions_follow_the_lengths():
    wheel = nx.wheel_graph(12)
    nx.set_edge_attributes(wheel, {edge: 100 if 0 in edge else 1 for edge in wheel.edges}, "km")
    plain, net = netfray.as_network(wheel), netfray.as_network(wheel, length="km")
    for by in ("betweenness", "closeness"):
        assert netfray.removal_order(plain, by)[0] == 0 != netfray.removal_order(net, by)[0]
    assert 0 not in net.links[netfray.removal_order(net, "edge_betweenness")[0]]
    pair = with_lengths([(0, 1), (1, 2)], [4, 1])
    assert netfray.curve(pair, [2], "efficiency", points=[0, 1 / 3]) == pytest.approx([(1 / 4 + 1 + 1 / 5) / 3, 1 / 4])


def test_the_rough_attack_follows_lengths_only_if_it_is_given_them():
    """The wheel's hub is on most paths by steps, and on none by length."""
    edges = list(nx.wheel_graph(12).edges)
    net = with_lengths(edges, [100 if 0 in edge else 1 for edge in edges])
    assert rough_betweenness_orders(net, 1, np.random.default_rng(0))[0, 0] == 0
    assert rough_betweenness_orders(net, 1, np.random.default_rng(0), net.lengths)[0, 0] != 0


def strength_orders(net, strengths, runs):
    table = pd.DataFrame({"flow": strengths})
    net = Network.from_edges(net.edges, net.num_nodes, net.directed, edge_attributes=table).with_roles(strength="flow")
    return plan_attack(net, "strength", Options())(run_seeds(0, runs))


@on_every_shape(seed=1)
@given(net=networks(), seed=seeds)
def test_the_attack_by_strength_takes_the_strongest_however_wide_the_range(net, seed):
    strengths = np.random.default_rng(seed).choice([1e-20, 3e-20, 0.1, 0.2, 0.3, 1e20], net.num_edges)
    graph = nx.empty_graph(net.num_nodes, nx.DiGraph)
    graph.add_weighted_edges_from(zip(*net.edges.T, strengths, strict=True))
    for node in strength_orders(net, strengths, runs=1)[0]:
        scores = dict(graph.degree(weight="weight"))
        assert scores[node] >= max(scores.values()) * (1 - 2e-9)
        graph.remove_node(node)


def test_strengths_tie_despite_rounding():
    net = Network.from_edges([(0, 1), (0, 2), (3, 4)])
    firsts = np.bincount(strength_orders(net, np.array([0.1, 0.2, 0.3]), runs=900)[:, 0])
    assert firsts.tolist() == pytest.approx([300, 0, 0, 300, 300], rel=0.15)


def test_negative_and_infinite_scores_tie_like_others():
    scores = np.array([np.inf, np.inf, 0.1 + 0.2, 0.3, 0, -0.3, -0.1 - 0.2, -1, -np.inf, -np.inf])
    assert levels(scores).tolist() == [0, 0, 1, 1, 2, 3, 3, 4, 5, 5]
