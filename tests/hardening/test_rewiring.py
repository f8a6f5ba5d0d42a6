"""Swaps are legal at every step, they help, and on a small network they are the best."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import from_networkx, networks, on_every_shape, seeds, to_networkx

import netfray
from netfray import InputError, Network, compute
from netfray.attacks.orders import ATTACKS, run_seeds
from netfray.hardening.changes import Swaps
from netfray.hardening.rewiring import choose_swaps
from netfray.hardening.rewiring.contests import mean_gains
from netfray.hardening.rewiring.drivers import Leaves, estimated_drivers
from netfray.hardening.rewiring.onion import layered
from netfray.hardening.rewiring.opponent import Opponent
from netfray.hardening.rewiring.options import legal_swaps
from netfray.hardening.rewiring.route import swaps_between
from netfray.hardening.rewiring.scoring import score
from netfray.hardening.rewiring.wiring import Wiring, links_by_row, network_of
from netfray.hardening.threat import Threat

DEGREE = Threat(against="degree")


def free(net):
    return np.zeros(net.num_links, bool)


def swapped(graph, a, b, c, d):
    """The graph after a swap, or None if that is not legal."""
    if len({a, b, c, d}) < 4 or not (graph.has_edge(a, b) and graph.has_edge(c, d)):
        return None
    if graph.has_edge(a, d) or graph.has_edge(c, b):
        return None
    new = graph.copy()
    new.remove_edges_from([(a, b), (c, d)])
    new.add_edges_from([(a, d), (c, b)])
    weak = new.to_undirected(as_view=True)
    return new if nx.has_path(weak, a, b) and nx.has_path(weak, c, d) else None


def one_swap_away(graph):
    for (a, b), (c, d) in combinations(graph.edges, 2):
        for second in [(c, d)] if graph.is_directed() else [(c, d), (d, c)]:
            if (new := swapped(graph, a, b, *second)) is not None:
                yield new


def edge_set(graph):
    return frozenset(edge if graph.is_directed() else tuple(sorted(edge)) for edge in graph.edges)


def replayed(net, swaps):
    graph = to_networkx(net)
    for swap in swaps.tolist():
        graph = swapped(graph, *swap)
        assert graph is not None, swap
    return graph


def with_supply(net, seed=0):
    rng = np.random.default_rng(seed)
    supply = np.where(rng.random(net.num_nodes) < 0.2, 6.0, 0)
    table = pd.DataFrame({"need": rng.uniform(0.5, 2, net.num_nodes), "give": supply})
    return Network.from_edges(net.edges, net.num_nodes, net.directed, node_attributes=table).with_roles(
        demand="need", supply="give"
    )


def mean_score(threat, net, runs=50):
    return threat.sign * threat.scores(net, threat.orders(net, run_seeds(99, 1 if threat.is_search else runs))).mean()


@settings(max_examples=25)
@given(net=networks(12))
def test_the_legal_swaps_are_those_that_networkx_finds(net):
    swaps = legal_swaps(Wiring.of(net, free(net)), np.random.default_rng(0), most=10_000)
    found = [edge_set(replayed(net, swap)) for swap in swaps[:, None]]
    assert sorted(map(sorted, found)) == sorted(sorted(edge_set(new)) for new in one_swap_away(to_networkx(net)))


@settings(max_examples=30)
@given(net=networks(), count=st.sampled_from([1, 3, 20, None]), seed=seeds)
@on_every_shape(count=None, seed=1)
def test_every_swap_is_legal_in_its_turn_and_spares_the_pinned_links(net, count, seed):
    pinned = np.random.default_rng(seed).random(net.num_links) < 0.2
    try:
        swaps = choose_swaps(net, DEGREE, count, pinned, 0.01, seed)
    except InputError:
        kept = set(map(tuple, net.links[pinned].tolist()))
        assert not any(kept <= edge_set(new) for new in one_swap_away(to_networkx(net)))
        return
    replayed(net, swaps)
    assert count is None or len(swaps) <= count
    assert not pinned[Swaps(net, swaps).moved_links].any()


def test_a_two_mode_network_keeps_its_sides_and_parallel_links_stay():
    graph = nx.MultiGraph(nx.davis_southern_women_graph())
    doubled = list(graph.edges())[:10]
    graph.add_edges_from(doubled)
    plan = netfray.harden(graph, rewire="all", against="degree", effort=0.05)
    new = plan.network.to_networkx()
    assert len(plan.changes) > 5 and dict(new.degree) == dict(graph.degree)
    assert all(graph.nodes[a]["bipartite"] != graph.nodes[b]["bipartite"] for a, b in new.edges())
    assert all(new.number_of_edges(a, b) == 2 for a, b in doubled)


@pytest.mark.parametrize(
    ("graph", "pinned", "reason"),
    [
        (nx.path_graph(2), None, "takes two links"),
        (nx.star_graph(3000), None, "a link that is there already"),
        (nx.complete_graph(6), None, "a link that is there already"),
        (nx.Graph([(0, 1), (2, 3)]), None, "split a component"),
        (nx.cycle_graph(4), [(0, 1), (1, 2), (2, 3)], "fewer are free to move.*pinned"),
    ],
)
def test_no_possible_swap_gets_a_reason(graph, pinned, reason):
    with pytest.raises(InputError, match=f"no swap is possible: .*{reason}"):
        netfray.harden(graph, rewire=1, pinned=pinned)


@pytest.mark.parametrize("objective", ["largest_component", "pairs", "served"])
@pytest.mark.parametrize("against", ["random", "edge_random"])
@pytest.mark.parametrize("directed", [False, True])
def test_the_quick_gain_of_a_swap_under_fixed_orders_is_exact(objective, against, directed):
    net, threat = with_supply(netfray.generate("er", 30, 1.5, directed)), Threat(objective, against)
    rng, start = np.random.default_rng(0), Wiring.of(net, free(net))
    opponent = Opponent(net, threat, start, 1e6, rng)
    model, swaps = opponent.model(start, 1e6, runs=5), legal_swaps(start, rng, most=10)
    gains = mean_gains(start, model, opponent.tally(model), swaps, model.num_runs) / threat.targets(net)

    def exact(wiring):
        orders = model.runs.queues
        if threat.of_edges:
            orders = np.argsort(links_by_row(net, wiring))[orders]
        return threat.scores(network_of(net, wiring), orders).mean()

    assert gains.any()
    assert gains == pytest.approx([exact(start.after(swap)) - exact(start) for swap in swaps[:, None]], abs=1e-9)


@pytest.mark.parametrize("against", ["degree", "in_degree", "out_degree"])
def test_the_quick_degree_attack_has_the_mean_of_the_real_one(against):
    net, threat = netfray.generate("sf", 40, 2, directed=True), Threat("pairs", against)
    start = Wiring.of(net, free(net))
    opponent = Opponent(net, threat, start, 1e6, np.random.default_rng(0))
    model, wiring = opponent.model(start, 0, runs=4000), layered(start, 0.2, 1e5, 1)
    meter = opponent.tally(model).meter
    quick = np.array([score(wiring, model.runs, run, meter) for run in range(4000)]) / net.num_nodes
    real = mean_score(threat, network_of(net, wiring), runs=4000)
    assert quick.mean() == pytest.approx(real, abs=5 * quick.std() / 4000**0.5)


@pytest.mark.parametrize("directed", [False, True])
def test_leaf_removal_counts_the_drivers_of_a_tree(directed):
    for seed in range(10):
        net = netfray.generate("tree", 60, 59 / 60, directed, seed)
        losses = np.column_stack([net.edges, np.zeros(net.num_edges)]).astype(np.uint32)
        drivers = netfray.curve(net, [], "controllability")[0] * net.num_nodes
        assert estimated_drivers(Leaves.of(net), losses, 0, net.num_nodes) == pytest.approx(drivers)


@pytest.mark.parametrize(("family", "density"), [("ba", 2), ("tree", 0.99), ("er", 20)])
@pytest.mark.parametrize("directed", [False, True])
def test_the_route_reaches_its_goal_in_about_a_swap_for_each_link_that_differs(family, density, directed):
    net = netfray.generate(family, 100, density, directed)
    start = Wiring.of(net, free(net))
    goal = layered(start, 0.3, 2e6, 1)
    swaps = swaps_between(start, goal, np.random.default_rng(0))
    wanted = edge_set(to_networkx(network_of(net, goal)))
    assert edge_set(replayed(net, swaps)) == wanted
    allowance = 1.2 if family == "tree" else 1  # most swaps would split a tree, which forces detours
    assert len(swaps) < allowance * len(wanted - edge_set(to_networkx(net)))


def expected_r_under_degree_attack(graph):
    """Over all tie-breaks, times the squared number of nodes."""
    known = {frozenset(): 0}

    def area(nodes):
        if nodes not in known:
            degrees = {node: len(nodes.intersection(graph[node])) for node in nodes}
            rests = [nodes - {node} for node in nodes if degrees[node] == max(degrees.values())]
            known[nodes] = np.mean([largest(graph, rest) + area(rest) for rest in rests])
        return known[nodes]

    return area(frozenset(graph))


def worst_r(graph):
    """Over all orders, times the squared number of nodes."""
    known = {frozenset(): 0}

    def area(nodes):
        if nodes not in known:
            known[nodes] = largest(graph, nodes) + min(area(nodes - {node}) for node in nodes)
        return known[nodes]

    return area(frozenset(graph)) - largest(graph, frozenset(graph))


def largest(graph, nodes):
    return max(map(len, nx.connected_components(graph.subgraph(nodes))), default=0)


@pytest.mark.parametrize("count", [1, 2, None])
@pytest.mark.parametrize(("against", "judge"), [("degree", expected_r_under_degree_attack), ("search", worst_r)])
def test_a_small_network_gets_the_optimum(against, judge, count):
    graph = nx.Graph([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (4, 5), (4, 6), (5, 6), (0, 3)])
    reached, layer = [graph], [graph]
    for _ in range(count or 10):
        earlier = len(reached)
        for new in (new for old in layer for new in one_swap_away(old)):
            if not any(nx.is_isomorphic(new, known) for known in reached):
                reached.append(new)
        layer = reached[earlier:]
    net = from_networkx(graph)
    swaps = choose_swaps(net, Threat(against=against), count, free(net), 1, seed=1)
    assert judge(replayed(net, swaps)) == pytest.approx(max(map(judge, reached)))
    assert len(swaps)


@pytest.mark.parametrize(
    ("objective", "against", "directed", "count"),
    [
        ("largest_component", "degree", False, None),
        ("largest_component", "search", False, 10),
        ("largest_component", "edge_search", False, 10),
        ("pairs", "betweenness", True, 10),
        ("served", "random", False, None),
        ("served", "degree", True, 10),
        ("pairs", "search", False, None),
        ("controllability", "degree", True, 10),
        ("controllability", "edge_random", True, None),
        ("controllability", "random", False, 10),
    ],
)
def test_the_swaps_beat_both_the_network_and_as_many_random_swaps(objective, against, directed, count):
    net, threat = with_supply(netfray.generate("modular", 80, 1.5, directed)), Threat(objective, against)
    swaps = choose_swaps(net, threat, count, free(net), 0.1, seed=1)
    replayed(net, swaps)
    wiring, rng = Wiring.of(net, free(net)), np.random.default_rng(0)
    for _ in swaps:
        wiring = wiring.after(legal_swaps(wiring, rng, most=1))
    hardened = mean_score(threat, Swaps(net, swaps).network_after(len(swaps)))
    assert hardened > max(mean_score(threat, net), mean_score(threat, network_of(net, wiring)))


@pytest.mark.parametrize("against", ATTACKS)
def test_any_attack_works_on_links_with_ids_and_strengths(against):
    graph = nx.MultiGraph(nx.karate_club_graph())
    graph.add_edge(0, 1, weight=2)
    net = netfray.as_network(graph, strength="weight")
    swaps = choose_swaps(net, Threat(against=against), 3, free(net), 0.02, seed=1)
    replayed(net, swaps)
    assert len(swaps)


@pytest.mark.parametrize("count", [20, None])
def test_the_first_swaps_gain_more_than_their_share_and_the_cores_change_nothing(count, monkeypatch):
    net = netfray.generate("ba", 500, 2)
    monkeypatch.setattr(compute, "cores", lambda: 1)
    swaps = choose_swaps(net, DEGREE, count, free(net), 0.02, seed=1)
    monkeypatch.setattr(compute, "cores", lambda: 3)
    assert np.array_equal(swaps, choose_swaps(net, DEGREE, count, free(net), 0.02, seed=1))
    changes = Swaps(net, swaps)
    before, early, after = (
        mean_score(DEGREE, changes.network_after(made)) for made in (0, len(swaps) // 5, len(swaps))
    )
    assert early - before > (after - before) / 5 > 0
