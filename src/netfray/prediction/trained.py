"""A network's expected curve from a model that the study trained."""

import logging
from collections.abc import Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from netfray.errors import InputError
from netfray.networks.network import Network
from netfray.prediction.domain import departure
from netfray.prediction.own_code import safe_name
from netfray.prediction.predictor import Predictor
from netfray.prediction.quick.result import even_rows
from netfray.prediction.refusal import UnfamiliarNetworkError
from netfray.prediction.tasks import Task, point_steps, task_named

ALONG_PATHS = ["betweenness", "edge_betweenness", "closeness"]

logger = logging.getLogger(__name__)


def trained_curve(
    net: Network, by: str | None, measure: str | None, path: Path, trust: str | Sequence[str] = ()
) -> pd.DataFrame:
    """The curve that these weights predict. `by` and `measure` must be the model's own, if they are given.

    `trust` names the user's functions that the weights may import.
    """
    direction = "directed" if net.directed else "undirected"
    predictor = _load(path.resolve(), path.stat().st_mtime_ns, (trust,) if isinstance(trust, str) else tuple(trust))
    task = task_named(predictor.design.task)
    if Task(measure or task.measure, direction, safe_name(by or task.attack)) != task:
        refusal = f"this model predicts {task.title}, and nothing else"
        if task.direction != direction:
            refusal += f"; read the network as {task.direction}"
        raise InputError(refusal)
    _require_familiar(net, predictor, task)
    if task.counts_multiplicities and predictor.design.driver_formula == "rank":
        logger.warning("this model learnt N - rank A, which can undercount driver nodes; train it again")
    return _curve_table(net, predictor, task)


def trained_weights(model: str | PathLike[str]) -> Path:
    path = Path(model) / "weights.safetensors"
    if not path.is_file():
        raise InputError(f"{model} holds no weights.safetensors; name a folder results/STUDY/models/TASK/MODEL")
    return path


@lru_cache(maxsize=16)
def _load(path: Path, modified: int, trust: tuple[str, ...]) -> Predictor:
    """`modified` is part of the cache's key, so that a model that was trained again is loaded again."""
    return Predictor.load(path, trust)


def _require_familiar(net: Network, predictor: Predictor, task: Task) -> None:
    cause = departure(net, predictor.design.domain)
    if task.of_edges and net.num_links != net.num_edges:
        cause = "it has parallel links, and the model has learnt to remove each pair of nodes at once"
    if task.attack == "pagerank" and net.roles.strength is not None:
        cause = f"its PageRank follows the strength in {net.roles.strength!r}, and the model ignores strengths"
    if task.attack in ALONG_PATHS and net.lengths is not None:
        role = "strength" if net.roles.length is None else "length"
        cause = f"its paths follow the {role} in {getattr(net.roles, role)!r}, and the model counts them in steps"
    if cause:
        raise UnfamiliarNetworkError(cause, task.attack, task.measure)


def _curve_table(net: Network, predictor: Predictor, task: Task) -> pd.DataFrame:
    """The predicted points and their interval, interpolated to the table's rows."""
    [values], [half_widths] = predictor.curves(predictor.encode(net)[None])
    nodes = net.num_nodes
    # By the number of removals: the nodes left, and what the measure divides its count by.
    nodes_left = np.full(net.num_edges + 1, nodes) if task.of_edges else np.arange(nodes, 0, -1)
    divisors = np.full_like(nodes_left, nodes) if task.measure == "largest_component" else nodes_left
    length = len(nodes_left)

    # In a small network several points fall on one removal. One of the paper's 21 is then preferred.
    points = np.arange(len(values))
    points = np.concatenate([points[:: predictor.kind.stride], points])
    predicted_steps, chosen = np.unique(point_steps(length, len(values))[points], return_index=True)
    values, half_widths = values[points[chosen]], half_widths[points[chosen]]

    steps = even_rows(length)
    table = {"removed": steps, "fraction": steps / (max(1, net.num_edges) if task.of_edges else nodes)}
    # Each measure is a count of at least 1 over a divisor, and the count is what changes smoothly.
    for suffix, curve in {"": values, "_low": values - half_widths, "_high": values + half_widths}.items():
        counts = np.clip(curve * divisors[predicted_steps], 1, nodes_left[predicted_steps])
        table[task.measure + suffix] = np.interp(steps, predicted_steps, counts) / divisors[steps]
    if task.measure == "connectivity":
        for suffix in ("", "_low", "_high"):
            table[f"largest_component{suffix}"] = table[task.measure + suffix] * (nodes_left[steps] / nodes)
    return pd.DataFrame(table)
