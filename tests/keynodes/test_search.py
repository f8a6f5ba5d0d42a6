from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from recomputation import grids, multigraph, plain_measures
from samples import from_networkx, networks, on_every_shape, seeds, to_networkx

import netfray
from netfray import InputError, compute, key_nodes
from netfray.cli.searching import find
from netfray.keynodes import comparison
from netfray.keynodes.goals import Goal
from netfray.keynodes.posing import link_problem, node_problem
from netfray.keynodes.problem import OBJECTIVES, Problem
from netfray.keynodes.search.annealing import anneal
from netfray.keynodes.search.dissection import dissect
from netfray.keynodes.search.polishing import polish
from netfray.keynodes.search.scheduling import reschedule
from netfray.networks.naming import Naming

SHAPES = ["pairs", "largest_component"]  # the objectives that need no supply
objectives = st.sampled_from(SHAPES)


def left(graph, removed, objective):
    sizes = [len(part) for part in nx.connected_components(nx.restricted_view(graph, removed, []))]
    return sum(size * (size - 1) // 2 for size in sizes) if objective == "pairs" else max(sizes, default=0)


def least_sum(graph, objective, costs):
    """By dynamic programming over the sets of removed nodes."""
    best = {frozenset(): 0}
    for size in range(1, len(graph) + 1):
        for nodes in map(frozenset, combinations(graph, size)):
            value = left(graph, nodes, objective)
            best[nodes] = min(best[nodes - {node}] + costs[node] * value for node in nodes)
    return best[frozenset(graph)]


def by_degree(problem):
    return netfray.removal_order(problem.net).astype(np.uint32)


@settings(max_examples=25)
@given(net=networks(25), objective=objectives, seed=seeds)
@on_every_shape(objective="pairs", seed=0)
def test_the_table_holds_every_node_with_what_networkx_finds_left(net, objective, seed):
    table, graph = key_nodes(net, objective, seed=seed, effort=0.05), to_networkx(net).to_undirected()
    assert sorted(table.node) == list(graph)
    whole = max(1, left(graph, [], "pairs")) if objective == "pairs" else len(graph)
    values = [left(graph, table.node[:count], objective) / whole for count in range(len(graph) + 1)]
    assert table[objective].tolist() == pytest.approx(values[1:])
    alone = [values[0] - left(graph, [node], objective) / whole for node in table.node]
    assert table.effect.tolist() == pytest.approx(alone)
    score = OBJECTIVES[objective]
    assert table.attrs["score"] == pytest.approx(netfray.summary(net, table.node)[score])
    assert table.attrs["score"] <= netfray.summary(net.undirected(), "degree", seed=seed)[score] + 1e-12


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("objective", "has_costs"), [("pairs", False), ("pairs", True), ("largest_component", False)])
def test_a_small_network_gets_the_best_of_all_orders(seed, objective, has_costs):
    graph = nx.gnm_random_graph(11, 17, seed)
    costs = np.random.default_rng(seed).integers(1, 6, 11) if has_costs else np.ones(11)
    order = key_nodes(graph, objective, costs=costs, effort=5).node
    found = sum(costs[node] * left(graph, order[: step + 1], objective) for step, node in enumerate(order))
    assert found == least_sum(graph, objective, costs)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("objective", SHAPES)
def test_a_budget_gets_the_best_of_all_sets(seed, objective):
    graph = nx.gnm_random_graph(20, 32, seed)
    chosen = key_nodes(graph, objective, budget=3, protect=[0, 1]).node
    assert len(chosen) == 3 and chosen.min() > 1
    assert left(graph, chosen, objective) == min(
        left(graph, nodes, objective) for nodes in combinations(range(2, 20), 3)
    )


@pytest.mark.parametrize("seed", range(4))
def test_with_costs_the_budget_is_a_total_cost(seed):
    graph, costs = nx.gnm_random_graph(14, 22, seed), np.random.default_rng(seed).integers(2, 7, 14)
    chosen = key_nodes(graph, budget=9, costs=costs).node
    sets = [nodes for size in range(5) for nodes in combinations(graph, size) if costs[list(nodes)].sum() <= 9]
    assert costs[chosen].sum() <= 9
    assert left(graph, chosen, "pairs") == min(left(graph, nodes, "pairs") for nodes in sets)


