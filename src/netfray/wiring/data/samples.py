"""Labelled rows or images, and their split into training and test."""

from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from skimage import color, data, util
from sklearn import datasets

from netfray.errors import InputError
from netfray.wiring.data.arrays import Archive
from netfray.wiring.data.images import Part, read_folder
from netfray.wiring.data.options import Options
from netfray.wiring.data.reading import reading
from netfray.wiring.data.tables import Columns

TEST_SHARE = 0.3  # of a data set that has no test part of its own
LEAST_ROWS = 10
MOST_CHANNELS = 4  # a last axis up to this long holds an image's channels, unless the first axis could
TEXTURES = ("brick", "grass", "gravel", "moon", "immunohistochemistry", "hubble_deep_field")
PHOTOGRAPH_SIDE, TILE_SIDE = 512, 32


class Split(NamedTuple):
    train: np.ndarray
    train_labels: np.ndarray
    test: np.ndarray
    test_labels: np.ndarray
    classes: int

    @property
    def has_images(self) -> bool:
        return self.train.ndim == 4

    def flat(self) -> "Split":
        """The same split, with each image as one row."""
        return self._replace(train=self.train.reshape(len(self.train), -1), test=self.test.reshape(len(self.test), -1))

    def images(self) -> "Split":
        """The same split, which is refused unless it holds images."""
        if not self.has_images:
            raise InputError("this system needs images; if each row is one, set the data set's `shape`")
        return self


class Samples(NamedTuple):
    inputs: np.ndarray  # (rows, features), or (rows, channels, height, width)
    labels: np.ndarray  # indices into `classes`
    classes: np.ndarray
    is_test: np.ndarray  # all false if the data set has no test part of its own
    options: Options

    def split(self, seed: int, train_rows: int | None = None) -> Split:
        """Draw a stratified split, and scale it so that its training part runs from 0 to 1."""
        order = stratified_order(self.labels, np.random.default_rng(seed))
        is_test = self.is_test[order]
        if not is_test.any():
            is_test = np.arange(len(order)) >= (1 - TEST_SHARE) * len(order)
        train = order[~is_test][: self.options.train_rows][:train_rows]
        test = order[is_test][: self.options.test_rows]
        train_inputs, test_inputs = _scaled(self.inputs[train], self.inputs[test])
        return Split(train_inputs, self.labels[train], test_inputs, self.labels[test], len(self.classes))


def _scaled(train: np.ndarray, test: np.ndarray) -> list[np.ndarray]:
    """Scale both parts by the range of the training part: each column of a table by its own, and all pixels alike."""
    is_table = train.ndim == 2
    # A column may hold large numbers that differ little, such as times. Images are many, and need less precision.
    precision, axis = (np.float64, 0) if is_table else (np.float32, None)
    train, test = train.astype(precision), test.astype(precision)
    lowest, spread = train.min(axis), np.ptp(train, axis)
    spread = np.where(spread > 0, spread, 1)
    return [((part - lowest) / spread).astype(np.float32) for part in (train, test)]


