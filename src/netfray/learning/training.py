"""The one training loop: cosine decay, validation, early stopping and resume."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from netfray.learning.checkpoints import load_tensors, save_tensors
from netfray.learning.examples import Examples, batches
from netfray.learning.recording import Recorded
from netfray.progress import report

type Loss = Callable[[Any, Any], Tensor]

logger = logging.getLogger(__name__)


class Schedule(NamedTuple):
    epochs: int
    learning_rate: float
    batch_size: int
    patience: float = math.inf  # epochs without a better validation loss before training stops
    decay: bool = True  # of the learning rate, along a cosine to zero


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
    validation: Examples | None,
    schedule: Schedule,
    seed: int,
    checkpoint: Checkpoint | None = None,
    on_epoch: Callable[[Epoch], None] = lambda _: None,
    *,
    before_epoch: Callable[[int], None] = lambda _: None,
    optimiser: Optimizer | None = None,
    recordable: bool = False,
) -> list[Epoch]:
    """Train `model` on its device, by default with Adam, and leave it with the weights of its best epoch.

    Without `validation` the last epoch is kept, and its training loss stands for both. `before_epoch` gets the
    number of epochs done. A `recordable` step runs on a GPU as one graph; see `Recorded`.
    A resumed training ends exactly as an unbroken one would, and `on_epoch` hears of its earlier epochs too.
    """
    device = next(model.parameters()).device
    recorded = recordable and device.type == "cuda"
    optimiser = optimiser or torch.optim.Adam(model.parameters(), fused=True, capturable=recorded)
    history, best = _resume(checkpoint, model, optimiser)
    rate = torch.zeros((), device=device)  # a recorded step reads it from the GPU's memory

    def step(inputs: Any, targets: Any) -> Tensor:
        value = loss(model(inputs), targets)
        value.backward()
        optimiser.step()
        optimiser.zero_grad()
        return value.detach()

    take_step = Recorded(step) if recorded else step
    for epoch in history:
        on_epoch(epoch)
    while len(history) < schedule.epochs:
        if validation and history and len(history) - best_epoch(history).epoch >= schedule.patience:
            break
        number, rng = len(history) + 1, np.random.default_rng([seed, len(history)])
        torch.manual_seed(rng.integers(2**63))
        before_epoch(len(history))
        model.train()
        total, seen = torch.zeros((), device=device), 0
        for inputs, targets, count in batches(train, rng.permutation(len(train)), schedule.batch_size, device):
            elapsed = (len(history) + seen / len(train)) / schedule.epochs
            now = schedule.learning_rate * ((1 + math.cos(math.pi * elapsed)) / 2 if schedule.decay else 1)
            for group in optimiser.param_groups:
                group["lr"] = rate.fill_(now) if recorded else now
            total.add_(take_step(inputs, targets), alpha=count)
            seen += count
            report(f"epoch {number} of {schedule.epochs}", seen, len(train))
        mean = total.item() / seen
        epoch = Epoch(number, mean, _mean_loss(model, loss, validation, schedule, device) if validation else mean)
        if not math.isfinite(epoch.train_loss + epoch.validation_loss):
            raise FloatingPointError(f"the loss became NaN or infinite in epoch {number}; lower the learning rate")
        history.append(epoch)
        if validation and best_epoch(history) is epoch:
            best = {name: tensor.to("cpu", copy=True) for name, tensor in model.state_dict().items()}
        if checkpoint:
            _save(checkpoint, history, {"model": model.state_dict(), "best": best, **optimiser.state_dict()["state"]})
        on_epoch(epoch)
    if best:
        model.load_state_dict(best)
    if checkpoint:  # what a finished training needs, if it is asked for again
        _save(checkpoint, history, {"model": model.state_dict()})
    model.eval()
    return history


@torch.no_grad()
def _mean_loss(model: nn.Module, loss: Loss, examples: Examples, schedule: Schedule, device: torch.device) -> float:
    model.eval()
    parts = batches(examples, np.arange(len(examples)), schedule.batch_size, device)
    return float(sum(loss(model(inputs), targets) * count for inputs, targets, count in parts)) / len(examples)


def _save(checkpoint: Checkpoint, history: list[Epoch], groups: dict) -> None:
    tensors = {f"{group}/{name}": tensor for group in groups for name, tensor in groups[group].items()}
    save_tensors(checkpoint.path, tensors, {"key": checkpoint.key, "history": history})


def _resume(
    checkpoint: Checkpoint | None, model: nn.Module, optimiser: Optimizer
) -> tuple[list[Epoch], dict[str, Tensor]]:
    if checkpoint is None or not checkpoint.path.exists():
        return [], {}
    tensors, note = load_tensors(checkpoint.path)
    if note["key"] != checkpoint.key:
        return [], {}
    logger.info("resuming after epoch %d", len(note["history"]))
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for path, tensor in tensors.items():
        group, name = path.split("/", 1)
        groups[group][name] = tensor
    model.load_state_dict(groups.pop("model"))
    # Copies, since any tensor of the file keeps all of it mapped in memory.
    best, parameters = (
        {name: tensor.clone() for name, tensor in groups.pop("best", {}).items()},
        list(model.parameters()),
    )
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
