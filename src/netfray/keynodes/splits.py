"""How each removal of an order splits its component."""

from typing import NamedTuple

import numpy as np

from netfray.compute import kernel
from netfray.networks.adjacency import Adjacency
from netfray.networks.union_find import find_root

NO_PARENT = -1


class Splits(NamedTuple):
    """Each field has an entry per step of the order.

    The steps form a forest: a step's children are the first removals in the pieces that it leaves.
    """

    parents: np.ndarray
    sizes: np.ndarray  # of the component that the step splits
    parted_pairs: np.ndarray

    @classmethod
    def along(cls, neighbours: Adjacency, sizes: np.ndarray, order: np.ndarray) -> "Splits":
        """`order` holds all nodes, and `sizes` says how much each counts in its component."""
        return cls(*split_forest(*neighbours, sizes, order.astype(np.uint32, copy=False)))

    def pairs_left(self) -> np.ndarray:
        """The connected pairs before each step."""
        return self.parted_pairs[::-1].cumsum()[::-1]

    def largest_left(self) -> np.ndarray:
        """The size of the largest component before each step."""
        return np.maximum.accumulate(self.sizes[::-1])[::-1]


@kernel
def split_forest(
    starts: np.ndarray, targets: np.ndarray, node_sizes: np.ndarray, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Put the nodes back from the last step on. The root of a component is always its earliest step."""
    steps = len(order)
    step_of, above = np.full(steps, -1, np.int32), np.arange(steps, dtype=np.int32)
    parents, sizes = np.full(steps, NO_PARENT, np.int32), node_sizes[order]
    parted_pairs = np.zeros(steps, np.int64)
    for step in range(steps - 1, -1, -1):
        node = order[step]
        for entry in range(starts[node], starts[node + 1]):
            later_step = step_of[targets[entry]]
            if later_step < 0:
                continue
            root = find_root(above, later_step)
            if root != step:
                above[root] = parents[root] = step
                parted_pairs[step] += sizes[step] * sizes[root]
                sizes[step] += sizes[root]
        step_of[node] = step
    return parents, sizes, parted_pairs
