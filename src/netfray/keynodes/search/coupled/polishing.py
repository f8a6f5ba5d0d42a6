"""Improving an order stretch by stretch.

The groups that are left after a stretch hold together all through it, so each can stand as one node. That leaves two
small layers of the links that the stretch cuts. Any of their single nodes may be removed, in any order: once all have
gone or been cut off, the same groups are left. So the stretches do not depend on each other.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.cascades.coupled_forests import Forests, Layers
from netfray.compute import in_parallel, kernel, stop_if_abandoned
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.coupled.problem import CoupledProblem
from netfray.keynodes.search.coupled.rearranging import Stretch, join_groups, rearrange
from netfray.keynodes.search.jobs import log_uniform
from netfray.networks.union_find import find_root, singletons
from netfray.progress import counting

# These were set by trials on generated pairs.
SWEEPS = 12  # or fewer, if they could not afford a move for each removal, or more, if they would be too long
SHORTEST = 8  # of the lengths of a sweep's stretches
# The bounds of a stretch's first temperature. The one is relative to the objective's mean fall in a step, and the other
# to the objective. Between them, a stretch gets hotter the more moves it has for each removal.
COLDEST, HOTTEST = 0.3, 0.5

# In links visited: what a move costs for each link of its stretch, and the overheads of a move, a stretch and a sweep.
LINK_WORK, MOVE_WORK, STRETCH_WORK, SWEEP_WORK = 40, 600, 100_000, 400_000
LONGEST_CALL = 2e8  # of a kernel, so that it can be interrupted


class CutLinks(NamedTuple):
    """Links of both layers, in the order in which they are cut."""

    layers: np.ndarray  # 0 or 1
    groups: np.ndarray  # (links, 2): a node of each end's group, once the link's stretch is over
    masses: np.ndarray  # (links, 2): the sizes of those groups


class Task(NamedTuple):
    """One stretch of the order."""

    removed: np.ndarray
    links: CutLinks
    before: float  # the objective, as a number of nodes or of pairs
    after: float
    steps_left: int  # from its start to the last useful removal of the order
    work: float


def polish(problem: CoupledProblem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """Rearrange the order until `work` links were visited. The score never rises."""
    start, order = problem.plain.legal(order), problem.rescheduled(order)
    whole_move_work = MOVE_WORK + LINK_WORK * len(problem.cascade.layers.ends)
    sweep_work = max(min(work / SWEEPS, LONGEST_CALL), SHORTEST * whole_move_work + 2 * SWEEP_WORK)
    for _ in counting(range(round(work / sweep_work))):
        stop_if_abandoned()
        length = log_uniform((SHORTEST, 2 * sweep_work / whole_move_work), rng)
        tasks = _stretches(problem, order, length, sweep_work - SWEEP_WORK - 2 * whole_move_work, rng)
        jobs = zip(tasks, rng.spawn(len(tasks)), strict=True)
        removed = in_parallel(lambda job: _rearranged(problem.plain, *job), jobs)
        order = problem.rescheduled(problem.plain.starting_with(np.concatenate([order[:0], *removed]), order))
    return min(order, start, key=problem.score)


def _stretches(problem: CoupledProblem, order: np.ndarray, length: float, work: float, rng: Generator) -> list[Task]:
    """Divide the useful removals of a rescheduled order. A stretch that holds more of the score gets more work."""
    cascade, plain = problem
    splits = problem.along(order).splits(order)
    steps = np.count_nonzero(splits.sizes[: plain.removable] > 1)
    if steps == 0:
        return []
    bounds = np.unique(np.r_[0, np.arange(rng.uniform(0, length), steps, length).astype(int), steps])
    objective = np.append(splits.pairs_left() if plain.of_pairs else splits.sizes, 0).astype(float)
    weights = np.sqrt(np.add.reduceat(objective[:steps] * plain.costs[order[:steps]], bounds[:-1]))

    link_steps = cascade.link_steps(order[:steps], of_edges=False)
    by_step = np.argsort(link_steps, kind="stable")
    link_bounds = np.searchsorted(link_steps[by_step], bounds, side="right")
    replicas = cascade.layers.ends[by_step]
    links = CutLinks(replicas[:, 0] % 2, *_groups_after_stretches(replicas // 2, link_bounds, len(order)))
    tasks = []
    for index, share in enumerate(weights / weights.sum()):
        first, end = bounds[index : index + 2]
        own_links = CutLinks(*(array[link_bounds[index] : link_bounds[index + 1]] for array in links))
        tasks.append(Task(order[first:end], own_links, objective[first], objective[end], steps - first, share * work))
    return tasks


def _rearranged(plain: Problem, task: Task, rng: Generator) -> np.ndarray:
    """Removals that leave the same groups as those of the task, and score no worse."""
    if task.work < STRETCH_WORK:
        return task.removed
    nodes, masses, layers = _contracted(task.links)
    moves = int(min(task.work - STRETCH_WORK, LONGEST_CALL) / (MOVE_WORK + LINK_WORK * len(layers.ends)))
    removable = rng.permutation(np.flatnonzero((masses == 1) & ~plain.protected[nodes]))
    sequence = plain.starting_with(np.searchsorted(nodes, task.removed), removable)

    mean_fall, needed = task.before / task.steps_left, len(task.removed)
    hottest = min(mean_fall * max(1, moves / needed), HOTTEST * task.before)
    temperature = np.median(plain.costs[task.removed]) * log_uniform((COLDEST * min(mean_fall, hottest), hottest), rng)
    stretch, intact = Stretch(layers, masses, plain.costs[nodes], plain.of_pairs, task.after), Forests.settled(layers)
    return nodes[rearrange(stretch, intact, intact.copy(), sequence, needed, temperature, moves, rng)]


def _contracted(links: CutLinks) -> tuple[np.ndarray, np.ndarray, Layers]:
    """The groups that these links touch, their sizes, and the layers between them, with each link once."""
    nodes, first_places, ends = np.unique(links.groups, return_index=True, return_inverse=True)
    replicas = 2 * np.sort(ends.reshape(-1, 2), axis=1) + links.layers[:, None]
    _, distinct = np.unique(replicas[:, 0] * 2 * len(nodes) + replicas[:, 1], return_index=True)
    return nodes, links.masses.ravel()[first_places], Layers.of_replicas(replicas[distinct], len(nodes))


@kernel
def _groups_after_stretches(ends: np.ndarray, bounds: np.ndarray, nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """The `groups` and `masses` of `CutLinks`, where stretch i cuts the links `ends[bounds[i]:bounds[i + 1]]`."""
    parents, sizes = singletons(nodes), np.ones(nodes, np.int64)
    groups, masses = np.empty(ends.shape, np.int64), np.empty(ends.shape, np.int64)
    back_from = len(ends)
    for stretch in range(len(bounds) - 2, -1, -1):
        for link in range(bounds[stretch + 1], back_from):
            join_groups(parents, sizes, ends[link, 0], ends[link, 1])
        back_from = bounds[stretch + 1]
        for link in range(bounds[stretch], back_from):
            for end in range(2):
                groups[link, end] = find_root(parents, ends[link, end])
                masses[link, end] = sizes[groups[link, end]]
    return groups, masses
