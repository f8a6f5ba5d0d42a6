"""Attack curves and robustness scores as tables."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from netfray.attacks.control import require_controllability_within_reach
from netfray.attacks.damage import Damage, checked_points
from netfray.attacks.measures import States, chosen_measures, measure_all
from netfray.attacks.orders import Options, Sampler, plan_any_attack, run_seeds
from netfray.attacks.own_scores import Scorer, Scores
from netfray.attacks.runs import ORDERING_SHARE, Moments, over_runs
from netfray.attacks.scores import curve_table, extinction_scores, robustness_scores, score_table
from netfray.cascades.aftermath import CascadingDamage
from netfray.cascades.attacker import NoCascade, Run, plan_runs
from netfray.cascades.catalogue import CASCADES, cascade_on
from netfray.cascades.mechanism import Cascade, Settings
from netfray.cascades.scope import Scope
from netfray.compute import in_parts
from netfray.errors import choose, require_share
from netfray.networks.convert import NetworkLike
from netfray.networks.lookup import Edges, Nodes
from netfray.networks.naming import Naming
from netfray.networks.network import Network
from netfray.networks.roles import require_supply
from netfray.progress import Progress
from netfray.seeds import Seed

type By = str | Scores | Scorer | Nodes | Edges
type Block = tuple[np.ndarray, dict[str, Moments]]  # of some runs: the first one's order, and each curve and score
type Evaluate = Callable[[np.ndarray, States], Block]

DEFAULT_MEASURES = ("connectivity", "largest_component")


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
    measures: Sequence[str] | None = None,
    runs: int = 1,
    seed: Seed = 0,
    *,
    recalculate: bool = True,
    batch: int = 1,
    sources: int | None = None,
    edges: bool = False,
    points: ArrayLike | None = None,
    share: float = 0.5,
    among: Nodes | Edges | None = None,
    cascade: str | None = None,
    tolerance: float | None = None,
    capacity: str | None = None,
    provider: str | None = None,
    needs: str | float | None = None,
    layer: NetworkLike | None = None,
) -> Simulation:
    """Attack a network, and get its curves, its scores and the order from the same runs.

    Parameters
    ----------
    net : Network or graph
    by : str, dict, Series, function or list
        The name of an attack, a score for each label, a function that scores the network that is left, or an
        order of your own. The highest score goes first.
    measures : list of str, optional
        Any of `largest_component`, `connectivity`, `controllability`, `pairs`, `components`, `efficiency`, `served`
        and `surviving`. By default the first two, and the one that tells most about the cascade.
    runs : int
        How many random orders or tie-breaks to average.
    seed : int, Generator or None
    recalculate, batch, sources : optional
        As in `removal_order`.
    edges, points : optional
        As in `curve`.
    share : float
        `threshold` is the fraction removed when the largest component first holds under this share of all nodes.
    among : list or str, optional
        Attack only these nodes or links, or this side of a two-mode network. Fractions and means are then over them.
    cascade, tolerance, capacity, provider, needs, layer : optional
        As in `fail`. Each removal's cascade ends before the next removal. An attack scores what the cascades have
        left, and passes over what has failed; an order of your own is followed as it is.

    Returns
    -------
    Simulation

    Examples
    --------
    >>> result = netfray.simulate(nx.karate_club_graph(), by=nx.katz_centrality_numpy)
    >>> print(result.order[:2], round(result.summary.R, 3))
    [33  0] 0.131
    """
    progress = Progress(total=1)
    naming, seeds, fractions = Naming(net), run_seeds(seed, runs), checked_points(points)
    settings = Settings(tolerance, capacity, provider, needs, layer)
    model, options = cascade_on(naming, cascade, settings), Options(recalculate, batch, sources)
    functions = chosen_measures(_default_measures(cascade) if measures is None else measures)
    require_share(share)
    if "served" in functions:
        require_supply(naming.net)
    scope = Scope.of(naming, by, edges, among, model)
    if "controllability" in functions:
        require_controllability_within_reach(naming.net, scope.of_edges)
    if scope.own_order is not None:
        seeds = seeds[:1]

    def evaluate(order: np.ndarray, states: States) -> Block:
        values = {name: rows[:, : scope.removals + 1] for name, rows in measure_all(states, functions).items()}
        values |= robustness_scores(states, scope.items, scope.removals, share)
        if model is not None and model.measure == "surviving":
            values |= extinction_scores(states, scope.items, scope.removals)
        return order, {name: Moments.of(rows) for name, rows in values.items()}

    # Planning does the work that all runs share, such as the removals up to the first tie.
    with progress.part(ORDERING_SHARE, at_most=True):
        if model is None and among is None:
            make_runs = partial(_plain_runs, naming.net, _sampler(naming, by, options, scope))
        else:
            follower = model or NoCascade(naming, settings)
            make_runs = partial(_cascading_runs, follower, plan_runs(naming, by, options, follower, scope))
    with progress.part(progress.left):
        blocks = make_runs(evaluate, scope, seeds, fractions)
        first_order, totals = next(blocks)
        for _, block in blocks:
            totals = {name: totals[name].merge(block[name]) for name in totals}

    curves = {name: totals.pop(name) for name in functions}
    named = naming.links if scope.of_edges else naming.nodes
    rows = min(scope.removals + 1, scope.steps)
    return Simulation(curve_table(curves, rows, scope.items), score_table(totals), named(first_order))


def attack(
    net: NetworkLike,
    by: By = "degree",
    measures: Sequence[str] | None = None,
    runs: int = 1,
    seed: Seed = 0,
    *,
    recalculate: bool = True,
    batch: int = 1,
    sources: int | None = None,
    edges: bool = False,
    points: ArrayLike | None = None,
    among: Nodes | Edges | None = None,
    cascade: str | None = None,
    tolerance: float | None = None,
    capacity: str | None = None,
    provider: str | None = None,
    needs: str | float | None = None,
    layer: NetworkLike | None = None,
) -> pd.DataFrame:
    """Attack a network, and measure it after each removal.

    Parameters
    ----------
    net, by, measures, runs, seed, recalculate, batch, sources, edges, points, among : optional
        As in `simulate`.
    cascade, tolerance, capacity, provider, needs, layer : optional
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
        net,
        by,
        measures,
        runs,
        seed,
        recalculate=recalculate,
        batch=batch,
        sources=sources,
        edges=edges,
        points=points,
        among=among,
        cascade=cascade,
        tolerance=tolerance,
        capacity=capacity,
        provider=provider,
        needs=needs,
        layer=layer,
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
    among: Nodes | Edges | None = None,
    cascade: str | None = None,
    tolerance: float | None = None,
    capacity: str | None = None,
    provider: str | None = None,
    needs: str | float | None = None,
    layer: NetworkLike | None = None,
) -> pd.Series:
    """Score how well a network stands an attack. Higher is more robust.

    Parameters
    ----------
    net, by, runs, seed, share, recalculate, batch, sources, edges, among : optional
        As in `simulate`.
    cascade, tolerance, capacity, provider, needs, layer : optional
        As in `simulate`.

    Returns
    -------
    Series
        `R` (Schneider et al.), `ANC` and, for a network with a supply, `mean_served` are the means of
        `largest_component`, `pairs` and `served` after 1..N removals. `threshold` is the fraction removed when the
        largest component first holds under `share` of all nodes. Each has its `_std` over the runs. A score that a
        partial order leaves open is NaN. The cascade `dependency` adds `R50`, the fraction removed when half of
        the nodes that `surviving` counts are gone, and the `area` under that curve.

    Examples
    --------
    >>> print(netfray.summary(nx.complete_graph(10)).R)
    0.45
    """
    return simulate(
        net,
        by,
        (),
        runs,
        seed,
        recalculate=recalculate,
        batch=batch,
        sources=sources,
        edges=edges,
        share=share,
        among=among,
        cascade=cascade,
        tolerance=tolerance,
        capacity=capacity,
        provider=provider,
        needs=needs,
        layer=layer,
    ).summary


