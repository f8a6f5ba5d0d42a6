"""Attacks that pass over some nodes: those that have failed already, and those that are out of the attacker's reach."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from netfray.attacks import greedy
from netfray.attacks.orders import ATTACKS, Options, Sampler, plan_any_attack, require_within
from netfray.attacks.own_scores import are_scores
from netfray.cascades.losses import Left, Loss
from netfray.cascades.mechanism import NEVER, Cascade, Timeline, share_of_attack_done
from netfray.cascades.scope import Scope
from netfray.compute import stop_if_abandoned
from netfray.errors import option, require_count
from netfray.networks.adjacency import Adjacency
from netfray.networks.editing import without
from netfray.networks.naming import Naming
from netfray.progress import Progress

# Rankings times (nodes + edges), where the network that is left is built and ranked anew each time: about a day.
MAX_RANKING_WORK = 1e12


class Run(NamedTuple):
    order: np.ndarray  # what the attacker removed; it ends when nothing within reach is left
    timeline: Timeline


class NoCascade(Cascade):
    """Nothing fails in turn."""

    def next_failures(self, left: Left) -> Loss:
        return Loss()

    def along(self, order: np.ndarray, of_edges: bool) -> Timeline:
        nodes, links = timeline = Timeline.starting_from(self.intact)
        (links if of_edges else nodes)[order] = np.arange(1, len(order) + 1)
        np.minimum(links, nodes[self.net.links].min(axis=1), out=links)
        return timeline

    def degree_order(self, may_go: np.ndarray, seed: int) -> np.ndarray:
        """The links to the nodes that stay count too, and only the others are ever lost."""
        members = np.flatnonzero(may_go)
        lists = Adjacency.from_arcs(self.net.edges, self.net.num_nodes, both_ways=True).among(members)
        return members[greedy.by_degree(*lists, self.net.degrees[members], np.array([seed], np.uint64))[0]]


def plan_runs(naming: Naming, by: object, options: Options, cascade: Cascade, scope: Scope) -> Callable[[int], Run]:
    """A function from a seed to a run of the attack `by`."""
    of_edges, may_go, own_order, removals = scope
    if own_order is not None:
        return lambda _: Run(own_order[:removals], cascade.along(own_order[:removals], of_edges))
    if not _adapts(naming, by, options):
        sample = plan_any_attack(naming, by, options)
        return partial(_run_in_fixed_order, sample, cascade, may_go, of_edges)

    def run(seed: int) -> Run:
        if by == "degree" and options == Options() and (order := cascade.degree_order(may_go, seed)) is not None:
            return Run(order, cascade.along(order, of_edges))
        return _run_by_ranking_anew(naming, by, options, cascade, may_go, of_edges, seed)

    return run


def _adapts(naming: Naming, by: object, options: Options) -> bool:
    """Whether the attack's next choice depends on what is left."""
    if not options.recalculate or are_scores(by, naming):
        return False
    if isinstance(by, str):
        return not (ATTACKS[by].is_random or ATTACKS[by].is_static)
    return True


def _run_in_fixed_order(sample: Sampler, cascade: Cascade, may_go: np.ndarray, of_edges: bool, seed: int) -> Run:
    [order] = sample(np.array([seed], np.uint64))
    return passing_over_failures(cascade, order[may_go[order]], of_edges)


def passing_over_failures(cascade: Cascade, order: np.ndarray, of_edges: bool) -> Run:
    """To remove what has failed changes nothing, so those steps are dropped afterwards."""
    timeline = cascade.along(order, of_edges)
    was_standing = timeline.of(of_edges)[order] == np.arange(1, len(order) + 1)
    if was_standing.all():
        return Run(order, timeline)
    new_step = np.concatenate([[0], was_standing.cumsum(), [NEVER]])
    return Run(order[was_standing], Timeline(*(new_step.take(lost_at, mode="clip") for lost_at in timeline)))


def _run_by_ranking_anew(
    naming: Naming, by: object, options: Options, cascade: Cascade, may_go: np.ndarray, of_edges: bool, seed: int
) -> Run:
    net, rng, left = naming.net, np.random.default_rng(seed), cascade.intact
    require_count("batch", options.batch)
    items = np.count_nonzero(may_go)
    work = items / options.batch * (net.num_nodes + net.num_edges)
    advice = f"rank the intact network with {option('recalculate', False)}"
    require_within(MAX_RANKING_WORK, work, "recalculations * (nodes + edges)", advice)

    order: list[int] = []
    timeline, progress = Timeline.starting_from(left), Progress(total=1)
    while (standing := left.of(of_edges) & may_go).any():
        if left.links.any() or callable(by):
            ranking = _ranking(naming, by, options, left, of_edges, rng)
            batch = ranking[standing[ranking]][: options.batch]
        else:  # no named attack tells unlinked nodes apart
            batch = rng.permutation(np.flatnonzero(standing))
        for item in batch:
            if left.of(of_edges)[item]:
                order.append(item)
                left = cascade.after(Loss.of(of_edges, [item]), left)
                timeline.record(len(order), left)
        progress.reach(share_of_attack_done(left))
        stop_if_abandoned()
    return Run(np.array(order, np.int64), timeline)


def _ranking(
    naming: Naming, by: object, options: Options, left: Left, of_edges: bool, rng: np.random.Generator
) -> np.ndarray:
    """The nodes or links that are left, from the highest score down. A function gets its own kind of graph."""
    residual = without(naming.net, np.flatnonzero(~left.nodes), np.flatnonzero(~left.links))
    graph = residual.to_networkx() if callable(by) and naming.is_networkx else residual
    sample = plan_any_attack(Naming(graph), by, options._replace(recalculate=False))
    return np.flatnonzero(left.of(of_edges))[sample(rng.integers(2**63, size=1, dtype=np.uint64))[0]]
