"""The simulated curves that predictors learn from and are judged against."""

from typing import NamedTuple

import numpy as np

from netfray.attacks.control import require_controllability_within_reach
from netfray.attacks.measures import MEASURES
from netfray.attacks.orders import Options, Sampler, run_seeds
from netfray.attacks.runs import over_runs
from netfray.networks.network import Network
from netfray.prediction.task_attacks import attack_named
from netfray.prediction.tasks import Task, at_points


class Labels(NamedTuple):
    """A whole curve has a value for each number of removals: N under a node attack, and M + 1 under a link attack."""

    expected: np.ndarray  # the whole curve: the mean over the runs
    single: np.ndarray  # the whole curve of one further run
    median: np.ndarray  # at the 21 points: the best guess at a single run, which gives the noise floor


def task_sampler(net: Network, task: Task) -> Sampler:
    """A function from the seeds of runs to their removal orders, under the task's attack."""
    return attack_named(task.attack).plan(net, Options())


def simulate_labels(net: Network, task: Task, runs: int, seed: int, orders: np.ndarray | None = None) -> Labels:
    """Simulate one run for the single curve, and `runs` more for the expected one.

    `orders` are those of `label_orders`, if they were stored.
    """
    measure, of_edges = MEASURES[task.measure], task.of_edges
    if task.measure == "controllability":
        require_controllability_within_reach(net, of_edges)
    sample: Sampler
    if orders is None:
        sample, keys = task_sampler(net, task), run_seeds(seed, runs + 1)
    else:
        # A run's key is then its row of the stored orders, and not its seed.
        sample, keys = orders.astype(np.uint32).__getitem__, np.arange(runs + 1)
    [[single]] = over_runs(measure, net, sample, keys[:1], of_edges)
    total, points = np.zeros(len(single)), []
    for curves in over_runs(measure, net, sample, keys[1:], of_edges):
        total += curves.sum(axis=0)
        points.append(at_points(curves))
    return Labels(total / runs, single, np.median(np.concatenate(points), axis=0))


def label_orders(net: Network, attack: str, runs: int, seed: int) -> np.ndarray:
    """The runs + 1 removal orders behind the labels of that seed, so that several measures can share them."""
    sample = attack_named(attack).plan(net, Options())
    return np.concatenate(list(over_runs(lambda damage: damage.orders, net, sample, run_seeds(seed, runs + 1))))
