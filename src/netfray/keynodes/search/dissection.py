"""An order that cuts the largest component along minimum cuts, again and again. It suits grids and roads."""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.compute import check_for_interrupt, inlined, kernel, stop_if_abandoned
from netfray.keynodes.problem import Problem
from netfray.networks.adjacency import Adjacency, components_of

UNLIMITED = 2**30  # the capacity of a protected node
SOURCE, UNREACHED = -1, -2  # in place of the arc by which a search arrived

# These were set by trials on generated and bundled networks.
PIECES = 100  # cutting ends at components of about this fraction of the nodes
SMALLEST_PIECE = 8
LAYERS = 8  # a component gets its share of the work for one of about this many rounds of cuts
MOST_TRIES = 30
SHARES = np.array([0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.49])  # of the nodes, on each side at least
BALANCES = (1, 1.6)  # the range of the power to which a cut's parted pairs are raised; more favours even cuts
MEDIAN_CAPACITY, MOST_CAPACITY = 4, 10_000  # unequal costs are rounded to whole capacities on this scale
TRY_WORK, TRY_NODE_WORK, CUT_NODE_WORK = 40_000, 50, 4  # the overheads, in links visited


class FlowNetwork(NamedTuple):
    """Node v has become an arc from 2v to 2v + 1, with its capacity. The reverse of arc a is a ^ 1."""

    arcs: Adjacency  # those that leave each of the 2N points
    heads: np.ndarray
    capacities: np.ndarray  # of the arcs


