"""The search in two layers: a trial of each kind of order, more of the kinds that suit the pair, and polishing.

The groups that the first removals leave may suit another kind than the whole did. So they are searched anew, and
then the groups that their first removals leave.
"""

from functools import partial

import numpy as np
from numpy.random import Generator

from netfray.cascades.coupled import Coupled
from netfray.cascades.losses import Loss, component_totals
from netfray.compute import in_parallel
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.coupled.makers import MAKERS, set_in_layer
from netfray.keynodes.search.coupled.polishing import polish
from netfray.keynodes.search.coupled.problem import CoupledProblem
from netfray.keynodes.search.coupled.swapping import improve_set
from netfray.keynodes.search.driver import standard_work
from netfray.keynodes.search.jobs import LANES, Jobs
from netfray.progress import Progress

LEAST_WORK = 1e8  # at effort 1: with less, the overheads would leave a tiny pair no time for polishing

# These were set by trials on generated pairs.
TRIALS_SHARE, MAIN_SHARE, GROUPS_SHARE, POLISHING_SHARE = 0.12, 0.48, 0.15, 0.25  # of the work
NEARLY = 1.04  # a kind of order goes on if its trial is within this factor of the best
# One chain of polishing gains little after this much work, times the square of nodes + links. A pair that is small
# enough to afford that gives a part of the main share to fresh chains.
RESTART_WORK, RESTARTS_SHARE, MOST_RESTARTS = 150, 0.32, 32
GROUP_SIZES = np.array([0.75, 0.5, 0.3, 0.15])  # the shares of the intact giant at which the groups are searched anew
SMALLEST_GROUP = 8
LEAST_GROUP_WORK = 2e7  # a group that would get less is left as it is
ORDERS_SHARE = 0.4  # of the work for a set, for the whole order whose first nodes compete
IN_LAYERS_SHARE, SWAPPING_SHARES = 0.3, (0.4, 0.3)  # of the rest


def coupled_order(cascade: Coupled, problem: Problem, effort: float, seed: int, starts: list[np.ndarray]) -> np.ndarray:
    """An order of all nodes that scores no worse, with the cascade, than the attack by degree or any of `starts`."""
    coupled = CoupledProblem(cascade, problem)
    jobs = Jobs(seed, effort * _standard_work(coupled))
    starts = [problem.completed(start) for start in [cascade.degree_order(~problem.protected, seed), *starts]]
    best = _best_of_all_kinds(coupled, jobs, min([*starts, *map(coupled.rescheduled, starts)], key=coupled.score))
    for size in GROUP_SIZES:
        [best] = jobs.run(GROUPS_SHARE * size / GROUP_SIZES.sum(), [partial(_search_groups, size, coupled, best)])
        [best] = jobs.run(POLISHING_SHARE / len(GROUP_SIZES), [partial(polish, coupled, best)])
    return best


def coupled_set(
    cascade: Coupled, problem: Problem, budget: float, effort: float, seed: int, starts: list[np.ndarray]
) -> np.ndarray:
    """Nodes within the budget that leave no more, with the cascade, than the first nodes of any of `starts`."""
    coupled = CoupledProblem(cascade, problem)
    progress = Progress(total=1)
    with progress.part(ORDERS_SHARE):
        whole = coupled_order(cascade, problem, ORDERS_SHARE * effort, seed, starts)
    with progress.part(progress.left):
        jobs = Jobs(seed + 1, (1 - ORDERS_SHARE) * effort * _standard_work(coupled))
        return _best_set(coupled, jobs, budget, whole, starts)


def _best_set(
    coupled: CoupledProblem, jobs: Jobs, budget: float, whole: np.ndarray, starts: list[np.ndarray]
) -> np.ndarray:
    problem = coupled.plain
    sets = [problem.affordable(problem.completed(start), budget) for start in [whole, *starts]]
    sets += jobs.run(IN_LAYERS_SHARE, [partial(set_in_layer, layer, budget, coupled, whole) for layer in (0, 1)])
    for share in SWAPPING_SHARES:
        best, second = sorted(sets, key=coupled.left)[:2]
        parents = [best] * (LANES - 1) + [second]
        sets += jobs.run(share, [partial(improve_set, coupled, parent, budget) for parent in parents])
    chosen = min(sets, key=coupled.left)
    return chosen if problem.has_costs else problem.topped_up(chosen, budget)


def _standard_work(problem: CoupledProblem) -> float:
    """As for one network with the links of both layers."""
    both = np.concatenate([problem.cascade.net.edges, problem.cascade.second_layer.edges])
    return max(LEAST_WORK, standard_work(problem.in_one_layer(both), has_budget=False))


def _best_of_all_kinds(problem: CoupledProblem, jobs: Jobs, start: np.ndarray) -> np.ndarray:
    trials = jobs.run(TRIALS_SHARE, [maker.job(problem, start) for maker in MAKERS])
    scores = [problem.score(trial) for trial in trials]
    suited = [maker for maker, score in zip(MAKERS, scores, strict=True) if score <= NEARLY * min(scores)]
    orders, share = [start, *trials], MAIN_SHARE

    restart_work = RESTART_WORK * (len(start) + len(problem.cascade.layers.ends)) ** 2
    if restarts := min(MOST_RESTARTS, int(RESTARTS_SHARE * jobs.work / restart_work)):
        polishers = [partial(polish, problem, orders[run % len(orders)]) for run in range(restarts)]
        orders += jobs.run(RESTARTS_SHARE, polishers)
        share -= RESTARTS_SHARE

    for maker in suited:
        job = maker.job(problem, min(orders, key=problem.score))
        runs = maker.runs if len(suited) == 1 else max(1, maker.runs // 2)  # so that the runs do not get too short
        orders += jobs.run(share / len(suited), [job] * runs)
    return min(orders, key=problem.score)


def _search_groups(share: float, problem: CoupledProblem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """Once the giant is down to this share, try each kind of order on each of the largest groups."""
    cascade = problem.cascade
    sizes = problem.along(order).splits(order).largest_left()
    first = order[: np.count_nonzero(sizes > share * sizes[0])]
    group_of = cascade.after(Loss.of(False, first)).components(cascade.net)
    group_sizes = component_totals(group_of)
    weights = np.where(group_sizes >= SMALLEST_GROUP, group_sizes**2.0, 0)  # about a group's part in the score
    works = work * weights / max(1, weights.sum())
    searched = order.copy()
    for group in np.flatnonzero(works >= LEAST_GROUP_WORK):
        places = np.flatnonzero(group_of[order] == group)
        searched[places] = order[places][_search_group(problem.among(order[places]), works[group], rng)]
    return min(order, problem.rescheduled(searched), key=problem.score)


def _search_group(group: CoupledProblem, work: float, rng: Generator) -> np.ndarray:
    """The group's nodes are numbered in the order to beat."""
    order = np.arange(group.plain.net.num_nodes)
    if not group.plain.removable:
        return order
    jobs = zip(MAKERS, rng.spawn(len(MAKERS)), strict=True)
    made = in_parallel(lambda job: job[0].job(group, order)(work / len(MAKERS), job[1]), jobs)
    return min(order, *made, key=group.score)
