"""The search in two layers: trials of each kind of order, more of the kinds that suit the pair, and polishing.

Annealing the collapse suits layers that fail each other piece by piece, such as random and social networks. Where one
layer has narrow cuts, such as a grid, the search in that layer alone does better, and the cascade adds to it.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from netfray.cascades.coupled import Coupled
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.coupled.annealing import anneal
from netfray.keynodes.search.coupled.polishing import polish
from netfray.keynodes.search.coupled.problem import CoupledProblem
from netfray.keynodes.search.driver import search_order, search_set, standard_work
from netfray.keynodes.search.jobs import LANES, Job, Jobs
from netfray.progress import listening

type Maker = Callable[[CoupledProblem, np.ndarray, float, Generator], np.ndarray]

LEAST_WORK = 1e8  # at effort 1: with less, the overheads would leave a tiny pair no time for polishing

# These were set by trials on generated pairs.
TRIALS_SHARE, MAIN_SHARE, GENERATIONS_SHARE = 0.14, 0.56, 0.3  # of the work
POLISHING_SHARE = 0.15  # of the work of a job that makes a new order
GENERATIONS = 4
NEARLY = 1.03  # a kind of order goes on if its trial is within this factor of the best
ORDERS_SHARE = 0.4  # of the work for a set, for the whole orders whose first nodes compete


def coupled_order(cascade: Coupled, problem: Problem, effort: float, seed: int, starts: list[np.ndarray]) -> np.ndarray:
    """An order of all nodes that scores no worse, with the cascade, than the attack by degree or any of `starts`."""
    coupled = CoupledProblem(cascade, problem)
    jobs = Jobs("search", seed, effort * _standard_work(coupled))
    return _search_orders(coupled, jobs, 1, starts)[0]


def coupled_set(
    cascade: Coupled, problem: Problem, budget: float, effort: float, seed: int, starts: list[np.ndarray]
) -> np.ndarray:
    """Nodes within the budget that leave no more, with the cascade, than the first nodes of any of `starts`."""
    coupled = CoupledProblem(cascade, problem)
    jobs = Jobs("search", seed, effort * _standard_work(coupled))
    orders = _search_orders(coupled, jobs, ORDERS_SHARE, starts)
    makers = [partial(_set_in_layer, layer, budget) for layer in (0, 1)] + [partial(anneal, budget=budget)] * 6
    made = jobs.run(1 - ORDERS_SHARE, [partial(maker, coupled, orders[0]) for maker in makers])
    candidates = [*orders, *made, *map(problem.completed, starts)]
    return min((problem.affordable(coupled.without_idle(order), budget) for order in candidates), key=coupled.left)


def _standard_work(problem: CoupledProblem) -> float:
    """As for one network with the links of both layers."""
    both = np.concatenate([problem.cascade.net.edges, problem.cascade.second_layer.edges])
    return max(LEAST_WORK, standard_work(problem.in_one_layer(both), has_budget=False))


def _search_orders(problem: CoupledProblem, jobs: Jobs, share: float, starts: list[np.ndarray]) -> list[np.ndarray]:
    """Orders, the best first, from this share of the work."""
    by_degree = problem.cascade.degree_order(~problem.plain.protected, int(jobs.rng.integers(2**63)))
    orders = [problem.plain.completed(start) for start in [by_degree, *starts]]
    orders = _fittest(problem, [*orders, *map(problem.rescheduled, orders)])

    makers: list[Maker] = [anneal, anneal, partial(_order_in_layer, 0), partial(_order_in_layer, 1)]
    trials = jobs.run(share * TRIALS_SHARE, [_polishing(maker, problem, orders[0]) for maker in makers])
    scores = [problem.score(trial) for trial in trials]
    makers = [makers[trial] for trial in np.argsort(scores, kind="stable") if scores[trial] <= NEARLY * min(scores)]
    orders = _fittest(problem, orders + trials)
    orders += jobs.run(
        share * MAIN_SHARE, [_polishing(maker, problem, orders[0]) for maker in (makers * LANES)[:LANES]]
    )

    for generation in range(GENERATIONS):
        orders = _fittest(problem, orders)
        parents = (orders[: GENERATIONS - generation] * LANES)[:LANES]
        polishers = [partial(polish, problem, parent) for parent in parents]
        orders += jobs.run(share * GENERATIONS_SHARE / GENERATIONS, polishers)
    return _fittest(problem, orders)


def _fittest(problem: CoupledProblem, orders: list[np.ndarray]) -> list[np.ndarray]:
    return sorted({order.tobytes(): order for order in orders}.values(), key=problem.score)[: 2 * LANES]


def _polishing(maker: Maker, problem: CoupledProblem, order: np.ndarray) -> Job:
    def make_and_polish(work: float, rng: Generator) -> np.ndarray:
        return polish(problem, maker(problem, order, (1 - POLISHING_SHARE) * work, rng), POLISHING_SHARE * work, rng)

    return make_and_polish


def _order_in_layer(layer: int, problem: CoupledProblem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    with listening(_ignore_progress):
        return search_order(problem.in_layer(layer), work, int(rng.integers(2**63)), [order])[0]


def _set_in_layer(
    layer: int, budget: float, problem: CoupledProblem, order: np.ndarray, work: float, rng: Generator
) -> np.ndarray:
    with listening(_ignore_progress):
        chosen = search_set(problem.in_layer(layer), budget, work, int(rng.integers(2**62)), [order])
    return problem.plain.starting_with(chosen, order)


def _ignore_progress(what: str, done: int, total: int) -> None:
    """A search in one layer is a single job of this one."""
