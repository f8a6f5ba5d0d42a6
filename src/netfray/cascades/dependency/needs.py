"""Who provides for whom, in one form for food webs, two-mode webs and packages.

A node fails once one of its needs is not met. A species has one need, for prey, and a package has one for each of its
clauses. A provider makes an offer to each need that it helps to meet, and a need is met while its offers are worth
enough. An offer ends with its provider, or when the channel that carries it has lost all its links.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from netfray.cascades.dependency.thresholds import ANY, Threshold, is_all, is_part, required, threshold_of
from netfray.cascades.mechanism import Settings
from netfray.errors import InputError, option
from netfray.formats.debian_clauses import clauses_of, is_package_index
from netfray.networks.adjacency import Adjacency, arc_of_entry, select
from netfray.networks.network import Network
from netfray.networks.records import pair_keys
from netfray.networks.roles import link_values
from netfray.networks.sides import named_sides

ENDS = ("source", "target")
MOST_LISTED_SIDES = 4
# Strengths are counted in whole parts of their need's total, so that the order of losses changes no sum.
PARTS_OF_A_NEED = 2**52


@dataclass(frozen=True)
class Needs:
    arcs: np.ndarray  # (K, 2): a provider, and the need to which it makes an offer
    owners: np.ndarray  # the node that has each need
    threshold: Threshold
    num_nodes: int
    channel_of_link: np.ndarray
    channel_of_arc: np.ndarray | None = None  # None if arc i is channel i
    strength_of_arc: np.ndarray | None = None  # None if each offer is worth 1
    both_ways: bool = False  # need i is node i's, and each arc also stands for its reverse

    @cached_property
    def offers(self) -> Adjacency:
        """For each provider the needs that it helps to meet. An offer is an entry of these lists."""
        return Adjacency.from_arcs(self.arcs, self.num_nodes, self.both_ways)

    @cached_property
    def _arc_of_offer(self) -> np.ndarray:
        return arc_of_entry(self.arcs, self.num_nodes, self.both_ways)

    @cached_property
    def worth(self) -> np.ndarray:
        """A whole number for each offer."""
        if self.strength_of_arc is None:
            return np.broadcast_to(np.int64(1), len(self.offers.targets))  # takes no memory, nor room in the cache
        strengths, needs = self.strength_of_arc[self._arc_of_offer], self.offers.targets
        return np.ceil(strengths / np.bincount(needs, strengths)[needs] * PARTS_OF_A_NEED).astype(np.int64)

    @cached_property
    def slack(self) -> np.ndarray:
        """How much of its offers' worth each need can lose. It is negative if the need is not met to begin with."""
        totals = self.offers.degrees if self.both_ways and self.strength_of_arc is None else self.sums(self.worth)
        return totals - required(self.threshold, totals)

    def sums(self, worth: np.ndarray) -> np.ndarray:
        """For each need, the sum of a whole number per offer."""
        sums = np.zeros(len(self.owners), np.int64)
        np.add.at(sums, self.offers.targets, worth)
        return sums

    @cached_property
    def channel_of_offer(self) -> np.ndarray:
        if self.channel_of_arc is None:
            return self._arc_of_offer
        return self.channel_of_arc[self._arc_of_offer].astype(np.uint32)

    @cached_property
    def links_in_channel(self) -> np.ndarray:
        """One more channel comes last, which never loses its link. It carries the offers that have no link."""
        return np.append(np.bincount(self.channel_of_link), 1)

    def links_left_in_channel(self, is_left: np.ndarray) -> np.ndarray:
        lost = np.bincount(self.channel_of_link[~is_left], minlength=len(self.links_in_channel))
        return self.links_in_channel - lost

    def is_carried(self, is_left: np.ndarray) -> np.ndarray:
        """From a flag for each link that is left, a flag for each offer whose channel still has one."""
        return (self.links_left_in_channel(is_left) > 0)[self.channel_of_offer]


