"""A model together with all that it needs to turn a network into a curve."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from netfray.learning.checkpoints import load_tensors, save_tensors
from netfray.networks.network import Network
from netfray.prediction.catalogue import INPUTS, MODELS
from netfray.prediction.tasks import POINTS


class Design(NamedTuple):
    model: str
    task: str
    shape: tuple[int, ...]
    encoding: dict[str, Any]  # the settings of the model's inputs


class Predictor(nn.Module):
    """Standardises log(1 + input) per attribute, and learns the difference from the mean training curve."""

    centre: Tensor
    scale: Tensor
    mean_curve: Tensor

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self.body = resolve_name(MODELS[design.model].builder)(design.shape)
        self.body.to(memory_format=torch.channels_last)
        self.register_buffer("centre", torch.zeros(design.shape[-1]))
        self.register_buffer("scale", torch.ones(design.shape[-1]))
        self.register_buffer("mean_curve", torch.zeros(POINTS))

    def calibrate(self, inputs: np.ndarray, curves: np.ndarray) -> None:
        """Set the fixed scaling from training data, and start from their mean curve."""
        spread, self.centre = torch.std_mean(torch.from_numpy(inputs).log1p().flatten(0, -2), dim=0)
        self.scale, self.mean_curve = (
            torch.where(spread > 0, spread, 1),
            torch.from_numpy(curves.mean(axis=0)),
        )
        for parameter in self.body[-1].parameters():
            nn.init.zeros_(parameter)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.mean_curve + self.body((inputs.log1p() - self.centre) / self.scale)

    @torch.no_grad()
    def curves(self, inputs: np.ndarray) -> np.ndarray:
        """(networks, 21) predictions within [0, 1]."""
        return self(torch.from_numpy(inputs).to(self.mean_curve.device)).clamp(0, 1).cpu().numpy()

    def encode(self, net: Network) -> np.ndarray:
        return resolve_name(INPUTS[MODELS[self.design.model].inputs])(net, **self.design.encoding)

    def save(self, path: Path) -> None:
        save_tensors(path, self.state_dict(), self.design._asdict())

    @classmethod
    def load(cls, path: Path) -> "Predictor":
        weights, design = load_tensors(path)
        predictor = cls(Design(**design))
        predictor.load_state_dict(weights)
        return predictor.eval()
