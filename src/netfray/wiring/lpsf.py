"""Link pruning with scale-freeness, against backdoors. After Kaviani et al., doi 10.1016/j.eswa.2022.118990."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from netfray.errors import InputError, choose
from netfray.networks.generators import generate
from netfray.wiring.layered import ForwardNetwork, forward_links, layer_of_units
from netfray.wiring.supervised import outputs, recorded

PLACES = {"corner": 0.0, "centre": 0.5}


def dormant_inputs(clean: np.ndarray, threshold: float = 0.05) -> np.ndarray:
    """The inputs whose mean over the clean rows is under that share of the brightest value."""
    return clean.reshape(len(clean), -1).mean(axis=0) < threshold * clean.max()


def lpsf(
    dormant: np.ndarray,
    hidden: Sequence[int],
    classes: int,
    family: str | None = "ba",
    edges_per_node: float = 20,
    seed: int = 0,
) -> ForwardNetwork:
    """A ReLU network for flat rows that has no link from a `dormant` input. Build it before training on suspect data.

    Its other units become the nodes of a graph of `family`, whose edges between layers are the links; the last hidden
    layer also reaches every class. With `family=None` the network is only pruned.
    """
    sizes = [len(dormant), *hidden, classes]
    layer, links = layer_of_units(sizes), forward_links(sizes, longest=1)
    active = np.setdiff1d(np.arange(len(layer)), np.flatnonzero(dormant))
    if family is not None:
        edges = active[generate(family, len(active), min(edges_per_node, (len(active) - 1) / 2), seed=seed).edges]
        links = np.concatenate(
            [edges[layer[edges[:, 0]] < layer[edges[:, 1]]], links[layer[links[:, 1]] > len(hidden)]]
        )
    return ForwardNetwork(sizes, links[np.isin(links[:, 0], active)], nn.ReLU)


def patched(images: np.ndarray, pixels: int, place: str) -> np.ndarray:
    """Copies of images, (..., height, width) with values up to 1, with a white patch in the corner or the centre."""
    width = max(side for side in range(1, math.isqrt(pixels) + 1) if pixels % side == 0)  # as square as can be
    height, marked = pixels // width, images.copy()
    if (room := np.subtract(images.shape[-2:], (height, width))).min() < 0:
        raise InputError(f"a patch of {height} by {width} pixels does not fit images of {images.shape[-2:]}")
    top, left = (choose("place", place, PLACES) * room).astype(int)
    marked[..., top : top + height, left : left + width] = 1
    return marked


@torch.no_grad()
def fine_prune(model: ForwardNetwork, clean: np.ndarray, share: float = 0.5) -> None:
    """Cut off the units of the last hidden layer that clean rows excite least. Liu et al. then train on clean rows."""
    activation, units = list(model.sites().items())[-1]
    with recorded(activation) as seen:
        outputs(model, clean)
    quietest = torch.cat(seen).sum(0).argsort(stable=True)[: round(share * len(units))]
    model.layers[-1].get_buffer("mask")[:, units[quietest.cpu().numpy()]] = 0
