from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import netfray
from netfray.attacks.orders import run_seeds
from netfray.errors import InputError
from netfray.hardening import adding
from netfray.hardening.adding import candidates as candidate_rules
from netfray.hardening.adding.driver_gains import _spare_tails
from netfray.hardening.adding.exposure import Exposure
from netfray.hardening.adding.gains import fixed_gains
from netfray.hardening.threat import Threat
from netfray.networks.naming import Naming
from netfray.progress import listening

OBJECTIVES = ["largest_component", "pairs", "served"]


def small_grid(seed, nodes, links):
    graph, rng = nx.gnm_random_graph(nodes, links, seed), np.random.default_rng(seed)
    for node in graph:
        x, y = rng.random(2)
        graph.nodes[node].update(demand=int(rng.integers(1, 9)), supply=15 if node < 2 else 0, x=x, y=y)
    return graph


def network(graph):
    return netfray.as_network(graph, demand="demand", supply="supply", position=("x", "y"))


def choose(net, objective="largest_component", against="search", effort=0.01, seed=0, **limits):
    limits = dict.fromkeys(["count", "budget", "candidates", "max_length"]) | limits
    return adding.choose_links(Naming(net), Threat(objective, against), effort=effort, seed=seed, **limits)


def pairs_of(links):
    return [tuple(sorted(pair)) for pair in links.ends.tolist()]


