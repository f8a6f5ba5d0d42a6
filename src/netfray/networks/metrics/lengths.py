"""A network's lengths and strengths in the forms that the searches need."""

from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from netfray.networks.adjacency import Adjacency, arc_of_entry, select
from netfray.networks.metrics.weighted_paths import LENGTH_TOLERANCE
from netfray.networks.network import Network
from netfray.networks.roles import link_values

# A search along lengths takes about this many times as long as one that counts steps, on random networks.
COST_OF_LENGTHS = 4


def relative_cost(net: Network) -> int:
    """The factor by which limits on the work of searches are lower for this network."""
    return 1 if net.lengths is None else COST_OF_LENGTHS


def edge_of_entry(net: Network) -> np.ndarray:
    """For each entry of `net.successors`, its row of `net.edges`."""
    return arc_of_entry(net.edges, net.num_nodes, both_ways=not net.directed)


def per_entry(net: Network, per_edge: np.ndarray | None) -> np.ndarray | None:
    """Values for the rows of `net.edges`, if there are any, as values for the entries of `net.successors`."""
    return None if per_edge is None else per_edge[edge_of_entry(net)]


class ParallelLinks:
    """How the surviving links of a pair of nodes act as one edge.

    With lengths, the edge is as long as its shortest link. With strengths, its length is the reciprocal of their sum.
    Each method takes `survives`, a flag for each row of `net.links`.
    """

    def __init__(self, net: Network) -> None:
        self.edge_of_link, self.num_edges = net.edge_of_link, net.num_edges
        self.lengths = self.strengths = None
        if not net.has_parallel_links:
            self.lengths = None if net.lengths is None else net.lengths[net.edge_of_link]
        elif net.roles.length is not None:
            self.lengths = link_values(net, "length")
        elif net.roles.strength is not None:
            self.strengths = link_values(net, "strength")

    @cached_property
    def _links_of_edge(self) -> Adjacency:
        edges_and_links = np.column_stack([self.edge_of_link, np.arange(len(self.edge_of_link))])
        return Adjacency.from_arcs(edges_and_links, self.num_edges)

    def of_edges(self, edges: np.ndarray) -> tuple[np.ndarray, Self]:
        """The links of some distinct edges, and a copy that has only these links and edges, in their order."""
        starts, all_links = self._links_of_edge
        counts = (starts[edges + 1] - starts[edges]).astype(np.int64)
        links = all_links[np.repeat(starts[edges + 1] - counts.cumsum(), counts) + np.arange(counts.sum())]
        part = copy(self)
        del part._links_of_edge
        part.edge_of_link, part.num_edges = np.repeat(np.arange(len(edges)), counts), len(edges)
        part.lengths, part.strengths = select(self.lengths, links), select(self.strengths, links)
        return links, part

    def edge_lengths(self, survives: np.ndarray) -> np.ndarray | None:
        """The length of each edge, which is infinite if no link of it survives. None if paths are counted in steps."""
        if self.lengths is not None:
            return self._shortest(self.lengths, survives)
        if self.strengths is not None:
            with np.errstate(divide="ignore"):
                return 1 / self._sum_per_edge(np.where(survives, self.strengths, 0))
        return None

    def shares(self, survives: np.ndarray) -> np.ndarray:
        """The part of its edge's paths that each link carries: by strength, or evenly among the shortest links."""
        if self.lengths is not None:
            shortest = self._shortest(self.lengths, survives)[self.edge_of_link]
            survives = survives & (self.lengths <= shortest * (1 + LENGTH_TOLERANCE))
        claims = np.where(survives, 1.0 if self.strengths is None else self.strengths, 0)
        totals = self._sum_per_edge(claims)[self.edge_of_link]
        return np.divide(claims, totals, out=np.zeros(len(claims)), where=survives)

    def least_length(self) -> float:
        """The least length above zero that an edge can have, whichever links fail; 1 if there is none."""
        lengths = self.lengths
        if lengths is None:
            lengths = self.edge_lengths(np.ones(len(self.edge_of_link), bool))
        if lengths is None or not lengths.any():
            return 1.0
        return float(lengths[lengths > 0].min())

    def _shortest(self, lengths: np.ndarray, survives: np.ndarray) -> np.ndarray:
        shortest = np.full(self.num_edges, np.inf)
        np.minimum.at(shortest, self.edge_of_link[survives], lengths[survives])
        return shortest

    def _sum_per_edge(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.edge_of_link, values, minlength=self.num_edges)
