"""The sentences that open the page. Each states only what the assessment measured."""

from typing import NamedTuple

import numpy as np

from netfray.errors import counted
from netfray.reports.assessment.results import Assessment
from netfray.reports.maps.playback import failures_per_round
from netfray.reports.wording import ATTACK_PHRASES, Wording, halved_at, listed, percent, quoted

# The share of the nodes that an attack needs to halve a network. A complete network takes 50%, and a random one with
# four links at each node about 20%.
EASY_TO_BREAK, HARD_TO_BREAK = 0.05, 0.3
# Random failures are "far less harmful" if they need this many times as many nodes.
FAR_MORE = 2
NAMED_KEY_NODES = 3
ROUNDING = 1e-9  # a loss below this is none


class Sentence(NamedTuple):
    topic: str
    text: str


def opening_sentences(assessment: Assessment) -> list[Sentence]:
    wording = Wording.of(assessment)
    if assessment.measure == "served" and wording.intact == 0:
        return [Sentence("Intact", "No source is connected to any demand, so nothing is served even before a failure.")]
    if assessment.measure != "served" and not assessment.net.num_links:
        nodes = counted(assessment.net.num_nodes, "node")
        return [Sentence("Intact", f"The network has {nodes} and no link between two nodes, so nothing can break.")]
    texts = {
        "Intact": _intact(assessment, wording),
        "Attack": _attack(assessment, wording),
        "Chance": _chance(assessment, wording),
        "One failure": _single_failures(assessment, wording),
        "Cascade": _cascade(assessment),
        "To watch": _key_sets(assessment, wording),
        "Remedy": _remedy(assessment, wording),
    }
    return [Sentence(topic, text) for topic, text in texts.items() if text]


def _intact(assessment: Assessment, wording: Wording) -> str | None:
    if wording.intact > 1 - ROUNDING:
        return None
    if assessment.measure == "served":
        return f"Even before any failure, only {wording.left(wording.intact)}."
    parts = len(assessment.net.components()[1]) - 1
    return (
        f"Even before any failure the network is in {parts:,} separate parts, "
        f"and the largest holds {percent(wording.intact)} of the nodes."
    )


def fewest_to_halve(assessment: Assessment) -> int:
    """The search minimises a whole curve, so another attack or the key nodes may get to the half sooner."""
    half = assessment.attacks["search"].order_curve[0] / 2
    counts = [halved_at(attack.order_curve) for attack in assessment.attacks.values()]
    for left in (assessment.key_nodes.left.to_numpy(), assessment.node_failures.left.to_numpy()[:1]):
        counts += list(np.flatnonzero(left <= half) + 1)
    return int(min(counts))


def _attack(assessment: Assessment, wording: Wording) -> str:
    fewest, nodes = fewest_to_halve(assessment), assessment.net.num_nodes
    amount = f"{fewest:,} of its {nodes:,} nodes ({percent(fewest / nodes)})"
    if 1 < fewest < min(halved_at(attack.order_curve) for attack in assessment.attacks.values()):
        amount = f"{fewest} key nodes of its {nodes:,} ({percent(fewest / nodes)})"
    if fewest == 1 or fewest / nodes <= EASY_TO_BREAK:
        return f"The network is easy to break on purpose: losing just {amount} can halve the {wording.title}."
    if fewest / nodes >= HARD_TO_BREAK:
        return f"The network is hard to break: no attack that we found halves the {wording.title} with under {amount}."
    return f"The network can be broken on purpose: losing {amount} can halve the {wording.title}."


def _chance(assessment: Assessment, wording: Wording) -> str:
    needed = halved_at(assessment.attacks["random"].curve)
    amount = f"{counted(needed, 'node')} ({percent(needed / assessment.net.num_nodes)})"
    if needed >= FAR_MORE * fewest_to_halve(assessment):
        return f"Random failures do far less harm: on average it takes {amount} to do the same."
    return f"Random failures do the same, on average, with {amount}."


def _is_harmful(lost: float, removed_nodes: int, wording: Wording) -> bool:
    """Whether a loss costs any demand or, without a demand, more than the removed nodes themselves."""
    if wording.measure == "served":
        return lost > ROUNDING
    return wording.nodes_in(lost) > removed_nodes


