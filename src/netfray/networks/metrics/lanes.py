"""Searches for shortest paths run from a group of sources at once, each source in a lane of its own.

A table has a row per node and a column per lane, so one vector instruction serves many sources. A set of lanes is a
bit mask. If a group's sources lie close together, their searches reach most nodes together and share the work.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from netfray.compute import in_parallel, kernel, run_aside
from netfray.networks.adjacency import compress
from netfray.progress import counting

LANES = 32  # the bits of a uint32
# In a loop over the lanes, reading these takes half as long as shifting a mask.
LANE_BITS = 1 << np.arange(LANES)
CACHE_LINE_BYTES = 64
# Sources times adjacency entries in one kernel call: about a second at most, which bounds the wait for Ctrl-C.
WORK_PER_CALL = 50_000_000
# The nodes that are looked at to fill one group. The limit keeps the grouping linear in the size of the network.
LARGEST_BALL = 16 * LANES

# A search lists the links on its shortest paths as rows of `steps`, with these columns. In each lane, all steps
# into a node come before any step out of it.
TAIL, HEAD, STEP_LANES, ENTRY = range(4)


def sum_over_sources(
    search: Callable[[np.ndarray], np.ndarray], sources: np.ndarray, entries: int, lanes: int = LANES
) -> np.ndarray:
    """Add up `search(some_sources)` over parts of `sources`, on all cores. The parts do not depend on the cores."""
    sources_per_call = lanes * (1 + WORK_PER_CALL // (lanes * (entries + 1)))
    if lanes * entries > WORK_PER_CALL:  # even one group takes too long for Ctrl-C to wait
        search = partial(run_aside, search)
    if len(sources) <= sources_per_call:
        return search(sources)
    parts = np.split(sources, range(sources_per_call, len(sources), sources_per_call))
    results = counting(in_parallel(search, parts), len(parts))
    total = next(results)
    for result in results:
        total += result
    return total


@kernel
def new_table(nodes: int, value: float) -> np.ndarray:
    """An (N, LANES) table whose rows start on cache lines, so that no vector has to be read from two of them."""
    room = np.full(nodes * LANES + CACHE_LINE_BYTES, value)
    first = (CACHE_LINE_BYTES - np.int64(room.ctypes.data) % CACHE_LINE_BYTES) // room.itemsize
    return room[first : first + nodes * LANES].reshape(nodes, LANES)


@kernel
def room_for_steps(entries: int) -> np.ndarray:
    """At worst each lane takes each link in a step of its own. The memory of unused rows is never touched."""
    return np.empty((LANES * entries + 1, 4), np.uint32)


@kernel
def group_nearby(starts: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The nodes that have a link out, ordered so that each run of `LANES` is made of few breadth-first balls."""
    return _group_in_balls(starts, targets, starts[:-1] == starts[1:], False)


@kernel
def group_closely(starts: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Like `group_nearby`, but a ball also grows against directions and through the nodes of earlier groups.

    That takes longer and gives closer groups, which pays in a search along lengths.
    """
    arcs = np.empty((len(targets), 2), np.uint32)
    for node in range(len(starts) - 1):
        for entry in range(starts[node], starts[node + 1]):
            arcs[entry, 0], arcs[entry, 1] = node, targets[entry]
    both_starts, both_targets = compress(arcs, len(starts) - 1, True)
    return _group_in_balls(both_starts, both_targets, starts[:-1] == starts[1:], True)


@kernel
def _group_in_balls(
    starts: np.ndarray, targets: np.ndarray, is_grouped: np.ndarray, through_grouped: bool
) -> np.ndarray:
    """Order the nodes not yet marked in `is_grouped`. If a ball cannot fill its group, the next one goes on."""
    nodes = len(starts) - 1
    grouped, num_grouped = np.empty(nodes, np.uint32), 0
    ball, ball_of = np.empty(LARGEST_BALL, np.uint32), np.full(nodes, -1, np.int32)
    for centre in range(nodes):
        if is_grouped[centre]:
            continue
        group_end = (num_grouped // LANES + 1) * LANES
        ball[0], ball_of[centre] = centre, centre
        head, tail = 0, 1
        while head < tail and num_grouped < group_end:
            node = ball[head]
            head += 1
            if not is_grouped[node]:
                is_grouped[node], grouped[num_grouped] = True, node
                num_grouped += 1
            for entry in range(starts[node], starts[node + 1]):
                if tail == LARGEST_BALL:
                    break
                other = targets[entry]
                if ball_of[other] != centre and (through_grouped or not is_grouped[other]):
                    ball[tail], ball_of[other] = other, centre
                    tail += 1
    return grouped[:num_grouped]
