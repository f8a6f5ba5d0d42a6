"""What `predict` has found, and the table that it returns."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from netfray.prediction.tasks import FINE_POINTS, point_steps

SUFFIXES = ("", "_low", "_high")
# The table gets further rows where so many nodes are left, since connectivity shoots up at the very end.
LAST_NODES = np.array([2, 3, 4, 6, 8, 12, 16, 24, 32])
# It also follows the collapse, with a row on each side of the removal that takes the largest component under each of
# these shares of its first size, and with evenly spaced rows up to the last of them.
FOLLOWED_SHARES = np.append(np.linspace(0.95, 0.05, 19), [0.02, 0.01])
EVEN_ROWS = 25


class Estimate(NamedTuple):
    """A number or a curve, and its interval."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def clipped(self, lowest: float | np.ndarray, highest: float | np.ndarray) -> "Estimate":
        return Estimate(*(np.clip(part, lowest, highest) for part in self))


class Forecast(NamedTuple):
    """The curves count nodes, and have a value for each number of removals."""

    method: str  # "simulated" or "corrected"
    runs: int
    largest: Estimate
    scores: dict[str, Estimate]  # R and the threshold
    drivers: Estimate | None = None
    are_drivers_exact: bool = True

    def table(self) -> pd.DataFrame:
        nodes = len(self.largest.value)
        steps = np.union1d(even_rows(nodes), _rows_of_collapse(self.largest.value))
        if self.drivers is None:
            measures = {"connectivity": (self.largest, nodes - steps), "largest_component": (self.largest, nodes)}
        else:
            measures = {"controllability": (self.drivers, nodes - steps)}
        table = pd.DataFrame({"removed": steps, "fraction": steps / nodes})
        for measure, (counts, divisor) in measures.items():
            for suffix, curve in zip(SUFFIXES, counts, strict=True):
                table[measure + suffix] = np.clip(curve[steps], 1, nodes - steps) / divisor

        table.attrs = {"method": self.method, "runs": self.runs}
        for score, estimate in self.scores.items():
            table.attrs |= {score + suffix: float(part) for suffix, part in zip(SUFFIXES, estimate, strict=True)}
        if self.drivers is not None:
            table.attrs["drivers"] = "exact" if self.are_drivers_exact else "lower bound"
        return table


def even_rows(length: int) -> np.ndarray:
    """The numbers of removals that every table shows, for a curve of this length."""
    return np.union1d(point_steps(length, FINE_POINTS), length - LAST_NODES[length > LAST_NODES])


def holding_times(largest: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The removals that it takes until no component has so many nodes: the inverse of the curve `largest`."""
    return np.searchsorted(-largest, -sizes, side="right")


def _rows_of_collapse(largest: np.ndarray) -> np.ndarray:
    falls = holding_times(largest, FOLLOWED_SHARES * largest[0])
    rows = np.concatenate([falls - 1, falls, np.linspace(0, falls[-1], EVEN_ROWS).astype(int)])
    return rows.clip(0, len(largest) - 1)
