"""Distances by the role `position`."""

import logging

import numpy as np

from netfray.errors import InputError, option
from netfray.networks.network import Network
from netfray.networks.roles import latitude_axis, positions

EARTH_RADIUS_KM = 6371.0088  # the IUGG's mean radius

logger = logging.getLogger("netfray")


def nodes_within(net: Network, circle: tuple[float, float, float]) -> np.ndarray:
    """The nodes in the circle (x, y, radius), its rim included."""
    if net.roles.position is None:
        raise InputError(f"{option('within')} needs the nodes' places; name their columns with {option('position')}")
    if len(circle) != 3 or not np.isfinite(circle).all() or circle[2] < 0:
        raise InputError(f"{option('within')} takes the centre's two coordinates and a radius, not {circle!r}")
    *centre, radius = circle
    distances = distances_from(net, np.array(centre, float))
    if unplaced := np.count_nonzero(np.isnan(distances)):
        logger.warning("%s of the nodes have no position, and count as outside the circle", f"{unplaced:,}")
    inside = np.flatnonzero(distances <= radius)
    if not len(inside) and unplaced < net.num_nodes:
        unit = "" if latitude_axis(net) is None else " km"
        axes = ", ".join(map(str, net.roles.position))
        logger.warning(f"no node is in the circle; by ({axes}) the nearest is {np.nanmin(distances):.6g}{unit} away")
    return inside


def distances_from(net: Network, point: np.ndarray) -> np.ndarray:
    """From a point to each node: in the plane or, for longitudes and latitudes, in kilometres on the sphere."""
    latitude = latitude_axis(net)
    if latitude is not None and abs(point[latitude]) > 90:
        raise InputError(f"{point[latitude]:g} is no latitude; give the centre as {net.roles.position}")
    return _distances(positions(net), point[None], latitude)


def distances_between(net: Network, pairs: np.ndarray) -> np.ndarray:
    """Between the two nodes of each of the (K, 2) pairs, as in `distances_from`. NaN if one has no position."""
    places = positions(net)
    return _distances(places[pairs[:, 0]], places[pairs[:, 1]], latitude_axis(net))


def _distances(places: np.ndarray, others: np.ndarray, latitude: int | None) -> np.ndarray:
    if latitude is None:
        return np.hypot(*(places - others).T)
    places, others = np.radians(places), np.radians(others)
    haversines = np.sin((places - others) / 2) ** 2
    narrowing = np.cos(places[:, latitude]) * np.cos(others[:, latitude])
    haversine = haversines[:, latitude] + narrowing * haversines[:, 1 - latitude]
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))
