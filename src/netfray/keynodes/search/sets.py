"""The search for the best set within a budget: many chains of annealing, and then cooler ones from the best sets."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from netfray.keynodes.problem import Problem
from netfray.keynodes.search.jobs import LANES, Jobs
from netfray.keynodes.search.polishing import polish
from netfray.keynodes.search.swapping import improve_set

# Takes the problem, a set, the budget, how far to stray from the set (0 to 1), its work and its random numbers.
type Chain = Callable[[Problem, np.ndarray, float, float, float, Generator], np.ndarray]

# These were set by trials on generated and bundled networks.
ORDERS_SHARE = 0.15  # of the work, for the whole orders whose first nodes start the chains
STAGE_SHARES, ORDERING_SHARE = (0.5, 0.3, 0.19), 0.01  # of the rest
STAGE_STRAYING = (1, 0.6, 0.3)
CHAIN_WORK = 6.8e4  # for each node and edge: the first stage has a chain for each such amount of all the stages' work
FEWEST_BATCHES, MOST_BATCHES = 2, 16  # of `LANES` chains each, in the first stage
LEAST_HOTTEST, MOST_SURPLUS = 0.2, 0.6


def best_set(
    problem: Problem, budget: float, orders: list[np.ndarray], chain: Chain, work: float, seed: int
) -> np.ndarray:
    """A set that leaves no more than the first nodes of any of `orders`, which start with the best."""
    jobs = Jobs(seed, work)

    def left(chosen: np.ndarray) -> tuple[float, float]:
        return problem.left(chosen), problem.left(chosen, "pairs")

    sets = sorted((problem.affordable(problem.legal(order), budget) for order in orders), key=left)
    batches = int(np.clip(work / (CHAIN_WORK * problem.network_size) // LANES, FEWEST_BATCHES, MOST_BATCHES))
    counts = batches * LANES, max(FEWEST_BATCHES * LANES, batches * LANES // 2), LANES
    for share, count, straying in zip(STAGE_SHARES, counts, STAGE_STRAYING, strict=True):
        parents = sets[: count // 2]
        chains = [partial(chain, problem, parents[lane % len(parents)], budget, straying) for lane in range(count)]
        sets += jobs.run(share, chains)
        sets = sorted({np.sort(chosen).tobytes(): chosen for chosen in sets}.values(), key=left)
    [chosen] = jobs.run(ORDERING_SHARE, [partial(in_good_order, problem, sets[0], orders[0])])
    return chosen


def swap_chain(
    problem: Problem, chosen: np.ndarray, budget: float, straying: float, work: float, rng: Generator
) -> np.ndarray:
    """Anneal the set from a random temperature and surplus, which `straying` scales."""
    hottest, surplus = LEAST_HOTTEST + straying * rng.random(), MOST_SURPLUS * straying * rng.random() ** 2
    return improve_set(problem, chosen, budget, work, rng, hottest, surplus)


def in_good_order(problem: Problem, chosen: np.ndarray, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """The chosen nodes as `order` has them, and then polished."""
    if len(chosen) < 2:
        return chosen
    order = problem.starting_with(order[np.isin(order, chosen)], order)
    return polish(problem, order, work, rng, steps=len(chosen))[: len(chosen)]
