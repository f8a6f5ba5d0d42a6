"""The attack by collective influence with radius 2 (Morone and Makse, Nature 524:65, 2015).

With k for a degree, a node's score is (k - 1) times its frontier: the sum of (k - 1) over the nodes two steps away.

In a sparse network, a frontier is summed by walking those two steps. In a dense one, such walks meet each node many
times, and each removal changes nearly every score. A table of the paths between all pairs then keeps all frontiers up
to date. Both ways give the same order.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from netfray.attacks.lazy_heap import (
    WORK_PER_CALL,
    WORK_PER_PUSH,
    Queue,
    heap_of,
    order_in_calls,
    remove_top_unless_fallen,
)
from netfray.compute import Word, check_for_interrupt, inlined, kernel, stop_if_abandoned
from netfray.networks.adjacency import Adjacency
from netfray.progress import counting

MOST_TABLE_NODES = 16_000  # 500 MB for the table, and as much for each run's copy
CELLS_PER_VISIT = 8  # vector instructions pass so many cells of the table in the time of one visit to a link


class PathTable(NamedTuple):
    paths: np.ndarray  # (N, N): the paths of two steps between different nodes that have no link
    frontiers: np.ndarray


def influence_attack(links: Adjacency) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """The scores of the intact network, and a function from seeds to recalculated orders."""
    degrees = links.degrees
    # A node with fewer than two links scores 0 without a walk.
    walk_lengths = np.bincount(links.origins, degrees[links.targets], links.num_nodes) * (degrees > 1)
    table = None
    if links.num_nodes <= MOST_TABLE_NODES and walk_lengths.sum() > links.num_nodes**2:
        table = PathTable(np.zeros((links.num_nodes,) * 2, np.uint16), np.zeros(links.num_nodes, np.int64))
        frontiers, fill = table.frontiers, partial(_fill_table, *links, degrees, table)
    else:
        frontiers = np.zeros(links.num_nodes, np.int64)
        fill = partial(_walk_frontiers, *links, degrees, frontiers)
    cuts = np.flatnonzero(np.diff(walk_lengths.cumsum() // WORK_PER_CALL))
    for nodes in counting(np.split(np.arange(links.num_nodes), cuts)):
        fill(nodes)
        stop_if_abandoned()
    scores = np.maximum(0, degrees - 1) * frontiers

    def one_run(seed: int) -> np.ndarray:
        if table is None:
            return order_in_calls(partial(_remove_by_walking, *links, degrees.copy()), scores, seed)
        own_table = PathTable(table.paths.copy(), table.frontiers.copy())
        return order_in_calls(partial(_remove_by_table, *links, degrees.copy(), own_table), scores, seed)

    return scores, lambda seeds: np.array([one_run(seed) for seed in seeds])


@inlined
def _further_links(degrees: np.ndarray, node: int) -> int:
    """The k - 1 of the formula. A removed node has degree 0, and counts for nothing."""
    return max(0, degrees[node] - 1)


@inlined
def _unlink(starts: np.ndarray, targets: np.ndarray, degrees: np.ndarray, node: int) -> None:
    degrees[node] = 0
    for entry in range(starts[node], starts[node + 1]):
        degrees[targets[entry]] = _further_links(degrees, targets[entry])


@kernel
def _walk_frontier(
    starts: np.ndarray, targets: np.ndarray, degrees: np.ndarray, node: int, visits: np.ndarray, visit: int
) -> tuple[int, int]:
    """A node's frontier, and the links visited. Each call needs a new number `visit` to mark what it has seen."""
    if degrees[node] < 2:
        return 0, 0
    visits[node] = visit
    for entry in range(starts[node], starts[node + 1]):
        visits[targets[entry]] = visit
    frontier = 0
    work: Word = 0
    for entry in range(starts[node], starts[node + 1]):
        middle = targets[entry]
        if degrees[middle] > 1:
            work += np.int64(starts[middle + 1] - starts[middle])
            for onward in range(starts[middle], starts[middle + 1]):
                other = targets[onward]
                further_links = _further_links(degrees, other)
                frontier += further_links if visits[other] != visit else 0
                visits[other] = visit
    return frontier, work


@kernel
def _walk_frontiers(
    starts: np.ndarray, targets: np.ndarray, degrees: np.ndarray, frontiers: np.ndarray, nodes: np.ndarray
) -> None:
    visits, work, checked_at = np.full(len(degrees), -1), 0, 0
    for node in nodes:
        frontiers[node], visited = _walk_frontier(starts, targets, degrees, node, visits, node)
        work += visited
        checked_at = check_for_interrupt(work, checked_at)


@kernel
def _remove_by_walking(starts: np.ndarray, targets: np.ndarray, degrees: np.ndarray, queue: Queue) -> int:
    heap, visits, work = heap_of(queue), np.full(len(degrees), -1), 0
    checked_at = 0
    while heap and work < WORK_PER_CALL:
        checked_at = check_for_interrupt(work, checked_at)
        node = heap[0][2]
        frontier, visited = _walk_frontier(starts, targets, degrees, node, visits, work)  # `work` never repeats
        work += visited + WORK_PER_PUSH
        if remove_top_unless_fallen(queue, heap, _further_links(degrees, node) * frontier):
            _unlink(starts, targets, degrees, node)
    return len(heap)


@kernel
def _fill_table(
    starts: np.ndarray, targets: np.ndarray, degrees: np.ndarray, table: PathTable, nodes: np.ndarray
) -> None:
    """Fill the rows and frontiers of these nodes. A node with fewer than two links matters to no score."""
    for node in nodes:
        if degrees[node] < 2:
            continue
        row, neighbours = table.paths[node], targets[starts[node] : starts[node + 1]]
        for middle in neighbours:
            for entry in range(starts[middle], starts[middle + 1]):
                row[targets[entry]] += 1
        row[node] = 0
        for middle in neighbours:
            row[middle] = 0
        for other in range(len(row)):
            if row[other]:
                table.frontiers[node] += _further_links(degrees, other)


@kernel
def _remove_by_table(
    starts: np.ndarray, targets: np.ndarray, degrees: np.ndarray, table: PathTable, queue: Queue
) -> int:
    heap, work = heap_of(queue), 0
    checked_at = 0
    while heap and work < WORK_PER_CALL:
        checked_at = check_for_interrupt(work, checked_at)
        node = heap[0][2]
        work += WORK_PER_PUSH
        if remove_top_unless_fallen(queue, heap, _further_links(degrees, node) * table.frontiers[node]):
            work += (1 + degrees[node]) * len(degrees) // CELLS_PER_VISIT
            _leave_frontiers(targets[starts[node] : starts[node + 1]], degrees, table, node)
            _unlink(starts, targets, degrees, node)
    return len(heap)


@kernel
def _leave_frontiers(neighbours: np.ndarray, degrees: np.ndarray, table: PathTable, removed: int) -> None:
    """Take a node out of all frontiers. Its neighbours count for one less, and lose their paths through it."""
    frontiers, row, weight = table.frontiers, table.paths[removed], _further_links(degrees, removed)
    for other in range(len(row)):
        frontiers[other] -= weight if row[other] else 0
    is_neighbour = np.zeros(len(row), np.uint16)
    for neighbour in neighbours:
        is_neighbour[neighbour] = 1
    for neighbour in neighbours:
        row, weight = table.paths[neighbour], _further_links(degrees, neighbour)
        if weight == 0:  # it has left all frontiers for good
            continue
        for other in range(len(row)):
            before = row[other]
            after = row[other] = before - min(before, is_neighbour[other])
            frontiers[other] -= (weight if before else 0) - (weight - 1 if after else 0)
