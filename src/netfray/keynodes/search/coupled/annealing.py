"""Simulated annealing of the whole collapse: when each node leaves the giant component, and why.

A node is either removed, or cut off in one of the two layers. Nodes that are cut off in a layer and linked in it form
a small cluster, which leaves at one time. The one rule is that all of a cluster's neighbours in its layer have left
before it does. Any state that keeps this rule describes a cascade that will really happen, however long its chains,
so a move is judged by looking only at the clusters beside one node.

Times are ranks, scaled to 0..1. So at time t the giant still holds a share 1 - t of its nodes.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.compute import Word, borrowing_kernel, check_for_interrupt, inlined, stop_if_abandoned
from netfray.keynodes.search.coupled.problem import CoupledProblem
from netfray.keynodes.search.jobs import log_uniform
from netfray.networks.adjacency import Adjacency
from netfray.networks.labels import places_in
from netfray.networks.splitmix import random_below, random_fraction
from netfray.progress import counting

REMOVED = 2  # a node's fate is this, or the layer in which it is cut off: 0 or 1

# These were set by trials on generated pairs: random, scale-free, overlapping and with communities.
TEMPERATURES = (0.45, 0.02)  # in the first stage and in the last, relative to the price of a removal
TIME_TEMPERATURE = 0.3  # the share of the temperature for a move that neither adds nor saves a removal
LEAST_PRICE = 0.03  # keeps the last times, where removals are nearly free, from freezing at once
FIRST_CLUSTER_LIMIT = 5
# Ranges of the last limit, relative to the square root of the number of nodes. The score supposes that a cluster needs
# no further removals, which holds for large ones only if the layers have few links in common.
SMALL_CLUSTERS, LARGE_CLUSTERS = (0.3, 1), (1, 3)
SWEEPS_PER_STAGE, FEWEST_STAGES = 10, 20
STEP_POWER = 4  # a removal tries a time that is a random fraction, to this power, short of the latest possible
HIGHEST_COST = 1e3  # relative to the usual one. It keeps a node to the end, and so also stands for protection.

BINS = 1024  # of time, in the tables of prices
MOVE_WORK, STAGE_WORK = 15, 60_000  # the overheads, in links visited


class State(NamedTuple):
    """The layers, and each node's fate. The neighbours of node v in a layer are list 2 * v + layer."""

    neighbours: Adjacency
    costs: np.ndarray
    fates: np.ndarray
    times: np.ndarray


class Prices(NamedTuple):
    """By how much the score rises, with an entry for each bin of time."""

    removal: np.ndarray  # for a unit of cost that is spent then
    staying: np.ndarray  # for a node that stays in the giant until then


class Scratch(NamedTuple):
    last_move: np.ndarray  # the number of the last move that listed the node
    members: np.ndarray  # of the cluster
    related: np.ndarray  # the nodes that must leave before the cluster, and then those that must leave after it


def anneal(
    problem: CoupledProblem,
    order: np.ndarray,
    work: float,
    rng: Generator,
    clusters: tuple[float, float] = LARGE_CLUSTERS,
) -> np.ndarray:
    """An order that is good once polished. The one that it starts from hardly matters."""
    linked = np.flatnonzero(problem.cascade.forests.degrees[::2])
    if not len(linked):
        return order
    state, usual_cost = _all_removed(problem, linked, order), problem.plain.usual_cost
    nodes, entries = len(linked), len(state.neighbours.targets)
    scratch = Scratch(np.zeros(nodes, np.int64), np.empty(nodes, np.uint32), np.empty(entries, np.uint32))
    stage_work = STAGE_WORK + SWEEPS_PER_STAGE * (MOVE_WORK * nodes + entries)
    stages = max(FEWEST_STAGES, int(work / stage_work))
    limits = np.geomspace(FIRST_CLUSTER_LIMIT, log_uniform(clusters, rng) * nodes**0.5, stages)
    for temperature, limit in counting(zip(np.geomspace(*TEMPERATURES, stages), limits, strict=True), stages):
        stop_if_abandoned()
        _spread_evenly(state.times)
        prices = _prices(state, problem.plain.of_pairs)
        paid = state.costs[state.fates == REMOVED]
        typical_cost = max(usual_cost, float(np.median(paid))) if len(paid) else usual_cost
        seed = rng.integers(2**63, dtype=np.uint64)
        _anneal(state, prices, scratch, limit, typical_cost * temperature, work / stages - STAGE_WORK, seed)
    return problem.plain.starting_with(linked[np.lexsort((state.times, state.fates != REMOVED))], order)