@settings(max_examples=40)
@given(net=networks(30), objective=objectives, seed=seeds, method=st.sampled_from(["search", "dmgcn"]))
@on_every_shape(objective="pairs", seed=1, method="search")
@on_every_shape(objective="pairs", seed=2, method="dmgcn")
def test_protected_nodes_stay_and_budgets_hold(net, objective, seed, method):
    rng = np.random.default_rng(seed)
    protect, costs = np.flatnonzero(rng.random(net.num_nodes - 1) < 0.3), rng.integers(0, 4, net.num_nodes)
    free = sorted(set(range(net.num_nodes)) - set(protect))
    options = {"objective": objective, "method": method, "protect": protect.tolist(), "effort": 0.02}
    assert sorted(key_nodes(net, costs=costs, **options).node) == free
    chosen = key_nodes(net, budget=(count := int(rng.integers(len(free))) + 1), **options).node
    assert len(set(chosen) & set(free)) == len(chosen) == count
    assert key_nodes(net, budget=4, costs=costs, **options).cost.sum() <= 4


@pytest.mark.parametrize("seed", range(3))
def test_rescheduling_finds_the_best_order_with_the_same_splits(seed):
    graph = nx.disjoint_union(nx.random_labeled_tree(4, seed=seed), nx.path_graph(3))
    rng = np.random.default_rng(seed)
    problem = Problem.plain(from_networkx(graph))._replace(costs=rng.uniform(1, 3, 7))

    def splits(order):
        return {node: nx.node_connected_component(graph.subgraph(order[at:]), node) for at, node in enumerate(order)}

    order = rng.permutation(7).astype(np.uint32)
    wanted = splits(order.tolist())
    lowest = min(problem.score(np.array(other)) for other in permutations(range(7)) if splits(other) == wanted)
    assert problem.score(reschedule(problem, order)) == pytest.approx(lowest)


def test_dissection_finds_the_bridge_between_two_lattices():
    graph = nx.disjoint_union(*[nx.grid_2d_graph(12, 12)] * 2)
    graph.add_edges_from([(66, 288), (288, 210), (5, 289), (289, 150)])
    problem = Problem.plain(from_networkx(graph))
    order = dissect(problem, by_degree(problem), 1e8, np.random.default_rng(0))
    assert left(graph, order[:2], "largest_component") <= 146


def test_annealing_beats_polishing_with_the_same_work_on_a_random_network():
    problem, rng = Problem.plain(netfray.generate("er", 2000, 2)), np.random.default_rng(0)
    annealed = polish(problem, anneal(problem, by_degree(problem), 8e7, rng), 2e7, rng)
    assert problem.score(annealed) < 0.99 * problem.score(polish(problem, by_degree(problem), 1e8, rng))


@pytest.mark.parametrize("objective", SHAPES)
def test_the_search_beats_betweenness_on_a_lattice(objective):
    lattice = nx.grid_2d_graph(20, 25)
    exact = netfray.summary(lattice, "betweenness")[OBJECTIVES[objective]]
    assert key_nodes(lattice, objective, effort=0.2).attrs["score"] < exact


def test_a_seed_gives_one_result_on_any_number_of_cores_and_never_worse_than_the_start(monkeypatch):
    net = netfray.generate("modular", 300, 2.5)
    first = key_nodes(net, effort=0.1)
    monkeypatch.setattr(compute, "cores", lambda: 1)
    pd.testing.assert_frame_equal(key_nodes(net, effort=0.1), first)
    assert key_nodes(net, effort=1e-4, seed=5, start=first.node).attrs["score"] <= first.attrs["score"]


