"""PATCHY-SAN (Niepert et al., ICML 2016) as the LFR-CNN paper sizes it: a 1-D CNN over the receptive fields."""

from torch import nn

from netfray.prediction.layers import Standardise, SwapAxes
from netfray.prediction.tasks import POINTS

FIELDS_PER_WINDOW = 10


def build(shape: tuple[int, ...]) -> nn.Module:
    width, size, attributes = shape
    window = min(FIELDS_PER_WINDOW, width)
    return nn.Sequential(
        Standardise(attributes),
        # A convolution whose kernel and stride are one field long is one linear map per field.
        nn.Flatten(2),
        nn.Linear(size * attributes, 16),
        nn.ReLU(),
        SwapAxes(),
        nn.Conv1d(16, 8, window),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(8 * (width - window + 1), 128),
        nn.ReLU(),
        nn.Dropout(0.5),
        nn.Linear(128, POINTS),
    )
