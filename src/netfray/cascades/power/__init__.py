"""Cascades of overloaded lines in a power grid, by DC power flow."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import numpy as np

from netfray.cascades.losses import Left, Loss
from netfray.cascades.mechanism import Settings
from netfray.cascades.overloads import DEFAULT_TOLERANCE, Overloads, with_tolerance
from netfray.cascades.power import outages
from netfray.cascades.power.building import grid_of
from netfray.cascades.power.grid import balance, islands, power_flow, trip_lines
from netfray.compute import in_parallel, stop_if_abandoned
from netfray.errors import InputError, counted, option
from netfray.networks.naming import Naming
from netfray.networks.roles import link_values

# The work of a round: once, for each bus and line, and for each operation of the factorisation. Fitted on MATPOWER's
# cases of 30 to 9,000 buses.
WORK_PER_ROUND, WORK_PER_SIZE, WORK_PER_OPERATION = 500, 4.5, 0.25
WORK_PER_CALL = 1e8  # a third of a second, which bounds the wait for Ctrl-C


class Power(Overloads):
    """A line trips above its `limit` or, where it has none, above (1 + tolerance) times its intact flow.

    Buses never fail. A lost bus is left without lines, and so it is an island that no flow depends on.
    """

    takes = ("tolerance",)
    measure = "served"
    of_links = True

    def __init__(self, naming: Naming, settings: Settings) -> None:
        super().__init__(naming, settings)
        self.grid, self.bus_of_node = grid_of(self.net)
        self.intact_flows = self.flows(self.intact)
        self.limits = self._limits(settings.tolerance)
        self.thresholds = self.limits + self.grid.negligible

    def flows(self, left: Left) -> np.ndarray:
        """The flow on each link, from its source to its target."""
        flows, is_solved = power_flow(self.grid, left.links)
        _require_solved(is_solved)
        return flows

    def next_failures(self, left: Left) -> Loss:
        return Loss(links=np.flatnonzero(np.abs(self.flows(left)) > self.thresholds))

    def settled(self, left: Left) -> Left:
        is_live, rounds = left.links.copy(), 1 + int(WORK_PER_CALL / self.work_per_round)
        while True:
            has_ended, is_solved = trip_lines(self.grid, self.thresholds, is_live, rounds)
            _require_solved(is_solved)
            if has_ended:
                return Left(left.nodes, is_live)
            stop_if_abandoned()

    def flows_after_each(self, lines: np.ndarray) -> Iterator[np.ndarray]:
        """The flows after the loss of each of these lines alone, before any other trips, in blocks of (outages, L)."""
        return in_parallel(self._flows_after_block, _blocks(lines))

    def failures_after_each(self, of_edges: bool, items: np.ndarray) -> Iterator[Loss]:
        self.require_within_reach(len(items))
        if not of_edges:
            return super().failures_after_each(of_edges, items)
        return chain.from_iterable(in_parallel(self._failures_after_block, _blocks(items)))

    def loads(self, of_edges: bool) -> np.ndarray:
        """The flow on each line. For a bus, the flows that enter it or those that leave it, whichever are more."""
        flows, ends = self.intact_flows, self.grid.lines.ends
        if of_edges:
            return np.abs(flows)
        entering = np.column_stack([-flows, flows]).ravel()
        totals = [np.bincount(ends.ravel(), np.maximum(sign * entering, 0), self.net.num_nodes) for sign in (1, -1)]
        return np.maximum(*totals)[self.bus_of_node]

    def columns(self, left: Left) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        generated, _ = balance(self.grid.dispatch, islands(self.grid.lines.ends, left.links, self.net.num_nodes))
        buses = {"generation": np.where(left.nodes, generated[self.bus_of_node], 0)}
        return buses, {"intact_flow": self.intact_flows, "flow": self.flows(left), "limit": self.limits}

    @cached_property
    def work_per_round(self) -> float:
        size = self.net.num_nodes + self.net.num_links
        return WORK_PER_ROUND + WORK_PER_SIZE * size + WORK_PER_OPERATION * self.grid.pattern.operations

    @cached_property
    def _outages(self) -> outages.Intact:
        return outages.prepare(self.grid, self.intact_flows)

    def _flows_after_block(self, lines: np.ndarray) -> np.ndarray:
        flows, is_right = outages.flows_after(self.grid, self._outages, lines)
        for column in np.flatnonzero(~is_right):
            flows[:, column] = self.flows(self.intact.without(self.net, Loss(links=lines[[column]])))
        return flows.T

    def _failures_after_block(self, lines: np.ndarray) -> list[Loss]:
        """Only an outage that overloads a line, or comes within rounding of that, needs its cascade followed."""
        flows = self._flows_after_block(lines)
        may_spread = (np.abs(flows) > self.limits + self.grid.negligible / 2).any(axis=1)
        failures = [Loss()] * len(lines)
        for row in np.flatnonzero(may_spread):
            before = self.intact.without(self.net, Loss(links=lines[[row]]))
            failures[row] = Loss(links=np.flatnonzero(before.links & ~self.settled(before).links))
        return failures

    def _limits(self, tolerance: float | None) -> np.ndarray:
        """Many published cases exceed some of their own limits. A tolerance, if one is given, replaces those too."""
        net, flows = self.net, np.abs(self.intact_flows)
        limits = np.full(net.num_links, np.inf) if net.roles.limit is None else link_values(net, "limit")
        is_overloaded = flows > limits + self.grid.negligible
        if is_overloaded.any() and tolerance is None:
            first = int(is_overloaded.argmax())
            raise InputError(
                f"the intact grid already overloads {counted(int(is_overloaded.sum()), 'line')}: "
                f"{net.describe_link(first)} carries {flows[first]:g} and has the limit {limits[first]:g}; give "
                f"{option('tolerance', DEFAULT_TOLERANCE)} to let each such line carry {DEFAULT_TOLERANCE:.0%} more "
                f"than its intact flow, or name other limits with {option('limit')}"
            )
        return np.where(is_overloaded | np.isinf(limits), with_tolerance(flows, tolerance), limits)


def _require_solved(is_solved: bool) -> None:
    if not is_solved:
        raise InputError(
            "the power flow cannot be solved, since reactances cancel each other or lie too many digits apart; "
            "look at the negative and the smallest ones"
        )


def _blocks(lines: np.ndarray) -> Iterator[np.ndarray]:
    for first in range(0, len(lines), outages.BLOCK):
        yield np.array(lines[first : first + outages.BLOCK], np.int64)
