"""Time the simulation and each predictor per test network, side by side on one core."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import pandas as pd

from netfray.attacks.measures import curve
from netfray.attacks.orders import removal_order
from netfray.formats.spreadsheets import write_csv
from netfray.formats.storage import read_networks
from netfray.networks.network import Network
from netfray.prediction.labels import simulate_labels
from netfray.prediction.predictor import Predictor
from netfray.prediction.tasks import DIRECTIONS, TASKS, Task
from netfray.progress import counting
from netfray.studies.prediction.report.errors import BASELINE
from netfray.studies.prediction.report.timing import seconds_per_network

NETWORKS_PER_FAMILY = 5


def run(networks: list[Path], weights: list[Path], timing: Path, runs: dict[str, int]) -> None:
    tests = [net for path in networks for net in _first_test_networks(path)]
    seconds: dict[tuple[str, str], float] = {}
    for path in counting(weights):
        predictor = Predictor.load(path)
        name = predictor.design.task
        task = TASKS[name]
        methods: dict[str, Callable[[Network], object]] = {
            "single_run": partial(_single_run, task),
            "expected_curve": partial(simulate_labels, task=task, runs=runs[name], seed=0),
            BASELINE: partial(_mean_curve, predictor),
            predictor.design.model: partial(_predict, predictor),
        }
        of_direction = [net for net in tests if net.directed == DIRECTIONS[task.direction]]
        for method, job in methods.items():
            if (name, method) not in seconds:
                seconds[name, method] = seconds_per_network(job, of_direction)
    write_csv(pd.Series(seconds).rename_axis(["task", "method"]).reset_index(name="seconds"), timing)


def _first_test_networks(path: Path) -> list[Network]:
    tests = (sample.net for sample in read_networks(path) if sample.split == "test")
    return list(islice(tests, NETWORKS_PER_FAMILY))


def _mean_curve(predictor: Predictor, _: Network) -> None:
    predictor.mean_curve.numpy()


def _single_run(task: Task, net: Network) -> None:
    curve(net, removal_order(net, task.attack), task.measure)


def _predict(predictor: Predictor, net: Network) -> None:
    predictor.curves(predictor.encode(net)[None])
