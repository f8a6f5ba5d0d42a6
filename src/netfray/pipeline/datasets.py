"""One split of a task's stored curves and inputs."""

from pathlib import Path

import numpy as np
import pandas as pd

from netfray.networks.storage import read_rows
from netfray.prediction.shelf import Shelf
from netfray.prediction.tasks import at_points

COLUMNS = ["family", "row", "network", "expected", "single", "median"]


def read_labels(curves: list[Path], split: str) -> pd.DataFrame:
    """The labels at the 21 points. A file's stem is its family, and `row` is the position in that file."""
    rows = [
        (
            path.stem,
            position,
            row["network"],
            at_points(row["expected"]),
            at_points(row["single"]),
            row["median"],
        )
        for path in curves
        for position, row in enumerate(read_rows(path))
        if row["split"] == split
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


class Split:
    """The inputs stay on disk until a batch asks for them, so memory does not grow with the data."""

    def __init__(self, inputs: list[Path], curves: list[Path], split: str) -> None:
        shelves = {path.stem: Shelf(path) for path in inputs}
        self.labels = read_labels(curves, split)
        self.places = [(shelves[row.family], row.row) for row in self.labels.itertuples()]
        self.targets = np.array(self.labels.expected.tolist(), np.float32)

    def __len__(self) -> int:
        return len(self.places)

    def batch(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        places = (self.places[index] for index in indices)
        return np.stack([shelf[row] for shelf, row in places]), self.targets[indices]
