"""Simulated annealing of a whole order, for networks whose giant component loses small pieces one by one.

A node either has one of `LEVELS` times of removal, or is kept. Kept nodes form small clusters, and a cluster counts as
part of the giant until the last node around it has gone. The score is then a sum over levels, and a change to one
node is judged by looking only at the clusters beside it.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.compute import check_for_interrupt, inlined, kernel, stop_if_abandoned
from netfray.keynodes.problem import Problem
from netfray.networks.adjacency import Adjacency
from netfray.progress import counting

KEPT, UNDECIDED = -1, -2  # in place of a level

# These were set by trials on generated and bundled networks.
LEVELS = 128
STAGES = 60
TEMPERATURES = (0.2, 0.04)  # in the first stage and in the last, relative to the price of a removal
LARGEST_CLUSTERS = (10, 120)  # likewise
LEAST_PRICE = 0.03  # keeps the last levels, where removals are nearly free, from freezing at once
LEVEL_TEMPERATURE = 0.4  # the share of the temperature at which a removed node chooses its level
NEARBY = 8  # one of the levels that a node tries is at most this far from its own
MOVES_PER_PRICING = 64  # at most; the prices must not go stale on a small network
MOVE_WORK, MEMBER_WORK = 30, 2  # what a move and a cluster's node cost, in links visited


class Layout(NamedTuple):
    """The level of each node, and scratch space for finding the clusters."""

    levels: np.ndarray
    masses: np.ndarray  # the node and its leaves
    seen: np.ndarray  # the number of the last move that reached the node
    queue: np.ndarray


class Clusters(NamedTuple):
    """The clusters beside one node."""

    masses: np.ndarray
    levels: np.ndarray  # at which each leaves the giant, if that node does not hold it longer


class Ledger(NamedTuple):
    """Each field has an entry per level."""

    cost_spent: np.ndarray
    mass_lost: np.ndarray  # by the giant
    removal_price: np.ndarray  # the score's rise for one more unit of cost spent at this level
    mass_price: np.ndarray  # and for one more node that stays in the giant until this level


def anneal(problem: Problem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """Anneal an order of nodes into one that is good once polished."""
    nodes, neighbours = problem.net.num_nodes, problem.net.neighbours
    # A leaf is never worth removing, and only adds to its neighbour's mass.
    leaf_holders = neighbours.targets[neighbours.starts[:-1][neighbours.degrees == 1]]
    masses = 1 + np.bincount(leaf_holders, minlength=nodes)
    core = order[neighbours.degrees[order] > 1]
    movable = np.flatnonzero(~problem.protected[core]).astype(np.uint32)
    if not len(movable):
        return order

    # The levels share out the steps that it takes to bring the giant down to a cluster.
    steps = max(1, int((problem.curve(order, "largest_component")[:-1] * nodes > LARGEST_CLUSTERS[0]).sum()))
    times = np.argsort(order)[core]
    levels = np.where(times < steps, times * LEVELS // steps, KEPT).astype(np.int16)
    costs = problem.costs[core] / problem.costs[order[:steps]].mean()
    network = neighbours.among(core), masses[core], costs, movable
    power = 2 if problem.of_pairs else 1
    stages = zip(np.geomspace(*TEMPERATURES, STAGES), np.geomspace(*LARGEST_CLUSTERS, STAGES), strict=True)
    for temperature, largest_cluster in counting(stages, STAGES):
        stop_if_abandoned()
        _anneal(*network, levels, power, largest_cluster, temperature, work / STAGES, rng)
    removed = np.flatnonzero(levels != KEPT)
    return problem.starting_with(core[removed[np.argsort(levels[removed], kind="stable")]], order)


@kernel
def _anneal(
    neighbours: Adjacency,
    masses: np.ndarray,
    costs: np.ndarray,
    movable: np.ndarray,
    levels: np.ndarray,
    power: int,
    largest_cluster: float,
    relative_temperature: float,
    work: float,
    rng: Generator,
) -> None:
    """Draw new `levels` for one node at a time, until the work is done.

    The score is the sum over levels of the cost spent there, times the giant's share to the `power`. Between moves,
    the ledger's costs and masses agree with `levels`. Its prices are the score's slopes, and lag a few moves behind.
    """
    nodes = len(levels)
    layout = Layout(levels, masses, np.zeros(nodes, np.int64), np.empty(nodes + 1, np.uint32))
    clusters = Clusters(np.empty(nodes, np.int64), np.empty(nodes, np.int64))
    move = 1
    ledger = _open_ledger(neighbours, layout, costs, move)
    total_mass, checked_at = ledger.mass_lost.sum(), work
    while work > 0:
        checked_at = check_for_interrupt(work, checked_at)
        _update_prices(ledger, total_mass, power)
        work -= LEVELS
        for _ in range(min(MOVES_PER_PRICING, 1 + nodes // MOVES_PER_PRICING)):
            move += 1
            node = movable[int(rng.random() * len(movable))]
            old, levels[node] = levels[node], UNDECIDED
            count, kept_mass, kept_until, visited = _survey(neighbours, layout, clusters, node, move)
            work -= MOVE_WORK + visited

            # Draw the level at which the node would best be removed, and then whether to keep it instead.
            present = kept_until if old == KEPT else old
            temperature = relative_temperature * (LEAST_PRICE + ledger.removal_price[present])
            proposals = _propose_levels(clusters, count, present, kept_until, rng)
            new, energy = _draw_level(ledger, clusters, count, costs[node], masses[node], proposals, temperature, rng)
            may_be_kept = kept_mass <= largest_cluster or old == KEPT
            if may_be_kept and kept_mass * ledger.mass_price[kept_until] + temperature * rng.logistic() < energy:
                new = KEPT

            levels[node] = new
            for level, sign in ((np.int64(old), -1), (np.int64(new), 1)):
                if level == KEPT:
                    ledger.mass_lost[kept_until] += sign * kept_mass
                else:
                    _book_removal(ledger, clusters, count, costs[node], masses[node], level, sign)


@inlined
def _open_ledger(neighbours: Adjacency, layout: Layout, costs: np.ndarray, move: int) -> Ledger:
    ledger = Ledger(np.zeros(LEVELS), np.zeros(LEVELS), np.zeros(LEVELS), np.zeros(LEVELS))
    for node in range(len(costs)):
        level = layout.levels[node]
        if level != KEPT:
            ledger.cost_spent[level] += costs[node]
            ledger.mass_lost[level] += layout.masses[node]
        elif layout.seen[node] != move:
            mass, last_level, _ = _explore_cluster(neighbours, layout, node, move)
            ledger.mass_lost[last_level] += mass
    return ledger


@inlined
def _update_prices(ledger: Ledger, total_mass: float, power: int) -> None:
    giant_share, mass_price = 1.0, 0.0
    for level in range(LEVELS):
        mass_price += ledger.cost_spent[level] * power * giant_share ** (power - 1) / total_mass
        ledger.removal_price[level], ledger.mass_price[level] = giant_share**power, mass_price
        giant_share -= ledger.mass_lost[level] / total_mass


@inlined
def _survey(
    neighbours: Adjacency, layout: Layout, clusters: Clusters, node: int, move: int
) -> tuple[int, int, int, int]:
    """List the clusters beside `node`.

    Returns their number, the mass and the last level of the cluster that keeping the node makes, and the work done.
    """
    starts, targets = neighbours
    count, kept_mass, kept_until = 0, layout.masses[node], 0
    work = 0
    for entry in range(starts[node], starts[node + 1]):
        other = targets[entry]
        if layout.levels[other] == KEPT and layout.seen[other] != move:
            mass, last_level, visited = _explore_cluster(neighbours, layout, other, move)
            clusters.masses[count], clusters.levels[count] = mass, last_level
            count, kept_mass, work = count + 1, kept_mass + mass, work + visited
            kept_until = max(kept_until, last_level)
        kept_until = max(kept_until, layout.levels[other])
    return count, kept_mass, kept_until, work + starts[node + 1] - starts[node]


@inlined
def _explore_cluster(neighbours: Adjacency, layout: Layout, seed: int, move: int) -> tuple[int, int, int]:
    """The mass of the cluster around `seed`, the level at which it leaves the giant, and the work done."""
    starts, targets = neighbours
    levels, masses, seen, queue = layout
    seen[seed], queue[0] = move, seed
    head, tail = 0, 1
    mass = last_level = work = 0
    while head < tail:
        node = queue[head]
        head += 1
        mass += masses[node]
        work += MEMBER_WORK + starts[node + 1] - starts[node]
        for entry in range(starts[node], starts[node + 1]):
            other = targets[entry]
            last_level = max(last_level, levels[other])
            # Writing every neighbour, and keeping only the new members, avoids a branch that cannot be predicted.
            queue[tail] = other
            is_new_member = (levels[other] == KEPT) & (seen[other] != move)
            tail += 1 if is_new_member else 0
            seen[other] = move
    return mass, last_level, work


@inlined
def _propose_levels(
    clusters: Clusters, count: int, present: int, kept_until: int, rng: Generator
) -> tuple[int, int, int, int]:
    """The present level, one near it, one at which a cluster beside the node leaves, and any."""
    nearby = min(LEVELS - 1, max(0, present + int((2 * NEARBY + 1) * rng.random()) - NEARBY))
    with_a_cluster = clusters.levels[int(rng.random() * count)] if count else kept_until
    return present, nearby, with_a_cluster, int(LEVELS * rng.random())


@inlined
def _draw_level(
    ledger: Ledger,
    clusters: Clusters,
    count: int,
    cost: float,
    mass: int,
    proposals: tuple[int, int, int, int],
    temperature: float,
    rng: Generator,
) -> tuple[int, float]:
    """Draw a level and its energy. The least of the energies plus Gumbel noise is a draw with Boltzmann's weights."""
    choice, lowest = proposals[0], np.inf
    for level in proposals:
        energy = cost * ledger.removal_price[level] + mass * ledger.mass_price[level]
        for cluster in range(count):
            energy += clusters.masses[cluster] * ledger.mass_price[max(level, clusters.levels[cluster])]
        energy += LEVEL_TEMPERATURE * temperature * np.log(rng.standard_exponential())
        if energy < lowest:
            choice, lowest = level, energy
    return choice, lowest


@inlined
def _book_removal(
    ledger: Ledger, clusters: Clusters, count: int, cost: float, mass: int, level: int, sign: int
) -> None:
    """Enter a node's removal at `level` in the ledger or, with a `sign` of -1, take it out."""
    ledger.cost_spent[level] += sign * cost
    ledger.mass_lost[level] += sign * mass
    for cluster in range(count):
        ledger.mass_lost[max(level, clusters.levels[cluster])] += sign * clusters.masses[cluster]
