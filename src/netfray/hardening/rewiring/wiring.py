"""A network whose links can be swapped in place.

Each edge has two stubs, one at each of its ends. A stub stays at its node for good, and so every degree is kept. To
swap the stubs `first` and `second` is to exchange their partners: a-b and c-d become a-d and c-b, where `first` is at
a and `second` at c. The same swap again undoes it, and a swap of a stub with itself changes nothing.

A list of swaps is a (K, 4) array of such nodes a, b, c, d. In a directed network, a and c are the tails.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import Word, borrowing_kernel, inlined, kernel
from netfray.hardening.link_values import remeasured
from netfray.networks.editing import rebuilt
from netfray.networks.labels import places_in
from netfray.networks.network import Network
from netfray.networks.records import Records, pair_keys
from netfray.networks.sides import sides_of

TRY_WORK, REACHED_NODE_WORK = 20, 3  # in links visited; measured on generated networks
NO_STUB = -1
NO_SWAPS = np.empty((0, 4), np.int64)


class Wiring(NamedTuple):
    """Node v has the stubs from `starts[v]` up to `starts[v + 1]`. If it has arcs, the outgoing ones come first."""

    starts: np.ndarray
    owners: np.ndarray  # the node of each stub
    kinds: np.ndarray  # only stubs of one kind can be swapped; twice the side, plus 1 for the head of an arc
    is_pinned: np.ndarray
    # These change with a swap.
    partners: np.ndarray  # the stub at the other end
    neighbours: np.ndarray  # the node at the other end
    edge_of_stub: np.ndarray
    edges: np.ndarray  # (M, 2) nodes; at first `net.edges`
    # Scratch space for `stays_connected`.
    queue: np.ndarray
    reached_from: np.ndarray
    work: np.ndarray  # one number: what `try_swap` has cost on this copy, in links visited

    @classmethod
    def of(cls, net: Network, pinned: np.ndarray) -> "Wiring":
        """`pinned` is a mask over `net.links`. A pair with parallel links is pinned too."""
        ends = net.edges.ravel()
        is_head = np.tile([False, net.directed], net.num_edges)
        end_of_stub = np.lexsort((is_head, ends))
        owners, edge_of_stub = ends[end_of_stub].astype(np.uint32), end_of_stub // 2
        partners = places_in(end_of_stub)[end_of_stub ^ 1]

        sides = sides_of(net)
        kinds = is_head[end_of_stub].astype(np.int8)
        if sides is not None:
            kinds += 2 * sides[owners]
        is_pinned = np.bincount(net.edge_of_link, minlength=net.num_edges) > 1
        is_pinned[net.edge_of_link[pinned]] = True
        return cls(
            starts=np.concatenate([[0], net.degrees.cumsum()]).astype(np.uint32),
            owners=owners,
            kinds=kinds,
            is_pinned=is_pinned[edge_of_stub],
            partners=partners.astype(np.int64),
            neighbours=owners[partners],
            edge_of_stub=edge_of_stub,
            edges=net.edges.astype(np.uint32, order="C"),
            queue=np.empty(net.num_nodes, np.uint32),
            reached_from=np.zeros(net.num_nodes, np.int8),
            work=np.zeros(1),
        )

    def copy(self) -> "Wiring":
        return Wiring(*(array.copy() for array in self))._replace(work=np.zeros(1))

    def after(self, swaps: np.ndarray) -> "Wiring":
        """A copy with these legal swaps made."""
        wiring = self.copy()
        make_swaps(wiring, swaps)
        return wiring

    @property
    def heads(self) -> np.ndarray:
        """For each stub, whether it is the head of an arc."""
        return self.kinds % 2 == 1

    @property
    def arc_keys(self) -> np.ndarray:
        """The sorted `pair_keys` of the arcs. An edge without a direction stands for two."""
        return np.sort(pair_keys(np.column_stack([self.owners, self.neighbours])[~self.heads], directed=True))

    def has_edges_of(self, other: "Wiring") -> bool:
        return np.array_equal(self.arc_keys, other.arc_keys)

    @property
    def movable_stubs(self) -> np.ndarray:
        return np.flatnonzero(~self.is_pinned)


def network_of(net: Network, wiring: Wiring) -> Network:
    """The network from which the wiring was made, as it is now. A link that moved keeps its id and attributes."""
    link_of_row, ends = net.grouping.link_of_row, net.records.ends.copy()
    is_link = link_of_row < net.num_links
    ends[is_link] = wiring.edges[net.edge_of_link[link_of_row[is_link]]]
    return rebuilt(net, Records(ends, net.records.ids, remeasured(net, ends)), net.directed)


def links_by_row(net: Network, wiring: Wiring) -> np.ndarray:
    """For each row of `network_of(net, wiring).links`, the row of `net.links` that has moved there."""
    return np.argsort(pair_keys(wiring.edges, net.directed)[net.edge_of_link], kind="stable")


@inlined
def is_head(wiring: Wiring, stub: int) -> bool:
    return wiring.kinds[stub] % 2 == 1


@inlined
def tail_of(wiring: Wiring, stub: int) -> Word:
    """The stub itself, or its partner if it is the head of an arc."""
    return wiring.partners[stub] if is_head(wiring, stub) else np.int64(stub)


@inlined
def nodes_of(wiring: Wiring, first: int, second: int) -> tuple[Word, Word, Word, Word]:
    """The nodes a, b, c and d of a swap that is yet to be made."""
    owners, neighbours = wiring.owners, wiring.neighbours
    return np.int64(owners[first]), np.int64(neighbours[first]), np.int64(owners[second]), np.int64(neighbours[second])


@borrowing_kernel
def find_stub(wiring: Wiring, tail: int, head: int) -> Word:
    """The stub at `tail` of the edge to `head`, or NO_STUB. Searches the shorter of their two lists."""
    starts = wiring.starts
    if starts[tail + 1] - starts[tail] <= starts[head + 1] - starts[head]:
        for stub in range(starts[tail], starts[tail + 1]):
            if wiring.neighbours[stub] == head and not is_head(wiring, stub):
                return np.int64(stub)
    else:
        for stub in range(starts[head], starts[head + 1]):
            if wiring.neighbours[stub] == tail and not is_head(wiring, wiring.partners[stub]):
                return wiring.partners[stub]
    return NO_STUB


@inlined
def _can_link(wiring: Wiring, tail: int, head: int) -> bool:
    return tail != head and find_stub(wiring, tail, head) == NO_STUB


@borrowing_kernel
def can_swap(wiring: Wiring, first: int, second: int) -> bool:
    """Whether the swap keeps directions, sides and pinned links, and makes no self-loop or parallel edge.

    `first` must not be the head of an arc.
    """
    if first == second or wiring.kinds[first] != wiring.kinds[second]:
        return False
    if wiring.is_pinned[first] or wiring.is_pinned[second]:
        return False
    a, b, c, d = nodes_of(wiring, first, second)
    return _can_link(wiring, a, d) and _can_link(wiring, c, b)


@borrowing_kernel
def swap(wiring: Wiring, first: int, second: int) -> None:
    """Each of the two stubs keeps its row of `edges`."""
    first_partner, second_partner = wiring.partners[first], wiring.partners[second]
    _link(wiring, first, second_partner)
    _link(wiring, second, first_partner)


@inlined
def _link(wiring: Wiring, stub: int, partner: int) -> None:
    node, neighbour, edge = wiring.owners[stub], wiring.owners[partner], wiring.edge_of_stub[stub]
    wiring.partners[stub], wiring.partners[partner] = partner, stub
    wiring.neighbours[stub], wiring.neighbours[partner] = neighbour, node
    wiring.edge_of_stub[partner] = edge
    wiring.edges[edge, 1 if wiring.edges[edge, 0] == node else 0] = neighbour


@borrowing_kernel
def stays_connected(wiring: Wiring, first: int, second: int) -> bool:
    """Whether the swap that was just made has split no component, which is so if a path joins the two new edges.

    A breadth-first search runs from both at once, until they meet or one of them has nowhere left to go.
    """
    queue, reached_from = wiring.queue, wiring.reached_from
    queue[0], queue[1] = wiring.owners[first], wiring.owners[second]
    reached_from[queue[0]], reached_from[queue[1]] = 1, -1
    # Of the nodes that wait in the queue, `balance` more were reached from the first edge than from the second.
    head, tail, balance, have_met = 0, 2, 0, False
    while abs(balance) < tail - head and not have_met:
        node = queue[head]
        origin = reached_from[node]
        head, balance = head + 1, balance - origin
        for stub in range(wiring.starts[node], wiring.starts[node + 1]):
            neighbour = wiring.neighbours[stub]
            if reached_from[neighbour] == 0:
                reached_from[neighbour], queue[tail] = origin, neighbour
                tail, balance = tail + 1, balance + origin
            elif reached_from[neighbour] != origin:
                have_met = True
                break
    for index in range(tail):
        reached_from[queue[index]] = 0
    wiring.work[0] += REACHED_NODE_WORK * tail
    return have_met


@borrowing_kernel
def try_swap(wiring: Wiring, first: int, second: int) -> bool:
    """Make the swap if it is legal and splits no component."""
    wiring.work[0] += TRY_WORK + len(wiring.owners) / len(wiring.queue)
    if not can_swap(wiring, first, second):
        return False
    swap(wiring, first, second)
    if stays_connected(wiring, first, second):
        return True
    swap(wiring, first, second)
    return False


@borrowing_kernel
def is_legal(wiring: Wiring, first: int, second: int) -> bool:
    """Whether `try_swap` would succeed."""
    if not try_swap(wiring, first, second):
        return False
    swap(wiring, first, second)
    return True


@kernel
def make_swaps(wiring: Wiring, swaps: np.ndarray) -> np.ndarray:
    """Make each swap of a list that is legal when its turn comes. Returns which ones were made."""
    is_made = np.zeros(len(swaps), np.bool_)
    for row in range(len(swaps)):
        first, second = stubs_of(wiring, swaps, row)
        is_made[row] = try_swap(wiring, first, second)
    return is_made


@borrowing_kernel
def stubs_of(wiring: Wiring, swaps: np.ndarray, row: int) -> tuple[int, int]:
    """The two stubs of a listed swap. If one of its edges is absent, they are a pair that can never be swapped."""
    first, second = find_stub(wiring, swaps[row, 0], swaps[row, 1]), find_stub(wiring, swaps[row, 2], swaps[row, 3])
    if first == NO_STUB or second == NO_STUB:
        return 0, 0
    return first, second


@inlined
def record_swap(wiring: Wiring, first: int, second: int, swaps: np.ndarray, row: int) -> None:
    """Write the swap that was just made into a list."""
    swaps[row, 0], swaps[row, 3], swaps[row, 2], swaps[row, 1] = nodes_of(wiring, first, second)
