"""The score of a wiring under one run of an attack, quickly enough to judge millions of swaps.

A run first lists the edges in the order in which it loses them. The measures then undo it from its end, as in
attacks/percolation.py. They keep no curve: a merge adds its worth once for each state that has it. A score is the
area under the curve, with the intact network's value as 1, up to a constant that no swap changes.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import Word, borrowing_kernel, inlined
from netfray.hardening.rewiring.drivers import Leaves, estimated_drivers
from netfray.hardening.rewiring.runs import Runs
from netfray.hardening.rewiring.wiring import Wiring
from netfray.networks.network import Network
from netfray.networks.union_find import find_root, merge_roots

LARGEST, PAIRS, SERVED, DRIVERS = range(4)
OBJECTIVE_CODES = {"largest_component": LARGEST, "pairs": PAIRS, "served": SERVED, "controllability": DRIVERS}
REMOVED = -1
STATES_PER_RUN = 4  # at which the driver nodes are counted; each run has other ones
GOLDEN_RATIO = 0.618034  # its multiples spread those states evenly


class Meter(NamedTuple):
    """What to measure, and scratch space for one thread."""

    objective: int
    demand: np.ndarray  # as shares of the whole demand, like `supply`
    supply: np.ndarray
    losses: np.ndarray  # (links, 3): the two ends of each edge, and the step that loses it
    degrees: np.ndarray  # below 0 for a removed node
    steps: np.ndarray  # that remove the nodes
    parents: np.ndarray
    sizes: np.ndarray
    totals: np.ndarray  # (N, 2): the demand and the supply of each root's component
    leaves: Leaves

    @classmethod
    def of(cls, net: Network, objective: str) -> "Meter":
        nodes, demand, supply = net.num_nodes, np.empty(0), np.empty(0)
        if objective == "served":
            demand, supply = net.demand / net.demand.sum(), net.supply / net.demand.sum()
        return cls(
            OBJECTIVE_CODES[objective],
            demand,
            supply,
            losses=np.empty((net.num_links + 1, 3), np.uint32),
            degrees=np.empty(nodes, np.int32),
            steps=np.zeros(nodes, np.int32),
            parents=np.empty(nodes, np.uint32),
            sizes=np.empty(nodes, np.int32),
            totals=np.empty((len(demand), 2)),
            leaves=Leaves.of(net),
        )


@borrowing_kernel
def score(wiring: Wiring, runs: Runs, run: int, meter: Meter) -> float:
    """Higher is more robust."""
    lost = _remove_edges(wiring, runs, run, meter) if runs.of_edges else _remove_nodes(wiring, runs, run, meter)
    if meter.objective == DRIVERS:
        return -_area_of_drivers(wiring, meter, lost, runs.of_edges, run)
    for node in range(len(meter.parents)):
        meter.parents[node], meter.sizes[node] = node, 1
    if meter.objective == SERVED:
        return _area_served(meter, lost)
    return _area_of_components(meter, lost)


@borrowing_kernel
def _remove_nodes(wiring: Wiring, runs: Runs, run: int, meter: Meter) -> Word:
    """Fill `meter.losses` without branching (see adjacency.py), and return their number. Ignores directions."""
    degrees, losses = meter.degrees, meter.losses
    for node in range(len(degrees)):
        degrees[node], meter.steps[node] = runs.degrees[node], runs.horizon
    step, lost = 0, np.uint64(0)
    for entry in range(len(runs.levels)):
        node = runs.queues[run, entry]
        if degrees[node] != runs.levels[entry]:
            continue
        degrees[node], meter.steps[node] = REMOVED, step
        for stub in range(wiring.starts[node], wiring.starts[node + 1]):
            neighbour = wiring.neighbours[stub]
            losses[lost, 0], losses[lost, 1], losses[lost, 2] = node, neighbour, step
            lost += np.uint64(degrees[neighbour] > REMOVED)
            degrees[neighbour] -= runs.degree_losses[stub]
        step += 1
        if step == runs.horizon:
            break
    for edge in range(len(wiring.edges)):
        tail, head = wiring.edges[edge, 0], wiring.edges[edge, 1]
        losses[lost, 0], losses[lost, 1], losses[lost, 2] = tail, head, step
        lost += np.uint64(min(degrees[tail], degrees[head]) > REMOVED)
    return np.int64(lost)


@borrowing_kernel
def _remove_edges(wiring: Wiring, runs: Runs, run: int, meter: Meter) -> int:
    """An edge stands in the queue once for each of its links."""
    losses = meter.losses
    for step in range(runs.queues.shape[1]):
        edge = runs.queues[run, step]
        losses[step, 0], losses[step, 1], losses[step, 2] = wiring.edges[edge, 0], wiring.edges[edge, 1], step
    return runs.queues.shape[1]


@borrowing_kernel
def _area_of_components(meter: Meter, lost: int) -> float:
    parents, sizes, losses = meter.parents, meter.sizes, meter.losses
    nodes, largest, largest_area, pairs_area = len(parents), 1, 0, 0.0
    for loss in range(lost - 1, -1, -1):
        tail, head, states = losses[loss, 0], losses[loss, 1], np.int64(losses[loss, 2])
        root, other = parents[tail], parents[head]
        if root == other:  # the usual case, once one component holds most nodes
            continue
        root, other = find_root(parents, root), find_root(parents, other)
        if root != other:
            pairs_area += np.int64(sizes[root]) * sizes[other] * states
            root = merge_roots(parents, sizes, root, other)
            growth = max(0, sizes[root] - largest)
            largest, largest_area = largest + growth, largest_area + growth * states
        parents[tail] = parents[head] = root
    if meter.objective == PAIRS:
        return pairs_area / (nodes * (nodes - 1) / 2)
    return largest_area / nodes


@borrowing_kernel
def _area_served(meter: Meter, lost: int) -> float:
    parents, losses, totals = meter.parents, meter.losses, meter.totals
    area = 0.0
    for node in range(len(parents)):
        totals[node, 0], totals[node, 1] = meter.demand[node], meter.supply[node]
        area += _served(totals, node) * meter.steps[node]  # a node serves itself
    for loss in range(lost - 1, -1, -1):
        first, second = find_root(parents, losses[loss, 0]), find_root(parents, losses[loss, 1])
        if first != second:
            served_apart = _served(totals, first) + _served(totals, second)
            root = merge_roots(parents, meter.sizes, first, second)
            totals[root, 0], totals[root, 1] = (
                totals[first, 0] + totals[second, 0],
                totals[first, 1] + totals[second, 1],
            )
            area += (_served(totals, root) - served_apart) * losses[loss, 2]
    return area


@inlined
def _served(totals: np.ndarray, root: int) -> float:
    return min(totals[root, 0], totals[root, 1])


@borrowing_kernel
def _area_of_drivers(wiring: Wiring, meter: Meter, lost: int, of_edges: bool, run: int) -> float:
    """The area under the share of driver nodes, from a few evenly spaced states."""
    nodes, edges = len(meter.parents), meter.losses
    if not of_edges:  # list the edges again, now with their directions
        for edge in range(lost):
            tail, head = wiring.edges[edge, 0], wiring.edges[edge, 1]
            edges[edge, 0], edges[edge, 1], edges[edge, 2] = tail, head, min(meter.steps[tail], meter.steps[head])
    spacing = (lost + 1 if of_edges else nodes) / STATES_PER_RUN
    area = 0.0
    for sample in range(STATES_PER_RUN):
        state = int((sample + run * GOLDEN_RATIO % 1) * spacing)
        nodes_left = nodes if of_edges else nodes - state
        area += spacing * estimated_drivers(meter.leaves, edges[:lost], state, nodes_left) / nodes_left
    return area
