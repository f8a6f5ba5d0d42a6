"""What a method is asked to minimise."""

from typing import NamedTuple

import numpy as np

from netfray.attacks.measures import MEASURES, Damage
from netfray.networks.network import Network

OBJECTIVES = {"pairs": "ANC", "largest_component": "R"}


class Problem(NamedTuple):
    """An order holds all N nodes, with the protected ones last."""

    net: Network  # undirected
    objective: str
    costs: np.ndarray
    protected: np.ndarray  # a flag per node

    @classmethod
    def plain(cls, net: Network, objective: str = "pairs") -> "Problem":
        return cls(net.undirected(), objective, np.ones(net.num_nodes), np.zeros(net.num_nodes, bool))

    @property
    def of_pairs(self) -> bool:
        return self.objective == "pairs"

    @property
    def removable(self) -> int:
        return int(np.count_nonzero(~self.protected))

    def legal(self, order: np.ndarray) -> np.ndarray:
        return order[np.argsort(self.protected[order], kind="stable")].astype(np.uint32)

    def curve(self, order: np.ndarray, measure: str | None = None) -> np.ndarray:
        """The objective before any removal and after each."""
        damage = Damage(self.net, order.astype(np.uint32)[None])
        return np.append(MEASURES[measure or self.objective](damage)[0], 0)[: self.removable + 1]

    def terms(self, order: np.ndarray) -> np.ndarray:
        """The objective after each removal, times that node's share of the cost."""
        costs = self.costs[order[: self.removable]]
        return self.curve(order)[1:] * costs / costs.sum()

    def score(self, order: np.ndarray) -> float:
        """ANC or R."""
        return float(self.terms(order).sum())

    def affordable(self, order: np.ndarray, budget: float) -> np.ndarray:
        """The first nodes of `order` that the budget pays for."""
        order = order[: self.removable]
        order = order[self.costs[order] <= budget]
        return order[self.costs[order].cumsum() <= budget * (1 + 1e-9)]

    @staticmethod
    def starting_with(first: np.ndarray, order: np.ndarray) -> np.ndarray:
        return np.concatenate([first, order[~np.isin(order, first, kind="table")]])
