"""Many runs of one attack: how many, how they spread over the cores, and their mean and spread."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np

from netfray.attacks.damage import EVERY_TWENTIETH, Damage
from netfray.attacks.orders import Sampler
from netfray.compute import in_parts
from netfray.networks.network import Network
from netfray.progress import Progress

# Nodes and edges that one block visits: enough to hide the interpreter's share of the work.
BLOCK_SIZE = 250_000
LEAST_BLOCKS = 8
ORDERING_SHARE = 0.97  # of the time, if finding the order is slow enough to report progress; measuring takes the rest

# No measure scatters by more than 0.5, so 1,000 runs keep the standard error under 0.016; it is mostly under 0.005.
STABLE_RUNS = (1000, 500, 200, 100, 50, 20, 10)
# Runs times (nodes + edges) that take about a second for the measures of components.
STABLE_WORK = 100_000_000
EXTRA_WORK_PER_UNIT = 30  # of `STABLE_WORK`, which lets cascades take about ten seconds
# How many times dearer than its components a run's driver nodes are, measured on random networks of 1,000 nodes.
DRIVER_COST = {"directed": 15, "undirected": 500}


def stable_runs(net: Network, measures: Collection[str], extra_work: float = 0) -> int:
    """How many random runs the commands average by default. Large networks get fewer, and scatter less.

    `extra_work` is what a run costs besides its measures, in links visited.
    """
    cost = 1
    if "controllability" in measures:
        cost += DRIVER_COST["directed" if net.directed else "undirected"]
    if "efficiency" in measures:
        cost += net.num_nodes
    work = cost * (net.num_nodes + net.num_edges) + extra_work / EXTRA_WORK_PER_UNIT
    return next((runs for runs in STABLE_RUNS if runs * work <= STABLE_WORK), STABLE_RUNS[-1])


def over_runs[R](
    evaluate: Callable[[Damage], R],
    net: Network,
    sample: Sampler,
    seeds: np.ndarray,
    of_edges: bool = False,
    points: np.ndarray = EVERY_TWENTIETH,
) -> Iterator[R]:
    """`evaluate` on each block of runs, in order. The blocks, and so any sum over them, ignore the core count."""
    block = max(1, min(BLOCK_SIZE // (net.num_nodes + net.num_edges), len(seeds) // LEAST_BLOCKS))
    firsts = range(0, len(seeds), block)

    def evaluate_block(first: int) -> R:
        progress = Progress(total=1)
        with progress.part(ORDERING_SHARE, at_most=True):
            orders = sample(seeds[first : first + block])
        with progress.part(progress.left):
            return evaluate(Damage(net, orders, of_edges, points))

    return in_parts(evaluate_block, firsts)


class Moments(NamedTuple):
    """The mean of some runs, and the sum of their squared distances from it."""

    runs: int
    mean: np.ndarray
    squares: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> "Moments":
        # Measuring from the first run keeps the spread exactly zero where all runs agree.
        offsets = values - values[0]
        shift = offsets.mean(axis=0)
        offsets -= shift
        return cls(len(values), values[0] + shift, np.einsum("i...,i...->...", offsets, offsets))

    def merge(self, other: "Moments") -> "Moments":
        runs, gap = self.runs + other.runs, other.mean - self.mean
        squares = self.squares + other.squares + gap**2 * (self.runs * other.runs / runs)
        return Moments(runs, self.mean + gap * (other.runs / runs), squares)

    @property
    def spread(self) -> np.ndarray:
        return np.sqrt(self.squares / self.runs)
