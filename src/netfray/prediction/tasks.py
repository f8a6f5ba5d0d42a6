"""What a predictor is asked: one measure of one kind of network under one attack, at 21 points."""

from typing import Literal, NamedTuple

import numpy as np

from netfray.errors import InputError, choose
from netfray.prediction.own_code import as_written, safe_name
from netfray.prediction.task_attacks import attack_named

POINTS = 21  # as in the LFR-CNN paper
FINE_POINTS = 101  # every fifth is one of the 21
COVERAGE = 0.9  # the share of points that an interval should hold
DIRECTIONS = {"directed": True, "undirected": False}
TASK_MEASURES = ["connectivity", "largest_component", "controllability"]

# Undirected driver nodes: the largest multiplicity of an eigenvalue, or the LFR-CNN paper's max(1, N - rank A).
type DriverFormula = Literal["multiplicity", "rank"]


class Task(NamedTuple):
    measure: str
    direction: str
    attack: str

    @property
    def title(self) -> str:
        return f"{self.measure}, {self.direction}, {as_written(self.attack)} attack"

    @property
    def of_edges(self) -> bool:
        """Whether the attack removes links. A curve then has M + 1 values, and else N."""
        return attack_named(self.attack).of_edges

    @property
    def counts_multiplicities(self) -> bool:
        """Whether the curve comes from eigenvalues, as undirected driver nodes do."""
        return self.measure == "controllability" and self.direction == "undirected"


def task_named(name: str) -> Task:
    """Split MEASURE-DIRECTION-ATTACK. This imports no code, even if the attack is a user's own."""
    parts = name.split("-", 2)
    if len(parts) != 3:
        raise InputError(f"a task is MEASURE-DIRECTION-ATTACK, such as connectivity-directed-random, not {name!r}")
    measure, direction, attack = parts
    choose("measure", measure, dict.fromkeys(TASK_MEASURES))
    choose("direction", direction, DIRECTIONS)
    return Task(measure, direction, safe_name(attack))


def point_steps(nodes: int, points: int = POINTS) -> np.ndarray:
    """The removals at each point. The paper's point t of 0..20 is after round(N t / 20) - 1, with halves rounded up."""
    parts = points - 1
    return np.maximum(0, (nodes * np.arange(points) + parts // 2) // parts - 1)


def at_points(curves: np.ndarray, points: int = POINTS) -> np.ndarray:
    """Sample each curve, along the last axis, at the paper's evenly spaced points."""
    return curves[..., point_steps(curves.shape[-1], points)]
