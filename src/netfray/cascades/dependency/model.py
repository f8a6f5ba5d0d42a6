"""A node that had providers fails when it has too few left."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from netfray.cascades.dependency import spreading
from netfray.cascades.dependency.needs import needs_of, providing_side
from netfray.cascades.dependency.spreading import Cuts, Web
from netfray.cascades.losses import NONE, Left, Loss
from netfray.cascades.mechanism import NEVER, Cascade, Settings, Timeline
from netfray.compute import stop_if_abandoned
from netfray.networks.adjacency import Adjacency
from netfray.networks.naming import Naming

FAILURES_PER_CALL = 1_000_000  # how many `failures_after_each` holds at a time, beside those of one cascade
SAMPLED_CASCADES = 16
# In the unit of `Cascade.work`, measured on random networks of 1,000 to 250,000 nodes.
# The work per item includes its row in a table.
WORK_PER_CALL, WORK_PER_SIZE, WORK_PER_ITEM, WORK_PER_WITHDRAWAL = 4e3, 1, 3e3, 2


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

    @property
    def work(self) -> float:
        return WORK_PER_CALL + WORK_PER_SIZE * self._size

    @cached_property
    def single_work(self) -> float:
        """From the cascades of a few evenly spaced nodes, since one may bring down nothing and another all."""
        nodes = np.unique(np.linspace(0, self.net.num_nodes - 1, SAMPLED_CASCADES).astype(np.int64))
        failures = np.mean([loss.size for loss in self.failures_after_each(False, nodes)])
        return WORK_PER_ITEM + WORK_PER_WITHDRAWAL * self._size * (1 + float(failures)) / self.net.num_nodes

    @property
    def attack_work(self) -> float:
        return WORK_PER_CALL + WORK_PER_WITHDRAWAL * self._size

    @property
    def _size(self) -> int:
        return self.net.num_nodes + len(self.needs.worth)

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

    def by_round(self, left: Left) -> Timeline:
        web = self._web_after(self._loss_until(left), delay=1)
        return self._timeline(web, np.where(left.links, NEVER, 0))

    def settled(self, left: Left) -> Left:
        return self.after(self._loss_until(left))

    def after(self, loss: Loss, left: Left | None = None) -> Left:
        if left is not None:
            return super().after(loss, left)
        is_lost = self._web_after(loss, delay=0).lost_at != NEVER
        return self._everything.without(self.net, Loss(np.flatnonzero(is_lost), loss.links))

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
        for failed, bounds in self._fail_each(of_edges, items, self.intact):
            for start, end in pairwise(bounds.tolist()):
                yield Loss(nodes=np.sort(failed[start:end])) if end > start else Loss()

    def survivors_lost(self, of_edges: bool, items: np.ndarray, left: Left) -> np.ndarray:
        counted, counts = self.counted, [NONE]
        for failed, bounds in self._fail_each(of_edges, items, left):
            counted_so_far = np.append(0, counted[failed].cumsum())
            counts.append(np.diff(counted_so_far[bounds]))
        failures = np.concatenate(counts)
        return failures if of_edges else failures + (counted & left.nodes)[items]

    def _fail_each(self, of_edges: bool, items: np.ndarray, left: Left) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Remove each item alone from the end of a cascade. Yield `failed` and `bounds` for some items at a time."""
        web, items, cuts = self._web_after(self._loss_until(left), delay=0), np.array(items, np.int64), None
        if of_edges:
            web = web._replace(worth=web.worth.copy())
            cuts, items = self._cuts_by_link(web, items, left)
        slack = web.slack.copy()
        failed, bounds = np.empty(self.net.num_nodes + FAILURES_PER_CALL, np.int64), np.zeros(len(items) + 1, np.int64)
        while len(items):
            done = spreading.fail_each(web, slack, cuts, items, failed, bounds)
            yield failed[: bounds[done]], bounds[: done + 1]
            items = items[done:]
            stop_if_abandoned()

    def _cuts_by_link(self, web: Web, links: np.ndarray, left: Left) -> tuple[Cuts, np.ndarray]:
        """A group for each channel, and each link's group. That is empty unless it is its channel's last link."""
        needs = self.needs
        empty_group, channels = len(needs.links_in_channel), needs.channel_of_link[links]
        is_last = left.links[links] & (needs.links_left_in_channel(left.links)[channels] == 1)
        cuts = spreading.group_offers(web, needs.channel_of_offer, empty_group + 1)
        return cuts, np.where(is_last, channels, empty_group)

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
        return self._web_after(Loss(), delay=0)

    def _new_web(self, cuts_channels: bool) -> Web:
        """A copy of the intact web, for one thread to change."""
        web = self._intact_web
        return web._replace(
            worth=web.worth.copy() if cuts_channels else web.worth,
            slack=web.slack.copy(),
            lost_at=web.lost_at.copy(),
            queue=np.empty_like(web.queue),
        )

    def _web_after(self, loss: Loss, delay: int) -> Web:
        """The end of the cascade if the whole network suffers `loss` at step 0, and each round takes `delay` steps."""
        needs, nodes = self.needs, self.net.num_nodes
        worth, slack = needs.worth, needs.slack.copy()
        if len(loss.links):
            is_cut = ~needs.is_carried(self._everything.without(self.net, Loss(links=loss.links)).links)
            np.subtract.at(slack, needs.offers.targets[is_cut], worth[is_cut])
            worth = np.where(is_cut, 0, worth)
        lost_at, queue = np.full(nodes, NEVER, np.int32), np.empty(nodes, np.uint32)
        web = Web(*needs.offers, needs.owners, worth, slack, lost_at, queue)
        spreading.remove_together(web, np.array(loss.nodes, np.int64), delay)
        return web

    def _loss_until(self, left: Left) -> Loss:
        return self._everything.lost_until(self.net, left)

    @cached_property
    def _everything(self) -> Left:
        return Left.everything(self.net)

    def _timeline(self, web: Web, links_lost_at: np.ndarray) -> Timeline:
        spreading.lose_links_with_their_ends(self.net.links.view(np.uint32), web.lost_at, links_lost_at)
        return Timeline(web.lost_at.astype(np.int64), links_lost_at)
