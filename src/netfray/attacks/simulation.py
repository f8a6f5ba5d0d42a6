"""Attack curves and robustness scores as tables."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from netfray.attacks.control import require_controllability_within_reach
from netfray.attacks.measures import EVERY_TWENTIETH, MEASURES, Damage, checked_points, complete_order
from netfray.attacks.orders import ATTACKS, Options, plan_attack, run_seeds
from netfray.attacks.runs import over_runs
from netfray.errors import InputError, choose
from netfray.networks.convert import as_network

SCORES = ["R", "ANC", "threshold"]


class Simulation(NamedTuple):
    curves: pd.DataFrame  # a row per removal
    summary: pd.Series  # each score's mean and spread over the runs
    order: np.ndarray  # the first run's


class Moments(NamedTuple):
    """The mean of some runs and their squared distance from it."""

    runs: int
    mean: np.ndarray
    squares: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> "Moments":
        # Measuring from the first run keeps the spread exactly zero where all runs agree.
        offsets = values - values[0]
        shift = offsets.mean(axis=0)
        offsets -= shift
        return cls(len(values), values[0] + shift, np.einsum("ij,ij->j", offsets, offsets))

    def merge(self, other: "Moments") -> "Moments":
        runs, gap = self.runs + other.runs, other.mean - self.mean
        squares = self.squares + other.squares + gap**2 * (self.runs * other.runs / runs)
        return Moments(runs, self.mean + gap * (other.runs / runs), squares)

    @property
    def spread(self) -> np.ndarray:
        return np.sqrt(self.squares / self.runs)


def attack(
    net: Any,
    by: str | ArrayLike = "degree",
    measures: Sequence[str] = ("connectivity",),
    runs: int = 1,
    seed: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """A row per removal: `removed`, `fraction`, and each measure's mean over the runs with its `_std`.

    `by` names an attack or is an order of your own. `options` are those of `removal_order` and `curve`.
    """
    return simulate(net, by, measures, runs, seed, **options).curves


def summary(
    net: Any, by: str | ArrayLike = "degree", runs: int = 1, seed: int = 0, share: float = 0.5, **options: Any
) -> pd.Series:
    """Three scores, each with its `_std` over the runs; higher is more robust.

    `R` (Schneider et al.) is the mean of `largest_component` after 1..N removals, and `ANC` that of `pairs`.
    `threshold` is the fraction removed when the largest component first holds under `share` of all nodes.
    A score that a partial order leaves open is NaN.
    """
    return simulate(net, by, (), runs, seed, share=share, **options).summary


def simulate(
    net: Any,
    by: str | ArrayLike,
    measures: Sequence[str],
    runs: int,
    seed: int,
    *,
    recalculate: bool = True,
    batch: int = 1,
    sources: int | None = None,
    edges: bool = False,
    points: ArrayLike = EVERY_TWENTIETH,
    share: float = 0.5,
) -> Simulation:
    """Curves and scores from the same runs."""
    net, seeds, points = as_network(net), run_seeds(seed, runs), checked_points(points)
    names = [measures] if isinstance(measures, str) else list(measures)
    functions = [choose("measure", name, MEASURES) for name in names]
    if not 0 < share <= 1:
        raise InputError(f"share must be above 0 and at most 1, not {share}")
    if isinstance(by, str):
        if edges and not choose("attack", by, ATTACKS).of_edges:
            raise InputError(f"{by} removes nodes; the attacks on edges are named edge_...")
        edges = choose("attack", by, ATTACKS).of_edges
    if "controllability" in names:
        require_controllability_within_reach(net, edges)
    items = given = net.num_edges if edges else net.num_nodes
    if isinstance(by, str):
        sample = plan_attack(net, by, Options(recalculate, batch, sources))
    else:
        order, given = complete_order(net, by, edges)
        sample, seeds = lambda _: order[None], seeds[:1]

    def evaluate(damage: Damage) -> tuple[np.ndarray, list[Moments]]:
        values = [function(damage)[:, : given + 1] for function in functions]
        return damage.orders[0], [Moments.of(it) for it in (*values, _scores(damage, given, share))]

    first_order, (*curves, scores) = reduce(
        lambda total, block: (total[0], list(map(Moments.merge, total[1], block[1]))),
        over_runs(evaluate, net, sample, seeds, edges, points),
    )
    removed = np.arange(min(given + 1, items + edges))
    table = {"removed": removed, "fraction": removed / max(1, items)}
    for name, moments in zip(names, curves, strict=True):
        table |= {name: moments.mean, f"{name}_std": moments.spread}
    return Simulation(
        pd.DataFrame(table, copy=False),
        pd.Series(
            np.column_stack([scores.mean, scores.spread]).ravel(),
            [name + suffix for name in SCORES for suffix in ("", "_std")],
        ),
        first_order[:given].astype(np.int64),
    )


def _scores(damage: Damage, given: int, share: float) -> np.ndarray:
    """(runs, 3). With every node removed nothing is left, which adds nothing to R or ANC."""
    (largest, pairs, _), nodes, items = damage.components, damage.net.num_nodes, damage.orders.shape[1]
    holding = np.count_nonzero(largest / nodes >= share, axis=1)
    with np.errstate(invalid="ignore"):  # an edge attack on a network without edges
        scores = np.column_stack([
            largest[:, 1:].sum(axis=1) / nodes / items,
            pairs[:, 1:].sum(axis=1, dtype=float) / max(1, pairs[0, 0]) / items,
            np.where(holding <= given, holding, np.nan) / items,
        ])  # fmt: skip
    if given < largest.shape[1] - 1:
        scores[:, :2] = np.nan
    return scores
