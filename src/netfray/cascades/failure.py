"""`fail`: what is left after some nodes and links fail, and who is cut off."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from netfray.attacks.measures import COSTLY_MEASURES, MEASURES, measure_all
from netfray.cascades.aftermath import CascadingDamage
from netfray.cascades.attacker import NoCascade
from netfray.cascades.catalogue import cascade_on
from netfray.cascades.cutting_off import cut_off_nodes, shares_served, steps_of_cutting_off
from netfray.cascades.losses import Loss, Losses, measures_for
from netfray.cascades.mechanism import NEVER, Cascade, Settings, Timeline
from netfray.networks.convert import NetworkLike
from netfray.networks.geometry import nodes_within
from netfray.networks.lookup import Edges, Nodes
from netfray.networks.naming import Naming
from netfray.networks.tables import link_names
from netfray.progress import Progress

REMOVAL_STEP = 1  # in the timeline of one loss; it is round 0
# A load cascade takes a pass over the network before the failure, and one for each of its few rounds.
INTACT_SHARE, ROUNDS_SHARE = 0.25, 0.95  # of the time, and of the time after the first pass


class Outcome(NamedTuple):
    """What `fail` returns.

    Attributes
    ----------
    summary : Series
        Each measure afterwards.
    nodes : DataFrame
        A row per node: `label`, `state` and `round`. With a supply also its `demand`, and the share of it that is
        `served` if its component shares out what it has evenly.
    edges : DataFrame
        A row per link: `id` (if links have ids), `source`, `target`, `state` and `round`.
    intact : Series
        Each measure before.
    rounds : DataFrame
        A row per round: how many `nodes` and `links` it took, and each measure after it. Round 0 is the removal.

    Notes
    -----
    A `state` is `removed`, `failed` in the cascade, `cut_off` or `working`. A link goes with either of its ends. A node
    is cut off if it could reach a source and no longer can or, in a network without a supply, if it is no longer in
    the largest piece of its component; under `dependency` no node is.

    `round` says when that happened. It is empty for what fails even in the intact network, as links of coupled layers
    can. A cascade may add columns, such as each line's flow at the end.

    Examples
    --------
    >>> netfray.fail(nx.path_graph("abcd"), edges=[("c", "d")]).edges
      source target    state  round
    0      a      b  working   <NA>
    1      b      c  working   <NA>
    2      c      d  removed      0
    """

    summary: pd.Series
    nodes: pd.DataFrame
    edges: pd.DataFrame
    intact: pd.Series
    rounds: pd.DataFrame


def fail(
    net: NetworkLike,
    nodes: Nodes = (),
    edges: Edges = (),
    *,
    within: tuple[float, float, float] | None = None,
    measures: Sequence[str] | None = None,
    cascade: str | None = None,
    tolerance: float | None = None,
    capacity: str | None = None,
    provider: str | None = None,
    needs: str | float | None = None,
    layer: NetworkLike | None = None,
) -> Outcome:
    """What if these nodes and links fail together?

    Parameters
    ----------
    net : Network or graph
    nodes : list
        Labels or, for a Network, indices.
    edges : list or DataFrame
        Ids, pairs of nodes, or rows of `edge_table`. A pair stands for all of its links.
    within : (x, y, radius), optional
        All nodes in this circle fail too. The centre is given like the role `position`; if that is a longitude and a
        latitude, the radius is in kilometres.
    measures : list of str, optional
        By default all, but above about 10,000 nodes `efficiency` and `controllability` only if they are named.
    cascade : {"load", "edge_load", "power", "dependency", "coupled"}, optional
        What fails in turn, round after round: overloaded nodes or links (Motter and Lai), overloaded power lines,
        nodes that have too few providers left, or whatever is not connected in both of two layers.
    tolerance : float, optional
        For loads and power: a capacity is (1 + tolerance) times the intact load.
    capacity : str, optional
        For loads: the column that holds the capacities instead.
    provider : str, optional
        For dependency: which end of a link provides, `source` or `target`, or which side of a two-mode network.
    needs : str or number, optional
        For dependency: `any` of its providers, `all`, a share of them, or a number of them.
    layer : Network or graph, optional
        For coupled: the other layer, whose nodes are matched by label.

    Returns
    -------
    Outcome

    Examples
    --------
    >>> outcome = netfray.fail(nx.path_graph("abcd"), nodes=["c"])
    >>> print(outcome.summary.largest_component, outcome.nodes.state.tolist())
    0.5 ['working', 'working', 'removed', 'cut_off']
    """
    naming, settings = Naming(net), Settings(tolerance, capacity, provider, needs, layer)
    progress = Progress(total=1)
    with progress.part(INTACT_SHARE, at_most=True):
        model = cascade_on(naming, cascade, settings) or NoCascade(naming, settings)
    network = naming.net
    with progress.part(progress.left * ROUNDS_SHARE, at_most=True):
        timeline = _timeline(model, _loss(naming, nodes, edges, within))
    left = timeline.left
    states = Losses(network, [model.intact.lost_until(network, left)], model.intact, model.counted)
    names = measures_for(network, 1, measures, model.measure if cascade else None)
    with progress.part(progress.left):
        values = pd.DataFrame({name: rows[0] for name, rows in measure_all(states, names).items()}, [0, 1])
    before, after = states.component_of
    is_cut_off = cut_off_nodes(network, before, after)
    if model.measure == "surviving":  # a node that has its providers lives, whatever else it is connected to
        is_cut_off[:] = False

    node_table, edge_table = (
        _states(timeline.nodes, is_cut_off),
        _states(timeline.links, is_cut_off[network.links[:, 0]]),
    )
    if cascade:
        cut_off_at = steps_of_cutting_off(network, timeline, is_cut_off)
        node_table.loc[is_cut_off, "round"] = cut_off_at[is_cut_off] - REMOVAL_STEP
    if network.roles.supply is not None:
        node_table = node_table.assign(demand=network.demand, served=shares_served(network, after))
    node_columns, link_columns = model.columns(left)
    node_table = pd.DataFrame({"label": network.labels}).infer_objects().join(node_table).assign(**node_columns)
    edge_table = link_names(network)[: network.num_links].join(edge_table).assign(**link_columns)
    return Outcome(
        summary=values.loc[1].rename(None),
        nodes=node_table.set_axis(naming.node_rows).sort_index(),
        edges=edge_table.set_axis(naming.link_rows).sort_index(),
        intact=values.loc[0].rename(None),
        rounds=_rounds(model, timeline, [name for name in names if name not in COSTLY_MEASURES]),
    )


def _loss(naming: Naming, nodes: Nodes, edges: Edges, within: tuple[float, float, float] | None) -> Loss:
    lost_nodes, lost_links = naming.node_indices(nodes), naming.link_indices(edges)
    if within is not None:
        lost_nodes = np.append(lost_nodes, nodes_within(naming.net, within))
    return Loss(lost_nodes, lost_links)


def _timeline(model: Cascade, loss: Loss) -> Timeline:
    """Step 0 is the intact network, and the rounds begin with the removal."""
    rounds = model.by_round(model.intact.without(model.net, loss))
    nodes, links = (
        np.where(was_intact, np.minimum(lost_in, NEVER - REMOVAL_STEP) + REMOVAL_STEP, 0)
        for was_intact, lost_in in zip(model.intact, rounds, strict=True)
    )
    return Timeline(nodes, links)


def _states(lost_at: np.ndarray, is_cut_off: np.ndarray) -> pd.DataFrame:
    conditions = {"removed": lost_at == REMOVAL_STEP, "failed": lost_at != NEVER, "cut_off": is_cut_off}
    states = np.array([*conditions, "working"], object)
    state = states[np.select(list(conditions.values()), range(len(conditions)), default=len(conditions))]
    has_round = (lost_at >= REMOVAL_STEP) & (lost_at != NEVER)
    return pd.DataFrame({"state": state, "round": pd.Series(lost_at - REMOVAL_STEP, dtype="Int64").where(has_round)})


def _rounds(model: Cascade, timeline: Timeline, measures: list[str]) -> pd.DataFrame:
    last_step = max(lost_at[lost_at != NEVER].max(initial=REMOVAL_STEP) for lost_at in timeline)
    table = {
        kind: np.bincount(lost_at[lost_at != NEVER], minlength=last_step + 1)
        for kind, lost_at in timeline._asdict().items()
    }
    states = CascadingDamage(model, timeline, items=last_step, steps=last_step + 1)
    table |= {name: MEASURES[name](states)[0] for name in measures}
    return pd.DataFrame(table)[REMOVAL_STEP:].reset_index(drop=True).rename_axis("round")
