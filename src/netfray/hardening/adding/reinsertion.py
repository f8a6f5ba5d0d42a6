"""The attacker's quickest answer to a link that comes or goes: it removes its ends sooner or later than before."""

import numpy as np

from netfray.compute import kernel
from netfray.hardening.adding.merge_trees import LARGEST, Target, merge_tree, step_cost
from netfray.networks.adjacency import Adjacency


@kernel
def reinsert(target: Target, orders: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """In each order, move each of the nodes in turn to its best step.

    Returns each order's sum of the objective after each removal.
    """
    areas = np.zeros(len(orders))
    tree = merge_tree(target, orders[0])
    # A step's cost is the objective before it. The first state and the last are the same in all orders.
    shift = tree.curve[target.steps] - tree.curve[0]
    for run in range(len(orders)):
        for node in nodes:
            areas[run] = _move_to_best_step(target, orders[run], node)
        if not len(nodes):
            tree = merge_tree(target, orders[run])
            for step in range(target.steps):
                areas[run] += step_cost(target, tree, step)
        areas[run] += shift
    return areas


@kernel
def areas_without(target: Target, order: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """For each of the (K, 2) edges, what `reinsert` gives for its ends in the network without that edge."""
    starts, targets = target.neighbours
    areas = np.empty(len(edges))
    for edge in range(len(edges)):
        fewer, ends = targets.copy(), edges[edge]
        for end in range(2):
            for entry in range(starts[ends[end]], starts[ends[end] + 1]):
                if targets[entry] == ends[1 - end]:
                    fewer[entry] = ends[end]  # a loop joins nothing
        rest = Target(
            Adjacency(starts, fewer), target.sizes, target.demand, target.supply, target.objective, target.steps
        )
        areas[edge] = reinsert(rest, order.copy().reshape(1, -1), ends[ends < target.steps])[0]
    return areas


@kernel
def _move_to_best_step(target: Target, order: np.ndarray, node: int) -> float:
    """Until the node goes, the attack is as if it went last, and from then on as if it went first.

    So two merge trees judge all steps. Returns the area.
    """
    last = target.steps - 1
    step = 0
    while order[step] != node:
        step += 1
    _move(order, step, 0)
    without = merge_tree(target, order)
    _move(order, 0, last)
    with_node = merge_tree(target, order)

    # Going back from the last step, `area` is that of the other removals, and `holder` the node's component.
    area = 0.0
    for step in range(last):
        area += step_cost(target, with_node, step)
    best_step, least, holder = last, np.inf, last
    for step in range(last, -1, -1):
        if with_node.parents[holder] == step:
            holder = step
        own_cost = step_cost(target, with_node, holder if target.objective == LARGEST else step)
        if area + own_cost < least:
            best_step, least = step, area + own_cost
        if step:
            area += step_cost(target, without, step) - step_cost(target, with_node, step - 1)
    _move(order, last, best_step)
    return least


@kernel
def _move(order: np.ndarray, old_step: int, new_step: int) -> None:
    node = order[old_step]
    for step in range(old_step, new_step):
        order[step] = order[step + 1]
    for step in range(old_step, new_step, -1):
        order[step] = order[step - 1]
    order[new_step] = node
