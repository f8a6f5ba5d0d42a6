"""A grid as arrays, and its DC power flow when some lines are lost.

The flow on a line is its susceptance times the difference of the voltage angles at its ends, less its phase shift.
"""

from typing import NamedTuple

import numpy as np

from netfray.cascades.power.elimination import Pattern, factorise, solve
from netfray.compute import kernel
from netfray.networks.union_find import find_root, singletons

# Each pass of `power_flow` gains as many digits as the first did, so a few are enough unless that gained none.
MOST_PASSES = 6
# The power that may go missing at all buses together, as a share of `Grid.negligible`.
IMBALANCE_SHARE = 0.05


class Lines(NamedTuple):
    ends: np.ndarray  # (L, 2) unsigned buses; a flow is positive from the first to the second
    susceptances: np.ndarray
    shifts: np.ndarray  # the angle that a phase shifter takes off


class Dispatch(NamedTuple):
    """For each bus: what it draws, what it generates in the intact grid, and the most that it can generate."""

    demand: np.ndarray
    output: np.ndarray
    most_output: np.ndarray


class Grid(NamedTuple):
    """The buses are numbered in the order of their elimination."""

    lines: Lines
    dispatch: Dispatch
    pattern: Pattern
    negligible: float  # a difference between two flows that rounding can explain


@kernel
def islands(ends: np.ndarray, is_live: np.ndarray, buses: int) -> np.ndarray:
    """For each bus, the number of its island, from 0."""
    parents = singletons(buses)
    for line in range(len(ends)):
        if is_live[line]:
            first, second = find_root(parents, ends[line, 0]), find_root(parents, ends[line, 1])
            parents[min(first, second)] = max(first, second)
    island_of, count = np.empty(buses, np.uint32), 0
    for bus in range(buses - 1, -1, -1):  # a bus's parent comes after it
        if parents[bus] == bus:
            island_of[bus] = count
            count += 1
        else:
            island_of[bus] = island_of[parents[bus]]
    return island_of


@kernel
def balance(dispatch: Dispatch, island_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What each bus generates, and what it is given, when each island serves as much of its demand as it can.

    With too much generation, all generators are scaled down. With too little, each adds the same share of its reserve.
    If that is not enough, all demand is scaled down.
    """
    demand, output, most_output = dispatch
    count = island_of.max() + 1
    total_demand, total_output, total_most = np.zeros(count), np.zeros(count), np.zeros(count)
    for bus, island in enumerate(island_of):
        total_demand[island] += demand[bus]
        total_output[island] += output[bus]
        total_most[island] += most_output[bus]
    output_kept, reserve_used, demand_met = np.ones(count), np.zeros(count), np.ones(count)
    for island in range(count):
        shortfall = total_demand[island] - total_output[island]
        if shortfall < 0:
            output_kept[island] = total_demand[island] / total_output[island]
        elif total_demand[island] > total_most[island]:
            reserve_used[island], demand_met[island] = 1.0, total_most[island] / total_demand[island]
        elif shortfall > 0:
            reserve_used[island] = shortfall / (total_most[island] - total_output[island])
    generated, given = np.empty(len(demand)), np.empty(len(demand))
    for bus, island in enumerate(island_of):
        generated[bus] = output_kept[island] * output[bus] + reserve_used[island] * (most_output[bus] - output[bus])
        given[bus] = demand_met[island] * demand[bus]
    return generated, given


@kernel
def power_flow(grid: Grid, is_live: np.ndarray) -> tuple[np.ndarray, bool]:
    """The flow on each line, and whether the equations could be solved.

    The flows start as what the phase shifters alone drive. Each pass then routes the power that is still left over
    at each bus. The first pass is nearly always the last, but reactances many digits apart cost it its accuracy.
    """
    ends, susceptances, _ = grid.lines
    island_of = islands(ends, is_live, len(grid.dispatch.demand))
    generated, given = balance(grid.dispatch, island_of)
    flows = _shifter_flows(grid, is_live, island_of)
    factors = factorise(grid.pattern, susceptances, is_live)
    for _ in range(MOST_PASSES):
        values, total = _imbalances(ends, flows, generated, given)
        if total <= IMBALANCE_SHARE * grid.negligible:
            return flows, True
        solve(grid.pattern, factors, values)
        for line in range(len(flows)):
            driven = susceptances[line] * (values[ends[line, 0]] - values[ends[line, 1]])
            flows[line] += driven if is_live[line] else 0.0
    return flows, False


@kernel
def trip_lines(grid: Grid, thresholds: np.ndarray, is_live: np.ndarray, rounds: int) -> tuple[bool, bool]:
    """Follow a cascade in `is_live` for at most so many rounds. Return whether it has ended, and was always solved."""
    for _ in range(rounds):
        flows, is_solved = power_flow(grid, is_live)
        has_ended = True
        for line in range(len(flows)):
            if abs(flows[line]) > thresholds[line]:
                is_live[line] = has_ended = False
        if has_ended or not is_solved:
            return has_ended, is_solved
    return False, True


@kernel
def _shifter_flows(grid: Grid, is_live: np.ndarray, island_of: np.ndarray) -> np.ndarray:
    """The flows if all angles were equal. An island without any supply is dark, and its shifters drive nothing."""
    ends, susceptances, shifts = grid.lines
    has_supply = np.zeros(len(island_of), np.bool_)
    for bus, island in enumerate(island_of):
        has_supply[island] |= grid.dispatch.most_output[bus] > 0
    flows = np.zeros(len(ends))
    for line in range(len(ends)):
        if shifts[line] != 0 and is_live[line] and has_supply[island_of[ends[line, 0]]]:
            flows[line] = -susceptances[line] * shifts[line]
    return flows


@kernel
def _imbalances(
    ends: np.ndarray, flows: np.ndarray, generated: np.ndarray, given: np.ndarray
) -> tuple[np.ndarray, float]:
    """The power that enters each bus and does not leave it, and the sum of its absolute values."""
    imbalances = np.empty(len(generated))
    for bus in range(len(generated)):
        imbalances[bus] = generated[bus] - given[bus]
    for line in range(len(flows)):
        imbalances[ends[line, 0]] -= flows[line]
        imbalances[ends[line, 1]] += flows[line]
    total = 0.0
    for imbalance in imbalances:
        total += abs(imbalance)
    return imbalances, total
