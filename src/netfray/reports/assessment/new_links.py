"""The few new links that would help most."""

import numpy as np

from netfray.errors import InputError
from netfray.hardening.plan import harden
from netfray.keynodes.problem import Problem
from netfray.networks.geometry import distances_between
from netfray.networks.lookup import find_labels
from netfray.networks.network import Network
from netfray.progress import Progress
from netfray.reports.assessment.curves import attack_results, measure_of
from netfray.reports.assessment.results import NewLinks
from netfray.reports.assessment.weak_points import short_list_length
from netfray.reports.assessment.work import NEW_LINKS_SHARE, search_effort, size_of

SEARCHES_PER_HARDENING = 15  # at the same effort, `harden` does the work of about so many key-node searches
# In nodes + edges. Even at the least effort, measuring the links' gain takes several minutes of a core at this size.
LARGEST_HARDENED = 1_000_000
NOTABLE_GAIN = 0.02  # of the score
# A new link may be somewhat longer than nearly all existing ones: enough for the diagonal of a square grid.
LONG_LINK_QUANTILE, STRETCH = 0.95, 1.5
AGAINST_SEARCH_SHARE = 0.8  # of the time, as a second plan is seldom needed


def suggest_links(net: Network, seed: int) -> NewLinks | None:
    """The links that help most against the search, or else against random failure. None if none was found to help.

    No link helps against an attacker who can simply remove a network's few sources, but it may against accidents.
    """
    if size_of(net) > LARGEST_HARDENED:
        return None
    progress = Progress(total=1)
    with progress.part(AGAINST_SEARCH_SHARE):
        against_search = _links_against("search", net, seed)
    if against_search is not None:
        before, after = against_search.scores.loc["search"]
        if after > (1 + NOTABLE_GAIN) * before:
            return against_search
    with progress.part(progress.left):
        return _links_against("random", net, seed) or against_search


def _links_against(attack: str, net: Network, seed: int) -> NewLinks | None:
    max_length = plausible_length(net)
    effort = search_effort(Problem.plain(net), NEW_LINKS_SHARE / SEARCHES_PER_HARDENING)
    try:
        plan = harden(
            net,
            add=short_list_length(net),
            objective=measure_of(net),
            against=attack,
            max_length=max_length,
            effort=effort,
            seed=seed,
        )
    except InputError:  # every pair is linked already or is too far apart
        return None
    if not len(plan.changes):
        return None
    links = plan.changes.assign(
        source_node=find_labels(net, plan.changes.source), target_node=find_labels(net, plan.changes.target)
    )
    scores = plan.scores[["before", "after"]].astype(float)
    if plan.scores.sampled["betweenness"]:
        # A rough estimate would contradict the score of the curves, so attack both networks as they do.
        results = [attack_results(each, seed, ["betweenness"])["betweenness"] for each in (net, plan.network)]
        scores.loc["betweenness"] = [result.score for result in results]
        if results[0].is_exact != results[1].is_exact:  # the difference would be partly one of methods
            scores = scores.drop("betweenness")
    return NewLinks(links, scores, max_length, attack)


def plausible_length(net: Network) -> float | None:
    """How long a new link may be, to two digits. None if the nodes have no positions that give links a length."""
    if net.roles.position is None:
        return None
    lengths = distances_between(net, net.edges)
    lengths = lengths[lengths > 0]
    if not len(lengths):
        return None
    return float(f"{STRETCH * np.quantile(lengths, LONG_LINK_QUANTILE):.2g}")
