import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from problems import posed_at_random, subsets, without
from samples import from_networkx, seeds

import netfray
from netfray import compute
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.crossing import cross_for_target
from netfray.keynodes.search.target import prefix_for, target_set

WORK = 3e7


def largest_left(problem, removed):
    parts = nx.connected_components(without(problem, removed))
    return max((problem.sizes[list(part)].sum() for part in parts), default=0)


def random_problem(seed, nodes, edges):
    net = from_networkx(nx.gnm_random_graph(nodes, edges, seed=seed))
    return posed_at_random(net, "largest_component", np.random.default_rng(seed))


def random_order(problem, seed):
    return problem.legal(np.random.default_rng(seed).permutation(problem.net.num_nodes))


@settings(max_examples=30)
@given(seed=seeds, largest=st.integers(1, 6))
def test_a_small_set_is_the_optimum_of_brute_force(seed, largest):
    problem = random_problem(seed, 9, 11)
    by_cost = sorted(subsets(problem), key=lambda nodes: problem.costs[nodes].sum())
    best = next((nodes for nodes in by_cost if largest_left(problem, nodes) <= largest), None)
    assume(best is not None)
    chosen = target_set(problem, largest, WORK, seed, [random_order(problem, seed)])
    assert largest_left(problem, chosen) <= largest and not problem.protected[chosen].any()
    assert problem.costs[chosen].sum() == problem.costs[best].sum()


@given(seed=seeds)
def test_a_cross_meets_the_target_and_costs_no_more_than_either_set(seed):
    problem = random_problem(seed, 60, 70)
    assume(largest_left(problem, np.flatnonzero(~problem.protected)) <= 6)
    sets = [prefix_for(problem, random_order(problem, seed + shift), 6) for shift in (0, 1)]
    assert largest_left(problem, sets[0][:-1]) > 6
    crossed = cross_for_target(problem, *sets)
    assert largest_left(problem, crossed) <= 6
    assert problem.costs[crossed].sum() <= min(problem.costs[nodes].sum() for nodes in sets)


@pytest.mark.parametrize(("graph", "fewest"), [(nx.path_graph(300), 27), (nx.cycle_graph(300), 28)])
def test_paths_and_cycles_are_cut_at_even_distances(graph, fewest):
    problem = Problem.plain(from_networkx(graph), "largest_component")
    assert len(target_set(problem, 10, WORK, 0, [random_order(problem, 0)])) == fewest


def test_a_target_that_is_met_needs_no_removal():
    problem = Problem.plain(from_networkx(nx.path_graph(5)), "largest_component")
    assert not len(target_set(problem, 5, WORK, 0, [np.arange(5)]))


def test_the_power_grid_falls_to_a_hundredth_with_far_fewer_nodes_than_its_start_needs():
    problem = Problem.plain(netfray.read("bundled:power"), "largest_component")
    chosen = target_set(problem, 49, 3e8, 0, [netfray.removal_order(problem.net, "degree")])
    assert largest_left(problem, chosen) <= 49 and len(chosen) <= 275


def test_the_result_is_the_same_on_any_number_of_cores(monkeypatch):
    problem, results = Problem.plain(netfray.generate("er", 400, 2), "largest_component"), []
    for cores in (1, 3):
        monkeypatch.setattr(compute, "cores", lambda cores=cores: cores)
        results.append(target_set(problem, 12, WORK, 5, [random_order(problem, 0)]).tolist())
    assert results[0] == results[1]
