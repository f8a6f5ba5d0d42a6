"""Removal orders from a heap that checks a score only when its item comes to the top.

This suits scores that can only fall. An item whose score has fallen is pushed back, with a fresh random key that keeps
equal scores in random order.
"""

import heapq
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from netfray.compute import Word, inlined, kernel, stop_if_abandoned
from netfray.networks.splitmix import random_bits
from netfray.progress import Progress

# A kernel pauses after about so many visits to links, which bounds the wait for Ctrl-C.
WORK_PER_CALL = 200_000_000
WORK_PER_PUSH = 100  # in such visits
REMOVED = -1

type Heap = list[tuple[int, Word, int]]  # of (-score, key, item)


class Queue(NamedTuple):
    """One run. A kernel builds its heap from this, and keeps this up to date, so that it can pause at any time."""

    bounds: np.ndarray  # each item's score when it was last checked, or REMOVED
    keys: np.ndarray
    random_state: np.ndarray  # one number
    order: np.ndarray


def order_in_calls(remove_some: Callable[[Queue], int], scores: np.ndarray, seed: int) -> np.ndarray:
    """The order of one run. `remove_some` works on the queue for a while, and returns how many items are left."""
    queue = Queue(
        bounds=scores.astype(np.int64),
        keys=np.empty(len(scores), np.uint64),
        random_state=np.array([seed], np.uint64),
        order=np.empty(len(scores), np.uint32),
    )
    _draw_keys(queue)
    progress = Progress(len(scores))
    while left := remove_some(queue):
        progress.reach(len(scores) - left)
        stop_if_abandoned()
    return queue.order


@inlined
def _draw_key(queue: Queue, item: int) -> None:
    queue.random_state[0], queue.keys[item] = random_bits(queue.random_state[0])


@kernel
def _draw_keys(queue: Queue) -> None:
    for item in range(len(queue.keys)):
        _draw_key(queue, item)


@kernel
def heap_of(queue: Queue) -> Heap:
    heap = [(-bound, queue.keys[item], item) for item, bound in enumerate(queue.bounds) if bound != REMOVED]
    heapq.heapify(heap)
    return heap


@inlined
def remove_top_unless_fallen(queue: Queue, heap: Heap, score: int) -> bool:
    """`score` is the present score of the item on top. Returns whether the item was removed, and not pushed back."""
    item = heap[0][2]
    has_fallen = score < queue.bounds[item]
    if has_fallen:
        queue.bounds[item] = score
        _draw_key(queue, item)
        heapq.heapreplace(heap, (-score, queue.keys[item], item))
    else:
        queue.bounds[item] = REMOVED
        queue.order[len(queue.order) - len(heap)] = item
        heapq.heappop(heap)
    return not has_fallen
