"""Components and demand served after the loss of each node or link alone, in linear time.

A single loss splits at most one component, into subtrees of a depth-first forest and the rest of that component.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from netfray.attacks.percolation import Components
from netfray.attacks.served import share_of_demand
from netfray.cascades.losses import Left, Loss, Losses, connected_pairs
from netfray.networks.adjacency import Adjacency
from netfray.networks.cuts import NO_PARENT, bridges_of, depth_first_forest, roots_of, subtree_sums
from netfray.networks.network import Network


class SingleLosses(Losses):
    """The `States` of a network: intact, and then without each node, or without each row of `net.links`."""

    def __init__(self, net: Network, of_edges: bool) -> None:
        self.net, self.of_edges, self.intact = net, of_edges, Left.everything(net)
        lists = Adjacency.from_arcs(net.links, net.num_nodes, both_ways=True)
        self.forest = forest = depth_first_forest(*lists, np.ones(net.num_nodes, bool))
        self.roots = np.flatnonzero(forest.parents == NO_PARENT)
        # Losing item `cut_by[i]` cuts off the subtree under `tops[i]`. Each item lies in the component of `root_of`.
        if of_edges:
            self.cut_by, self.tops = bridges_of(forest, net.links)
            self.root_of = roots_of(forest)[net.links[:, 0]]
        else:
            self.tops = np.flatnonzero(forest.hangs_on_parent)
            self.cut_by = forest.parents[self.tops]
            self.root_of = roots_of(forest)
        self.items = len(self.root_of)

    @cached_property
    def losses(self) -> list[Loss]:  # type: ignore[override]
        """Only the measures that are recomputed for each loss need this list."""
        singles = np.arange(self.items)[:, None]
        return [Loss(links=item) if self.of_edges else Loss(nodes=item) for item in singles]

    @property
    def nodes_left(self) -> np.ndarray:
        after = self.net.num_nodes if self.of_edges else max(1, self.net.num_nodes - 1)
        return _intact_then(self.net.num_nodes, np.full(self.items, float(after)))[0]

    @property
    def surviving(self) -> np.ndarray:
        nodes = self.net.num_nodes
        return _intact_then(nodes, np.full(self.items, nodes if self.of_edges else nodes - 1)) / nodes

    @cached_property
    def components(self) -> Components:
        sizes = np.ones(self.net.num_nodes, np.int64)
        return Components(
            largest=self._largest(sizes),
            pairs=self._sum_over_components(connected_pairs, sizes),
            number=self._sum_over_components(np.sign, sizes),
        )

    @property
    def served(self) -> np.ndarray:
        demand = self.net.demand
        # No node can give more than all nodes need, and an infinite supply could not be subtracted.
        supply = np.minimum(self.net.supply, demand.sum())
        return share_of_demand(self._sum_over_components(np.minimum, demand, supply), demand)

    def _totals(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The sums of `values` under each node, in each subtree that is cut off, and in the rest after each loss."""
        under = subtree_sums(self.forest, values)
        cut_off = under[self.tops]
        rest = under[self.root_of] if self.of_edges else under[self.root_of] - values
        np.subtract.at(rest, self.cut_by, cut_off)
        return under, cut_off, np.maximum(rest, 0)

    def _sum_over_components(self, worth: Callable[..., np.ndarray], *values: np.ndarray) -> np.ndarray:
        """`worth` says what a component adds to the sum, given its total of each of `values`."""
        under, cut_off, rest = (worth(*totals) for totals in zip(*map(self._totals, values), strict=True))
        change = rest - under[self.root_of]
        np.add.at(change, self.cut_by, cut_off)
        intact = under[self.roots].sum()
        return _intact_then(intact, intact + change)

    def _largest(self, sizes: np.ndarray) -> np.ndarray:
        under, cut_off, largest_piece = self._totals(sizes)
        np.maximum.at(largest_piece, self.cut_by, cut_off)
        leader = self.roots[under[self.roots].argmax()]
        runner_up = under[self.roots[self.roots != leader]].max(initial=0)
        return _intact_then(
            under[leader], np.where(self.root_of == leader, np.maximum(largest_piece, runner_up), under[leader])
        )


def _intact_then(intact: float, after_each: np.ndarray) -> np.ndarray:
    """The values as `States` has them: one row, which starts with the intact network."""
    return np.concatenate([[intact], after_each])[None]
