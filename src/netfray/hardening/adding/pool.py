"""A weighted sample of attacks on a network, which follows the network as links come and go.

Against a named attack all orders weigh the same. The search is a minimum over all orders, of which the pool holds
few. Judged by the best of them alone, a link would merely beat that order, so the pool softens the minimum.
"""

from typing import NamedTuple

import numpy as np

from netfray.hardening.adding.exposure import Exposure
from netfray.hardening.attackers import carried_over
from netfray.networks.network import Network

# Temperatures, in removals from the intact network. They were set on parts of American power grids and a crime network.
QUALITY_TEMPERATURE = 2.0  # a new order that needs this many more than another gets 1/e of its weight
CHANGE_TEMPERATURE = 1.0  # and so does an order that a change of the network has set back by this many
GAIN_TEMPERATURE = 0.5  # the lower it is, the more a link is judged by the orders against which it gains least


class Pool(NamedTuple):
    exposure: Exposure
    orders: np.ndarray  # (runs, N or L), the newest last
    scores: np.ndarray  # as `Exposure.answer` gives them
    weights: np.ndarray

    @classmethod
    def of(cls, exposure: Exposure, orders: np.ndarray) -> "Pool":
        orders, scores = exposure.answer(orders)
        return cls(exposure, orders, scores, _discounts(exposure, scores, QUALITY_TEMPERATURE))

    def strongest(self, count: int) -> "Pool":
        return self._take(np.argsort(self.scores, kind="stable")[:count])

    def newest(self, count: int) -> "Pool":
        return self._take(np.arange(len(self.orders))[-count:])

    def with_orders(self, orders: np.ndarray, capacity: int) -> "Pool":
        """The new orders push out the oldest, and have the same mean weight as those that stay."""
        new = Pool.of(self.exposure, orders)
        if len(orders) >= capacity:
            return new
        old = self.newest(capacity - len(orders))
        weights = np.concatenate([old.weights / old.weights.mean(), new.weights / new.weights.mean()])
        return Pool(self.exposure, np.concatenate([old.orders, new.orders]), np.append(old.scores, new.scores), weights)

    def moved_to(self, net: Network, changed: np.ndarray) -> "Pool":
        """The pool on a network that differs in the links between the (K, 2) `changed` pairs."""
        exposure = Exposure(self.exposure.threat, net)
        orders = np.array([carried_over(exposure.threat, order, self.exposure.net, net) for order in self.orders])
        orders, scores = exposure.answer(orders, changed)
        weights = self.weights * _discounts(exposure, scores - self.scores, CHANGE_TEMPERATURE)
        return Pool(exposure, orders, scores, weights / weights.mean())

    def merits(self, gains: np.ndarray, earlier_gains: np.ndarray) -> np.ndarray:
        """One gain for each link from its (runs, K) gains, once other links have gained `earlier_gains` in each run."""
        if not self.exposure.adapts:
            return gains.mean(axis=0)
        weights = self.weights * np.exp((earlier_gains.min() - earlier_gains) / CHANGE_TEMPERATURE)
        mean = (weights[:, None] * np.expm1(-gains / GAIN_TEMPERATURE)).sum(axis=0) / weights.sum()
        return -GAIN_TEMPERATURE * np.log1p(mean)

    def _take(self, runs: np.ndarray) -> "Pool":
        return Pool(self.exposure, self.orders[runs], self.scores[runs], self.weights[runs])


def _discounts(exposure: Exposure, scores: np.ndarray, temperature: float) -> np.ndarray:
    if not exposure.adapts:
        return np.ones(len(scores))
    removals = (scores - scores.min()) * exposure.target.steps
    return np.maximum(np.exp(-removals / temperature), np.finfo(float).eps)
