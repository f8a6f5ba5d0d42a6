"""The search in two layers against brute force and recomputation with SciPy."""

from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layers import couple, layer_pairs, mutual_groups, random_layer
from samples import SHAPES, from_networkx, seeds

import netfray
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.coupled.annealing import anneal
from netfray.keynodes.search.coupled.driver import coupled_order, coupled_set
from netfray.keynodes.search.coupled.polishing import polish
from netfray.keynodes.search.coupled.problem import CoupledProblem
from netfray.keynodes.search.coupled.swapping import improve_set
from netfray.keynodes.search.driver import search_order

OBJECTIVES = ["largest_component", "pairs"]


def posed(first, second, objective="largest_component"):
    return CoupledProblem(couple(first, second), Problem.plain(first, objective))


@st.composite
def problems(draw):
    """With or without costs and protected nodes."""
    problem = posed(*draw(layer_pairs(most_nodes=24)), draw(st.sampled_from(OBJECTIVES)))
    rng, plain, nodes = np.random.default_rng(draw(seeds)), problem.plain, problem.plain.net.num_nodes
    if draw(st.booleans()):
        plain = plain.with_costs(rng.choice([0, 0.5, 1, 2.25, 1e6], nodes))
    if draw(st.booleans()):
        plain = plain._replace(protected=(rng.random(nodes) < 0.3) & (np.arange(nodes) > 0))
    return problem._replace(plain=plain)


def objective_after(problem, removed):
    """As a share, by SciPy."""
    net, second = problem.cascade.net, problem.cascade.second_layer

    def sizes(removed):
        return np.bincount(np.delete(mutual_groups(net.edges, second.edges, net.num_nodes, removed), removed))

    def pairs(removed):
        return (sizes(removed) * (sizes(removed) - 1)).sum()

    if problem.plain.of_pairs:
        return pairs(list(removed)) / max(1, pairs([]))
    return sizes(list(removed)).max(initial=0) / net.num_nodes


def assert_is_legal(problem, order):
    assert sorted(order) == list(range(problem.plain.net.num_nodes))
    assert not problem.plain.protected[order[: problem.plain.removable]].any()


@settings(max_examples=25)
@given(problems(), seeds)
def test_an_orders_score_is_that_of_a_recomputation(problem, seed):
    plain = problem.plain
    order = plain.legal(np.random.default_rng(seed).permutation(plain.net.num_nodes))
    curve = [objective_after(problem, order[: step + 1]) for step in range(plain.removable)]
    assert problem.score(order) == pytest.approx(np.average(curve, weights=plain.costs[order[: plain.removable]]))


@given(problems(), seeds)
def test_polishing_gives_a_legal_order_that_is_no_worse(problem, seed):
    rng = np.random.default_rng(seed)
    start = problem.rescheduled(rng.permutation(problem.plain.net.num_nodes))
    order = polish(problem, start, 5e6, rng)
    assert_is_legal(problem, order)
    assert problem.score(order) <= problem.score(start)


@settings(max_examples=25)
@given(problems(), seeds)
def test_the_search_is_legal_and_never_worse_than_a_start(problem, seed):
    cascade, plain = problem
    start = plain.legal(np.random.default_rng(seed).permutation(plain.net.num_nodes))
    order = coupled_order(cascade, plain, 0.01, seed, [start])
    assert_is_legal(problem, order)
    assert problem.score(order) <= problem.score(start) + 1e-12

    budget = plain.costs[start[: 1 + plain.removable // 4]].sum()
    chosen = coupled_set(cascade, plain, budget, 0.01, seed, [start])
    assert len(set(chosen)) == len(chosen)
    assert not plain.protected[chosen].any()
    assert plain.costs[chosen].sum() <= budget * (1 + 1e-9)
    assert objective_after(problem, chosen) <= objective_after(problem, plain.affordable(start, budget))


@pytest.mark.parametrize("graph", SHAPES)
def test_special_shapes_get_a_legal_order(graph):
    problem = posed(from_networkx(graph), from_networkx(graph))
    assert_is_legal(problem, coupled_order(*problem, 0.01, 0, []))


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("seed", range(3))
def test_tiny_layers_get_the_best_order_and_the_best_sets(objective, seed):
    nodes = 9
    problem = posed(*(from_networkx(nx.gnm_random_graph(nodes, 19, 2 * seed + layer)) for layer in (0, 1)), objective)
    after = cache(lambda removed: objective_after(problem, removed))

    @cache
    def least_sum(removed):
        if not removed:
            return 0
        return after(removed) + min(least_sum(removed - {last}) for last in removed)

    best_score = least_sum(frozenset(range(nodes))) / nodes
    assert problem.score(coupled_order(*problem, 1, seed, [])) == pytest.approx(best_score)
    for budget in (2, 3):
        least_left = min(after(frozenset(chosen)) for chosen in combinations(range(nodes), budget))
        assert after(frozenset(coupled_set(*problem, budget, 1, seed, []))) == pytest.approx(least_left)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_swaps_alone_lead_from_any_set_to_the_best(objective):
    rng = np.random.default_rng(2)
    problem = posed(random_layer(14, 4, rng), random_layer(14, 5, rng), objective)
    left = {chosen: objective_after(problem, chosen) for chosen in combinations(range(14), 2)}
    chosen = improve_set(problem, np.array(max(left, key=left.get)), 2, 2e7, rng)
    assert left[tuple(sorted(chosen))] == min(left.values())


def test_key_nodes_reports_the_mutual_components_of_an_order_that_beats_the_attack_by_degree():
    rng = np.random.default_rng(5)
    first, second = random_layer(150, 5, rng), random_layer(150, 5, rng)
    table = netfray.key_nodes(first, "largest_component", effort=0.1, cascade="coupled", layer=second)
    problem = posed(first, second)
    expected = [objective_after(problem, table.node[: step + 1]) for step in range(40)]
    assert table.largest_component[:40].tolist() == pytest.approx(expected)
    assert table.attrs["score"] < 0.8 * problem.score(problem.cascade.degree_order(np.ones(150, bool), 0))


def test_annealing_random_layers_beats_the_search_in_either_one_by_far():
    rng = np.random.default_rng(7)
    problem = posed(random_layer(600, 4, rng), random_layer(600, 4, rng))
    annealed = problem.rescheduled(anneal(problem, np.arange(600), 3e7, rng))
    for layer in (0, 1):
        in_one_layer = problem.rescheduled(search_order(problem.in_layer(layer), 3e7, 0, [])[0])
        assert problem.score(annealed) < 0.85 * problem.score(in_one_layer)


def test_a_grid_is_cut_across_whichever_layer_it_is():
    grid, dense = from_networkx(nx.grid_2d_graph(7, 21)), from_networkx(nx.complete_graph(7 * 21))
    for problem in (posed(grid, dense), posed(dense, grid)):
        assert objective_after(problem, coupled_set(*problem, 7, 0.02, 0, [])) == pytest.approx(70 / 147)


def test_one_seed_gives_one_order_on_any_number_of_cores(monkeypatch):
    rng = np.random.default_rng(3)
    problem, orders = posed(random_layer(200, 5, rng), random_layer(200, 5, rng)), []
    for cores in (1, 3):
        monkeypatch.setattr("netfray.compute.cores", lambda cores=cores: cores)
        orders.append(coupled_order(*problem, 0.05, 1, []))
    np.testing.assert_equal(*orders)
