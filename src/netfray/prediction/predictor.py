"""A model together with all that it needs to turn a network into a curve."""

from collections.abc import Collection
from itertools import batched
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from netfray.errors import InputError, option
from netfray.learning.checkpoints import load_tensors, save_tensors
from netfray.learning.examples import Examples
from netfray.learning.precision import mixed_precision
from netfray.networks.network import Network
from netfray.prediction.catalogue import model_named
from netfray.prediction.domain import Domain
from netfray.prediction.encoding import encode
from netfray.prediction.layers import Standardise
from netfray.prediction.own_code import as_written, blaming, is_own, safe_name
from netfray.prediction.tasks import COVERAGE, DriverFormula, task_named

# A refining model's corrections and errors are about this large, so its outputs are scaled by it.
CORRECTION = 0.02
# These keep a predicted error and a margin above zero, since calibration divides by both.
LEAST_ERROR = 1e-5
LEAST_MARGIN = 1e-9
BATCH_SIZE = 8


class Design(NamedTuple):
    """The settings that are stored beside a model's weights."""

    model: str
    task: str
    shape: tuple[int, ...]  # of one input
    encoding: dict[str, Any]  # the arguments of the inputs' encoder
    domain: Domain
    driver_formula: DriverFormula = "multiplicity"  # how its labels and probes counted undirected driver nodes


class Predictor(nn.Module):
    """The model learns the difference from the mean training curve or, if it refines one, from an estimate."""

    mean_curve: Tensor
    margins: Tensor  # for each point, the factor from the predicted error to the half-width of the interval

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design, self.kind = design, model_named(design.model)
        with blaming(self.kind.title):
            self.body = resolve_name(self.kind.builder)(tuple(design.shape))
            if not isinstance(self.body, nn.Module):
                raise InputError(f"expected a torch.nn.Module, not {type(self.body).__name__}")
        if self.kind.is_heavy:
            self.body.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.register_buffer("mean_curve", torch.zeros(self.kind.points))
        self.register_buffer("margins", torch.ones(self.kind.points))

    def prepare(self, inputs: np.ndarray, curves: np.ndarray) -> None:
        """Before training: set the fixed scaling from training data, and start with no correction."""
        self.mean_curve = torch.from_numpy(curves.mean(axis=0))
        if not isinstance(self.body, nn.Sequential):
            return
        if isinstance(self.body[0], Standardise):
            self.body[0].calibrate(torch.from_numpy(inputs))
        if type(self.body[-1]) in (nn.Linear, nn.Conv1d):
            for parameter in self.body[-1].parameters():
                nn.init.zeros_(parameter)

    def forward(self, inputs: Tensor) -> Tensor:
        """Return (networks, 2, points): each curve and its predicted error, which is 1 unless the model refines."""
        with mixed_precision(inputs.device, self.training and self.kind.is_heavy):
            outputs = self.body(inputs).float()
        if not self.kind.refines:
            return torch.stack([self.mean_curve + outputs, torch.ones_like(outputs)], dim=1)
        predicted_error = CORRECTION * nn.functional.softplus(outputs[:, 1] - 1) + LEAST_ERROR
        return torch.stack([inputs[..., 0] + CORRECTION * outputs[:, 0], predicted_error], dim=1)

    def loss(self, outputs: Tensor, expected: Tensor) -> Tensor:
        """The mean error. A refining model adds a quantile loss, which teaches it to predict a bound on its error."""
        errors = (outputs[:, 0] - expected).abs()
        if not self.kind.refines:
            return errors.square().mean() if self.kind.loss == "squared" else errors.mean()
        excess = errors.detach() - outputs[:, 1]
        return (errors + torch.maximum(COVERAGE * excess, (COVERAGE - 1) * excess)).mean()

    @property
    def loss_name(self) -> str:
        return "quantile" if self.kind.refines else self.kind.loss

    def error(self, outputs: Tensor, expected: Tensor) -> Tensor:
        """The mean absolute error at the paper's 21 points, which is what every model is tested by."""
        return (outputs[:, 0].clamp(0, 1) - expected)[:, :: self.kind.stride].abs().mean()

    @torch.no_grad()
    def curves(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Predict curves within [0, 1], and the half-widths of their intervals. Both are (networks, points)."""
        outputs = self(torch.from_numpy(inputs).to(self.margins.device))
        return outputs[:, 0].clamp(0, 1).cpu().numpy(), (outputs[:, 1] * self.margins).cpu().numpy()

    def calibrate(self, validation: Examples, families: np.ndarray) -> None:
        """After training: scale the intervals until they cover 90% of the points of every validation family.

        A user's network is of one kind, which may be the hardest, so the average over families is not enough.
        """
        batches = []
        for indices in batched(range(len(validation)), BATCH_SIZE):
            inputs, expected = validation.batch(np.array(indices))
            curves, half_widths = self.curves(inputs)
            batches.append(abs(curves - expected) / half_widths)
        ratios = np.concatenate(batches)
        per_point = np.quantile(ratios, COVERAGE, axis=0, method="higher") + LEAST_MARGIN
        for_hardest = max(np.quantile(ratios[families == family] / per_point, COVERAGE) for family in set(families))
        self.margins *= torch.from_numpy(per_point * for_hardest).to(self.margins)

    def encode(self, net: Network) -> np.ndarray:
        """Make the model's input for a network, as its training inputs were made."""
        if self.kind.simulates:
            return encode("probes", net, {"task": self.design.task, "driver_formula": self.design.driver_formula})
        return encode(self.kind.inputs, net, self.design.encoding)

    def save(self, path: Path) -> None:
        save_tensors(path, self.state_dict(), self.design._asdict())

    @classmethod
    def load(cls, path: Path, trust: Collection[str] | None = None) -> "Predictor":
        """Open trained weights. With `trust`, they may import only those of the user's functions that it names.

        A study gives none, since the names in its own weights come from its config.
        """
        weights, note = load_tensors(path)
        # A file that names no formula was trained on the rank.
        design = Design(**{"driver_formula": "rank", **note})
        if trust is not None:
            _require_trusted(design, trust)
        predictor = cls(design)
        try:
            predictor.load_state_dict(weights)
        except RuntimeError as error:
            raise InputError(
                f"{path} does not fit the layers that {predictor.kind.title} now has; train it again"
            ) from error
        return predictor.eval()


def _require_trusted(design: Design, trust: Collection[str]) -> None:
    """Importing a module runs it, so a file from someone else must not get to choose one."""
    trusted = set(map(safe_name, trust))
    for name in map(safe_name, [design.model, task_named(design.task).attack]):
        if is_own(name) and name not in trusted:
            raise InputError(
                f"this model needs to import and run {as_written(name)}; "
                f"if you trust that code, add {option('trust', as_written(name))}"
            )
