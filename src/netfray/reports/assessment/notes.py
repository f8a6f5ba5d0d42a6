"""Plain sentences on what an assessment approximated or left out."""

from collections.abc import Iterator

from netfray.errors import counted
from netfray.keynodes.comparison import RECALCULATED_SIZE, SOURCES
from netfray.keynodes.posing import MAX_SIZE_FOR_LINKS
from netfray.networks.network import Network
from netfray.reports.assessment.results import AttackResult, NullComparison
from netfray.reports.assessment.work import size_of


def on_network(net: Network, measure: str) -> Iterator[str]:
    if net.directed:
        yield "Connected parts ignore the links' directions. The betweenness attack follows them."
    if size_of(net) > MAX_SIZE_FOR_LINKS:
        yield "The network is too large to be searched for key links."
    if measure == "served":
        yield "Each connected part serves the lesser of its demand and its supply. Links have no limits in this count."
    elif net.roles.supply is not None:
        yield "No demand is served even in the intact network, so the largest connected part is measured instead."


def on_attacks(net: Network, attacks: dict[str, AttackResult]) -> Iterator[str]:
    yield (
        f"Random failure is the mean of {counted(attacks['random'].runs, 'run')}, and the degree attack that of "
        f"{counted(attacks['degree'].runs, 'way')} to break its ties."
    )
    if size_of(net) > RECALCULATED_SIZE:
        yield (
            f"The betweenness attack is estimated: it ranks the intact network once, by the paths from {SOURCES} "
            "sampled nodes. An attack that ranks anew after each removal would be more harmful."
        )
    elif not attacks["betweenness"].is_exact:
        yield "The betweenness attack is estimated from sampled paths, and removes up to 1% of the nodes at a time."
    yield "The worst attack and the key nodes and links come from a search. More harmful ones may exist."


def on_null(net: Network, null: NullComparison | None) -> Iterator[str]:
    if null is None:
        yield "The network is too large to be compared with enough rewired ones."
        return
    yield (
        f"The {len(null.null_scores)} rewired networks need not be connected. They and this network are scored "
        "alike, with fewer runs, so its scores in that comparison can differ a little from those of the curves."
    )
    if net.lengths is not None:
        yield "Rewired links have no length or strength, so that comparison counts paths in steps."
    if "betweenness" not in null.null_scores:
        yield "The network is too large for that comparison to include the betweenness attack."
    elif not null.is_exact:
        yield "In that comparison the betweenness attack is estimated from sampled paths."