def measure(graph, parts, objective):
    """By NetworkX's components, as nodes, pairs or demand."""
    if objective == "served":
        totals = [[sum(graph.nodes[node][role] for node in part) for role in ("demand", "supply")] for part in parts]
        return sum(map(min, totals))
    sizes = [len(part) for part in parts]
    return max(sizes, default=0) if objective == "largest_component" else sum(n * (n - 1) // 2 for n in sizes)


def measure_left(graph, links, left, objective, of_edges):
    """`left` holds nodes, or places in `links`."""
    rest = nx.empty_graph(graph if of_edges else left)
    rest.add_edges_from([links[link] for link in left] if of_edges else [ends for ends in links if set(ends) <= left])
    return measure(graph, list(nx.connected_components(rest)), objective)


def worst_case(graph, new_links, objective, of_edges):
    """The least mean of the objective over all orders."""
    links = [*graph.edges, *new_links]

    @cache
    def area(left):
        return measure_left(graph, links, left, objective, of_edges) + least_after(left)

    def least_after(left):
        return min((area(left - {item}) for item in left), default=0)

    items = frozenset(range(len(links)) if of_edges else graph)
    return least_after(items) / len(items)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("seed", range(3))
def test_the_gain_against_a_fixed_order_is_that_of_building_the_link(objective, seed):
    graph = small_grid(seed, 14, 13)
    exposure = Exposure(Threat(objective, "random"), network(graph))
    order, pairs = np.random.default_rng(seed).permutation(14), list(nx.non_edges(graph))

    def area(new_links):
        states = (set(order[step:].tolist()) for step in range(1, 14))
        return sum(measure_left(graph, [*graph.edges, *new_links], left, objective, False) for left in states)

    gains = fixed_gains(exposure.target, order.astype(np.uint32), np.array(pairs), np.ones(14), np.full(len(pairs), 14))
    assert gains == pytest.approx([area([pair]) - area([]) for pair in pairs])


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_the_gain_against_random_link_failures_is_the_mean_over_the_new_links_steps(objective):
    graph = small_grid(1, 9, 9)
    net, order = network(graph), np.random.default_rng(0).permutation(9)
    exposure, pairs = Exposure(Threat(objective, "edge_random"), net), list(combinations(graph, 2))

    def gain(pair):
        links = [*net.links.tolist(), pair]
        rises = [
            measure_left(graph, links, [*order[state:], 9], objective, True)
            - measure_left(graph, links, order[state:], objective, True)
            for state in range(1, 10)
        ]
        return np.mean([sum(rises[:step]) for step in range(10)]) / exposure.unit

    [gains] = exposure.gain_function(order[None], np.random.default_rng(0))(np.array(pairs))
    assert gains == pytest.approx([gain(pair) for pair in pairs])


@pytest.mark.parametrize("objective", ["pairs", "served"])
@pytest.mark.parametrize("seed", range(3))
def test_the_attacker_moves_a_node_to_its_best_step(objective, seed):
    net, threat = network(small_grid(seed, 12, 18)), Threat(objective)
    others = np.random.default_rng(seed).permutation(np.arange(1, 12))
    orders = np.array([np.insert(others, step, 0) for step in range(12)], np.uint32)
    moved, scores = Exposure(threat, net).answer(orders[:1], np.array([[0, 0]]))
    assert scores == pytest.approx(threat.scores(net, moved))
    assert scores[0] == pytest.approx(threat.scores(net, orders).min())


@pytest.mark.parametrize("seed", range(5))
def test_an_arc_between_spare_ends_is_one_that_saves_a_driver(seed):
    arcs = np.array(nx.gnm_random_graph(10, 11, seed, directed=True).edges)

    def matched(arcs):
        return len(nx.max_weight_matching(nx.Graph([(tail, 10 + head) for tail, head in arcs])))

    expected = [[matched([*arcs, (tail, head)]) > matched(arcs) for head in range(10)] for tail in range(10)]
    assert np.outer(_spare_tails(arcs, 10), _spare_tails(arcs[:, ::-1], 10)).tolist() == expected


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize(("against", "nodes", "links"), [("search", 7, 8), ("edge_search", 5, 4)])
def test_a_small_network_gets_the_best_links_against_the_worst_order(objective, against, nodes, links):
    graph, of_edges = small_grid(4, nodes, links), against == "edge_search"
    pairs = list(combinations(graph, 2) if of_edges else nx.non_edges(graph))
    best = max(worst_case(graph, two, objective, of_edges) for two in combinations(pairs, 2))
    chosen = pairs_of(choose(network(graph), objective, against, effort=1, count=2))
    assert worst_case(graph, chosen, objective, of_edges) == pytest.approx(best)


def test_a_budget_buys_the_best_set_that_it_can():
    graph = small_grid(2, 7, 7)
    costs = dict(zip(nx.non_edges(graph), np.random.default_rng(0).integers(2, 7, 14).tolist(), strict=True))
    sets = [links for count in (1, 2, 3) for links in combinations(costs, count) if sum(map(costs.get, links)) <= 7]
    chosen = choose(graph, "pairs", effort=1, budget=7, candidates=[(*pair, cost) for pair, cost in costs.items()])
    assert chosen.costs.sum() <= 7
    best = max(worst_case(graph, links, "pairs", False) for links in sets)
    assert worst_case(graph, pairs_of(chosen), "pairs", False) == pytest.approx(best)


def test_against_random_failures_a_small_network_gets_the_best_link():
    graph = nx.lollipop_graph(3, 4)

    def expected_area(pair):
        links = [*graph.edges, pair]
        return sum(
            np.mean([measure_left(graph, links, set(left), "pairs", False) for left in combinations(graph, count)])
            for count in range(1, 7)
        )

    [chosen] = pairs_of(choose(graph, "pairs", "random", effort=1, count=1))
    assert expected_area(chosen) == pytest.approx(max(map(expected_area, nx.non_edges(graph))))


@pytest.mark.parametrize(
    ("objective", "against", "directed"),
    [
        ("largest_component", "search", False),
        ("pairs", "edge_search", True),
        ("served", "degree", False),
        ("largest_component", "edge_degree", False),
        ("pairs", "betweenness", False),
        ("controllability", "random", True),
        ("controllability", "degree", False),
    ],
)
def test_the_links_gain_more_than_random_ones(objective, against, directed):
    graph, threat, rng = small_grid(0, 80, 90), Threat(objective, against), np.random.default_rng(0)
    if directed:
        graph = graph.to_directed()
        graph.remove_edges_from([(tail, head) for tail, head in list(graph.edges) if tail > head])
    net = network(graph)

    def score(ends):
        grown = net.with_added(edges=ends.tolist())
        runs = 1 if threat.is_search else 50
        return threat.sign * threat.scores(grown, threat.orders(grown, run_seeds(9, runs))).mean()

    ends = choose(net, objective, against, effort=0.25, count=6).ends
    assert len(ends) == 6
    assert score(ends) > max(score(rng.choice(80, (6, 2), replace=False)) for _ in range(3))


def test_one_seed_gives_one_result_on_any_number_of_cores_and_progress_only_rises(monkeypatch):
    net, results, reports = network(small_grid(0, 60, 80)), [], []
    for cores in (1, 3):
        monkeypatch.setattr("netfray.compute.cores", lambda cores=cores: cores)
        reports.clear()
        with listening(lambda stage, fraction: reports.append(fraction)):
            results.append(pairs_of(choose(net, count=4, effort=0.03)))
    assert results[0] == results[1]
    assert reports == sorted(reports) and reports[-1] == 1


def test_the_link_that_gains_most_is_built_first():
    graph = nx.disjoint_union_all([nx.complete_graph(12), nx.complete_graph(12), nx.empty_graph(1)])
    assert pairs_of(choose(graph, "pairs", "random", count=2, candidates=[(0, 24), (1, 12)])) == [(1, 12), (0, 24)]


def test_the_candidates_within_a_length_are_those_of_all_pairs():
    graph = small_grid(0, 60, 80)
    distances = pdist([(node["x"], node["y"]) for node in graph.nodes.values()])
    expected = {pair for pair, km in zip(combinations(graph, 2), distances, strict=True) if km <= 0.2} - {*graph.edges}
    listed = candidate_rules.legal_candidates(candidate_rules.Rules(network(graph), False, 0.2, None), None)
    assert sorted(pairs_of(listed.links)) == sorted(expected)


def test_lengths_between_degrees_are_kilometres_even_across_the_date_line():
    graph = nx.empty_graph(4)
    for node, (lon, lat) in enumerate([(179.5, 0), (-179.5, 0), (0, 0), (None, None)]):
        graph.nodes[node].update(lon=lon, lat=lat)
    links = choose(netfray.as_network(graph, position=("lon", "lat")), count=3, max_length=112)
    assert pairs_of(links) == [(0, 1)]
    assert links.lengths == pytest.approx([111.2], abs=0.01)


@pytest.mark.parametrize("most_listed", [0, 10**6])
@pytest.mark.parametrize("limits", [{"count": 8}, {"count": 8, "max_length": 0.4}, {"budget": 1.5}])
def test_listed_and_drawn_candidates_keep_all_limits(monkeypatch, most_listed, limits):
    monkeypatch.setattr(candidate_rules, "MOST_LISTED", most_listed)
    graph = small_grid(0, 70, 0)
    graph.add_edges_from(nx.bipartite.gnmk_random_graph(30, 40, 75, seed=0).edges)
    nx.set_node_attributes(graph, {node: int(node >= 30) for node in graph}, "bipartite")
    links = choose(network(graph), against="degree", effort=0.02, **limits)
    pairs = pairs_of(links)
    assert len(set(pairs)) == limits.get("count", len(pairs)) > 0
    assert all(tail < 30 <= head and not graph.has_edge(tail, head) for tail, head in pairs)
    assert links.lengths.max() <= limits.get("max_length", np.inf)
    assert links.lengths.sum() <= limits.get("budget", np.inf)


def test_a_second_circuit_is_a_candidate_only_when_links_fail():
    graph = nx.barbell_graph(4, 0)
    assert pairs_of(choose(graph, against="edge_search", count=1, candidates=[(0, 1), (3, 4)])) == [(3, 4)]
    with pytest.raises(InputError, match="2 are linked already"):
        choose(graph, count=1, candidates=[(0, 1), (3, 4)])


@pytest.mark.parametrize(
    "text", ["source,target,cost\na,d,5\na,c,9\n", "a d 5\na c 9\n", "Cost (EUR);to;from\n5;d;a\n9;c;a\n"]
)
def test_a_file_of_candidates_names_nodes_by_label(tmp_path, text):
    (tmp_path / "links.txt").write_text(text)
    links = choose(nx.path_graph("abcd"), budget=6, candidates=tmp_path / "links.txt")
    assert (pairs_of(links), links.costs.tolist()) == ([(0, 3)], [5])


@pytest.mark.parametrize(
    ("graph", "limits", "message"),
    [
        (nx.complete_graph(4), {}, "linked already"),
        (nx.empty_graph(1), {}, "only one node"),
        (network(small_grid(0, 5, 4)), {"max_length": 1e-6}, "no two unlinked nodes lie within"),
        (nx.path_graph(4), {"max_length": 1}, "needs the nodes' places"),
        (nx.path_graph(4), {"budget": 1}, "total cost or length"),
        (nx.path_graph(4), {"budget": float("nan")}, "finite number above 0"),
        (nx.path_graph(4), {"candidates": []}, "empty"),
        (nx.path_graph(4), {"candidates": [0, 2]}, "list of"),
        (nx.path_graph(4), {"candidates": [(0, 9)]}, "no node has the label 9"),
        (nx.path_graph(4), {"candidates": [(0, 2, -1)]}, "the cost -1"),
        (nx.path_graph(4), {"candidates": [(0, 2, None)]}, "has no cost"),
        (nx.path_graph(4), {"candidates": [(0, 2, 3), (1, 1, 1)], "budget": 2}, "1 join a node to itself; 1 exceed"),
        (nx.path_graph(4), {"candidates": pd.DataFrame({"a": [0], "b": [2], "c": [1]})}, "source and target"),
    ],
)
def test_an_impossible_request_says_why(graph, limits, message):
    with pytest.raises(InputError, match=message):
        choose(graph, count=1, **limits)


@pytest.mark.parametrize("against", ["search", "edge_search"])
@pytest.mark.parametrize(
    "graph",
    [
        nx.star_graph(40),
        nx.disjoint_union_all([nx.path_graph(2)] * 20),
        nx.MultiDiGraph([(0, 0), (1, 2), (1, 2), (2, 1), *nx.path_graph(30).edges]),
        nx.complement(nx.cycle_graph(30)),
    ],
    ids=["star", "pieces", "multigraph", "dense"],
)
def test_odd_networks_get_their_links(graph, against):
    assert len({*map(tuple, choose(graph, against=against, count=5).ends.tolist())}) == 5


def test_a_network_without_links_gets_some():
    assert len(choose(nx.empty_graph(30), count=40).ends) == 40
