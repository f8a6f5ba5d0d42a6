"""Sparse evolutionary training against the same links kept fixed, on Fashion-MNIST with the authors' settings.

./run python benchmarks/wiring_set.py FASHION [--recipes NAME...] [--epsilons E...] [--seeds 3] [--output FOLDER]

FASHION is the folder of the data set's four files. A seed gives both networks the same links, weights and batches. The
script can be stopped at any time, and goes on from its last epoch. The test images are used once, after the last epoch.
"""

import argparse
import json
from collections.abc import Callable
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from scipy import stats
from torch import nn
from torch.nn import functional

from netfray.learning.examples import Tensors
from netfray.learning.training import Checkpoint, Schedule, fit
from netfray.wiring.data.samples import read_samples
from netfray.wiring.set_mlp import set_mlp
from netfray.wiring.sparse import SparseLinear, between_epochs
from netfray.wiring.supervised import accuracy, seeded

PIXELS = 784
ZETAS = {"SET": 0.3, "fixed": 0}
MOMENTUM = 0.9
HUB_CHANCE = 0.001  # a hub has a degree that random links exceed at most this often


def tutorial_loss(outputs, labels):
    """A loss with the gradient of the authors' tutorial: the sigmoid's error, times its slope at the *prediction*."""
    predicted = outputs.detach().sigmoid()
    slope = predicted.sigmoid() * (1 - predicted.sigmoid())
    wanted = functional.one_hot(labels, outputs.shape[1]).float()
    return functional.binary_cross_entropy_with_logits(outputs, wanted, slope, reduction="sum") / len(labels)


class Recipe(NamedTuple):
    hidden: tuple[int, ...]
    epsilons: tuple[int, ...]
    rows: int
    schedule: Schedule
    weight_decay: float
    dropout: float
    scales_in_training: bool = True  # as torch's dropout does; otherwise the outputs shrink in evaluation
    loss: Callable = functional.cross_entropy
    initial_sd: float | None = None  # by default He's scale
    regrowth_sd: float = 0


# The rate, batch, dropout and regrowth of the authors' Keras code, on a smaller network for fewer epochs.
KERAS = Recipe((500, 500), (1, 2, 5, 12), 60_000, Schedule(40, 0.01, 100, decay=False), weight_decay=0, dropout=0.3)
RECIPES = {
    "he": KERAS,
    # Keras draws the weights at Glorot's scale for the dense layer, sqrt(2 / (inputs + outputs)), and then masks them.
    "glorot": KERAS._replace(initial_sd=0.04),
    # The authors' IJCAI 2019 tutorial. It shrinks each weight by 0.0002 a step, whatever the rate and the momentum.
    "tutorial": Recipe(
        (1000, 1000, 1000),
        (13,),
        2000,
        Schedule(400, 0.05, 40, decay=False),
        weight_decay=0.0002 * (1 - MOMENTUM) / 0.05,
        dropout=0.2,
        scales_in_training=False,
        loss=tutorial_loss,
        initial_sd=0.1,
        regrowth_sd=0.1,
    ),
}


