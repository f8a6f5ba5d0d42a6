"""Which swaps are legal, and why there may be none."""

import numpy as np

from netfray.compute import kernel
from netfray.errors import InputError, option
from netfray.hardening.rewiring.wiring import NO_SWAPS, Wiring, can_swap, is_legal, nodes_of
from netfray.networks.network import Network

MOST_PAIRS = 25_000_000  # of edges that are tried, which are all of them up to 5,000 edges


def legal_swaps(wiring: Wiring, rng: np.random.Generator, most: int) -> np.ndarray:
    """Up to `most` legal swaps, each once."""
    return _scan(wiring, rng, most)[0]


def random_swaps(wiring: Wiring, count: int, rng: np.random.Generator, near: np.ndarray | None = None) -> np.ndarray:
    """Swaps that can be made one after another. Each moves an edge at one of the nodes `near`, if it can."""
    swaps = NO_SWAPS
    for _ in range(count):
        swaps = np.concatenate([swaps, _scan(wiring.after(swaps), rng, 1, near)[0]])
    return swaps


def require_a_swap(net: Network, wiring: Wiring, rng: np.random.Generator) -> None:
    swaps, can_split = _scan(wiring, rng, most=1)
    if len(swaps):
        return
    movable = len(wiring.movable_stubs) // 2
    if net.num_edges < 2:
        reason = "a swap takes two links, and the network has fewer"
    elif movable < 2:
        reason = "a swap takes two links, and fewer are free to move"
    elif can_split:
        reason = "each one would split a component"
    else:
        reason = "each one would make a self-loop or a link that is there already"
    if movable < net.num_edges:
        reason += f"; the links in {option('pinned')} and parallel links never move"
    raise InputError(f"no swap is possible: {reason}")


def _scan(
    wiring: Wiring, rng: np.random.Generator, most: int, near: np.ndarray | None = None
) -> tuple[np.ndarray, bool]:
    """One stub stands for each edge: its tail or, without directions, either end."""
    stubs = rng.permutation(wiring.movable_stubs)
    is_head, is_first_end = wiring.heads[stubs], stubs < wiring.partners[stubs]
    stubs = stubs[~is_head if is_head.any() else is_first_end]
    if near is not None:
        is_near = np.isin(wiring.owners[stubs], near) | np.isin(wiring.neighbours[stubs], near)
        stubs = np.roll(stubs, -is_near.argmax())
    return _legal_pairs(wiring, stubs, 1 + MOST_PAIRS // max(1, len(stubs)), most)


@kernel
def _legal_pairs(wiring: Wiring, stubs: np.ndarray, firsts: int, most: int) -> tuple[np.ndarray, bool]:
    """Swaps of one of the first so many edges with a later one, and whether another would split a component."""
    swaps, found, can_split = np.empty((most, 4), np.int64), 0, False
    for index, first in enumerate(stubs[:firsts]):
        for stub in stubs[index + 1 :]:
            for second in (stub, wiring.partners[stub]):
                if not can_swap(wiring, first, second):
                    continue
                if not is_legal(wiring, first, second):
                    can_split = True
                    continue
                swaps[found, 0], swaps[found, 1], swaps[found, 2], swaps[found, 3] = nodes_of(wiring, first, second)
                found += 1
                if found == most:
                    return swaps, can_split
    return swaps[:found], can_split
