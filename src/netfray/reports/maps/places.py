"""The role `position` as points on a flat map."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from netfray.networks.network import Network
from netfray.networks.roles import latitude_axis, positions

LEAST_PLACED_SHARE = 0.5
MARGIN = 0.05  # of the map's width, between the map and a row of nodes that have no place on it


def known_points(net: Network) -> np.ndarray | None:
    """A point for each node, NaN where it has no position; None if the positions are too few to make a map."""
    if net.roles.position is None:
        return None
    places = positions(net)
    is_placed = ~np.isnan(places).any(axis=1)
    if is_placed.mean() < LEAST_PLACED_SHARE or not np.ptp(places[is_placed], axis=0).any():
        return None
    latitude = latitude_axis(net)
    if latitude is None:
        return places[:, 0] + 1j * places[:, 1]
    return _projected(places[:, 1 - latitude], places[:, latitude])


def _projected(longitudes: np.ndarray, latitudes: np.ndarray) -> np.ndarray:
    """The equirectangular projection that is true to scale at the map's middle latitude."""
    if 2 * _span(longitudes % 360) < _span(longitudes):  # the network lies across the date line
        longitudes = longitudes % 360
    middle = (np.nanmin(latitudes) + np.nanmax(latitudes)) / 2
    return longitudes * np.cos(np.radians(middle)) + 1j * latitudes


def _span(values: np.ndarray) -> float:
    return np.nanmax(values) - np.nanmin(values)


def completed(net: Network, points: np.ndarray) -> np.ndarray:
    """Put a node without a position on the nearest node that has one or, if it reaches none, in a row below the map."""
    is_placed = ~np.isnan(points)
    if is_placed.all():
        return points
    nearest = nearest_of(net, np.flatnonzero(is_placed))
    known, is_stray = points[is_placed], nearest < 0
    width = max(np.ptp(known.real), np.ptp(known.imag))
    points = points[np.maximum(nearest, 0)]
    points[is_stray] = known.real.min() + np.linspace(0, width, is_stray.sum())
    points[is_stray] += 1j * (known.imag.min() - MARGIN * width)
    return points


def nearest_of(net: Network, chosen: np.ndarray) -> np.ndarray:
    """For each node, the chosen node that is fewest steps away, or a negative number if it reaches none."""
    return dijkstra(net.matrix(), directed=False, indices=chosen, min_only=True, return_predecessors=True)[2]
