"""The one training loop: Adam with cosine decay, validation, early stopping and resume."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from netfray.learning.checkpoints import load_tensors, save_tensors
from netfray.progress import report

type Loss = Callable[[Tensor, Tensor], Tensor]


class Examples(Protocol):
    def __len__(self) -> int: ...

    def batch(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Inputs and targets."""


class Schedule(NamedTuple):
    epochs: int
    learning_rate: float
    batch_size: int
    patience: int  # epochs without a better validation loss before training stops


class Epoch(NamedTuple):
    epoch: int
    train_loss: float
    validation_loss: float


class Checkpoint(NamedTuple):
    """Where a training can be resumed. A file that was saved under another `key` is ignored."""

    path: Path
    key: str


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def best_epoch(history: list[Epoch]) -> Epoch:
    return min(history, key=lambda epoch: epoch.validation_loss)


def fit(
    model: nn.Module,
    loss: Loss,
    train: Examples,
    validation: Examples,
    schedule: Schedule,
    seed: int,
    checkpoint: Checkpoint | None = None,
    on_epoch: Callable[[Epoch], None] = lambda _: None,
) -> list[Epoch]:
    """Train `model` and leave it with the weights of its best epoch.

    A resumed training ends exactly as an unbroken one would, and `on_epoch` hears of its earlier epochs too.
    """
    device = best_device()
    optimiser = torch.optim.Adam(model.to(device).parameters(), schedule.learning_rate, fused=True)
    history, best = _resume(checkpoint, model, optimiser)
    for epoch in history:
        on_epoch(epoch)
    while len(history) < schedule.epochs:
        if history and len(history) - best_epoch(history).epoch >= schedule.patience:
            break
        number, rng = len(history) + 1, np.random.default_rng([seed, len(history)])
        torch.manual_seed(rng.integers(2**63))
        model.train()
        total, seen = torch.zeros((), device=device), 0
        for inputs, targets in _batches(train, rng.permutation(len(train)), schedule.batch_size, device):
            elapsed = (len(history) + seen / len(train)) / schedule.epochs
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * (1 + math.cos(math.pi * elapsed)) / 2
            value = loss(model(inputs), targets)
            value.backward()
            optimiser.step()
            optimiser.zero_grad()
            total += value.detach() * len(targets)
            seen += len(targets)
            report(f"epoch {number} of {schedule.epochs}", seen, len(train))
        epoch = Epoch(number, total.item() / seen, _mean_loss(model, loss, validation, schedule.batch_size))
        if not math.isfinite(epoch.train_loss + epoch.validation_loss):
            raise FloatingPointError(f"the loss became NaN or infinite in epoch {number}; lower the learning rate")
        history.append(epoch)
        if best_epoch(history) is epoch:
            best = {name: tensor.to("cpu", copy=True) for name, tensor in model.state_dict().items()}
        if checkpoint:
            _save(checkpoint, model, optimiser, history, best)
        on_epoch(epoch)
    model.load_state_dict(best)
    model.eval()
    return history


def _batches(examples: Examples, order: np.ndarray, size: int, device: torch.device) -> Iterator[tuple[Tensor, Tensor]]:
    for first in range(0, len(order), size):
        inputs, targets = examples.batch(order[first : first + size])
        yield torch.as_tensor(inputs, device=device), torch.as_tensor(targets, device=device)


@torch.no_grad()
def _mean_loss(model: nn.Module, loss: Loss, examples: Examples, batch_size: int) -> float:
    model.eval()
    parts = _batches(examples, np.arange(len(examples)), batch_size, best_device())
    return sum(loss(model(inputs), targets).item() * len(targets) for inputs, targets in parts) / len(examples)


def _save(
    checkpoint: Checkpoint, model: nn.Module, optimiser: torch.optim.Optimizer, history: list[Epoch], best: dict
) -> None:
    groups = {"model": model.state_dict(), "best": best, **optimiser.state_dict()["state"]}
    tensors = {f"{group}/{name}": tensor for group in groups for name, tensor in groups[group].items()}
    save_tensors(checkpoint.path, tensors, {"key": checkpoint.key, "history": history})


def _resume(
    checkpoint: Checkpoint | None, model: nn.Module, optimiser: torch.optim.Optimizer
) -> tuple[list[Epoch], dict[str, Tensor]]:
    if checkpoint is None or not checkpoint.path.exists():
        return [], {}
    tensors, note = load_tensors(checkpoint.path)
    if note["key"] != checkpoint.key:
        return [], {}
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for path, tensor in tensors.items():
        group, name = path.split("/", 1)
        groups[group][name] = tensor
    model.load_state_dict(groups.pop("model"))
    # Copies, since any tensor of the file keeps all of it mapped in memory.
    best, parameters = {name: tensor.clone() for name, tensor in groups.pop("best").items()}, list(model.parameters())
    # Fused Adam walks memory directly, so its moments must be laid out like their parameter.
    state = {
        int(index): {
            name: torch.empty_like(parameters[int(index)]).copy_(tensor) if tensor.ndim else tensor.clone()
            for name, tensor in moments.items()
        }
        for index, moments in groups.items()
    }
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return [Epoch(*epoch) for epoch in note["history"]], best
