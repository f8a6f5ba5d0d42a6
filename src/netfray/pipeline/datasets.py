"""One split of a task's stored curves and inputs."""

from pathlib import Path

import numpy as np
import pandas as pd

from netfray.networks.storage import read_rows
from netfray.prediction.shelf import Shelf
from netfray.prediction.tasks import POINTS, at_points

COLUMNS = ["family", "row", "network", "expected", "single", "median"]


def read_labels(curves: list[Path], split: str, points: int = POINTS) -> pd.DataFrame:
    """A file's stem is its family, and `row` is the position in that file. The median always has 21 points."""
    rows = [
        (
            path.stem,
            position,
            row["network"],
            at_points(row["expected"], points),
            at_points(row["single"], points),
            row["median"],
        )
        for path in curves
        for position, row in enumerate(read_rows(path))
        if row["split"] == split
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


class Split:
    """The inputs stay on disk until a batch asks for them, so memory does not grow with the data."""

    def __init__(self, inputs: list[Path], curves: list[Path], split: str, points: int) -> None:
        shelves = {path.stem: Shelf(path) for path in inputs}
        self.labels = read_labels(curves, split, points)
        self.places = [(shelves[row.family], row.row) for row in self.labels.itertuples()]
        self.targets = np.array(self.labels.expected.tolist(), np.float32)

    def __len__(self) -> int:
        return len(self.places)

    def batch(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Inputs of unequal length are padded with -1."""
        arrays = [shelf[row] for shelf, row in (self.places[index] for index in indices)]
        inputs = np.full((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), -1, arrays[0].dtype)
        for padded, array in zip(inputs, arrays, strict=True):
            padded[: len(array)] = array
        return inputs, self.targets[indices]
