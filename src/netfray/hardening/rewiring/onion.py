"""A cheap start for a free search: random swaps that favour links between nodes of like degree.

That gives the onion-like networks that stand up best to attacks on hubs (Schneider et al., PNAS 2011).
"""

import numpy as np

from netfray.compute import Word, borrowing_kernel, stop_if_abandoned
from netfray.hardening.rewiring.contests import CALL_WORK
from netfray.hardening.rewiring.wiring import Wiring, nodes_of, tail_of, try_swap
from netfray.networks.splitmix import random_below, random_fraction

# From wholly random to strictly layered. Which is best depends on the degrees and the attack.
TEMPERATURES = (np.inf, 1.0, 0.5, 0.25, 0.12, 0.06)
ATTEMPT_WORK = 10  # besides that of trying the swap


def layered(start: Wiring, temperature: float, work: float, state: Word) -> Wiring:
    wiring, stubs = start.copy(), start.movable_stubs
    layers = np.log(np.maximum(np.diff(start.starts), 1))
    while wiring.work[0] < work:
        stop_if_abandoned()
        limit = min(wiring.work[0] + CALL_WORK, work)
        state = _metropolis(wiring, stubs, layers, temperature, limit, np.uint64(state))
    return wiring


@borrowing_kernel
def _metropolis(
    wiring: Wiring, stubs: np.ndarray, layers: np.ndarray, temperature: float, work: float, state: Word
) -> Word:
    """The energy of an edge is the distance between the layers of its ends."""
    while wiring.work[0] < work:
        wiring.work[0] += ATTEMPT_WORK
        state, first = random_below(len(stubs), state)
        state, second = random_below(len(stubs), state)
        first, second = tail_of(wiring, stubs[first]), tail_of(wiring, stubs[second])
        a, b, c, d = nodes_of(wiring, first, second)
        old_energy = abs(layers[a] - layers[b]) + abs(layers[c] - layers[d])
        new_energy = abs(layers[a] - layers[d]) + abs(layers[c] - layers[b])
        state, chance = random_fraction(state)
        if chance < np.exp((old_energy - new_energy) / temperature):
            try_swap(wiring, first, second)
    return state
