"""A spring-electrical layout of one connected network: links pull, and all nodes push each other away.

The forces are Fruchterman and Reingold's, as in graph-tool's sfdp. That is absent from a pip install, and it and
NetworkX's layouts are far slower than these steps in NumPy (benchmarks/report.py).
"""

from functools import cache

import numpy as np
from scipy import fft
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

# These were chosen by eye, on lattices, trees and graph-tool's bundled networks.
PIVOTS = 30
STEPS = 200
MOMENTUM = 0.8
FIRST_STEP_LIMIT, LAST_STEP_LIMIT = 0.02, 0.0005  # as shares of the layout's width
JITTER = 0.01
# Up to this many nodes, it is quicker to sum the pushes pair by pair than on a mesh.
MOST_NODES_IN_PAIRS = 200
MESH_CELLS = 128  # along each side


def spring_layout(edges: np.ndarray, nodes: int, rng: np.random.Generator) -> np.ndarray:
    """A point for each node of a connected network."""
    points = _by_distances(edges, nodes, rng)
    points = points + JITTER * _width(points) * (rng.normal(size=nodes) + 1j * rng.normal(size=nodes))
    points *= _balancing_scale(points, edges)
    velocities = np.zeros(nodes, complex)
    for limit in np.geomspace(FIRST_STEP_LIMIT, LAST_STEP_LIMIT, STEPS):
        pulls, stiffness = _pulls(points, edges)
        velocities = MOMENTUM * velocities + (pulls + _pushes(points)) / stiffness
        velocities /= np.maximum(1, np.abs(velocities) / (limit * _width(points)))
        points = points + velocities
    return points


def _by_distances(edges: np.ndarray, nodes: int, rng: np.random.Generator) -> np.ndarray:
    """Brandes and Pich's pivot MDS, which finds the overall shape from the distances to a few nodes."""
    matrix = csr_array((np.ones(len(edges)), edges.T.astype(np.int32)), shape=(nodes, nodes))
    pivots = rng.permutation(nodes)[:PIVOTS]
    squares = shortest_path(matrix, "D", directed=False, unweighted=True, indices=pivots).T ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    # einsum sums in one order, where a matrix product's last digits may depend on the number of threads.
    _, axes = np.linalg.eigh(np.einsum("ni,nj->ij", centred, centred))
    return np.einsum("ni,i->n", centred, axes[:, -1] + 1j * axes[:, -2])


def _balancing_scale(points: np.ndarray, edges: np.ndarray) -> float:
    """The factor that gives this shape its least energy: the cubed lengths then add up to the number of pairs."""
    pairs = len(points) * (len(points) - 1) / 2
    return np.cbrt(pairs / (np.abs(points[edges[:, 0]] - points[edges[:, 1]]) ** 3).sum())


def _width(points: np.ndarray) -> float:
    return max(np.ptp(points.real), np.ptp(points.imag))


def _pulls(points: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A link pulls with the square of its length. A node's stiffness is how fast its pull changes as it moves."""
    spans = points[edges[:, 1]] - points[edges[:, 0]]
    lengths = np.abs(spans)
    pulls = np.zeros(len(points), complex)
    np.add.at(pulls, edges[:, 0], spans * lengths)
    np.subtract.at(pulls, edges[:, 1], spans * lengths)
    return pulls, 1 + 2 * np.bincount(edges.ravel(), lengths.repeat(2), len(points))


def _pushes(points: np.ndarray) -> np.ndarray:
    """Two nodes push each other with the reciprocal of their distance."""
    if len(points) <= MOST_NODES_IN_PAIRS:
        return _push_at(points[:, None] - points).sum(axis=1)
    return _pushes_on_mesh(points)


def _push_at(offsets: np.ndarray) -> np.ndarray:
    return np.divide(1, offsets.conj(), out=np.zeros_like(offsets), where=offsets != 0)


def _pushes_on_mesh(points: np.ndarray) -> np.ndarray:
    """Share each node among the four corners of its cell, convolve with the push, and read the corners back."""
    cell = _width(points) / (MESH_CELLS - 2)
    right, column = np.modf((points.real - points.real.min()) / cell)
    up, row = np.modf((points.imag - points.imag.min()) / cell)
    side = 2 * MESH_CELLS  # the empty half keeps the convolution from wrapping around
    corners = (row * side + column).astype(int) + np.array([[0], [1], [side], [side + 1]])
    shares = np.array([(1 - right) * (1 - up), right * (1 - up), (1 - right) * up, right * up])
    density = np.bincount(corners.ravel(), shares.ravel(), side * side).reshape(side, side)
    field = fft.ifft2(fft.fft2(density) * _transformed_push(side))
    return (field.ravel()[corners] * shares).sum(axis=0) / cell


@cache
def _transformed_push(side: int) -> np.ndarray:
    offsets = fft.fftfreq(side, 1 / side)
    return fft.fft2(_push_at(offsets + 1j * offsets[:, None]))
