"""The betweenness of the nodes or links that an attack has left."""

import numpy as np
from numpy.random import Generator

from netfray.attacks.rescoring import REMOVED, ResidualGraph
from netfray.networks.adjacency import Adjacency, arc_of_entry, select
from netfray.networks.metrics.betweenness import betweenness
from netfray.networks.metrics.lengths import ParallelLinks, per_entry
from netfray.networks.network import Network


class Betweenness(ResidualGraph):
    """Along directions and lengths. With `sources`, it is estimated from a sample of that many."""

    def __init__(self, net: Network, sources: int | None = None) -> None:
        super().__init__(net)
        self.sources, self.lengths = sources, per_entry(net, net.lengths)

    def rescore(self, removed: np.ndarray | None, rng: Generator | None) -> np.ndarray:
        members, _ = self._remove(removed)
        part, entries = self._among(self.net.successors, members)
        lengths = select(self.lengths, entries)
        rescored = members.astype(np.intp)  # NumPy is slow to index with any other type
        self.scores[rescored] = _betweenness(part, self.net.directed, lengths, self.sources, rng, of_links=False)
        return rescored


class EdgeBetweenness(ResidualGraph):
    """A score for each row of `net.links`. Parallel links share the paths of their edge; see `ParallelLinks`."""

    def __init__(self, net: Network, sources: int | None = None) -> None:
        super().__init__(net)
        self.sources, self.scores = sources, np.zeros(net.num_links)
        self.parallel_links = ParallelLinks(net) if net.has_parallel_links else None
        self.links_left = np.bincount(net.edge_of_link, minlength=net.num_edges)
        # Each edge is listed at both ends. The entries of a lost edge lead to one further node, which is never alive.
        self.alive = np.append(self.alive, False)
        both_ways = Adjacency.from_arcs(net.edges, net.num_nodes, both_ways=True)
        self.starts, self.neighbours, self.successors = both_ways.starts, both_ways.targets, both_ways.targets.copy()
        self.edge_of_entry = arc_of_entry(net.edges, net.num_nodes, both_ways=True).astype(np.int64)
        self.entries_of_edge = np.argsort(self.edge_of_entry).reshape(net.num_edges, 2)
        if net.directed:
            self.successors[self.neighbours == net.edges[self.edge_of_entry, 0]] = net.num_nodes

    def rescore(self, removed: np.ndarray | None, rng: Generator | None) -> np.ndarray:
        members, _ = self._remove(removed)
        part, entries = self._among(Adjacency(self.starts, self.successors), members)
        edges = self.edge_of_entry[entries]
        if self.parallel_links is not None:
            return self._rescore_parallel_links(self.parallel_links, part, edges, rng)
        flows = _betweenness(part, self.net.directed, select(self.net.lengths, edges), self.sources, rng, of_links=True)
        self.scores[edges] = 0
        np.add.at(self.scores, edges, flows)
        return edges

    def _rescore_parallel_links(
        self, parallel_links: ParallelLinks, part: Adjacency, edges: np.ndarray, rng: Generator | None
    ) -> np.ndarray:
        """Score the links of `part`, whose entries are these `edges`, and return them."""
        distinct_edges, places = np.unique(edges, return_inverse=True)
        links, own_links = parallel_links.of_edges(distinct_edges)
        survives = self.scores[links] != REMOVED
        lengths = select(own_links.edge_lengths(survives), places)
        flows = np.bincount(places, _betweenness(part, self.net.directed, lengths, self.sources, rng, of_links=True))
        self.scores[links] = np.where(survives, flows[own_links.edge_of_link] * own_links.shares(survives), REMOVED)
        return links

    def _remove(self, removed: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Remove these links. An edge is lost with its last link."""
        net = self.net
        if removed is None:
            return net.components()
        self.scores[removed] = REMOVED
        edges = net.edge_of_link[removed]
        np.subtract.at(self.links_left, edges, 1)
        lost_entries = self.entries_of_edge[edges[self.links_left[edges] == 0]]
        self.neighbours[lost_entries] = self.successors[lost_entries] = net.num_nodes
        if net.directed and self.sources is not None:  # each sample is drawn from the whole network
            return net.components()
        return self._components(Adjacency(self.starts, self.neighbours), net.links[removed].ravel().view(np.uint32))


def _betweenness(
    part: Adjacency,
    directed: bool,
    lengths: np.ndarray | None,
    sources: int | None,
    rng: Generator | None,
    of_links: bool,
) -> np.ndarray:
    """Exact betweenness, or its estimate from a sample of `sources` nodes."""
    if sources is None or rng is None or sources >= part.num_nodes:
        return betweenness(part, directed, None, of_links, lengths)
    sample = rng.choice(part.num_nodes, sources, replace=False)
    return betweenness(part, directed, sample, of_links, lengths) * (part.num_nodes / sources)
