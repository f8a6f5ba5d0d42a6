"""Arrays in and out of the training loop."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

ROWS_AT_ONCE = 1024


@contextmanager
def seeded(seed: Any) -> Iterator[int]:
    """Seeds torch within the block only. `seed` is anything that NumPy takes as one, and an integer comes back."""
    number = int(np.random.default_rng(seed).integers(2**32))
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(number)
        yield number


@contextmanager
def recorded(module: nn.Module) -> Iterator[list[Tensor]]:
    """The list of the module's outputs within the block."""
    seen: list[Tensor] = []
    with module.register_forward_hook(lambda _, __, output: seen.append(output)):
        yield seen


@torch.no_grad()
def outputs(model: nn.Module, inputs: np.ndarray | Tensor) -> np.ndarray:
    """In evaluation mode, on the model's device and in its precision."""
    like = next(model.eval().parameters())
    return torch.cat(
        [model(rows.to(like)).cpu() for rows in torch.asarray(inputs, copy=True).split(ROWS_AT_ONCE)]
    ).numpy()


def accuracy(model: nn.Module, inputs: np.ndarray, labels: np.ndarray) -> float:
    return float(np.mean(outputs(model, inputs).argmax(axis=1) == labels))
