"""`tolerance_sweep`: how much spare capacity contains the worst single failure?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from netfray.cascades.aftermath import after_each
from netfray.cascades.catalogue import CASCADES, named_cascade
from netfray.cascades.contingencies import KINDS, contingencies, item_names
from netfray.cascades.mechanism import Cascade, Settings
from netfray.errors import InputError, choose, option
from netfray.networks.convert import NetworkLike
from netfray.networks.naming import Naming
from netfray.progress import Progress

TOLERANCES = (0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 5)
FALLING_MEASURES = dict.fromkeys(["served", "largest_component", "pairs", "surviving", "efficiency"])
ROUNDING = 1e-9
# Of the time left, the lowest tolerance that remains takes at least this share, since its cascades are the longest.
FIRST_TOLERANCE_SHARE = 0.4


def tolerance_sweep(
    net: NetworkLike,
    each: str = "nodes",
    tolerances: Sequence[float] = TOLERANCES,
    *,
    cascade: str = "load",
    measure: str | None = None,
) -> pd.DataFrame:
    """Let each node, or each link, fail alone, at each of several tolerances. `plot` draws the result.

    Parameters
    ----------
    net : Network or graph
    each : str
        `nodes` or `edges`.
    tolerances : list of float
    cascade : {"load", "edge_load", "power"}
    measure : str, optional
        By default `served` for power, and else `largest_component`.

    Returns
    -------
    DataFrame
        A row per `tolerance`: the measure after the worst single failure, its `_mean` over all of them, how many of
        them are `spreading`, and which is the worst. `attrs["without_cascade"]` is what the worst would leave if none
        spread, and `attrs["contained_at"]` the tolerance from which none leaves less than that, or NaN.

    Examples
    --------
    >>> sweep = netfray.tolerance_sweep(nx.cycle_graph(8), tolerances=[0.5, 1])
    >>> sweep[["tolerance", "largest_component", "spreading"]]
       tolerance  largest_component  spreading
    0        0.5              0.250          8
    1        1.0              0.875          0
    >>> sweep.attrs["contained_at"]
    1.0
    """
    naming, of_edges = Naming(net), choose("kind of loss", each, KINDS)
    measure = measure or choose("cascade", cascade, CASCADES).measure
    choose("measure for a sweep", measure, FALLING_MEASURES)
    names = item_names(naming, of_edges)
    if names.empty:
        raise InputError("the network has no links to lose")

    rows, worst_items = [], []
    left, spreading = np.empty(len(names)), np.arange(len(names))
    progress = Progress(total=1)
    models = _models(naming, cascade, tolerances)
    for done, (tolerance, model) in enumerate(models.items()):
        # A failure that overloads nothing at one tolerance overloads nothing at a higher one.
        with progress.part(progress.left * max(FIRST_TOLERANCE_SHARE, 1 / (len(models) - done))):
            values, failures = after_each(model, of_edges, spreading, [measure])
        left[spreading] = values[measure][1:]
        spreading = spreading[sum(failures.values()) > 0]
        rows.append((tolerance, left.min(), left.mean(), len(spreading)))
        worst_items.append(left.argmin())

    table = pd.DataFrame(rows, columns=["tolerance", measure, f"{measure}_mean", "spreading"])
    table = table.join(names.iloc[worst_items].reset_index(drop=True))
    without_cascade = float(contingencies(naming.net, each, [measure])[measure].min())
    is_contained = (table[measure] >= without_cascade - ROUNDING)[::-1].cummin()[::-1]
    table.attrs = {"without_cascade": without_cascade, "contained_at": float(table.tolerance[is_contained].min())}
    return table


def _models(naming: Naming, cascade: str, tolerances: Sequence[float]) -> dict[float, Cascade]:
    """From the lowest tolerance up. Each model checks its own range."""
    try:
        values = np.unique(np.array(tolerances, float)).tolist()
    except (TypeError, ValueError):
        values = []
    if not values:
        raise InputError(f"{option('tolerances')} takes numbers such as [0.1, 0.5], not {tolerances!r}")
    models = {tolerance: named_cascade(naming, cascade, Settings(tolerance)) for tolerance in values}
    if cascade == "power" and len(values) > 1:
        lowest, highest = (
            models[tolerance].columns(models[tolerance].intact)[1] for tolerance in (values[0], values[-1])
        )
        if np.array_equal(lowest["limit"], highest["limit"]):
            raise InputError(
                "every line has a limit of its own, so the tolerance changes nothing; try each loss without a sweep"
            )
    return models
