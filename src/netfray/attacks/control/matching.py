"""The size of a maximum matching of a directed network as its nodes arrive one by one.

Node v has an out-copy 2v and an in-copy 2v + 1, and the arc u → v links u's out-copy to v's in-copy. Each copy that
arrives starts one search for an augmenting path.

The invariant: the matching is maximum, and beside it stands a minimum vertex cover, with one end of each matched
link (Kőnig's theorem). An augmenting path from a new copy can enter only uncovered copies. A search that fails moves
the cover to all the copies that it entered, so later searches from that side skip the whole region.

Where the matching is nearly perfect, a search would cross most of the network to find one of the few unmatched
copies. So trees of alternating paths grow backward from those, and a search ends as soon as it meets a tree. The
trees grow by as much as the recent searches cost, which balances the two: in a random network each then visits about
√N copies. A tree stays valid until its root is matched, because an augmenting path passes through no other tree.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import Word, borrowing_kernel, inlined, stop_if_abandoned
from netfray.networks.adjacency import Adjacency
from netfray.progress import counting

UNMATCHED = 2**32 - 1
COPIES_PER_CALL = 10_000  # bounds the wait for Ctrl-C
# The cost of the searches is a moving average that gives the latest one this weight.
WEIGHT_OF_LATEST = 1 / 16
# Searches that visit fewer entries than this on average are not worth helping.
CHEAP_SEARCH = 100


class Trees(NamedTuple):
    """Alternating paths to unmatched copies. The arrays of two rows have one for the out-copies and one for the in-."""

    roots: np.ndarray  # the copy that the path from each copy leads to; there is no path if that has been matched
    parents: np.ndarray  # the next copy on that path after the copy's mate
    queues: np.ndarray  # (2, N), circular: the copies from which the trees can still grow
    is_queued: np.ndarray
    heads: np.ndarray  # (2,): how many copies have left each queue,
    tails: np.ndarray  # and how many have joined it
    search_costs: np.ndarray  # (2,): the mean entries visited by the searches that found such a copy
    allowances: np.ndarray  # (2,): the entries that the growth may still visit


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
    trees = Trees(
        roots=np.arange(copies, dtype=np.uint32),
        parents=np.empty(copies, np.uint32),
        queues=np.empty((2, nodes), np.uint32),
        is_queued=np.zeros(copies, bool),
        heads=np.zeros(2, np.int64),
        tails=np.zeros(2, np.int64),
        search_costs=np.zeros(2),
        allowances=np.zeros(2),
    )
    for first in counting(range(0, copies, COPIES_PER_CALL)):
        end = min(first + COPIES_PER_CALL, copies)
        _add_copies(*links, state, trees, first, end)
        stop_if_abandoned()
    return state.gains.cumsum()


@borrowing_kernel
def _add_copies(starts: np.ndarray, targets: np.ndarray, state: Matching, trees: Trees, first: int, end: int) -> None:
    for new in range(first, end):
        sought_side = 1 - new % 2
        _grow_trees(starts, targets, state, trees, sought_side)
        met, num_entered, cost = _search(starts, targets, state, trees, new)
        if met == UNMATCHED:
            # The entered copies stay closed: they join the cover, and their mates leave it.
            state.is_open[new] = True
            for index in range(num_entered):
                state.is_open[state.mates[state.entered[index]]] = True
            _enqueue(trees, new)
        else:
            for index in range(num_entered):
                state.is_open[state.entered[index]] = True
            _augment(state, trees, met)
            state.gains[new // 2] += 1
            trees.search_costs[sought_side] += WEIGHT_OF_LATEST * (cost - trees.search_costs[sought_side])
            trees.allowances[sought_side] += max(0, trees.search_costs[sought_side] - CHEAP_SEARCH)


@inlined
def _is_in_tree(state: Matching, trees: Trees, copy: Word) -> bool:
    """An unmatched copy is the root of its own tree."""
    return state.mates[trees.roots[copy]] == UNMATCHED


@inlined
def _search(starts: np.ndarray, targets: np.ndarray, state: Matching, trees: Trees, new: int) -> tuple[Word, Word, int]:
    """Search breadth first along alternating paths.

    Returns a copy in a tree or UNMATCHED, the number of copies entered, and the number of entries visited.
    """
    num_followed = num_entered = np.uint64(0)
    copy, met = np.uint32(new), np.uint32(UNMATCHED)
    cost: Word = 0
    while True:
        entered_before = num_entered
        cost += np.int64(starts[copy + 1] - starts[copy])
        for entry in range(starts[copy], starts[copy + 1]):
            # Writing every neighbour, and keeping only the open ones, spares a branch that is hard to predict.
            state.entered[num_entered] = targets[entry]
            num_entered += np.uint64(state.is_open[targets[entry]])
            state.is_open[targets[entry]] = False
        for index in range(entered_before, num_entered):
            state.came_from[state.entered[index]] = copy
            if _is_in_tree(state, trees, state.entered[index]):
                met = state.entered[index]
        if met != UNMATCHED or num_followed == num_entered:
            break
        copy = state.mates[state.entered[num_followed]]
        num_followed += np.uint64(1)
    return met, num_entered, cost


@inlined
def _augment(state: Matching, trees: Trees, copy: Word) -> None:
    """Extend the search's path from `copy` to the root of its tree, and swap its matched and unmatched links."""
    while state.mates[copy] != UNMATCHED:
        state.came_from[trees.parents[copy]] = state.mates[copy]
        copy = trees.parents[copy]
    while copy != UNMATCHED:
        partner = state.came_from[copy]
        former_mate = state.mates[partner]
        state.mates[copy], state.mates[partner] = partner, copy
        copy = former_mate


@inlined
def _grow_trees(starts: np.ndarray, targets: np.ndarray, state: Matching, trees: Trees, side: int) -> None:
    """Grow the trees of one side breadth first, until their allowance is spent."""
    while trees.allowances[side] > 0:
        if trees.heads[side] == trees.tails[side]:
            trees.allowances[side] = 0
            break
        copy = trees.queues[side, trees.heads[side] % trees.queues.shape[1]]
        trees.heads[side] += 1
        trees.is_queued[copy] = False
        if not _is_in_tree(state, trees, copy):
            continue
        trees.allowances[side] -= starts[copy + 1] - starts[copy]
        for entry in range(starts[copy], starts[copy + 1]):
            child = state.mates[targets[entry]]
            if child != UNMATCHED and not _is_in_tree(state, trees, child):
                trees.roots[child], trees.parents[child] = trees.roots[copy], copy
                _enqueue(trees, child)


@inlined
def _enqueue(trees: Trees, copy: Word) -> None:
    if not trees.is_queued[copy]:
        side = copy % 2
        trees.queues[side, trees.tails[side] % trees.queues.shape[1]] = copy
        trees.tails[side] += 1
        trees.is_queued[copy] = True
