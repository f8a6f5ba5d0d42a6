"""Recovery of generated networks that have lost nodes, by the MLP and by a look-up."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from netfray.learning.training import Schedule
from netfray.networks.generators import generate
from netfray.wiring.damage import layer_damage
from netfray.wiring.reconstruction import Reconstructor, damaged, link_error, nearest
from netfray.wiring.trials.results import Curve, Result, damage_charts

COPIES = 10
LOSSES = (0, 0.1, 0.2, 0.3, 0.5, 0.7)


def trials(seed: int, families: list[str], counts: list[int], **settings: Any) -> Iterator[Result]:
    for family, count in product(families, counts):
        yield from _of_family(family, seed, count, **settings)


def _of_family(
    family: str, seed: int, count: int, nodes: int, edges_per_node: float, lost: float, training: dict[str, Any]
) -> Iterator[Result]:
    rng = np.random.default_rng([seed, 1])  # not the stream of the training's damage
    mlp = Reconstructor(
        [generate(family, nodes, edges_per_node, seed=rng) for _ in range(count)],
        schedule=Schedule(**training),
        seed=seed,
    )
    wanted = np.tile(mlp.vectors, (COPIES, 1))
    probes = {share: damaged(wanted, nodes, share, rng) for share in dict.fromkeys([lost, *LOSSES])}
    arms = {
        "MLP": lambda rows: mlp.vectors[mlp.identify(rows)],
        "nearest neighbour": lambda rows: mlp.vectors[nearest(rows, mlp.vectors)],
        "no repair": lambda rows: rows,
    }

    def error(name: str, share: float) -> float:
        return link_error(arms[name](probes[share]), wanted).mean()

    for name in arms:
        curves, against = [Curve("node loss", "share of nodes lost", LOSSES, [error(name, it) for it in LOSSES])], []
        if name == "MLP":
            against = list(arms)[1:]
            curves += damage_charts(layer_damage(mlp.model, partial(error, name, lost), seed))
        exact = (arms[name](probes[lost]) == wanted).all(axis=1).mean()
        yield Result(
            name, error(name, lost), f"{count} {family} networks", against, {"recovered_exactly": exact}, curves
        )
