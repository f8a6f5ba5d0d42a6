"""The learned correction of a probe's curve: a small perceptron that is applied at each place, in NumPy."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import load_file

SHIPPED = Path(__file__).with_name("correction.safetensors")
# Shifts and errors are in the logarithm of a number of removals. Errors are about this large, and never under that.
USUAL_ERROR, LEAST_ERROR = 0.1, 0.003


class Correction(NamedTuple):
    shifts: Any  # for each place
    errors: Any  # for each place: how far the truth is likely to lie from the shifted curve
    area_error: Any  # the same for the logarithm of the area under the curve


def shipped_correction(features: np.ndarray, weights: np.ndarray) -> Correction:
    """The errors are scaled to be the half-widths of intervals."""
    parameters = _shipped_parameters()
    shifts, errors, area_error = correct(parameters, features, weights, np)
    return Correction(shifts, errors * parameters["margins"][0], area_error * parameters["margins"][1])


def correct(parameters: Any, features: Any, weights: Any, library: Any) -> Correction:
    """`features` is (..., places, features). `library` is NumPy or, in training, torch.

    A feature outside the range that training has met is moved to the range's end.
    """
    hidden = (features.clip(parameters["lowest"], parameters["highest"]) - parameters["mean"]) / parameters["spread"]
    for layer in ("first", "second"):
        hidden = library.tanh(hidden @ parameters[f"{layer}_weights"] + parameters[f"{layer}_biases"])
    outputs = hidden @ parameters["last_weights"] + parameters["last_biases"]
    errors = LEAST_ERROR + USUAL_ERROR * library.exp(outputs[..., 1:])
    # A shift is counted in errors, so that a probe which is nearly exact is hardly moved.
    return Correction(outputs[..., 0] * errors[..., 0], errors[..., 0], (weights * errors[..., 1]).sum(-1))


@cache
def _shipped_parameters() -> dict[str, np.ndarray]:
    return load_file(SHIPPED)
