"""The pairs of nodes that lie close together, by the role `position`, without looking at all pairs."""

import numpy as np
from numpy.random import Generator

from netfray.networks.geometry import EARTH_RADIUS_KM
from netfray.networks.network import Network
from netfray.networks.roles import latitude_axis, positions

MARGIN = 1e-9  # the trees reach this share too far, so that rounding loses no pair; callers check the exact lengths


class Nearby:
    """Links of at most `reach` from the nodes of one group to those of another, which may be the same group.

    Degrees become points on a sphere in space, where a longer arc always has a longer chord.
    """

    def __init__(self, net: Network, groups: tuple[np.ndarray, np.ndarray], reach: float) -> None:
        from scipy.spatial import KDTree

        self.points, latitude = positions(net), latitude_axis(net)
        if latitude is not None:
            north, east = np.radians(self.points[:, [latitude, 1 - latitude]]).T
            directions = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
            self.points = EARTH_RADIUS_KM * np.column_stack(directions)
            reach = 2 * EARTH_RADIUS_KM * np.sin(min(reach / (2 * EARTH_RADIUS_KM), np.pi / 2))
        is_placed = ~np.isnan(self.points).any(axis=1)
        self.groups = [group[is_placed[group]] for group in groups]
        self.trees = [KDTree(self.points[group]) for group in self.groups]
        extent = np.linalg.norm(np.ptp(self.points[is_placed], axis=0)) if is_placed.any() else 0
        self.reach = min(reach, extent) * (1 + MARGIN)

    def count(self) -> int:
        """The number of `pairs`."""
        return int(self.trees[0].count_neighbors(self.trees[1], self.reach))

    def pairs(self) -> np.ndarray:
        """Within one group, these hold each pair in both directions, and each node with itself."""
        found = self.trees[0].sparse_distance_matrix(self.trees[1], self.reach, output_type="ndarray")
        return np.column_stack([self.groups[0][found["i"]], self.groups[1][found["j"]]])

    def partners(self, nodes: np.ndarray, group: int, rng: Generator) -> np.ndarray:
        """For each node, the one in the group that is nearest to a random point in reach.

        The distance of that point is as likely to be of any scale, down to that of the gaps between nodes.
        """
        points = np.nan_to_num(self.points[nodes])
        directions = rng.standard_normal(points.shape)
        distances = self.reach * len(self.points) ** (-0.5 * rng.random(len(nodes)) ** 2)
        points += directions * (distances / np.linalg.norm(directions, axis=1))[:, None]
        return self.groups[group][self.trees[group].query(points)[1]]
