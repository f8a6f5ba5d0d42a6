"""What a method is asked to minimise."""

from typing import NamedTuple

import numpy as np

from netfray.attacks.served import served_along
from netfray.keynodes.splits import Splits
from netfray.networks.network import Network

# Each with the name of its mean over an attack.
OBJECTIVES = {"pairs": "ANC", "largest_component": "R", "served": "mean_served"}
CASCADE_OBJECTIVES = OBJECTIVES | {"surviving": "mean_surviving"}
ROUNDING = 1e-9  # a sum of costs may exceed the budget by this share
NEXT_TO_NOTHING = 1e-15  # the methods divide by costs, so a free node costs this share of the cheapest other one


class Problem(NamedTuple):
    """Which nodes of `net` to remove. An order holds all N nodes, with the protected ones last.

    A problem about links is one about the nodes of the subdivided network; see `of_links`.
    Each array has an entry per node of `net`.
    """

    net: Network  # undirected
    objective: str
    costs: np.ndarray  # above 0
    protected: np.ndarray
    sizes: np.ndarray  # how much a node counts in its component: 1, or 0 if it stands for a link
    demand: np.ndarray | None = None  # None if the network has no sources
    supply: np.ndarray | None = None
    subdivided_from: Network | None = None  # in a problem about links, the network whose links they are
    free_cost: float = 0  # what stands in `costs` for a cost of 0

    @classmethod
    def plain(cls, net: Network, objective: str = "pairs") -> "Problem":
        """Any node may be removed, at a cost of 1."""
        count = net.num_nodes
        problem = cls(net.undirected(), objective, np.ones(count), np.zeros(count, bool), np.ones(count, np.int64))
        if objective == "served" or _has_customers_and_sources(net):
            return problem._replace(demand=net.demand, supply=net.supply)
        return problem

    @classmethod
    def of_links(cls, net: Network, objective: str = "pairs") -> "Problem":
        """Any link may be removed, at a cost of 1.

        Row i of `net.links` becomes node i, of size 0, between its two ends. So parallel links fail one at a time.
        The ends follow, with node v as `net.num_links + v`, and are protected.
        """
        links, count = np.arange(net.num_links), net.num_links + net.num_nodes
        halves = np.column_stack([links.repeat(2), net.num_links + net.links.ravel()])
        is_end = np.arange(count) >= net.num_links
        subdivided = Network.from_edges(halves, count)
        problem = cls(subdivided, objective, np.ones(count), is_end, is_end.astype(np.int64), subdivided_from=net)
        if objective == "served" or _has_customers_and_sources(net):
            before = (net.num_links, 0)
            return problem._replace(demand=np.pad(net.demand, before), supply=np.pad(net.supply, before))
        return problem

    def with_costs(self, costs: np.ndarray) -> "Problem":
        """Some of these costs may be 0."""
        paid = costs[(costs > 0) & ~self.protected]
        free_cost = NEXT_TO_NOTHING * (paid.min() if len(paid) else 1)
        return self._replace(costs=np.maximum(costs, free_cost), free_cost=free_cost)

    @property
    def has_costs(self) -> bool:
        return bool((self.costs[~self.protected] != 1).any())

    @property
    def stated_costs(self) -> np.ndarray:
        """The costs as the user gave them."""
        return np.where(self.costs > self.free_cost, self.costs, 0)

    @property
    def usual_cost(self) -> float:
        """The lower quartile of the costs above 0, which neither many free nodes nor many prohibitive ones upset."""
        paid = self.costs[(self.costs > self.free_cost) & ~self.protected]
        return float(np.quantile(paid, 0.25, method="lower")) if len(paid) else self.free_cost

    @property
    def network(self) -> Network:
        """The user's network."""
        return self.net if self.subdivided_from is None else self.subdivided_from

    @property
    def network_size(self) -> int:
        return self.network.num_nodes + self.network.num_edges

    @property
    def kind(self) -> str:
        """What a message calls the things that are removed."""
        return "link" if self.is_about_links else "node"

    @property
    def measures(self) -> list[str]:
        """The objectives that can be measured on this network."""
        names = [name for name in OBJECTIVES if name != "served" or self.supply is not None]
        return names if self.objective in names else [self.objective, *names]

    @property
    def of_pairs(self) -> bool:
        return self.objective == "pairs"

    @property
    def is_about_links(self) -> bool:
        return self.subdivided_from is not None

    @property
    def link_ends(self) -> np.ndarray:
        """In a problem about links, the (L, 2) nodes that they join in the user's network."""
        return self.network.links.astype(np.int64)

    @property
    def removable(self) -> int:
        """How many nodes are not protected."""
        return int(np.count_nonzero(~self.protected))

    @property
    def total_size(self) -> int:
        """The nodes of the user's network."""
        return int(self.sizes.sum())

    def typical_cost(self, chosen: np.ndarray) -> float:
        """The median cost of those of these nodes that are not free."""
        paid = self.stated_costs[chosen]
        return float(np.median(paid[paid > 0])) if paid.any() else self.free_cost

    def costs_within(self, budget: float) -> np.ndarray:
        """The costs, infinite for a node that is protected or costs more than the whole budget."""
        return np.where(self.protected | (self.costs > budget), np.inf, self.costs)

    def legal(self, order: np.ndarray) -> np.ndarray:
        """The order with its protected nodes moved to the end."""
        return order[np.argsort(self.protected[order], kind="stable")].astype(np.uint32)

    def completed(self, first: np.ndarray) -> np.ndarray:
        """A legal order that starts with these nodes."""
        return self.legal(self.starting_with(first, np.arange(self.net.num_nodes)))

    def splits(self, order: np.ndarray) -> Splits:
        return Splits.along(self.net.neighbours, self.sizes, order)

    def curve(self, order: np.ndarray, measure: str | None = None) -> np.ndarray:
        """The objective, or another measure, as a share: before any removal and after each."""
        measure = measure or self.objective
        if measure == "served":
            assert self.demand is not None and self.supply is not None
            shares = served_along(self.net.edges, self.demand, self.supply, order.astype(np.uint32)[None])[0]
        elif measure == "pairs":
            pairs = self.splits(order).pairs_left()
            shares = pairs / max(1, pairs[0])
        else:
            shares = self.splits(order).largest_left() / self.total_size
        return np.append(shares, 0)[: self.removable + 1]

    def left(self, chosen: np.ndarray, measure: str | None = None) -> float:
        """The objective, or another measure, once these nodes are removed."""
        return float(self.curve(self.completed(chosen), measure)[len(chosen)])

    def terms(self, order: np.ndarray) -> np.ndarray:
        """The objective after each removal, times that node's share of the cost."""
        costs = self.costs[order[: self.removable]]
        return self.curve(order)[1:] * costs / costs.sum()

    def score(self, order: np.ndarray) -> float:
        """The mean of the objective over the attack, such as ANC or R."""
        return float(self.terms(order).sum())

    def affordable(self, order: np.ndarray, budget: float) -> np.ndarray:
        """The first nodes of `order` that the budget pays for, passing over any that cost more than all of it."""
        order = order[: self.removable]
        order = order[self.costs[order] <= budget]
        return order[self.costs[order].cumsum() <= budget * (1 + ROUNDING)]

    def topped_up(self, chosen: np.ndarray, budget: float) -> np.ndarray:
        """The set, and the cheapest other nodes that the budget still pays for."""
        others = self.completed(chosen)[len(chosen) : self.removable]
        others = others[np.argsort(self.costs[others], kind="stable")]
        spent = self.costs[chosen].sum() + self.costs[others].cumsum()
        return np.concatenate([chosen, others[spent <= budget * (1 + ROUNDING)]])

    @staticmethod
    def starting_with(first: np.ndarray, order: np.ndarray) -> np.ndarray:
        """The nodes of `first`, and then the others as in `order`."""
        return np.concatenate([first, order[~np.isin(order, first, kind="table")]])


def _has_customers_and_sources(net: Network) -> bool:
    return net.roles.supply is not None and bool(net.demand.any())
