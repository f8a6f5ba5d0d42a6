"""The kernels of the dependency cascade. Each offer is withdrawn once, so a whole attack takes linear time.

The invariant: a need's slack is what it had, less the worth of each offer that has been withdrawn. A node enters the
queue when it is lost, and its offers are withdrawn when its turn comes. Between two removals no node is waiting, and
`queue[:size]` lists all nodes that were lost so far.
"""

from typing import NamedTuple

import numpy as np

from netfray.attacks.greedy import END_OF_LIST, draw_from_pool, list_bucket
from netfray.cascades.mechanism import NEVER
from netfray.compute import Word, borrowing_kernel, inlined, kernel

# A kernel returns once it has visited this many offers, which takes well under a second.
OFFERS_PER_CALL = 20_000_000
CUT_OFFER = np.dtype([("offer", np.uint32), ("provider", np.uint32), ("need", np.uint32), ("worth", np.int64)])


class Web(NamedTuple):
    """The offers and needs of `Needs`, and how far a cascade has come among them."""

    starts: np.ndarray  # the offers of provider p are `starts[p]:starts[p + 1]`
    need_of_offer: np.ndarray
    owners: np.ndarray
    worth: np.ndarray  # 0 once the offer's channel is cut
    slack: np.ndarray
    lost_at: np.ndarray  # for each node its step or round, or `NEVER`
    queue: np.ndarray


class Cuts(NamedTuple):
    """Groups of offers that end together because links are lost. Group g is `rows[starts[g]:starts[g + 1]]`.

    A row repeats all that is known of its offer. To look that up in the order of an attack is five times slower.
    """

    starts: np.ndarray
    rows: np.ndarray  # of `CUT_OFFER`


@kernel
def group_offers(web: Web, group_of_offer: np.ndarray, groups: int) -> Cuts:
    """A counting sort, as in `adjacency.compress`."""
    starts, rows = np.zeros(groups + 1, np.uint32), np.empty(len(group_of_offer), CUT_OFFER)
    for group in group_of_offer:
        starts[group] += 1
    for group in range(groups):
        starts[group + 1] += starts[group]
    places = np.empty(len(group_of_offer), np.uint32)
    for offer, group in enumerate(group_of_offer):
        starts[group] -= 1
        places[offer] = starts[group]
    for provider in range(len(web.lost_at)):
        for offer in range(web.starts[provider], web.starts[provider + 1]):
            row = rows[places[offer]]
            row.offer, row.provider, row.need, row.worth = offer, provider, web.need_of_offer[offer], web.worth[offer]
    return Cuts(starts, rows)


@borrowing_kernel
def _lose(web: Web, node: Word, when: int, size: int) -> int:
    """Queue a node unless it is lost already. Return the size of the queue, as all steps here do."""
    if web.lost_at[node] != NEVER:
        return size
    web.lost_at[node], web.queue[size] = when, node
    return size + 1


@inlined
def _withdraw(web: Web, need: Word, worth: Word, when: int, size: int) -> int:
    was_met = web.slack[need] >= 0
    web.slack[need] -= worth
    if was_met & (web.slack[need] < 0):  # `and` would branch twice, and the processor cannot predict the first
        size = _lose(web, web.owners[need], when, size)
    return size


@borrowing_kernel
def _spread(web: Web, head: int, size: int, delay: int) -> int:
    """Withdraw the offers of the nodes in `queue[head:size]`, and of all that fail in turn.

    A node is lost `delay` after the provider that it could not do without. With a delay of 1 that is its round,
    since the queue holds the nodes in the order of their rounds.
    """
    while head < size:
        provider = web.queue[head]
        head += 1
        when = web.lost_at[provider] + delay
        for offer in range(web.starts[provider], web.starts[provider + 1]):
            size = _withdraw(web, web.need_of_offer[offer], web.worth[offer], when, size)
    return size


