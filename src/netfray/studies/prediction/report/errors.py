"""Prediction errors: the mean absolute difference at the 21 points.

The functions in this folder take `answers`, which are the tables of `read_answers` for all tasks.
"""

import numpy as np
import pandas as pd

from netfray.prediction.tasks import POINTS

ALL_FAMILIES = "all"
ERRORS = {  # each is the distance between two curves
    "error_expected": ("predicted", "expected"),
    "error_single": ("predicted", "single"),
    "noise_floor": ("median", "single"),
}


def stacked(column: pd.Series) -> np.ndarray:
    """Turn a column of curves into an array with a row per curve."""
    return np.array(column.tolist(), float).reshape(-1, POINTS)


def network_errors(answers: pd.DataFrame) -> pd.DataFrame:
    """Compute each row's error against the expected curve and against the single run.

    The noise floor is the median curve's error against the single run.
    `coverage` is the share of points at which the expected curve lies within the predicted interval.
    """

    def distances(first: str, second: str) -> np.ndarray:
        return abs(stacked(answers[first]) - stacked(answers[second]))

    errors = {name: distances(*curves).mean(axis=1) for name, curves in ERRORS.items()}
    half_widths = stacked(answers.half_width)
    is_covered = np.where(np.isnan(half_widths), np.nan, distances("predicted", "expected") <= half_widths)
    # The last point is left out: both measures end at exactly 1, which would flatter any interval.
    coverage = is_covered[:, :-1].mean(axis=1)
    return answers[["task", "family", "network", "model"]].assign(**errors, coverage=coverage)


def mean_errors(errors: pd.DataFrame) -> pd.DataFrame:
    """Average the errors per task, family and model, and over all families."""
    groups = pd.concat([errors.assign(family=ALL_FAMILIES), errors]).groupby(["task", "family", "model"], sort=False)
    return groups[[*ERRORS, "coverage"]].mean().assign(networks=groups.size()).reset_index()


def over_all_families(table: pd.DataFrame) -> pd.DataFrame:
    """Select the rows that hold the means over all families."""
    return table[table.family == ALL_FAMILIES]


def mean_curves(answers: pd.DataFrame, by: str) -> pd.DataFrame:
    """Average the predicted value, the simulated value and the error per task, `by`, model and point."""
    predicted, expected = stacked(answers.predicted), stacked(answers.expected)
    points = answers[["task", by, "model"]].take(np.arange(len(answers)).repeat(POINTS))
    points = points.assign(
        fraction=np.tile(np.arange(POINTS) / (POINTS - 1), len(answers)),
        predicted=predicted.ravel(),
        simulated=expected.ravel(),
        error=abs(predicted - expected).ravel(),
    )
    return points.groupby(["task", by, "model", "fraction"], sort=False).mean().reset_index()
