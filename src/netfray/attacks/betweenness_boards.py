"""The betweenness of the nodes or links that an attack has left."""

import numpy as np
from numpy.random import Generator

from netfray.attacks.rescoring import REMOVED, ResidualGraph
from netfray.networks.adjacency import Adjacency, components_of, select
from netfray.networks.metrics.betweenness import betweenness
from netfray.networks.metrics.lengths import ParallelLinks, edge_of_entry, per_entry
from netfray.networks.network import Network


class Betweenness(ResidualGraph):
    """Along directions and lengths. With `sources`, it is estimated from a sample of that many."""

    def __init__(self, net: Network, sources: int | None = None) -> None:
        super().__init__(net)
        self.sources, self.lengths = sources, per_entry(net, net.lengths)

    def rescore(self, removed: np.ndarray | None, rng: Generator | None) -> None:
        members, _ = self._remove(removed)
        part, entries = self.net.successors.among_with_entries(members)
        lengths = select(self.lengths, entries)
        self.scores[members] = _betweenness(part, self.net.directed, lengths, self.sources, rng, of_links=False)


class EdgeBetweenness(ResidualGraph):
    """A score for each row of `net.links`. Parallel links share the paths of their edge; see `ParallelLinks`."""

    def __init__(self, net: Network, sources: int | None = None) -> None:
        super().__init__(net)
        self.sources, self.lengths = sources, net.lengths
        self.parallel_links = ParallelLinks(net) if net.has_parallel_links else None
        self.edge_scores, self.scores = np.zeros(net.num_edges), np.zeros(net.num_links)
        self.survives = np.ones(net.num_links, bool)
        # The entries of a lost edge are pointed at one further node, which is never alive.
        self.alive = np.append(self.alive, False)
        self.targets = net.successors.targets.copy()
        self.edge_of_entry = edge_of_entry(net).astype(np.int64)
        self.entries_of_edge = np.argsort(self.edge_of_entry).reshape(net.num_edges, 1 if net.directed else 2)

    def rescore(self, removed: np.ndarray | None, rng: Generator | None) -> None:
        members, _ = self._remove(removed)
        part, entries = Adjacency(self.net.successors.starts, self.targets).among_with_entries(members)
        edges = self.edge_of_entry[entries]
        lengths = select(self.lengths, edges)
        flows = _betweenness(part, self.net.directed, lengths, self.sources, rng, of_links=True)
        self.edge_scores[edges] = 0
        np.add.at(self.edge_scores, edges, flows)
        link_scores = self.edge_scores
        if self.parallel_links is not None:
            link_scores = self.edge_scores[self.net.edge_of_link] * self.parallel_links.shares(self.survives)
        self.scores = np.where(self.survives, link_scores, REMOVED)

    def _remove(self, removed: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Remove these links. An edge is lost with its last link."""
        net = self.net
        if removed is None:
            return net.components()
        self.survives[removed] = False
        lost_edges = net.edge_of_link[removed]
        if self.parallel_links is not None:
            self.lengths = self.parallel_links.edge_lengths(self.survives)
            lost_edges = np.setdiff1d(lost_edges, net.edge_of_link[self.survives])
        self.targets[self.entries_of_edge[lost_edges]] = net.num_nodes
        if net.directed:  # `targets` leads only forward, and so cannot give the weak components
            return net.components()
        ends = net.links[removed].ravel().view(np.uint32)
        return components_of(net.successors.starts, self.targets, self.alive, ends)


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
