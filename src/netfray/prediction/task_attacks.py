"""The attacks that a task may name: the built-in ones, and a user's function that scores nodes or links."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from netfray.attacks.orders import ATTACKS, Attack, Options, Sampler, plan_any_attack
from netfray.errors import InputError, choose
from netfray.networks.naming import Naming
from netfray.networks.network import Network
from netfray.networks.ties import levels
from netfray.prediction.own_code import as_written, attribute_of, blaming, is_own, own_function

NEED_STRENGTHS = ["strength", "edge_strongest", "edge_weakest"]


def attack_named(name: str) -> Attack:
    if name in NEED_STRENGTHS:
        raise InputError(f"the attack {name} needs the links' strengths, and a study's networks have none")
    if not is_own(name):
        return choose("attack", name, {known: ATTACKS[known] for known in ATTACKS if known not in NEED_STRENGTHS})
    score = own_function(name, ["net"])
    of_edges = attribute_of(score, "edges", [False, True])
    plan = partial(_plan_own_attack, name, score, of_edges)
    if attribute_of(score, "recalculate", [True, False]):
        return Attack(plan, of_edges, approximations=("batch",))
    return Attack(lambda net, _: plan(net, Options(recalculate=False)), of_edges, is_static=True)


def peer_of(name: str) -> str:
    """Which of the paper's three attacks this one resembles in its cost and noise, and so in the runs that it needs."""
    attack = attack_named(name)
    if attack.is_random:
        return "random"
    # Only an attack that scores everything anew after each removal can save work by batches.
    return "betweenness" if "batch" in attack.approximations else "degree"


def _plan_own_attack(
    name: str, score: Callable[[Network], Any], of_edges: bool, net: Network, options: Options
) -> Sampler:
    def sample(seeds: np.ndarray) -> np.ndarray:
        with blaming(as_written(name)):
            if not of_edges:
                return plan_any_attack(Naming(net), score, options)(seeds)
            batch = options.batch if options.recalculate else net.num_edges
            return np.array([_link_order(net, score, batch, seed) for seed in seeds], np.uint32)

    return sample


def _link_order(net: Network, score: Callable[[Network], Any], batch: int, seed: int) -> list[int]:
    """Remove the `batch` rows of `net.edges` that `score` rates highest, again and again. `seed` breaks ties."""
    rng = np.random.default_rng(seed)
    order: list[int] = []
    left = np.arange(net.num_edges)
    while len(left):
        # A network keeps its edges sorted, so row i of the residual's edges is row left[i] of the intact network's.
        residual = Network.from_edges(net.edges[left], directed=net.directed, labels=net.labels)
        scores = np.asarray(score(residual))
        if scores.shape != left.shape or scores.dtype.kind not in "biuf" or not np.isfinite(scores).all():
            raise InputError(f"expected a finite number for each of the {len(left):,} rows of net.edges")
        top = np.lexsort((rng.permutation(len(left)), levels(scores.astype(float))))[:batch]
        order.extend(left[top])
        left = np.delete(left, top)
    return order
