"""Keeping the mutually connected components of two layers up to date while links are cut.

Each node has a replica in each layer: 2 * node in the first, and 2 * node + 1 in the second. Each component of replicas
has a spanning tree, in which no replica ranks below its parent. A replica whose link to its parent is cut is an orphan.
It searches for any replica of lower rank, which cannot be its descendant, and most searches end after a few links. If
there is none, the search has listed a piece that has come loose, and that piece's links to the outside are cut in the
other layer too.

A piece with the root in it is never listed. Roots are drawn at random, so a split costs on average about as much as
its smaller side.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import borrowing_kernel, inlined, kernel
from netfray.networks.adjacency import compress
from netfray.networks.splitmix import random_below

ROOT, ORPHAN = -1, -2  # in place of the link to a parent
NOT_FOUND = -1
CUTS, ORPHANS, CHANGED, SEARCHES, WORK = range(5)  # the entries of `Forests.counts`


class Layers(NamedTuple):
    """Both layers as one network of replicas. The links of the first layer come first."""

    ends: np.ndarray  # (links, 2) replicas
    starts: np.ndarray  # as in `Adjacency`
    targets: np.ndarray
    links: np.ndarray  # the link of each entry

    @classmethod
    def of(cls, first: np.ndarray, second: np.ndarray, nodes: int) -> "Layers":
        """From each layer's (links, 2) nodes."""
        return cls.of_replicas(np.concatenate([2 * first, 2 * second + 1]), nodes)

    @classmethod
    def of_replicas(cls, ends: np.ndarray, nodes: int) -> "Layers":
        ends = np.array(ends, np.uint32, order="C")
        owners_and_links = np.column_stack([ends.ravel(), np.arange(len(ends), dtype=np.uint32).repeat(2)])
        starts, targets = compress(ends, 2 * nodes, True)
        _, links = compress(owners_and_links, 2 * nodes, False)
        return cls(ends, starts, targets, links)


class Forests(NamedTuple):
    """What is left of two layers. The arrays have an entry per replica, unless they are about links."""

    is_cut: np.ndarray  # for each link
    cuts: np.ndarray  # the links that were cut, in that order
    degrees: np.ndarray
    parent_links: np.ndarray
    ranks: np.ndarray
    orphans: np.ndarray  # a stack, which may still hold a replica that has since been given a parent
    is_changed: np.ndarray
    changed: np.ndarray  # the replicas whose parent or rank `restore` has to put back
    last_search: np.ndarray  # the number of the last search that reached the replica
    reached_by: np.ndarray  # and by which link
    queue: np.ndarray
    counts: np.ndarray  # the lengths of those lists, the searches so far, and the links visited

    @classmethod
    def settled(cls, layers: Layers) -> "Forests":
        """The layers once only the links within mutually connected components are left."""
        links, replicas = len(layers.ends), len(layers.starts) - 1
        forests = cls(
            is_cut=np.zeros(links, bool),
            cuts=np.empty(links, np.uint32),
            degrees=np.diff(layers.starts).astype(np.int32),
            parent_links=np.full(replicas, ORPHAN, np.int32),
            ranks=np.zeros(replicas, np.int32),
            orphans=np.arange(replicas + links, dtype=np.uint32),  # at first all replicas; each cut can add one
            is_changed=np.zeros(replicas, bool),
            changed=np.empty(replicas, np.uint32),
            last_search=np.zeros(replicas, np.int64),
            reached_by=np.empty(replicas, np.int32),
            queue=np.empty(replicas, np.uint32),
            counts=np.zeros(WORK + 1, np.int64),
        )
        forests.counts[ORPHANS] = replicas
        settle(layers, forests)
        return forests

    def copy(self) -> "Forests":
        """The copy has listed no cuts or changes yet, so `restore` can bring it back to this state."""
        forests = Forests(*(array.copy() for array in self))
        forests.is_changed[:] = False
        forests.counts[[CUTS, CHANGED, WORK]] = 0
        return forests

    @property
    def work(self) -> int:
        """The links visited since this copy was made."""
        return int(self.counts[WORK])


@kernel
def remove_in_turn(layers: Layers, forests: Forests, items: np.ndarray, of_edges: bool) -> np.ndarray:
    """Remove nodes or links. Item i and its cascade cut the links `forests.cuts[bounds[i]:bounds[i + 1]]`."""
    bounds = np.empty(len(items) + 1, np.int64)
    bounds[0] = forests.counts[CUTS]
    for step, item in enumerate(items):
        if of_edges:
            remove_links(layers, forests, items[step : step + 1])
        elif forests.degrees[2 * item]:
            remove_node(layers, forests, item)
        bounds[step + 1] = forests.counts[CUTS]
    return bounds


@borrowing_kernel
def remove_node(layers: Layers, forests: Forests, node: int) -> None:
    for entry in range(layers.starts[2 * node], layers.starts[2 * node + 2]):
        _cut(layers, forests, layers.links[entry])
    settle(layers, forests)


@borrowing_kernel
def remove_links(layers: Layers, forests: Forests, links: np.ndarray) -> None:
    for link in links:
        _cut(layers, forests, link)
    settle(layers, forests)


