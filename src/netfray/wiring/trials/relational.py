"""Named wirings of equal density beside the complete graph, and the sweep over the plane."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

from netfray.learning.training import Epoch
from netfray.networks.network import Network
from netfray.wiring.catalogue import SWEPT
from netfray.wiring.costs import multiply_adds
from netfray.wiring.damage import module_damage
from netfray.wiring.data.samples import Samples, Split
from netfray.wiring.relational import RelationalNet, node_of_units, recover_graph
from netfray.wiring.supervised import seeded
from netfray.wiring.topologies import complete, measures, sample_space, ws_flex
from netfray.wiring.trials.classifying import MAJORITY, held_out_accuracy, majority, train
from netfray.wiring.trials.results import Result, damage_charts
from netfray.wiring.trials.wirings import beside_random

EARLY = 0.2  # of the epochs


def trials(
    data: Samples,
    second_data: Samples | None,
    seed: int,
    nodes: int,
    degree: float,
    p: float,
    families: list[str],
    networks: dict[str, Network],
    graphs: int,
    mlp: dict[str, Any],
    cnn: dict[str, Any] | None,
) -> Iterator[Result]:
    split = data.split(seed)
    for net in networks.values():  # so that one which is too large is refused before any training
        RelationalNet(net, [1], 1, max(mlp["width"], net.num_nodes), mlp["depth"])
    small_world = ws_flex(nodes, degree, p, seed)
    dense = _trained(complete(nodes), split, seed, **mlp)[0]
    recovered = recover_graph([block[0].weight for block in dense.blocks[1:]], nodes, small_world.num_edges)
    own = {"ws_flex": small_world, "ring": ws_flex(nodes, degree, 0), "recovered": recovered}
    by_width: dict[int, list] = {}
    for wiring in beside_random(own, families, networks, seed):
        by_width.setdefault(max(mlp["width"], wiring[1].num_nodes), []).append(wiring)
    sampled = sample_space(nodes, graphs) if graphs else []
    swept: list = [(f"{SWEPT}{number}", net, []) for number, net in enumerate(sampled, 1)]
    tasks = [("MLP", split, mlp, by_width.pop(mlp["width"]) + swept)]
    tasks += [(f"MLP of width {width}", split, mlp | {"width": width}, wirings) for width, wirings in by_width.items()]
    shared = [*beside_random({"ws_flex": small_world}, [], {}, seed), *swept]
    if cnn and split.train.ndim == 4:
        tasks.append(("CNN", split, cnn | {"convolutional": True}, shared))
    if second_data:
        tasks.append(("MLP, second data", second_data.split(seed), mlp, shared))

    for condition, rows, design, wirings in tasks:
        yield majority(rows.train_labels, rows.test_labels, condition)
        for name, net, controls in [("complete", complete(wirings[0][1].num_nodes), []), *wirings]:
            against = [*controls, "complete", MAJORITY] if controls else []
            yield _measured(name, net, rows, seed, design)._replace(condition=condition, against=against)


def _measured(name: str, net: Network, split: Split, seed: int, design: dict[str, Any]) -> Result:
    model, early = _trained(net, split, seed, **design)
    sites = {it: node_of_units(units, net.num_nodes) for it, units in zip(model.blocks, model.widths, strict=True)}
    damage = module_damage(net, sites, partial(held_out_accuracy, model, split), seed)
    details = measures(net) | {"multiply_adds": multiply_adds(model, split.train.shape[1:]), "early_accuracy": early}
    return Result(name, held_out_accuracy(model, split), details=details, curves=damage_charts(damage))


def _trained(net: Network, split: Split, seed: int, training: dict[str, Any], **design: Any) -> tuple[Any, float]:
    """The model, and its accuracy early in the training."""
    with seeded(seed):
        model = RelationalNet(net, split.train.shape[1:], split.classes, **design)
    early = []

    def note(epoch: Epoch) -> None:
        if epoch.epoch == math.ceil(EARLY * training["epochs"]):
            early.append(held_out_accuracy(model, split))

    train(model, split, training, seed, on_epoch=note)
    return model, early[0]
