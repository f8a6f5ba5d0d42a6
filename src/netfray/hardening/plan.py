"""`harden`: the changes that make a network hardest to break, and what they are worth."""

import logging
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from netfray.errors import counted, require_effort
from netfray.hardening.adding import choose_links
from netfray.hardening.adding.candidate_tables import CandidateTable
from netfray.hardening.changes import Additions, Changes, Fortifications, Swaps
from netfray.hardening.fortifying import choose_fortified
from netfray.hardening.judging import Judge, curve_table, score_table
from netfray.hardening.posing import check_remedy, checked_threat
from netfray.hardening.rewiring import choose_swaps
from netfray.hardening.threat import OBJECTIVES
from netfray.networks.convert import NetworkLike
from netfray.networks.editing import among
from netfray.networks.labels import places_in
from netfray.networks.lookup import Edges
from netfray.networks.naming import Naming
from netfray.networks.network import Network
from netfray.progress import Progress
from netfray.seeds import Seed, whole_seed

# Each stage's usual share of the time, in per cent.
CHOOSING, VALIDATING, COMPARING, SCORING_EACH = 75, 3, 14, 8

logger = logging.getLogger("netfray")


@dataclass(frozen=True, eq=False)
class Plan:
    """What `harden` returns.

    Attributes
    ----------
    network : Network
        With all changes made. It keeps its nodes, their order, its attributes and its roles. What is fortified is
        marked in a column `fortified`.
    changes : DataFrame
        A row per change, in the order in which to make them, with the `score` against the chosen attack after it.
        A new link has `source`, `target` and, if known, `length` and `cost`. A swap moves one link of `source_1` from
        `old_target_1` to `new_target_1`, and likewise one of `source_2`. A fortified node has its `label`.
        If there are too many changes to measure each, a column `interpolated` marks the scores in between.
    scores : DataFrame
        A row per attack: the score `before` and `after`, the `gain` with its standard `error`, the `runs`, and whether
        the attack was `sampled`. A gain above 0 is an improvement. The seeds had no part in choosing the changes.
    curves : DataFrame
        The mean curves behind `scores`: `attack`, `network` (before or after), `fraction` removed, and the objective.
    objective, against : str

    Examples
    --------
    >>> plan = netfray.harden(nx.path_graph(5), add=1)
    >>> plan.network
    <Network: 5 nodes, 5 edges, undirected>
    >>> plan
    <Plan: 1 change, R against search from 0.24 to 0.32>
    """

    network: Network
    changes: pd.DataFrame
    scores: pd.DataFrame
    curves: pd.DataFrame
    objective: str
    against: str

    def __repr__(self) -> str:
        before, after = self.scores.before[self.against], self.scores.after[self.against]
        changes = counted(len(self.changes), "change")
        return (
            f"<Plan: {changes}, {OBJECTIVES[self.objective]} against {self.against} from {before:.4g} to {after:.4g}>"
        )


