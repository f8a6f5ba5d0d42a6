"""The convolutional network of sparse evolutionary training, in which the fully connected layers are sparse."""

from collections.abc import Sequence
from itertools import pairwise

from torch import nn

from netfray.errors import InputError
from netfray.wiring.set_mlp import set_mlp


def set_cnn(
    shape: Sequence[int],
    classes: int,
    channels: Sequence[int] = (32, 64, 128),
    hidden: Sequence[int] = (2000, 1000),
    epsilon: float | None = 20,
    dropout: float = 0.3,
) -> nn.Sequential:
    """For (channels, height, width): per entry of `channels` two convolutions and a pooling, then `set_mlp`."""
    if len(shape) != 3 or min(shape[1:]) < 2 ** len(channels):
        raise InputError(f"{len(channels)} poolings need images of {2 ** len(channels)} pixels a side, not {shape}")
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise([shape[0], *channels]):
        for width in (inputs, outputs):
            layers += [nn.Conv2d(width, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]
        layers.append(nn.MaxPool2d(2))
    features = channels[-1] * (shape[1] >> len(channels)) * (shape[2] >> len(channels))
    return nn.Sequential(*layers, *set_mlp(features, hidden, classes, epsilon, dropout))
