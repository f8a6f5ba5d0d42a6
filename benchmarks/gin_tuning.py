"""The GIN's validation error for a grid of settings, on a study whose `graphs` and `curves` exist.

python benchmarks/gin_tuning.py results/paper connectivity-undirected-degree
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from netfray.learning.devices import claimed_device
from netfray.learning.training import Schedule, fit
from netfray.prediction import gin
from netfray.prediction.predictor import Design, Predictor
from netfray.prediction.tasks import POINTS, task_named
from netfray.studies.prediction.splits import Split

GRID = [
    {"loss": loss, "channels": channels, "layers": layers, "learning_rate": rate}
    for loss, (channels, layers), rate in product(["squared", "absolute"], [(48, 3), (48, 6), (96, 3)], [0.001, 0.003])
]


def validation_error(results, task, epochs, settings):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    inputs = sorted((results / "graphs" / task_named(task).direction).glob("*.arrow"))
    curves = [results / "curves" / task / f"{path.stem}.parquet" for path in inputs]
    train, validation = (Split(inputs, curves, split, POINTS) for split in ("train", "validation"))
    predictor = Predictor(Design("gin", task, (), {}, {}))
    predictor.body = gin.build((), settings["channels"], settings["layers"])
    predictor.kind = predictor.kind._replace(loss=settings["loss"])
    predictor.prepare(train.batch(np.arange(1))[0], train.targets)
    schedule = Schedule(epochs, settings["learning_rate"], 32)
    networks, expected = validation.batch(np.arange(len(validation)))
    with claimed_device() as device:
        fit(predictor.to(device), predictor.loss, train.kept_on(device), validation.kept_on(device), schedule, 0)
        return settings | {"error": abs(predictor.curves(networks)[0] - expected).mean()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("task", help="such as connectivity-undirected-degree")
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.jobs, get_context("spawn")) as pool:
        rows = pool.map(partial(validation_error, arguments.results, arguments.task, arguments.epochs), GRID)
        print(pd.DataFrame(rows).to_string(index=False, float_format="%.5f"))
