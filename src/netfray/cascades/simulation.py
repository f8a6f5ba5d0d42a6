"""Attack curves and robustness scores as tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from netfray.attacks.control import require_controllability_within_reach
from netfray.attacks.damage import Damage, checked_points
from netfray.attacks.measures import chosen_measures
from netfray.attacks.orders import ATTACKS, Options, plan_any_attack, run_seeds
from netfray.attacks.own_orders import read_own_order
from netfray.attacks.own_scores import Scorer, Scores, are_scores
from netfray.attacks.runs import Moments, over_runs
from netfray.errors import InputError, choose
from netfray.networks.convert import NetworkLike
from netfray.networks.lookup import Edges, Nodes
from netfray.networks.naming import Naming
from netfray.networks.roles import require_supply
from netfray.seeds import Seed

type By = str | Scores | Scorer | Nodes | Edges

DEFAULT_MEASURES = ("connectivity", "largest_component")
SCORES = ("R", "ANC", "threshold", "mean_served")


class Simulation(NamedTuple):
    """What `simulate` returns.

    Attributes
    ----------
    curves : DataFrame
        As from `attack`.
    summary : Series
        As from `summary`.
    order : ndarray
        The first run's, as from `removal_order`.

    Examples
    --------
    >>> curves, summary, order = netfray.simulate(nx.star_graph(3))
    >>> print(len(curves), summary.R, order[0])
    4 0.1875 0
    """

    curves: pd.DataFrame
    summary: pd.Series
    order: np.ndarray


def simulate(
    net: NetworkLike,
    by: By = "degree",
    measures: Sequence[str] = DEFAULT_MEASURES,
    runs: int = 1,
    seed: Seed = 0,
    *,
    recalculate: bool = True,
    batch: int = 1,
    sources: int | None = None,
    edges: bool = False,
    points: ArrayLike | None = None,
    share: float = 0.5,
) -> Simulation:
    """Attack a network, and get its curves, its scores and the order from the same runs.

    Parameters
    ----------
    net : Network or graph
    by : str, dict, Series, function or list
        The name of an attack, a score for each label, a function that scores the network that is left, or an
        order of your own. The highest score goes first.
    measures : list of str
        Any of `largest_component`, `connectivity`, `controllability`, `pairs`, `components`, `efficiency` and
        `served`.
    runs : int
        How many random orders or tie-breaks to average.
    seed : int, Generator or None
    recalculate, batch, sources : optional
        As in `removal_order`.
    edges, points : optional
        As in `curve`.
    share : float
        `threshold` is the fraction removed when the largest component first holds under this share of all nodes.

    Returns
    -------
    Simulation

    Examples
    --------
    >>> result = netfray.simulate(nx.karate_club_graph(), by=nx.katz_centrality_numpy)
    >>> print(result.order[:2], round(result.summary.R, 3))
    [33  0] 0.131
    """
    naming, seeds, fractions = Naming(net), run_seeds(seed, runs), checked_points(points)
    functions = chosen_measures(measures)
    if not 0 < share <= 1:
        raise InputError(f"share must be above 0 and at most 1, not {share}")
    if "served" in functions:
        require_supply(naming.net)
    is_own_order = not (isinstance(by, str) or callable(by)) and (edges or not are_scores(by, naming))
    of_edges = edges if is_own_order else _removes_links(by, edges)
    if "controllability" in functions:
        require_controllability_within_reach(naming.net, of_edges)

    items = naming.net.num_links if of_edges else naming.net.num_nodes
    if is_own_order:
        order, removals = read_own_order(naming, by, of_edges)
        sample, seeds = lambda _: order[None], seeds[:1]
    else:
        sample, removals = plan_any_attack(naming, by, Options(recalculate, batch, sources)), items

    def evaluate(damage: Damage) -> tuple[np.ndarray, dict[str, Moments]]:
        values = {name: function(damage)[:, : removals + 1] for name, function in functions.items()}
        values["scores"] = _scores(damage, removals, share)
        return damage.orders[0], {name: Moments.of(rows) for name, rows in values.items()}

    blocks = over_runs(evaluate, naming.net, sample, seeds, of_edges, fractions)
    first_order, totals = next(blocks)
    for _, block in blocks:
        totals = {name: totals[name].merge(block[name]) for name in totals}

    scores = totals.pop("scores")
    steps = removals + 1 if of_edges else min(removals + 1, items)
    named = naming.links if of_edges else naming.nodes
    return Simulation(_curve_table(totals, steps, items), _score_table(scores), named(first_order[:removals]))


def attack(
    net: NetworkLike,
    by: By = "degree",
    measures: Sequence[str] = DEFAULT_MEASURES,
    runs: int = 1,
    seed: Seed = 0,
    *,
    recalculate: bool = True,
    batch: int = 1,
    sources: int | None = None,
    edges: bool = False,
    points: ArrayLike | None = None,
) -> pd.DataFrame:
    """Attack a network, and measure it after each removal.

    Parameters
    ----------
    net, by, measures, runs, seed, recalculate, batch, sources, edges, points : optional
        As in `simulate`.

    Returns
    -------
    DataFrame
        A row per removal: `removed`, `fraction`, and each measure's mean over the runs with its `_std`.

    Examples
    --------
    >>> netfray.attack(nx.path_graph(5), "betweenness", ["pairs"])[:2]
       removed  fraction  pairs  pairs_std
    0        0       0.0    1.0        0.0
    1        1       0.2    0.2        0.0
    """
    return simulate(
        net, by, measures, runs, seed, recalculate=recalculate, batch=batch, sources=sources, edges=edges, points=points
    ).curves


def summary(
    net: NetworkLike,
    by: By = "degree",
    runs: int = 1,
    seed: Seed = 0,
    share: float = 0.5,
    *,
    recalculate: bool = True,
    batch: int = 1,
    sources: int | None = None,
    edges: bool = False,
) -> pd.Series:
    """Score how well a network stands an attack. Higher is more robust.

    Parameters
    ----------
    net, by, runs, seed, share, recalculate, batch, sources, edges : optional
        As in `simulate`.

    Returns
    -------
    Series
        `R` (Schneider et al.), `ANC` and, for a network with a supply, `mean_served` are the means of
        `largest_component`, `pairs` and `served` after 1..N removals. `threshold` is the fraction removed when the
        largest component first holds under `share` of all nodes. Each has its `_std` over the runs. A score that a
        partial order leaves open is NaN.

    Examples
    --------
    >>> print(netfray.summary(nx.complete_graph(10)).R)
    0.45
    """
    return simulate(
        net, by, (), runs, seed, recalculate=recalculate, batch=batch, sources=sources, edges=edges, share=share
    ).summary


def _removes_links(by: By, edges: bool) -> bool:
    of_edges = isinstance(by, str) and choose("attack", by, ATTACKS).of_edges
    if edges and not of_edges:
        raise InputError("this attack removes nodes; the attacks on edges are named edge_...")
    return of_edges


def _scores(damage: Damage, removals: int, share: float) -> np.ndarray:
    """(runs, scores), in the order of `SCORES`. Removing the last node leaves nothing, and so adds nothing."""
    largest, pairs, _ = damage.components
    nodes, items = damage.net.num_nodes, damage.orders.shape[1]
    is_whole = removals >= largest.shape[1] - 1
    divisor = items if is_whole and items else np.nan
    steps_holding = np.count_nonzero(largest / nodes >= share, axis=1)
    scores = [
        largest[:, 1:].sum(axis=1) / nodes / divisor,
        pairs[:, 1:].sum(axis=1, dtype=float) / max(1, pairs[0, 0]) / divisor,
        np.where(steps_holding <= removals, steps_holding, np.nan) / (items or np.nan),
    ]
    if damage.net.roles.supply is not None and damage.net.demand.any():
        scores.append(damage.served[:, 1:].sum(axis=1) / divisor)
    return np.column_stack(scores)


def _score_table(scores: Moments) -> pd.Series:
    names = [name + suffix for name in SCORES[: len(scores.mean)] for suffix in ("", "_std")]
    return pd.Series(np.column_stack([scores.mean, scores.spread]).ravel(), names)


def _curve_table(curves: dict[str, Moments], steps: int, items: int) -> pd.DataFrame:
    removed = np.arange(steps)
    columns = {"removed": removed, "fraction": removed / max(1, items)}
    for name, moments in curves.items():
        columns[name] = moments.mean
        columns[f"{name}_std"] = moments.spread
    return pd.DataFrame(columns, copy=False)
