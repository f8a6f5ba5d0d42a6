"""Measure the time and the error of each predictor and of plain simulation, on the same networks and one core."""

import math
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from netfray.formats.spreadsheets import write_csv
from netfray.formats.storage import read_networks
from netfray.networks.network import Network
from netfray.prediction.labels import simulate_labels
from netfray.prediction.predictor import Predictor
from netfray.prediction.tasks import Task, at_points, task_named
from netfray.progress import counting
from netfray.studies.common.seeds import seed_for
from netfray.studies.prediction.labels import read_labels
from netfray.studies.prediction.report.answers import probe_estimate
from netfray.studies.prediction.report.equal_cost import SIMULATION
from netfray.studies.prediction.report.lineup import MEAN_CURVE, PROBE
from netfray.studies.prediction.report.timing import Case, Measurement, mean_of_runs, measure

TIMED_NETWORKS = 45  # shared evenly among the families; five of each of the paper's nine
FEWEST_RUNS = 4  # simulation is measured at least this far, which draws a line even if it is the slowest method
MOST_RUNS = 2**14  # far more than any label has, so further runs would show nothing but the label's own noise


def run(
    networks: list[Path],
    curves: list[Path],
    weights: list[Path],
    timing: Path,
    error_by_time: Path,
    tasks: list[str],
    runs: dict[str, int],
    seed: int,
) -> None:
    """`runs` holds the number of runs behind each task's expected curves."""
    times: list[tuple] = []
    errors: list[tuple] = []
    for name in counting(tasks):
        task = task_named(name)
        cases = _cases(
            [path for path in networks if path.parent.name == task.direction],
            [path for path in curves if path.parent.name == name],
            seed_for(seed, "fresh runs", name),
        )
        predicted = _measure_predictors([path for path in weights if path.parents[1].name == name], cases)
        longest = max(result.seconds for result in predicted.values())
        simulated = _measure_simulation(task, cases, longest)
        label = measure(partial(_expected_curve, task, runs[name]), cases)

        timed = {"single_run": simulated[1], "expected_curve": label, **predicted}
        times += [(name, method, result.seconds) for method, result in timed.items()]
        errors += [(name, method, None, *result, len(cases)) for method, result in predicted.items()]
        errors += [(name, SIMULATION, count, *result, len(cases)) for count, result in simulated.items()]
    write_csv(pd.DataFrame(times, columns=["task", "method", "seconds"]), timing)
    columns = ["task", "method", "runs", *Measurement._fields, "networks"]
    write_csv(pd.DataFrame(errors, columns=columns).astype({"runs": "Int64"}), error_by_time)


def _cases(networks: list[Path], curves: list[Path], seed: int) -> list[Case]:
    """Take the first test networks of each family. Their seeds differ from those behind their labels."""
    expected = read_labels(curves, "test").set_index("network").expected
    cases = []
    for path in networks:
        tests = (sample for sample in read_networks(path) if sample.split == "test")
        for name, _, net in islice(tests, math.ceil(TIMED_NETWORKS / len(networks))):
            cases.append(Case(net, seed_for(seed, name), expected[name]))
    return cases


def _measure_predictors(weights: list[Path], cases: list[Case]) -> dict[str, Measurement]:
    """Measure each model of one task, and the baselines that they hold."""
    models, baselines = {}, {}
    for path in weights:
        predictor = Predictor.load(path)
        models[predictor.design.model] = measure(partial(_predict, predictor), cases)
        if predictor.kind.simulates and PROBE not in baselines:
            baselines[PROBE] = measure(partial(_probe, predictor), cases)
    baselines[MEAN_CURVE] = measure(partial(_mean_curve, predictor), cases)
    return models | baselines


def _measure_simulation(task: Task, cases: list[Case], seconds: float) -> dict[int, Measurement]:
    """Measure the mean of 1, 2, 4, ... runs, until it takes longer than `seconds`."""
    results = {}
    for doublings in range(MOST_RUNS.bit_length()):
        runs = 2**doublings
        results[runs] = measure(partial(mean_of_runs, task, runs), cases)
        if runs >= FEWEST_RUNS and results[runs].seconds > seconds:
            break
    return results


def _predict(predictor: Predictor, net: Network, seed: int) -> np.ndarray:
    [curve], _ = predictor.curves(predictor.encode(net)[None])
    return curve[:: predictor.kind.stride]


def _probe(predictor: Predictor, net: Network, seed: int) -> np.ndarray:
    return probe_estimate(predictor.encode(net))


def _mean_curve(predictor: Predictor, net: Network, seed: int) -> np.ndarray:
    return predictor.mean_curve.numpy()[:: predictor.kind.stride]


def _expected_curve(task: Task, runs: int, net: Network, seed: int) -> np.ndarray:
    return at_points(simulate_labels(net, task, runs, seed).expected)
