"""Layers that several predictors share."""

import torch
from torch import Tensor, nn


class Standardise(nn.Module):
    """log(1 + input), shifted and scaled for each entry of the last axis by figures from the training data."""

    centre: Tensor
    scale: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(channels))
        self.register_buffer("scale", torch.ones(channels))

    def calibrate(self, inputs: Tensor) -> None:
        spread, self.centre = torch.std_mean(inputs.log1p().flatten(0, -2), dim=0)
        self.scale = torch.where(spread > 1e-6, spread, 1)

    def forward(self, inputs: Tensor) -> Tensor:
        return (inputs.log1p() - self.centre) / self.scale


class SwapAxes(nn.Module):
    """Between (batch, positions, channels) and the (batch, channels, positions) of convolutions."""

    def forward(self, features: Tensor) -> Tensor:
        return features.transpose(1, 2)