def needs_of(net: Network, settings: Settings) -> Needs:
    """Read the settings `provider` and `needs`. A package index has its own defaults for both."""
    provider, threshold = settings.provider, None if settings.needs is None else threshold_of(settings.needs)
    if is_package_index(net) and provider in (None, "target"):
        if threshold is None or is_all(threshold):
            return _needs_of_packages(net)
        provider = "target"
    if threshold is None:
        threshold = ANY

    is_provider = providing_side(net, provider)
    if is_provider is not None:
        return _needs_of_other_side(net, is_provider, threshold)
    _check_end(net, provider)
    channels = _channels(net, threshold, heeds_directions=True)
    return Needs(
        arcs=channels.ends[:, ::-1] if provider == "target" else channels.ends,
        owners=np.arange(net.num_nodes),
        threshold=threshold,
        num_nodes=net.num_nodes,
        channel_of_link=channels.of_link,
        strength_of_arc=channels.strengths,
        both_ways=not net.directed,
    )


def _needs_of_other_side(net: Network, is_provider: np.ndarray, threshold: Threshold) -> Needs:
    """Only the links between the providing side and the rest count, whichever way they point."""
    if is_provider.all():
        raise InputError(f"every node is on the side that {option('provider')} names, so none depends on it")
    channels = _channels(net, threshold, heeds_directions=False)
    first_provides, second_provides = is_provider[channels.ends].T
    across = np.flatnonzero(first_provides != second_provides)
    return Needs(
        arcs=np.where(first_provides[:, None], channels.ends, channels.ends[:, ::-1])[across],
        owners=np.arange(net.num_nodes),
        threshold=threshold,
        num_nodes=net.num_nodes,
        channel_of_link=channels.of_link,
        channel_of_arc=across,
        strength_of_arc=select(channels.strengths, across),
    )


class Channels(NamedTuple):
    ends: np.ndarray
    of_link: np.ndarray
    strengths: np.ndarray | None = None


def _channels(net: Network, threshold: Threshold, heeds_directions: bool) -> Channels:
    """Where strengths count, each link is a channel. Otherwise a provider counts once, however many links it has."""
    if net.roles.strength is not None and is_part(threshold):
        return Channels(net.links, np.arange(net.num_links), link_values(net, "strength"))
    if heeds_directions or not net.directed:
        return Channels(net.edges, net.edge_of_link)
    _, first_links, pair_of_link = np.unique(pair_keys(net.links, False), return_index=True, return_inverse=True)
    return Channels(net.links[first_links], pair_of_link)


def providing_side(net: Network, provider: str | None) -> np.ndarray | None:
    """A flag for each node of the side that `provider` names, or None if it names no side."""
    return None if provider is None else named_sides(net).get(str(provider))


def _check_end(net: Network, provider: str | None) -> None:
    """An arc has a providing end that only the user knows. An undirected link has none."""
    if provider in (ENDS if net.directed else [None]):
        return
    sides = " or ".join(option("provider", side) for side in sorted(named_sides(net))[:MOST_LISTED_SIDES])
    if sides:
        problem = "say which side provides" if provider is None else f"there is no side {provider!r}"
        raise InputError(f"{problem}; the other side depends on the one that you name with {sides}")
    if net.directed:
        problem = "say which end of an arc provides" if provider is None else f"an arc has no end {provider!r}"
        raise InputError(
            f"{problem}: {option('provider', 'source')} if arcs run from prey to predator, "
            f"{option('provider', 'target')} if from predator to prey, or from a package to what it needs"
        )
    raise InputError(
        f"the network has neither directions nor sides, so neighbours provide for each other; "
        f"leave out {option('provider')}, or read it with {option('directed', True)} or {option('two_mode', True)}"
    )


# To parse the clauses of a whole distribution takes seconds, and a curve only milliseconds. So it is done once.
_parsed: WeakKeyDictionary[Network, Needs] = WeakKeyDictionary()


def _needs_of_packages(net: Network) -> Needs:
    if net not in _parsed:
        owners, arcs = clauses_of(net)
        # An alternative that is not the first has no arc, unless another clause gives it one.
        pairs = np.column_stack([owners[arcs[:, 1]], arcs[:, 0]])
        has_arc = np.isin(pair_keys(pairs, True), pair_keys(net.edges, True))
        channels = np.where(has_arc, net.edge_rows(pairs), net.num_edges)
        _parsed[net] = Needs(arcs, owners, ANY, net.num_nodes, net.edge_of_link, channel_of_arc=channels)
    return _parsed[net]
