"""The scores that sum up an attack's curves, and the tables that hold both.

An attack may remove `items` nodes or links, and its order names the first `removals` of them. A score that needs more
of the curve than that is NaN. Each score has a value per run.
"""

import numpy as np
import pandas as pd

from netfray.attacks.measures import States
from netfray.attacks.runs import Moments

SCORES = ("R50", "area", "R", "ANC", "threshold", "mean_served")


def robustness_scores(states: States, items: int, removals: int, share: float) -> dict[str, np.ndarray]:
    """Removing the last node leaves nothing, and so adds nothing to a mean."""
    net, (largest, pairs, _) = states.net, states.components
    divisor = _divisor(largest, items, removals)
    scores = {
        "R": largest[:, 1:].sum(axis=1) / net.num_nodes / divisor,
        "ANC": pairs[:, 1:].sum(axis=1, dtype=float) / max(1, pairs[0, 0]) / divisor,
        "threshold": _fraction_until(largest / net.num_nodes >= share, items, removals),
    }
    if net.roles.supply is not None and net.demand.any():
        scores["mean_served"] = states.served[:, 1:].sum(axis=1) / divisor
    return scores


def extinction_scores(states: States, items: int, removals: int) -> dict[str, np.ndarray]:
    """Dunne et al.'s R50, and the area under the curve of `surviving` by the trapezoid rule."""
    surviving = states.surviving
    to_the_end = np.pad(surviving, [(0, 0), (0, items + 1 - surviving.shape[1])])
    return {
        "R50": _fraction_until(surviving > 0.5, items, removals),
        "area": np.trapezoid(to_the_end) / _divisor(surviving, items, removals),
    }


def _divisor(curves: np.ndarray, items: int, removals: int) -> float:
    is_whole = removals >= curves.shape[1] - 1
    return items if is_whole and items else np.nan


def _fraction_until(holds: np.ndarray, items: int, removals: int) -> np.ndarray:
    """The fraction removed when a condition that holds for the first steps no longer does."""
    steps_holding = np.count_nonzero(holds, axis=1)
    return np.where(steps_holding <= removals, steps_holding, np.nan) / (items or np.nan)


def score_table(scores: dict[str, Moments]) -> pd.Series:
    values = {}
    for name, moments in scores.items():
        values[name], values[f"{name}_std"] = moments.mean, moments.spread
    return pd.Series(values, dtype=float)


def curve_table(curves: dict[str, Moments], steps: int, items: int) -> pd.DataFrame:
    removed = np.arange(steps)
    columns = {"removed": removed, "fraction": removed / max(1, items)}
    for name, moments in curves.items():
        columns[name] = moments.mean
        columns[f"{name}_std"] = moments.spread
    return pd.DataFrame(columns, copy=False)
