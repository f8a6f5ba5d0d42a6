"""What the columns of a network's tables mean, and their values as checked numbers."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from netfray.errors import InputError, option
from netfray.networks.tables import node_table

if TYPE_CHECKING:
    from netfray.networks.network import Network

LONGITUDE = re.compile(r"(.*[\W_])?(lon|long|lng|longitude)([\W_].*)?", re.I)
LATITUDE = re.compile(r"(.*[\W_])?(lat|latitude)([\W_].*)?", re.I)
DEGREES_CRS = re.compile(r"epsg:4326\b|\+proj=longlat", re.I)
MOST_LISTED_COLUMNS = 12


class Roles(NamedTuple):
    """Each role names a column of `edge_table` or `node_table`."""

    length: str | None = None
    strength: str | None = None
    demand: str | None = None
    supply: str | None = None
    reactance: str | None = None
    limit: str | None = None
    position: tuple[str, str] | None = None


class Range(NamedTuple):
    """The values that a role allows."""

    holds: Callable[[np.ndarray], np.ndarray]
    description: str


FINITE = Range(np.isfinite, "a finite number")
NOT_NEGATIVE = Range(lambda values: values >= 0, "0 or more")
NODE_ROLES = {"demand": FINITE, "supply": NOT_NEGATIVE}
LINK_ROLES = {
    "length": Range(lambda values: np.isfinite(values) & (values >= 0), "finite and not negative"),
    "strength": Range(lambda values: np.isfinite(values) & (values > 0), "finite and above 0"),
    "reactance": FINITE,
    "limit": NOT_NEGATIVE,
}
LATITUDES = Range(lambda values: np.abs(values) <= 90, "a latitude from -90 to 90")


def with_exact_names(roles: Roles, net: "Network") -> Roles:
    """The roles, with each column spelled as its table spells it."""
    names: dict = {}
    for role, name in roles._asdict().items():
        if name is None:
            continue
        if role in LINK_ROLES:
            names[role] = _column_called(name, net.records.attributes, role, "links")
        elif role in NODE_ROLES:
            names[role] = _column_called(name, node_table(net), role, "nodes")
        elif isinstance(name, str) or len(name) != 2:
            raise InputError(f"a position is two columns, such as {option('position', ('lon', 'lat'))}")
        else:
            names[role] = tuple(_column_called(axis, node_table(net), role, "nodes") for axis in name)
    return Roles(**names)


def _column_called(name: str, table: pd.DataFrame, role: str, owners: str) -> str:
    if name in table.columns:
        return name
    alike = [column for column in table.columns if str(column).strip().lower() == str(name).strip().lower()]
    if len(alike) == 1:
        return alike[0]
    if len(table.columns):
        advice = "choose from " + ", ".join(map(repr, table.columns[:MOST_LISTED_COLUMNS]))
    elif owners == "nodes":
        advice = f"they have none, so give a table of them with {option('node_table')}"
    else:
        advice = "they have none"
    raise InputError(f"the {owners} have no column {name!r} for their {role}; {advice}")


def check_values(net: "Network", roles: Iterable[str]) -> None:
    """Refuse a faulty value when its role is given, and not in the middle of a job."""
    for role in roles:
        if role in NODE_ROLES:
            node_values(net, role)
        elif role in LINK_ROLES:
            link_values(net, role)
        else:
            positions(net)


def demand(net: "Network") -> np.ndarray:
    if net.roles.demand is None:
        return np.ones(net.num_nodes)
    return np.maximum(node_values(net, "demand"), 0)


def require_supply(net: "Network") -> None:
    if net.roles.supply is None:
        raise InputError(f"served needs to know the sources; name a column of the nodes with {option('supply')}")


def supply(net: "Network") -> np.ndarray:
    """A negative demand is an inflow, as in MATPOWER and EPANET, and so adds to the supply."""
    require_supply(net)
    if net.roles.demand is None:
        return node_values(net, "supply")
    return node_values(net, "supply") + np.maximum(-node_values(net, "demand"), 0)


def lengths(net: "Network") -> np.ndarray | None:
    """For each pair its shortest link or, without the role `length`, the reciprocal of its strength."""
    if net.roles.length is None:
        return None if net.strengths is None else 1 / net.strengths
    shortest = np.full(net.num_edges, np.inf)
    np.minimum.at(shortest, net.edge_of_link, link_values(net, "length"))
    return shortest


def strengths(net: "Network") -> np.ndarray | None:
    if net.roles.strength is None:
        return None
    return np.bincount(net.edge_of_link, link_values(net, "strength"), minlength=net.num_edges)


def node_values(net: "Network", role: str) -> np.ndarray:
    """The demand or supply of each node. An empty cell is 0."""
    return node_column(net, getattr(net.roles, role), role, NODE_ROLES[role], empty=0)


def link_values(net: "Network", role: str) -> np.ndarray:
    """The length, strength, reactance or limit of each link, without the self-loops. An empty limit is infinite."""
    return link_column(net, getattr(net.roles, role), role, LINK_ROLES[role], np.inf if role == "limit" else None)


def capacities(net: "Network", name: str, of_links: bool) -> np.ndarray:
    """The capacity of each node, or of each link, from the column `name`. An empty cell is infinite."""
    if of_links:
        name = _column_called(name, net.records.attributes, "capacity", "links")
        return link_column(net, name, "capacity", NOT_NEGATIVE, empty=np.inf)
    name = _column_called(name, node_table(net), "capacity", "nodes")
    return node_column(net, name, "capacity", NOT_NEGATIVE, empty=np.inf)


def node_column(net: "Network", name: str, role: str, allowed: Range, empty: float | None) -> np.ndarray:
    """A checked number for each node. Messages call it the node's `role`."""
    return _checked(node_table(net)[name], role, allowed, net.describe_node, empty)


