"""Which nodes a loss cuts off, when, and how much of their demand the others still get."""

import heapq

import numpy as np
import pandas as pd

from netfray.cascades.losses import REMOVED, component_totals
from netfray.cascades.mechanism import Timeline
from netfray.compute import kernel
from netfray.networks.adjacency import Adjacency, arc_of_entry
from netfray.networks.network import Network


def cut_off_nodes(net: Network, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """A flag per node, from each node's component before and after the loss."""
    if net.roles.supply is not None:
        return (after != REMOVED) & (_by_node(before, net.supply) > 0) & (_by_node(after, net.supply) == 0)
    # Among the pieces of each former component, the first of the largest goes on working.
    sizes = pd.Series(_by_node(after))
    main_piece = after[sizes.groupby(before).transform("idxmax")]
    return (after != REMOVED) & (after != main_piece)


def steps_of_cutting_off(net: Network, timeline: Timeline, is_cut_off: np.ndarray) -> np.ndarray:
    """For each node that is cut off, the step at which it lost its last path to a source, or to a working node."""
    is_anchor = timeline.left.nodes & ~is_cut_off if net.roles.supply is None else net.supply > 0
    starts, targets = Adjacency.from_arcs(net.links, net.num_nodes, both_ways=True)
    entries_lost_at = timeline.links[arc_of_entry(net.links, net.num_nodes, both_ways=True)].astype(np.int64)
    return _longest_lasting_paths(
        starts, targets.astype(np.int64), entries_lost_at, np.where(is_anchor, timeline.nodes, 0).astype(np.int64)
    )


@kernel
def _longest_lasting_paths(
    starts: np.ndarray, targets: np.ndarray, lost_at: np.ndarray, lasts: np.ndarray
) -> np.ndarray:
    """Dijkstra's search for the widest paths. A path lasts until the first of its links, or its anchor, is lost."""
    queue = [(-lasts[node], node) for node in range(len(lasts)) if lasts[node] > 0]
    heapq.heapify(queue)
    while queue:
        priority, node = heapq.heappop(queue)
        if -priority == lasts[node]:
            for entry in range(starts[node], starts[node + 1]):
                neighbour, path_lasts = targets[entry], min(lasts[node], lost_at[entry])
                if path_lasts > lasts[neighbour]:
                    lasts[neighbour] = path_lasts
                    heapq.heappush(queue, (-path_lasts, neighbour))
    return lasts


def shares_served(net: Network, component_of: np.ndarray) -> np.ndarray:
    demand, supply = _by_node(component_of, net.demand), _by_node(component_of, net.supply)
    return np.divide(supply, demand, out=(supply > 0).astype(float), where=supply < demand)


def _by_node(component_of: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """For each node its component's size or sum of `values`, and 0 for a removed node."""
    return np.append(component_totals(component_of, values), 0)[component_of]  # REMOVED is the last entry
