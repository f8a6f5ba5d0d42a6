"""A set of pairs of nodes, for kernels: a hash table with linear probing.

Numba's own set is several times slower where items come and go all the time. Here a removal leaves no marker behind:
between a pair's home slot and the slot that holds it, no slot is ever empty.
"""

import numpy as np

from netfray.compute import Word, inlined, kernel
from netfray.networks.splitmix import INCREMENT

EMPTY = -1
SLOTS_PER_PAIR = 4  # at least; a search then mostly ends at its first slot


@inlined
def pair_key(tail: int, head: int, directed: bool) -> Word:
    """What `records.pair_keys` gives for one pair."""
    if not directed:
        tail, head = min(tail, head), max(tail, head)
    return np.int64(tail) << 32 | np.int64(head)


def pair_set(keys: np.ndarray) -> np.ndarray:
    """The slots of a set that holds these keys. It does not grow, so remove a key for each one that you add."""
    slots = np.full(1 << (SLOTS_PER_PAIR * len(keys)).bit_length(), EMPTY)
    _add_all(slots, keys)
    return slots


@kernel
def _add_all(slots: np.ndarray, keys: np.ndarray) -> None:
    for key in keys:
        slots[_slot_of(slots, key)] = key


@inlined
def _home_slot(slots: np.ndarray, key: int) -> Word:
    """Fibonacci hashing. The first step folds the tail into the low bits, so that it stirs the whole product."""
    bits = np.uint64(key ^ key >> 29) * INCREMENT
    return np.int64(bits >> np.uint64(32)) & (len(slots) - 1)


@inlined
def _slot_of(slots: np.ndarray, key: int) -> int:
    """The slot that holds the key, or the empty one where it belongs."""
    slot = _home_slot(slots, key)
    while slots[slot] != key and slots[slot] != EMPTY:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def has_pair(slots: np.ndarray, key: int) -> bool:
    return slots[_slot_of(slots, key)] == key


@kernel
def replace_pair(slots: np.ndarray, old_key: int, new_key: int) -> None:
    """Remove a key that is in the set, and add one that is not."""
    mask = len(slots) - 1
    gap = _slot_of(slots, old_key)
    slot = (gap + 1) & mask
    while slots[slot] != EMPTY:
        # A key moves back into the gap if the gap lies between its home and its slot.
        if (slot - _home_slot(slots, slots[slot])) & mask >= (slot - gap) & mask:
            slots[gap] = slots[slot]
            gap = slot
        slot = (slot + 1) & mask
    slots[gap] = EMPTY
    slots[_slot_of(slots, new_key)] = new_key