@borrowing_kernel
def _remove_node(web: Web, node: int, step: int, size: int) -> int:
    if web.lost_at[node] != NEVER:
        return size
    return _spread(web, size, _lose(web, np.int64(node), step, size), np.int64(0))


@inlined
def _cut(web: Web, cuts: Cuts, group: int, step: int, size: int) -> int:
    head = size
    for index in range(cuts.starts[group], cuts.starts[group + 1]):
        row = cuts.rows[index]
        # A provider that this very cut has queued has not withdrawn its offers yet.
        if web.lost_at[row.provider] >= step:
            size = _withdraw(web, row.need, row.worth, step, size)
            web.worth[row.offer] = 0
    return _spread(web, head, size, np.int64(0)) if size > head else size


@borrowing_kernel
def remove_together(web: Web, nodes: np.ndarray, delay: int) -> None:
    """The nodes are lost at step 0. Whoever has an unmet need already fails with the first that they bring down."""
    head = size = np.int64(0)
    for node in nodes:
        size = _lose(web, node, np.int64(0), size)
    for need in range(len(web.slack)):
        if web.slack[need] < 0:
            size = _lose(web, web.owners[need], delay, size)
    _spread(web, head, size, delay)


@borrowing_kernel
def remove_nodes(web: Web, order: np.ndarray) -> None:
    """The first is removed at step 1."""
    size = np.int64(0)
    for index in range(len(order)):
        size = _remove_node(web, order[index], index + 1, size)


@borrowing_kernel
def remove_links(web: Web, cuts: Cuts, steps: int) -> None:
    """Group s of the `cuts` ends at step s."""
    size = np.int64(0)
    for step in range(1, steps + 1):
        size = _cut(web, cuts, step, step, size)


@borrowing_kernel
def lose_links_with_their_ends(links: np.ndarray, nodes_lost_at: np.ndarray, links_lost_at: np.ndarray) -> None:
    for link in range(len(links)):
        links_lost_at[link] = min(links_lost_at[link], nodes_lost_at[links[link, 0]], nodes_lost_at[links[link, 1]])


@borrowing_kernel
def _undo(web: Web, size: int, slack_before: np.ndarray) -> int:
    """Bring back the nodes in the queue, and return the number of their offers."""
    offers = 0
    for node in web.queue[:size]:
        web.lost_at[node] = NEVER
        for need in web.need_of_offer[web.starts[node] : web.starts[node + 1]]:
            web.slack[need] = slack_before[need]
            offers += 1
    return offers


@borrowing_kernel
def fail_each(
    web: Web, slack_before: np.ndarray, cuts: Cuts | None, items: np.ndarray, failed: np.ndarray, bounds: np.ndarray
) -> int:
    """Remove each item alone: a group of the `cuts` if there are any, or else a node. `web` ends as it began.

    Item i brings down `failed[bounds[i]:bounds[i + 1]]`. Return how many items are done, which is at least one if
    `failed` has room for all nodes.
    """
    done = work = 0
    while done < len(items) and bounds[done] + len(web.queue) <= len(failed) and work < OFFERS_PER_CALL:
        item, step, size = items[done], np.int64(1), np.int64(0)
        if cuts is None:
            size = _remove_node(web, item, step, size)
            failures = web.queue[1:size]
        else:
            size = _cut(web, cuts, item, step, size)
            for row in cuts.rows[cuts.starts[item] : cuts.starts[item + 1]]:
                web.worth[row.offer], web.slack[row.need] = row.worth, slack_before[row.need]
            failures = web.queue[:size]
        for index, node in enumerate(failures):
            failed[bounds[done] + index] = node
        bounds[done + 1] = bounds[done] + len(failures)
        work += _undo(web, size, slack_before)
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
        for waiting in range(list_bucket(first_in_bucket[top], next_in_bucket, pool), 0, -1):
            state, node = draw_from_pool(pool, waiting, state)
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
