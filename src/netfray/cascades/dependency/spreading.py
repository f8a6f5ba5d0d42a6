"""The kernels of the dependency cascade. Each offer is withdrawn once, so a whole attack takes linear time.

The invariant: a need's slack is what it had, less the worth of each offer that has been withdrawn. A node enters the
queue when it is lost, and its offers are withdrawn when its turn comes. Between two removals no node is waiting, and
`queue[:size]` lists all nodes that were lost so far.
"""

from typing import NamedTuple

import numpy as np

from netfray.attacks.greedy import END_OF_LIST, _draw_from_pool, _list_bucket
from netfray.cascades.mechanism import NEVER
from netfray.compute import Word, borrowing_kernel, inlined, kernel

# A kernel returns once it has visited this many offers, which takes well under a second.
OFFERS_PER_CALL = 20_000_000


class Web(NamedTuple):
    """The offers and needs of `Needs`, and how far a cascade has come among them."""

    starts: np.ndarray  # the offers of provider p are `starts[p]:starts[p + 1]`
    need_of_offer: np.ndarray
    owners: np.ndarray
    worth: np.ndarray  # 0 once the offer's channel is cut
    slack: np.ndarray
    lost_at: np.ndarray  # for each node its step or round, or `NEVER`
    queue: np.ndarray


class Channels(NamedTuple):
    channel_of_link: np.ndarray
    links_left: np.ndarray  # in each channel
    starts: np.ndarray  # channel c carries `offers[starts[c]:starts[c + 1]]`
    offers: np.ndarray
    provider_of_offer: np.ndarray


@borrowing_kernel
def _lose(web: Web, node: Word, when: int, size: int) -> int:
    """Queue a node unless it is lost already. Return the size of the queue, as all steps here do."""
    if web.lost_at[node] != NEVER:
        return size
    web.lost_at[node], web.queue[size] = when, node
    return size + 1


@inlined
def _withdraw(web: Web, offer: Word, when: int, size: int) -> int:
    need, worth = web.need_of_offer[offer], web.worth[offer]
    web.slack[need] -= worth
    if -worth <= web.slack[need] < 0:  # the need was met until now
        size = _lose(web, web.owners[need], when, size)
    return size


@borrowing_kernel
def spread(web: Web, head: int, size: int, delay: int) -> int:
    """Withdraw the offers of the nodes in `queue[head:size]`, and of all that fail in turn.

    A node is lost `delay` after the provider that it could not do without. With a delay of 1 that is its round,
    since the queue holds the nodes in the order of their rounds.
    """
    while head < size:
        provider = web.queue[head]
        head += 1
        when = web.lost_at[provider] + delay
        for offer in range(web.starts[provider], web.starts[provider + 1]):
            size = _withdraw(web, offer, when, size)
    return size


@borrowing_kernel
def _remove_node(web: Web, node: int, step: int, size: int) -> int:
    if web.lost_at[node] != NEVER:
        return size
    return spread(web, size, _lose(web, np.int64(node), step, size), np.int64(0))


@borrowing_kernel
def _cut_channel(web: Web, channels: Channels, channel: int, step: int, size: int) -> int:
    head = size
    carried = channels.offers[channels.starts[channel] : channels.starts[channel + 1]]
    for offer in carried:
        # A provider that this very cut has queued has not withdrawn its offers yet.
        if web.lost_at[channels.provider_of_offer[offer]] >= step:
            size = _withdraw(web, offer, step, size)
            web.worth[offer] = 0
    return spread(web, head, size, np.int64(0))


@borrowing_kernel
def remove_nodes(web: Web, order: np.ndarray) -> None:
    size = np.int64(0)
    for index in range(len(order)):
        size = _remove_node(web, order[index], index + 1, size)


