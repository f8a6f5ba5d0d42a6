"""The cheapest nodes whose removal leaves no component above a given size: the dismantling set of the literature.

The first removals of the given orders start chains of simulated annealing (separators.py). After each stage the sets
are crossed into one that takes the cheapest solution of each region, and the next stage starts from that, cooler.
"""

from functools import partial, reduce

import numpy as np

from netfray.keynodes.problem import Problem
from netfray.keynodes.search.crossing import cross_for_target
from netfray.keynodes.search.jobs import Jobs
from netfray.keynodes.search.separators import shrink_separator
from netfray.keynodes.search.sets import in_good_order

# Each stage's share of the work, and the first temperature and the packing of each of its chains. Hot chains find
# another way to divide the network, and cool ones keep the good cuts of their start. Strong packing suits long paths.
STAGES = [
    (0.5, [(0.2, 1.0), (0.3, 0.0), (0.4, 1.0), (0.6, 0.0)]),
    (0.3, [(0.2, 8.0), (0.25, 1.0), (0.3, 0.0), (0.4, 1.0)]),
    (0.19, [(0.16, 8.0), (0.2, 2.0), (0.25, 1.0), (0.3, 0.0)]),
]
LEAST_WORK = 3e7  # a tenth of a second; with much less, small problems are not solved exactly


def target_set(problem: Problem, largest: int, work: float, seed: int, starts: list[np.ndarray]) -> np.ndarray:
    """Nodes that leave no component larger than `largest`, in a good order.

    They cost no more than the shortest prefix of any of `starts` that does so. The protected nodes alone must form no
    larger component.
    """
    orders = sorted(map(problem.legal, starts), key=lambda order: _cost(problem, prefix_for(problem, order, largest)))
    best = prefix_for(problem, orders[0], largest)
    if not len(best):
        return best
    jobs = Jobs(seed, max(work, LEAST_WORK))
    for share, chains in STAGES:
        sets = jobs.run(share, [partial(shrink_separator, problem, best, largest, *chain) for chain in chains])
        best = reduce(partial(cross_for_target, problem), sorted(sets, key=partial(_cost, problem)))
    [best] = jobs.run(0.01, [partial(in_good_order, problem, best, orders[0])])
    return best


def prefix_for(problem: Problem, order: np.ndarray, largest: int) -> np.ndarray:
    """The first removals of `order`, until no component is larger than `largest`."""
    return order[: np.count_nonzero(problem.splits(order).largest_left() > largest)].astype(np.int64)


def _cost(problem: Problem, chosen: np.ndarray) -> float:
    return problem.costs[chosen].sum()
