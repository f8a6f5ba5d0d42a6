"""The moves of the search within a budget: shifting the cuts, and crossing two sets."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import from_networkx, networks, on_every_shape, seeds

from netfray import key_nodes
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.crossing import cross_for_budget
from netfray.keynodes.search.shifting import shift_set
from netfray.keynodes.search.swapping import harms_by_size


def pairs_left(graph, removed):
    parts = nx.connected_components(nx.restricted_view(graph, removed, []))
    return sum(len(part) * (len(part) - 1) // 2 for part in parts)


def with_random_costs(net, objective, rng):
    """Some nodes are free, some dear, and some protected."""
    problem = Problem.plain(net, objective)._replace(protected=np.append(rng.random(net.num_nodes - 1) < 0.2, False))
    return problem.with_costs(rng.choice([0, 0.5, 1, 1, 3, 1e12], net.num_nodes))


def random_set(problem, budget, rng):
    return problem.affordable(problem.legal(rng.permutation(problem.net.num_nodes)), budget)


@settings(max_examples=40)
@given(net=networks(30), objective=st.sampled_from(["pairs", "largest_component"]), seed=seeds)
@on_every_shape(objective="pairs", seed=0)
def test_shifted_and_crossed_sets_keep_to_the_budget_and_spare_the_protected(net, objective, seed):
    rng = np.random.default_rng(seed)
    problem, budget = with_random_costs(net, objective, rng), rng.choice([1, 4.5, 1e15])
    first, second = random_set(problem, budget, rng), random_set(problem, 2 * budget, rng)
    shifted = shift_set(problem, first, budget, 1e6, rng, hottest=0.4, surplus=rng.random())
    for chosen in shifted, cross_for_budget(problem, first, second, budget, harms_by_size(problem)):
        assert len(set(chosen)) == len(chosen) and not problem.protected[chosen].any()
        assert problem.costs[chosen].sum() <= budget * (1 + 1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_shifting_alone_finds_the_best_of_all_sets(seed):
    graph = nx.gnm_random_graph(18, 30, seed)
    chosen = shift_set(Problem.plain(from_networkx(graph)), np.arange(4), 4, 1e7, np.random.default_rng(seed), 0.4, 0.3)
    assert pairs_left(graph, chosen) == min(pairs_left(graph, nodes) for nodes in combinations(graph, 4))


def test_shifting_moves_a_cut_across_a_lattice():
    """The cut starts beside one end of a strip. Swapping one of its nodes would open it."""
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(41, 12))
    second_row, middle_row = np.arange(12, 24), np.arange(240, 252)
    chosen = shift_set(Problem.plain(from_networkx(graph)), second_row, 12, 3e7, np.random.default_rng(0), 0.3, 0)
    assert pairs_left(graph, chosen) <= pairs_left(graph, middle_row)


def test_crossing_takes_the_best_choice_among_separate_components():
    """Each parent is better on some paths, and they spend their budget on different ones."""
    graph = nx.disjoint_union_all(nx.path_graph(length) for length in (9, 9, 7, 15))
    choices = [([4], [8]), ([9], [13]), ([21], []), ([], [32])]
    first, second = (np.concatenate(parts).astype(int) for parts in zip(*choices, strict=True))
    problem = Problem.plain(from_networkx(graph))
    child = cross_for_budget(problem, first, second, 3, harms_by_size(problem))
    mixtures = [np.concatenate(parts) for parts in product(*choices)]
    assert sorted(child) == [4, 13, 32]
    assert pairs_left(graph, child) == min(pairs_left(graph, nodes) for nodes in mixtures if len(nodes) <= 3)


def test_crossing_combines_what_two_sets_cut_off_the_same_giant_component():
    graph = nx.complete_graph(40)
    nx.add_path(graph, [0, *range(40, 50)])
    nx.add_path(graph, [1, *range(50, 60)])
    problem = Problem.plain(from_networkx(graph))
    child = cross_for_budget(problem, np.array([40, 58]), np.array([48, 50]), 2, harms_by_size(problem))
    assert sorted(child) == [40, 50]


def test_a_budget_that_is_more_than_enough_still_gets_a_row_for_each_node():
    assert len(key_nodes(nx.star_graph(200), budget=120, effort=0.05)) == 120
