"""The search for links: hierarchies of cuts made from the top and from the bottom, and annealing of the best."""

from functools import partial, reduce

import numpy as np
from numpy.random import Generator

from netfray.keynodes.problem import Problem
from netfray.keynodes.search.crossing import cross_for_target
from netfray.keynodes.search.driver import Maker, fittest
from netfray.keynodes.search.jobs import LANES, Jobs
from netfray.keynodes.search.links.bisection import bisect, cut_within
from netfray.keynodes.search.links.partitions import repartition
from netfray.keynodes.search.links.regrafting import regraft
from netfray.keynodes.search.links.weighted import groups_joined_by
from netfray.keynodes.search.polishing import polish
from netfray.keynodes.search.scheduling import reschedule
from netfray.keynodes.search.sets import ORDERS_SHARE, best_set, swap_chain
from netfray.keynodes.search.swapping import harms_by_size
from netfray.keynodes.search.target import prefix_for, target_set
from netfray.progress import Progress

# These were set by trials on generated networks.
STARTS_SHARE, TRIALS_SHARE, GENERATIONS_SHARE = 0.02, 0.38, 0.6  # of the work
TRIAL_WORK = 1e4  # for each node and edge
MOST_BATCHES = 8  # of `LANES` trials each
GENERATIONS = 4
BISECTION_SHARE = 0.5  # of the work of a job that then regrafts
RECUT_SHARE, REPARTITION_SHARE, SWAP_SHARE = 0.3, 0.5, 0.2  # of the work of a chain
AIMS = (0.8, 1)  # a chain tries to bring the largest component down by a factor in this range
TARGET_SHARES, FINISHING_SHARE = (0.4, 0.25, 0.25), 0.1  # of the work for a target
EXCESS_POWERS = (1, 2)  # a component's harm is its excess over the target to a power in this range


def search_link_order(problem: Problem, work: float, seed: int, starts: list[np.ndarray]) -> list[np.ndarray]:
    """Orders, the best first. That one is no worse than any of `starts`."""
    jobs = Jobs(seed, work)
    starts = [_from_the_rim(problem), *starts]
    orders = jobs.run(STARTS_SHARE, [partial(polish, problem, problem.legal(start)) for start in starts])

    best = min(orders, key=problem.score)
    batches = int(np.clip(TRIALS_SHARE * work / (TRIAL_WORK * problem.network_size * LANES), 1, MOST_BATCHES))
    makers = [BISECT, BISECT, REGRAFT, REGRAFT_BY_SIZE] * batches
    orders += jobs.run(TRIALS_SHARE, [maker.job(problem, best) for maker in makers])

    for generation in range(GENERATIONS):
        orders = fittest(problem, orders)
        best, other = orders[0], orders[(1 + generation) % len(orders)]
        lanes = [(REGRAFT, best), (REGRAFT, other), (REGRAFT_BY_SIZE, best), (BISECT_LATER, best)]
        orders += jobs.run(GENERATIONS_SHARE / GENERATIONS, [maker.job(problem, order) for maker, order in lanes])
    return sorted(orders, key=problem.score)


def search_link_set(problem: Problem, budget: float, work: float, seed: int, starts: list[np.ndarray]) -> np.ndarray:
    """The best links found for the budget, in a good order. They are no worse than the first of any of `starts`."""
    progress = Progress(total=1)
    with progress.part(ORDERS_SHARE):
        orders = search_link_order(problem, ORDERS_SHARE * work, seed, starts)
    with progress.part(progress.left):
        return best_set(problem, budget, orders + starts, _cut_chain, (1 - ORDERS_SHARE) * work, seed + 1)


def search_link_target(problem: Problem, largest: int, work: float, seed: int, starts: list[np.ndarray]) -> np.ndarray:
    """Links that leave no component above `largest`. They cost no more than the first links of any of `starts`."""

    def cost(chosen: np.ndarray) -> float:
        return problem.costs[chosen].sum()

    best = min((prefix_for(problem, problem.legal(order), largest) for order in starts), key=cost)
    if not len(best):
        return best
    jobs = Jobs(seed, work)
    fresh_chains = [partial(_shrink_a_new_set, problem, starts[0], largest)] * LANES
    for share in TARGET_SHARES:
        sets = jobs.run(share, [partial(_shrink, problem, best, largest)] * LANES + fresh_chains)
        best, fresh_chains = reduce(partial(cross_for_target, problem), sorted(sets, key=cost)), []
    in_order = problem.starting_with(starts[0][np.isin(starts[0], best)], starts[0])
    with jobs.progress.part(FINISHING_SHARE):
        return target_set(problem, largest, FINISHING_SHARE * work, seed, [in_order])


