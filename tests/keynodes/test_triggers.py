"""The worst triggers, against plain loops over `fail`."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

import netfray


def web(seed, nodes):
    """Arcs lead from prey to predator."""
    graph = nx.gnp_random_graph(nodes, 3 / nodes, seed)
    return netfray.Network.from_edges(list(graph.edges), nodes, directed=True)


def case(cascade, seed, nodes):
    """A network, the keywords of a cascade on it, and that cascade's measure."""
    if cascade == "dependency":
        return web(seed, nodes), {"cascade": cascade, "provider": "source"}, "surviving"
    net = netfray.as_network(nx.connected_watts_strogatz_graph(nodes, 4, 0.3, seed=seed))
    if cascade == "coupled":
        return net, {"cascade": cascade, "layer": nx.barabasi_albert_graph(nodes, 2, seed)}, "largest_component"
    return net, {"cascade": cascade, "tolerance": 0.6}, "largest_component"


def left_after(net, keywords, measure, nodes=(), edges=()):
    return netfray.fail(net, list(nodes), list(edges), measures=[measure], **keywords).summary[measure]


@pytest.mark.parametrize("cascade", ["load", "dependency", "coupled"])
def test_the_worst_pair_of_a_small_network_is_found(cascade):
    net, keywords, measure = case(cascade, seed=1, nodes=10)
    table = netfray.key_nodes(net, budget=2, **keywords)
    worst = min(left_after(net, keywords, measure, pair) for pair in combinations(range(10), 2))
    assert table.attrs["score"] == table[measure].iloc[-1] == left_after(net, keywords, measure, table.node) == worst
    spared = [left_after(net, keywords, measure, [other]) for other in table.node[::-1]]
    assert table.effect.tolist() == pytest.approx(np.subtract(spared, worst))


@pytest.mark.parametrize("cascade", ["load", "dependency", "coupled"])
def test_a_set_is_no_worse_than_the_greedy_choice_or_the_highest_loads(cascade):
    net, keywords, measure = case(cascade, seed=2, nodes=30)
    greedy = []
    for _ in range(3):
        others = [node for node in range(30) if node not in greedy]
        greedy.append(min(others, key=lambda node: left_after(net, keywords, measure, [*greedy, node])))
    loads = nx.betweenness_centrality(net.to_networkx())
    highest = sorted(loads, key=loads.get)[-3:]
    table = netfray.key_nodes(net, budget=3, effort=0.3, **keywords)
    assert table.attrs["score"] == left_after(net, keywords, measure, table.node)
    assert table.attrs["score"] <= min(left_after(net, keywords, measure, rival) for rival in (greedy, highest))


def test_links_keep_to_their_costs_and_to_what_is_protected():
    net, keywords, measure = case("edge_load", seed=3, nodes=12)
    costs = 1 + np.arange(net.num_links) % 3
    table = netfray.key_edges(net, budget=3, costs=costs, protect=[0, 3], **keywords)
    free = [link for link in range(net.num_links) if link not in (0, 3)]
    sets = [links for size in (1, 2, 3) for links in combinations(free, size) if costs[list(links)].sum() <= 3]
    assert tuple(sorted(table.edge)) in sets
    assert table.attrs["score"] == min(left_after(net, keywords, measure, edges=links) for links in sets)


def test_a_whole_order_is_the_best_of_all_and_replays():
    net, keywords, _ = case("dependency", seed=4, nodes=6)
    table = netfray.key_nodes(net, **keywords)

    def curve(order):
        return np.append(netfray.attack(net, np.array(order), ["surviving"], **keywords).surviving[1:], 0)

    assert table.surviving.tolist() == curve(table.node).tolist()
    assert table.attrs["score"] == pytest.approx(min(curve(order).mean() for order in permutations(range(6))))


def test_in_a_two_mode_web_the_triggers_are_providers():
    visits = np.array([[1, 1, 1, 0], [0, 0, 1, 1], [0, 0, 0, 1]])
    net = netfray.as_network(visits, two_mode=True)
    table = netfray.key_nodes(net, cascade="dependency", provider="row")
    assert set(net.node_table.side.iloc[table.node]) == {"row"}
    assert table.surviving.tolist() == [0.5, 0.25, 0]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"target": 0.5, "cascade": "load"}, "a target does not go with a cascade"),
        ({"method": "dmgcn", "cascade": "load"}, "DMGCN knows nothing of cascades"),
        ({"objective": "surviving"}, "unknown objective"),
    ],
)
def test_what_does_not_go_with_a_cascade_is_refused(keywords, message):
    with pytest.raises(netfray.InputError, match=message):
        netfray.key_nodes(nx.path_graph(6), **keywords)
