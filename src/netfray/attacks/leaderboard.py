"""Finding the highest of many scores, of which only a few change at a time.

The items are cut into about √N blocks of about √N. Each block remembers its highest score, and how many of its scores
tied for the top when it was last asked. A step of an attack so looks at the blocks, and not at all N scores.
"""

from copy import deepcopy
from math import isqrt
from typing import Self

import numpy as np

from netfray.compute import inlined, kernel

# The rows of a leaderboard's `blocks`. COUNT scores of a block are at least LOWEST_COUNTED, and the others at most
# HIGHEST_OMITTED. The count therefore holds for every threshold between those two.
HIGHEST, COUNT, LOWEST_COUNTED, HIGHEST_OMITTED = range(4)


class Leaderboard:
    """A score for each of the items 0..N-1."""

    def __init__(self, scores: np.ndarray) -> None:
        self.scores, self._width = scores.astype(float), 1 + isqrt(len(scores))
        firsts = np.arange(0, len(scores), self._width)
        self._blocks = np.full((4, len(firsts)), -np.inf)
        self._blocks[HIGHEST] = np.maximum.reduceat(self.scores, firsts)

    def copy(self) -> Self:
        return deepcopy(self)

    def update(self, items: np.ndarray, scores: np.ndarray | float) -> None:
        self.scores[items] = scores
        _refresh_blocks(self.scores, self._blocks, self._width, items.astype(np.int64, copy=False))

    def highest(self) -> float:
        """The highest score, and at least 0."""
        return _highest(self._blocks)

    def count_from(self, threshold: float) -> int:
        """How many scores are at least `threshold`."""
        return _count_from(self.scores, self._blocks, self._width, threshold)

    def items_from(self, threshold: float, skip: int = 0, most: int | None = None) -> np.ndarray:
        """The items whose scores are at least `threshold`, in rising order, without the first `skip` of them."""
        items = np.empty(self.count_from(threshold) if most is None else most, np.int64)
        return items[: _list_from(self.scores, self._blocks, self._width, threshold, skip, items)]


@kernel
def _refresh_blocks(scores: np.ndarray, blocks: np.ndarray, width: int, changed: np.ndarray) -> None:
    for item in changed:
        blocks[HIGHEST, item // width] = np.nan  # so that each block is scanned only once
    for item in changed:
        block = item // width
        if np.isnan(blocks[HIGHEST, block]):
            highest = -np.inf
            for score in scores[block * width : (block + 1) * width]:
                highest = max(highest, score)
            blocks[HIGHEST, block], blocks[LOWEST_COUNTED, block] = highest, -np.inf


@kernel
def _highest(blocks: np.ndarray) -> float:
    highest = 0.0
    for block in range(blocks.shape[1]):
        highest = max(highest, blocks[HIGHEST, block])
    return highest


@inlined
def _count_in_block(scores: np.ndarray, blocks: np.ndarray, width: int, block: int, threshold: float) -> int:
    """How many of a block's scores are at least `threshold`. They are counted anew only if the last count fails."""
    if not blocks[HIGHEST_OMITTED, block] < threshold <= blocks[LOWEST_COUNTED, block]:
        count, lowest_counted, highest_omitted = 0, np.inf, -np.inf
        for item in range(block * width, min((block + 1) * width, len(scores))):
            if scores[item] >= threshold:
                count, lowest_counted = count + 1, min(lowest_counted, scores[item])
            else:
                highest_omitted = max(highest_omitted, scores[item])
        blocks[COUNT, block] = count
        blocks[LOWEST_COUNTED, block], blocks[HIGHEST_OMITTED, block] = lowest_counted, highest_omitted
    return int(blocks[COUNT, block])


@kernel
def _count_from(scores: np.ndarray, blocks: np.ndarray, width: int, threshold: float) -> int:
    count = 0
    for block in range(blocks.shape[1]):
        if blocks[HIGHEST, block] >= threshold:
            count += _count_in_block(scores, blocks, width, block, threshold)
    return count


@kernel
def _list_from(
    scores: np.ndarray, blocks: np.ndarray, width: int, threshold: float, skip: int, items: np.ndarray
) -> int:
    """Fill `items`, and return how many were found. The count starts below zero, and whole blocks are skipped."""
    found, most = -skip, len(items)
    for block in range(blocks.shape[1]):
        if found == most:
            break
        if blocks[HIGHEST, block] < threshold:
            continue
        count = _count_in_block(scores, blocks, width, block, threshold)
        if found + count <= 0:
            found += count
            continue
        for item in range(block * width, min((block + 1) * width, len(scores))):
            if scores[item] >= threshold and found < most:
                if found >= 0:
                    items[found] = item
                found += 1
    return max(0, found)
