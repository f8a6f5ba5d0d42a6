"""Whole removal orders for scores that can only fall as the attack goes on.

The items that share the top score then form a pool that no other item can join. Taking them in a random order, and
skipping those whose score has fallen meanwhile, breaks every tie uniformly. Each kernel takes the scores of the
`intact` network and one seed per run, and returns (runs, items) orders.
"""

import heapq

import numpy as np

from netfray.compute import Word, inlined, kernel
from netfray.networks.metrics.cores import evict
from netfray.networks.splitmix import random_below
from netfray.networks.ties import TOLERANCE

END_OF_LIST = -1


@inlined
def draw_from_pool(pool: np.ndarray, size: int, state: Word) -> tuple[Word, int]:
    """Take a random item out of `pool[:size]`, which leaves the others in `pool[:size - 1]`."""
    state, pick = random_below(size, state)
    item = pool[pick]
    pool[pick] = pool[size - 1]
    return state, item


@kernel
def shuffle_groups(ranked: np.ndarray, bounds: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Shuffle each group `ranked[bounds[g]:bounds[g + 1]]`, once for each seed."""
    orders = np.empty((len(seeds), len(ranked)), np.uint32)
    for run, state in enumerate(seeds):
        for group in range(len(bounds) - 1):
            first = bounds[group]
            for position in range(first, bounds[group + 1]):
                state, pick = random_below(position - first + 1, state)
                orders[run, position] = orders[run, first + pick]
                orders[run, first + pick] = ranked[position]
    return orders


@kernel
def by_degree(starts: np.ndarray, targets: np.ndarray, intact: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Removing a node takes 1 off the degree of each node in its list.

    The nodes wait in a bucket queue: a linked list for each degree. A node is always in the bucket of its degree or
    in a higher one, and moves down only when its bucket's turn comes.
    """
    nodes, highest = len(intact), intact.max()
    orders = np.empty((len(seeds), nodes), np.uint32)
    pool, next_in_bucket = np.empty(nodes, np.uint32), np.empty(nodes, np.int32)
    for run, state in enumerate(seeds):
        degrees = intact.astype(np.int32)
        first_in_bucket = np.full(highest + 1, END_OF_LIST, np.int32)
        for node in range(nodes):
            next_in_bucket[node] = first_in_bucket[degrees[node]]
            first_in_bucket[degrees[node]] = node
        removed = 0
        for top in range(highest, -1, -1):
            for size in range(list_bucket(first_in_bucket[top], next_in_bucket, pool), 0, -1):
                state, node = draw_from_pool(pool, size, state)
                if degrees[node] < top:
                    next_in_bucket[node] = first_in_bucket[degrees[node]]
                    first_in_bucket[degrees[node]] = node
                    continue
                orders[run, removed] = node
                removed += 1
                for entry in range(starts[node], starts[node + 1]):
                    degrees[targets[entry]] -= 1
    return orders


@kernel
def list_bucket(node: int, next_in_bucket: np.ndarray, pool: np.ndarray) -> int:
    """Copy the linked list that starts at `node` into `pool`, and return its length."""
    size = 0
    while node > END_OF_LIST:  # unlike !=, this tells numba that no index is negative
        pool[size] = node
        size += 1
        node = next_in_bucket[node]
    return size


@kernel
def by_strength(
    starts: np.ndarray, targets: np.ndarray, strengths: np.ndarray, intact: np.ndarray, seeds: np.ndarray
) -> np.ndarray:
    """A node's score is the sum of the `strengths`, one per entry, of its remaining links.

    Each link stands in the lists of both its ends. A heap holds each waiting node under a score that is at least
    its own.
    """
    nodes = len(intact)
    orders, pool = np.empty((len(seeds), nodes), np.uint32), np.empty(nodes, np.uint32)
    for run, state in enumerate(seeds):
        scores, last_sums, alive = intact.copy(), intact.copy(), np.ones(nodes, np.bool_)
        heap = [(-intact[node], node) for node in range(nodes)]
        heapq.heapify(heap)
        removed = 0
        while heap:
            tied, lowest_tie = _pop_ties(heap, scores, pool)
            for size in range(tied, 0, -1):
                state, node = draw_from_pool(pool, size, state)
                if scores[node] < lowest_tie:
                    heapq.heappush(heap, (-scores[node], np.int64(node)))  # type: ignore[misc]
                    continue
                orders[run, removed] = node
                removed += 1
                alive[node] = False
                _weaken_neighbours(starts, targets, strengths, node, alive, scores, last_sums)
    return orders


@kernel
def _pop_ties(heap: list[tuple[float, int]], scores: np.ndarray, pool: np.ndarray) -> tuple[int, float]:
    """Move all nodes that may tie for the top score into `pool`. Return their number and the lowest tying score."""
    while scores[heap[0][1]] < -heap[0][0]:
        node = heap[0][1]
        heapq.heapreplace(heap, (-scores[node], node))
    lowest_tie, size = -heap[0][0] * (1 - TOLERANCE), 0
    while heap and -heap[0][0] >= lowest_tie:
        pool[size] = heapq.heappop(heap)[1]
        size += 1
    return size, lowest_tie


@inlined
def _weaken_neighbours(
    starts: np.ndarray,
    targets: np.ndarray,
    strengths: np.ndarray,
    removed: int,
    alive: np.ndarray,
    scores: np.ndarray,
    last_sums: np.ndarray,
) -> None:
    """Subtracting a strong link would drown the weak ones in rounding, so a score that has halved is summed afresh."""
    for entry in range(starts[removed], starts[removed + 1]):
        scores[targets[entry]] -= strengths[entry]
    for entry in range(starts[removed], starts[removed + 1]):
        other = targets[entry]
        if alive[other] and scores[other] < last_sums[other] / 2:
            total = 0.0
            for onward in range(starts[other], starts[other + 1]):
                total += strengths[onward] if alive[targets[onward]] else 0.0
            scores[other] = last_sums[other] = total


@kernel
def by_core_number(starts: np.ndarray, targets: np.ndarray, intact: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Empty the innermost core, then the next. `inside` always marks the innermost core of what is left."""
    nodes = len(intact)
    orders = np.empty((len(seeds), nodes), np.uint32)
    degrees, pool, stack = np.zeros(nodes, np.int64), np.empty(nodes, np.uint32), np.empty(nodes, np.uint32)
    for run, state in enumerate(seeds):
        upper_bounds, inside, removed = intact.copy(), np.zeros(nodes, np.bool_), 0
        for top in range(intact.max(), -1, -1):
            candidates = 0
            for node in range(nodes):
                if upper_bounds[node] >= top:
                    pool[candidates], inside[node] = node, True
                    candidates += 1
            _shrink_to_core(starts, targets, pool[:candidates], top, degrees, inside, stack)
            for size in range(candidates, 0, -1):
                state, node = draw_from_pool(pool, size, state)
                if inside[node]:
                    orders[run, removed] = node
                    removed += 1
                    upper_bounds[node] = -1
                    evict(starts, targets, node, top, degrees, inside, stack)
    return orders


@inlined
def _shrink_to_core(
    starts: np.ndarray,
    targets: np.ndarray,
    members: np.ndarray,
    level: int,
    degrees: np.ndarray,
    inside: np.ndarray,
    stack: np.ndarray,
) -> None:
    """Count each member's neighbours `inside`, and evict members until all that stay have `level` of them."""
    for node in members:
        degrees[node] = 0
        for entry in range(starts[node], starts[node + 1]):
            degrees[node] += inside[targets[entry]]
    for node in members:
        if inside[node] and degrees[node] < level:
            evict(starts, targets, node, level, degrees, inside, stack)
