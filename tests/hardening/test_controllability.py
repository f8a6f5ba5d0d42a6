"""Hardening for controllability against random failure, beside the exact expectation over all sets of nodes left."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from recomputation import plain_drivers

import netfray


def expected_drivers(graph):
    matrix = nx.to_numpy_array(graph, sorted(graph))
    return np.mean(
        [
            np.mean([plain_drivers(matrix[np.ix_(left, left)], True) / count for left in combinations(graph, count)])
            for count in range(1, len(graph) + 1)
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_small_network_gets_the_best_arc(seed):
    graph = nx.gnm_random_graph(6, 7, seed, directed=True)
    plan = netfray.harden(graph, add=1, objective="controllability", against="random")
    best = min(expected_drivers(nx.compose(graph, nx.DiGraph([arc]))) for arc in nx.non_edges(graph))
    assert expected_drivers(plan.network.to_networkx()) == pytest.approx(best)
