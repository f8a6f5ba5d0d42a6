"""Eigenvalues that an attack makes frequent by cutting a network into equal pieces, as betweenness does to a ring."""

from typing import NamedTuple

import numpy as np

from netfray.attacks.control.eigenvalues import group_bounds, loop_flags
from netfray.attacks.control.undirected import Attack
from netfray.compute import kernel
from netfray.networks.union_find import find_root, merge_roots, singletons
from netfray.progress import counting

# A smaller piece has no eigenvalue that can lead 0 and -1, unless it has self-loops.
SMALLEST_PIECE = 4
# The spectrum of a piece of this size takes about 20 ms.
LARGEST_PIECE = 500
NONE = -1


class Pieces(NamedTuple):
    """The attack runs backward, and each edge that arrives makes a new piece: its component at that moment."""

    sizes: np.ndarray
    edge_counts: np.ndarray
    next_edges: np.ndarray  # the edge whose arrival ends the piece, or NONE


def from_equal_pieces(attack: Attack, largest: np.ndarray) -> np.ndarray:
    """The largest multiplicity among the small components, at each step at which it is likely to exceed `largest`.

    At such a step there are more pieces than `largest`, and more than half as many are of one size: pieces often
    share eigenvalues with their own halves. The other steps get 0.
    """
    net, steps = attack.net, len(largest)
    smallest = 2 if len(net.loops) else SMALLEST_PIECE
    if (attack.nodes_left // smallest <= largest).all():
        return np.zeros_like(largest)
    times = attack.steps_before_end(net.edges)
    by_time = np.argsort(times)
    edges, starts = net.edges.take(by_time, 0), times[by_time].astype(np.int64)
    pieces = Pieces(*_grow_pieces(edges, net.num_nodes))
    ends = np.where(pieces.next_edges == NONE, steps, starts[pieces.next_edges])

    is_small = (pieces.sizes <= LARGEST_PIECE) & (starts < ends)
    counted = np.flatnonzero(is_small & (pieces.sizes >= smallest))
    count = _most_of_one_kind(np.zeros_like(counted), starts[counted], ends[counted], steps)
    of_one_size = _most_of_one_kind(pieces.sizes[counted], starts[counted], ends[counted], steps)
    is_likely = (count > largest[::-1]) & (of_one_size >= 2) & (2 * of_one_size > largest[::-1])
    if not is_likely.any():
        return np.zeros_like(largest)

    likely_before = np.append(0, is_likely.cumsum())
    needed = np.flatnonzero(is_small & (likely_before[ends] > likely_before[starts]))
    eigenvalues = np.concatenate(_spectra(edges, loop_flags(net), pieces, needed))
    rising = np.argsort(eigenvalues)
    copies = np.diff(group_bounds(eigenvalues[rising]))
    kinds, owners = np.arange(len(copies)).repeat(copies), needed.repeat(pieces.sizes[needed])[rising]
    return (is_likely * _most_of_one_kind(kinds, starts[owners], ends[owners], steps))[::-1]


def _spectra(edges: np.ndarray, has_loop: np.ndarray, pieces: Pieces, needed: np.ndarray) -> list[np.ndarray]:
    places = _places(pieces.edge_counts, pieces.next_edges)
    laid_out, spectra = edges[np.argsort(places)], []
    for piece in counting(needed):
        own_edges = laid_out[places[piece] + 1 - pieces.edge_counts[piece] : places[piece] + 1]
        nodes, ends = np.unique(own_edges, return_inverse=True)
        matrix = np.diag(has_loop[nodes].astype(float))
        matrix[ends, ends[:, ::-1]] = 1
        spectra.append(np.linalg.eigvalsh(matrix))
    return spectra


def _most_of_one_kind(kinds: np.ndarray, starts: np.ndarray, ends: np.ndarray, num_times: int) -> np.ndarray:
    """At each time, the most items of one kind that have started and not yet ended."""
    times, changes = np.concatenate([ends, starts]), np.repeat([-1, 1], len(kinds))
    by_time = np.argsort(times, kind="stable")
    return _running_maximum(np.tile(kinds, 2)[by_time], changes[by_time], times[by_time], num_times)


@kernel
def _running_maximum(kinds: np.ndarray, changes: np.ndarray, times: np.ndarray, num_times: int) -> np.ndarray:
    """The highest count of any kind at each time, as the counts rise and fall by 1 at these sorted `times`."""
    counts, highest = np.zeros(kinds.max() + 1 if len(kinds) else 0, np.int64), np.empty(num_times, np.int64)
    # Entry c is the number of kinds whose count is at least c. It falls with c, and is positive up to `most`.
    kinds_reaching = np.zeros(len(kinds) + 2, np.int64)
    event = most = 0
    for time in range(num_times):
        while event < len(times) and times[event] == time:
            before = counts[kinds[event]]
            after = counts[kinds[event]] = before + changes[event]
            kinds_reaching[max(before, after)] += changes[event]
            event, most = event + 1, max(most, after)
        while most and not kinds_reaching[most]:
            most -= 1
        highest[time] = most
    return highest


@kernel
def _grow_pieces(edges: np.ndarray, nodes: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The fields of `Pieces`, for edges that arrive in this order."""
    parents, root_sizes, latest_edge = singletons(nodes), np.ones(nodes, np.int64), np.full(nodes, NONE)
    sizes, edge_counts = np.empty(len(edges), np.int64), np.ones(len(edges), np.int64)
    next_edges = np.full(len(edges), NONE)
    for edge in range(len(edges)):
        first, second = find_root(parents, edges[edge, 0]), find_root(parents, edges[edge, 1])
        for earlier in (latest_edge[first], latest_edge[second]):
            if earlier != NONE and next_edges[earlier] == NONE:
                next_edges[earlier] = edge
                edge_counts[edge] += edge_counts[earlier]
        root = first if first == second else merge_roots(parents, root_sizes, first, second)
        sizes[edge], latest_edge[root] = root_sizes[root], edge
    return sizes, edge_counts, next_edges


@kernel
def _places(edge_counts: np.ndarray, next_edges: np.ndarray) -> np.ndarray:
    """A place for each edge, such that the other edges of its piece come right before it."""
    places, first_free = np.empty(len(next_edges), np.int64), np.zeros(len(next_edges) + 1, np.int64)
    for edge in range(len(next_edges) - 1, -1, -1):
        host = next_edges[edge]  # NONE reaches the last entry, which serves the final pieces
        first_free[edge] = first_free[host]
        first_free[host] += edge_counts[edge]
        places[edge] = first_free[host] - 1
    return places
