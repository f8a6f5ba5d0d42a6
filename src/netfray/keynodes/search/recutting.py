"""Simulated annealing of a set of removed nodes that lowers `served`, within a budget.

A move puts a few nodes back, and cuts a region anew along a minimum cut. That finds the cuts whose nodes gain nothing
one at a time. It then puts back the least useful nodes until the budget holds, and spends what is left greedily.
The prices of the cut are random, since the best set for a budget need not be a minimum cut at any uniform rate.
"""

import numpy as np
from numpy.random import Generator

from netfray.compute import check_for_interrupt, inlined, kernel, stop_if_abandoned
from netfray.keynodes.problem import ROUNDING
from netfray.keynodes.search.greedy_served import highest, single_gains
from netfray.keynodes.search.priced_cuts import minimum_cut
from netfray.keynodes.search.supply_network import (
    NEGLIGIBLE,
    Islands,
    SupplyNetwork,
    find_islands,
    put_back,
    rise_if_put_back,
    total_served,
)
from netfray.networks.adjacency import induce
from netfray.networks.union_find import find_root
from netfray.progress import Progress

# A round anneals a contracted network, in which a move is cheap however large the whole is. Its candidates are:
MOST_OPEN = 48  # nodes of the present set
BEST_SINGLES = 24  # nodes with the highest gains of their own
TRIAL_CUTS = 12  # the nodes of this many cuts of random regions
NEARBY = 120  # and the nodes around an open one, up to this many with their links
ROUND_MOVES = 150  # in a round, unless building its network took longer

# The shares are rough choices that give each kind of move its turn. They were checked against SciPy's MILP.
HEAT = 0.15  # the first temperature of a round, relative to the mean gain of an open node
MOST_RELEASED = 3  # nodes that a move puts back at random
BLIND_SHARE = 0.25  # of the moves remove one random node in place of a cut
NEAR_REMOVED_SHARE = 1 / 3  # of the regions lie around a removed node
LOCAL_RATE_SHARE = 0.25  # of the regions are cut at a rate of their own
ALIKE_SHARE = 0.3  # of the regions take all their surroundings for sources, or all for sinks
MOST_COMPARED = 64  # removed nodes among which the least useful is sought
BOUNDLESS = 2.0  # more demand or supply than the whole network has
SMALLEST_REGION = 8  # nodes + links
SETUP_PASSES = 12  # over the whole network, to find a round's candidates and contract it
MOVE_PASSES = 20  # the usual work of a move, in passes over its network
CALL_WORK = 600  # the time that a kernel takes to allocate its arrays, in links visited
ROUND_WORK = 60_000  # and that of a round's steps in Python


def improve_served(net: SupplyNetwork, chosen: np.ndarray, budget: float, work: float, rng: Generator) -> np.ndarray:
    """A set within the budget that serves no more than `chosen`.

    Each round opens some nodes of the set to change, and keeps the others removed.
    """
    progress = Progress(work)
    while work > 0:
        stop_if_abandoned()
        progress.reach(progress.total - work)
        opened, kept = np.split(rng.permutation(chosen), [MOST_OPEN])
        allowance = budget * (1 + ROUNDING) - net.costs[kept].sum()
        candidates, spent = _candidates(net, opened, kept, allowance, work / 2, rng)
        part = net.contracted(candidates, kept)
        round_work = min(work, max(spent, ROUND_MOVES * MOVE_PASSES * (part.size + CALL_WORK)))
        present = _anneal(part, part.without(np.arange(len(opened))), allowance, round_work, rng)
        chosen = np.concatenate([kept, candidates[np.flatnonzero(~present)]])
        work -= spent + round_work + ROUND_WORK
    return chosen


def _candidates(
    net: SupplyNetwork, opened: np.ndarray, kept: np.ndarray, allowance: float, most_work: float, rng: Generator
) -> tuple[np.ndarray, int]:
    """The nodes that a round may remove, starting with `opened`, and the work done."""
    present = net.without(np.concatenate([opened, kept]))
    islands = find_islands(net, present)
    rate = (net.served(kept) - total_served(islands)) / allowance
    centre = rng.choice(opened) if len(opened) else rng.integers(len(present))
    found = [
        highest(single_gains(net, present)[0] / net.costs, BEST_SINGLES),
        _region(net, centre, NEARBY, rng),
    ]
    work = SETUP_PASSES * net.size
    for _ in range(TRIAL_CUTS):
        if work > most_work:
            break
        recut = present.copy()
        work += _recut(net, islands, recut, rate, allowance, most_work - work, rng)
        found.append(rng.permutation(np.flatnonzero(present & ~recut))[:MOST_OPEN])
    new = np.unique(np.concatenate(found))
    return np.concatenate([opened, new[present[new] & (net.costs[new] <= allowance)]]), work


