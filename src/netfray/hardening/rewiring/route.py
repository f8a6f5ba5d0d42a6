"""A short list of legal swaps that leads from one wiring to another with the same degrees.

Only the difference between the two is touched, but for a rare detour. A swap gives up two surplus edges and makes at
least one missing edge, and two if it can.
"""

import numpy as np

from netfray.compute import borrowing_kernel, inlined, kernel
from netfray.hardening.rewiring.options import random_swaps
from netfray.hardening.rewiring.wiring import (
    NO_STUB,
    NO_SWAPS,
    Wiring,
    find_stub,
    is_head,
    record_swap,
    try_swap,
)
from netfray.networks.pair_set import has_pair, pair_key, pair_set

SINGLES_SHARE = 0.02  # of the missing arcs are made singly before the next look for doubles
MOST_TRIES = 200  # pairs of surplus edges for one missing edge in one sweep, of which two hubs have very many
DETOURS, LONGEST_DETOUR = 200, 3  # so many may fail in a row, each of so many random swaps


def swaps_between(start: Wiring, goal: Wiring, rng: np.random.Generator) -> np.ndarray:
    """If all detours fail, which takes pinned links or a rigid network, the list ends as near the goal as it came."""
    wiring, goal_arcs = start.copy(), goal.arc_keys
    wanted = pair_set(goal_arcs)
    swaps = [_direct_swaps(wiring, goal_arcs, wanted, rng)]
    missing, failures = _missing_arcs(wiring, goal_arcs), 0
    while len(missing) and failures < DETOURS:
        detour = random_swaps(wiring, 1 + failures % LONGEST_DETOUR, rng, near=missing)
        trial = wiring.after(detour)
        onward = _direct_swaps(trial, goal_arcs, wanted, rng)
        failures += 1
        if len(_missing_arcs(trial, goal_arcs)) < len(missing):
            wiring, missing, failures = trial, _missing_arcs(trial, goal_arcs), 0
            swaps += [detour, onward]
    return np.concatenate(swaps)


def _missing_arcs(wiring: Wiring, goal_arcs: np.ndarray) -> np.ndarray:
    keys = np.setdiff1d(goal_arcs, wiring.arc_keys, assume_unique=True)
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


def _direct_swaps(wiring: Wiring, goal_arcs: np.ndarray, wanted: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Make swaps that bring the goal nearer, until there are no more.

    Doubles, which make two missing edges, come first. The others come a few at a time, as each may allow a double.
    """
    made = [NO_SWAPS]
    while True:
        missing = rng.permutation(_missing_arcs(wiring, goal_arcs))
        doubles = _sweep(wiring, wanted, missing, len(missing), only_doubles=True)
        singles = _sweep(wiring, wanted, missing, 1 + int(SINGLES_SHARE * len(missing)), only_doubles=False)
        if not len(doubles) + len(singles):
            return np.concatenate(made)
        made += [doubles, singles]


@kernel
def _sweep(wiring: Wiring, wanted: np.ndarray, missing: np.ndarray, most: int, only_doubles: bool) -> np.ndarray:
    swaps, made = np.empty((most, 4), np.int64), 0
    for row in range(len(missing)):
        tail, head = missing[row, 0], missing[row, 1]
        if made < most and find_stub(wiring, tail, head) == NO_STUB:
            first, second = _make_edge(wiring, wanted, tail, head, only_doubles)
            if first != NO_STUB:
                record_swap(wiring, first, second, swaps, made)
                made += 1
    return swaps[:made]


@borrowing_kernel
def _make_edge(wiring: Wiring, wanted: np.ndarray, tail: int, head: int, only_doubles: bool) -> tuple[int, int]:
    """Swap a surplus edge from `tail` with one to `head`. Returns the two stubs, or NO_STUB twice."""
    tries = 0
    for first in range(np.int64(wiring.starts[tail]), wiring.starts[tail + 1]):
        if tries >= MOST_TRIES or not _is_surplus(wiring, wanted, first):
            continue
        for stub in range(wiring.starts[head], wiring.starts[head + 1]):
            second = wiring.partners[stub]
            if not _is_surplus(wiring, wanted, second):
                continue
            tries += 1
            is_double = has_pair(wanted, pair_key(wiring.owners[second], wiring.neighbours[first], True))
            if (is_double or not only_doubles) and try_swap(wiring, first, second):
                return first, second
    return NO_STUB, NO_STUB


@inlined
def _is_surplus(wiring: Wiring, wanted: np.ndarray, stub: int) -> bool:
    """Whether the stub is the tail of an arc that the goal does not have."""
    return not is_head(wiring, stub) and not has_pair(
        wanted, pair_key(wiring.owners[stub], wiring.neighbours[stub], True)
    )
