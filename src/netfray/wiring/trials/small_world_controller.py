"""Square waves under random disturbance. Every controller is tuned on one run and scored on another."""

import runpy
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from scipy.optimize import minimize

from netfray.errors import InputError
from netfray.wiring.damage import damage_curves, silenced
from netfray.wiring.small_world_controller import Controller, SmallWorldController, nonlinear_plant, pid, track
from netfray.wiring.trials.results import Result, damage_charts

HALF_PERIOD = 50
GAINS = (0.01, 0.1, 0.5, 2)  # from which the PID's search starts
BASELINE = "no control"


def trials(
    seed: int,
    p: list[float],
    plant: str | None,
    samples: int,
    amplitude: float,
    disturbance: float,
    rates: list[float],
    limit: float,
    response: int,
) -> Iterator[Result]:
    new_plant = runpy.run_path(plant).get("plant") if plant else nonlinear_plant
    if not callable(new_plant):
        raise InputError(f"{plant} must define plant(), which returns a function from a control value to the output")
    reference = amplitude * (-1.0) ** (np.arange(samples) // HALF_PERIOD)
    tuning, test = np.random.default_rng(seed).uniform(-disturbance, disturbance, (2, samples))

    def error(controller: Controller, pushes: np.ndarray) -> float:
        return abs(track(controller, new_plant(), reference, pushes) - reference).mean()

    def hurt(make: partial[SmallWorldController], alive: np.ndarray) -> float:
        with silenced((controller := make()).model.sites(), alive):
            return error(controller, test)

    arms = {f"p = {share:g}": ("ws", share) for share in [*p, 0]} | {"random": ("random", 0)}
    for name, (rewiring, share) in arms.items():
        makers = [
            partial(SmallWorldController, share, rate, limit=limit, response=response, rewiring=rewiring, seed=seed)
            for rate in rates
        ]
        make = min(makers, key=lambda make: error(make(), tuning))
        model = make().model
        damage = damage_curves(model.network(), partial(hurt, make), seed, list(model.sites().values()))
        against = ["p = 0", "random", "tuned PID", BASELINE] if share else []
        yield Result(name, error(make(), test), "", against, {"rate": make.args[1]}, damage_charts(damage))

    def pid_error(gains: np.ndarray) -> float:
        return error(pid(gains, limit), tuning)

    start = min(response * np.array(list(product(GAINS, repeat=3))), key=pid_error)
    yield Result("tuned PID", error(pid(minimize(pid_error, start, method="Nelder-Mead").x, limit), test))
    yield Result(BASELINE, error(lambda _: 0.0, test))
