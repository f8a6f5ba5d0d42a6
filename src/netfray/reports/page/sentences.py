"""The sentences that open the page. Each states only what the assessment measured."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from netfray.cascades.cutting_off import cut_off_nodes
from netfray.cascades.losses import Loss
from netfray.errors import counted
from netfray.reports.assessment.results import Assessment
from netfray.reports.maps.playback import components_after, failures_per_round
from netfray.reports.wording import ATTACK_PHRASES, Wording, halved_at, listed, percent, quoted

# The share of the nodes that an attack needs to halve a network. These are a judgement; a complete network needs 50%.
EASY_TO_BREAK, HARD_TO_BREAK = 0.05, 0.3
# Random failures do "far less harm" if they need this many times as many nodes.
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
        "Cascade": _cascade(assessment),
        "Intact": _intact(assessment, wording),
        "Attack": _attack(assessment, wording),
        "Chance": _chance(assessment, wording),
        "One failure": _single_failures(assessment, wording),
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
        amount = f"{fewest} key nodes ({percent(fewest / nodes)} of all {nodes:,})"
    network = "The network" if assessment.cascade is None else "Without cascades, the network"
    if fewest == 1 or fewest / nodes <= EASY_TO_BREAK:
        return f"{network} is easy to break on purpose: losing just {amount} can halve the {wording.title}."
    if fewest / nodes >= HARD_TO_BREAK:
        return f"{network} is hard to break: no attack that we found halves the {wording.title} with under {amount}."
    return f"{network} can be broken on purpose: losing {amount} can halve the {wording.title}."


def _chance(assessment: Assessment, wording: Wording) -> str:
    needed = halved_at(assessment.attacks["random"].curve)
    amount = f"{counted(needed, 'node')} ({percent(needed / assessment.net.num_nodes)})"
    if needed >= FAR_MORE * fewest_to_halve(assessment):
        return f"Random failures do far less harm: on average it takes {amount} to do the same."
    return f"Random failures do the same, on average, with {amount}."


def _harm(loss: Loss, left: float, wording: Wording) -> str | None:
    """What a loss does, such as "cuts off 9 nodes (5%)". None if it costs no demand, or cuts off too little."""
    net, lost = wording.net, wording.intact - left
    if wording.measure == "served":
        return f"costs {wording.amount(lost)}" if lost > ROUNDING else None
    if wording.nodes_in(lost) - len(loss.nodes) < loss.size:  # fewer than one node for each that fails
        return None
    cut_off = int(cut_off_nodes(net, components_after(net, Loss()), components_after(net, loss)).sum())
    return f"cuts off {counted(cut_off, 'other' if len(loss.nodes) else 'node')} ({percent(cut_off / net.num_nodes)})"


def _worst_failure(failures: pd.DataFrame, of_links: bool, wording: Wording) -> str:
    kind, is_connected = "link" if of_links else "node", wording.intact > 1 - ROUNDING
    rank = f"the most of any {kind}"
    if wording.measure != "served" and not is_connected:  # a smaller part may have more to lose
        rank = f"and no {kind}'s loss leaves the largest part smaller"
    if len(failures):
        worst = failures["edge" if of_links else "node"].iloc[0]
        if harm := _harm(Loss.of(of_links, [worst]), failures.left.iloc[0], wording):
            return f"Losing {wording.item(worst, of_links)} {harm}, {rank}."
    if wording.measure == "served":
        return f"No single {kind}'s loss costs any demand."
    if is_connected:
        return f"No single {kind}'s loss cuts anything off."
    return f"No single {kind}'s loss makes the largest part smaller by more than what was lost."


def _single_failures(assessment: Assessment, wording: Wording) -> str:
    node = _worst_failure(assessment.node_failures, False, wording)
    return f"{node} {_worst_failure(assessment.link_failures, True, wording)}"


def _key_sets(assessment: Assessment, wording: Wording) -> str | None:
    """None if neither set does much harm. A set of one would only repeat the worst single failure."""
    nodes, links, sentences = assessment.key_nodes, assessment.key_links, []
    if len(nodes) > 1 and (harm := _harm(Loss(nodes=nodes.node.to_numpy()), nodes.left.iloc[-1], wording)):
        names = listed([quoted(label) for label in nodes.nlargest(NAMED_KEY_NODES, "effect").label])
        others = f"the {len(nodes)} key nodes, above all " if len(nodes) > NAMED_KEY_NODES else ""
        sentences.append(f"Watch {others}nodes {names}. Losing all {len(nodes)} together {harm}.")
    if len(links) > 1 and (harm := _harm(Loss(links=links.edge.to_numpy()), links.left.iloc[-1], wording)):
        sentences.append(f"Losing the {len(links)} key links {harm}.")
    return " ".join(sentences) or None


def _cascade(assessment: Assessment) -> str | None:
    net, cascade = assessment.net, assessment.cascade
    if cascade is None:
        return None
    wording = Wording.of_cascade(net, cascade)
    nodes, links = (counts[1:].sum() for counts in failures_per_round(net, cascade))
    failed = [counted(number, noun) for number, noun in [(nodes, "more node"), (links, "link")] if number]
    trigger = wording.item(cascade.trigger, cascade.of_links)
    start = f"In the {cascade.model} model, the worst loss that we found is {trigger}."
    if not failed:
        return f"{start} It sets off no cascade, and {wording.left(cascade.left[-1])}."
    rounds = counted(len(cascade.left) - 1, "round")
    return f"{start} It brings down {listed(failed)} in {rounds}, after which {wording.left(cascade.left[-1])}."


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
    return f"{sentence}. We found none that helps much against a deliberate attack."


def null_verdict(assessment: Assessment) -> str | None:
    """Is the network more fragile than its degrees explain? The answer to that question, for each attack."""
    if assessment.null is None:
        return None
    sentences = []
    for verdict, rows in assessment.null.table.groupby("verdict", sort=False):
        attacks = listed([ATTACK_PHRASES[name] for name in rows.index])
        finding = "not clearly different from" if verdict == "as expected" else f"{verdict} than"
        sentences.append(f"Under {attacks}, this network is {finding} the rewired ones.")
    return " ".join(sentences)
