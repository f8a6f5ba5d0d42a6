"""Each method's curve for each test network, beside the simulated curves that it is judged by."""

from pathlib import Path

import numpy as np
import pandas as pd

from netfray.formats.storage import read_rows
from netfray.prediction.array_store import ArrayStore
from netfray.prediction.tasks import FINE_POINTS, POINTS
from netfray.studies.prediction.labels import read_labels
from netfray.studies.prediction.report.lineup import MEAN_CURVE, PROBE

NO_INTERVAL = np.full(POINTS, np.nan)


def read_answers(task: str, curves: list[Path], predictions: list[Path], probes: list[Path]) -> pd.DataFrame:
    """Make one task's table with a row per test network and method: the models, the probe and the mean curve.

    Its columns are task, family, network and model, and the 21-point arrays predicted, half_width, expected, single
    and median. A study without probes gives no such files.
    """
    labels = read_labels(curves, "test").assign(task=task)

    def baseline(name: str, predicted: list[np.ndarray]) -> pd.DataFrame:
        return labels.assign(model=name, predicted=predicted, half_width=[NO_INTERVAL] * len(labels))

    parts = [labels.merge(pd.DataFrame(read_rows(path)), on=["task", "network"]) for path in predictions]
    if probes:
        stores = {path.stem: ArrayStore(path) for path in probes}
        parts.append(baseline(PROBE, [probe_estimate(stores[row.family][row.row]) for row in labels.itertuples()]))
    parts.append(baseline(MEAN_CURVE, [read_labels(curves, "train").expected.mean()] * len(labels)))
    return pd.concat(parts, ignore_index=True)


def probe_estimate(probe: np.ndarray) -> np.ndarray:
    """Take the estimated curve from a probe, at the 21 points."""
    return probe[:: (FINE_POINTS - 1) // (POINTS - 1), 0]
