"""What a swap costs an attacker who removes links in order to split the network.

Such an attack splits the nodes into ever smaller clusters. To split them in the same way after a swap, the attacker
must cut each new link when its ends are parted, and that extra step leaves the objective at its value of that moment.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import borrowing_kernel
from netfray.keynodes.problem import Problem
from netfray.keynodes.splits import NO_PARENT


class Cuts(NamedTuple):
    """Each field has a row per run. The steps are those of the subdivided network; see `Problem.of_links`."""

    parents: np.ndarray  # for each step, as in `Splits`
    values: np.ndarray  # for each step, the objective before it
    steps_of_nodes: np.ndarray

    @classmethod
    def of(cls, problem: Problem, link_orders: np.ndarray) -> "Cuts":
        orders = [problem.completed(order) for order in link_orders]
        nodes = problem.network.num_nodes
        return cls(
            np.array([problem.splits(order).parents for order in orders]),
            np.array([np.pad(problem.curve(order), (0, nodes)) for order in orders]),
            np.argsort(orders, axis=1)[:, -nodes:].copy(),
        )


NO_CUTS = Cuts(np.empty((0, 0), np.int32), np.empty((0, 0)), np.empty((0, 0), np.int64))


@borrowing_kernel
def cost_of_cutting(cuts: Cuts, run: int, node: int, other: int) -> float:
    """The objective at the step that parts two nodes, which is their lowest common ancestor."""
    step, other_step = cuts.steps_of_nodes[run, node], cuts.steps_of_nodes[run, other]
    while step != other_step:
        step, other_step = min(step, other_step), np.int64(cuts.parents[run, max(step, other_step)])
        if other_step == NO_PARENT:
            return cuts.values[run, 0]
    return cuts.values[run, step]
