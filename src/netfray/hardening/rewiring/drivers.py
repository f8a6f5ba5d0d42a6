"""A quick estimate of the driver nodes, by leaf removal (Karp and Sipser, 1981).

Some maximum matching pairs a leaf with its only neighbour, so both can go. That also keeps the multiplicity of the
eigenvalue 0, which counts the driver nodes of most sparse undirected networks. The core that is left when there are no
more leaves is taken to be matched as fully as its size allows, as it is in a random network. Self-loops are ignored.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import borrowing_kernel, inlined
from netfray.networks.network import Network

MOST_PASSES = 30  # a long path loses only two leaves in a pass, and what is left of it then counts as core
MATCHED = 0


class Leaves(NamedTuple):
    """Scratch space. The head of an arc is a second copy of its node, `head_offset` further on."""

    head_offset: int
    edges: np.ndarray
    degrees: np.ndarray

    @classmethod
    def of(cls, net: Network) -> "Leaves":
        head_offset = net.num_nodes if net.directed else 0
        edges = np.empty((net.num_links + 1, 2), np.uint32)
        return cls(head_offset, edges, np.empty(net.num_nodes + head_offset, np.int32))


@borrowing_kernel
def estimated_drivers(leaves: Leaves, losses: np.ndarray, state: int, nodes_left: int) -> int:
    """After `state` removals. `losses` has a row for each edge: its tail, its head and the step that loses it."""
    edges, degrees = leaves.edges, leaves.degrees
    left = 0
    for loss in range(len(losses)):
        edges[left, 0], edges[left, 1] = losses[loss, 0], losses[loss, 1] + leaves.head_offset
        left += losses[loss, 2] >= state
    degrees[:] = 0
    for edge in range(left):
        degrees[edges[edge, 0]] += 1
        degrees[edges[edge, 1]] += 1

    matched = 0
    for _ in range(MOST_PASSES):
        before = left
        left, newly_matched = _remove_leaves(leaves, left)
        matched += newly_matched
        if left == before:
            break

    core_tails = core_heads = 0
    for copy in range(leaves.head_offset):
        core_tails += degrees[copy] > 0
    for copy in range(leaves.head_offset, len(degrees)):
        core_heads += degrees[copy] > 0
    if leaves.head_offset:
        return max(1, nodes_left - matched - min(core_tails, core_heads))
    return max(1, nodes_left - 2 * matched - core_heads)


@inlined
def _remove_leaves(leaves: Leaves, left: int) -> tuple[int, int]:
    """One pass over the edges that are left. Returns how many stay, and how many were matched.

    An unmatched node's degree counts its listed edges, and so is above MATCHED for as long as it has any.
    """
    edges, degrees = leaves.edges, leaves.degrees
    kept = matched = 0
    for edge in range(left):
        tail, head = edges[edge, 0], edges[edge, 1]
        lowest = min(degrees[tail], degrees[head])
        if lowest <= MATCHED:
            degrees[tail] -= 1
            degrees[head] -= 1
        elif lowest == 1:
            degrees[tail] = degrees[head] = MATCHED
            matched += 1
        else:
            edges[kept, 0], edges[kept, 1] = tail, head
            kept += 1
    return kept, matched
