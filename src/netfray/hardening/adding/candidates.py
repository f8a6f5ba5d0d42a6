"""The links that may be built. Each is known by a key, which is a whole number."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
from numpy.random import Generator

from netfray.errors import InputError, counted, option
from netfray.hardening.adding.candidate_tables import CandidateTable, read_candidates
from netfray.hardening.adding.nearby import Nearby
from netfray.hardening.changes import NewLinks
from netfray.keynodes.problem import ROUNDING
from netfray.networks.adjacency import Adjacency, arc_of_entry, select
from netfray.networks.geometry import distances_between
from netfray.networks.network import Network
from netfray.networks.records import pair_keys
from netfray.networks.roles import latitude_axis
from netfray.networks.sides import sides_of

MOST_LISTED = 200_000  # pairs, beyond the links that exist; with more, candidates are drawn at random

logger = logging.getLogger("netfray")


@dataclass(frozen=True)
class Rules:
    """What makes a link legal."""

    net: Network
    allows_second_circuits: bool
    max_length: float | None
    budget: float | None

    @cached_property
    def sides(self) -> np.ndarray | None:
        return sides_of(self.net)

    @property
    def needs_lengths(self) -> bool:
        return self.max_length is not None or self.budget is not None

    def prices(self, links: NewLinks) -> np.ndarray:
        """What each link takes from the budget."""
        if self.budget is None:
            return np.zeros(len(links.ends))
        prices = links.lengths if links.costs is None else links.costs
        assert prices is not None
        return prices

    def faults(self, links: NewLinks) -> Iterator[tuple[str, np.ndarray]]:
        """For each rule, what a message says of the links that break it, and which those are."""
        tails, heads = links.ends.T
        yield "join a node to itself", tails == heads
        if self.sides is not None:
            yield "lie within one side of the two-mode network", self.sides[tails] == self.sides[heads]
        if not self.allows_second_circuits and self.net.num_edges:
            pairs = pair_keys(links.ends, self.net.directed)
            rows = np.searchsorted(self._linked_pairs, pairs).clip(max=self.net.num_edges - 1)
            yield "are linked already, which only helps against an attack on links", self._linked_pairs[rows] == pairs
        if self.max_length is not None and links.lengths is not None:
            yield "have an end without a position", np.isnan(links.lengths)
            yield f"are longer than {option('max_length', self.max_length)}", links.lengths > self.max_length
        if self.budget is not None:
            yield "have an end without a position", np.isnan(self.prices(links))
            yield f"exceed {option('budget', self.budget)}", self.prices(links) > self.budget * (1 + ROUNDING)

    def allow(self, links: NewLinks) -> np.ndarray:
        return ~np.any([is_faulty for _, is_faulty in self.faults(links)], axis=0)

    def measured(self, ends: np.ndarray) -> NewLinks:
        """The links between these pairs, with their straight lengths if the nodes have positions."""
        return NewLinks(ends, lengths=distances_between(self.net, ends) if self.net.roles.position else None)

    @cached_property
    def _linked_pairs(self) -> np.ndarray:
        return pair_keys(self.net.edges, self.net.directed)


class Listed:
    """Candidates that are all known. A key is a row of `links`, which start with the cheapest."""

    def __init__(self, rules: Rules, links: NewLinks) -> None:
        self.rules, self.links = rules, _take(links, np.argsort(rules.prices(links), kind="stable"))
        self.prices = rules.prices(self.links)
        self.least_price = self.prices[0]
        self.partners = Adjacency.from_arcs(self.links.ends, rules.net.num_nodes, both_ways=True)
        self.key_of_entry = arc_of_entry(self.links.ends, rules.net.num_nodes, both_ways=True).astype(np.int64)

    def __len__(self) -> int:
        return len(self.prices)

    def describe(self, keys: np.ndarray) -> NewLinks:
        return _take(self.links, keys)

    def ends_of(self, keys: np.ndarray) -> np.ndarray:
        return self.links.ends[keys]

    def prices_of(self, keys: np.ndarray) -> np.ndarray:
        return self.prices[keys]

    def draw(self, count: int, most_price: float, rng: Generator) -> np.ndarray:
        """All that cost no more than that, or a sample of them."""
        affordable = int(np.searchsorted(self.prices, most_price, side="right"))
        if affordable <= count:
            return np.arange(affordable)
        keys = rng.integers(affordable, size=count)
        if self.rules.budget is not None:  # cheap links may be rare, and yet the best for their price
            keys[::2] = affordable ** rng.random(len(keys[::2])) - 1
        return keys

    def draw_at(self, nodes: np.ndarray, rng: Generator) -> np.ndarray:
        """A random candidate at each of these ends of candidates."""
        return self.key_of_entry[rng.integers(self.partners.starts[nodes], self.partners.starts[nodes + 1])]


class Drawn:
    """Too many candidates to list. A key is that of the pair of nodes."""

    def __init__(self, rules: Rules, groups: tuple[np.ndarray, np.ndarray], nearby: Nearby | None) -> None:
        self.rules, self.groups, self.nearby = rules, groups, nearby
        self.least_price = 0.0  # as far as is known

    def describe(self, keys: np.ndarray) -> NewLinks:
        return self.rules.measured(self.ends_of(keys))

    def ends_of(self, keys: np.ndarray) -> np.ndarray:
        return np.column_stack(np.divmod(keys, 2**32))

    def prices_of(self, keys: np.ndarray) -> np.ndarray:
        return np.zeros(len(keys)) if self.rules.budget is None else self.rules.prices(self.describe(keys))

    def draw(self, count: int, most_price: float, rng: Generator) -> np.ndarray:
        """A sample, of which some may cost more than that."""
        return self.draw_at(rng.integers(self.rules.net.num_nodes, size=count), rng)

    def draw_at(self, nodes: np.ndarray, rng: Generator) -> np.ndarray:
        """A random candidate at most of these nodes."""
        sides = np.zeros(len(nodes), int) if self.rules.sides is None else self.rules.sides[nodes]
        ends = np.column_stack([nodes, nodes])
        for side in np.unique(sides):
            rows = np.flatnonzero(sides == side)
            if self.nearby is None:
                ends[rows, 1] = rng.choice(self.groups[1 - side], len(rows))
            else:
                ends[rows, 1] = self.nearby.partners(nodes[rows], 1 - side, rng)
        ends = rng.permuted(ends, axis=1)
        links = self.rules.measured(ends) if self.rules.needs_lengths else NewLinks(ends)
        return pair_keys(ends[self.rules.allow(links)], self.rules.net.directed)


type Candidates = Listed | Drawn


def legal_candidates(rules: Rules, table: CandidateTable | None) -> Candidates:
    """Those of the user's table or, without one, all links that keep the rules."""
    for name, limit in (("max_length", rules.max_length), ("budget", rules.budget)):
        if limit is not None and (isinstance(limit, bool) or not isinstance(limit, Real) or not 0 < limit < math.inf):
            raise InputError(f"{option(name)} takes a finite number above 0, not {limit!r}")
    return _from_all_pairs(rules) if table is None else _from_table(rules, read_candidates(table, rules.net))


