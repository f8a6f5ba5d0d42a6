"""Train the correction with torch. `predict` then needs only its weights."""

import numpy as np
import torch
from torch import Tensor, nn

from netfray.learning.examples import Tensors
from netfray.learning.training import Schedule, fit
from netfray.prediction.quick.correction import Correction, correct
from netfray.prediction.quick.examples import TRUE_SHIFT, WEIGHT

WIDTH = 32
SCHEDULE = Schedule(epochs=60, learning_rate=0.005, batch_size=32)
# Features are confined to the range between these quantiles, since the model knows too little of the rare extremes.
FEATURE_RANGE = (0.002, 0.998)
# The intervals promise 90%. They are set wider on generated networks, because real ones are harder.
VALIDATION_COVERAGE = 0.95


class Perceptron(nn.Module):
    """Holds the parameters of `correct`, under the names that it uses."""

    def __init__(self, examples: np.ndarray) -> None:
        super().__init__()
        features = examples[..., :WEIGHT].reshape(-1, examples.shape[-1] + WEIGHT)
        lowest, highest = np.quantile(features, FEATURE_RANGE, axis=0)
        spread = features.std(axis=0) + 1e-6  # a feature may be constant
        fixed = {"lowest": lowest, "highest": highest, "mean": features.mean(axis=0), "spread": spread}
        for name, values in (fixed | {"margins": np.ones(2)}).items():
            self.register_buffer(name, torch.tensor(values, dtype=torch.float32))
        shapes = {"first": (features.shape[1], WIDTH), "second": (WIDTH, WIDTH), "last": (WIDTH, 3)}
        for layer, (inputs, outputs) in shapes.items():
            size = 0 if layer == "last" else inputs**-0.5  # so training starts from the probe as it is
            self.register_parameter(f"{layer}_weights", nn.Parameter(size * torch.randn(inputs, outputs)))
            self.register_parameter(f"{layer}_biases", nn.Parameter(torch.zeros(outputs)))

    def forward(self, examples: Tensor) -> Correction:
        parameters = self.state_dict(keep_vars=True)
        return correct(parameters, examples[..., :WEIGHT], examples[..., WEIGHT], torch)


def train_correction(train: np.ndarray, validation: np.ndarray, seed: int) -> dict[str, Tensor]:
    """Both sets are (examples, places, columns). Return the parameters, with the margins of the intervals."""
    torch.manual_seed(seed)
    model = Perceptron(train)
    fit(model, _loss, Tensors(train, train), Tensors(validation, validation), SCHEDULE, seed)
    with torch.no_grad():
        examples = torch.from_numpy(validation)
        correction = model(examples)
        misses, area_misses = _misses(correction, examples)
        ratios = (misses / correction.errors, area_misses / correction.area_error)
        margins = torch.stack([ratio.quantile(VALIDATION_COVERAGE) for ratio in ratios])
    return model.state_dict() | {"margins": margins}


def _misses(correction: Correction, examples: Tensor) -> tuple[Tensor, Tensor]:
    """How far the corrected curve lies from the exact one: at each place, and in the logarithm of its area."""
    weights, true_shifts = examples[..., WEIGHT], examples[..., TRUE_SHIFT]
    area_ratio = (weights * correction.shifts.exp()).sum(-1) / (weights * true_shifts.exp()).sum(-1)
    return (correction.shifts - true_shifts).abs(), area_ratio.log().abs()


def _loss(correction: Correction, examples: Tensor) -> Tensor:
    """The negative log-likelihood of Laplace distributions, whose scales are the predicted errors."""
    misses, area_misses = _misses(correction, examples)
    at_places = misses / correction.errors + correction.errors.log()
    of_area = area_misses / correction.area_error + correction.area_error.log()
    return at_places.mean() + of_area.mean()