@borrowing_kernel
def restore(layers: Layers, forests: Forests, original: Forests) -> None:
    """Undo all removals from a copy of `original`, in no more time than they took."""
    for index in range(forests.counts[CUTS]):
        link = forests.cuts[index]
        forests.is_cut[link] = False
        forests.degrees[layers.ends[link, 0]] += 1
        forests.degrees[layers.ends[link, 1]] += 1
    for index in range(forests.counts[CHANGED]):
        replica = forests.changed[index]
        forests.parent_links[replica], forests.ranks[replica] = original.parent_links[replica], original.ranks[replica]
        forests.is_changed[replica] = False
    forests.counts[CUTS] = forests.counts[CHANGED] = 0


@borrowing_kernel
def loose_pieces(layers: Layers, forests: Forests, sizes: np.ndarray) -> int:
    """List the sizes of the components whose root is new since the copy was made, and return their number."""
    count = 0
    for index in range(forests.counts[CHANGED]):
        replica = forests.changed[index]
        if replica % 2 == 0 and forests.parent_links[replica] == ROOT:
            _, sizes[count] = _search(layers, forests, replica, 0)
            count += 1
    return count


@borrowing_kernel
def settle(layers: Layers, forests: Forests) -> None:
    """Find each orphan a parent or make its piece a component, until both layers have the same components."""
    counts = forests.counts
    while counts[ORPHANS]:
        counts[ORPHANS] -= 1
        orphan = forests.orphans[counts[ORPHANS]]
        if forests.parent_links[orphan] != ORPHAN:
            continue
        lower, size = _search(layers, forests, orphan, forests.ranks[orphan])
        if lower != NOT_FOUND:
            _hang_path_from(layers, forests, lower, orphan)
        else:
            _cut_off_in_other_layer(layers, forests, size)
            _span_piece(layers, forests, size)


@inlined
def _cut(layers: Layers, forests: Forests, link: int) -> None:
    if not forests.is_cut[link]:
        forests.is_cut[link] = True
        forests.cuts[forests.counts[CUTS]] = link
        forests.counts[CUTS] += 1
        forests.counts[WORK] += 1
        for end in range(2):
            replica = layers.ends[link, end]
            forests.degrees[replica] -= 1
            if forests.parent_links[replica] == link:
                _set_parent(forests, replica, ORPHAN, forests.ranks[replica])
                forests.orphans[forests.counts[ORPHANS]] = replica
                forests.counts[ORPHANS] += 1


@inlined
def _set_parent(forests: Forests, replica: int, link: int, rank: int) -> None:
    forests.parent_links[replica], forests.ranks[replica] = link, rank
    if not forests.is_changed[replica]:
        forests.is_changed[replica] = True
        forests.changed[forests.counts[CHANGED]] = replica
        forests.counts[CHANGED] += 1


@inlined
def _search(layers: Layers, forests: Forests, start: int, rank: int) -> tuple[int, int]:
    """Search breadth first for a replica below this rank. Returns it, or `NOT_FOUND`, and the length of the queue."""
    forests.counts[SEARCHES] += 1
    search, queue = forests.counts[SEARCHES], forests.queue
    queue[0], forests.last_search[start] = start, search
    head, tail, found = 0, 1, NOT_FOUND
    while head < tail and found == NOT_FOUND and forests.degrees[start]:
        replica = queue[head]
        head += 1
        forests.counts[WORK] += layers.starts[replica + 1] - layers.starts[replica]
        for entry in range(layers.starts[replica], layers.starts[replica + 1]):
            other, link = layers.targets[entry], layers.links[entry]
            if not forests.is_cut[link] and forests.last_search[other] != search:
                queue[tail], forests.last_search[other], forests.reached_by[other] = other, search, link
                tail += 1
                if forests.ranks[other] < rank:
                    found = other
                    break
    return found, tail


@inlined
def _hang_path_from(layers: Layers, forests: Forests, lower: int, orphan: int) -> None:
    """The path by which the search went from `orphan` to `lower` joins the tree, all at the orphan's rank."""
    replica, rank = np.int64(lower), forests.ranks[orphan]
    while replica != orphan:
        link = forests.reached_by[replica]
        replica = np.int64(layers.ends[link, 0]) + layers.ends[link, 1] - replica  # the link's other end
        _set_parent(forests, replica, link, rank)


@inlined
def _cut_off_in_other_layer(layers: Layers, forests: Forests, size: int) -> None:
    """Cut the other layer's links that leave the piece in the queue. A node's replicas differ in their last bit."""
    for index in range(size):
        twin = forests.queue[index] ^ 1
        if forests.degrees[twin]:
            for entry in range(layers.starts[twin], layers.starts[twin + 1]):
                if forests.last_search[layers.targets[entry] ^ 1] != forests.counts[SEARCHES]:
                    _cut(layers, forests, layers.links[entry])


@inlined
def _span_piece(layers: Layers, forests: Forests, size: int) -> None:
    """Give the piece in the queue a tree of its own, from a random root, ranked in the order of a search."""
    _, place = random_below(size, forests.counts[SEARCHES])
    root = forests.queue[place]
    if place > 0:
        _search(layers, forests, root, 0)  # no rank is below 0
    forests.reached_by[root] = ROOT
    for rank in range(size):
        replica = forests.queue[rank]
        _set_parent(forests, replica, forests.reached_by[replica], rank)