def test_the_rival_betweenness_is_exact_only_where_that_is_cheap(monkeypatch):
    problem = Problem.plain(from_networkx(nx.barbell_graph(6, 1)))
    bridge = problem.net.degrees.argmin()
    assert comparison.rival_orders(problem, 0)["betweenness"][0] == bridge
    monkeypatch.setattr(comparison, "EXACT_SECONDS", 0)
    order = comparison.rival_orders(problem, 0)["sampled_betweenness"]
    assert order[0] == bridge and sorted(order) == list(range(13))


@pytest.mark.parametrize("objective", SHAPES)
def test_the_search_does_not_lose_to_betweenness_where_that_halves_a_path_exactly(objective):
    path = nx.path_graph(1023)
    halving = netfray.summary(path, "betweenness")[OBJECTIVES[objective]]
    assert key_nodes(path, objective, effort=0.01).attrs["score"] <= halving * (1 + 1e-12)


@settings(max_examples=40)
@given(
    net=grids(40),
    objective=st.sampled_from(list(OBJECTIVES)),
    of_links=st.booleans(),
    goal=st.sampled_from([{}, {"budget": 4}, {"target": 0.5}]),
    seed=seeds,
)
def test_even_the_least_effort_never_loses_to_a_rival(net, objective, of_links, goal, seed):
    assume(net.num_links > 1 and net.num_nodes > 3 and not (objective == "served" and "target" in goal))
    items, naming = net.num_links if of_links else net.num_nodes, Naming(net)
    options = {"protect": [0], "costs": np.random.default_rng(seed).choice([0, 1, 1, 3, 1e18], items)}
    options["costs"][1] = 1
    problem = (link_problem if of_links else node_problem)(naming, objective, **options)
    goal = Goal.checked(problem, goal.get("budget"), goal.get("target"), has_costs=True)
    chosen, _, standings = find(problem, goal, None, "search", 1e-6, seed, [])
    assert len(standings) >= 4
    assert goal.score(problem, chosen) <= min(rival.score for rival in standings.values())


def test_the_random_baseline_is_the_mean_of_the_random_attack():
    net = netfray.read("bundled:lesmis")
    standing = comparison.random_standing(Problem.plain(net), Goal(), seed=3)
    attack = netfray.simulate(net, "random", runs=standing.runs, seed=3, measures=["pairs"])
    assert standing.runs == 1000
    assert standing.curve.pairs[:-1].tolist() == pytest.approx(attack.curves.pairs.tolist())
    assert standing.score == pytest.approx(attack.summary.ANC)


@settings(max_examples=30)
@given(net=grids(), objective=st.sampled_from(list(OBJECTIVES)), budget=st.integers(1, 4))
def test_in_a_set_the_effect_is_what_sparing_that_node_regains(net, objective, budget):
    table = key_nodes(net, objective, min(budget, net.num_nodes), effort=0.01)
    graph = multigraph(net)

    def measured(removed):
        return plain_measures(nx.restricted_view(graph, removed, []), graph)[objective]

    regained = [measured(set(table.node) - {node}) - measured(table.node) for node in table.node]
    assert table.effect.tolist() == pytest.approx(regained, abs=1e-9)
    assert table.attrs["score"] == pytest.approx(measured(table.node), abs=1e-9)


@pytest.mark.parametrize("objective", SHAPES)
def test_a_prohibitive_cost_acts_as_protection(objective):
    graph = nx.karate_club_graph()
    costs = dict.fromkeys(graph, 1.0) | {0: 1e18, 5: 0}
    chosen = key_nodes(graph, objective, budget=3, costs=costs)
    assert sorted(chosen.cost) == [0, 1, 1, 1]
    assert chosen.attrs["score"] == key_nodes(graph, objective, 3, costs=costs, protect=[0]).attrs["score"]
    order = key_nodes(graph, objective, costs=costs, effort=0.2)
    protected = key_nodes(graph, objective, costs=costs, effort=0.2, protect=[0])
    assert order[objective][order.node == 0].item() == 0
    assert (order.cost * order[objective]).sum() <= 1.02 * (protected.cost * protected[objective]).sum()


