"""From a network's roles, and the further columns of a MATPOWER case, to a `Grid`."""

import numpy as np
import pandas as pd

from netfray.cascades.power.elimination import elimination_places, pattern_of
from netfray.cascades.power.grid import Dispatch, Grid, Lines, balance, islands
from netfray.errors import InputError, option
from netfray.networks.labels import places_in
from netfray.networks.network import Network
from netfray.networks.roles import FINITE, link_column, link_values, node_column

# The share of all power that counts as rounding: 10 W in a grid of 100 GW, and a million times the machine precision.
NEGLIGIBLE_SHARE = 1e-10
CASE_COLUMNS = {"Pg", "slack"}  # of the buses of a MATPOWER case
USUAL_BASE_MVA = 100.0


def grid_of(net: Network) -> tuple[Grid, np.ndarray]:
    """The grid, and for each node of the network the number of its bus."""
    for role, owners in (("reactance", "links"), ("supply", "nodes")):
        if getattr(net.roles, role) is None:
            raise InputError(f"a power flow needs the {role}; name a column of the {owners} with {option(role)}")
    lines = _lines(net)
    island_of = islands(lines.ends, np.ones(net.num_links, bool), net.num_nodes)
    # The case's own dispatch would not fit another demand or supply than the case's.
    if _is_case(net) and (net.roles.demand, net.roles.supply) == ("demand", "supply"):
        dispatch = _dispatch_of_case(net, lines, island_of)
    else:
        dispatch = _dispatch(net.demand, _inflows(net), net.supply)
    dispatch = dispatch._replace(output=balance(dispatch, island_of)[0])
    all_power = dispatch.demand.sum() + np.abs(lines.susceptances * lines.shifts).sum()

    bus_of_node = elimination_places(lines.ends, net.num_nodes).astype(np.uint32)
    lines = lines._replace(ends=bus_of_node[lines.ends])
    dispatch = Dispatch(*(values[places_in(bus_of_node)] for values in dispatch))
    return Grid(lines, dispatch, pattern_of(lines.ends, net.num_nodes), NEGLIGIBLE_SHARE * all_power), bus_of_node


def _is_case(net: Network) -> bool:
    return net.node_attributes is not None and set(net.node_attributes) >= CASE_COLUMNS


def _lines(net: Network) -> Lines:
    """Each line points from its `source` to its `target`. A case's tap ratios and phase shifts apply."""
    reactances, shifts = link_values(net, "reactance"), np.zeros(net.num_links)
    if not reactances.all():
        raise InputError(
            f"{net.describe_link(int(np.abs(reactances).argmin()))} has the reactance 0, which leaves its flow open; "
            "give it a small one, such as 1e-6"
        )
    ends = net.records.ends[net.grouping.first_rows[: net.num_links]]
    if _is_case(net):
        ratios = _branch_column(net, "ratio")
        reactances *= np.where(ratios == 0, 1, ratios)  # a line that is no transformer has the ratio 0
        shifts = _angles(net, _branch_column(net, "angle"))
        if "fbus" in net.records.attributes:  # the end at which the shift applies
            target_numbers = pd.to_numeric(net.labels[ends[:, 1]], errors="coerce")
            shifts[target_numbers == _branch_column(net, "fbus")] *= -1
    return Lines(np.ascontiguousarray(ends, np.uint32), 1 / reactances, shifts)


def _dispatch(demand: np.ndarray, output: np.ndarray, supply: np.ndarray) -> Dispatch:
    """An infinite supply cannot be shared out in proportion, so it counts as the whole demand."""
    return Dispatch(demand, output, np.maximum(output, np.where(np.isinf(supply), demand.sum(), supply)))


def _inflows(net: Network) -> np.ndarray:
    """A negative demand is generation that runs in full before any other does."""
    if net.roles.demand is None:
        return np.zeros(net.num_nodes)
    return np.maximum(-_bus_column(net, net.roles.demand), 0)


def _dispatch_of_case(net: Network, lines: Lines, island_of: np.ndarray) -> Dispatch:
    """MATPOWER's operating point: generators give their `Pg`, shunts draw their `Gs`, and slack buses do the rest.

    A dispatchable load draws the negative `Pg` that the case sets, and not the most that it could draw.
    """
    drawn = _bus_column(net, "demand") - _bus_column(net, "dispatchable") + _bus_column(net, "Gs")
    generated = _bus_column(net, "Pg")
    slack = np.flatnonzero(_bus_column(net, "slack"))
    if len(np.unique(island_of[slack])) == len(slack):
        generated[slack] += np.bincount(island_of, drawn - generated)[island_of[slack]]
    else:
        generated[slack] = drawn[slack] + _injections_at_fixed_angles(net, lines, island_of, generated - drawn, slack)
    demand = np.maximum(drawn, 0) + np.maximum(-generated, 0)
    output = np.maximum(generated, 0) + np.maximum(-drawn, 0)
    return _dispatch(demand, output, net.supply)


def _injections_at_fixed_angles(
    net: Network, lines: Lines, island_of: np.ndarray, injections: np.ndarray, slack: np.ndarray
) -> np.ndarray:
    """What the slack buses inject if an island has several: as in MATPOWER, each then keeps its angle `Va`."""
    from scipy.sparse import csr_array, diags_array
    from scipy.sparse.linalg import spsolve

    signs, rows = np.tile([1.0, -1.0], net.num_links), np.arange(net.num_links).repeat(2)
    incidence = csr_array((signs, (rows, lines.ends.ravel())), shape=(net.num_links, net.num_nodes))
    matrix = (incidence.T @ diags_array(lines.susceptances) @ incidence).tocsr()
    shifted = incidence.T @ (lines.susceptances * lines.shifts)
    free = np.setdiff1d(np.flatnonzero(np.isin(island_of, island_of[slack])), slack)
    angles = np.zeros(net.num_nodes)
    angles[slack] = _angles(net, _bus_column(net, "Va")[slack])
    angles[free] = spsolve(matrix[free][:, free], (injections + shifted - matrix @ angles)[free])
    return (matrix @ angles - shifted)[slack]


def _angles(net: Network, degrees: np.ndarray) -> np.ndarray:
    """Radians times the case's base power, so that reactances per unit give flows in megawatts."""
    return np.radians(degrees) * float(np.squeeze(net.graph_attributes.get("baseMVA", USUAL_BASE_MVA)))


def _bus_column(net: Network, name: str) -> np.ndarray:
    if net.node_attributes is None or name not in net.node_attributes:
        return np.zeros(net.num_nodes)
    return node_column(net, name, name, FINITE, empty=0)


def _branch_column(net: Network, name: str) -> np.ndarray:
    if name not in net.records.attributes:
        return np.zeros(net.num_links)
    return link_column(net, name, name, FINITE, empty=0)
