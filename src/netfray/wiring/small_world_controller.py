"""A rewired 3-6-6-1 network that learns to control a plant while it runs. After Li et al., doi 10.1155/2013/872790."""

import math
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from netfray.errors import InputError
from netfray.wiring.layered import small_world
from netfray.wiring.supervised import seeded

type Plant = Callable[[float], float]  # takes a control value, advances one sample and returns its output
type Controller = Callable[[float], float]  # takes the error and returns the control value

SIZES = (3, 6, 6, 1)


class Incremental:
    """Changes its control by `change` of the error and of its first and second differences, within ±`limit`."""

    def __init__(self, change: Callable[[np.ndarray], float], limit: float = 10.0) -> None:
        self.change, self.limit, self.control, self.errors = change, limit, 0.0, (0.0, 0.0)

    def __call__(self, error: float) -> float:
        last, earlier = self.errors
        self.control += self.change(np.array([error, error - last, error - 2 * last + earlier]))
        self.control, self.errors = min(self.limit, max(-self.limit, self.control)), (error, last)
        return self.control


def pid(gains: ArrayLike, limit: float = 10.0) -> Controller:
    """`gains` are the proportional, the integral and the derivative one."""
    return Incremental(np.asarray(gains)[[1, 0, 2]].dot, limit)


class SmallWorldController(Incremental):
    """Call it with each sample's error. Its control moves by at most `step`.

    Each call descends on half the squared error, with the sign `response` in place of the plant's derivative.
    """

    def __init__(
        self,
        p: float = 0.1,
        rate: float = 0.1,
        step: float = 1.0,
        limit: float = 10.0,
        response: int = 1,
        rewiring: str = "ws",
        seed: int = 0,
    ) -> None:
        super().__init__(self._adapt_and_act, limit)
        with seeded(seed):
            self.model = small_world(SIZES, rewiring, p, seed)
        # Without biases, no error means no change.
        for name, parameter in self.model.named_parameters():
            if name.endswith("bias"):
                parameter.requires_grad_(False).zero_()
        self.optimiser = torch.optim.SGD(self.model.parameters(), rate)
        self.step, self.response = step, response
        self.last_change: Tensor | None = None

    @torch.enable_grad()
    def _adapt_and_act(self, errors: np.ndarray) -> float:
        if self.last_change is not None:
            self.last_change.backward(torch.tensor([[-errors[0] * self.response]], dtype=torch.float32))
            self.optimiser.step()
            self.optimiser.zero_grad()
        self.last_change = self.model(torch.tensor(errors[None], dtype=torch.float32)).tanh()
        return self.step * self.last_change.item()


def nonlinear_plant() -> Plant:
    """y(k) = a(k) y(k-1) / (1 + y(k-1)²) + u(k-1), with a(k) = 1.2 (1 - 0.8 exp(-0.1 k))."""
    output, sample = 0.0, 0

    def advance(control: float) -> float:
        nonlocal output, sample
        sample += 1
        output = 1.2 * (1 - 0.8 * math.exp(-0.1 * sample)) * output / (1 + output**2) + control
        return output

    return advance


def track(controller: Controller, plant: Plant, reference: np.ndarray, disturbance: np.ndarray) -> np.ndarray:
    """The plant's outputs in closed loop, with `disturbance` added to the control."""
    outputs = [0.0]
    for wanted, push in zip(reference.tolist(), disturbance.tolist(), strict=True):
        outputs.append(float(plant(controller(wanted - outputs[-1]) + push)))
        if not math.isfinite(outputs[-1]):
            raise InputError(f"the plant's output became {outputs[-1]} at sample {len(outputs) - 1}")
    return np.array(outputs[1:])