def stratified_order(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shuffle the rows so that they start with one of each class, and every stretch has the classes' shares."""
    # Each class is spread evenly from 0 to 1, and the classes are then merged.
    places = np.empty(len(labels))
    for label in np.unique(labels):
        rows = rng.permutation(np.flatnonzero(labels == label))
        places[rows] = np.arange(len(rows)) / len(rows)
    return np.argsort(places, kind="stable")


def read_samples(
    path: str | PathLike[str],
    *,
    target: str | None = None,
    drop: Sequence[str] = (),
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    shape: Sequence[int] | None = None,
    side: int | None = None,
    train_rows: int | None = None,
    test_rows: int | None = None,
) -> Samples:
    """Read a table, an npz archive, a folder of images or of MNIST's or CIFAR's files, or `bundled:NAME`.

    `Options` describes the keywords.
    """
    chosen = Options(target, drop, delimiter, decimal, encoding, shape, side, train_rows, test_rows)
    with reading(path) as place:
        parts = [_checked(inputs, labels, chosen) for inputs, labels in _read_parts(place, chosen)]
        if len({inputs.shape[1:] for inputs, _ in parts}) > 1:
            raise InputError("the training and the test rows differ in shape")
        inputs = np.concatenate([inputs for inputs, _ in parts])
        classes, labels = np.unique(np.concatenate([labels for _, labels in parts]), return_inverse=True)
        if len(labels) < LEAST_ROWS or not 2 <= len(classes) <= len(labels) / 2:
            found = f"{len(labels):,} rows in {len(classes):,} classes"
            raise InputError(f"expected {LEAST_ROWS} rows or more, in two or more classes that recur; found {found}")
    train_inputs, _ = parts[0]
    return Samples(inputs, labels, classes, np.arange(len(labels)) >= len(train_inputs), chosen)


def _read_parts(place: Path, options: Options) -> list[Part]:
    """Read the training part and, if the data set has one, its test part."""
    if str(place) in BUNDLED:
        return [BUNDLED[str(place)]()]
    if place.is_dir():
        return read_folder(place, options.side)
    if "-ubyte" in place.name or place.suffix.lower() == ".bin":
        raise InputError("name the folder that holds MNIST's or CIFAR's files")
    if place.suffix.lower() == ".npz":
        archive = Archive(place)
        if "x_train" in archive:
            return [(archive["x_train"], archive["y_train"]), (archive["x_test"], archive["y_test"])]
        return [(archive["x"], archive["y"])]
    columns = Columns(place, options)
    labels = columns.take_labels(options.target)
    return [(columns.features().to_numpy(), labels)]


def _checked(inputs: np.ndarray, labels: np.ndarray, options: Options) -> Part:
    """Check a part, and bring any images into the shape (rows, channels, height, width)."""
    if inputs.dtype.kind not in "biuf" or not 2 <= inputs.ndim <= 4 or not inputs.size or not np.isfinite(inputs).all():
        raise InputError(f"expected rows or images of finite numbers; found {inputs.dtype} of shape {inputs.shape}")
    rows = len(inputs)
    has_nan = labels.dtype.kind == "f" and np.isnan(labels).any()
    if labels.shape not in ((rows,), (rows, 1)) or has_nan:
        raise InputError(f"expected one label for each of {rows:,} rows, none of them NaN; found {labels.shape}")
    if options.shape:
        if np.prod(options.shape) != inputs[0].size:
            raise InputError(f"a row has {inputs[0].size:,} values, which is not the `shape` {list(options.shape)}")
        inputs = inputs.reshape(rows, *options.shape)
    if inputs.ndim == 3:
        inputs = inputs[:, None]
    elif inputs.ndim == 4 and inputs.shape[3] <= MOST_CHANNELS < inputs.shape[1]:
        inputs = inputs.transpose(0, 3, 1, 2)
    return inputs, labels.ravel()


def _digits() -> Part:
    digits = datasets.load_digits()
    return digits.images, digits.target


def _shifted_digits() -> Part:
    """Put each digit at one of the nine places in a frame of 10 x 10 pixels, always the same one."""
    digits, labels = _digits()
    corners = np.random.default_rng(0).integers(3, size=(len(digits), 2))
    frames = np.zeros((len(digits), 10, 10))
    for frame, digit, (top, left) in zip(frames, digits, corners, strict=True):
        frame[top : top + 8, left : left + 8] = digit
    return frames, labels


def _texture_tiles(side: int) -> Part:
    """Cut each of six photographs into tiles that do not overlap, and take a square of `side` pixels from each."""
    tiles = []
    for name in TEXTURES:
        photograph = getattr(data, name)()[:PHOTOGRAPH_SIDE, :PHOTOGRAPH_SIDE]
        grey = util.img_as_ubyte(color.rgb2gray(photograph)) if photograph.ndim == 3 else photograph
        grid = util.view_as_blocks(grey, (TILE_SIDE, TILE_SIDE))
        tiles.append(grid[:, :, :side, :side].reshape(-1, side, side))
    return np.concatenate(tiles), np.repeat(TEXTURES, len(tiles[0]))


BUNDLED: dict[str, Callable[[], Part]] = {
    "bundled:digits": _digits,
    "bundled:shifted_digits": _shifted_digits,
    "bundled:breast_cancer": partial(datasets.load_breast_cancer, return_X_y=True),
    "bundled:wine": partial(datasets.load_wine, return_X_y=True),
    "bundled:textures": partial(_texture_tiles, TILE_SIDE),
    "bundled:patches": partial(_texture_tiles, 8),
}
