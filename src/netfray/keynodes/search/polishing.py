"""Improving an order stretch by stretch.

The nodes go back in from the end of the order. What lies beyond a stretch is then a set of components, and what lies
before it is absent, so the stretch can be rearranged on a small network of its own nodes and those components.

In the union-find here, an absent node is a root of size 0. A node that stands for a link has no size of its own, but
its ends are back before it is, so it at once joins a component that has.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.compute import check_for_interrupt, copy_into, inlined, kernel, stop_if_abandoned
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.scheduling import reschedule
from netfray.networks.adjacency import Adjacency
from netfray.networks.union_find import find_root, merge_roots, singletons
from netfray.progress import Progress

# These were set by trials on generated and bundled networks.
SWEEPS = 4  # between two reschedulings
TRIES = 12  # rearrangements of each stretch in one sweep
SHORTEST = 8  # of the mean lengths of a sweep's stretches
MOST_CANDIDATES = 16  # that compete for one step of a try
FEWEST_CONTESTS = 4  # about this many steps of a try have such a contest, or more
NEGLIGIBLE = 0.002  # most sweeps leave out the end of the order that holds this share of the score
OVERSHOOT = 0.5  # the mean number of times that a sweep doubles its reach into that end
OWN_RULE, OTHER_RULE = 0.7, 0.3  # how often a try judges a node by the objective at hand, and by the other
# What a round, its share for each node, a try and a candidate cost, in links visited.
ROUND_WORK, NODE_WORK, TRY_WORK, CANDIDATE_WORK = 20_000, 40, 50, 4


class Stretch(NamedTuple):
    """A small network: the nodes of a stretch, and after them the components that they touch.

    A component that touches one node alone is folded into that node.
    """

    neighbours: Adjacency  # of the stretch's nodes only
    masses: np.ndarray
    folded_pairs: np.ndarray  # those that a node joins among what was folded into it
    costs: np.ndarray


def polish(problem: Problem, order: np.ndarray, work: float, rng: Generator, steps: int | None = None) -> np.ndarray:
    """Rearrange the first `steps` removals, or all, until `work` links were visited. The score never rises."""
    start, order = order, order.copy()
    network = problem.net.neighbours, problem.sizes, problem.costs
    progress = Progress(work)
    while work > 0:
        stop_if_abandoned()
        progress.reach(progress.total - work)
        if steps is None:
            order = reschedule(problem, order)
        terms = problem.terms(order)[:steps]
        above_floor = (terms - terms[-2:].max()).clip(0).cumsum()
        reach = np.searchsorted(above_floor, (1 - NEGLIGIBLE) * above_floor[-1]) + SHORTEST
        for _ in range(SWEEPS):
            end = min(len(terms), int(reach * 2 ** rng.exponential(OVERSHOOT)))
            length = SHORTEST * max(1, 2 * end / SHORTEST) ** rng.random()
            work -= _sweep(*network, problem.of_pairs, order, end, length, rng)
        work -= ROUND_WORK + NODE_WORK * len(order)
    if steps is None:
        order = reschedule(problem, order)
    return min(order, start, key=problem.score)


@kernel
def _sweep(
    neighbours: Adjacency,
    node_sizes: np.ndarray,
    costs: np.ndarray,
    of_pairs: bool,
    order: np.ndarray,
    end: int,
    length: float,
    rng: Generator,
) -> int:
    """Improve `order[:end]` in stretches of about `length`, from the last to the first. Returns the work done."""
    nodes = len(order)
    parents, sizes = singletons(nodes), np.zeros(nodes, np.int64)
    place = np.full(nodes, -1, np.int32)
    back_from, work = nodes, len(neighbours.targets)
    checked_at = 0
    while end > 0:
        checked_at = check_for_interrupt(work, checked_at)
        for node in order[end:back_from][::-1]:
            _put_back(neighbours, parents, sizes, node, node_sizes[node])
        first = max(0, end - 2 - int(2 * length * rng.random()))
        members = order[first:end][::-1].copy()
        stretch = _contract(neighbours, node_sizes, costs, parents, sizes, place, members)
        sequence, visited = _rearrange(stretch, of_pairs, rng)
        for step, member in enumerate(sequence):
            order[end - 1 - step] = members[member]
        back_from, end, work = end, first, work + visited
    return work


@inlined
def _put_back(neighbours: Adjacency, parents: np.ndarray, sizes: np.ndarray, node: int, size: int) -> tuple[int, int]:
    """Join an absent node to the components beside it. Returns the size of the result, and the pairs joined."""
    starts, targets = neighbours
    sizes[node], root, joined_pairs = size, node, 0
    for entry in range(starts[node], starts[node + 1]):
        other = find_root(parents, targets[entry])
        if sizes[other] and other != root:
            joined_pairs += sizes[root] * sizes[other]
            root = merge_roots(parents, sizes, root, other)
    return sizes[root], joined_pairs


@kernel
def _contract(
    neighbours: Adjacency,
    node_sizes: np.ndarray,
    costs: np.ndarray,
    parents: np.ndarray,
    sizes: np.ndarray,
    place: np.ndarray,
    members: np.ndarray,
) -> Stretch:
    """The small network of a stretch with these members. `place` is scratch space, and holds -1."""
    starts, targets = neighbours
    count = len(members)
    room = count + np.int64((starts[1:][members] - starts[members]).sum())
    originals, touches, last_toucher = np.empty(room, np.uint32), np.zeros(room, np.int32), np.full(room, -1, np.int32)
    new_starts, new_targets = np.zeros(count + 1, np.uint32), np.empty(room, np.uint32)
    for index, node in enumerate(members):
        originals[index], place[node] = node, index
    found, filled = count, 0
    for index, node in enumerate(members):
        for entry in range(starts[node], starts[node + 1]):
            other = find_root(parents, targets[entry])
            if place[other] < 0 and sizes[other]:
                originals[found], place[other] = other, found
                found += 1
            local = place[other]
            if local >= 0 and last_toucher[local] != index:
                new_targets[filled], last_toucher[local] = local, index
                touches[local] += 1
                filled += 1
        new_starts[index + 1] = filled
    place[originals[:found]] = -1
    masses = sizes[originals[:found]]
    copy_into(masses, node_sizes[members])
    return _folded(Adjacency(new_starts, new_targets), masses, touches, costs[members])


@inlined
def _folded(neighbours: Adjacency, masses: np.ndarray, touches: np.ndarray, costs: np.ndarray) -> Stretch:
    """Fold each component that touches one node alone into that node. Overwrites `neighbours` and `masses`."""
    starts, targets = neighbours
    count = len(costs)
    folded_pairs = np.zeros(count, np.int64)
    first_entry = kept = 0
    for node in range(count):
        for other in targets[first_entry : starts[node + 1]]:
            if other >= count and touches[other] == 1:
                folded_pairs[node] += masses[node] * masses[other]
                masses[node] += masses[other]
            else:
                targets[kept] = other
                kept += 1
        first_entry, starts[node + 1] = starts[node + 1], kept
    return Stretch(Adjacency(starts, targets[:kept]), masses, folded_pairs, costs)


@kernel
def _rearrange(stretch: Stretch, of_pairs: bool, rng: Generator) -> tuple[np.ndarray, int]:
    """The best sequence found in which to put the nodes back, and the work done.

    A try follows the best sequence so far, but at some steps takes the least harmful of a few upcoming nodes. The
    first try changes nothing, and so sets the score to beat. For the largest component, a node is charged the size
    of the component that it makes, which is what it pays once the order is rescheduled.
    """
    neighbours, masses, folded_pairs, costs = stretch
    count = len(costs)
    best, lowest, work = np.arange(count).astype(np.uint32), np.inf, 0
    seen, visit, checked_at = np.zeros(len(masses), np.int64), 0, 0
    for attempt in range(1 + TRIES):
        checked_at = check_for_interrupt(work, checked_at)
        sequence, parents, sizes = best.copy(), singletons(len(masses)), masses.copy()
        sizes[:count] = 0
        window = 2 * count ** rng.random()
        challengers = int((MOST_CANDIDATES + 1) ** rng.random())
        by_pairs = rng.random() < (OWN_RULE if of_pairs else OTHER_RULE)
        contest_rate = min(1.0, FEWEST_CONTESTS * count ** -rng.random())
        score = pairs = 0.0
        for step in range(count):
            if attempt > 0 and rng.random() < contest_rate:
                choice, least = step, np.inf
                for candidate in range(1 + challengers):
                    ahead = int(rng.random() * min(window, count - step))
                    position = step + ahead if candidate else step
                    node, visit = sequence[position], visit + 1
                    harm = _harm_of_return(stretch, parents, sizes, node, by_pairs, seen, visit)
                    work += CANDIDATE_WORK + neighbours.starts[node + 1] - neighbours.starts[node]
                    if harm < least:
                        choice, least = position, harm
                sequence[choice], sequence[step] = sequence[step], sequence[choice]
            node = sequence[step]
            size, joined_pairs = _put_back(neighbours, parents, sizes, node, masses[node])
            score += costs[node] * (pairs if of_pairs else size)
            pairs += folded_pairs[node] + joined_pairs
        work += len(neighbours.targets) + 2 * count + TRY_WORK
        if score <= lowest:
            best, lowest = sequence, score
    return best, work


@inlined
def _harm_of_return(
    stretch: Stretch, parents: np.ndarray, sizes: np.ndarray, node: int, by_pairs: bool, seen: np.ndarray, visit: int
) -> float:
    """Per cost: the pairs that putting `node` back would join, or else the size that it would make.

    A component that holds most of that size would merely grow, so then only its growth counts.
    """
    starts, targets = stretch.neighbours
    size, joined_pairs, biggest = stretch.masses[node], stretch.folded_pairs[node], 0
    for entry in range(starts[node], starts[node + 1]):
        root = find_root(parents, targets[entry])
        added = sizes[root]
        if seen[root] == visit:
            added = 0
        seen[root] = visit
        joined_pairs += size * added
        size += added
        biggest = max(biggest, added)
    if by_pairs:
        return joined_pairs / stretch.costs[node]
    if 2 * biggest > size:
        size -= biggest
    return size / stretch.costs[node]
