"""Crossing two sets of removed nodes.

The nodes that both remove divide the network into regions. Each region can take either set's nodes, whatever the others
take, so the child gets the better solution of each.
"""

from typing import NamedTuple

import numpy as np

from netfray.keynodes.problem import Problem
from netfray.networks.adjacency import components_of

OUTSIDE = 0  # as the number of a node's component or region


class Parent(NamedTuple):
    """What one set leaves. Each array has an entry per node."""

    is_removed: np.ndarray
    component_size: np.ndarray  # 0 for a removed node
    is_in_largest: np.ndarray

    @classmethod
    def of(cls, problem: Problem, chosen: np.ndarray) -> "Parent":
        is_removed = _mask(problem, chosen)
        components = _number_components(problem, ~is_removed)
        sizes = np.bincount(components, problem.sizes * ~is_removed).astype(np.int64)
        return cls(is_removed, sizes[components], ~is_removed & (components == sizes.argmax()))


def cross_for_target(problem: Problem, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A set that meets a target size if both do, and costs no more than either."""
    in_first, in_second = _mask(problem, first), _mask(problem, second)
    regions = _number_components(problem, ~(in_first & in_second))
    takes_second = _extra_costs(problem, regions, in_first, in_second) <= 0
    return np.flatnonzero(np.where(takes_second[regions], in_second, in_first))


def cross_for_budget(
    problem: Problem, first: np.ndarray, second: np.ndarray, budget: float, harms: np.ndarray
) -> np.ndarray:
    """A set within the budget, as `first` is, that as a rule does less harm than either. `harms` go by component size.

    A giant component would make one region of nearly all. So the core that both sets leave in it divides regions too,
    and each of its other nodes is charged the harm of its last one.
    """
    one, other = Parent.of(problem, first), Parent.of(problem, second)
    harm_per_node = harms / np.maximum(1, np.arange(len(harms)))
    harm_in_one, harm_in_other = harm_per_node[one.component_size], harm_per_node[other.component_size]
    is_shared = one.is_removed & other.is_removed
    is_core = one.is_in_largest & other.is_in_largest
    largest = max(one.component_size.max(), other.component_size.max())
    if problem.sizes[is_core].sum() > largest / 2:
        harm_in_one[one.is_in_largest] = harm_in_other[other.is_in_largest] = harms[largest] - harms[largest - 1]
        is_shared |= is_core

    regions = _number_components(problem, ~is_shared)
    extra_harms = np.bincount(regions, (harm_in_other - harm_in_one) * problem.sizes)
    extra_costs = _extra_costs(problem, regions, one.is_removed, other.is_removed)
    takes_second = _switched(extra_harms, extra_costs, room=budget - problem.costs[first].sum())
    return np.flatnonzero(np.where(takes_second[regions], other.is_removed, one.is_removed))


def _switched(extra_harms: np.ndarray, extra_costs: np.ndarray, room: float) -> np.ndarray:
    """Each region starts with its cheaper solution. The money that is left buys the other where it gains the most."""
    is_switched = (extra_costs < 0) | ((extra_costs == 0) & (extra_harms <= 0))
    room -= extra_costs[is_switched].sum()
    upgrades = np.flatnonzero(extra_costs * extra_harms < 0)
    for region in upgrades[np.argsort(extra_harms[upgrades] / extra_costs[upgrades], kind="stable")]:
        if abs(extra_costs[region]) <= room:
            room -= abs(extra_costs[region])
            is_switched[region] = not is_switched[region]
    return is_switched


def _extra_costs(problem: Problem, regions: np.ndarray, in_first: np.ndarray, in_second: np.ndarray) -> np.ndarray:
    """What the second set costs more than the first, in each region."""
    return np.bincount(regions, np.where(in_second, problem.costs, 0) - np.where(in_first, problem.costs, 0))


def _mask(problem: Problem, chosen: np.ndarray) -> np.ndarray:
    is_chosen = np.zeros(problem.net.num_nodes, bool)
    is_chosen[chosen] = True
    return is_chosen


def _number_components(problem: Problem, is_present: np.ndarray) -> np.ndarray:
    """Each present node's component, from 1."""
    members, bounds = components_of(*problem.net.neighbours, is_present, np.arange(len(is_present), dtype=np.uint32))
    numbers = np.full(len(is_present), OUTSIDE)
    numbers[members] = np.repeat(np.arange(1, len(bounds)), np.diff(bounds))
    return numbers
