"""Attacks by the user's own scores: a score for each node, or a function of the network that is left."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from netfray.compute import stop_if_abandoned
from netfray.errors import InputError
from netfray.networks.editing import among
from netfray.networks.lookup import Nodes, find_labels
from netfray.networks.naming import Naming
from netfray.networks.ties import levels
from netfray.progress import Progress

type Scores = Mapping[Hashable, float] | pd.Series | np.ndarray
type Scorer = Callable[[Any], Scores]


def are_scores(by: object, naming: Naming) -> bool:
    """Whether `by` scores the nodes, as opposed to listing them in an order.

    A Series can be either. It is an order if it lists distinct nodes under plain row numbers, as the `node` column
    of `key_nodes` does.
    """
    if isinstance(by, pd.Series) and pd.api.types.is_integer_dtype(by):
        has_row_numbers = by.index.name is None and pd.api.types.is_integer_dtype(by.index)
        return not (has_row_numbers and by.is_unique and _are_nodes(by, naming))
    if isinstance(by, pd.Series | np.ndarray | list) and len(by) and pd.api.types.infer_dtype(by) == "floating":
        has_float_labels = pd.api.types.infer_dtype(naming.net.labels) == "floating"
        return not (has_float_labels and pd.Index(by).is_unique and _are_nodes(by, naming))
    return isinstance(by, Mapping)


def _are_nodes(numbers: Nodes, naming: Naming) -> bool:
    try:
        naming.node_indices(numbers)
    except InputError:
        return False
    return True


def given_scores(naming: Naming, scores: Scores) -> np.ndarray:
    """The scores, for each node of `naming.net`."""
    return _scores_of(naming, scores, naming.given.labels, np.arange(naming.net.num_nodes))


def rescored_order(naming: Naming, scorer: Scorer, batch: int, seed: int) -> np.ndarray:
    """Remove the `batch` nodes that `scorer` rates highest, again and again. `seed` breaks ties."""
    rng, nodes = np.random.default_rng(seed), naming.net.num_nodes
    order, left = np.empty(nodes, np.uint32), np.arange(nodes)
    progress = Progress(nodes**2)  # if a step's time is linear in the nodes that are left
    while len(left) > 1:  # the last node needs no score, and many functions fail on it
        residual, its_labels = _residual_graph(naming, left)
        scores = _scores_of(naming, scorer(residual), its_labels, left)
        top = np.lexsort((rng.permutation(len(left)), levels(scores)))[:batch]
        removed = nodes - len(left)
        order[removed : removed + len(top)] = left[top]
        left = np.delete(left, top)
        progress.reach(nodes**2 - len(left) ** 2)
        stop_if_abandoned()
    order[nodes - len(left) :] = left
    return order


def _residual_graph(naming: Naming, left: np.ndarray) -> tuple[Any, Any]:
    """The graph among the nodes `left`, and its labels in its own order. A NetworkX graph stays one."""
    if not naming.is_networkx:
        residual = among(naming.net, left)
        return residual, residual.labels
    graph: Any = naming.graph.copy()  # type: ignore[union-attr]
    graph.remove_nodes_from(np.delete(naming.net.labels, left))
    return graph, list(graph)


def _scores_of(naming: Naming, scores: Any, labels: Any, nodes: np.ndarray) -> np.ndarray:
    """The scores of `nodes`. Scores without labels of their own are listed in the order of `labels`."""
    labels, values = _labelled(scores, labels)
    by_node = np.full(naming.net.num_nodes, np.nan)
    try:
        by_node[find_labels(naming.net, labels)] = np.array(values, float)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"scores must be numbers ({error})") from error
    chosen = by_node[nodes]
    if np.isnan(chosen).any():
        raise InputError(f"{naming.net.describe_node(nodes[np.isnan(chosen).argmax()])} has no score")
    if (chosen == np.floor(chosen)).all():
        # Large whole numbers, such as dates, carry no rounding error. Their ranks keep close ones from tying.
        return np.unique(chosen, return_inverse=True)[1].astype(float)
    return np.nan_to_num(chosen)


def _labelled(scores: Any, labels: Any) -> tuple[Any, Any]:
    if isinstance(scores, Mapping | pd.Series):
        return scores.keys(), [score for _, score in scores.items()]
    if not np.iterable(scores):
        raise InputError(f"expected a score for each node, not {scores!r}")
    values = list(scores)
    if values and isinstance(values[0], tuple):  # NetworkX's degrees
        return _labelled(dict(values), labels)
    if len(values) != len(labels):
        raise InputError(f"{len(values):,} scores were given for {len(labels):,} nodes")
    return labels, values
