"""Driver nodes along an attack: counted if that is quick, and else bounded."""

import numpy as np
from numpy.random import Generator

from netfray.attacks.control import drivers_along
from netfray.attacks.control.lower_bound import driver_bounds
from netfray.attacks.control.undirected import TooMuchWorkError
from netfray.attacks.sampled.run import SampledRun
from netfray.compute import in_parts
from netfray.networks.labels import places_in
from netfray.networks.network import Network
from netfray.prediction.quick.result import Estimate

MULTIPLICATIONS_PER_SECOND = 5e9  # of one core, for each of the two eliminations that a count may need
# The random end of a sampled run is drawn up to this many times, and for up to this many nodes in all.
MOST_ENDS, NODES_IN_ENDS = 16, 100_000
# A sampled curve's interval has a part for chance, over the root of the nodes left, and one for bias. With the gaps
# between the runs they held 97% of the points of exact runs on the generated networks of shipped.yaml.
CHANCE, BIAS = 0.5, 0.003


def drivers_within(net: Network, order: np.ndarray, seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """The driver nodes after each removal, and how many more there may be. An exact count has no such gap."""
    try:
        drivers = drivers_along(net, order, of_edges=False, most_work=seconds * MULTIPLICATIONS_PER_SECOND)
    except TooMuchWorkError:
        return driver_bounds(net, order)
    return drivers, np.zeros(net.num_nodes)


def sampled_drivers(net: Network, runs: list[SampledRun], seconds: float, rng: Generator) -> tuple[Estimate, bool]:
    """The driver nodes from a probe's two fine runs and its pilot, and whether they were counted exactly.

    No model corrects them: a learned one did no better on real networks, since the sampled order shifts them so little.
    """

    def count(run_and_rng: tuple[SampledRun, Generator]) -> tuple[np.ndarray, np.ndarray]:
        return _with_mean_end(net, *run_and_rng, seconds / len(runs))

    counts, gaps = np.swapaxes(list(in_parts(count, list(zip(runs, rng.spawn(len(runs)), strict=True)))), 0, 1)
    nodes_left = np.arange(net.num_nodes, 0, -1)
    first, second, pilot = counts / nodes_left
    mean, gap = (first + second) / 2, (gaps[0] + gaps[1]) / 2
    half_width = CHANCE / np.sqrt(nodes_left) + BIAS + abs(first - second).mean() + abs((pilot - mean).mean())
    half_width[0] = 0  # the intact network is certain
    drivers = Estimate(mean * nodes_left, (mean - half_width) * nodes_left, (mean + half_width) * nodes_left + gap)
    return drivers, not gap.any()


def _with_mean_end(net: Network, run: SampledRun, rng: Generator, seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """`drivers_within`, but the nodes that lie between no others go in several random orders, which are averaged."""
    drivers, gaps = drivers_within(net, run.order, seconds)
    scored = len(run.sizes)
    nodes_left = net.num_nodes - scored
    arcs = places_in(run.order).astype(np.int64)[net.edges_and_loops] - scored
    end = Network.from_edges(arcs[arcs.min(axis=1) >= 0], nodes_left, net.directed)
    orders = [rng.permutation(nodes_left).astype(np.uint32) for _ in range(min(MOST_ENDS, NODES_IN_ENDS // nodes_left))]
    ends = [drivers[scored:], *(drivers_within(end, order, seconds / len(orders))[0] for order in orders)]
    return np.concatenate([drivers[:scored], np.mean(ends, axis=0)]), gaps