def dissect(problem: Problem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """The cuts found within `work`, and then the rest of `order`."""
    neighbours, capacities = problem.net.neighbours, _capacities(problem)
    smallest, balance = max(SMALLEST_PIECE, len(order) // PIECES), rng.uniform(*BALANCES)
    alive = np.ones(len(order), bool)
    largest_first: list[tuple[int, int, np.ndarray]] = []
    cuts = [order[:0]]

    def queue_pieces(seeds: np.ndarray) -> None:
        members, bounds = components_of(*neighbours, alive, seeds)
        for piece in np.flatnonzero(np.diff(bounds) > smallest):
            nodes = members[bounds[piece] : bounds[piece + 1]].copy()
            heapq.heappush(largest_first, (-len(nodes), nodes[0], nodes))

    queue_pieces(order)
    while largest_first and work > 0:
        stop_if_abandoned()
        *_, members = heapq.heappop(largest_first)
        allowance = work * len(members) / len(order) / LAYERS
        part = neighbours.among(members)
        cut, spent = _best_cut(part, problem.sizes[members], capacities[members], balance, allowance, rng)
        work -= spent + CUT_NODE_WORK * len(order)
        if len(cut):
            cuts.append(members[cut])
            alive[members[cut]] = False
            queue_pieces(members)
    return np.concatenate([*cuts, order[alive[order]]])


def _capacities(problem: Problem) -> np.ndarray:
    unit = np.median(problem.costs)
    if np.ptp(problem.costs) > 0:
        unit /= MEDIAN_CAPACITY
    rounded = (problem.costs / unit).round().clip(1, MOST_CAPACITY)
    return np.where(problem.protected, UNLIMITED, rounded).astype(np.int64)


def _best_cut(
    part: Adjacency, sizes: np.ndarray, capacities: np.ndarray, balance: float, allowance: float, rng: Generator
) -> tuple[np.ndarray, float]:
    """The best cut found across a connected network in several directions, and the work done."""
    network = _flow_network(part, capacities)
    best, highest, spent = np.empty(0, np.int64), 0.0, 0.0
    for _ in range(MOST_TRIES):
        cut, merit, work = _sweep_cuts(network, sizes, _along_a_direction(part, rng), balance, allowance - spent)
        if merit > highest:
            best, highest = cut, merit
        spent += work + TRY_WORK + TRY_NODE_WORK * part.num_nodes
        if spent > allowance:
            break
    return best, spent


def _flow_network(part: Adjacency, node_capacities: np.ndarray) -> FlowNetwork:
    through_nodes = np.arange(2 * part.num_nodes).reshape(-1, 2)
    along_links = np.column_stack([2 * part.origins + 1, 2 * part.targets])
    forward = np.concatenate([through_nodes, along_links])
    tails, heads = forward.ravel(), forward[:, ::-1].ravel().astype(np.uint32)
    arcs = Adjacency.from_arcs(np.column_stack([tails, np.arange(len(tails))]), 2 * part.num_nodes)
    capacities = np.zeros(len(tails), np.int64)
    # A link must never be what limits the flow, even between protected nodes.
    capacities[::2] = np.pad(node_capacities, (0, len(along_links)), constant_values=8 * UNLIMITED)
    return FlowNetwork(arcs, heads, capacities)


def _along_a_direction(part: Adjacency, rng: Generator) -> np.ndarray:
    """The nodes from one landmark to another. Each landmark is either random or as far away as can be."""
    to_first = _distances(part, rng.integers(part.num_nodes))
    if rng.random() < 0.5:
        to_first = _distances(part, to_first.argmax())
    to_second = _distances(part, to_first.argmax() if rng.random() < 0.5 else rng.integers(part.num_nodes))
    return np.argsort(to_first - to_second + rng.random(part.num_nodes))


@kernel
def _distances(part: Adjacency, source: int) -> np.ndarray:
    """The steps from `source` to each node of a connected network."""
    starts, targets = part
    distances, queue = np.full(len(starts) - 1, -1), np.empty(len(starts) - 1, np.uint32)
    distances[source], queue[0], tail = 0, source, 1
    for head in range(len(queue)):
        node = queue[head]
        for other in targets[starts[node] : starts[node + 1]]:
            if distances[other] < 0:
                distances[other], queue[tail] = distances[node] + 1, other
                tail += 1
    return distances


@kernel
def _sweep_cuts(
    network: FlowNetwork, sizes: np.ndarray, ranking: np.ndarray, balance: float, allowance: float
) -> tuple[np.ndarray, float, int]:
    """Of the minimum cuts between growing shares at both ends of `ranking`, the one that parts most pairs per cost.

    Each flow carries on from the one before. Returns the cut, its merit, and the work done.
    """
    nodes = len(ranking)
    residual, is_sink = network.capacities.copy(), np.zeros(2 * nodes, np.bool_)
    best, highest, work = np.empty(0, np.int64), 0.0, 0
    checked_at = 0
    for share in SHARES:
        ends = max(1, int(share * nodes))
        is_sink[2 * ranking[nodes - ends :] + 1] = True
        is_flowing = True
        while is_flowing:
            if work > allowance:
                return best, highest, work
            arrival, is_flowing, visited = _push_flow(network, residual, 2 * ranking[:ends], is_sink)
            work += visited
            checked_at = check_for_interrupt(work, checked_at)

        # The flow is now a maximum, and the cut is the nodes that the search could enter but not pass.
        is_passed = arrival[1::2] != UNREACHED
        cut = np.flatnonzero((arrival[::2] != UNREACHED) & ~is_passed)
        cost = network.capacities[2 * cut].sum()
        if cost >= UNLIMITED:
            break
        near_side = sizes[is_passed].sum()
        far_side = sizes.sum() - near_side - sizes[cut].sum()
        merit = float(near_side * far_side) ** balance / cost
        if merit > highest:
            best, highest = cut, merit
    return best, highest, work


@kernel
def _push_flow(
    network: FlowNetwork, residual: np.ndarray, sources: np.ndarray, is_sink: np.ndarray
) -> tuple[np.ndarray, bool, int]:
    """Search the residual graph breadth first, and send flow to each sink on the way.

    Returns the arc by which the search reached each point, whether it reached a sink, and the work done.
    """
    (starts, arcs), heads = network.arcs, network.heads
    arrival, queue = np.full(len(is_sink), UNREACHED, np.int32), np.empty(len(is_sink), np.uint32)
    for index, source in enumerate(sources):
        queue[index], arrival[source] = source, SOURCE
    head, tail, has_reached_a_sink, work = 0, len(sources), False, 0
    while head < tail:
        point = queue[head]
        head += 1
        if is_sink[point]:
            has_reached_a_sink = True
            work += _augment(heads, residual, arrival, point)
            continue
        for arc in arcs[starts[point] : starts[point + 1]]:
            if residual[arc] and arrival[heads[arc]] == UNREACHED:
                arrival[heads[arc]], queue[tail] = arc, heads[arc]
                tail += 1
        work += 2 + starts[point + 1] - starts[point]
    return arrival, has_reached_a_sink, work


@inlined
def _augment(heads: np.ndarray, residual: np.ndarray, arrival: np.ndarray, sink: int) -> int:
    """Send what still fits along the path by which `sink` was reached. Returns the steps taken."""
    flow, arc, steps = UNLIMITED, arrival[sink], 0
    while arc != SOURCE and flow:
        flow = min(flow, residual[arc])
        arc, steps = arrival[heads[arc ^ 1]], steps + 1
    arc = arrival[sink]
    while arc != SOURCE and flow:
        residual[arc] -= flow
        residual[arc ^ 1] += flow
        arc = arrival[heads[arc ^ 1]]
    return steps
