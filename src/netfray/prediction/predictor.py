"""A model together with all that it needs to turn a network into a curve."""

from itertools import batched
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from netfray.learning.checkpoints import load_tensors, save_tensors
from netfray.learning.examples import Examples
from netfray.learning.precision import mixed_precision
from netfray.networks.network import Network
from netfray.prediction.catalogue import INPUTS, MODELS
from netfray.prediction.domain import Domain
from netfray.prediction.layers import Standardise

COVERAGE = 0.9
# A refining model's corrections are about this small, which its outputs are scaled to.
CORRECTION = 0.02
BATCH_SIZE = 8


class Design(NamedTuple):
    model: str
    task: str
    shape: tuple[int, ...]  # of one input
    encoding: dict[str, Any]  # the arguments of the inputs' encoder
    domain: Domain


class Predictor(nn.Module):
    """The model learns the difference from the mean training curve or, if it refines one, from an estimate."""

    mean_curve: Tensor
    margins: Tensor  # per point, what turns the model's own doubt into the half-width of an interval

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design, self.kind = design, MODELS[design.model]
        self.body = resolve_name(self.kind.builder)(design.shape)
        self.body.to(memory_format=torch.channels_last)
        self.register_buffer("mean_curve", torch.zeros(self.kind.points))
        self.register_buffer("margins", torch.ones(self.kind.points))

    def prepare(self, inputs: np.ndarray, curves: np.ndarray) -> None:
        """Before training: set the fixed scaling from training data, and start with no correction."""
        self.mean_curve = torch.from_numpy(curves.mean(axis=0))
        if isinstance(self.body[0], Standardise):
            self.body[0].calibrate(torch.from_numpy(inputs))
        for parameter in self.body[-1].parameters():
            nn.init.zeros_(parameter)

    def forward(self, inputs: Tensor) -> Tensor:
        """(networks, 2, points): the curves, and the doubt about each value."""
        with mixed_precision(inputs.device, self.training and self.kind.is_heavy):
            outputs = self.body(inputs).float()
        if not self.kind.refines:
            return torch.stack([self.mean_curve + outputs, torch.ones_like(outputs)], dim=1)
        doubt = CORRECTION * nn.functional.softplus(outputs[:, 1] - 1) + 1e-5
        return torch.stack([inputs[..., 0] + CORRECTION * outputs[:, 0], doubt], dim=1)

    def loss(self, outputs: Tensor, expected: Tensor) -> Tensor:
        """A refining model adds a quantile loss on its doubt."""
        errors = (outputs[:, 0] - expected).abs()
        if not self.kind.refines:
            return (errors.square() if self.kind.loss == "squared" else errors).mean()
        excess = errors.detach() - outputs[:, 1]
        return (errors + torch.maximum(COVERAGE * excess, (COVERAGE - 1) * excess)).mean()

    @torch.no_grad()
    def curves(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(networks, points) predictions within [0, 1], and the half-widths of their intervals."""
        outputs = self(torch.from_numpy(inputs).to(self.margins.device))
        return outputs[:, 0].clamp(0, 1).cpu().numpy(), (outputs[:, 1] * self.margins).cpu().numpy()

    def calibrate(self, validation: Examples, families: np.ndarray) -> None:
        """After training: scale the intervals until they cover 90% of the points of every validation family.

        A user's network is of one kind, which may be the hardest, so the average over families is not enough.
        """
        parts = []
        for indices in batched(range(len(validation)), BATCH_SIZE):
            inputs, expected = validation.batch(np.array(indices))
            curves, widths = self.curves(inputs)
            parts.append(abs(curves - expected) / widths)
        ratios = np.concatenate(parts)
        scale = np.quantile(ratios, COVERAGE, axis=0, method="higher") + 1e-9
        factor = max(np.quantile(ratios[families == family] / scale, COVERAGE) for family in set(families))
        self.margins *= torch.from_numpy(scale * factor).to(self.margins)

    def encode(self, net: Network) -> np.ndarray:
        return resolve_name(INPUTS[self.kind.inputs].encoder)(net, **self.design.encoding)

    def save(self, path: Path) -> None:
        save_tensors(path, self.state_dict(), self.design._asdict())

    @classmethod
    def load(cls, path: Path) -> "Predictor":
        weights, design = load_tensors(path)
        predictor = cls(Design(**design))
        predictor.load_state_dict(weights)
        return predictor.eval()
