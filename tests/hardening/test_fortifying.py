from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import netfray
from netfray.attacks.orders import Options, run_seeds
from netfray.hardening.fortifying import choose_fortified
from netfray.hardening.sparing import orders_sparing
from netfray.hardening.threat import Threat


def small_grid(seed, nodes, links):
    graph, rng = nx.gnm_random_graph(nodes, links, seed), np.random.default_rng(seed)
    for node in graph:
        graph.nodes[node].update(demand=int(rng.integers(1, 9)), supply=20 if node < 2 else 0)
    return graph


def worst_case(graph, objective, of_edges):
    """The exact score against the worst order, as a function of what is fortified. It tries every subset."""
    items = frozenset(graph.edges if of_edges else graph)

    @cache
    def measure(left):
        rest = nx.restricted_view(graph, *([[], items - left] if of_edges else [items - left, []]))
        parts = list(nx.connected_components(rest))
        if objective == "served":
            return sum(
                min(sum(graph.nodes[node][role] for node in part) for role in ("demand", "supply")) for part in parts
            )
        sizes = [len(part) for part in parts]
        return sum(size * (size - 1) for size in sizes) if objective == "pairs" else max(sizes, default=0)

    @cache
    def least_total(left, fortified):
        if left == fortified:
            return len(fortified) * measure(left)
        return min(measure(left - {item}) + least_total(left - {item}, fortified) for item in left - fortified)

    whole = {
        "largest_component": len(graph),
        "pairs": len(graph) * (len(graph) - 1),
        "served": sum(nx.get_node_attributes(graph, "demand").values()),
    }
    return lambda fortified: least_total(items, frozenset(fortified)) / whole[objective] / len(items)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("against", ["search", "edge_search"])
@pytest.mark.parametrize("objective", ["largest_component", "pairs", "served"])
def test_a_small_network_gets_the_optimum_and_its_exact_score(objective, against, seed):
    of_edges = against == "edge_search"
    graph = small_grid(seed, 7, 9) if of_edges else small_grid(seed, 9, 12)
    net = netfray.as_network(graph, demand="demand", supply="supply")
    plan = netfray.harden(net, fortify=2 + seed, objective=objective, against=against, seed=seed)
    changes, score = plan.changes, worst_case(graph, objective, of_edges)
    chosen = list(zip(changes.source, changes.target, strict=True)) if of_edges else list(changes.label)
    assert score(chosen) == pytest.approx(max(map(score, combinations(graph.edges if of_edges else graph, 2 + seed))))
    assert changes.score.tolist() == pytest.approx([score(chosen[:count]) for count in range(1, 3 + seed)])
    assert plan.scores.before[against] == pytest.approx(score([]))


def test_the_optimum_against_random_failures_of_a_path_is_its_middle():
    assert sorted(netfray.harden(nx.path_graph(7), fortify=3, against="random").changes.label) == [2, 3, 4]


@pytest.mark.parametrize("against", ["search", "edge_search", "degree"])
def test_it_beats_the_highest_degrees_and_the_attackers_first_removals(against):
    net, threat = netfray.read("bundled:dolphins"), Threat("largest_component", against)

    def attack(fortified):
        orders = threat.orders(net, run_seeds(7, 1 if threat.is_search else 200), effort=0.3, fortified=fortified)
        return orders[0], threat.scores(net, orders, len(fortified)).mean()

    degrees = net.degrees[net.links].prod(axis=1) if threat.of_edges else net.degrees
    rules = [np.argsort(-degrees)[:6], attack(np.empty(0, int))[0][:6]]
    chosen = choose_fortified(net, threat, 6, effort=0.2, seed=1)
    assert len(set(chosen)) == 6
    assert attack(chosen)[1] > max(attack(rule)[1] for rule in rules)


@pytest.mark.parametrize(
    ("by", "scores"),
    [
        ("degree", lambda graph: dict(graph.degree)),
        ("in_degree", lambda graph: dict(graph.in_degree)),
        ("out_degree", lambda graph: dict(graph.out_degree)),
        ("betweenness", lambda graph: nx.betweenness_centrality(graph, normalized=False)),
        ("edge_betweenness", lambda graph: nx.edge_betweenness_centrality(graph, normalized=False)),
        ("edge_degree", lambda graph: {edge: graph.degree[edge[0]] * graph.degree[edge[1]] for edge in graph.edges}),
    ],
)
def test_an_attack_recalculates_with_the_fortified_still_there(by, scores):
    graph = nx.gnm_random_graph(16, 45, seed=1, directed=True)
    net, of_edges, fortified = netfray.as_network(graph), by.startswith("edge"), np.array([5, 0, 9])
    items = list(map(tuple, net.links.tolist())) if of_edges else list(graph)
    [order] = orders_sparing(net, by, Options(), fortified, run_seeds(1, 1))
    assert order[-3:].tolist() == fortified.tolist()
    for step, item in enumerate(order[:-3]):
        now = scores(graph)
        assert now[items[item]] == pytest.approx(max(now[items[other]] for other in order[step:-3]))
        graph.remove_edge(*items[item]) if of_edges else graph.remove_node(item)


def test_the_network_marks_what_is_fortified():
    graph = nx.MultiGraph([("b", "a"), ("b", "c"), ("b", "c"), ("c", "d"), ("c", "d"), ("b", "e"), ("b", "e")])
    nodes = netfray.harden(graph, fortify=1).network.node_table
    assert nodes.fortified.to_dict() == {"b": True, "a": False, "c": False, "d": False, "e": False}
    plan = netfray.harden(graph, fortify=1, against="edge_search")
    links = plan.network.edge_table
    assert links[links.fortified][["id", "source", "target"]].to_numpy().tolist() == [
        plan.changes.loc[0, ["id", "source", "target"]].tolist()
    ]


def test_fortifying_everything_is_refused():
    with pytest.raises(netfray.InputError, match="leaves nothing to attack, as the network has 3 nodes"):
        netfray.harden(nx.path_graph(3), fortify=3)
