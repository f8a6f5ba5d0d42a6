"""The size of a maximum matching of a directed network as its nodes arrive one by one.

Node v has an out-copy 2v and an in-copy 2v + 1. Beside the matching we keep a minimum vertex cover, with one
end of each matched edge (Kőnig's theorem). An augmenting path from a new copy can only enter uncovered
copies, and a search that fails covers all that it saw, so later searches from that side skip the region.
"""

import numpy as np

from netfray.compute import kernel, stop_if_abandoned
from netfray.networks.adjacency import Adjacency
from netfray.progress import report

FREE = 2**32 - 1
COPIES_PER_CALL = 10_000  # bounds the wait for Ctrl-C


def matching_sizes(arcs: np.ndarray, nodes: int) -> np.ndarray:
    """Entry k is the matching's size among the nodes 0..k; `arcs` is (M, 2) and may hold self-loops."""
    copies = 2 * nodes
    links = Adjacency.from_arcs(2 * arcs + np.array([0, 1], arcs.dtype), copies, both_ways=True)
    mate, is_open, gains = np.full(copies, FREE, np.uint32), np.zeros(copies, bool), np.zeros(nodes, np.int64)
    for first in range(0, copies, COPIES_PER_CALL):
        _grow(*links, mate, is_open, gains, first, min(first + COPIES_PER_CALL, copies))
        report("matching", min(first + COPIES_PER_CALL, copies) // 2, nodes)
        stop_if_abandoned()
    return gains.cumsum()


@kernel
def _grow(
    starts: np.ndarray,
    targets: np.ndarray,
    mate: np.ndarray,
    is_open: np.ndarray,
    gains: np.ndarray,
    first: int,
    last: int,
) -> None:
    # A copy is open when it has arrived, is not in the cover and was not seen by the current search.
    came_from, queue = np.empty(len(mate), np.uint32), np.empty(len(mate) + 1, np.uint32)
    for new in range(first, last):
        head = tail = np.uint64(0)
        copy, end = np.uint32(new), np.uint32(FREE)
        while True:
            fresh = tail
            for entry in range(starts[copy], starts[copy + 1]):
                queue[tail] = targets[entry]
                tail += np.uint64(is_open[targets[entry]])
                is_open[targets[entry]] = False
            for index in range(fresh, tail):
                came_from[queue[index]] = copy
                if mate[queue[index]] == FREE:
                    end = queue[index]
            if end != FREE or head == tail:
                break
            copy = mate[queue[head]]
            head += np.uint64(1)
        if end == FREE:
            is_open[new] = True
            for index in range(tail):
                is_open[mate[queue[index]]] = True
        else:
            gains[new // 2] += 1
            for index in range(tail):
                is_open[queue[index]] = True
            while end != FREE:
                copy = came_from[end]
                mate[end] = copy
                mate[copy], end = end, mate[copy]
