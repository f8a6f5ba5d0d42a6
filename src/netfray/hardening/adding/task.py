"""What may be built, within which limits, and against which threat."""

import math
from dataclasses import dataclass, replace

import numpy as np

from netfray.hardening.adding.candidates import Candidates
from netfray.hardening.adding.exposure import Exposure
from netfray.hardening.attackers import size_of
from netfray.hardening.changes import Additions
from netfray.hardening.threat import Threat
from netfray.keynodes.problem import ROUNDING
from netfray.networks.editing import rebuilt
from netfray.networks.network import Network
from netfray.networks.records import Records

# These attacks seek out what holds a network together, and so answer a new link much as the search does. Their own
# runs are slow and nearly all alike, so the search's quick orders make a better pool.
PATH_ATTACKS = ("betweenness", "closeness", "edge_betweenness")
FEW_LINKS = 100  # a budget may buy so many, however small the network
NO_KEYS = np.empty(0, np.int64)
NEXT_TO_NOTHING = 1e-12  # the share of the budget that a free link is taken to cost
SCORE_DECIMALS = 12  # scores that agree this far are equal


@dataclass(frozen=True)
class Task:
    """Which links to add to which network. Links are known by their keys among the candidates."""

    net: Network
    threat: Threat
    candidates: Candidates
    count: float  # the most links; infinite if only the budget limits them
    builds_all: bool = False  # whether even a link that gains nothing is paid for

    @property
    def pool_threat(self) -> Threat:
        """The attack against which links are proposed. They are always judged by `threat`."""
        if self.threat.against in PATH_ATTACKS and self.threat.objective in ("largest_component", "pairs"):
            return self.threat.by("search")
        return self.threat

    @property
    def most_links(self) -> float:
        """Without a count, an ample budget would buy every pair of nodes, so the network may only double in size."""
        return self.count if math.isfinite(self.count) else max(FEW_LINKS, size_of(self.net))

    @property
    def has_budget(self) -> bool:
        return self.candidates.rules.budget is not None

    @property
    def budget(self) -> float:
        return (self.candidates.rules.budget or math.inf) * (1 + ROUNDING)

    def prices(self, keys: np.ndarray) -> np.ndarray:
        return self.candidates.prices_of(keys)

    def shares(self, prices: np.ndarray, links_built: int = 0, money_spent: float = 0) -> np.ndarray:
        """The share that each price takes of the money that is left, or one link of the links if that is more."""
        money_left = max(self.budget - money_spent, np.finfo(float).eps * self.budget)
        return np.maximum(prices / money_left, max(1 / (self.count - links_built), NEXT_TO_NOTHING))

    def has_room(self, keys: np.ndarray) -> bool:
        """Whether the count and the budget may allow a link beyond these."""
        return len(keys) < self.most_links and self.prices(keys).sum() + self.candidates.least_price <= self.budget

    def ends(self, keys: np.ndarray) -> np.ndarray:
        return self.candidates.ends_of(keys)

    def network(self, keys: np.ndarray) -> Network:
        """The network with these candidates built."""
        links = self.candidates.describe(keys)
        if links.attributes is not None:
            links = links._replace(attributes=links.attributes.filter(self.net.records.attributes.columns))
        return Additions(self.net, links).network_after(len(keys))

    def exposure(self, keys: np.ndarray) -> Exposure:
        return Exposure(self.pool_threat, self.network(keys))


def with_needed_columns(net: Network, threat: Threat) -> Network:
    """The network without the attributes of links that the attack does not read, which makes it quicker to copy."""
    roles = net.roles._replace(reactance=None, limit=None, position=net.roles.position if net.roles.length else None)
    if threat.is_search:
        roles = roles._replace(length=None, strength=None)
    columns = list({roles.length, roles.strength} - {None})
    ends, ids, attributes = net.records
    records = Records(ends, ids if net.has_parallel_links else None, attributes[columns])
    return rebuilt(replace(net, roles=roles), records, net.directed)