@borrowing_kernel
def remove_links(web: Web, channels: Channels, order: np.ndarray, removed_at: np.ndarray) -> None:
    """`removed_at` starts as `NEVER` for each link, and gets the step that first names it."""
    size = np.int64(0)
    for index in range(len(order)):
        link = order[index]
        if removed_at[link] == NEVER:
            removed_at[link] = index + 1
            channel = channels.channel_of_link[link]
            channels.links_left[channel] -= 1
            if channels.links_left[channel] == 0:
                size = _cut_channel(web, channels, channel, index + 1, size)


@borrowing_kernel
def lose_links_with_their_ends(links: np.ndarray, nodes_lost_at: np.ndarray, links_lost_at: np.ndarray) -> None:
    for link in range(len(links)):
        links_lost_at[link] = min(links_lost_at[link], nodes_lost_at[links[link, 0]], nodes_lost_at[links[link, 1]])


@borrowing_kernel
def _undo(web: Web, size: int, intact: Web) -> int:
    """Bring back the nodes in the queue, and return the number of their offers."""
    offers = 0
    for node in web.queue[:size]:
        web.lost_at[node] = NEVER
        for need in web.need_of_offer[web.starts[node] : web.starts[node + 1]]:
            web.slack[need] = intact.slack[need]
            offers += 1
    return offers


@borrowing_kernel
def fail_each(
    web: Web, intact: Web, channels: Channels | None, items: np.ndarray, failed: np.ndarray, bounds: np.ndarray
) -> int:
    """Remove each item alone: a link if there are `channels`, and else a node. `web` is intact before and after.

    Item i brings down `failed[bounds[i]:bounds[i + 1]]`. Return how many items are done, which is at least one if
    `failed` has room for all nodes.
    """
    done = work = 0
    while done < len(items) and bounds[done] + len(web.queue) <= len(failed) and work < OFFERS_PER_CALL:
        item, step, size = items[done], np.int64(1), np.int64(0)
        if channels is None:
            size = _remove_node(web, item, step, size)
            failures = web.queue[1:size]
        else:
            channel = channels.channel_of_link[item]
            if channels.links_left[channel] == 1:
                size = _cut_channel(web, channels, channel, step, size)
            for offer in channels.offers[channels.starts[channel] : channels.starts[channel + 1]]:
                need = web.need_of_offer[offer]
                web.worth[offer], web.slack[need] = intact.worth[offer], intact.slack[need]
            failures = web.queue[:size]
        for index, node in enumerate(failures):
            failed[bounds[done] + index] = node
        bounds[done + 1] = bounds[done] + len(failures)
        work += _undo(web, size, intact)
        done += 1
    return done


@kernel
def remove_by_degree(
    web: Web, starts: np.ndarray, targets: np.ndarray, degrees: np.ndarray, candidates: np.ndarray, state: Word
) -> np.ndarray:
    """`greedy.by_degree` among the `candidates`, where the nodes that fail lower their neighbours' degrees too."""
    order, pool = np.empty(len(candidates), np.uint32), np.empty(len(candidates), np.uint32)
    next_in_bucket, first_in_bucket = np.empty(len(degrees), np.int32), np.empty(degrees.max() + 1, np.int32)
    first_in_bucket[:] = END_OF_LIST
    for node in candidates:
        next_in_bucket[node], first_in_bucket[degrees[node]] = first_in_bucket[degrees[node]], node
    removed, size = 0, np.int64(0)
    for top in range(len(first_in_bucket) - 1, -1, -1):
        for waiting in range(_list_bucket(first_in_bucket[top], next_in_bucket, pool), 0, -1):
            state, node = _draw_from_pool(pool, waiting, state)
            if web.lost_at[node] != NEVER:
                continue
            if degrees[node] < top:
                next_in_bucket[node], first_in_bucket[degrees[node]] = first_in_bucket[degrees[node]], node
                continue
            order[removed] = node
            removed += 1
            head, size = size, _remove_node(web, np.int64(node), removed, size)
            for lost in web.queue[head:size]:
                for entry in range(starts[lost], starts[lost + 1]):
                    degrees[targets[entry]] -= 1
    return order[:removed]
