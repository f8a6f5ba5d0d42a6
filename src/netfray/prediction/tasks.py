"""What a predictor is asked: one measure of one kind of network under one attack, at 21 points."""

from typing import NamedTuple

import numpy as np

POINTS = 21
DIRECTIONS = {"directed": True, "undirected": False}


class Task(NamedTuple):
    measure: str
    direction: str
    attack: str

    @property
    def title(self) -> str:
        return f"{self.measure}, {self.direction}, {self.attack} attack"


TASKS = {
    f"{measure}-{direction}-{attack}": Task(measure, direction, attack)
    for measure in ("connectivity", "controllability")
    for direction in DIRECTIONS
    for attack in ("random", "degree", "betweenness")
}


def at_points(curves: np.ndarray) -> np.ndarray:
    """The authors' 21 points of (..., N) curves: point t is after round(N t / 20) - 1 removals, halves up."""
    return curves[..., np.maximum(0, (curves.shape[-1] * np.arange(POINTS) + 10) // 20 - 1)]
