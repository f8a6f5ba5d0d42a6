"""The Network type."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from netfray.errors import InputError, require_count
from netfray.networks.adjacency import Adjacency, components_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_NODES = 50_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """An unweighted network on the nodes 0..N-1. Build one with `from_edges`, `read` or `generate`.

    `edges` is (M, 2), sorted, with each edge once and, if undirected, its smaller end first.
    `loops` lists the nodes that have a self-loop. `labels` names the nodes.
    """

    edges: np.ndarray
    loops: np.ndarray
    labels: np.ndarray
    directed: bool
    duplicate_edges: int = 0

    @classmethod
    def from_edges(
        cls, edges: ArrayLike, nodes: int | None = None, directed: bool = False, labels: Any = None
    ) -> "Network":
        """`edges` is (M, 2) integers in 0..nodes-1. Repeats count once, and self-loops go to `loops`."""
        pairs = np.asarray(edges) if np.size(edges) else np.empty((0, 2), np.int64)
        if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
            raise InputError(f"edges must be (M, 2) integers, not {pairs.dtype} of shape {pairs.shape}")
        lowest, highest = (int(pairs.min()), int(pairs.max())) if len(pairs) else (0, -1)
        if nodes is None:
            nodes = highest + 1 if labels is None else len(labels)
        require_count("the number of nodes", nodes)
        require_room(nodes)
        if lowest < 0 or highest >= nodes:
            raise InputError(f"an edge names node {lowest if lowest < 0 else highest}, not in 0..{nodes - 1}")
        if labels is not None and len(labels) != nodes:
            raise InputError(f"{len(labels)} labels were given for {nodes} nodes")

        keys = pair_keys(pairs, directed)
        keys.sort()
        distinct = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=distinct[1:])
        keys = keys[distinct]
        tails, heads = (keys >> 32).astype(np.int32), keys.astype(np.int32)
        is_loop = tails == heads
        links, loops = np.column_stack([tails[~is_loop], heads[~is_loop]]), tails[is_loop]
        # Kernels trust these indices, and the adjacency lists are cached.
        links.flags.writeable = loops.flags.writeable = False
        if labels is None:
            labels = np.arange(nodes)
        elif not isinstance(labels, np.ndarray):
            labels = np.fromiter(labels, object, nodes)
        return cls(links, loops, labels, bool(directed), len(pairs) - len(keys))

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<Network: {self.num_nodes:,} nodes, {self.num_edges:,} edges, {kind}>"

    @property
    def num_nodes(self) -> int:
        return len(self.labels)

    @property
    def num_edges(self) -> int:
        return len(self.edges)

    @property
    def edges_and_loops(self) -> np.ndarray:
        return np.concatenate([self.edges, np.column_stack([self.loops, self.loops])])

    @cached_property
    def degrees(self) -> np.ndarray:
        """In-degree plus out-degree, without self-loops."""
        return np.bincount(self.edges.ravel(), minlength=self.num_nodes)

    @cached_property
    def successors(self) -> Adjacency:
        return Adjacency.from_arcs(self.edges, self.num_nodes, both_ways=not self.directed)

    @cached_property
    def neighbours(self) -> Adjacency:
        """Adjacent nodes, each once, whatever the direction."""
        return self.undirected().successors

    def undirected(self) -> "Network":
        if not self.directed:
            return self
        return Network.from_edges(self.edges_and_loops, labels=self.labels)

    def matrix(self) -> "csr_array":
        """The adjacency matrix, without self-loops."""
        from scipy.sparse import csr_array

        starts, targets = (array.astype(np.int32) for array in self.successors)
        return csr_array((np.ones(len(targets)), targets, starts), shape=(self.num_nodes,) * 2)

    def components(self) -> tuple[np.ndarray, np.ndarray]:
        """Weak components: component c is `members[bounds[c]:bounds[c + 1]]`."""
        everyone = np.arange(self.num_nodes, dtype=np.uint32)
        return components_of(*self.neighbours, np.ones(self.num_nodes, bool), everyone)

    def largest_component(self) -> "Network":
        """The largest weak component, with its labels."""
        members, bounds = self.components()
        largest = np.diff(bounds).argmax()
        kept = np.sort(members[bounds[largest] : bounds[largest + 1]])
        position = np.full(self.num_nodes, -1)
        position[kept] = np.arange(len(kept))
        pairs = position[self.edges_and_loops]
        return Network.from_edges(pairs[pairs[:, 0] >= 0], directed=self.directed, labels=self.labels[kept])


def pair_keys(pairs: np.ndarray, directed: bool) -> np.ndarray:
    """One integer per pair of nodes, which sorts as the pairs do and is equal for the same edge."""
    tails, heads = pairs.T
    if not directed:
        tails, heads = np.minimum(tails, heads), np.maximum(tails, heads)
    keys = tails.astype(np.int64) << 32
    keys |= heads.astype(np.uint32)
    return keys


def require_room(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise InputError(f"{nodes:,} nodes are more than the limit of {MAX_NODES:,}")
