"""A self-organizing network of Boolean units, after Schetinin, "Self-Organizing Multilayered Neural Networks of
Optimal Complexity"."""

from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from netfray.errors import InputError, require_count

# The ten functions that depend on both inputs, with their values at (a, b) = 00, 01, 10 and 11.
FUNCTIONS = {
    "{a} and {b}": (0, 0, 0, 1),
    "{a} or {b}": (0, 1, 1, 1),
    "{a} and not {b}": (0, 0, 1, 0),
    "not {a} and {b}": (0, 1, 0, 0),
    "{a} or not {b}": (1, 0, 1, 1),
    "not {a} or {b}": (1, 1, 0, 1),
    "not {a} and not {b}": (1, 0, 0, 0),
    "not {a} or not {b}": (1, 1, 1, 0),
    "{a} != {b}": (0, 1, 1, 0),
    "{a} == {b}": (1, 0, 0, 1),
}
TRUTH = np.array(list(FUNCTIONS.values()))
MAX_FEATURES = 20_000


class Unit(NamedTuple):
    """A feature's cut or, with a parent, a function of that unit and the cut."""

    feature: int
    parent: "Unit | None" = None
    function: int = 0

    def lineage(self) -> list["Unit"]:
        return [*(self.parent.lineage() if self.parent else []), self]


class Collective(NamedTuple):
    """The equally good networks that tell one class from the rest."""

    thresholds: np.ndarray
    above: np.ndarray  # whether a feature speaks for the class above its threshold
    members: list[Unit]
    errors: int

    def votes(self, features: np.ndarray) -> np.ndarray:
        cuts = (features > self.thresholds) == self.above

        def output(unit: Unit) -> np.ndarray:
            cut = cuts[:, unit.feature]
            return cut if unit.parent is None else TRUTH[unit.function, 2 * output(unit.parent) + cut]

        return sum(map(output, self.members), np.zeros(len(features))) / max(1, len(self.members))

    def formula(self, unit: Unit, names: Sequence[str]) -> str:
        cut = f"{names[unit.feature]} {'>' if self.above[unit.feature] else '<='} {self.thresholds[unit.feature]}"
        if unit.parent is None:
            return cut
        return list(FUNCTIONS)[unit.function].format(a=f"({self.formula(unit.parent, names)})", b=f"({cut})")


class SelfOrganizingClassifier(ClassifierMixin, BaseEstimator):
    """Layers grow while a unit makes fewer training errors than both of its inputs; a layer keeps `survivors` units.

    Two classes share one collective, which speaks for the second. Of more classes, each has its own.
    """

    def __init__(self, survivors: int = 50) -> None:
        self.survivors = survivors

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_count("survivors", self.survivors)
        features, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise InputError("the labels hold only one class")
        if features.shape[1] > MAX_FEATURES:
            raise InputError(f"{features.shape[1]:,} features are more than the limit of {MAX_FEATURES:,}")
        order = np.argsort(features, axis=0)
        self.collectives_ = [_grow(features, order, labels == name, self.survivors) for name in self._spoken_for()]
        return self

    def votes(self, X: ArrayLike) -> np.ndarray:
        """(rows, classes): the share of the votes for each class."""
        check_is_fitted(self)
        features = validate_data(self, X, dtype=np.float64, reset=False)
        shares = np.column_stack([collective.votes(features) for collective in self.collectives_])
        return np.hstack([1 - shares, shares]) if len(self.classes_) == 2 else shares

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class with the largest share; of equals, the first."""
        winners = self.votes(X).argmax(axis=1)
        return self.classes_[winners]

    def coherence(self, X: ArrayLike) -> np.ndarray:
        """The share of the votes that agree with the prediction, in the collective that agrees least."""
        shares = self.votes(X)
        return np.where(shares.argmax(axis=1, keepdims=True) == range(shares.shape[1]), shares, 1 - shares).min(axis=1)

    def rules(self, names: Sequence[str] | None = None) -> dict[Any, list[str]]:
        """Per class, its members as Python expressions. A class's share of the votes is the share of them that hold."""
        check_is_fitted(self)
        if names is None:
            names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(self.n_features_in_)])
        pairs = zip(self._spoken_for().tolist(), self.collectives_, strict=True)
        return {label: [it.formula(member, names) for member in it.members] for label, it in pairs}

    def _spoken_for(self) -> np.ndarray:
        return self.classes_[1:] if len(self.classes_) == 2 else self.classes_


def _grow(features: np.ndarray, order: np.ndarray, wanted: np.ndarray, survivors: int) -> Collective:
    best = [_best_cut(column[rows], wanted[rows]) for column, rows in zip(features.T, order.T, strict=True)]
    thresholds, above = map(np.array, zip(*best, strict=True))
    cuts, target, others = _packed(((features > thresholds) == above).T), _packed(wanted), _packed(~wanted)
    cut_errors = _ones(cuts ^ target)
    layer, outputs, errors = [Unit(feature) for feature in range(len(cuts))], cuts, cut_errors
    while errors.min():
        found = []
        for parent, (unit, output) in enumerate(zip(layer, outputs, strict=True)):
            # Answering yes in one of the four cells adds its other rows to the errors, and takes its wanted rows off.
            cells = _cells(output, cuts)
            losses = wanted.sum() + TRUTH @ (_ones(cells & others) - _ones(cells & target))
            passing = losses < np.minimum(errors[parent], cut_errors)  # the paper's condition (7)
            if unit.parent is None:
                passing[:, : parent + 1] = False  # each pair of features once
            kept = np.argwhere(passing)[np.argsort(losses[passing], kind="stable")[:survivors]]
            found += [(losses[function, feature], parent, function, feature) for function, feature in kept.tolist()]
        if not found or min(found)[0] >= errors.min():
            break
        found = sorted(found)[:survivors]
        layer = [Unit(feature, layer[parent], function) for _, parent, function, feature in found]
        outputs = np.array([np.bitwise_or.reduce(_cells(outputs[p], cuts[k])[TRUTH[f] > 0]) for _, p, f, k in found])
        errors = np.array([loss for loss, *_ in found])
    members = [layer[index] for index in np.flatnonzero(errors == errors.min())[:survivors]]
    return Collective(thresholds, above, members, int(errors.min()))


def _best_cut(values: np.ndarray, wanted: np.ndarray) -> tuple[float, bool]:
    """Of rising `values`: the threshold with the fewest errors, and whether the wanted rows lie above it."""
    gaps = np.flatnonzero(values[1:] > values[:-1])
    if not len(gaps):
        return values[0], 2 * wanted.sum() <= len(wanted)
    errors_above = ((~wanted).sum() + np.cumsum(2 * wanted - 1))[gaps]
    best = np.minimum(errors_above, len(wanted) - errors_above).argmin()
    return _short_between(*values[gaps[best] :][:2]), 2 * errors_above[best] <= len(wanted)


def _short_between(low: float, high: float) -> float:
    """A number of few digits near the middle, so that a printed rule is both exact and readable."""
    middle, leeway = low / 2 + high / 2, high / 8 - low / 8
    short = next(it for digits in count(1) if abs((it := float(f"{middle:.{digits}g}")) - middle) <= leeway)
    return short if low <= short < high else low


def _packed(flags: np.ndarray) -> np.ndarray:
    """Bit sets along the last axis."""
    padding = [(0, 0)] * (flags.ndim - 1) + [(0, -flags.shape[-1] % 64)]
    return np.ascontiguousarray(np.packbits(np.pad(flags, padding), axis=-1)).view(np.uint64)


def _cells(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.array([~a & ~b, ~a & b, a & ~b, a & b])


def _ones(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)
