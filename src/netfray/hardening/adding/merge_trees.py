"""The components that an attack passes through, as a tree.

State t is the network after t removals. Step t removes `order[t]` and stands for the component that holds it in
state t. That component exists in the states after its parent's step, up to its own.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import inlined, kernel
from netfray.keynodes.problem import Problem
from netfray.keynodes.splits import NO_PARENT, split_forest
from netfray.networks.adjacency import Adjacency

LARGEST, PAIRS, SERVED = range(3)
OBJECTIVE_CODES = {"largest_component": LARGEST, "pairs": PAIRS, "served": SERVED}


class Target(NamedTuple):
    """A `Problem` as kernels see it. In a problem about links, its nodes are the links and then the user's nodes."""

    neighbours: Adjacency
    sizes: np.ndarray
    demand: np.ndarray
    supply: np.ndarray
    objective: int
    steps: int  # the nodes that can be removed, which come first in an order

    @classmethod
    def of(cls, problem: Problem) -> "Target":
        demand = supply = np.empty(0)
        if problem.objective == "served":
            demand, supply = np.array(problem.demand, float), np.array(problem.supply, float)
        code = OBJECTIVE_CODES[problem.objective]
        return cls(problem.net.neighbours, problem.sizes, demand, supply, code, problem.removable)


class MergeTree(NamedTuple):
    """Each field has an entry per step. `demand` and `supply` are empty unless the objective is `served`."""

    parents: np.ndarray
    sizes: np.ndarray
    demand: np.ndarray
    supply: np.ndarray
    curve: np.ndarray  # the objective in each state, as nodes, pairs or demand; it ends with a 0 for the empty state


@kernel
def merge_tree(target: Target, order: np.ndarray) -> MergeTree:
    starts, targets = target.neighbours
    parents, sizes, parted_pairs = split_forest(starts, targets, target.sizes, order)
    served_steps = len(order) if target.objective == SERVED else 0
    demand, supply, served_by_children = np.zeros(served_steps), np.zeros(served_steps), np.zeros(served_steps)
    curve = np.zeros(len(order) + 1)
    for step in range(len(order) - 1, -1, -1):
        if target.objective == LARGEST:
            curve[step] = max(curve[step + 1], sizes[step])
        elif target.objective == PAIRS:
            curve[step] = curve[step + 1] + parted_pairs[step]
        else:
            demand[step] += target.demand[order[step]]
            supply[step] += target.supply[order[step]]
            served, parent = min(demand[step], supply[step]), parents[step]
            curve[step] = curve[step + 1] + served - served_by_children[step]
            if parent != NO_PARENT:
                demand[parent] += demand[step]
                supply[parent] += supply[step]
                served_by_children[parent] += served
    return MergeTree(parents, sizes, demand, supply, curve)


@inlined
def step_cost(target: Target, tree: MergeTree, step: int) -> float:
    """What a step adds to the area under the curve of an attacker who reorders its removals.

    For the largest component it always splits the largest, so each step pays the size of the component that it splits.
    """
    if target.objective == LARGEST:
        return float(tree.sizes[step])
    return tree.curve[step]
