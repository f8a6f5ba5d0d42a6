"""SplitMix64, a random generator for kernels. Unlike a NumPy generator, it costs nothing to seed.

Its state is one 64-bit integer, at first the seed. Each function takes the state and returns the next one.
"""

import numpy as np

from netfray.compute import Word, kernel

# The generator's published constants.
INCREMENT = np.uint64(0x9E3779B97F4A7C15)
FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)


@kernel
def random_bits(state: Word) -> tuple[Word, Word]:
    """The next state, and 64 random bits."""
    state = np.uint64(state) + INCREMENT
    bits = (state ^ state >> np.uint64(30)) * FIRST_MULTIPLIER
    bits = (bits ^ bits >> np.uint64(27)) * SECOND_MULTIPLIER
    return state, bits ^ bits >> np.uint64(31)


@kernel
def random_fraction(state: Word) -> tuple[Word, float]:
    """The next state, and a random number from 0 up to 1."""
    state, bits = random_bits(state)
    return state, (bits >> np.uint64(11)) * 2.0**-53  # a float holds 53 bits


@kernel
def random_below(limit: int, state: Word) -> tuple[Word, int]:
    """The next state, and a random integer from 0 to `limit` - 1."""
    state, fraction = random_fraction(state)
    return state, int(fraction * limit)
