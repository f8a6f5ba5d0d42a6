"""The search for the best set within a budget: many chains of annealing, and cooler ones from the best sets crossed."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np
from numpy.random import Generator

from netfray.keynodes.problem import Problem
from netfray.keynodes.search.crossing import cross_for_budget
from netfray.keynodes.search.jobs import LANES, Jobs
from netfray.keynodes.search.polishing import polish
from netfray.keynodes.search.shifting import shift_set
from netfray.keynodes.search.swapping import harms_by_size, improve_set
from netfray.progress import Progress

# Takes the problem, a set, the budget, how far to stray from the set (0 to 1), its work and its random numbers.
type Chain = Callable[[Problem, np.ndarray, float, float, float, Generator], np.ndarray]

# These were set by trials on generated and bundled networks.
ORDERS_SHARE = 0.15  # of the work, for the whole orders whose first nodes start the chains
STAGE_SHARES, ORDERING_SHARE = (0.5, 0.3, 0.19), 0.01  # of the rest
STAGE_STRAYING = (1, 0.6, 0.3)
CHAIN_WORK = 6.8e4  # for each node and edge: the first stage has a chain for each such amount of all the stages' work
FEWEST_BATCHES, MOST_BATCHES = 2, 16  # of `LANES` chains each, in the first stage
LEAST_HOTTEST, MOST_SURPLUS = 0.2, 0.6
EVEN_BUDGET = 30  # with a set of this many nodes, half of the chains shift
SHIFTING_SHARE = 0.9  # of such a chain's work
SHIFTING_HOTTEST = (0.12, 0.5)  # the range of their first temperature


def best_set(
    problem: Problem, budget: float, orders: list[np.ndarray], chain: Chain, work: float, seed: int
) -> np.ndarray:
    """A set that leaves no more than the first nodes of any of `orders`, which start with the best."""
    jobs, harms = Jobs(seed, work), harms_by_size(problem)

    def left(chosen: np.ndarray) -> tuple[float, float]:
        return problem.left(chosen), problem.left(chosen, "pairs")

    def cross(best: np.ndarray, mate: np.ndarray) -> np.ndarray:
        return min(cross_for_budget(problem, best, mate, budget, harms), best, key=left)

    sets = sorted((problem.affordable(problem.legal(order), budget) for order in orders), key=left)
    batches = int(np.clip(work / (CHAIN_WORK * problem.network_size) // LANES, FEWEST_BATCHES, MOST_BATCHES))
    counts = batches * LANES, max(FEWEST_BATCHES * LANES, batches * LANES // 2), LANES
    for share, count, straying in zip(STAGE_SHARES, counts, STAGE_STRAYING, strict=True):
        parents = sets[: count // 2]
        chains = [partial(chain, problem, parents[lane % len(parents)], budget, straying) for lane in range(count)]
        sets = sorted(sets + jobs.run(share, chains), key=left)
        sets.append(reduce(cross, sets))
        sets = sorted({np.sort(chosen).tobytes(): chosen for chosen in sets}.values(), key=left)
    best = sets[0] if problem.has_costs else problem.topped_up(sets[0], budget)
    [chosen] = jobs.run(ORDERING_SHARE, [partial(in_good_order, problem, best, orders[0])])
    return chosen


def swap_chain(
    problem: Problem, chosen: np.ndarray, budget: float, straying: float, work: float, rng: Generator
) -> np.ndarray:
    """Anneal the set from a random temperature and surplus, which `straying` scales."""
    hottest, surplus = LEAST_HOTTEST + straying * rng.random(), MOST_SURPLUS * straying * rng.random() ** 2
    return improve_set(problem, chosen, budget, work, rng, hottest, surplus)


def node_chain(
    problem: Problem, chosen: np.ndarray, budget: float, straying: float, work: float, rng: Generator
) -> np.ndarray:
    """Shift the cuts, and then swap a little. The smaller the set, the more often a chain only swaps."""
    if rng.random() < EVEN_BUDGET / (EVEN_BUDGET + len(chosen)):
        return swap_chain(problem, chosen, budget, straying, work, rng)
    least, most = SHIFTING_HOTTEST
    hottest, surplus = least + (most - least) * straying * rng.random(), MOST_SURPLUS * straying * rng.random()
    progress = Progress(total=1)
    with progress.part(SHIFTING_SHARE):
        chosen = shift_set(problem, chosen, budget, SHIFTING_SHARE * work, rng, hottest, surplus)
    with progress.part(progress.left):
        return improve_set(problem, chosen, budget, (1 - SHIFTING_SHARE) * work, rng, LEAST_HOTTEST)


def in_good_order(problem: Problem, chosen: np.ndarray, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """The chosen nodes as `order` has them, and then polished."""
    if len(chosen) < 2:
        return chosen
    order = problem.starting_with(order[np.isin(order, chosen)], order)
    return polish(problem, order, work, rng, steps=len(chosen))[: len(chosen)]