def _from_table(rules: Rules, links: NewLinks) -> Listed:
    if links.lengths is None:
        links = links._replace(lengths=rules.measured(links.ends).lengths)
    _require_amounts(rules, links)
    is_legal, reasons = np.ones(len(links.ends), bool), []
    for reason, is_faulty in rules.faults(links):
        if faulty := np.count_nonzero(is_legal & is_faulty):
            reasons.append(f"{faulty:,} {reason}")
        is_legal &= ~is_faulty
    summary = f"of the {counted(len(is_legal), 'candidate')}, {'; '.join(reasons)}"
    if not is_legal.any():
        raise InputError(f"no link can be added: {summary}")
    if reasons:
        logger.warning("some candidates are left out: %s", summary)
    links = _take(links, np.flatnonzero(is_legal))
    if not rules.allows_second_circuits:
        links = _cheapest_of_each_pair(rules, links)
    return Listed(rules, links)


def _from_all_pairs(rules: Rules) -> Candidates:
    net, nearby = rules.net, None
    everyone = np.arange(net.num_nodes)
    groups = (everyone, everyone) if rules.sides is None else (everyone[rules.sides == 0], everyone[rules.sides == 1])
    if rules.needs_lengths:
        _require_amounts(rules, rules.measured(np.empty((0, 2), np.int64)))
        reach = min(rules.max_length or math.inf, rules.budget or math.inf)
        nearby = Nearby(net, groups, reach)
    count = len(groups[0]) * len(groups[1]) if nearby is None else nearby.count()
    if count > MOST_LISTED + net.num_nodes + 2 * net.num_edges:
        return Drawn(rules, groups, nearby)

    ends = np.stack(np.meshgrid(*groups), axis=-1).reshape(-1, 2) if nearby is None else nearby.pairs()
    ends = np.concatenate([ends, ends[:, ::-1]]) if net.directed else np.sort(ends, axis=1)
    links = _cheapest_of_each_pair(rules, rules.measured(ends))
    links = _take(links, np.flatnonzero(rules.allow(links)))
    if not len(links.ends):
        raise InputError(f"no link can be added: {_why_none(rules)}")
    return Listed(rules, links)


def _why_none(rules: Rules) -> str:
    if rules.net.num_nodes == 1:
        return "the network has only one node"
    pairs = "nodes" if rules.sides is None else "nodes on different sides"
    if not rules.needs_lengths:
        return f"all {pairs} are linked already; a second circuit only helps against an attack on links"
    limits = {"max_length": rules.max_length, "budget": rules.budget}
    name = min(limits, key=lambda name: limits[name] or math.inf)
    kind = "" if rules.allows_second_circuits else "unlinked "
    unit = "the unit of the positions" if latitude_axis(rules.net) is None else "kilometres"
    return f"no two {kind}{pairs} lie within {option(name, limits[name])} of each other, in {unit}"


def _require_amounts(rules: Rules, links: NewLinks) -> None:
    if links.lengths is not None:
        return
    if rules.max_length is not None:
        raise InputError(
            f"{option('max_length')} needs the nodes' places; name their columns with {option('position')}"
        )
    if rules.budget is not None and links.costs is None:
        raise InputError(
            f"{option('budget')} is a total cost or length; give {option('candidates')} with a column cost, "
            f"or name the columns of the nodes' places with {option('position')}"
        )


def _cheapest_of_each_pair(rules: Rules, links: NewLinks) -> NewLinks:
    rows = np.arange(len(links.ends)) if links.costs is None else np.argsort(links.costs, kind="stable")
    _, firsts = np.unique(pair_keys(links.ends[rows], rules.net.directed), return_index=True)
    return _take(links, rows[firsts])


def _take(links: NewLinks, rows: np.ndarray) -> NewLinks:
    attributes = None if links.attributes is None else links.attributes.iloc[rows].reset_index(drop=True)
    return NewLinks(links.ends[rows], select(links.costs, rows), select(links.lengths, rows), attributes)
