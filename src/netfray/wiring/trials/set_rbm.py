"""SET's Boltzmann machine beside its fixed and dense controls."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from netfray.learning.examples import Tensors
from netfray.learning.training import Schedule, fit
from netfray.wiring.damage import module_damage, unit_network
from netfray.wiring.data.samples import Samples
from netfray.wiring.set_rbm import SparseRBM
from netfray.wiring.trials.evolving import STEADY, arms
from netfray.wiring.trials.results import Result, damage_charts

BASELINE = "mean row"


def trials(
    data: Samples, seed: int, hidden: int, epsilon: float, zeta: float, weight_decay: float, training: dict[str, Any]
) -> Iterator[Result]:
    split = data.split(seed).flat()

    def build(sparse: bool) -> SparseRBM:
        return SparseRBM(split.train.shape[1], hidden, epsilon if sparse else math.inf)

    def learn(rbm: SparseRBM, **options: Any) -> None:
        fit(rbm, rbm.loss, Tensors(split.train, split.train), None, Schedule(**training | STEADY), seed, **options)

    @torch.no_grad()
    def error(rbm: SparseRBM) -> float:
        rows = torch.as_tensor(split.test, device=rbm.visible_bias.device)
        return (rbm.decode(rbm(rows)) - rows).square().mean().item()

    for rbm, result in arms(build, learn, zeta, weight_decay, training["epochs"], BASELINE, seed):
        net, (_, units) = unit_network([rbm.layer])
        damage = module_damage(net, {rbm.activation: units}, partial(error, rbm), seed, by_site=True)
        yield result._replace(score=error(rbm), curves=[*damage_charts(damage), *result.curves])
    yield Result(BASELINE, np.mean((split.test - split.train.mean(axis=0)) ** 2))
