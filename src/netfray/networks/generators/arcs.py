"""Lists of arcs, (M, 2), while a network is being built."""

from collections.abc import Callable

import numpy as np

from netfray.networks.network import pair_keys

NO_ARCS = np.empty((0, 2), np.int64)


def distinct(arcs: np.ndarray, directed: bool) -> np.ndarray:
    """The first of each edge, in order, without self-loops."""
    arcs = arcs[arcs[:, 0] != arcs[:, 1]]
    return arcs[np.sort(np.unique(pair_keys(arcs, directed), return_index=True)[1])]


def top_up(
    arcs: np.ndarray, edges: int, directed: bool, draw: Callable[[int], np.ndarray], rounds: float = np.inf
) -> np.ndarray:
    """Append drawn arcs until `edges` of them are distinct, or for `rounds` draws."""
    while len(arcs) < edges and (rounds := rounds - 1) >= 0:
        drawn = draw(edges - len(arcs) + edges // 4 + 16)
        arcs = distinct(np.concatenate([arcs, drawn]), directed)[:edges]
    return arcs
