"""A layout for a network without positions: each component gets a shape, and the shapes are packed side by side."""

import math

import numpy as np
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import cg
from scipy.stats import rankdata

from netfray.networks.labels import places_in
from netfray.networks.network import Network
from netfray.reports.maps.springs import spring_layout

# These were chosen by eye, on graph-tool's bundled networks.
ASPECT = 4 / 3  # the width of a map over its height
TURNS = np.exp(1j * np.radians(np.arange(0, 180, 5)))
CORE_SHARE = 0.9  # of the nodes; the others are drawn in to at most `FRINGE` of the core's radius beyond it
FRINGE = 0.3
MOST_SHAPED_COMPONENTS = 40  # further ones are too small on a map to show a shape, and become rings
SMALL_COMPONENT = 0.25  # of the largest one's nodes
ROOM_FOR_SMALL_COMPONENTS = 0.3  # at most, as a share of the large ones' area
GAP = 0.2  # of a box's side

# A layer of more nodes would be a solid line.
MOST_NODES_IN_LAYERS = 500
# MacKay, Johnson and Sansom's incoherence is 0 if every arc climbs exactly one level, and 1 if there are no levels.
MOST_INCOHERENCE = 0.5
ORDERING_SWEEPS = 10
NODES_PER_ROW = 50  # a layer with more is staggered
ROW_SPACING = 0.025  # of the map's height


def layout(net: Network, sides: np.ndarray | None, rng: np.random.Generator) -> tuple[np.ndarray, bool]:
    """A point for each node, and whether the largest component is in layers. `sides` is as from `sides_of`."""
    members, bounds = net.components()
    components = sorted(np.split(members, bounds[1:-1]), key=len, reverse=True)
    shapes = [_ring(len(nodes)) for nodes in components]
    is_layered = False
    for rank, nodes in enumerate(components[:MOST_SHAPED_COMPONENTS]):
        if len(nodes) > 2:
            lists = net.successors.among(nodes)
            part = Network.from_edges(np.column_stack([lists.origins, lists.targets]), len(nodes), net.directed)
            shapes[rank] = _turned_to_fit(_drawn_in(spring_layout(part.edges, len(nodes), rng)))
            heights = _heights(part, None if sides is None else sides[nodes]) if rank == 0 else None
            if heights is not None:
                shapes[rank], is_layered = _in_layers(part, shapes[rank].real, heights), True
    return np.concatenate(_packed(shapes))[places_in(np.concatenate(components))], is_layered


def _ring(nodes: int) -> np.ndarray:
    return np.exp(2j * np.pi * np.arange(nodes) / nodes)


def _drawn_in(points: np.ndarray) -> np.ndarray:
    """Shorten the few long tails that would leave the rest of a component small."""
    offsets = points - points.mean()
    radii = np.abs(offsets)
    core = np.quantile(radii, CORE_SHARE)
    beyond = FRINGE * core * np.tanh(np.maximum(radii - core, 0) / (FRINGE * core))
    return (np.minimum(radii, core) + beyond) * np.exp(1j * np.angle(offsets))


def _turned_to_fit(points: np.ndarray) -> np.ndarray:
    return points * min(TURNS, key=lambda turn: _size(points * turn))


def _size(points: np.ndarray) -> float:
    """The height of the smallest box of a map's proportions that holds the points."""
    return max(np.ptp(points.real) / ASPECT, np.ptp(points.imag))


def _heights(part: Network, sides: np.ndarray | None) -> np.ndarray | None:
    """The two sides of a two-mode web, or the trophic levels if the arcs mostly point one way, as in a food web."""
    if part.num_nodes > MOST_NODES_IN_LAYERS:
        return None
    if sides is not None:
        return sides.astype(float)
    if not part.directed:
        return None
    arcs = part.matrix()
    levels, _ = cg(laplacian(arcs + arcs.T), arcs.sum(axis=0) - arcs.sum(axis=1))
    incoherence = np.mean((levels[part.edges[:, 1]] - levels[part.edges[:, 0]] - 1) ** 2)
    return levels - levels.min() if incoherence <= MOST_INCOHERENCE else None


def _in_layers(part: Network, across: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Spread each layer evenly over the width, with each node near the mean of its neighbours."""
    neighbours = part.undirected().matrix()
    layers = np.round(heights - np.median(heights))
    across, up = across.copy(), heights / heights.max()
    for _ in range(ORDERING_SWEEPS):
        for layer in np.unique(layers):
            nodes = np.flatnonzero(layers == layer)
            wanted = (neighbours @ across / neighbours.sum(axis=1))[nodes]
            across[nodes] = (rankdata(wanted, "ordinal") - 0.5) / len(nodes)
    for layer in np.unique(layers):
        nodes = np.flatnonzero(layers == layer)
        rows = math.ceil(len(nodes) / NODES_PER_ROW)
        up[nodes] += ROW_SPACING * (rankdata(across[nodes], "ordinal") % rows)
    return ASPECT * across + 1j * up


def _packed(shapes: list[np.ndarray]) -> list[np.ndarray]:
    """Give each shape a box whose area follows its nodes, and stack the boxes in columns, the largest first."""
    areas = np.array([len(shape) for shape in shapes], float)
    is_small = areas < SMALL_COMPONENT * areas[0]
    if is_small.any():
        areas[is_small] *= min(1, ROOM_FOR_SMALL_COMPONENTS * areas[~is_small].sum() / areas[is_small].sum())
    heights = np.sqrt(areas)
    column_height = max(heights[0], np.sqrt(areas[~is_small].sum()))
    placed, left, used, column_width = [], 0.0, 0.0, ASPECT * heights[0]
    for shape, height in zip(shapes, heights, strict=True):
        if used + height > column_height:
            left, used, column_width = left + column_width, 0.0, ASPECT * height
        centre = complex(left + column_width / 2, -used - height / 2)
        middle = complex(shape.real.min() + shape.real.max(), shape.imag.min() + shape.imag.max()) / 2
        placed.append(centre + (shape - middle) * (1 - GAP) * height / (_size(shape) or 1))
        used += height
    return placed
