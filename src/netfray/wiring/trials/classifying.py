"""What the trials of the classifiers share."""

from typing import Any

import numpy as np
from torch import nn
from torch.nn.functional import cross_entropy

from netfray.learning.examples import Tensors
from netfray.learning.training import Schedule, fit
from netfray.wiring.data.samples import Split
from netfray.wiring.supervised import accuracy
from netfray.wiring.trials.results import Result

MAJORITY = "majority class"


def majority(train_labels: np.ndarray, test_labels: np.ndarray, condition: str = "") -> Result:
    return Result(MAJORITY, np.mean(test_labels == np.bincount(train_labels).argmax()), condition)


def train(model: nn.Module, split: Split, training: dict[str, Any], seed: int, **options: Any) -> None:
    schedule, rows = Schedule(**training), len(split.train)
    rows -= rows % schedule.batch_size == 1  # batch normalisation fails on a batch of one
    fit(model, cross_entropy, Tensors(split.train[:rows], split.train_labels[:rows]), None, schedule, seed, **options)


def held_out_accuracy(model: nn.Module, split: Split) -> float:
    return accuracy(model, split.test, split.test_labels)
