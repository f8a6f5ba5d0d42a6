"""Plain sentences on what an assessment approximated or left out."""

from collections.abc import Iterator

from netfray.errors import counted
from netfray.keynodes.posing import MAX_SIZE_FOR_LINKS
from netfray.networks.network import Network
from netfray.networks.roles import latitude_axis
from netfray.reports.assessment.new_links import LARGEST_HARDENED, LONG_LINK_QUANTILE, STRETCH
from netfray.reports.assessment.results import AttackResult, NewLinks, NullComparison, WorstCascade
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


def on_attacks(attacks: dict[str, AttackResult]) -> Iterator[str]:
    yield (
        f"Random failure is the mean of {counted(attacks['random'].runs, 'run')}, and the degree attack that of "
        f"{counted(attacks['degree'].runs, 'way')} to break its ties."
    )
    if not attacks["betweenness"].is_exact:
        yield (
            "The betweenness attack is estimated from sampled paths, and may remove several nodes at a time. "
            "The exact one would probably be more harmful."
        )
    yield "The optimised attack and the key nodes and links come from a search. More harmful ones may exist."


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
        yield (
            "In that comparison the betweenness attack is a quick estimate, which removes up to 1% of the nodes at a "
            "time. A network that falls apart early scores much higher under it than under the attack of the curves."
        )


def on_new_links(net: Network, new_links: NewLinks | None) -> Iterator[str]:
    if size_of(net) > LARGEST_HARDENED:
        yield "The network is too large for new links to be suggested here; the command netfray harden finds them."
        return
    if new_links is None:
        within = "" if net.roles.position is None else " of a plausible length"
        yield f"No new link{within} was found that helps against the optimised attack or against random failure."
        return
    if new_links.against != "search":
        yield "No link helped much against the optimised attack, so the new ones are chosen for random failure."
    yield (
        "The new links come from a short search, and fresh attacks measure their gain, so the scores before them can "
        "differ a little from those of the curves. The command netfray harden searches longer."
    )
    if new_links.max_length is None:
        yield "The new links may join any two nodes, whatever that would cost."
    else:
        unit = "in the unit of the positions" if latitude_axis(net) is None else "km"
        yield (
            f"The new links are no longer than {new_links.max_length:,g} {unit}, which is about {STRETCH} times the "
            f"length that {LONG_LINK_QUANTILE:.0%} of the existing links keep within."
        )


def on_cascade(cascade: WorstCascade | None) -> Iterator[str]:
    if cascade is not None and cascade.tried < cascade.candidates:
        candidates = counted(cascade.candidates, "link" if cascade.of_links else "node")
        yield f"Only the {cascade.tried:,} most loaded of {candidates} were tried as triggers. A worse one may exist."
