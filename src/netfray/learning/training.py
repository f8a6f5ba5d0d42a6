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
from netfray.progress import Progress

type Loss = Callable[[Any, Any], Tensor]

logger = logging.getLogger(__name__)


class Schedule(NamedTuple):
    epochs: int
    learning_rate: float
    batch_size: int
    patience: float = math.inf  # epochs without a better validation loss before training stops
    decay: bool = True  # of the learning rate, along a cosine to zero

    def rate_after(self, epochs: float) -> float:
        """Compute the learning rate after a number of epochs, which need not be whole."""
        if not self.decay:
            return self.learning_rate
        return self.learning_rate * ((1 + math.cos(math.pi * (epochs / self.epochs))) / 2)


class Epoch(NamedTuple):
    epoch: int
    train_loss: float
    validation_loss: float
    validation_error: float = 0  # by the function `error`, if `fit` was given one


class Checkpoint(NamedTuple):
    """Where a training can be resumed. A file that was saved under another `key` is ignored."""

    path: Path
    key: str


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
    error: Loss | None = None,
    should_stop: Callable[[], bool] = lambda: False,
) -> list[Epoch]:
    """Train `model` on its device, by default with Adam, and leave it with the weights of its best epoch.

    Without `validation` the last epoch is kept, and its training loss stands for both. `before_epoch` gets the
    number of epochs done. `error` is measured beside the validation loss and decides nothing; it lets models with
    different losses be compared. `should_stop` is asked before each epoch.
    A resumed training ends exactly as an unbroken one would, and calls `on_epoch` for its earlier epochs too.
    """
    optimiser = optimiser or torch.optim.Adam(model.parameters(), fused=True)
    history, best_weights = _resume(checkpoint, model, optimiser)
    trainer = _Trainer(model, loss, optimiser, schedule)
    for epoch in history:
        on_epoch(epoch)
    progress = Progress(schedule.epochs - len(history))
    while len(history) < schedule.epochs and not should_stop():
        done = len(history)
        if validation and history and done - best_epoch(history).epoch >= schedule.patience:
            break
        # Each epoch has a seed of its own, so a checkpoint needs no random state.
        rng = np.random.default_rng([seed, done])
        torch.manual_seed(rng.integers(2**63))
        before_epoch(done)
        with progress.part(stage=f"epoch {done + 1} of {schedule.epochs}"):
            train_loss = trainer.train_epoch(train, rng.permutation(len(train)), done)
        if validation:
            epoch = Epoch(done + 1, train_loss, *trainer.means(validation, [loss, error] if error else [loss]))
        else:
            epoch = Epoch(done + 1, train_loss, train_loss)
        if not math.isfinite(epoch.train_loss + epoch.validation_loss):
            raise FloatingPointError(f"the loss became NaN or infinite in epoch {done + 1}; lower the learning rate")
        history.append(epoch)
        if validation and best_epoch(history) is epoch:
            best_weights = {name: tensor.to("cpu", copy=True) for name, tensor in model.state_dict().items()}
        if checkpoint:
            moments = optimiser.state_dict()["state"]
            _save(checkpoint, history, {"model": model.state_dict(), "best": best_weights, **moments})
        on_epoch(epoch)
    if best_weights:
        model.load_state_dict(best_weights)
    if checkpoint:  # If the finished training is asked for again, it needs only its weights.
        _save(checkpoint, history, {"model": model.state_dict()})
    model.eval()
    return history


class _Trainer:
    """Takes a model through the batches of one epoch."""

    def __init__(self, model: nn.Module, loss: Loss, optimiser: Optimizer, schedule: Schedule) -> None:
        self.model = model
        self.loss = loss
        self.optimiser = optimiser
        self.schedule = schedule
        self.device = next(model.parameters()).device

    def step(self, inputs: Any, targets: Any) -> Tensor:
        value = self.loss(self.model(inputs), targets)
        value.backward()
        self.optimiser.step()
        self.optimiser.zero_grad()
        return value.detach()

    def train_epoch(self, examples: Examples, order: np.ndarray, epochs_done: int) -> float:
        """Learn from each example once, in this order, and return the mean loss."""
        self.model.train()
        total = torch.zeros((), device=self.device)
        seen, progress = 0, Progress(len(examples))
        for inputs, targets, count in batches(examples, order, self.schedule.batch_size, self.device):
            self._set_rate(self.schedule.rate_after(epochs_done + seen / len(examples)))
            total.add_(self.step(inputs, targets), alpha=count)
            seen += count
            progress.reach(seen)
        return total.item() / seen

    @torch.no_grad()
    def means(self, examples: Examples, losses: list[Loss]) -> list[float]:
        """Average each of the losses over the examples, in one pass of the model."""
        self.model.eval()
        totals = torch.zeros(len(losses), device=self.device)
        order = np.arange(len(examples))
        for inputs, targets, count in batches(examples, order, self.schedule.batch_size, self.device):
            outputs = self.model(inputs)
            totals += count * torch.stack([loss(outputs, targets) for loss in losses])
        return [total / len(examples) for total in totals.tolist()]

    def _set_rate(self, rate: float) -> None:
        for group in self.optimiser.param_groups:
            group["lr"] = rate


def _save(checkpoint: Checkpoint, history: list[Epoch], groups: dict) -> None:
    """Save groups of tensors: "model", "best", and the optimiser's state under the index of each parameter."""
    tensors = {f"{group}/{name}": tensor for group in groups for name, tensor in groups[group].items()}
    save_tensors(checkpoint.path, tensors, {"key": checkpoint.key, "history": history})


def _resume(
    checkpoint: Checkpoint | None, model: nn.Module, optimiser: Optimizer
) -> tuple[list[Epoch], dict[str, Tensor]]:
    """Load the model and the optimiser from a checkpoint, if it fits. Return the epochs so far and the best weights."""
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
    # Every tensor is copied, since one that points into the file keeps the whole file mapped in memory.
    best_weights = {name: tensor.clone() for name, tensor in groups.pop("best", {}).items()}
    parameters = list(model.parameters())
    state = {
        int(index): {name: _copy_like(parameters[int(index)], tensor) for name, tensor in moments.items()}
        for index, moments in groups.items()
    }
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return [Epoch(*epoch) for epoch in note["history"]], best_weights


def _copy_like(parameter: Tensor, moment: Tensor) -> Tensor:
    """Copy a moment into its parameter's memory layout, since fused Adam walks through both in step."""
    if moment.ndim == 0:  # the count of steps
        return moment.clone()
    return torch.empty_like(parameter).copy_(moment)
