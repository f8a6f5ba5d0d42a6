"""What the cascades of overloads share: capacities from a tolerance, and a limit on work."""

from abc import abstractmethod
from functools import cached_property
from numbers import Real
from typing import ClassVar

import numpy as np
import pandas as pd

from netfray.cascades.losses import Left, Loss
from netfray.cascades.mechanism import Cascade, Timeline, share_of_attack_done
from netfray.compute import stop_if_abandoned
from netfray.errors import InputError, option
from netfray.progress import Progress

DEFAULT_TOLERANCE = 0.2  # as in TIGER

MAX_WORK = 3e13  # about a day on one core
# What a removal costs, in rounds on the intact network: alone, and as a step of an attack, during which the network
# shrinks. These are middling values on generated networks and MATPOWER's cases, which differ fivefold either way.
ROUNDS_ALONE, ROUNDS_IN_ATTACK = 2, 0.4
SAMPLE_TRIGGERS = 3
# An attack that is planned side by side follows each cascade twice. That pays if no component has more of the nodes.
LARGEST_SHARE_SIDE_BY_SIDE = 0.1
WORK_PER_CASCADE = 3e3  # besides its rounds


class Overloads(Cascade):
    """A cascade that computes the loads afresh in each round, and fails whatever carries more than its capacity."""

    of_links: ClassVar[bool]  # whether links fail, and not nodes

    @property
    @abstractmethod
    def work_per_round(self) -> float:
        """What finding the loads costs, in the unit of `work`."""

    @cached_property
    def intact(self) -> Left:
        """A model refuses capacities that the intact network exceeds, so nothing fails unprovoked."""
        return Left.everything(self.net)

    @cached_property
    def work(self) -> float:
        """The number of rounds differs tenfold between networks and tolerances, so it is counted on one cascade."""
        highest_loads = np.argsort(-self.loads(self.of_links), kind="stable")[:SAMPLE_TRIGGERS]
        rounds = self.rounds(self.intact.without(self.net, Loss.of(self.of_links, highest_loads)))
        return WORK_PER_CASCADE + (1 + sum(1 for _ in rounds)) * self.work_per_round

    @property
    def single_work(self) -> float:
        return WORK_PER_CASCADE + ROUNDS_ALONE * self.work_per_round

    @property
    def attack_work(self) -> float:
        return self.net.num_nodes * (WORK_PER_CASCADE + ROUNDS_IN_ATTACK * self.work_per_round)

    def along(self, order: np.ndarray, of_edges: bool) -> Timeline:
        """No overload spreads to another component, so all components take their turns side by side."""
        self.require_within_reach(len(order), ROUNDS_IN_ATTACK)
        net, left = self.net, self.intact
        component_of_node = left.components(net)
        component_of_link = component_of_node[net.links[:, 0]]
        components = (component_of_link if of_edges else component_of_node)[order]

        timeline, progress = Timeline.starting_from(left), Progress(total=1)
        step_in_component = np.zeros(net.num_nodes, np.int64)
        for places in _turns(components):
            standing = places[left.of(of_edges)[order[places]]]
            if not len(standing):
                continue
            before, left = left, self.after(Loss.of(of_edges, order[standing]), left)
            step_in_component[components[standing]] = standing + 1
            lost_nodes, lost_links = before.nodes & ~left.nodes, before.links & ~left.links
            timeline.nodes[lost_nodes] = step_in_component[component_of_node[lost_nodes]]
            timeline.links[lost_links] = step_in_component[component_of_link[lost_links]]
            progress.reach(share_of_attack_done(left))
            stop_if_abandoned()
        return timeline

    def degree_order(self, may_go: np.ndarray, seed: int) -> np.ndarray | None:
        """Many components are attacked side by side, and their removals then merged by falling degree.

        In each turn, every node draws an exponential wait, and of a component's tied nodes the first goes. Merging
        by the time since the component reached that degree makes all tied nodes of the network equally likely.
        """
        net, left, rng = self.net, self.intact, np.random.default_rng(seed)
        component_of = left.components(net)
        if np.bincount(component_of).max() > LARGEST_SHARE_SIDE_BY_SIDE * net.num_nodes or not may_go.any():
            return None
        self.require_within_reach(int(np.count_nonzero(may_go)), ROUNDS_IN_ATTACK)
        top_degrees, clocks, removals = np.full(net.num_nodes, -1), np.zeros(net.num_nodes), []
        while len(standing := np.flatnonzero(left.nodes & may_go)):
            edges = net.edges[np.unique(net.edge_of_link[left.links])]
            degrees = np.bincount(edges.ravel(), minlength=net.num_nodes)
            waits = rng.exponential(size=net.num_nodes)
            ranked = standing[np.lexsort((waits[standing], -degrees[standing]))]
            components, firsts = np.unique(component_of[ranked], return_index=True)
            chosen = ranked[firsts]
            clocks[components[degrees[chosen] != top_degrees[components]]] = 0
            clocks[components] += waits[chosen]
            top_degrees[components] = degrees[chosen]
            removals.append((chosen, degrees[chosen], clocks[components]))
            left = self.after(Loss(nodes=chosen), left)
            stop_if_abandoned()
        nodes, their_degrees, times = map(np.concatenate, zip(*removals, strict=True))
        return nodes[np.lexsort((times, -their_degrees))]

    def require_within_reach(self, cascades: int, rounds_each: float = ROUNDS_ALONE) -> None:
        most = int(MAX_WORK / (rounds_each * self.work_per_round))
        if most == 0:
            raise InputError("this network is so large that even one such cascade would take more than a day")
        if cascades > most:
            raise InputError(
                f"{cascades:,} cascades would take more than a day on this network, whose limit is {most:,}; "
                "let a few chosen nodes or links fail instead"
            )


def _turns(components: np.ndarray) -> list[np.ndarray]:
    """From the component of each removal: the places of every component's first removal, of its second, and so on."""
    turns = pd.Series(components).groupby(components).cumcount().to_numpy()
    return np.split(np.argsort(turns), np.bincount(turns).cumsum()[:-1])


def with_tolerance(intact_loads: np.ndarray, tolerance: float | None) -> np.ndarray:
    """The capacities that exceed these loads by the share `tolerance`."""
    if tolerance is None:
        tolerance = DEFAULT_TOLERANCE
    if not isinstance(tolerance, Real) or not 0 <= float(tolerance) < np.inf:
        raise InputError(
            f"the tolerance must be a finite number of 0 or more, not {tolerance!r}; "
            f"{option('tolerance', DEFAULT_TOLERANCE)} allows {DEFAULT_TOLERANCE:.0%} more than the intact load"
        )
    return (1 + float(tolerance)) * intact_loads
