"""Recall of one stored row per class from noisy copies, with links removed by importance or at random."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from netfray.networks.network import Network
from netfray.wiring.damage import damage_curves
from netfray.wiring.data.samples import Samples
from netfray.wiring.pruned_memory import PrunedMemory, recall
from netfray.wiring.topologies import measures
from netfray.wiring.trials.results import Curve, Result, damage_charts

COPIES = 20
NOISES = (0, 0.05, 0.1, 0.2, 0.3)
BASELINE = "no recall"


def trials(data: Samples, seed: int, patterns: int, removed: list[float], noise: float) -> Iterator[Result]:
    stored, rng = np.where(data.split(seed).flat().train[:patterns] > 0.5, 1.0, -1.0), np.random.default_rng(seed)
    wanted = np.tile(stored, (COPIES, 1))
    chance = rng.random(wanted.shape)

    def right(weights: np.ndarray, flipped: float = noise) -> np.ndarray:
        return recall(weights, np.where(chance < flipped, -wanted, wanted)) == wanted

    def of_survivors(weights: np.ndarray, alive: np.ndarray) -> float:
        return right(weights * alive)[:, alive].mean()

    full = PrunedMemory(removed=0).fit(stored).weights_
    for share in removed:
        pruned = PrunedMemory(share).fit(stored).weights_
        kept = rng.permutation(np.flatnonzero(full))[: np.count_nonzero(pruned)]
        shuffled = full * np.isin(np.arange(full.size), kept).reshape(full.shape)
        arms = {"pruned": pruned, "random pruning": shuffled, "full": full, BASELINE: 0 * full}
        for name, weights in arms.items():
            net = Network.from_edges(np.argwhere(weights.T), len(weights), directed=True)
            curves = [Curve("noise", "share of pixels flipped", NOISES, [right(weights, it).mean() for it in NOISES])]
            curves += damage_charts(damage_curves(net, partial(of_survivors, weights), seed))
            details = {"weights": net.num_edges, "exact_recall": right(weights).all(axis=1).mean()} | measures(net)
            against = list(arms)[1:] if name == "pruned" else []
            yield Result(name, right(weights).mean(), f"{100 * share:g}% removed", against, details, curves)