def _shrink(problem: Problem, chosen: np.ndarray, largest: int, work: float, rng: Generator) -> np.ndarray:
    """A set that meets the target as `chosen` does, and costs no more."""
    return repartition(problem, chosen, problem.costs[chosen].sum(), _excess_over(problem, largest, rng), work, rng)


def _shrink_a_new_set(problem: Problem, order: np.ndarray, largest: int, work: float, rng: Generator) -> np.ndarray:
    by_size = problem._replace(objective="largest_component")
    order = reschedule(by_size, bisect(by_size, order, 0, RECUT_SHARE * work, rng))
    return _shrink(problem, prefix_for(problem, order, largest), largest, (1 - RECUT_SHARE) * work, rng)


def _excess_over(problem: Problem, largest: int, rng: Generator) -> np.ndarray:
    """The harm of a component of each size."""
    return np.maximum(np.arange(problem.total_size + 1.0) - largest, 0) ** rng.uniform(*EXCESS_POWERS)


def useful_links(problem: Problem, chosen: np.ndarray) -> np.ndarray:
    """Those of the chosen links that lie between two components. The others change nothing."""
    sides = _components_at_ends(problem, chosen)
    return chosen[sides[:, 0] != sides[:, 1]]


def _components_at_ends(problem: Problem, chosen: np.ndarray) -> np.ndarray:
    """For each chosen link, the numbers of the components that its ends are left in, the lower first."""
    ends = problem.link_ends
    component_of = groups_joined_by(np.delete(ends, chosen, axis=0), problem.total_size)
    return np.sort(component_of[ends[chosen]], axis=1)


def _from_the_rim(problem: Problem) -> np.ndarray:
    """The links of the nodes with the fewest links go first, which suits a network with a dense core."""
    ends = problem.link_ends
    degrees = np.bincount(ends.ravel())
    return problem.completed(np.argsort(degrees[ends].min(axis=1), kind="stable"))


def _bisect(problem: Problem, order: np.ndarray, work: float, rng: Generator, kept: int = 0) -> np.ndarray:
    """Keep the first removals, cut what they leave from the top, and anneal the result."""
    order = reschedule(problem, bisect(problem, order, kept, BISECTION_SHARE * work, rng))
    return min(
        order, reschedule(problem, regraft(problem, order, (1 - BISECTION_SHARE) * work, rng)), key=problem.score
    )


def _bisect_later(problem: Problem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """Keep the removals that hold a random share of the score, up to the end of a cut."""
    score_so_far = problem.terms(order).cumsum()
    steps = np.searchsorted(score_so_far, score_so_far[-1] * rng.random())
    splitting_steps = np.flatnonzero(problem.splits(order).parted_pairs[:steps])
    return _bisect(problem, order, work, rng, kept=int(splitting_steps.max(initial=-1)) + 1)


def _regraft_by_size(problem: Problem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """Anneal for the largest component, for which even the moves of large clusters are judged exactly."""
    order = reschedule(problem, regraft(problem._replace(objective="largest_component"), order, work / 2, rng))
    return regraft(problem, order, work / 2, rng)


def _cut_chain(
    problem: Problem, chosen: np.ndarray, budget: float, straying: float, work: float, rng: Generator
) -> np.ndarray:
    """Give up some of the set's cuts and seek others, move the borders, and at last swap single links."""
    kept = _without_some_borders(problem, chosen, min(1, 2 * straying * rng.random()), rng)
    chosen = cut_within(problem, kept, budget, RECUT_SHARE * work, rng)
    harms = harms_by_size(problem)
    if not problem.of_pairs and rng.random() < 0.5:
        harms = _excess_over(problem, int(problem.left(chosen) * problem.total_size * rng.uniform(*AIMS)), rng)
    chosen = repartition(problem, chosen, budget, harms, REPARTITION_SHARE * work, rng)
    chosen = swap_chain(problem, problem.topped_up(chosen, budget), budget, straying, SWAP_SHARE * work, rng)
    return problem.topped_up(chosen, budget)


def _without_some_borders(problem: Problem, chosen: np.ndarray, share: float, rng: Generator) -> np.ndarray:
    """The chosen links that still part two components once this share of the borders between them is given up."""
    sides = _components_at_ends(problem, chosen)
    borders = np.unique(sides, axis=0)
    region_of = groups_joined_by(borders[rng.random(len(borders)) < share], problem.total_size)
    return chosen[region_of[sides[:, 0]] != region_of[sides[:, 1]]]


BISECT = Maker(_bisect, 0.95)
BISECT_LATER = Maker(_bisect_later, 0.95)
REGRAFT = Maker(regraft, 0.95)
REGRAFT_BY_SIZE = Maker(_regraft_by_size, 0.95)
