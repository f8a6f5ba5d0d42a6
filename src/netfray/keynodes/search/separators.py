"""Simulated annealing of a separator: removed nodes that divide the others into parts of a limited size.

A move puts a removed node back. It joins as many of the parts around it as fit together, and its neighbours in the
other parts are removed in its place. So every state meets the limit. A part that falls into pieces unnoticed wastes
room; the parts are therefore found anew after each sweep.
"""

import numpy as np
from numpy.random import Generator

from netfray.compute import check_for_interrupt, copy_into, inlined, kernel, stop_if_abandoned
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.division import REMOVED, Division, divide, put_back
from netfray.networks.union_find import find_root
from netfray.progress import counting

# Temperatures are relative to the median cost of a removed node. They were set on European power grids, a lattice,
# and random, protein and coauthor networks.
COLDEST = 0.12
STEPS = 50  # of the cooling
SHAKES = 8  # random nodes that may be removed before a sweep, so that a cut can move far in one step
SWEEP_PASSES = 2  # the work of a sweep's moves, in passes over the network
MOVE_WORK, ALLOCATION_WORK = 10, 400  # in links visited: drawing a move, and making a sweep's arrays


def shrink_separator(
    problem: Problem, chosen: np.ndarray, largest: int, hottest: float, packing: float, work: float, rng: Generator
) -> np.ndarray:
    """The cheapest set seen that leaves no component larger than `largest`, as `chosen` does.

    `packing` favours moves that make the fuller part fuller still, in units of the temperature. That gathers the spare
    room in few parts, until one can be given up; else it stays spread along chains and trees.
    """
    costs, best = np.where(problem.protected, np.inf, problem.costs), chosen
    for temperature in counting(problem.typical_cost(chosen) * np.linspace(hottest, COLDEST, STEPS)):
        stop_if_abandoned()
        chosen, found = _anneal(
            *problem.net.neighbours, problem.sizes, costs, largest, chosen, temperature, packing, work / STEPS, rng
        )
        best = min(found, best, key=lambda nodes: costs[nodes].sum())
    return best


@kernel
def _anneal(
    starts: np.ndarray,
    targets: np.ndarray,
    sizes: np.ndarray,
    costs: np.ndarray,
    largest: int,
    chosen: np.ndarray,
    temperature: float,
    packing: float,
    work: float,
    rng: Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """The last set and the cheapest, after sweeps at one temperature."""
    best, sweep_work = chosen, SWEEP_PASSES * (len(sizes) + len(targets))
    checked_at = work
    while work > 0:
        checked_at = check_for_interrupt(work, checked_at)
        for _ in range(SHAKES):
            node = int(rng.random() * len(sizes))
            if costs[node] < temperature * rng.standard_exponential():
                chosen = np.append(chosen, node)
        division = divide(starts, targets, sizes, chosen)
        chosen = _sweep(starts, targets, sizes, costs, largest, division, temperature, packing, sweep_work, rng)
        if costs[chosen].sum() <= costs[best].sum():
            best = chosen
        work -= 2 * sweep_work + ALLOCATION_WORK  # dividing takes about as long as the moves
    return chosen, best


@kernel
def _sweep(
    starts: np.ndarray,
    targets: np.ndarray,
    sizes: np.ndarray,
    costs: np.ndarray,
    largest: int,
    division: Division,
    temperature: float,
    packing: float,
    work: int,
    rng: Generator,
) -> np.ndarray:
    """Try moves by Metropolis's rule until the work or the spare names are used up. Returns the removed nodes."""
    names, parents, _ = division
    removed, count = np.empty(len(sizes), np.int64), np.count_nonzero(names == REMOVED)
    copy_into(removed, np.flatnonzero(names == REMOVED))
    # A part's mark is `move` if it joins the node of this move, `-move` if it does not, and else out of date.
    marks, move, spare_name = np.zeros(len(parents), np.int64), 0, len(sizes)
    while work > 0 and spare_name < len(parents):
        place, move = int(rng.random() * count), move + 1
        node = removed[place]
        first, last = np.int64(starts[node]), np.int64(starts[node + 1])
        work -= MOVE_WORK + 2 * int(last - first)
        room = largest - sizes[node]
        cost, joined, fullest_other = _choose_parts(targets, first, last, costs, room, division, marks, move, rng)
        tolerance = rng.standard_exponential()
        if fullest_other:
            tolerance += packing * (joined + sizes[node] - fullest_other) / largest
        if room < 0 or cost - costs[node] > temperature * tolerance:
            continue
        count = put_back(starts, targets, sizes, division, removed, count, place, spare_name, marks, move)
        spare_name += 1
    return removed[:count].copy()


@inlined
def _choose_parts(
    targets: np.ndarray,
    first: int,
    last: int,
    costs: np.ndarray,
    room: int,
    division: Division,
    marks: np.ndarray,
    move: int,
    rng: Generator,
) -> tuple[float, int, int]:
    """Mark the parts of the neighbours `targets[first:last]` as joining while they fit, from a random neighbour on.

    Returns the cost of the neighbours in the other parts, the size of all that join, and that of the largest other.
    """
    entry = first + int(rng.random() * (last - first))
    cost, joined, fullest_other = 0.0, 0, 0
    for _ in range(last - first):
        neighbour = targets[entry]
        entry = entry + 1 if entry + 1 < last else first
        if division.names[neighbour] == REMOVED:
            continue
        part = find_root(division.parents, division.names[neighbour])
        if abs(marks[part]) != move:
            marks[part] = -move
            if joined + division.sizes[part] <= room:
                marks[part], joined = move, joined + division.sizes[part]
        if marks[part] != move:
            cost, fullest_other = cost + costs[neighbour], max(fullest_other, division.sizes[part])
    return cost, joined, fullest_other