@kernel
def _anneal(net: SupplyNetwork, present: np.ndarray, budget: float, work: float, rng: Generator) -> np.ndarray:
    """The flags of the present nodes in the best set seen. The temperature falls to 0 as the work is spent."""
    removable = np.flatnonzero(net.costs <= budget)
    intact = total_served(find_islands(net, np.ones(len(present), np.bool_)))
    served = total_served(find_islands(net, present))
    best, least_served, work_left = present, served, work
    checked_at = work
    while work_left > 0 and len(removable):
        checked_at = check_for_interrupt(work_left, checked_at)
        trial, removed = present.copy(), np.flatnonzero(~present)
        for _ in range(min(len(removed), _below(MOST_RELEASED + 1, rng))):
            trial[removed[_below(len(removed), rng)]] = True
        if rng.random() < BLIND_SHARE:
            trial[removable[_below(len(removable), rng)]] = False
        else:
            rate = (intact - served) / budget
            work_left -= _recut(net, find_islands(net, trial), trial, rate, budget, work_left, rng)
        noise = rng.random() ** 2  # mostly little, so that most moves end greedily
        trial, spent = trim(net, trial, budget, noise, rng)
        trial_served, passes = _fill(net, trial, budget, noise, rng)
        work_left -= spent + (2 + 3 * passes) * (len(present) + len(net.targets) + CALL_WORK)

        temperature = HEAT * (intact - served) / max(1, len(removed)) * max(0, work_left) / work
        if trial_served <= served + NEGLIGIBLE + temperature * rng.standard_exponential():
            present, served = trial, trial_served
            if served < least_served + NEGLIGIBLE:
                best, least_served = present, min(served, least_served)
    return best


@kernel
def _recut(
    net: SupplyNetwork,
    islands: Islands,
    present: np.ndarray,
    rate: float,
    budget: float,
    most_work: float,
    rng: Generator,
) -> int:
    """Replace the removed nodes of a random region by a minimum cut, at prices around `rate`. Returns the work done."""
    size = len(present) + len(net.targets)
    volume = SMALLEST_REGION * (2 * size / SMALLEST_REGION) ** rng.random()  # every scale is as likely
    region = _region(net, _centre(net, present, rng), volume, rng)
    demand, supply = _with_surroundings(net, islands, region, rng)
    if rate <= NEGLIGIBLE or rng.random() < LOCAL_RATE_SHARE:
        # A rate at which the region's own demand or supply pays for a cut, whatever has been gained so far.
        stake = max(net.demand[region].sum(), min(1.0, net.supply[region].sum()))
        rate = max(NEGLIGIBLE, stake * rng.random() ** 2) / budget
    # One random factor changes all prices, and another each single one.
    prices, noise = net.costs[region] * rate * np.exp(rng.standard_normal()), rng.random() ** 2
    for place in range(len(region)):
        prices[place] *= np.exp(noise * rng.standard_normal())
    starts, targets, _ = induce(net.starts, net.targets, region.astype(np.uint32))
    cut, work = minimum_cut(starts, targets, demand, supply, prices, most_work)
    present[region] = True
    present[region[cut]] = False
    return work + 20 * len(region) + len(present) + 3 * CALL_WORK


@inlined
def _centre(net: SupplyNetwork, present: np.ndarray, rng: Generator) -> int:
    """A removed node, or the node with the most demand or supply among a few random ones."""
    removed = np.flatnonzero(~present)
    if len(removed) and rng.random() < NEAR_REMOVED_SHARE:
        return removed[_below(len(removed), rng)]
    amounts = net.demand if rng.random() < 0.5 else net.supply
    centre = _below(len(present), rng)
    for _ in range(int(len(present) ** rng.random())):
        other = _below(len(present), rng)
        if amounts[other] > amounts[centre]:
            centre = other
    return centre


