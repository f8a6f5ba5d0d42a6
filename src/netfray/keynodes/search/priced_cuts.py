"""The best nodes to remove when each has a price, which is a minimum cut.

Let supply flow to demand, and let each node pass at most its price. A cut of that flow pays the demand of the nodes on
the side of the sources, the supply of those on the other side, and the price of the nodes between them. So the least
cut is the least sum of `served` and the prices of the removed nodes. No set of the same price or less serves less.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import check_for_interrupt, inlined, kernel, stop_if_abandoned
from netfray.keynodes.search.supply_network import NEGLIGIBLE, SupplyNetwork

UNREACHED = 2**30  # the height of a vertex from which no flow can reach any unmet demand


class Flow(NamedTuple):
    """Node v is two vertices: flow enters at 2v and leaves from 2v + 1. Vertex x has the arcs `firsts[x]` onward."""

    firsts: np.ndarray
    heads: np.ndarray
    reverses: np.ndarray
    room: np.ndarray
    excess: np.ndarray  # per vertex; unmet demand is negative


def cut_at_rate(net: SupplyNetwork, rate: float, work: float = np.inf) -> tuple[np.ndarray, int]:
    """The nodes that minimise `served` + `rate` * cost, and the work done."""
    stop_if_abandoned()
    return minimum_cut(net.starts, net.targets, net.demand, net.supply, rate * net.costs, float(work))


def cuts_around(net: SupplyNetwork, budget: float, work: float) -> tuple[np.ndarray, np.ndarray]:
    """The dearest minimum cut within the budget, and the cheapest beyond it, as far as `work` reaches.

    Each step takes the rate at which the two are equally good. A cut that is better at that rate lies between them.
    """
    cheap, dear = net.removable[:0], net.removable
    while work > 0 and net.costs[dear].sum() > budget:
        extra_cost = net.costs[dear].sum() - net.costs[cheap].sum()
        cut, spent = cut_at_rate(net, max(NEGLIGIBLE, net.served(cheap) - net.served(dear)) / extra_cost, work)
        work -= spent + 4 * net.size
        if not net.costs[cheap].sum() < net.costs[cut].sum() < net.costs[dear].sum():
            break
        if net.costs[cut].sum() <= budget:
            cheap = cut
        else:
            dear = cut
    return cheap, dear


@kernel
def minimum_cut(
    starts: np.ndarray,
    targets: np.ndarray,
    demand: np.ndarray,
    supply: np.ndarray,
    prices: np.ndarray,
    most_work: float,
) -> tuple[np.ndarray, int]:
    """The nodes to remove, and the work done, by Goldberg and Tarjan's push-relabel method.

    SciPy's maximum flow takes only 32-bit integers, and cannot be called from the kernels that cut small regions.

    A vertex's height never exceeds its distance from unmet demand, and excess flows only downhill. Once no excess can
    reach unmet demand, the cut is the nodes whose exit can reach some and whose entrance cannot. If `most_work` ends
    the flow early, those nodes are only a part of some cut.
    """
    flow, work = _empty_flow(starts, targets, demand, supply, prices), 0
    heights, queue = np.empty(len(flow.excess), np.int32), np.empty(len(flow.excess) + 1, np.uint32)
    checked_at = 0
    while True:
        checked_at = check_for_interrupt(work, checked_at)
        _measure_heights(flow, heights, queue)
        spent = _push_downhill(flow, heights, queue)
        work += spent + 2 * len(flow.heads)
        if not spent or work > most_work:
            return np.flatnonzero((heights[::2] == UNREACHED) & (heights[1::2] != UNREACHED)), work


@kernel
def _empty_flow(
    starts: np.ndarray, targets: np.ndarray, demand: np.ndarray, supply: np.ndarray, prices: np.ndarray
) -> Flow:
    """Both vertices of a node have one arc to the other, and then one for each of the node's links."""
    nodes = len(prices)
    firsts, excess = np.zeros(2 * nodes + 1, np.uint32), np.empty(2 * nodes)
    for vertex in range(2 * nodes):
        firsts[vertex + 1] = firsts[vertex] + 1 + starts[vertex // 2 + 1] - starts[vertex // 2]
    flow = Flow(firsts, np.empty(firsts[-1], np.uint32), np.empty(firsts[-1], np.uint32), np.zeros(firsts[-1]), excess)
    free_arcs = firsts.copy()
    for node in range(nodes):
        excess[2 * node], excess[2 * node + 1] = supply[node], -demand[node]
        _add_arc(flow, free_arcs, 2 * node, 2 * node + 1, prices[node])
    for node in range(nodes):
        for entry in range(starts[node], starts[node + 1]):
            _add_arc(flow, free_arcs, 2 * node + 1, 2 * targets[entry], np.inf)
    return flow


@inlined
def _add_arc(flow: Flow, free_arcs: np.ndarray, tail: int, head: int, capacity: float) -> None:
    arc, reverse = free_arcs[tail], free_arcs[head]
    flow.heads[arc], flow.reverses[arc], flow.room[arc] = head, reverse, capacity
    flow.heads[reverse], flow.reverses[reverse] = tail, arc
    free_arcs[tail] += 1
    free_arcs[head] += 1


@kernel
def _measure_heights(flow: Flow, heights: np.ndarray, queue: np.ndarray) -> None:
    """Set each height to the vertex's distance from unmet demand, along arcs that have room."""
    firsts, heads, reverses, room, excess = flow
    done = found = 0
    for vertex in range(len(heights)):
        heights[vertex] = UNREACHED
        if excess[vertex] < 0:
            heights[vertex], queue[found] = 0, vertex
            found += 1
    while done < found:
        vertex = queue[done]
        done += 1
        for arc in range(firsts[vertex], firsts[vertex + 1]):
            if heights[heads[arc]] == UNREACHED and room[reverses[arc]] > 0:
                heights[heads[arc]], queue[found] = heights[vertex] + 1, heads[arc]
                found += 1


@kernel
def _push_downhill(flow: Flow, heights: np.ndarray, queue: np.ndarray) -> int:
    """Move excess on, first come first served, until the heights are worth measuring again. Returns the work done.

    `queue` is a ring that holds each vertex with excess at most once.
    """
    firsts, heads, reverses, room, excess = flow
    front = back = work = 0
    for vertex in range(len(heights)):
        if excess[vertex] > 0 and heights[vertex] != UNREACHED:
            queue[back] = vertex
            back += 1
    while front != back and work < 2 * len(heads):
        vertex, lowest = queue[front], UNREACHED - 1
        front = _next_in_ring(queue, front)
        for arc in range(firsts[vertex], firsts[vertex + 1]):
            head = heads[arc]
            if room[arc] > 0 and heights[head] < heights[vertex]:
                amount = min(excess[vertex], room[arc])
                if excess[head] <= 0 < excess[head] + amount:
                    queue[back] = head
                    back = _next_in_ring(queue, back)
                room[arc] -= amount
                room[reverses[arc]] += amount
                excess[vertex] -= amount
                excess[head] += amount
                if excess[vertex] == 0:
                    break
            if room[arc] > 0:
                lowest = min(lowest, heights[head])
        work += 4 + firsts[vertex + 1] - firsts[vertex]
        if excess[vertex] > 0:
            heights[vertex] = lowest + 1
            if heights[vertex] != UNREACHED:
                queue[back] = vertex
                back = _next_in_ring(queue, back)
    return work


@inlined
def _next_in_ring(ring: np.ndarray, place: int) -> int:
    return place + 1 if place + 1 < len(ring) else 0
