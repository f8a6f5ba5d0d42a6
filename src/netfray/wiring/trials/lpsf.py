"""Backdoors by white patches, in the corner and on the active pixels of the centre."""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from netfray.wiring.costs import count_weights
from netfray.wiring.damage import module_damage
from netfray.wiring.data.samples import Samples, Split
from netfray.wiring.layered import ForwardNetwork
from netfray.wiring.lpsf import PLACES, dormant_inputs, fine_prune, lpsf, patched
from netfray.wiring.supervised import accuracy, seeded
from netfray.wiring.trials.classifying import held_out_accuracy, train
from netfray.wiring.trials.results import Result, damage_charts

TARGET = 0
CLEAN_SHARE = 0.15  # of the training rows, which the defender knows to be clean


def trials(
    data: Samples,
    seed: int,
    hidden: list[int],
    edges_per_node: float,
    threshold: float,
    patches: list[int],
    poisoned: float,
    training: dict[str, Any],
) -> Iterator[Result]:
    images = data.split(seed).images()
    split, known = images.flat(), max(2, round(CLEAN_SHARE * len(images.train)))
    clean = split._replace(train=split.train[:known], train_labels=split.train_labels[:known])
    dormant, victims = dormant_inputs(clean.train, threshold), images.test_labels != TARGET
    is_poisoned = np.random.default_rng(seed).random(len(split.train)) < poisoned
    is_poisoned[:known] = False
    arms = {"lpsf": (dormant, "ba"), "pruning, random links": (dormant, "er"), "pruning alone": (dormant, None)}
    arms["no defence"] = (np.zeros_like(dormant), None)

    def trained(name: str, rows: Split) -> ForwardNetwork:
        with seeded(seed):
            model = lpsf(arms[name][0], hidden, split.classes, arms[name][1], edges_per_node, seed)
        train(model, rows, training, seed)
        return model

    unpoisoned = trained("no defence", split)
    for place, pixels in product(PLACES, patches):
        marked_train, marked_test = (
            patched(it, pixels, place).reshape(len(it), -1) for it in (images.train, images.test)
        )
        suspect = split._replace(
            train=np.where(is_poisoned[:, None], marked_train, split.train),
            train_labels=np.where(is_poisoned, TARGET, split.train_labels),
        )
        models = {name: trained(name, suspect) for name in arms}
        models |= {"fine-pruning": (pruned := deepcopy(models["no defence"])), "no poison": unpoisoned}
        fine_prune(pruned, clean.train)
        train(pruned, clean, training, seed)
        for name, model in models.items():
            on_clean = partial(held_out_accuracy, model, split)
            damage = module_damage(model.network(), model.sites(), on_clean, seed, by_site=True)
            success = accuracy(model, marked_test[victims], np.full(victims.sum(), TARGET))
            details = {"clean_accuracy": on_clean(), "weights": count_weights(model)}
            against = list(models)[1:] if name == "lpsf" else []
            curves = damage_charts(damage, "clean accuracy")
            yield Result(name, success, f"{place}, {pixels} px", against, details, curves)
