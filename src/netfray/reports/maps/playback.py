"""What the slider plays: attacks, the key sets and a cascade, each as a list of frames."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from netfray.cascades.cutting_off import cut_off_nodes, shares_served
from netfray.cascades.losses import NONE, Left, Loss
from netfray.errors import counted
from netfray.networks.network import Network
from netfray.reports.assessment.results import Assessment, WorstCascade
from netfray.reports.maps.style import State
from netfray.reports.maps.view import View
from netfray.reports.wording import ATTACK_TITLES, Wording, halved_at, percent

# A frame costs a pass over the network, so a large network gets fewer.
MOST_FRAMES, FEWEST_FRAMES = 100, 20
FRAME_WORK = 20_000_000  # frames * (nodes + links)
# An attack is over once it leaves this share of what there was.
COLLAPSED = 0.02
# A node is short of supply once its component meets this much less of its demand than in the intact network.
SHORTFALL = 0.005


class Frame(NamedTuple):
    step: int  # its place along the play's curve
    caption: str
    counts: np.ndarray  # of each state, in the whole network
    states: np.ndarray  # of each dot
    lost_lines: np.ndarray  # (K, 2) dots: the links that were lost by themselves, and not with a node


class Play(NamedTuple):
    title: str
    explanation: str
    axis: str  # what a step is
    measure: str  # what the curve shows
    first_step: int
    curve: np.ndarray  # the measure at each step from `first_step` on
    frames: list[Frame]
    opening: int  # the frame to show first


def nodes_to_show(assessment: Assessment) -> np.ndarray:
    """The nodes that a reduced view must keep."""
    net = assessment.net
    groups = [assessment.key_nodes.node.to_numpy(), net.links[assessment.key_links.edge].ravel()]
    groups += [attack.order[:MOST_FRAMES] for attack in assessment.attacks.values()]
    groups.append(suggested_pairs(assessment).ravel())
    if cascade := assessment.cascade:
        groups.append(net.links[cascade.trigger] if cascade.of_links else np.array([cascade.trigger]))
    return np.concatenate(groups).astype(np.int64)


def suggested_pairs(assessment: Assessment) -> np.ndarray:
    if assessment.new_links is None:
        return np.empty((0, 2), np.int64)
    return assessment.new_links.links[["source_node", "target_node"]].to_numpy(np.int64)


def components_after(net: Network, loss: Loss) -> np.ndarray:
    return Left.everything(net).without(net, loss).components(net)


def collapse_of(curve: np.ndarray) -> int:
    """The removals after which next to nothing is left. A single node counts as nothing."""
    floor = max(COLLAPSED * curve[0], 1 / (len(curve) - 1))
    return max(1, int(np.argmax(curve <= floor)))


def telling_steps(curve: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` steps from first to last, evenly spaced along the curve, so that they crowd where it falls."""
    if len(curve) <= most:
        return np.arange(len(curve))
    fallen = np.append(0, np.abs(np.diff(curve)).cumsum())
    travelled = np.linspace(0, 1, len(curve)) + fallen / (fallen[-1] or 1)
    return np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], most)))


