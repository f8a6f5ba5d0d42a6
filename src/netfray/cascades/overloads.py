"""What the cascades of overloads share: capacities from a tolerance, and a limit on work."""

from abc import abstractmethod
from functools import cached_property
from numbers import Real
from typing import ClassVar

import numpy as np

from netfray.cascades.losses import Left, Loss
from netfray.cascades.mechanism import Cascade, Timeline
from netfray.errors import InputError, option

DEFAULT_TOLERANCE = 0.2  # as in TIGER

MAX_WORK = 3e13  # about a day on one core
# What a removal costs, in rounds on the intact network: alone, and as a step of an attack, during which the network
# shrinks. These are middling values on generated networks and MATPOWER's cases, which differ fivefold either way.
ROUNDS_ALONE, ROUNDS_IN_ATTACK = 2, 0.4
SAMPLE_TRIGGERS = 3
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
        self.require_within_reach(len(order), ROUNDS_IN_ATTACK)
        return super().along(order, of_edges)

    def require_within_reach(self, cascades: int, rounds_each: float = ROUNDS_ALONE) -> None:
        most = int(MAX_WORK / (rounds_each * self.work_per_round))
        if most == 0:
            raise InputError("this network is so large that even one such cascade would take more than a day")
        if cascades > most:
            raise InputError(
                f"{cascades:,} cascades would take more than a day on this network, whose limit is {most:,}; "
                "let a few chosen nodes or links fail instead"
            )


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
