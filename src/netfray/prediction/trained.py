"""A network's expected curve from a model that the study trained."""

import logging
from functools import lru_cache
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from netfray.errors import InputError
from netfray.networks.network import Network
from netfray.prediction.domain import departure
from netfray.prediction.predictor import Predictor
from netfray.prediction.tasks import FINE_POINTS, TASKS, Task, point_steps

# The table gets further rows where so many nodes are left, since connectivity shoots up at the very end.
LAST_NODES = np.array([2, 3, 4, 6, 8, 12, 16, 24, 32])
# The runs that a refusal suggests for the exact curve. Under betweenness attack they differ little, and cost most.
SUGGESTED_RUNS = 100

logger = logging.getLogger(__name__)


class UnfamiliarNetworkError(InputError):
    """The model cannot be trusted on this network. The message says how to get the exact curve.

    A command passes `file`, its network as the user typed it, and then the advice is a command too.
    """

    def __init__(self, cause: str, by: str, measure: str, file: str | None = None) -> None:
        self.parts = cause, by, measure
        if file is None:
            runs = "" if by == "betweenness" else f", runs={SUGGESTED_RUNS}"
            advice = f"netfray.attack(net, by={by!r}, measures=[{measure!r}]{runs})"
        else:
            runs = "" if by == "betweenness" else f" --runs {SUGGESTED_RUNS}"
            advice = f"netfray attack {file} --by {by} --measure {measure}{runs}"
        super().__init__(f"no prediction for this network: {cause}; for the exact curve run {advice}")


def trained_curve(net: Network, by: str | None, measure: str | None, path: Path) -> pd.DataFrame:
    """The curve that these weights predict. `by` and `measure` must be the model's own, if they are given."""
    direction = "directed" if net.directed else "undirected"
    predictor = _load(path.resolve(), path.stat().st_mtime_ns)
    task = TASKS[predictor.design.task]
    if Task(measure or task.measure, direction, by or task.attack) != task:
        refusal = f"this model predicts {task.title}, and nothing else"
        if task.direction != direction:
            refusal += f"; read the network as {task.direction}"
        raise InputError(refusal)
    _require_familiar(net, predictor, task)
    if task.counts_multiplicities and predictor.design.driver_formula == "rank":
        logger.warning("this model learnt N - rank A, which can undercount driver nodes; train it again")
    return _curve_table(net, predictor, task.measure)


def trained_weights(model: str | PathLike[str]) -> Path:
    path = Path(model) / "weights.safetensors"
    if not path.is_file():
        raise InputError(f"{model} holds no weights.safetensors; name a folder results/STUDY/models/TASK/MODEL")
    return path


@lru_cache(maxsize=16)
def _load(path: Path, modified: int) -> Predictor:
    """`modified` is part of the cache's key, so that a model that was trained again is loaded again."""
    return Predictor.load(path)


def _require_familiar(net: Network, predictor: Predictor, task: Task) -> None:
    cause = departure(net, predictor.design.domain)
    if task.attack == "betweenness" and net.lengths is not None:
        role = "strength" if net.roles.length is None else "length"
        cause = f"its paths follow the {role} in {getattr(net.roles, role)!r}, and the model counts them in steps"
    if cause:
        raise UnfamiliarNetworkError(cause, task.attack, task.measure)


def _curve_table(net: Network, predictor: Predictor, measure: str) -> pd.DataFrame:
    """The predicted points and their interval, interpolated to the table's rows."""
    [values], [half_widths] = predictor.curves(predictor.encode(net)[None])
    nodes, points = net.num_nodes, np.arange(len(values))
    # In a small network several points fall on one removal. One of the paper's 21 is then preferred.
    points = np.concatenate([points[:: predictor.kind.stride], points])
    predicted_steps, chosen = np.unique(point_steps(nodes, len(values))[points], return_index=True)
    values, half_widths = values[points[chosen]], half_widths[points[chosen]]

    steps = np.union1d(point_steps(nodes, FINE_POINTS), nodes - LAST_NODES[nodes > LAST_NODES])
    table = {"removed": steps, "fraction": steps / nodes}
    nodes_left = nodes - predicted_steps
    # Both measures are a count of at least 1 over the nodes left, and the count is what changes smoothly.
    for suffix, curve in {"": values, "_low": values - half_widths, "_high": values + half_widths}.items():
        counts = np.clip(curve * nodes_left, 1, nodes_left)
        table[measure + suffix] = np.interp(steps, predicted_steps, counts) / (nodes - steps)
    if measure == "connectivity":
        for suffix in ("", "_low", "_high"):
            table[f"largest_component{suffix}"] = table[measure + suffix] * (1 - steps / nodes)
    return pd.DataFrame(table)
