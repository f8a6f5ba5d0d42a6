"""Linear discriminants on the signature and on local binary patterns, tested on clean, noisy and turned images."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import rotate
from skimage.feature import local_binary_pattern
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from netfray.wiring.data.samples import Samples
from netfray.wiring.texture_signature import TextureSignature
from netfray.wiring.trials.classifying import MAJORITY, majority
from netfray.wiring.trials.results import Result

CIRCLES = ((8, 1), (16, 2), (24, 3))  # points and radius


def _binary_patterns(images: np.ndarray) -> np.ndarray:
    def histogram(image: np.ndarray, points: int, radius: int) -> np.ndarray:
        codes = local_binary_pattern((255 * image).round().astype(np.uint8), points, radius, "uniform")
        return np.bincount(codes.astype(int).ravel(), minlength=points + 2) / codes.size

    return np.array([np.concatenate([histogram(image, *circle) for circle in CIRCLES]) for image in images])


def _grey_levels(images: np.ndarray) -> np.ndarray:
    return np.column_stack([images.mean(axis=(1, 2)), images.std(axis=(1, 2))])


def trials(data: Samples, seed: int, radii: list[int], hidden: list[int], noise: float) -> Iterator[Result]:
    split = data.split(seed).images()
    train, test = split.train.mean(axis=1), split.test.mean(axis=1).clip(0, 1)
    noisy = np.random.default_rng(seed).normal(test, noise).clip(0, 1)
    turned = rotate(test, 30, axes=(1, 2), reshape=False, mode="reflect").clip(0, 1)
    conditions = {"clean": test, "noisy": noisy, "turned by 30°": turned}
    signature = TextureSignature(radii, hidden, white=1).fit_transform
    arms = {"signature": signature, "local binary patterns": _binary_patterns, "grey mean and SD": _grey_levels}
    for name, describe in arms.items():
        classifier = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto").fit(
            describe(train), split.train_labels
        )
        against = [*list(arms)[1:], MAJORITY] if name == "signature" else []
        for condition, images in conditions.items():
            yield Result(name, classifier.score(describe(images), split.test_labels), condition, against)
    yield from (majority(split.train_labels, split.test_labels, condition) for condition in conditions)
