"""The search for nodes: several kinds of start, more of the kind that suits the network, and then crossing the best."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.attacks.orders import removal_order
from netfray.attacks.rough import rough_betweenness_orders
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.annealing import anneal
from netfray.keynodes.search.dissection import dissect
from netfray.keynodes.search.jobs import LANES, Job, Jobs
from netfray.keynodes.search.polishing import polish
from netfray.keynodes.search.sets import ORDERS_SHARE, best_set, node_chain
from netfray.keynodes.search.swapping import improve_set
from netfray.progress import Progress

# The work at effort 1, in links visited, of which a core does some 3e8 a second. A size is nodes + edges. These give
# seconds on small networks, and a minute on two cores at 60,000 nodes.
BASE_WORK, WORK_PER_SIZE = 2e9, 1.2e5
LINEAR_UP_TO = 2e5  # beyond this size the work grows with its square root
SET_WORK_PER_SIZE, MOST_SET_WORK = 3e6, 2.5e10  # the sets of middling networks gain much from more work
WORK_PER_SQUARED_SIZE = 5e3  # a cap, which only tiny networks reach

# These were set by trials on generated and bundled networks.
STARTS_SHARE, TRIALS_SHARE, MAIN_SHARE, GENERATIONS_SHARE = 0.02, 0.1, 0.58, 0.3  # of the work
GENERATIONS = 8
POPULATION = 8
NEARLY = 1.03  # annealing gains most from more work, so it goes on if it is within this factor of the best start
ROUGH_BETWEENNESS_WORK = 1_000  # for each node and edge: with less, it would overrun its share more than threefold
MATE_DELAYS = (1, 2)  # the range of the factor by which a mate's removals come later
RESWAPPED_SHARES = (0.5, 0.95)  # the range of the share of the score that the replaced removals hold
RESWAP_TEMPERATURE, RESWAP_SURPLUS = 0.5, 0.3


class Maker(NamedTuple):
    """A way to make a new order from a given one, and its share of a job's work. Polishing gets the rest."""

    make: Callable[[Problem, np.ndarray, float, Generator], np.ndarray]
    share: float

    def job(self, problem: Problem, order: np.ndarray) -> Job:
        def make_and_polish(work: float, rng: Generator) -> np.ndarray:
            progress = Progress(total=1)
            with progress.part(self.share):
                made = self.make(problem, order, self.share * work, rng)
            with progress.part(progress.left):
                return polish(problem, problem.legal(made), (1 - self.share) * work, rng)

        return make_and_polish


def standard_work(problem: Problem, has_budget: bool) -> float:
    """The links that a search visits at effort 1."""
    size = problem.network_size
    work = BASE_WORK + WORK_PER_SIZE * min(size, (LINEAR_UP_TO * size) ** 0.5)
    if has_budget:
        work = max(work, min(SET_WORK_PER_SIZE * size, MOST_SET_WORK))
    return min(work, WORK_PER_SQUARED_SIZE * size**2)


def search_order(problem: Problem, work: float, seed: int, starts: list[np.ndarray]) -> list[np.ndarray]:
    """Orders, the best first. That one is no worse than recalculated degree or any of `starts`."""
    jobs = Jobs(seed, work)
    starts = [removal_order(problem.net, "degree", seed), *starts]
    orders = jobs.run(STARTS_SHARE, [partial(polish, problem, problem.legal(start)) for start in starts])

    best = min(orders, key=problem.score)
    trials = jobs.run(TRIALS_SHARE, [maker.job(problem, best) for maker in (ANNEAL, ANNEAL, DISSECT, BETWEENNESS)])
    orders += trials
    annealed, _, dissected, by_betweenness = map(problem.score, trials)
    if annealed < NEARLY * min(dissected, by_betweenness):
        makers = [ANNEAL] * LANES
    else:
        makers = [DISSECT, BETWEENNESS] * 2 * LANES
    best = min(orders, key=problem.score)
    orders += jobs.run(MAIN_SHARE, [maker.job(problem, best) for maker in makers])

    for generation in range(GENERATIONS):
        orders = fittest(problem, orders)
        mates = [orders[(generation + lane) % len(orders)] for lane in (1, 2)]
        makers = [KEEP, RESWAP, *map(crossing_with, mates)]
        orders += jobs.run(GENERATIONS_SHARE / GENERATIONS, [maker.job(problem, orders[0]) for maker in makers])
    return sorted(orders, key=problem.score)


def search_set(problem: Problem, budget: float, work: float, seed: int, starts: list[np.ndarray]) -> np.ndarray:
    """The best nodes found for the budget, in a good order. They are no worse than the first of any of `starts`."""
    progress = Progress(total=1)
    with progress.part(ORDERS_SHARE):
        orders = search_order(problem, ORDERS_SHARE * work, seed, starts)
    with progress.part(progress.left):
        return best_set(problem, budget, orders + starts, node_chain, (1 - ORDERS_SHARE) * work, seed + 1)


def fittest(problem: Problem, orders: Iterable[np.ndarray]) -> list[np.ndarray]:
    """The best distinct orders, the best first."""
    return sorted({order.tobytes(): order for order in orders}.values(), key=problem.score)[:POPULATION]


def crossing_with(mate: np.ndarray) -> Maker:
    """Each node goes when the first of the two orders would remove it; polishing puts back what is not needed."""

    def cross(problem: Problem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
        times = np.minimum(np.argsort(order), np.argsort(mate) * rng.uniform(*MATE_DELAYS))
        return np.argsort(times, kind="stable")

    return Maker(cross, 0)


def _by_betweenness(problem: Problem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    if work <= ROUGH_BETWEENNESS_WORK * problem.network_size:
        return order
    return rough_betweenness_orders(problem.net, 1, rng)[0]


def _keep(problem: Problem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    return order


def _reswap(problem: Problem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """Replace the first removals by the best set of the same cost."""
    score_so_far = problem.terms(order).cumsum()
    first = order[: 1 + np.searchsorted(score_so_far, score_so_far[-1] * rng.uniform(*RESWAPPED_SHARES))]
    surplus = RESWAP_SURPLUS * rng.random() ** 2
    chosen = improve_set(problem, first, problem.costs[first].sum(), work, rng, RESWAP_TEMPERATURE, surplus)
    return problem.starting_with(order[np.isin(order, chosen)], order)


ANNEAL = Maker(anneal, 0.85)
DISSECT = Maker(dissect, 0.6)
BETWEENNESS = Maker(_by_betweenness, 0.4)
RESWAP = Maker(_reswap, 0.6)
KEEP = Maker(_keep, 0)
