"""A texture's signature from its pixel network and a randomised network. After Ribas et al., arXiv 1806.09170."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from netfray.compute import in_parallel, kernel
from netfray.errors import InputError, require_count

RIDGE = 1e-3


class TextureSignature(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Grey images, (images, height, width), become 3 (Q + 1) numbers for each R in `radii` and Q in `hidden`.

    Flat rows are images of `shape`, or else square, or else one line of pixels. `white` is the highest grey level,
    by default the highest in `fit`.
    """

    def __init__(
        self,
        radii: Sequence[int] = (4, 6),
        hidden: Sequence[int] = (4, 9, 14),
        shape: tuple[int, int] | None = None,
        white: float | None = None,
    ) -> None:
        self.radii, self.hidden, self.shape, self.white = radii, hidden, shape, white

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        for value in [*self.radii, *self.hidden]:
            require_count("each radius and each number of hidden units", value)
        brightest = abs(self._images(X, reset=True)).max()
        self.white_ = self.white or brightest or 1.0
        self._n_features_out = 3 * len(self.radii) * sum(units + 1 for units in self.hidden)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return np.array(list(in_parallel(self._signature, self._images(X, reset=False) / self.white_)))

    def _images(self, X: ArrayLike, reset: bool) -> np.ndarray:
        images = validate_data(self, X, reset=reset, allow_nd=True, dtype=np.float64, order="C")
        if images.ndim > 3:
            raise InputError(f"expected grey images, (images, height, width), not the shape {images.shape}")
        side = math.isqrt(images.shape[1])
        flat = self.shape or ((side, side) if side**2 == images.shape[1] else (1, -1))
        return images if images.ndim == 3 else images.reshape(len(images), *flat)

    def _signature(self, image: np.ndarray) -> np.ndarray:
        measures = _standardised(pixel_measures(image, max(self.radii)).reshape(3, max(self.radii), -1))
        parts = []
        for radius in self.radii:
            for units in self.hidden:
                hidden = _with_bias(expit(_fixed_weights(units, radius + 1) @ _with_bias(measures[:, :radius])))
                parts.append(
                    np.linalg.solve(hidden @ hidden.mT + RIDGE * np.eye(units + 1), hidden @ image.reshape(-1, 1))
                )
        return np.concatenate(parts, axis=None)


@kernel
def pixel_measures(image: np.ndarray, radius: int) -> np.ndarray:
    """(3, radius, height, width): out-degree, out-strength and in-strength in the networks of radius 1, 2, and so on.

    An arc leads to each pixel within the radius that is no darker. Grey levels run from 0 to 1.
    """
    height, width = image.shape
    measures = np.zeros((3, radius, height, width))
    for down in range(-radius, radius + 1):
        for right in range(-radius, radius + 1):
            distance, first, end = math.hypot(down, right), max(0, -right), min(width, width - right)
            if distance == 0 or end <= first:
                continue
            for reach in range(math.ceil(distance), radius + 1):
                # An arc weighs its contrast, or beyond radius 1 the mean of that and its relative length.
                base, factor = ((distance - 1) / (reach - 1) / 2, 0.5) if reach > 1 else (0.0, 1.0)
                for y in range(max(0, -down), min(height, height - down)):
                    here, there = image[y, first:end], image[y + down, first + right : end + right]
                    own = measures[:, reach - 1, y, first:end]
                    for x in range(end - first):
                        rise = there[x] - here[x]
                        own[0, x] += rise >= 0
                        own[1, x] += (rise >= 0) * (base + factor * rise)
                        own[2, x] += (rise <= 0) * (base - factor * rise)
    return measures


def _fixed_weights(units: int, inputs: int) -> np.ndarray:
    """From a linear congruential sequence, so that every image meets the same network."""
    size = units * inputs
    values = [size + 1]
    while len(values) < size:
        values.append(((size + 2) * values[-1] + size + 3) % size**2)
    return _standardised(np.reshape(values, (units, inputs)))


def _standardised(rows: np.ndarray) -> np.ndarray:
    return (rows - rows.mean(axis=-1, keepdims=True)) / np.maximum(1e-9, rows.std(axis=-1, keepdims=True))


def _with_bias(rows: np.ndarray) -> np.ndarray:
    return np.concatenate([-np.ones_like(rows[:, :1]), rows], axis=1)