def _all_removed(problem: CoupledProblem, linked: np.ndarray, order: np.ndarray) -> State:
    """The state in which these nodes, numbered anew, are all removed in this order."""
    cascade, plain = problem
    replicas = cascade.layers.ends[~cascade.forests.is_cut]
    starts, targets = Adjacency.from_arcs(
        2 * np.searchsorted(linked, replicas // 2) + replicas % 2, 2 * len(linked), True
    )
    costs = np.where(plain.protected, np.inf, plain.costs).clip(max=HIGHEST_COST * problem.plain.usual_cost)
    fates, times = np.full(len(linked), REMOVED, np.int8), places_in(order)[linked].astype(float)
    return State(Adjacency(starts, targets // 2), costs[linked], fates, times)


def _spread_evenly(times: np.ndarray) -> None:
    """Replace each time by the share of the nodes that leave earlier."""
    _, places, counts = np.unique(times, return_inverse=True, return_counts=True)
    times[:] = (counts.cumsum() - counts)[places] / len(times)


def _prices(state: State, of_pairs: bool) -> Prices:
    """The slopes of the score, which is the sum over the removals of their cost times the objective at their time."""
    is_removed = state.fates == REMOVED
    spent = np.bincount((state.times[is_removed] * BINS).astype(int), state.costs[is_removed], BINS)
    giant, power = 1 - (np.arange(BINS) + 0.5) / BINS, 2 if of_pairs else 1
    return Prices(giant**power, (spent * power * giant ** (power - 1)).cumsum() / len(is_removed))


@borrowing_kernel
def _anneal(
    state: State, prices: Prices, scratch: Scratch, limit: float, temperature: float, work: float, seed: Word
) -> None:
    """Propose a new fate and time for one node after another, until the work is done.

    A move is made if the score rises by less than is `tolerated`, which is Metropolis's rule. Its `fraction` is a
    random number that chooses the time.
    """
    scratch.last_move[:] = move = 0
    checked_at = work
    while move == 0 or work > 0:
        checked_at = check_for_interrupt(work, checked_at)
        for node in range(len(state.fates)):
            move += 1
            seed, fate = random_below(REMOVED + 1, seed)
            seed, fraction = random_fraction(seed)
            seed, luck = random_fraction(seed)
            tolerated = -np.log(luck) * temperature * (LEAST_PRICE + prices.removal[_bin(state.times[node])])
            if fate == REMOVED:
                visited = _try_removal(state, prices, node, fraction, tolerated)
            else:
                visited = _try_cutting_off(state, prices, scratch, node, fate, limit, move, fraction, tolerated)
            work -= MOVE_WORK + visited


@inlined
def _try_removal(state: State, prices: Prices, node: int, fraction: float, tolerated: float) -> int:
    """Remove the node, some time before the first cluster beside it leaves. Returns the entries visited."""
    (starts, targets), _, fates, times = state
    latest = 1.0
    for layer in range(2):
        for entry in range(starts[2 * node + layer], starts[2 * node + layer + 1]):
            if fates[targets[entry]] == layer:
                latest = min(latest, times[targets[entry]])
    time = _just_before(state, latest) - max(0.0, latest) * fraction**STEP_POWER
    if fates[node] == REMOVED:
        tolerated *= TIME_TEMPERATURE
    if _price_of_removing(state, prices, node, time) < tolerated:
        fates[node], times[node] = REMOVED, time
    return starts[2 * node + 2] - starts[2 * node]


@inlined
def _try_cutting_off(
    state: State,
    prices: Prices,
    scratch: Scratch,
    node: int,
    layer: int,
    limit: float,
    move: int,
    fraction: float,
    tolerated: float,
) -> int:
    """Let the node and the clusters beside it in this layer leave as one. Returns the entries visited.

    If no time keeps the rule, the cluster goes just after all that must leave before it, or just before all that must
    leave after it. The nodes that then break the rule are removed in time.
    """
    fates, times = state.fates, state.times
    old_fate = fates[node]
    rise = -state.costs[node] * prices.removal[_bin(times[node])] if old_fate == REMOVED else 0.0
    fates[node] = layer
    size, before, earliest = _list_cluster(state, scratch, node, layer, limit, old_fate == layer, move)
    if size == 0:
        fates[node] = old_fate
        return before
    related, latest, visited = _list_dependants(state, scratch, size, 1 - layer, before)

    if earliest < latest:
        time, related = earliest + fraction * (latest - earliest), 0
        if old_fate != REMOVED:
            tolerated *= TIME_TEMPERATURE
    elif fraction < 0.5:
        time = earliest + fraction / len(times)
    else:
        time = _just_before(state, latest)
    for index in range(size):
        rise += prices.staying[_bin(time)] - prices.staying[_bin(times[scratch.members[index]])]
    conflicts = _keep_conflicts(state, scratch, before, related, time, move)
    for index in range(conflicts):
        other = scratch.related[index]
        rise += _price_of_removing(state, prices, other, _just_before(state, min(time, times[other])))

    if rise < tolerated:
        for index in range(size):
            times[scratch.members[index]] = time
        for index in range(conflicts):
            other = scratch.related[index]
            fates[other], times[other] = REMOVED, _just_before(state, min(time, times[other]))
    else:
        fates[node] = old_fate
    return before + visited + related


@inlined
def _list_cluster(
    state: State, scratch: Scratch, node: int, layer: int, limit: float, exists: bool, move: int
) -> tuple[int, int, float]:
    """List the node's cluster and its neighbours. Returns how many there are of each, and when the last neighbour goes.

    A size of 0 gives the move up. That happens if the cluster is over the limit, or if it `exists` already and this is
    not its lowest node: a cluster needs one move in a sweep, and not one for each member.
    """
    (starts, targets), _, fates, times = state
    scratch.members[0], scratch.last_move[node] = node, move
    head, size, listed, earliest = 0, 1, 0, 0.0
    while head < size:
        replica = 2 * scratch.members[head] + layer
        head += 1
        for entry in range(starts[replica], starts[replica + 1]):
            other = targets[entry]
            if fates[other] != layer:
                scratch.related[listed] = other
                listed += 1
                earliest = max(earliest, times[other])
            elif scratch.last_move[other] != move:
                scratch.members[size], scratch.last_move[other] = other, move
                size += 1
                if size > limit or (exists and other < node):
                    head = size = 0
                    break
    return size, listed, earliest


@inlined
def _list_dependants(
    state: State, scratch: Scratch, size: int, other_layer: int, listed: int
) -> tuple[int, float, int]:
    """Add to the list the nodes that are cut off in the other layer and so wait for a member of the cluster.

    Returns the list's length, when the first of them leaves, and the entries visited.
    """
    (starts, targets), _, fates, times = state
    latest, visited = 1.0, 0
    for index in range(size):
        replica = 2 * scratch.members[index] + other_layer
        visited += starts[replica + 1] - starts[replica]
        for entry in range(starts[replica], starts[replica + 1]):
            other = targets[entry]
            if fates[other] == other_layer:
                scratch.related[listed] = other
                listed += 1
                latest = min(latest, times[other])
    return listed, latest, visited


@inlined
def _keep_conflicts(state: State, scratch: Scratch, before: int, related: int, time: float, move: int) -> int:
    """Keep those of the related nodes that break the rule, each once. The first `before` must leave before `time`."""
    conflicts = 0
    for index in range(related):
        other = scratch.related[index]
        is_conflict = state.times[other] >= time if index < before else state.times[other] <= time
        if is_conflict and scratch.last_move[other] != move:
            scratch.related[conflicts], scratch.last_move[other] = other, move
            conflicts += 1
    return conflicts


@inlined
def _price_of_removing(state: State, prices: Prices, node: int, time: float) -> float:
    """The score's rise if the node is removed at this time, in place of its present fate."""
    old, new = _bin(state.times[node]), _bin(time)
    paid = prices.removal[old] if state.fates[node] == REMOVED else 0.0
    return state.costs[node] * (prices.removal[new] - paid) + prices.staying[new] - prices.staying[old]


@inlined
def _just_before(state: State, time: float) -> float:
    return time - 0.5 / len(state.times)


@inlined
def _bin(time: float) -> Word:
    return np.uint32(min(BINS - 1, max(0, int(time * BINS))))
