"""The simulated curves that predictors learn from and are judged against."""

from typing import NamedTuple

import numpy as np

from netfray.attacks.control import require_controllability_within_reach
from netfray.attacks.measures import MEASURES
from netfray.attacks.orders import Options, plan_attack, run_seeds
from netfray.attacks.runs import over_runs
from netfray.networks.network import Network
from netfray.prediction.tasks import Task, at_points


class Labels(NamedTuple):
    expected: np.ndarray  # N values: the mean over the runs
    single: np.ndarray  # N values: one further run
    median: np.ndarray  # at the 21 points: the best guess at a single run, which gives the noise floor


def simulate_labels(net: Network, task: Task, runs: int, seed: int) -> Labels:
    if task.measure == "controllability":
        require_controllability_within_reach(net, of_edges=False)
    sample, measure, seeds = (
        plan_attack(net, task.attack, Options()),
        MEASURES[task.measure],
        run_seeds(seed, runs + 1),
    )
    [[single]] = over_runs(measure, net, sample, seeds[:1])
    total, points = np.zeros(net.num_nodes), []
    for curves in over_runs(measure, net, sample, seeds[1:]):
        total += curves.sum(axis=0)
        points.append(at_points(curves))
    return Labels(total / runs, single, np.median(np.concatenate(points), axis=0))
