"""The recalculated attack on the edge whose ends have the highest product of degrees.

In a sparse network without large hubs, the edges wait in a lazy heap. But a removal lowers the scores of all edges at
its ends, so that costs the sum of the squared degrees. Otherwise each edge therefore belongs to its busier end, and
these owners wait in the heap: when an owner's degree falls, the order among its own edges stays as it is.

Both ways break ties uniformly, but not alike for one seed.
"""

import heapq
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from netfray.attacks.greedy import END_OF_LIST, draw_from_pool, list_bucket
from netfray.attacks.lazy_heap import (
    WORK_PER_CALL,
    WORK_PER_PUSH,
    Queue,
    heap_of,
    order_in_calls,
    remove_top_unless_fallen,
)
from netfray.compute import borrowing_kernel, check_for_interrupt, inlined, kernel, stop_if_abandoned
from netfray.networks.splitmix import random_fraction
from netfray.progress import Progress

# The edges wait singly up to this sum of squared degrees, which takes some tenths of a second,
SQUARED_DEGREES = 3_000_000
# and this much more for each edge, which admits random networks up to a mean degree of about 20.
SQUARED_DEGREES_PER_EDGE = 40
WORK_PER_MOVE = 5  # of an edge to another bucket, in the units of WORK_PER_CALL


