"""Families with the traits of real networks that the paper's nine lack: leaves, space, modules and cliques.

Each draws its own shape parameters, so that one family covers a wide range.
"""

from collections.abc import Callable
from functools import wraps
from itertools import combinations

import numpy as np
from numpy.random import Generator

from netfray.networks.generators.arcs import NO_ARCS, distinct, top_up

# A construction may not be able to supply every edge that is asked for; `generate` adds the rest.
ROUNDS = 30


def _oriented(
    build: Callable[[int, int, Generator], np.ndarray],
) -> Callable[[int, int, bool, Generator], np.ndarray]:
    """Directions range from a coin toss to all one way, and some networks have many mutual links."""

    @wraps(build)
    def family(nodes: int, edges: int, directed: bool, rng: Generator) -> np.ndarray:
        if nodes < 3 or not edges:
            return NO_ARCS
        if not directed:
            return build(nodes, edges, rng)
        mutual = int(np.clip(edges - nodes, 0, edges // 2) * rng.random()) * (rng.random() < 0.4)
        pairs = rng.permutation(distinct(build(nodes, edges - mutual, rng), False))[: edges - mutual]
        forward = rng.random((len(pairs), 1)) < rng.choice([0.5, 0.5, 0, 1, rng.random()])
        arcs = np.where(forward, pairs, pairs[:, ::-1])
        return np.concatenate([arcs, arcs[:mutual, ::-1]])

    return family


def _log_uniform(low: float, high: float, rng: Generator) -> float:
    return low * (high / low) ** rng.random()


def _zipf(nodes: int, exponent: float) -> np.ndarray:
    weights = np.arange(1, nodes + 1.0) ** -exponent
    return weights / weights.sum()


def _parents(nodes: int, copying: float, memory: float, rng: Generator) -> np.ndarray:
    """Each node joins one of the last `memory` nodes or, with chance `copying`, that node's parent."""
    arrivals = np.arange(nodes)
    parents = np.maximum(0, arrivals - 1 - (rng.random(nodes) * np.minimum(arrivals, memory)).astype(int))
    for node in np.flatnonzero(rng.random(nodes) < copying):
        parents[node] = parents[parents[node]]
    return parents


def _close_loops(parents: np.ndarray, kept: np.ndarray, edges: int, rng: Generator) -> np.ndarray:
    """The links of `kept` nodes to their parents, then further ones: to a grandparent, or by degree."""
    links, local = np.column_stack([np.arange(len(parents)), parents]), rng.random() ** 2

    def draw(count: int) -> np.ndarray:
        tails, heads = rng.choice(links.ravel(), (2, count))
        return np.column_stack([tails, np.where(rng.random(count) < local, parents[parents[tails]], heads)])

    return top_up(distinct(links[kept], False), edges, False, draw, ROUNDS)


@_oriented
def tree(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """From long chains to heavy-tailed bushes, with a few loops."""
    parents = _parents(nodes, rng.uniform(0, 0.8), _log_uniform(3, 30 * nodes, rng), rng)
    return _close_loops(parents, np.ones(nodes, bool), edges, rng)


@_oriented
def hub_and_leaf(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """A few hubs hold much of the network as leaves; some small parts may lie apart."""
    hubs, parents = (
        min(nodes, int(_log_uniform(1, 30, rng))),
        _parents(nodes, rng.uniform(0.2, 0.9), nodes, rng),
    )
    direct = (rng.random(nodes) < rng.uniform(0.1, 0.95)) & (np.arange(nodes) >= hubs)
    parents[direct] = rng.choice(hubs, direct.sum(), p=_zipf(hubs, rng.uniform(0, 2)))
    return _close_loops(parents, rng.random(nodes) > 0.1 * rng.random() ** 3, edges, rng)


@_oriented
def lattice(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """A square lattice, open or wrapped; triangular or cubic where more edges are wanted."""
    is_cubic, index = edges > 2 * nodes and rng.random() < 0.4, np.arange(nodes)
    width = max(2, round(nodes ** (1 / (2 + is_cubic)) * rng.uniform(0.5, 1)))
    wrapped = rng.random() < 0.25
    parts = []
    for step in [1, width, width * width if is_cubic else width + 1]:
        inside = (index + step < nodes) & (index % width + step % width < width) | wrapped
        parts.append(rng.permutation(np.column_stack([index, (index + step) % nodes])[inside]))
    square = np.concatenate(parts[:2])
    return np.concatenate(parts) if is_cubic else np.concatenate([square, parts[2][: max(0, edges - len(square))]])


@_oriented
def geometric(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Near points in the plane are linked, often on top of a spanning tree as in roads and power grids."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree
    from scipy.spatial import KDTree

    points = rng.random((nodes, 2)) ** rng.uniform(1, 2)
    lengths, near = KDTree(points).query(points, range(2, min(nodes, 4 * edges // nodes + 12) + 1))
    pairs = np.column_stack([np.repeat(np.arange(nodes), near.shape[1]), near.ravel()])
    lengths = lengths.ravel() * rng.lognormal(0, rng.uniform(0, 1.2), lengths.size)
    backbone = NO_ARCS
    if rng.random() < 0.65:
        backbone = np.column_stack(minimum_spanning_tree(coo_array((lengths, pairs.T), (nodes, nodes))).nonzero())
    shortcuts = rng.integers(nodes, size=(int(0.03 * edges * rng.random() ** 3), 2))
    return distinct(np.concatenate([backbone, shortcuts, pairs[np.argsort(lengths)]]), False)[:edges]


@_oriented
def modular(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """A degree-corrected block model with modules of unequal size."""
    modules = int(_log_uniform(2, max(2, 1.5 * nodes**0.5), rng))
    module = np.sort(rng.choice(modules, nodes, p=_zipf(modules, rng.random())))
    reach = np.concatenate([[0], np.cumsum(rng.lognormal(0, rng.uniform(0, 1.4), nodes))])
    low, high = (reach[np.searchsorted(module, module, side)] for side in ("left", "right"))  # type: ignore[call-overload]
    mixing = _log_uniform(0.01, 0.5, rng)

    def draw(count: int) -> np.ndarray:
        tails, anywhere = np.searchsorted(reach[1:], rng.uniform(0, reach[-1], (2, count)))
        within = np.searchsorted(reach[1:], rng.uniform(low[tails], high[tails]))
        return np.column_stack([tails, np.where(rng.random(count) < mixing, anywhere, within)])

    return top_up(NO_ARCS, edges, False, draw, ROUNDS)


@_oriented
def clustered(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Overlapping cliques, as of co-authors. Members mostly come from near one another on a ring."""
    activity = rng.lognormal(0, rng.uniform(0.3, 1.3), nodes)
    reach = np.cumsum(activity) / activity.sum()
    mean_size, strangers = rng.uniform(1, 1 + edges / nodes), _log_uniform(0.005, 0.5, rng)
    spread = _log_uniform(1, 6, rng) * mean_size / nodes

    def draw(count: int) -> np.ndarray:
        pairs: list[tuple[int, int]] = []
        for size in 1 + np.minimum(rng.geometric(1 / mean_size, count // 2 + 1), nodes):
            places = np.where(rng.random(size) < strangers, rng.random(size), rng.normal(rng.random(), spread, size))
            members = np.searchsorted(reach[:-1], places % 1).tolist()
            pairs += combinations(members, 2)
            if len(pairs) > count:
                break
        return np.array(pairs)

    return top_up(NO_ARCS, edges, False, draw, ROUNDS)


def _by_weight(tails: np.ndarray, heads: np.ndarray, edges: int, rng: Generator) -> np.ndarray:
    """Ends drawn with these chances. In half of the networks every node first gets one link."""
    index, arcs = np.arange(len(tails)), NO_ARCS
    if rng.random() < 0.5:
        partners = np.where(tails > 0, rng.choice(index, len(index), p=heads), rng.choice(index, len(index), p=tails))
        arcs = distinct(np.column_stack([index, partners]), False)
    return top_up(
        arcs,
        edges,
        False,
        lambda count: np.column_stack([rng.choice(index, count, p=it) for it in (tails, heads)]),
        ROUNDS,
    )


@_oriented
def bipartite(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Two sides of unequal size, each with its own spread of degrees."""
    left = max(1, int(nodes * rng.uniform(0.1, 0.5)))
    tails, heads = (_zipf(side, rng.uniform(0, 0.9)) for side in (left, nodes - left))
    return _by_weight(np.pad(tails, (0, nodes - left)), np.pad(heads, (left, 0)), edges, rng)


@_oriented
def power_law(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Chung and Lu's model over a wide range of exponents, where hubs may or may not be hubs at both ends."""
    tails, heads = (_zipf(nodes, rng.uniform(0.1, 1.1)) for _ in range(2))
    return _by_weight(tails, rng.permutation(heads) if rng.random() < 0.3 else heads, edges, rng)
