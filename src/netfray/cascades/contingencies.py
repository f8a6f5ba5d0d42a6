"""`contingencies`: the N-1 table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from netfray.attacks.measures import measure_all
from netfray.cascades.aftermath import after_each
from netfray.cascades.catalogue import cascade_on
from netfray.cascades.losses import measures_for
from netfray.cascades.mechanism import Settings
from netfray.cascades.single_losses import SingleLosses
from netfray.errors import choose
from netfray.networks.convert import NetworkLike
from netfray.networks.naming import Naming
from netfray.networks.tables import link_names
from netfray.progress import Progress

KINDS = {"nodes": False, "edges": True}  # whether the losses are links
# The columns that rank the losses, the most telling first, each with whether less is worse.
RANKED_BY = {
    "served": True,
    "pairs": True,
    "largest_component": True,
    "connectivity": True,
    "surviving": True,
    "efficiency": True,
    "components": False,
    "controllability": False,
    "failed_nodes": False,
    "failed_links": False,
}


def contingencies(
    net: NetworkLike,
    each: str = "nodes",
    measures: Sequence[str] | None = None,
    *,
    cascade: str | None = None,
    tolerance: float | None = None,
    capacity: str | None = None,
    provider: str | None = None,
    needs: str | float | None = None,
    layer: NetworkLike | None = None,
) -> pd.DataFrame:
    """What is left after the loss of each node, or each link, alone: the N-1 table.

    Parameters
    ----------
    net : Network or graph
    each : str
        `nodes` or `edges`.
    measures : list of str, optional
        By default all. `efficiency` and `controllability` need a computation for each loss, so above a few hundred
        nodes they are measured only if they are named. The others take linear time together.
    cascade, tolerance, capacity, provider, needs, layer : optional
        As in `fail`.

    Returns
    -------
    DataFrame
        A row per loss, the worst first: `label`, or a link's `id` (if links have ids), `source` and `target`, and each
        measure. The index holds the rows of `node_table` or `edge_table`, and `attrs["intact"]` the intact values.
        A cascade adds how many `failed_nodes` and `failed_links` follow; links that go with a node do not count.

    Examples
    --------
    >>> netfray.contingencies(nx.path_graph("abcd"), "edges", ["pairs", "components"])
      source target     pairs  components
    1      b      c  0.333333         2.0
    0      a      b  0.500000         2.0
    2      c      d  0.500000         2.0
    """
    naming, of_edges = Naming(net), choose("kind of loss", each, KINDS)
    progress = Progress(total=1)
    model = cascade_on(naming, cascade, Settings(tolerance, capacity, provider, needs, layer))
    items = naming.net.num_links if of_edges else naming.net.num_nodes
    names = measures_for(naming.net, items, measures, None if model is None else model.measure)
    failures: dict[str, np.ndarray] = {}
    with progress.part():
        if model is None:
            states = SingleLosses(naming.net, of_edges)
            values = {name: rows[0] for name, rows in measure_all(states, names).items()}
        else:
            values, failures = after_each(model, of_edges, np.arange(items), names)
    table = item_names(naming, of_edges).assign(**failures, **{name: row[1:] for name, row in values.items()})
    leading = [model.measure] if model is not None and model.measure in values else []
    ranking = list(dict.fromkeys(name for name in [*leading, *RANKED_BY] if name in table))
    table = table.sort_values(ranking, ascending=[RANKED_BY[name] for name in ranking], kind="stable")
    table.attrs["intact"] = {name: float(row[0]) for name, row in values.items()}
    return table


def item_names(naming: Naming, of_edges: bool) -> pd.DataFrame:
    """What the user calls each node or link, under its row of `node_table` or `edge_table`."""
    if of_edges:
        return link_names(naming.net)[: naming.net.num_links].set_axis(naming.link_rows)
    return pd.DataFrame({"label": naming.net.labels}, naming.node_rows).infer_objects()