class QuickDropout(nn.Module):
    """Dropout from NumPy's random bits. On a CPU, torch's would take longer than all the sparse layers."""

    def __init__(self, share, scales_in_training):
        super().__init__()
        self.share = share
        self.scale = 1 / (1 - share) if scales_in_training else 1

    def forward(self, inputs):
        if not self.training:
            return inputs * (self.scale * (1 - self.share))
        bits = np.random.PCG64(int(torch.randint(2**62, ()))).random_raw(inputs.numel() // 4)
        is_kept = bits.view(np.uint16) >= round(self.share * 2**16)
        return inputs * torch.from_numpy(is_kept * np.float32(self.scale)).view_as(inputs)


def build(recipe, epsilon, classes):
    model = set_mlp(PIXELS, recipe.hidden, classes, epsilon)
    for place, module in enumerate(model):
        if isinstance(module, nn.Dropout):
            model[place] = QuickDropout(recipe.dropout, recipe.scales_in_training)
        elif recipe.initial_sd and isinstance(module, SparseLinear | nn.Linear):
            nn.init.normal_(module.weight, std=recipe.initial_sd)
    return model


def train(recipe, epsilon, zeta, split, seed, checkpoint):
    """Train one network, and return its accuracy and the degrees of the units at both ends of each sparse layer."""
    with seeded(seed):
        model = build(recipe, epsilon, split.classes)
    optimiser = torch.optim.SGD(model.parameters(), momentum=MOMENTUM, weight_decay=recipe.weight_decay, fused=True)
    evolve = between_epochs(model, zeta, optimiser, recipe.regrowth_sd)
    examples = Tensors(split.train, split.train_labels)
    fit(model, recipe.loss, examples, None, recipe.schedule, seed, checkpoint, before_epoch=evolve, optimiser=optimiser)
    degrees = {}
    for number, layer in enumerate((module for module in model if isinstance(module, SparseLinear)), 1):
        degrees[f"inputs of layer {number}"] = layer.links[0].bincount(minlength=layer.in_features).tolist()
        degrees[f"outputs of layer {number}"] = layer.links[1].bincount(minlength=layer.out_features).tolist()
    return {"accuracy": 100 * accuracy(model, split.test, split.test_labels), "degrees": degrees}


def all_runs(samples, name, epsilons, seeds, output):
    recipe = RECIPES[name]
    for seed, epsilon, links in product(range(seeds), epsilons or recipe.epsilons, ZETAS):
        file = output / f"{name}_epsilon{epsilon}_{links}_seed{seed}.json"
        if not file.exists():
            checkpoint = Checkpoint(file.with_suffix(".resume"), file.stem)
            result = train(recipe, epsilon, ZETAS[links], samples.split(seed, recipe.rows), seed, checkpoint)
            file.write_text(json.dumps(result))
            checkpoint.path.unlink()
            print(f"{file.stem}: {result['accuracy']:.2f}%", flush=True)
        yield {"density": density(recipe, epsilon), "links": links, "seed": seed} | json.loads(file.read_text())


def density(recipe, epsilon):
    """The percentage of the hidden layers' places that hold a link."""
    inputs, outputs = np.array(list(pairwise([PIXELS, *recipe.hidden]))).T
    return round(100 * epsilon * sum(inputs + outputs) / sum(inputs * outputs), 2)


def accuracy_table(runs):
    table = pd.DataFrame(runs).pivot(index=["density", "seed"], columns="links", values="accuracy")
    table["gain"] = table["SET"] - table["fixed"]
    return table.groupby("density").agg(["mean", "std"])


def degree_table(runs, width):
    """Compare the degrees with the binomial distribution of random links. Each figure is a mean over the seeds."""
    rows = []
    for run in runs:
        for units, degrees in run["degrees"].items():
            other_end = PIXELS if units == "outputs of layer 1" else width
            binomial = stats.binom(other_end, np.mean(degrees) / other_end)
            figures = {
                "mean": np.mean(degrees),
                "largest": np.max(degrees),
                "variance / binomial's": np.var(degrees) / binomial.var(),
                "hubs, %": 100 * np.mean(np.array(degrees) > binomial.isf(HUB_CHANCE)),
            }
            rows.append({"density": run["density"], "units": units, "links": run["links"]} | figures)
    return pd.DataFrame(rows).groupby(["density", "units", "links"], sort=False).mean().unstack()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--recipes", nargs="+", choices=RECIPES, default=list(RECIPES))
    parser.add_argument("--epsilons", nargs="+", type=int, help="by default, each recipe's own")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--output", type=Path, default="results/wiring_set")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    samples = read_samples(arguments.folder)
    for name in arguments.recipes:
        runs = list(all_runs(samples, name, arguments.epsilons, arguments.seeds, arguments.output))
        degrees = degree_table(runs, width=RECIPES[name].hidden[0])
        print(name, accuracy_table(runs).round(2).to_string(), degrees.round(1).to_string(), sep="\n\n")
