"""Time and error per network, for simulation and prediction alike."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from netfray.attacks.damage import Damage
from netfray.attacks.measures import MEASURES
from netfray.attacks.orders import run_seeds
from netfray.attacks.runs import BLOCK_SIZE
from netfray.networks.network import Network
from netfray.prediction.labels import task_sampler
from netfray.prediction.tasks import POINTS, Task, at_points

# A method takes a network and a seed, and returns a curve at the 21 points.
type Method = Callable[[Network, int], np.ndarray]


class Case(NamedTuple):
    """A test network, the seed of its fresh runs, and its expected curve at the 21 points."""

    net: Network
    seed: int
    expected: np.ndarray


class Measurement(NamedTuple):
    seconds: float
    error_expected: float


def measure(method: Method, cases: list[Case]) -> Measurement:
    """Measure the mean processor time and error, after one warm-up call.

    Each call gets a copy of its network without cached adjacency lists.
    """
    method(cases[0].net, cases[0].seed)
    copies = [Network.from_edges(net.edges_and_loops, net.num_nodes, net.directed) for net, _, _ in cases]
    start = time.process_time()
    curves = [method(net, case.seed) for net, case in zip(copies, cases, strict=True)]
    seconds = (time.process_time() - start) / len(cases)
    return Measurement(seconds, float(abs(np.array(curves) - [case.expected for case in cases]).mean()))


def mean_of_runs(task: Task, runs: int, net: Network, seed: int) -> np.ndarray:
    """Simulate the attack plainly: average exact runs, in as few calls as fit in memory."""
    sample = task_sampler(net, task)
    total = np.zeros(POINTS)
    seeds, block = run_seeds(seed, runs), max(1, BLOCK_SIZE // (net.num_nodes + net.num_edges))
    for first in range(0, runs, block):
        damage = Damage(net, sample(seeds[first : first + block]), task.of_edges)
        total += at_points(MEASURES[task.measure](damage)).sum(axis=0)
    return total / runs
