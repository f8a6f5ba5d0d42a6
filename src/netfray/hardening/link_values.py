"""The length, strength, reactance and limit of links that are new or have moved."""

import numpy as np
import pandas as pd

from netfray.networks.geometry import distances_between
from netfray.networks.network import Network
from netfray.networks.records import pair_keys
from netfray.networks.roles import LINK_ROLES, link_values


def values_of_new_links(
    net: Network, ends: np.ndarray, lengths: np.ndarray | None, given: pd.DataFrame
) -> pd.DataFrame:
    """`given`, with a value in the column of each of the network's roles where it has none.

    A second circuit is like the first. Another link gets the network's median, but a length that fits its ends.
    """
    table = given.copy()
    for role in LINK_ROLES:
        column = getattr(net.roles, role)
        if column is None or not net.num_links:
            continue
        old_values = link_values(net, role)
        values = np.full(len(ends), np.quantile(old_values, 0.5, method="lower"))
        if role == "length":
            estimates = _lengths_by_position(net, ends) if net.roles.position else lengths
            if estimates is not None:
                values = np.where(np.isnan(estimates), values, estimates)
        twins = _links_between(net, ends)
        values = np.where(twins >= 0, old_values[twins], values)
        table[column] = pd.to_numeric(table[column]).fillna(pd.Series(values)) if column in table else values
    return table


def remeasured(net: Network, ends: np.ndarray) -> pd.DataFrame:
    """The attributes of `net.records` once its rows have these ends. A link that moved gets a length that fits."""
    attributes, column = net.records.attributes, net.roles.length
    if column is None or net.roles.position is None:
        return attributes
    lengths = _lengths_by_position(net, ends)
    has_moved = pair_keys(ends, net.directed) != pair_keys(net.records.ends, net.directed)
    old_lengths = pd.to_numeric(attributes[column], errors="coerce").astype(float)
    attributes = attributes.copy()
    attributes[column] = old_lengths.mask(has_moved & ~np.isnan(lengths), lengths)
    return attributes


def _lengths_by_position(net: Network, ends: np.ndarray) -> np.ndarray:
    """The straight distances, times the usual ratio of a link's length to that. It holds the unit and the detours."""
    distances = distances_between(net, net.links)
    is_known = distances > 0
    if not is_known.any():
        return np.full(len(ends), np.nan)
    return distances_between(net, ends) * np.median(link_values(net, "length")[is_known] / distances[is_known])


def _links_between(net: Network, ends: np.ndarray) -> np.ndarray:
    """For each pair of nodes, the first row of `net.links` that joins them, or -1."""
    old_pairs, pairs = pair_keys(net.links, net.directed), pair_keys(ends, net.directed)
    rows = np.searchsorted(old_pairs, pairs).clip(max=net.num_links - 1)
    return np.where(old_pairs[rows] == pairs, rows, -1)
