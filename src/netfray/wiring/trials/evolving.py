"""What the three SET trials share: links that evolve, beside the same links kept fixed and a dense model."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from netfray.learning.training import Epoch
from netfray.wiring.costs import count_weights
from netfray.wiring.damage import layer_damage
from netfray.wiring.data.samples import Split
from netfray.wiring.sparse import SparseLinear, between_epochs
from netfray.wiring.supervised import seeded
from netfray.wiring.trials.classifying import MAJORITY, held_out_accuracy, majority, train
from netfray.wiring.trials.results import Curve, Result, damage_charts

MOMENTUM = 0.9
STEADY = {"decay": False}  # new links start at zero, and could not grow once the learning rate has decayed
TOP_SHARES = np.geomspace(0.003, 1, 30)


def arms(
    build: Callable[[bool], nn.Module],
    learn: Callable[..., Any],
    zeta: float,
    weight_decay: float,
    epochs: int,
    baseline: str,
    seed: int,
) -> Iterator[tuple[Any, Result]]:
    """Each trained model, and its result but for the score. `build(sparse)` makes it; `learn` takes `fit`'s options."""
    for name in ("set", "fixed sparse", "dense"):
        with seeded(seed):
            model = build(name != "dense")
        optimiser = torch.optim.SGD(model.parameters(), momentum=MOMENTUM, weight_decay=weight_decay, fused=True)
        evolves, curves = name == "set", list[Curve]()
        watch = partial(_watch_degrees, model, curves, [1, -(-epochs // 4), epochs] if evolves else [])
        learn(model, optimiser=optimiser, before_epoch=between_epochs(model, zeta * evolves, optimiser), on_epoch=watch)
        against = ["fixed sparse", "dense", baseline] if evolves else []
        yield model, Result(name, np.nan, "", against, {"weights": count_weights(model)}, curves)


def _watch_degrees(model: nn.Module, curves: list[Curve], epochs: list[int], epoch: Epoch) -> None:
    """On both sides of the first sparse layer. A power law would be a straight line."""
    if epoch.epoch not in epochs:
        return
    layer, line = next(it for it in model.modules() if isinstance(it, SparseLinear)), f"epoch {epoch.epoch}"
    sides = {"input degrees": layer.in_features, "hidden degrees": layer.out_features}
    for (chart, units), ends in zip(sides.items(), layer.links.cpu().numpy(), strict=True):
        degrees = np.quantile(np.bincount(ends, minlength=units), 1 - TOP_SHARES).tolist()
        curves.append(Curve(chart, "share of units above", TOP_SHARES.tolist(), degrees, "degree", line, True))


def classifier_trials(
    build: Callable[[bool], nn.Module],
    split: Split,
    zeta: float,
    weight_decay: float,
    training: dict[str, Any],
    seed: int,
) -> Iterator[Result]:
    learn = partial(train, split=split, training=training | STEADY, seed=seed)
    for model, result in arms(build, learn, zeta, weight_decay, training["epochs"], MAJORITY, seed):
        score = partial(held_out_accuracy, model, split)
        damage = layer_damage(model, score, seed)
        yield result._replace(score=score(), curves=[*damage_charts(damage), *result.curves])
    yield majority(split.train_labels, split.test_labels)
