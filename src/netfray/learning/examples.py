"""What the training loop learns from."""

from collections.abc import Iterator
from typing import Any, Protocol, Self

import numpy as np
import torch
from torch import Tensor

ROWS_AT_ONCE = 256


class Examples(Protocol):
    def __len__(self) -> int: ...

    def batch(self, indices: np.ndarray) -> tuple[Any, Any]:
        """Inputs and targets: each an array, or anything with torch's `to`."""


class Tensors:
    """Examples in memory, on whichever device they were made."""

    def __init__(self, inputs: np.ndarray | Tensor, targets: np.ndarray | Tensor) -> None:
        self.inputs, self.targets = torch.as_tensor(inputs), torch.as_tensor(targets)

    @classmethod
    def of(cls, examples: Examples, device: torch.device) -> Self:
        """A copy on `device`, made a few rows at a time."""
        whole = cls(
            *(torch.empty((len(examples), *it.shape[1:]), dtype=it.dtype, device=device) for it in _first(examples))
        )
        for rows in _chunks(np.arange(len(examples)), ROWS_AT_ONCE):
            whole.inputs[rows], whole.targets[rows] = (on(device, it) for it in examples.batch(rows))
        return whole

    def __len__(self) -> int:
        return len(self.inputs)

    def batch(self, indices: np.ndarray) -> tuple[Tensor, Tensor]:
        rows = on(self.inputs.device, indices)
        return self.inputs[rows], self.targets[rows]


def kept_on(device: torch.device, examples: Examples) -> Examples:
    """Examples of one shape, copied to a GPU if they take under half of its free memory."""
    if device.type == "cuda" and 2 * len(examples) * _first(examples)[0].nbytes < torch.cuda.mem_get_info(device)[0]:
        return Tensors.of(examples, device)
    return examples


def batches(examples: Examples, order: np.ndarray, size: int, device: torch.device) -> Iterator[tuple[Any, Any, int]]:
    """Inputs, targets and their number."""
    for rows in _chunks(order, size):
        inputs, targets = examples.batch(rows)
        yield on(device, inputs), on(device, targets), len(rows)


def on(device: torch.device, data: Any) -> Any:
    # A blocking copy to a GPU would wait for all the work that is queued there.
    data = torch.as_tensor(data) if isinstance(data, np.ndarray) else data
    return data.to(device, non_blocking=device.type == "cuda")


def _chunks(order: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (order[first : first + size] for first in range(0, len(order), size))


def _first(examples: Examples) -> list[Tensor]:
    return [torch.as_tensor(it) for it in examples.batch(np.arange(1))]
