"""PCR, as the LFR-CNN paper describes it: a VGG-style CNN over the adjacency image."""

from torch import nn

from netfray.prediction.layers import Standardise
from netfray.prediction.tasks import POINTS

GROUPS = [[(7, 64)], [(5, 64)], [(3, 128)], [(3, 128)], [(3, 256)], [(3, 256)]]  # kernel side, channels
LARGE_GROUP = [(3, 512), (3, 512)]
LARGE_SIDE = 700


def build(shape: tuple[int, ...]) -> nn.Module:
    side, _, channels = shape
    layers = nn.Sequential(Standardise(channels), nn.Flatten(), nn.Unflatten(1, (channels, side, side)))
    for group in GROUPS + [LARGE_GROUP] * (side >= LARGE_SIDE):
        for kernel, more in group:
            convolution = nn.Conv2d(channels, more, kernel, padding="same")
            # With torch's default scale the signal fades over this many layers, and only the mean is learnt.
            nn.init.kaiming_normal_(convolution.weight)
            layers.extend([convolution, nn.ReLU()])
            channels = more
        layers.insert(len(layers) - 1, nn.MaxPool2d(2))  # commutes with ReLU, and is cheaper first
        side //= 2
    return layers.extend([nn.Flatten(), nn.Linear(side * side * channels, 4096), nn.ReLU(), nn.Linear(4096, POINTS)])
