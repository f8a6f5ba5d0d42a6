"""What a predictor is asked: one measure of one kind of network under one attack, at 21 points."""

from typing import NamedTuple

import numpy as np

POINTS = 21
FINE_POINTS = 101  # every fifth is one of the 21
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


def point_steps(nodes: int, points: int = POINTS) -> np.ndarray:
    """The authors' 21 points are after round(N t / 20) - 1 removals, with halves rounded up."""
    parts = points - 1
    return np.maximum(0, (nodes * np.arange(points) + parts // 2) // parts - 1)


def at_points(curves: np.ndarray, points: int = POINTS) -> np.ndarray:
    """Of (..., N) curves."""
    return curves[..., point_steps(curves.shape[-1], points)]
