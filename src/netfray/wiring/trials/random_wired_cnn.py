"""Graphs of convolutions beside a random graph and a plain CNN of equal cost."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from netfray.networks.network import Network
from netfray.wiring.costs import count_weights, matched_widths, multiply_adds
from netfray.wiring.damage import module_damage
from netfray.wiring.data.samples import Samples
from netfray.wiring.random_wired_cnn import WiredStage, plain_cnn, random_wired_cnn
from netfray.wiring.supervised import seeded
from netfray.wiring.topologies import ws_flex
from netfray.wiring.trials.classifying import MAJORITY, held_out_accuracy, majority, train
from netfray.wiring.trials.results import Result, damage_charts
from netfray.wiring.trials.wirings import beside_random


def trials(
    data: Samples,
    seed: int,
    nodes: int,
    degree: float,
    p: float,
    families: list[str],
    networks: dict[str, Network],
    stages: int,
    channels: int,
    training: dict[str, Any],
) -> Iterator[Result]:
    split = data.split(seed).images()
    shape, costs = split.train.shape[1:], []

    def measured(name: str, model: Any, against: list[str]) -> Result:
        train(model, split, training, seed)
        details = {"weights": count_weights(model), "multiply_adds": multiply_adds(model, shape)}
        return Result(name, held_out_accuracy(model, split), "", against, details)

    for name, net, controls in beside_random({"ws": ws_flex(nodes, degree, p, seed)}, families, networks, seed):
        with seeded(seed):
            model = random_wired_cnn([net] * stages, shape[0], split.classes, channels)
        result = measured(name, model, [*controls, "plain CNN", MAJORITY])
        wired = [stage for stage in model if isinstance(stage, WiredStage)]
        sites = {node: np.array([index]) for stage in wired for index, node in enumerate(stage.nodes)}
        damage = module_damage(net, sites, partial(held_out_accuracy, model, split), seed)
        costs.append(result.details["multiply_adds"] if net.num_nodes == nodes else np.nan)
        yield result._replace(curves=damage_charts(damage))

    def cost(widths: Sequence[int]) -> int:
        return multiply_adds(plain_cnn(widths, shape[0], split.classes), shape)

    widths = matched_widths(cost, np.nanmean(costs), 2 * stages + 1)
    with seeded(seed):
        yield measured("plain CNN", plain_cnn(widths, shape[0], split.classes), [])
    yield majority(split.train_labels, split.test_labels)
