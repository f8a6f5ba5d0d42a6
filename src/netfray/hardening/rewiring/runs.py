"""Runs of an attack, in the form in which `score` replays them on any wiring."""

from typing import NamedTuple

import numpy as np

from netfray.attacks.greedy import shuffle_groups
from netfray.hardening.rewiring.wiring import Wiring
from netfray.hardening.threat import Threat
from netfray.networks.network import Network

# A run is followed until the objective is under this share of its intact value, and then this many times as far.
COLLAPSED, HORIZON_FACTOR, SHORTEST_HORIZON = 0.02, 1.1, 50


class Runs(NamedTuple):
    """Each run goes through its row of `queues`, and removes nodes or, with `of_edges`, edges.

    A node goes only if its degree is then that entry's level. So a degree attack lists each node once for each degree
    that it may come to have, from the highest level down, and shuffled within each level. Its order then adapts to a
    swap, and changes no more than it must. For a fixed order all degrees and levels are 0.
    """

    queues: np.ndarray  # (runs, entries)
    levels: np.ndarray  # for each entry
    degrees: np.ndarray  # for each node, in the intact network
    degree_losses: np.ndarray  # for each stub, what the neighbour's degree loses when the owner goes: 1 or 0
    of_edges: bool
    horizon: int  # the nodes to remove; the later states add too little to matter

    @classmethod
    def fixed(cls, net: Network, orders: np.ndarray, of_edges: bool, horizon: int) -> "Runs":
        levels, degrees, losses = (
            np.zeros(size, np.int32) for size in (orders.shape[1], net.num_nodes, 2 * net.num_edges)
        )
        return cls(np.ascontiguousarray(orders, np.uint32), levels, degrees, losses, of_edges, horizon)

    @classmethod
    def by_degree(cls, net: Network, wiring: Wiring, threat: Threat, seeds: np.ndarray) -> "Runs":
        """`net` is the wiring's own network, and the attack is `degree`, `in_degree` or `out_degree`."""
        is_counted = np.ones(len(wiring.owners), bool)
        if net.directed and threat.against != "degree":
            is_counted = wiring.heads if threat.against == "in_degree" else ~wiring.heads
        degrees = np.bincount(wiring.owners[is_counted], minlength=net.num_nodes)
        # The nodes that can reach a level are the first so many by falling degree.
        levels, counts = np.arange(degrees.max(), -1, -1), np.bincount(degrees)[::-1].cumsum()
        bounds = np.concatenate([[0], counts.cumsum()])
        entries = np.argsort(-degrees, kind="stable")[np.arange(bounds[-1]) - bounds[:-1].repeat(counts)]
        return cls(
            shuffle_groups(entries, bounds, seeds),
            levels.repeat(counts).astype(np.int32),
            degrees.astype(np.int32),
            is_counted[wiring.partners].astype(np.int32),
            of_edges=False,
            horizon=horizon_of(net, threat, threat.orders(net, seeds[:2])),
        )


_EMPTY = np.empty(0, np.int32)
NO_RUNS = Runs(np.empty((0, 0), np.uint32), _EMPTY, _EMPTY, _EMPTY, of_edges=False, horizon=0)


def horizon_of(net: Network, threat: Threat, orders: np.ndarray) -> int:
    if threat.of_edges or threat.objective == "controllability":
        return net.num_nodes
    curve = threat.curves(net, orders).max(axis=0)
    collapse = np.count_nonzero(curve > COLLAPSED * curve[0])
    return min(net.num_nodes, max(SHORTEST_HORIZON, int(HORIZON_FACTOR * collapse)))
