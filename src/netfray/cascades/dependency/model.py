"""A node that had providers fails when it has too few left."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from netfray.cascades.dependency import spreading
from netfray.cascades.dependency.needs import needs_of, providing_side
from netfray.cascades.dependency.spreading import Cuts, Web
from netfray.cascades.losses import Left, Loss
from netfray.cascades.mechanism import NEVER, Cascade, Settings, Timeline
from netfray.compute import stop_if_abandoned
from netfray.networks.adjacency import Adjacency
from netfray.networks.naming import Naming

FAILURES_PER_CALL = 1_000_000  # how many `failures_after_each` holds at a time, beside those of one cascade


class Dependency(Cascade):
    """Only its own providers count for a node, so a cycle lives on even if nothing outside feeds it any more.

    The end of a cascade does not depend on the order of its failures, and each method but `next_failures` uses that.
    """

    takes = ("provider", "needs")
    measure = "surviving"

    def __init__(self, naming: Naming, settings: Settings) -> None:
        super().__init__(naming, settings)
        self.needs = needs_of(self.net, settings)
        self.is_provider = providing_side(self.net, settings.provider)

    def next_failures(self, left: Left) -> Loss:
        needs = self.needs
        is_offered = left.nodes[needs.offers.origins] & needs.is_carried(left.links)
        is_unmet = needs.sums(np.where(is_offered, 0, needs.worth)) > needs.slack
        failing = np.unique(needs.owners[is_unmet])
        return Loss(nodes=failing[left.nodes[failing]])

    @property
    def counted(self) -> np.ndarray:
        return super().counted if self.is_provider is None else ~self.is_provider

    def loads(self, of_edges: bool) -> np.ndarray:
        """Each offer counts for the part of its need's slack that it would use up, and for 1 if it is indispensable."""
        needs, web = self.needs, self._intact_web
        is_live = self.intact.nodes[needs.offers.origins] & self.intact.nodes[needs.owners[web.need_of_offer]]
        parts = np.zeros(len(is_live))
        parts[is_live] = np.minimum(1, web.worth[is_live] / (web.slack[web.need_of_offer[is_live]] + 1))
        if not of_edges:
            return np.bincount(needs.offers.origins, parts, self.net.num_nodes)
        per_link = np.bincount(needs.channel_of_offer, parts, len(needs.links_in_channel)) / needs.links_in_channel
        return per_link[needs.channel_of_link]

    @cached_property
    def intact(self) -> Left:
        return self._left_of(self._intact_web)

    def by_round(self, left: Left) -> Timeline:
        return self._timeline(self._web_after(left, delay=1), np.where(left.links, NEVER, 0))

    def settled(self, left: Left) -> Left:
        is_lost = self._web_after(left, delay=0).lost_at != NEVER
        return left.without(self.net, Loss(nodes=np.flatnonzero(left.nodes & is_lost)))

    def after(self, loss: Loss, left: Left | None = None) -> Left:
        if left is not None or len(loss.links):
            return super().after(loss, left)
        web = self._new_web(cuts_channels=False)
        spreading.remove_nodes(web, np.array(loss.nodes, np.int64))
        return self._left_of(web)

    def along(self, order: np.ndarray, of_edges: bool) -> Timeline:
        web, order = self._new_web(cuts_channels=of_edges), np.array(order, np.int64)
        links_removed_at = np.full(self.net.num_links, NEVER, np.int64)
        if of_edges:
            np.minimum.at(links_removed_at, order, np.arange(1, len(order) + 1))
            spreading.remove_links(web, self._cuts_by_step(links_removed_at, len(order)), len(order))
        else:
            spreading.remove_nodes(web, order)
        return self._timeline(web, links_removed_at)

    def failures_after_each(self, of_edges: bool, items: np.ndarray) -> Iterator[Loss]:
        web, items, cuts = self._new_web(cuts_channels=of_edges), np.array(items, np.int64), None
        if of_edges:
            # A link with others beside it cuts nothing. It gets an empty group, after those of the channels.
            channels, links_in_channel = self.needs.channel_of_link[items], self.needs.links_in_channel
            items = np.where(links_in_channel[channels] == 1, channels, len(links_in_channel))
            cuts = spreading.group_offers(web, self.needs.channel_of_offer, len(links_in_channel) + 1)
        failed, bounds = np.empty(self.net.num_nodes + FAILURES_PER_CALL, np.int64), np.zeros(len(items) + 1, np.int64)
        while len(items):
            done = spreading.fail_each(web, self._intact_web.slack, cuts, items, failed, bounds)
            for start, end in pairwise(bounds[: done + 1].tolist()):
                yield Loss(nodes=np.sort(failed[start:end])) if end > start else Loss()
            items = items[done:]
            stop_if_abandoned()

    def degree_order(self, may_go: np.ndarray, seed: int) -> np.ndarray:
        candidates = np.flatnonzero(may_go & self.intact.nodes)
        web, (lists, degrees) = self._new_web(cuts_channels=False), self._neighbours
        return spreading.remove_by_degree(web, *lists, degrees.copy(), candidates, np.uint64(seed))

    @cached_property
    def _neighbours(self) -> tuple[Adjacency, np.ndarray]:
        """Each node's neighbours in the intact network, once for each arc, and its degree there."""
        edges = self.net.edges
        if not self.intact.nodes.all():
            edges = edges[self.intact.nodes[edges].all(axis=1)]
        lists = Adjacency.from_arcs(edges, self.net.num_nodes, both_ways=True)
        return lists, lists.degrees.astype(np.int32)

    def _cuts_by_step(self, links_removed_at: np.ndarray, steps: int) -> Cuts:
        """A channel is cut with its last link. The offers that outlast the attack come after its last step."""
        needs = self.needs
        cut_at = np.zeros(len(needs.links_in_channel), np.int64)
        np.maximum.at(cut_at, needs.channel_of_link, links_removed_at)
        cut_at[-1] = NEVER
        step_of_offer = np.minimum(cut_at, steps + 1).astype(np.uint32)[needs.channel_of_offer]
        return spreading.group_offers(self._intact_web, step_of_offer, steps + 2)

    @cached_property
    def _intact_web(self) -> Web:
        """Where every attack starts. The nodes that have too few providers to begin with are lost at step 0."""
        return self._settled_web(np.ones(self.net.num_nodes, bool), self.needs.worth, self.needs.slack.copy(), delay=0)

    def _new_web(self, cuts_channels: bool) -> Web:
        """A copy of the intact web, for one thread to change."""
        web = self._intact_web
        return web._replace(
            worth=web.worth.copy() if cuts_channels else web.worth,
            slack=web.slack.copy(),
            lost_at=web.lost_at.copy(),
            queue=np.empty_like(web.queue),
        )

    def _web_after(self, left: Left, delay: int) -> Web:
        needs = self.needs
        is_offered = np.repeat(left.nodes, needs.offers.degrees) & needs.is_carried(left.links)
        worth = np.where(is_offered, needs.worth, 0)
        return self._settled_web(left.nodes, worth, needs.slack - needs.sums(needs.worth - worth), delay)

    def _settled_web(self, is_left: np.ndarray, worth: np.ndarray, slack: np.ndarray, delay: int) -> Web:
        """The end of the cascade that starts with the needs whose slack is negative."""
        needs = self.needs
        is_failing = np.zeros_like(is_left)
        is_failing[needs.owners[slack < 0]] = True
        failing = np.flatnonzero(is_failing & is_left)
        lost_at, queue = np.where(is_left, np.int32(NEVER), np.int32(0)), np.empty(len(is_left), np.uint32)
        lost_at[failing], queue[: len(failing)] = delay, failing
        web = Web(*needs.offers, needs.owners, worth, slack, lost_at, queue)
        spreading.spread(web, 0, len(failing), delay)
        return web

    def _left_of(self, web: Web) -> Left:
        return Left.everything(self.net).without(self.net, Loss(nodes=np.flatnonzero(web.lost_at != NEVER)))

    def _timeline(self, web: Web, links_lost_at: np.ndarray) -> Timeline:
        spreading.lose_links_with_their_ends(self.net.links.view(np.uint32), web.lost_at, links_lost_at)
        return Timeline(web.lost_at.astype(np.int64), links_lost_at)
