"""`predict`: a network's expected curve from a trained model."""

from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netfray.errors import InputError, choose
from netfray.networks.convert import as_network
from netfray.prediction.domain import departure
from netfray.prediction.predictor import Predictor
from netfray.prediction.tasks import DIRECTIONS, FINE_POINTS, TASKS, point_steps

SHIPPED = Path(__file__).with_name("weights")
# Nodes left in the further rows at the end, where connectivity shoots up.
LAST_NODES = np.array([2, 3, 4, 6, 8, 12, 16, 24, 32])


class UnfamiliarNetworkError(InputError):
    def __init__(self, cause: str, by: str, measure: str, file: str = "FILE") -> None:
        self.parts = cause, by, measure
        runs = " --runs 100" * (by != "betweenness")
        super().__init__(
            f"no prediction for this network: {cause}; for the exact curve run "
            f"netfray attack {file} --by {by} --measure {measure}{runs}"
        )


def predict(
    net: Any, by: str | None = None, measure: str | None = None, model: str | PathLike[str] | None = None
) -> pd.DataFrame:
    """About a hundred rows: `removed`, `fraction`, the measure's expected value, and its `_low` and `_high`.

    The interval is meant to hold the expected curve 90% of the time; a single run scatters more widely.
    `model` is the folder of a model that the workflow trained, which then decides `by` and `measure`. Without
    one, the shipped structure_net answers, by default for connectivity under random attack. A network unlike
    those that the model has seen is refused.
    """
    net = as_network(net)
    direction = "directed" if net.directed else "undirected"
    if model is None:
        by, measure = by or "random", measure or "connectivity"
        choose("attack to predict", by, dict.fromkeys(task.attack for task in TASKS.values()))
        choose("measure to predict", measure, dict.fromkeys(task.measure for task in TASKS.values()))
        path = SHIPPED / f"{measure}-{direction}-{by}.safetensors"
    elif not (path := Path(model) / "weights.safetensors").is_file():
        raise InputError(f"{model} holds no weights.safetensors; name a folder results/STUDY/models/TASK/MODEL")
    predictor = _load(path.resolve(), path.stat().st_mtime_ns)
    task = TASKS[predictor.design.task]
    if (measure or task.measure, direction, by or task.attack) != task:
        hint = f"; read the network as {task.direction}" * (DIRECTIONS[task.direction] != net.directed)
        raise InputError(f"this model predicts {task.title}, and nothing else{hint}")
    if cause := departure(net, predictor.design.domain):
        raise UnfamiliarNetworkError(cause, task.attack, task.measure)

    [values], [widths] = predictor.curves(predictor.encode(net)[None])
    # In a small network several points fall on one removal. The authors' 21 then come first.
    nodes, points = net.num_nodes, np.arange(len(values))
    points = np.concatenate([points[:: predictor.kind.stride], points])
    known, first = np.unique(point_steps(nodes, len(values))[points], return_index=True)
    values, widths = values[points[first]], widths[points[first]]
    steps = np.union1d(point_steps(nodes, FINE_POINTS), nodes - LAST_NODES[nodes > LAST_NODES])
    table = {"removed": steps, "fraction": steps / nodes}
    # Both measures are a count of at least 1 over the nodes left, and the count is what changes smoothly.
    for suffix, curve in {"": values, "_low": values - widths, "_high": values + widths}.items():
        counts = np.clip(curve * (nodes - known), 1, nodes - known)
        table[task.measure + suffix] = np.interp(steps, known, counts) / (nodes - steps)
    return pd.DataFrame(table)


@lru_cache(maxsize=16)
def _load(path: Path, modified: int) -> Predictor:
    return Predictor.load(path)