def _default_measures(cascade: str | None) -> list[str]:
    if cascade is None:
        return list(DEFAULT_MEASURES)
    return list(dict.fromkeys([choose("cascade", cascade, CASCADES).measure, *DEFAULT_MEASURES]))


def _sampler(naming: Naming, by: By, options: Options, scope: Scope) -> Sampler:
    own_order = scope.own_order
    return plan_any_attack(naming, by, options) if own_order is None else lambda _: own_order[None]


def _plain_runs(
    net: Network, sample: Sampler, evaluate: Evaluate, scope: Scope, seeds: np.ndarray, points: np.ndarray
) -> Iterator[Block]:
    """Many runs at a time."""

    def evaluate_block(damage: Damage) -> Block:
        return evaluate(damage.orders[0, : scope.removals], damage)

    return over_runs(evaluate_block, net, sample, seeds, scope.of_edges, points)


def _cascading_runs(
    cascade: Cascade, run: Callable[[int], Run], evaluate: Evaluate, scope: Scope, seeds: np.ndarray, points: np.ndarray
) -> Iterator[Block]:
    """One run at a time."""

    def evaluate_run(seed: int) -> Block:
        progress = Progress(total=1)
        with progress.part(ORDERING_SHARE, at_most=True):
            order, timeline = run(seed)
        with progress.part(progress.left):
            return evaluate(order, CascadingDamage(cascade, timeline, scope.items, scope.steps, points))

    return in_parts(evaluate_run, seeds)
