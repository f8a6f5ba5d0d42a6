"""Numbering the nodes of a file whose labels are whole numbers.

On 10 million ends of a million nodes, this takes about half the time of Arrow's `dictionary_encode`.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from netfray.compute import in_parallel

# The size of a table of places. In a hash table that is so empty, at most one value in nine loses its slot.
TABLE_ENTRIES_PER_VALUE = 4
BLOCK_VALUES = 100_000  # the work on so many stays in the processor's cache

type Lookup = Callable[[np.ndarray], np.ndarray]


def rank_integers(columns: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values, sorted, and the place of each value among them. No value is negative."""
    highest = max(int(column.max(initial=0)) for column in columns)
    if highest < TABLE_ENTRIES_PER_VALUE * sum(map(len, columns)):
        distinct, look_up = _by_value(columns, highest)
    else:
        distinct, look_up = _by_hash(columns)
    blocks = (
        column[start : start + BLOCK_VALUES] for column in columns for start in range(0, len(column), BLOCK_VALUES)
    )
    return distinct, np.concatenate(list(in_parallel(look_up, blocks)))


def _by_value(columns: list[np.ndarray], highest: int) -> tuple[np.ndarray, Lookup]:
    """Small numbers index a table of their places."""
    is_used = np.zeros(highest + 1, bool)
    for column in columns:
        is_used[column] = True
    places = np.cumsum(is_used, dtype=np.int32) - 1
    return np.flatnonzero(is_used), places.__getitem__


def _by_hash(columns: list[np.ndarray]) -> tuple[np.ndarray, Lookup]:
    """A hash table holds the places of large numbers. Those that lose their slot to another are found by bisection."""
    values = np.concatenate(columns)
    values.sort()
    distinct = values[np.concatenate([[True], values[1:] != values[:-1]])]
    table = np.zeros(1 << (TABLE_ENTRIES_PER_VALUE * len(distinct)).bit_length(), np.int32)

    def slots(numbers: np.ndarray) -> np.ndarray:
        return pd.util.hash_array(numbers).view(np.int64) & (len(table) - 1)

    def look_up(numbers: np.ndarray) -> np.ndarray:
        places = table[slots(numbers)]
        collided = np.flatnonzero(distinct[places] != numbers)
        places[collided] = np.searchsorted(distinct, numbers[collided])
        return places

    table[slots(distinct)] = np.arange(len(distinct))
    return distinct, look_up