def test_a_networkx_graph_names_its_own_nodes_in_any_order_of_insertion():
    edges = [(30, 10), (30, 20), (30, 0), (0, 5), (5, 7), (7, 0)]
    graph, reverse = nx.Graph(edges), nx.Graph(edges[::-1])
    assert key_nodes(graph, budget=1, protect=[0]).node.tolist() == [30]
    assert key_nodes(graph, budget=1, costs=[9 if node == 30 else 1 for node in graph]).node.tolist() == [0]
    pd.testing.assert_frame_equal(key_nodes(graph, start=[30, 0]), key_nodes(reverse, start=[30, 0]))


def test_protection_and_costs_go_by_label_and_costs_may_name_a_column():
    prices = pd.DataFrame({"price": [1, 1, 5, 1, 2]})
    net = netfray.Network.from_edges(list(nx.path_graph(5).edges), labels=[4, 3, 0, 1, 2], node_attributes=prices)
    assert 0 not in key_nodes(net, protect=[0]).label.tolist()
    by_column = key_nodes(net, budget=5, costs="price")
    pd.testing.assert_frame_equal(by_column, key_nodes(net, budget=5, costs=net.node_table.price))
    assert by_column.cost.tolist() == net.node_table.price[by_column.label].tolist()


def test_sources_can_be_protected():
    graph = nx.path_graph("abcd")
    graph.nodes["a"]["plant"] = 10
    net = netfray.as_network(graph, supply="plant")
    assert key_nodes(net, "served", 1)[["label", "served"]].values.tolist() == [["a", 0]]
    assert key_nodes(net, "served", 1, protect_sources=True)[["label", "served"]].values.tolist() == [["b", 0.25]]


def test_a_target_needs_no_more_nodes_than_the_whole_order_or_betweenness():
    net = netfray.read("bundled:netscience").largest_component()
    chosen = key_nodes(net, target=0.05, effort=0.05)
    assert chosen.largest_component.iloc[-1] <= 0.05 and chosen.attrs["score"] == len(chosen)
    for order in key_nodes(net, effort=0.05).node, netfray.removal_order(net, "betweenness"):
        assert len(chosen) <= (netfray.curve(net, order, "largest_component") > 0.05).sum()
    assert key_nodes(nx.empty_graph(10), target=0.5).empty


def test_the_best_known_set_of_a_published_instance_is_found(reference_data):
    net = netfray.read(reference_data / "critical-nodes/Circuit.txt", directed=False, format="adjlist")
    assert left(to_networkx(net), key_nodes(net, budget=25, effort=0.5).node, "pairs") == 2099


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"objective": "R"}, "choose from pairs, largest_component"),
        ({"method": "finder"}, "choose from search, dmgcn"),
        ({"budget": 78}, "more than the 77 nodes"),
        ({"budget": 2.5}, "budget must be a whole number"),
        ({"budget": 0.5, "costs": "degree"}, "pays for at least one node"),
        ({"effort": float("nan")}, "effort must be above 0"),
        ({"protect": ["Valjan"]}, "no node has the label 'Valjan'"),
        ({"costs": {"Valjean": 2}}, "has no cost"),
        ({"costs": [-1] * 77}, "costs -1"),
        ({"costs": ["cheap"] * 77}, "costs must be numbers"),
        ({"costs": [1, 2]}, "each of the 77 nodes"),
        ({"start": [3, 3]}, "order"),
        ({"costs": "price"}, "choose from degree"),
        ({"costs": [1e308] * 77}, "too large to add up"),
        ({"objective": "served"}, "name a column of the nodes with supply="),
        ({"protect_sources": True}, "name a column of the nodes with supply="),
        ({"target": 0.1, "budget": 3}, "either budget= or target="),
        ({"target": 10}, "between 0 and 1"),
        ({"target": 0.01}, "less than one of the 77 nodes"),
        ({"target": 0.02, "protect": ["Valjean", "Javert"]}, "protected nodes alone hold 2"),
        ({"method": "dmgcn", "model": "nowhere"}, "holds no DMGCN"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        key_nodes(netfray.read("bundled:lesmis"), **options)