def _single_failures(assessment: Assessment, wording: Wording) -> str:
    node, links = next(assessment.node_failures.itertuples()), assessment.link_failures
    if _is_harmful(node.lost, 1, wording):
        first = f"The worst single failure is that of node {quoted(node.label)}: {wording.lost(node.lost)}"
    elif assessment.measure == "served":
        first = "No single node's failure costs any demand"
    else:
        first = "No single node's failure costs the largest connected part more than that node"
    if assessment.cascade is not None:
        first = f"If nothing spreads, {first[0].lower()}{first[1:]}"
    if not len(links) or not _is_harmful(links.lost.iloc[0], 0, wording):
        return f"{first}. Any one link can fail at no cost."
    link = next(links.itertuples())
    return f"{first}. The worst link is {wording.link(link.edge)}, and costs {wording.amount(link.lost)}."


def _key_sets(assessment: Assessment, wording: Wording) -> str | None:
    """A set of one would only repeat the worst single failure."""
    nodes, links, sentences = assessment.key_nodes, assessment.key_links, []
    if len(nodes) > 1 and _is_harmful(lost := wording.intact - nodes.left.iloc[-1], len(nodes), wording):
        names = [quoted(label) for label in nodes.nlargest(NAMED_KEY_NODES, "effect").label]
        which = "namely" if len(nodes) == len(names) else "above all"
        watch = f"Watch the {len(nodes)} key nodes, {which} {listed(names)}"
        sentences.append(f"{watch}: if they all fail, {wording.lost(lost)}.")
    if len(links) > 1 and _is_harmful(lost := wording.intact - links.left.iloc[-1], 0, wording):
        sentences.append(f"Losing the {len(links)} key links together costs {wording.amount(lost)}.")
    return " ".join(sentences) or None


def _cascade(assessment: Assessment) -> str | None:
    net, cascade = assessment.net, assessment.cascade
    if cascade is None:
        return None
    wording = Wording.of_cascade(net, cascade)
    nodes, links = (counts[1:].sum() for counts in failures_per_round(net, cascade))
    failed = [counted(number, noun) for number, noun in [(nodes, "more node"), (links, "link")] if number]
    start = f"In the {cascade.model} model, the worst failure found is that of {wording.item(cascade.trigger, False)}"
    if not failed:
        return f"{start}: it sets off no cascade, and {wording.left(cascade.left[-1])}."
    rounds = counted(len(cascade.left) - 1, "round")
    return f"{start}: it brings down {listed(failed)} in {rounds}, after which {wording.left(cascade.left[-1])}."


def _remedy(assessment: Assessment, wording: Wording) -> str:
    new = assessment.new_links
    if new is None or not len(new.links):
        return "No new link is suggested; the notes at the end say why."
    before, after = new.scores.loc[new.against, ["before", "after"]]
    attack = ATTACK_PHRASES[new.against]
    if after <= before:
        return f"The best new links that we found gain nothing against {attack}."
    ends = wording.between(new.links.source_node.iloc[0], new.links.target_node.iloc[0])
    links = f"a link {ends}" if len(new.links) == 1 else f"{len(new.links)} links, the first {ends},"
    gain = f"by {percent(after / before - 1)}" if before else f"from 0 to {after:.2g}"
    sentence = f"Adding {links} would raise the robustness against {attack} {gain}"
    if new.against == "search":
        return f"{sentence}."
    return f"{sentence}; we found none that helps much against a deliberate attack."


def null_verdict(assessment: Assessment) -> str | None:
    """Is the network more fragile than its degrees explain? The answer to that question, for each attack."""
    if assessment.null is None:
        return None
    clauses = []
    for verdict, rows in assessment.null.table.groupby("verdict", sort=False):
        attacks = listed([ATTACK_PHRASES[name] for name in rows.index])
        finding = "not clearly different from them" if verdict == "as expected" else f"{verdict} than they are"
        clauses.append(f"{finding} under {attacks}")
    return f"This network is {'; it is '.join(clauses)}."