class Playback:
    """Turns the losses of an assessment into frames for one view."""

    def __init__(self, assessment: Assessment, view: View) -> None:
        self.assessment, self.view, self.net = assessment, view, assessment.net
        self.wording = Wording.of(assessment)
        self.intact = components_after(self.net, Loss())
        size = self.net.num_nodes + self.net.num_links
        self.most_frames = int(np.clip(FRAME_WORK // size, FEWEST_FRAMES, MOST_FRAMES))

    def plays(self) -> Iterator[Play]:
        """The most telling comes first."""
        if self.assessment.cascade:
            yield self._cascade(self.assessment.cascade)
        for name in reversed(self.assessment.attacks):
            yield self._attack(name)
        if len(self.assessment.key_nodes):
            yield self._key_set(self.assessment.key_nodes, of_links=False)
        if len(self.assessment.key_links):
            yield self._key_set(self.assessment.key_links, of_links=True)

    def _attack(self, name: str) -> Play:
        attack = self.assessment.attacks[name]
        halved = halved_at(attack.order_curve)
        curve = attack.order_curve[: max(halved, collapse_of(attack.order_curve)) + 1]
        steps = np.union1d(telling_steps(curve, self.most_frames), [halved])
        frames = [self._after_removals(attack.order[:step], False, curve[step]) for step in steps]
        title, explanation = ATTACK_TITLES[name]
        if attack.runs > 1:
            explanation += " This is one of its runs."
        opening = int(np.searchsorted(steps, halved))
        return Play(title, explanation, "nodes removed", self.wording.title, 0, curve, frames, opening)

    def _key_set(self, members: pd.DataFrame, of_links: bool) -> Play:
        kind = "links" if of_links else "nodes"
        items, curve = members["edge" if of_links else "node"].to_numpy(), np.append(self.wording.intact, members.left)
        frames = [self._after_removals(items[:step], of_links, left) for step, left in enumerate(curve)]
        explanation = f"The few {kind} whose loss together does the most harm."
        return Play(f"Key {kind}", explanation, f"{kind} removed", self.wording.title, 0, curve, frames, len(items))

    def _after_removals(self, items: np.ndarray, of_links: bool, left: float) -> Frame:
        event = "Intact"
        if len(items) == 1:
            event = f"Without {self.wording.item(items[0], of_links)}"
        elif len(items):
            share = percent(len(items) / (self.net.num_links if of_links else self.net.num_nodes))
            removed = counted(len(items), "link" if of_links else "node")
            event = f"Without {removed} ({share}), the last being {self.wording.item(items[-1], of_links)}"
        return self._frame(len(items), f"{event}: {self.wording.left(left)}.", Loss.of(of_links, items))

    def _cascade(self, cascade: WorstCascade) -> Play:
        """Step -1 is the intact network, and step 0 the loss of the trigger."""
        node_rounds, link_rounds = failure_rounds(self.net, cascade)
        wording = Wording.of_cascade(self.net, cascade)
        curve, trigger = np.append(wording.intact, cascade.left), wording.item(cascade.trigger, cascade.of_links)
        is_trigger = (cascade.outcome.nodes.state == "removed").to_numpy()
        events, frames = {-1: "Intact", 0: f"Without {trigger}"}, []
        for step in [-1, *telling_steps(cascade.left, self.most_frames)]:
            loss = Loss(np.flatnonzero(node_rounds <= step), np.flatnonzero(link_rounds <= step))
            event = events.get(step, f"After round {step:,} of {len(cascade.left) - 1:,}")
            failed = loss.nodes[~is_trigger[loss.nodes]]
            frames.append(self._frame(step, f"{event}: {wording.left(curve[step + 1])}.", loss, failed))
        explanation = f"What the loss of {trigger} sets off in the {cascade.model} model."
        return Play("Cascade", explanation, "round of the cascade", wording.title, -1, curve, frames, len(frames) - 1)

    def _frame(self, step: int, caption: str, loss: Loss, failed: np.ndarray = NONE) -> Frame:
        net = self.net
        components = components_after(net, loss)
        states = np.full(net.num_nodes, State.WORKING, np.uint8)
        if self.assessment.measure == "served":
            shortfalls = shares_served(net, self.intact) - shares_served(net, components)
            states[shortfalls > SHORTFALL] = State.SHORT
        states[cut_off_nodes(net, self.intact, components)] = State.CUT_OFF
        states[loss.nodes] = State.REMOVED
        states[failed] = State.FAILED
        counts = np.bincount(states, minlength=len(State))
        return Frame(int(step), caption, counts, states[self.view.nodes], self.view.lines_of(net.links[loss.links]))


def failure_rounds(net: Network, cascade: WorstCascade) -> tuple[np.ndarray, np.ndarray]:
    """The round in which each node is lost, and in which each link is lost by itself. The others get infinity.

    What fails even in the intact network, as parts of coupled layers can, gets -1.
    """
    nodes, links = (
        np.where(table.state.isin(["removed", "failed"]), table["round"].to_numpy(float, na_value=-1), np.inf)
        for table in (cascade.outcome.nodes, cascade.outcome.edges)
    )
    return nodes, np.where(links < nodes[net.links].min(axis=1), links, np.inf)


def failures_per_round(net: Network, cascade: WorstCascade) -> list[np.ndarray]:
    """How many nodes, and how many links by themselves, are lost in each round from 0 on."""
    edges_of_bins = np.arange(len(cascade.left) + 1)
    return [np.histogram(rounds, edges_of_bins)[0] for rounds in failure_rounds(net, cascade)]
