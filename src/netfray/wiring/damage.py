"""Damage curves: a trained model's score as its units are removed, at random or by degree."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from netfray.attacks.orders import removal_order
from netfray.networks.network import Network
from netfray.wiring.sparse import SparseLinear

ATTACKS = ("random", "degree")
FRACTIONS = (0, 0.1, 0.2, 0.3, 0.5, 0.7)


def damage_curves(
    net: Network,
    score: Callable[[np.ndarray], float],
    seed: int = 0,
    groups: Sequence[np.ndarray] | None = None,
    attacks: Sequence[str] = ATTACKS,
    fractions: Sequence[float] = FRACTIONS,
) -> pd.DataFrame:
    """`score(alive)` by fraction removed, in a column per attack. The attacks rank the intact network.

    Given `groups` of nodes, such as the hidden layers, each loses that fraction and no other node is removed.
    """
    curves = {}
    for attack in attacks:
        order = removal_order(net, attack, seed, recalculate=False)
        queues = [order] if groups is None else [order[np.isin(order, group)] for group in groups]
        removed = (np.concatenate([queue[: round(share * len(queue))] for queue in queues]) for share in fractions)
        curves[attack] = [score(~np.isin(np.arange(net.num_nodes), nodes)) for nodes in removed]
    return pd.DataFrame(curves, pd.Index(fractions, name="fraction"))


@contextmanager
def silenced(sites: Mapping[nn.Module, np.ndarray], alive: np.ndarray) -> Iterator[None]:
    """Within the block, removed nodes give zero. `sites` has the node of each unit or channel of a module's output."""

    def mute(nodes: np.ndarray, _: nn.Module, __: object, output: Tensor) -> Tensor:
        return (output.movedim(1, -1) * torch.as_tensor(alive[nodes], device=output.device)).movedim(-1, 1)

    with ExitStack() as hooks:
        for module, nodes in sites.items():
            hooks.enter_context(module.register_forward_hook(partial(mute, nodes)))
        yield


def module_damage(
    net: Network,
    sites: Mapping[nn.Module, np.ndarray],
    score: Callable[[], float],
    seed: int = 0,
    by_site: bool = False,
) -> pd.DataFrame:
    """The damage curves of a torch model. With `by_site`, each site loses the same fraction of its nodes."""

    def damaged(alive: np.ndarray) -> float:
        with silenced(sites, alive):
            return score()

    return damage_curves(net, damaged, seed, list(sites.values()) if by_site else None)


def layer_damage(model: nn.Sequential, score: Callable[[], float], seed: int = 0) -> pd.DataFrame:
    """The same for the hidden units between the dense or sparse linear layers of `model`."""
    net, units = unit_network(list(model))
    feeding = [before for before, layer in pairwise([model, *model]) if isinstance(layer, nn.Linear | SparseLinear)]
    return module_damage(net, dict(zip(feeding[1:], units[1:], strict=False)), score, seed, by_site=True)


def unit_network(layers: Sequence[nn.Module]) -> tuple[Network, list[np.ndarray]]:
    """The units and links of a chain of linear layers, and the nodes at each level from the inputs on."""
    chain = [layer for layer in layers if isinstance(layer, nn.Linear | SparseLinear)]
    firsts = np.cumsum([0, chain[0].in_features, *(layer.out_features for layer in chain)])
    links = [(it.links.T if isinstance(it, SparseLinear) else it.weight.T.nonzero()).cpu().numpy() for it in chain]
    arcs = np.concatenate([pairs + firsts[level : level + 2] for level, pairs in enumerate(links)])
    return Network.from_edges(arcs, firsts[-1], directed=True), np.split(np.arange(firsts[-1]), firsts[1:-1])
