"""Forecasts of the last part of a series from models of its first part."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

from netfray.errors import InputError
from netfray.wiring.costs import count_weights
from netfray.wiring.damage import module_damage
from netfray.wiring.data.series import Series
from netfray.wiring.layered import forward_links
from netfray.wiring.small_world_forecaster import SmallWorldRegressor, lagged
from netfray.wiring.trials.results import Result, damage_charts

TRAIN_SHARE = 0.7
LEAST_ROWS = 10


def in_time_order(data: Series, lags: int, horizon: int) -> tuple[pd.DataFrame, pd.Series, pd.DataFrame, pd.Series]:
    """Inputs and targets for training and for test. Every training target lies before the first test forecast."""
    inputs, targets = lagged(data.values.reset_index(drop=True), data.target, lags, horizon)
    cut = TRAIN_SHARE * len(data.values)
    train, test = inputs.index + horizon < cut, inputs.index >= cut
    if min(train.sum(), test.sum()) < LEAST_ROWS or targets[train].nunique() < 2:
        raise InputError(f"the series is too short, too flat or has too many gaps to forecast {horizon} steps ahead")
    return inputs[train], targets[train], inputs[test], targets[test]


def trials(
    data: Series, seed: int, horizons: list[int], lags: int, p: float, hidden: list[int], training: dict[str, Any]
) -> Iterator[Result]:
    for horizon in horizons:
        yield from _at_horizon(data, seed, horizon, lags, p, hidden, training)


def _at_horizon(
    data: Series, seed: int, horizon: int, lags: int, p: float, hidden: list[int], training: dict[str, Any]
) -> Iterator[Result]:
    train, train_targets, test, test_targets = in_time_order(data, lags, horizon)
    condition, baselines = f"{horizon} ahead", ["p = 0", "linear", "persistence"]

    def error(forecast: np.ndarray) -> float:
        return np.sqrt(np.mean((forecast - test_targets) ** 2)) / np.ptp(train_targets)

    def tested(model: Any) -> float:
        return error(model.predict(test))

    def links(widths: list[int]) -> int:
        return len(forward_links([train.shape[1], *widths, 1], longest=1))

    wider = list(hidden)
    while links(wider) < (1 + p) * links(hidden):
        wider[np.argmin(wider)] += 1
    arms: dict[str, tuple[dict[str, Any], list[str]]] = {
        "ws": ({"p": p}, ["random", *baselines]),
        "nw": ({"p": p, "rewiring": "nw"}, ["p = 0, wider", *baselines]),
        "random": ({"rewiring": "random"}, []),
        "p = 0": ({"p": 0}, []),
        "p = 0, wider": ({"p": 0, "hidden": wider}, []),
    }
    for name, (design, against) in arms.items():
        model = SmallWorldRegressor(hidden=hidden, random_state=seed, **training).set_params(**design)
        wired = model.fit(train, train_targets).model_
        damage = module_damage(wired.network(), wired.sites(), partial(tested, model), seed, by_site=True)
        yield Result(name, tested(model), condition, against, {"weights": count_weights(wired)}, damage_charts(damage))
    yield Result("linear", tested(LinearRegression().fit(train, train_targets)), condition)
    yield Result("persistence", error(data.values[data.target].to_numpy()[test.index]), condition)
