"""Kirchhoff's equations, solved by eliminating one bus after another.

Eliminating a bus replaces the star of its lines by a mesh among its neighbours (Kron reduction). That is the sparse
LDL' factorisation of the susceptance matrix, and in this form it has two merits. A lost line merely has the susceptance
0, so the order and the pattern of the intact grid serve for whatever is left of it. And the last bus of each island is
left with a star of exact zeros, so it becomes that island's reference bus without further ado.

Here a bus goes by its place in the order of elimination. A line of a star, real or from an earlier mesh, is a ray.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import inlined, kernel
from netfray.errors import InputError
from netfray.networks.adjacency import Adjacency, arc_of_entry
from netfray.networks.cuts import NO_PARENT
from netfray.networks.labels import places_in
from netfray.networks.records import pair_keys

# These allow a gigabyte while the pattern is found, and a few seconds for one power flow.
MAX_RAYS = 20_000_000
MAX_OPERATIONS = 4e9
# A bus with more than this many lines times the root of the number of buses is a hub, as in the AMD ordering.
HUB_FACTOR = 10


class Pattern(NamedTuple):
    """The stars that the elimination meets. All arrays are unsigned, which spares the checks for negative indices.

    The star of bus b has the rays `starts[b]` to `starts[b + 1]`, which lead to later buses, in rising order. The rays
    that lead to it from earlier buses are `arriving[arriving_starts[b]:arriving_starts[b + 1]]`.
    """

    starts: np.ndarray
    centres: np.ndarray  # per ray, the bus whose star it belongs to
    tips: np.ndarray  # per ray, the bus that it leads to
    arriving_starts: np.ndarray
    arriving: np.ndarray
    ray_of_line: np.ndarray

    @property
    def operations(self) -> float:
        """The steps that `factorise` takes: one for each pair of rays in a star."""
        sizes = np.diff(self.starts).astype(float)
        return float(sizes @ (sizes + 1)) / 2


class Factors(NamedTuple):
    shares: np.ndarray  # per ray, its part of its star's susceptance
    reactances: np.ndarray  # per bus, the reciprocal of its star's susceptance; 0 for a reference bus


def elimination_places(ends: np.ndarray, buses: int) -> np.ndarray:
    """For each bus its place in the order of minimum degree, which keeps the stars small.

    Hubs would make that search quadratic. They are left out of it, and come last.
    """
    is_hub = np.bincount(ends.ravel(), minlength=buses) > HUB_FACTOR * np.sqrt(buses)
    places = _minimum_degree_places(ends[~is_hub[ends].any(axis=1)], buses)
    return places_in(np.lexsort((places, is_hub)))


def _minimum_degree_places(ends: np.ndarray, buses: int) -> np.ndarray:
    from scipy.sparse import coo_array, diags_array
    from scipy.sparse.linalg import spilu

    lines = coo_array((np.ones(len(ends)), tuple(ends.T.astype(np.int32))), shape=(buses, buses))
    matrix = lines + lines.T + diags_array(np.full(buses, 2.0 * len(ends) + 1))
    # SciPy gives this order only with a factorisation. One that drops all but the diagonal costs next to nothing.
    options = {"SymmetricMode": True}
    return spilu(matrix.tocsc(), drop_tol=1, fill_factor=1, permc_spec="MMD_AT_PLUS_A", options=options).perm_c


def pattern_of(ends: np.ndarray, buses: int) -> Pattern:
    """The pattern for lines with these (L, 2) ends."""
    earlier_and_later = np.sort(ends, axis=1)
    rays = np.empty((min(MAX_RAYS, buses * (buses - 1) // 2) + buses, 2), np.uint32)  # unused rows are never touched
    rays = rays[: _list_rays(*Adjacency.from_arcs(earlier_and_later[:, ::-1], buses), rays)]
    _require_sparse(len(rays), MAX_RAYS, "entries")
    by_centre = arc_of_entry(rays, buses)
    pattern = Pattern(
        starts=Adjacency.from_arcs(rays, buses).starts,
        centres=rays[by_centre, 0],
        tips=rays[by_centre, 1],
        arriving_starts=np.searchsorted(rays[:, 1], np.arange(buses + 1)).astype(np.uint32),
        arriving=places_in(by_centre).astype(np.uint32),
        ray_of_line=np.searchsorted(pair_keys(rays[by_centre], False), pair_keys(ends, False)).astype(np.uint32),
    )
    _require_sparse(pattern.operations, MAX_OPERATIONS, "operations")
    return pattern


def _require_sparse(size: float, limit: float, unit: str) -> None:
    if size > limit:
        raise InputError(
            f"this network is too large and tightly knit for a power flow, whose factorisation is limited to "
            f"{limit:.0e} {unit}; real grids need far fewer"
        )


@kernel
def _list_rays(starts: np.ndarray, earlier_neighbours: np.ndarray, rays: np.ndarray) -> int:
    """Fill `rays` with rows (centre, tip), by rising tip, and return their number. Stops soon after `MAX_RAYS`.

    A bus's parent is the first tip of its star, and inherits all the other tips. So the stars that lead to a bus are
    those of its earlier neighbours, and of their ancestors before it.
    """
    buses, count = len(starts) - 1, 0
    parents, latest_tip = np.full(buses, NO_PARENT), np.full(buses, -1)
    for tip in range(buses):
        if count > MAX_RAYS:
            break
        latest_tip[tip] = tip
        for entry in range(starts[tip], starts[tip + 1]):
            centre = np.int64(earlier_neighbours[entry])
            while latest_tip[centre] != tip:
                latest_tip[centre] = tip
                rays[count, 0], rays[count, 1] = centre, tip
                count += 1
                if parents[centre] == NO_PARENT:
                    parents[centre] = tip
                centre = parents[centre]
    return count


@kernel
def factorise(pattern: Pattern, susceptances: np.ndarray, is_live: np.ndarray) -> Factors:
    """Eliminate the buses of the grid that has only the lines that are live."""
    starts, centres, tips, arriving_starts, arriving, ray_of_line = pattern
    buses = len(starts) - 1
    rays = np.zeros(len(tips))  # their susceptances
    for line in range(len(susceptances)):
        rays[ray_of_line[line]] += susceptances[line] if is_live[line] else 0.0
    shares, reactances = np.empty(len(tips)), np.zeros(buses)
    meshed = np.zeros(buses)  # what earlier meshes add between the current bus and each later one
    for bus in range(buses):
        for position in range(arriving_starts[bus], arriving_starts[bus + 1]):
            ray = arriving[position]
            share = shares[ray]
            if share != 0:
                for other in range(ray + np.uint32(1), starts[centres[ray] + np.uint32(1)]):
                    meshed[tips[other]] += share * rays[other]
        total = 0.0
        for ray in range(starts[bus], starts[bus + 1]):
            rays[ray] += meshed[tips[ray]]
            meshed[tips[ray]] = 0.0
            total += rays[ray]
        reactance = reactances[bus] = 1 / total if total != 0 else 0.0
        for ray in range(starts[bus], starts[bus + 1]):
            shares[ray] = rays[ray] * reactance
    return Factors(shares, reactances)


@kernel
def solve(pattern: Pattern, factors: Factors, values: np.ndarray) -> None:
    """Turn the power injected at each bus, which must add up to 0 in each island, into the bus's voltage angle.

    Forward, each bus hands its injection on along its rays. Backward, its angle is the weighted mean of the angles at
    its tips, plus what it takes to drive that injection through the star.
    """
    centres, tips, shares = pattern.centres, pattern.tips, factors.shares
    for ray in range(len(tips)):
        values[tips[ray]] += shares[ray] * values[centres[ray]]
    for bus in range(len(values)):
        values[bus] *= factors.reactances[bus]
    for ray in range(len(tips) - 1, -1, -1):
        values[centres[ray]] += shares[ray] * values[tips[ray]]


@kernel
def solve_many(pattern: Pattern, factors: Factors, values: np.ndarray) -> None:
    """`solve` for each column of `values`, with vector instructions."""
    centres, tips, shares = pattern.centres, pattern.tips, factors.shares
    for ray in range(len(tips)):
        _add_row(values, tips[ray], centres[ray], shares[ray])
    for bus in range(len(values)):
        for column in range(values.shape[1]):
            values[bus, column] *= factors.reactances[bus]
    for ray in range(len(tips) - 1, -1, -1):
        _add_row(values, centres[ray], tips[ray], shares[ray])


@inlined
def _add_row(values: np.ndarray, to_row: int, from_row: int, factor: float) -> None:
    for column in range(values.shape[1]):
        values[to_row, column] += factor * values[from_row, column]