def degree_product_orders(edges: np.ndarray, degrees: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A function from seeds to orders of the rows of `edges`. `degrees` may also count edges that are never removed."""
    edges, degrees = np.array(edges, np.int32), degrees.astype(np.int64)
    end_degrees = degrees[edges]
    has_hubs = end_degrees.sum() > SQUARED_DEGREES + SQUARED_DEGREES_PER_EDGE * len(edges)

    def one_run(seed: int) -> np.ndarray:
        if has_hubs:
            return _order_by_owners(edges, degrees, seed)
        return order_in_calls(partial(_remove_singly, edges, degrees.copy()), end_degrees.prod(axis=1), seed)

    return lambda seeds: np.array([one_run(seed) for seed in seeds])


@kernel
def _remove_singly(edges: np.ndarray, degrees: np.ndarray, queue: Queue) -> int:
    heap, work = heap_of(queue), 0
    checked_at = 0
    while heap and work < WORK_PER_CALL:
        checked_at = check_for_interrupt(work, checked_at)
        first, second = edges[heap[0][2], 0], edges[heap[0][2], 1]
        work += WORK_PER_PUSH
        if remove_top_unless_fallen(queue, heap, degrees[first] * degrees[second]):
            degrees[first] -= 1
            degrees[second] -= 1
    return len(heap)


class Owners(NamedTuple):
    """Each node's own edges, in a bucket queue by the degree of their far ends.

    An edge is always in the bucket of that degree or in a higher one. The highest bucket has been emptied into a pool.
    No far end has a higher intact degree than the owner, so the places from `firsts[owner]` on, one for each number
    up to its intact degree, hold both its buckets and its pool.
    """

    degrees: np.ndarray
    far_ends: np.ndarray  # of each edge
    firsts: np.ndarray
    first_in_bucket: np.ndarray
    next_in_bucket: np.ndarray
    pools: np.ndarray
    pool_sizes: np.ndarray
    levels: np.ndarray  # the degree that each owner's pool stands for
    random_state: np.ndarray  # one number


def _order_by_owners(edges: np.ndarray, degrees: np.ndarray, seed: int) -> np.ndarray:
    first_is_busier = degrees[edges[:, 0]] >= degrees[edges[:, 1]]
    owner_of_edge, far_ends = np.where(first_is_busier, edges.T, edges.T[::-1])
    ends = (degrees + 1).cumsum()
    owners = Owners(
        degrees=degrees.copy(),
        far_ends=np.ascontiguousarray(far_ends),
        firsts=ends - (degrees + 1),
        first_in_bucket=np.full(ends[-1], END_OF_LIST, np.int32),
        next_in_bucket=np.empty(len(edges), np.int32),
        pools=np.empty(ends[-1], np.int32),
        pool_sizes=np.zeros(len(degrees), np.int64),
        levels=degrees + 1,
        random_state=np.array([seed], np.uint64),
    )
    _file_all(owners, np.ascontiguousarray(owner_of_edge))
    order, removed, progress = np.empty(len(edges), np.uint32), 0, Progress(len(edges))
    while removed < len(edges):
        removed = _remove_by_owners(owners, order, removed)
        progress.reach(removed)
        stop_if_abandoned()
    return order


@kernel
def _remove_by_owners(owners: Owners, order: np.ndarray, removed: int) -> int:
    """Extend `order` for a while, and return its new length. The heap holds (-bound, time, owner).

    Each edge of a pool is drawn after an exponential time, so a pool of k edges yields its next one k times as fast.
    Of all edges with the top score, each is then equally likely to come first. Such times have no memory, so they
    may all be drawn anew after a pause.
    """
    heap, work = [(0, 0.0, 0)][:0], 0
    for owner in range(len(owners.degrees)):
        _refresh_pool(owners, owner)
        if owners.pool_sizes[owner]:
            heap.append((-_bound(owners, owner), _waiting_time(owners, owner), owner))
    heapq.heapify(heap)
    checked_at = 0
    while heap and work < WORK_PER_CALL:
        checked_at = check_for_interrupt(work, checked_at)
        negated_bound, time, owner = heap[0]
        if _bound(owners, owner) == -negated_bound:
            edge = _draw_edge(owners, owner)
            if owners.degrees[owners.far_ends[edge]] < owners.levels[owner]:
                _file(owners, owner, edge)
            else:
                order[removed] = edge
                removed += 1
                owners.degrees[owner] -= 1
                owners.degrees[owners.far_ends[edge]] -= 1
        work += WORK_PER_PUSH + WORK_PER_MOVE * _refresh_pool(owners, owner)
        if owners.pool_sizes[owner] == 0:
            heapq.heappop(heap)
            continue
        bound = _bound(owners, owner)
        start = time if bound == -negated_bound else 0.0  # each score has a clock of its own
        heapq.heapreplace(heap, (-bound, start + _waiting_time(owners, owner), owner))
    return removed


@inlined
def _bound(owners: Owners, owner: int) -> int:
    """No edge of this owner has a higher score."""
    return owners.degrees[owner] * owners.levels[owner]


@inlined
def _waiting_time(owners: Owners, owner: int) -> float:
    owners.random_state[0], fraction = random_fraction(owners.random_state[0])
    return -np.log1p(-fraction) / owners.pool_sizes[owner]


@inlined
def _draw_edge(owners: Owners, owner: int) -> int:
    pool = owners.pools[owners.firsts[owner] :]
    owners.random_state[0], edge = draw_from_pool(pool, owners.pool_sizes[owner], owners.random_state[0])
    owners.pool_sizes[owner] -= 1
    return edge


@inlined
def _file(owners: Owners, owner: int, edge: int) -> None:
    bucket = owners.firsts[owner] + owners.degrees[owners.far_ends[edge]]
    owners.next_in_bucket[edge], owners.first_in_bucket[bucket] = owners.first_in_bucket[bucket], edge


@borrowing_kernel
def _file_all(owners: Owners, owner_of_edge: np.ndarray) -> None:
    for edge in range(len(owner_of_edge)):
        _file(owners, owner_of_edge[edge], edge)


@borrowing_kernel
def _refresh_pool(owners: Owners, owner: int) -> int:
    """Make the pool end in an edge that belongs there, unless the owner has none left. Returns the edges moved."""
    first, size, moved = owners.firsts[owner], owners.pool_sizes[owner], 0
    while size or owners.levels[owner]:
        if size == 0:
            owners.levels[owner] -= 1
            bucket = owners.first_in_bucket[first + owners.levels[owner]]
            size = list_bucket(bucket, owners.next_in_bucket, owners.pools[first:])
            continue
        edge = owners.pools[first + size - 1]
        if owners.degrees[owners.far_ends[edge]] == owners.levels[owner]:
            break
        _file(owners, owner, edge)
        size, moved = size - 1, moved + 1
    owners.pool_sizes[owner] = size
    return moved
