"""The size of a maximum matching of a directed network as its nodes arrive one by one.

Node v has an out-copy 2v and an in-copy 2v + 1, and the arc u → v links u's out-copy to v's in-copy. Each copy that
arrives starts one search for an augmenting path.

The invariant: the matching is maximum, and beside it stands a minimum vertex cover, with one end of each matched
link (Kőnig's theorem). An augmenting path from a new copy can enter only uncovered copies. A search that fails moves
the cover to all the copies that it entered, so later searches from that side skip the whole region.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import Word, borrowing_kernel, inlined, stop_if_abandoned
from netfray.networks.adjacency import Adjacency
from netfray.progress import counting

UNMATCHED = 2**32 - 1
COPIES_PER_CALL = 10_000  # bounds the wait for Ctrl-C


class Matching(NamedTuple):
    mates: np.ndarray
    is_open: np.ndarray  # the copy has arrived, is not in the cover, and the current search has not entered it
    entered: np.ndarray  # the current search's queue
    came_from: np.ndarray  # the copy from which that search entered each one
    gains: np.ndarray  # for each node, how much its two copies enlarged the matching


def matching_sizes(arcs: np.ndarray, nodes: int) -> np.ndarray:
    """Entry k is the matching's size among the nodes 0..k; `arcs` is (M, 2) and may hold self-loops."""
    copies = 2 * nodes
    links = Adjacency.from_arcs(2 * arcs + np.array([0, 1], arcs.dtype), copies, both_ways=True)
    state = Matching(
        mates=np.full(copies, UNMATCHED, np.uint32),
        is_open=np.zeros(copies, bool),
        entered=np.empty(copies + 1, np.uint32),
        came_from=np.empty(copies, np.uint32),
        gains=np.zeros(nodes, np.int64),
    )
    for first in counting(range(0, copies, COPIES_PER_CALL)):
        end = min(first + COPIES_PER_CALL, copies)
        _add_copies(*links, state, first, end)
        stop_if_abandoned()
    return state.gains.cumsum()


@borrowing_kernel
def _add_copies(starts: np.ndarray, targets: np.ndarray, state: Matching, first: int, end: int) -> None:
    for new in range(first, end):
        path_end, num_entered = _search(starts, targets, state, new)
        if path_end == UNMATCHED:
            # The entered copies stay closed: they join the cover, and their mates leave it.
            state.is_open[new] = True
            for index in range(num_entered):
                state.is_open[state.mates[state.entered[index]]] = True
        else:
            for index in range(num_entered):
                state.is_open[state.entered[index]] = True
            _augment(state, path_end)
            state.gains[new // 2] += 1


@inlined
def _search(starts: np.ndarray, targets: np.ndarray, state: Matching, new: int) -> tuple[Word, Word]:
    """Search breadth first along alternating paths. Returns an unmatched copy or UNMATCHED, and the copies entered."""
    num_followed = num_entered = np.uint64(0)
    copy, path_end = np.uint32(new), np.uint32(UNMATCHED)
    while True:
        entered_before = num_entered
        for entry in range(starts[copy], starts[copy + 1]):
            # Writing every neighbour, and keeping only the open ones, spares a branch that is hard to predict.
            state.entered[num_entered] = targets[entry]
            num_entered += np.uint64(state.is_open[targets[entry]])
            state.is_open[targets[entry]] = False
        for index in range(entered_before, num_entered):
            state.came_from[state.entered[index]] = copy
            if state.mates[state.entered[index]] == UNMATCHED:
                path_end = state.entered[index]
        if path_end != UNMATCHED or num_followed == num_entered:
            break
        copy = state.mates[state.entered[num_followed]]
        num_followed += np.uint64(1)
    return path_end, num_entered


@inlined
def _augment(state: Matching, copy: Word) -> None:
    """Swap the matched and unmatched links of the path that ends at `copy`."""
    while copy != UNMATCHED:
        partner = state.came_from[copy]
        former_mate = state.mates[partner]
        state.mates[copy], state.mates[partner] = partner, copy
        copy = former_mate
