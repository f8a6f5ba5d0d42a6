"""What the generators share. A network that is being built is an (M, 2) array of arcs, from tail to head."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from netfray.errors import InputError
from netfray.networks.records import pair_keys
from netfray.seeds import Seed, whole_seed

NO_ARCS = np.empty((0, 2), np.int64)


def random_generator(seed: Seed) -> Generator:
    """A caller's generator is used as it is, so that it can draw many networks in a row."""
    if isinstance(seed, Generator):
        return seed
    return np.random.default_rng(whole_seed(seed))


def require_room_for_edges(nodes: int, edges: int) -> None:
    if not 0 <= edges <= nodes * (nodes - 1) / 2:
        raise InputError(f"{nodes:,} nodes have no room for {edges:,} edges")


def distinct(arcs: np.ndarray, directed: bool) -> np.ndarray:
    """Drop the self-loops and the repeats of an earlier edge. The other arcs keep their order."""
    arcs = arcs[arcs[:, 0] != arcs[:, 1]]
    _, first_rows = np.unique(pair_keys(arcs, directed), return_index=True)
    return arcs[np.sort(first_rows)]


def top_up(
    arcs: np.ndarray, edges: int, directed: bool, draw: Callable[[int], np.ndarray], rounds: float = math.inf
) -> np.ndarray:
    """Append arcs from `draw(count)` until there are `edges` distinct ones, or until it was called `rounds` times."""
    spare = edges // 4 + 16  # some of the drawn arcs will be repeats or self-loops
    while len(arcs) < edges and rounds > 0:
        drawn = draw(edges - len(arcs) + spare)
        arcs = distinct(np.concatenate([arcs, drawn]), directed)[:edges]
        rounds -= 1
    return arcs


def top_up_at_random(arcs: np.ndarray, nodes: int, edges: int, directed: bool, rng: Generator) -> np.ndarray:
    """Append arcs between uniformly random nodes until there are `edges` distinct ones."""
    return top_up(arcs, edges, directed, lambda count: rng.integers(nodes, size=(count, 2)))


def zipf_chances(count: int, exponent: float) -> np.ndarray:
    """Probabilities for the ranks 1 to `count`, in proportion to rank ** -exponent."""
    weights = np.arange(1, count + 1.0) ** -exponent
    return weights / weights.sum()


def log_uniform(low: float, high: float, rng: Generator) -> float:
    return low * (high / low) ** rng.random()
