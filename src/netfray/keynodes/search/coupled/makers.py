"""The kinds of order that compete in the search.

Annealing the collapse suits layers that fail each other piece by piece, such as random and social networks. Where one
layer has narrow cuts, such as a grid, the search in that layer alone does better, and the cascade adds to it.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.attacks.rough import rough_betweenness_orders
from netfray.keynodes.search.coupled.annealing import LARGE_CLUSTERS, SMALL_CLUSTERS, anneal
from netfray.keynodes.search.coupled.polishing import polish
from netfray.keynodes.search.coupled.problem import CoupledProblem
from netfray.keynodes.search.driver import ROUGH_BETWEENNESS_WORK, search_order, search_set
from netfray.keynodes.search.jobs import LANES, Job

POLISHING_SHARE = 0.15  # of a job's work, as in the search in one layer
BETWEENNESS_WORK = 3 * ROUGH_BETWEENNESS_WORK  # for each node and edge: what that attack takes in all


class Maker(NamedTuple):
    """A way to make a new order, given the best so far, and the number of runs among which to divide much work."""

    make: Callable[[CoupledProblem, np.ndarray, float, Generator], np.ndarray]
    runs: int

    def job(self, problem: CoupledProblem, order: np.ndarray) -> Job:
        def make_and_polish(work: float, rng: Generator) -> np.ndarray:
            made = self.make(problem, order, (1 - POLISHING_SHARE) * work, rng)
            return polish(problem, made, POLISHING_SHARE * work, rng)

        return make_and_polish


def _order_in_layer(layer: int, problem: CoupledProblem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """A short search would not try betweenness itself, and so miss the cuts between communities."""
    in_layer, starts = problem.in_layer(layer), [order]
    betweenness_work = BETWEENNESS_WORK * in_layer.network_size
    if work > betweenness_work:
        starts.append(rough_betweenness_orders(in_layer.net, 1, rng)[0])
        work = max(work - betweenness_work, work / 2)
    return search_order(in_layer, work, int(rng.integers(2**62)), starts)[0]


def set_in_layer(
    layer: int, budget: float, problem: CoupledProblem, order: np.ndarray, work: float, rng: Generator
) -> np.ndarray:
    return search_set(problem.in_layer(layer), budget, work, int(rng.integers(2**62)), [order])


# A search in one layer spreads over the cores itself, and gains more from one long run than from several.
MAKERS = [
    Maker(partial(anneal, clusters=SMALL_CLUSTERS), runs=LANES),
    Maker(partial(anneal, clusters=LARGE_CLUSTERS), runs=LANES),
    Maker(partial(_order_in_layer, 0), runs=1),
    Maker(partial(_order_in_layer, 1), runs=1),
]
