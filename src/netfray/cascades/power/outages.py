"""The flows after each single line outage, from one factorisation of the intact grid.

Losing a line on a loop is the same as keeping it, and sending so much power from one of its ends to the other that the
line carries exactly that. The changes that follow on the other lines are its outage distribution factors. Losing a
bridge is the same as keeping it, and balancing each of its two sides alone, so that it carries nothing.
"""

from typing import NamedTuple

import numpy as np

from netfray.cascades.power.elimination import Factors, factorise, solve_many
from netfray.cascades.power.grid import IMBALANCE_SHARE, Grid, balance, islands
from netfray.compute import inlined, kernel
from netfray.networks.adjacency import Adjacency
from netfray.networks.cuts import bridges_of, depth_first_forest, roots_of, subtree_sums
from netfray.networks.labels import places_in

# The outages that are solved together. Of 8 to 64, this was quickest on MATPOWER's cases with 1,000 to 3,000 buses.
BLOCK = 32


class Intact(NamedTuple):
    """What all outages share. Losing line i cuts off the buses `preorder[cut_off[i, 0]:cut_off[i, 1]]`, if any."""

    factors: Factors
    flows: np.ndarray
    island_of: np.ndarray
    injections: np.ndarray
    preorder: np.ndarray
    cut_off: np.ndarray
    darkens_a_shifter: np.ndarray  # per line. The shifter then stops driving its flow, which no injection can mimic.


def prepare(grid: Grid, flows: np.ndarray) -> Intact:
    """`flows` are those of the intact grid."""
    ends, buses, is_live = grid.lines.ends, len(grid.dispatch.demand), np.ones(len(flows), bool)
    forest = depth_first_forest(*Adjacency.from_arcs(ends, buses, both_ways=True), np.ones(buses, bool))
    bridges, tops = bridges_of(forest, ends)

    def count_on_both_sides(counts: np.ndarray) -> np.ndarray:
        under = subtree_sums(forest, counts.astype(np.int64))
        return np.array([under[tops], under[roots_of(forest)[tops]] - under[tops]])

    sizes = count_on_both_sides(np.ones(buses))[0]
    generators = count_on_both_sides(grid.dispatch.most_output > 0)
    shifters = count_on_both_sides(np.bincount(ends[grid.lines.shifts != 0, 0], minlength=buses))
    cut_off, darkens_a_shifter = np.zeros((len(ends), 2), np.int64), np.zeros(len(ends), bool)
    first = places_in(forest.preorder)[tops]
    cut_off[bridges] = np.column_stack([first, first + sizes])
    darkens_a_shifter[bridges] = ((generators == 0) & (shifters > 0)).any(axis=0)

    island_of = islands(ends, is_live, buses)
    generated, given = balance(grid.dispatch, island_of)
    factors = factorise(grid.pattern, grid.lines.susceptances, is_live)
    return Intact(factors, flows, island_of, generated - given, forest.preorder, cut_off, darkens_a_shifter)


@kernel
def flows_after(grid: Grid, intact: Intact, outages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (L, outages) flows after the loss of each of these lines alone, and a flag for each column that is right.

    A column is wrong, for one, if the lost line's reactance is many digits below that of the way around it.
    """
    ends, susceptances, _ = grid.lines
    angles = np.zeros((len(intact.injections), len(outages)))
    imbalances = np.zeros(angles.shape)
    for column, line in enumerate(outages):
        if _is_bridge(intact, line):
            generated, given = balance(grid.dispatch, _islands_without(intact, line))
            for bus in range(len(given)):
                angles[bus, column] = imbalances[bus, column] = generated[bus] - given[bus] - intact.injections[bus]
        else:
            angles[ends[line, 0], column], angles[ends[line, 1], column] = 1.0, -1.0
    solve_many(grid.pattern, intact.factors, angles)

    scales = np.ones(len(outages))
    for column, line in enumerate(outages):
        if not _is_bridge(intact, line):
            own_share = susceptances[line] * (angles[ends[line, 0], column] - angles[ends[line, 1], column])
            scales[column] = intact.flows[line] / (1 - own_share)

    flows = np.empty((len(ends), len(outages)))
    for line in range(len(ends)):
        source, target, susceptance, flow = ends[line, 0], ends[line, 1], susceptances[line], intact.flows[line]
        for column in range(len(outages)):
            change = scales[column] * susceptance * (angles[source, column] - angles[target, column])
            flows[line, column] = 0.0 if outages[column] == line else flow + change
    return flows, _is_right(grid, intact, outages, flows, imbalances)


@inlined
def _is_bridge(intact: Intact, line: int) -> bool:
    return intact.cut_off[line, 0] < intact.cut_off[line, 1]


@kernel
def _islands_without(intact: Intact, bridge: int) -> np.ndarray:
    island_of = intact.island_of.copy()
    new_island = island_of.max() + 1
    for place in range(intact.cut_off[bridge, 0], intact.cut_off[bridge, 1]):
        island_of[intact.preorder[place]] = new_island
    return island_of


@kernel
def _is_right(grid: Grid, intact: Intact, outages: np.ndarray, flows: np.ndarray, imbalances: np.ndarray) -> np.ndarray:
    """Flows that follow from angles are right if each bus balances. `imbalances` holds the changes of injection."""
    for line in range(len(flows)):
        source, target, flow = grid.lines.ends[line, 0], grid.lines.ends[line, 1], intact.flows[line]
        for column in range(len(outages)):
            imbalances[source, column] -= flows[line, column] - flow
        for column in range(len(outages)):
            imbalances[target, column] += flows[line, column] - flow
    totals = np.zeros(len(outages))
    for bus in range(len(imbalances)):
        for column in range(len(outages)):
            totals[column] += abs(imbalances[bus, column])
    is_right = np.empty(len(outages), np.bool_)
    for column, line in enumerate(outages):
        is_right[column] = totals[column] <= IMBALANCE_SHARE * grid.negligible and not intact.darkens_a_shifter[line]
    return is_right