def link_column(net: "Network", name: str, role: str, allowed: Range, empty: float | None) -> np.ndarray:
    """A checked number for each link, without the self-loops. Messages call it the link's `role`."""
    rows = np.flatnonzero(net.grouping.link_of_row < net.num_links)
    links = net.grouping.link_of_row[rows]
    column = net.records.attributes[name].iloc[rows]
    values = _checked(column, role, allowed, lambda row: net.describe_link(links[row]), empty)
    least = np.full(net.num_links, np.inf)
    np.minimum.at(least, links, values)
    # Paths take the shortest of two lengths, but two strengths could be a correction or parts of a sum.
    differs = values != least[links]
    if role != "length" and differs.any():
        row, plural = differs.argmax(), "capacities" if role == "capacity" else f"{role}s"
        raise InputError(
            f"{net.describe_link(links[row])} is listed with the {plural} {least[links[row]]:g} and {values[row]:g}; "
            "merge those rows, or add an id column if they are separate links"
        )
    return least


def positions(net: "Network") -> np.ndarray:
    """(N, 2) coordinates, in the order of the role's columns. They are NaN where a node has none."""
    axes = []
    for axis, name in enumerate(net.roles.position or ()):
        allowed = LATITUDES if axis == latitude_axis(net) else FINITE
        axes.append(node_column(net, name, "position", allowed, empty=np.nan))
    return np.column_stack(axes)


def latitude_axis(net: "Network") -> int | None:
    """Which of a position's two columns is the latitude, or None if they are no degrees.

    Their names say so, or else the `crs` that OSMnx and GeoPandas give, whose y is the latitude.
    """
    first, second = map(str, net.roles.position or ("", ""))
    if LATITUDE.fullmatch(first) and LONGITUDE.fullmatch(second):
        return 0
    if LONGITUDE.fullmatch(first) and LATITUDE.fullmatch(second):
        return 1
    if DEGREES_CRS.search(str(net.graph_attributes.get("crs", ""))):
        return 0 if first.lower() == "y" else 1
    return None


def _checked(
    column: pd.Series, role: str, allowed: Range, describe: Callable[[int], str], empty: float | None
) -> np.ndarray:
    """The column as numbers. `empty` stands in for an empty cell; if it is None, an empty cell is refused."""
    values = pd.to_numeric(column, errors="coerce").to_numpy(float, copy=True, na_value=np.nan)
    is_empty = column.isna().to_numpy(copy=True)
    if not pd.api.types.is_numeric_dtype(column):
        is_empty |= (column.astype(str).str.strip() == "").to_numpy()
    if empty is None and is_empty.any():
        raise InputError(f"{describe(int(is_empty.argmax()))} has no {role} in the column {column.name!r}")
    faulty = ~is_empty & (np.isnan(values) | ~allowed.holds(values))
    if faulty.any():
        row = int(faulty.argmax())
        expected = "a number" if np.isnan(values[row]) else allowed.description
        cell = column.iloc[row : row + 1].tolist()[0]
        raise InputError(f"{describe(row)} has the {role} {cell!r}, which must be {expected}")
    values[is_empty] = empty
    return values
