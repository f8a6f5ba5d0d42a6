"""One split of a task's stored inputs and curves, as examples to learn from."""

from pathlib import Path

import numpy as np
import torch

from netfray.learning.devices import free_memory
from netfray.learning.examples import Examples, Tensors
from netfray.prediction.array_store import ArrayStore
from netfray.prediction.encoding import PADDING, stacked
from netfray.studies.prediction.labels import read_labels


class Split:
    """The inputs stay on disk until a batch asks for them, so memory does not grow with the data."""

    def __init__(self, inputs: list[Path], curves: list[Path], split: str, points: int) -> None:
        stores = {path.stem: ArrayStore(path) for path in inputs}
        self.labels = read_labels(curves, split, points)
        self.places = [(stores[row.family], row.row) for row in self.labels.itertuples()]
        self.targets = np.array(self.labels.expected.tolist(), np.float32)

    def __len__(self) -> int:
        return len(self.places)

    def batch(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Read these examples' inputs and targets. Inputs of unequal length are padded."""
        return stacked([self._input(index) for index in indices]), self.targets[indices]

    def kept_on(self, device: torch.device) -> Examples:
        """Copy the examples to a GPU if they take under half of its free memory, and else leave them on disk."""
        if device.type != "cuda":
            return self
        longest = max(map(self._input, range(len(self))), key=len)
        if len(self) * longest.nbytes > free_memory(device) / 2:
            return self
        inputs = torch.full((len(self), *longest.shape), PADDING, dtype=torch.tensor(longest).dtype, device=device)
        for index, padded in enumerate(inputs):
            array = self._input(index)
            padded[: len(array)].copy_(torch.tensor(array), non_blocking=True)
        return Tensors(inputs, torch.tensor(self.targets, device=device))

    def _input(self, index: int) -> np.ndarray:
        store, row = self.places[index]
        return store[row]
