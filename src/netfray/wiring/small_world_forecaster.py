"""Small-world networks that forecast a time series. After Wang et al.'s WSBP and NWBP."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data
from torch.nn.functional import mse_loss

from netfray.errors import require_count
from netfray.learning.examples import Tensors
from netfray.learning.training import Schedule, fit
from netfray.wiring.layered import small_world
from netfray.wiring.supervised import outputs, seeded


def lagged(series: pd.DataFrame, target: str, lags: int, horizon: int) -> tuple[pd.DataFrame, pd.Series]:
    """Per time, the last `lags` values of every column, and the target `horizon` steps later.

    The rows of `series` are evenly spaced. A time is left out if a value is missing; nothing is filled in.
    """
    require_count("lags", lags)
    require_count("horizon", horizon)
    past, future = series.shift(list(range(lags))), series[target].shift(-horizon)
    whole = past.notna().all(axis=1) & future.notna()
    return past[whole], future[whole]


class SmallWorldRegressor(RegressorMixin, BaseEstimator):
    """A deep, narrow tanh network in which the share `p` of the links skip layers.

    With `rewiring="ws"` they replace links, and with "nw" they are added. `p=0` is the plain layered network.
    """

    def __init__(
        self,
        rewiring: str = "ws",
        p: float = 0.2,
        hidden: Sequence[int] = (5, 5, 5, 5, 5),
        epochs: int = 40,
        learning_rate: float = 0.02,
        batch_size: int = 128,
        random_state: Any = 0,
    ) -> None:
        self.rewiring, self.p, self.hidden, self.random_state = rewiring, p, hidden, random_state
        self.epochs, self.learning_rate, self.batch_size = epochs, learning_rate, batch_size

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_count("epochs", self.epochs)
        require_count("batch_size", self.batch_size)
        inputs, targets = validate_data(self, X, y, y_numeric=True, dtype=np.float64)
        self.input_scale_, self.target_scale_ = StandardScaler().fit(inputs), StandardScaler().fit(targets[:, None])
        examples = Tensors(
            self.input_scale_.transform(inputs), self.target_scale_.transform(targets[:, None].astype(float))
        )
        with seeded(self.random_state) as seed:
            model = small_world([inputs.shape[1], *self.hidden, 1], self.rewiring, self.p, seed).double()
            for parameter in model.parameters():
                torch.nn.init.uniform_(parameter, -0.3, 0.3)
            fit(model, mse_loss, examples, None, Schedule(self.epochs, self.learning_rate, self.batch_size), seed)
        self.model_ = model.cpu()
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        inputs = self.input_scale_.transform(validate_data(self, X, reset=False, dtype=np.float64))
        return self.target_scale_.inverse_transform(outputs(self.model_, inputs))[:, 0]
