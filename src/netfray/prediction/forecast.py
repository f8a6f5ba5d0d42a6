"""`predict`: a network's expected curve from a trained model."""

from os import PathLike
from pathlib import Path

import pandas as pd

from netfray.errors import choose
from netfray.networks.convert import NetworkLike
from netfray.networks.naming import Naming
from netfray.prediction.tasks import TASKS
from netfray.prediction.trained import trained_curve, trained_weights

SHIPPED = Path(__file__).with_name("weights")


def predict(
    net: NetworkLike, by: str | None = None, measure: str | None = None, model: str | PathLike[str] | None = None
) -> pd.DataFrame:
    """Predict a network's expected curve under an attack, without simulating it in full.

    The models see only which nodes are linked. They refuse a network that is unlike those they were trained on,
    and a betweenness attack on a network whose paths follow the role `length` or `strength`.

    Parameters
    ----------
    net : Network or graph
    by : str, optional
        `random`, which is the default, `degree` or `betweenness`.
    measure : str, optional
        `connectivity`, which is the default, or `controllability`.
    model : path, optional
        The folder of a model that the workflow trained, which then decides `by` and `measure`. By default the
        shipped structure_net answers.

    Returns
    -------
    DataFrame
        About a hundred rows: `removed`, `fraction`, the measure's expected value, and its `_low` and `_high`. That
        interval is meant to hold the expected curve 90% of the time; a single run scatters more widely. With
        `connectivity` comes `largest_component`, the same count over the intact network's nodes, and its interval.

    Examples
    --------
    >>> curve = netfray.predict(netfray.read("bundled:power"), by="degree")
    >>> list(curve)[:5]
    ['removed', 'fraction', 'connectivity', 'connectivity_low', 'connectivity_high']
    >>> round(float(curve.largest_component[0]), 2)
    1.0
    """
    net = Naming(net).net
    direction = "directed" if net.directed else "undirected"
    path = _shipped_weights(by, measure, direction) if model is None else trained_weights(model)
    return trained_curve(net, by, measure, path)


def _shipped_weights(by: str | None, measure: str | None, direction: str) -> Path:
    by, measure = by or "random", measure or "connectivity"
    choose("attack to predict", by, dict.fromkeys(task.attack for task in TASKS.values()))
    choose("measure to predict", measure, dict.fromkeys(task.measure for task in TASKS.values()))
    return SHIPPED / f"{measure}-{direction}-{by}.safetensors"
