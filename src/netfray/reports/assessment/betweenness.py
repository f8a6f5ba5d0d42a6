"""The betweenness attack within a given work: exact where that is affordable, and else as close as the work allows."""

import math

import numpy as np

from netfray.attacks.orders import MAX_PATH_SIZE, removal_order
from netfray.attacks.percolation import components_along
from netfray.keynodes.comparison import betweenness_order, exact_betweenness_work
from netfray.networks.metrics.lengths import relative_cost
from netfray.networks.network import Network
from netfray.reports.assessment.work import size_of

SOURCES = 64
# The work of one ranking from sampled sources, measured on the power grid and on random networks.
WORK_PER_SOURCE = 2  # for each node and edge of the largest component
SORTING_WORK = 30  # for each node


def betweenness_attack(net: Network, work: float, seed: int) -> tuple[np.ndarray, bool]:
    """The order, and whether it is exact.

    The quickest estimate removes 1% of the nodes at a time, which is too coarse for a grid that falls apart by then.
    But it tells how soon the network falls apart, and so how small a batch the work pays for.
    """
    coarse, is_exact = betweenness_order(net, of_links=False, seed=seed, most_work=work)
    if is_exact or size_of(net) > MAX_PATH_SIZE:
        return coarse, is_exact
    searching_work = _mean_largest(net, coarse) * size_of(net) * SOURCES * WORK_PER_SOURCE * relative_cost(net)
    batch = math.ceil(net.num_nodes * (searching_work + SORTING_WORK * net.num_nodes) / work)
    finer = removal_order(net, "betweenness", seed, batch=batch, sources=SOURCES)
    if exact_betweenness_work(net, finer, of_links=False) <= work:
        return removal_order(net, "betweenness", seed), True
    return min(finer, coarse, key=lambda order: _mean_largest(net, order)), False


def _mean_largest(net: Network, order: np.ndarray) -> float:
    """The largest component's mean share of the nodes during an attack."""
    return components_along(net, order.astype(np.uint32)[None], False).largest.mean() / net.num_nodes
