"""An associative memory from a matrix decomposition, with its unimportant links removed. After Zheng et al."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import orth
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from netfray.errors import InputError
from netfray.networks.network import Network

MAX_UNITS = 10_000
MOST_UPDATES = 30


class PrunedMemory(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """`fit` stores its rows, in which a value above `threshold` is on. `transform` recalls them, as +1 and -1.

    Each unit gives up the share `removed` of its links, the weakest first, but none whose loss would leave a stored
    pattern with less than the share `margin` of its support. `removed_` is the share that went.
    """

    def __init__(self, removed: float = 0.657, margin: float = 0.1, threshold: float = 0.0) -> None:
        self.removed, self.margin, self.threshold = removed, margin, threshold

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        if not (0 <= self.removed <= 1 and 0 <= self.margin <= 1):
            raise InputError(f"removed and margin must be from 0 to 1, not {self.removed} and {self.margin}")
        patterns = self._states(X, reset=True).T
        if (units := len(patterns)) > MAX_UNITS:
            raise InputError(f"{units:,} units are more than the limit of {MAX_UNITS:,}")
        basis = orth(patterns)
        weights = basis @ basis.T  # projects onto the patterns, so that each is a fixed point
        np.fill_diagonal(weights, 0)
        support = patterns * (weights @ patterns)
        least, quota, unit = self.margin * support, np.full(units, round(self.removed * (units - 1))), np.arange(units)
        for other in np.argsort(abs(weights) - np.eye(units), axis=1, kind="stable").T[1:]:
            without = support - weights[unit, other, None] * patterns * patterns[other]
            goes = (quota > 0) & (without >= least).all(axis=1)
            support[goes], weights[unit[goes], other[goes]], quota = without[goes], 0, quota - goes
        self.weights_ = weights
        self.removed_ = 1 - np.count_nonzero(weights) / max(1, units * (units - 1))
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return recall(self.weights_, self._states(X, reset=False))

    def network(self) -> Network:
        return Network.from_edges(np.argwhere(self.weights_.T), len(self.weights_), directed=True)

    def _states(self, X: ArrayLike, reset: bool) -> np.ndarray:
        return np.where(validate_data(self, X, reset=reset) > self.threshold, 1.0, -1.0)


def recall(weights: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Units take the sign of their input in turn, until none changes. One without input keeps its state."""
    states = states.T.copy()
    for _ in range(MOST_UPDATES):
        before = states.copy()
        for unit, row in enumerate(weights):
            states[unit, row @ states * states[unit] < -1e-9] *= -1
        if (states == before).all():
            break
    return states.T