def harden(
    net: NetworkLike,
    *,
    add: int | None = None,
    rewire: int | Literal["all"] | None = None,
    fortify: int | None = None,
    objective: str | None = None,
    against: str = "search",
    candidates: CandidateTable | None = None,
    max_length: float | None = None,
    budget: float | None = None,
    pinned: Edges | None = None,
    effort: float = 1,
    seed: Seed = 0,
) -> Plan:
    """Find the changes that make a network hardest to break. Choose one of `add`, `rewire` and `fortify`.

    The result is never worse against the chosen attack, so the plan may hold fewer changes than were asked for.

    Parameters
    ----------
    net : Network or graph
    add : int, optional
        Add this many links.
    rewire : int or "all", optional
        Make this many swaps, or as many as help. A swap exchanges the ends of two links, which keeps every degree.
    fortify : int, optional
        Make this many nodes invulnerable, or this many links if the attack removes links.
    objective : {"largest_component", "pairs", "served", "controllability"}, optional
        The measure whose mean over the attack is the score. By default `served` if the network has a supply, and
        else `largest_component`. For `controllability`, the share of driver nodes, a lower score is better.
    against : str
        The name of an attack. `search` is the worst order of nodes that the key-node search finds, anew for each
        change, and `edge_search` that of links.
    candidates : DataFrame, path or list of pairs, optional
        The links that may be added: `source`, `target` and perhaps `cost`. By default any.
    max_length : float, optional
        The greatest length of a new link, by the role `position`; in kilometres for longitudes and latitudes.
    budget : float, optional
        The total cost of the new links or, without costs, their total length. `add` may then be left out.
    pinned : list or DataFrame, optional
        The links that `rewire` must not move: ids, rows of `edge_table`, or pairs of nodes.
    effort : float
        The time is about proportional to it.
    seed : int, Generator or None

    Returns
    -------
    Plan

    Examples
    --------
    >>> plan = netfray.harden(nx.star_graph("habcd"), fortify=1)
    >>> plan.changes
      label  degree  score
    0     h       4   0.44
    """
    naming = Naming(net)
    check_remedy(add, rewire, fortify, candidates=candidates, max_length=max_length, budget=budget, pinned=pinned)
    require_effort(effort)
    threat = checked_threat(naming.net, objective, against)
    rng = np.random.default_rng(whole_seed(seed))
    choosing_seed, validation_seed, table_seed = whole_seed(rng), whole_seed(rng), whole_seed(rng)

    changes: Changes
    progress = Progress(total=100)
    with progress.part(CHOOSING, "choosing changes"):
        if fortify is not None:
            chosen = choose_fortified(naming.net, threat, fortify, effort, choosing_seed)
            changes = Fortifications(naming.net, chosen, threat.of_edges)
        elif rewire is not None:
            is_pinned = np.zeros(naming.net.num_links, bool)
            is_pinned[naming.link_indices(() if pinned is None else pinned)] = True
            most_swaps = None if isinstance(rewire, str) else rewire
            changes = Swaps(naming.net, choose_swaps(naming.net, threat, most_swaps, is_pinned, effort, choosing_seed))
        else:
            links = choose_links(
                naming,
                threat,
                count=add,
                budget=budget,
                candidates=candidates,
                max_length=max_length,
                effort=effort,
                seed=choosing_seed,
            )
            changes = Additions(naming.net, links)

    judge = Judge(threat, changes.defence_after, effort)
    with progress.part(VALIDATING, "validating"):
        count = _number_to_keep(changes, judge, validation_seed)
    if not count:
        logger.warning(f"no change was found that helps against {against}, so the network stays as it is")
    with progress.part(COMPARING, "comparing attacks"):
        comparisons = judge.comparisons(count, table_seed)
    with progress.part(SCORING_EACH, "scoring each change"):
        scores, is_interpolated = judge.scores_after_each(count, comparisons[against], table_seed)
    table = changes.table()[:count].assign(score=scores)
    if is_interpolated.any():
        table["interpolated"] = is_interpolated
    network = _in_given_order(naming, changes.network_after(count))
    return Plan(network, table, score_table(comparisons), curve_table(comparisons, threat), threat.objective, against)


def _number_to_keep(changes: Changes, judge: Judge, seed: int) -> int:
    """A new link or a fortification that only ties against the chosen attack is kept, since it helps against others."""
    threat = judge.threat
    # After such changes the attacker can do nothing that it could not do before, so the worst case is no worse.
    only_strengthens = isinstance(changes, Fortifications) or (isinstance(changes, Additions) and not threat.of_edges)
    if only_strengthens and threat.is_search and threat.objective != "controllability":
        return len(changes)
    return judge.worthwhile(len(changes), seed, keeps_ties=not isinstance(changes, Swaps))


def _in_given_order(naming: Naming, net: Network) -> Network:
    if naming.order is None:
        return net
    return replace(among(net, places_in(naming.order)), is_in_insertion_order=True)