@kernel
def _region(net: SupplyNetwork, centre: int, volume: float, rng: Generator) -> np.ndarray:
    """Nodes around `centre`, grown in a random order while they and their links fit into `volume`."""
    found, is_found = np.empty(len(net.costs), np.int64), np.zeros(len(net.costs), np.bool_)
    found[0], is_found[centre] = centre, True
    taken, count = 0, 1  # found[:taken] is the region, and found[taken:count] its border
    while taken < count:
        place = taken + _below(count - taken, rng)
        node, found[place] = found[place], found[taken]
        needed = 1 + net.starts[node + 1] - net.starts[node]
        if needed > volume and taken:
            count -= 1
            found[taken] = found[count]
            continue
        found[taken] = node
        taken, volume = taken + 1, volume - needed
        for other in net.targets[net.starts[node] : net.starts[node + 1]]:
            if not is_found[other]:
                found[count], is_found[other] = other, True
                count += 1
    return found[:taken]


@kernel
def _with_surroundings(
    net: SupplyNetwork, islands: Islands, region: np.ndarray, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The region's demand and supply, with a boundless amount wherever it touches a present node outside.

    An island with supply to spare acts as a source, and any other as a sink. Sometimes all act as one or the other:
    cutting off sources gains nothing until the spare supply is gone, but has to begin somewhere.
    """
    is_outside = islands.present.copy()
    is_outside[region] = False
    demand, supply = net.demand[region], net.supply[region]
    all_alike, are_sources = rng.random() < ALIKE_SHARE, rng.random() < 0.5
    for place, node in enumerate(region):
        for other in net.targets[net.starts[node] : net.starts[node + 1]]:
            if not is_outside[other]:
                continue
            root = find_root(islands.parents, other)
            is_source = are_sources if all_alike else islands.supply[root] >= islands.demand[root]
            if is_source:
                supply[place] = BOUNDLESS
            else:
                demand[place] = BOUNDLESS
    return demand, supply


@kernel
def trim(
    net: SupplyNetwork, present: np.ndarray, budget: float, noise: float, rng: Generator
) -> tuple[np.ndarray, int]:
    """Put back the nodes that restore the least for their cost until the budget holds, and all that restore nothing.

    `noise` is the standard deviation of a random factor's logarithm. Returns the new flags and the work done.
    """
    islands, removed = find_islands(net, present), np.flatnonzero(~present)
    count, cost, is_counted = len(removed), net.costs[removed].sum(), np.zeros(len(present), np.bool_)
    work = len(present) + len(net.targets) + CALL_WORK
    while count and cost > budget:
        first, least_useful, lowest = _below(count, rng), 0, np.inf
        for offset in range(min(count, MOST_COMPARED)):
            place = (first + offset) % count
            node = removed[place]
            use = rise_if_put_back(net, islands, node, is_counted) / net.costs[node]
            use *= np.exp(noise * rng.standard_normal())
            work += 10 + 3 * (net.starts[node + 1] - net.starts[node])
            if use < lowest:
                least_useful, lowest = place, use
        put_back(net, islands, removed[least_useful])
        count, cost = count - 1, cost - net.costs[removed[least_useful]]
        removed[least_useful] = removed[count]
    for node in removed[:count]:
        if rise_if_put_back(net, islands, node, is_counted) < NEGLIGIBLE:
            put_back(net, islands, node)
    return islands.present, work


@kernel
def _fill(net: SupplyNetwork, present: np.ndarray, budget: float, noise: float, rng: Generator) -> tuple[float, int]:
    """Remove the nodes that gain the most for their cost while the budget lasts. Returns `served` and the passes."""
    left, passes = budget - net.costs[~present].sum(), 0
    while True:
        gains, served = single_gains(net, present)
        choice, best_merit, passes = -1, 0.0, passes + 1
        for node in range(len(present)):
            if gains[node] > 0 and net.costs[node] <= left:
                merit = gains[node] / net.costs[node] * np.exp(noise * rng.standard_normal())
                if merit > best_merit:
                    choice, best_merit = node, merit
        if choice < 0:
            return served, passes
        present[choice] = False
        left -= net.costs[choice]


@inlined
def _below(limit: int, rng: Generator) -> int:
    """A random index. In a kernel this is several times quicker than `rng.integers`."""
    return int(rng.random() * limit)
