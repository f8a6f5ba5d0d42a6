"""How much searching an attack by betweenness or closeness needs at most, estimated component by component.

The unit is a visit of one source to one node or edge. A removal makes only its own component search again, and the
pieces into which that falls are much cheaper. So what counts is how many removals a component may take to fall apart.
"""

import numpy as np

from netfray.networks.metrics.betweenness import pass_work
from netfray.networks.metrics.lengths import per_entry
from netfray.networks.network import Network


class _Components:
    """Each method gives a value for each weak component."""

    def __init__(self, net: Network) -> None:
        self.net = net
        self.members, self.bounds = net.components()
        self.nodes = np.diff(self.bounds)

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values[self.members], self.bounds[:-1], dtype=float)

    def plain_pass(self, most_sources: int) -> np.ndarray:
        """The work of searching from each node that has a link out, or from a sample of them."""
        sources = np.minimum(most_sources, self.sum(self.net.successors.degrees > 0))
        return sources * (self.nodes + self.sum(self.net.degrees) / 2)

    def nodes_to_break(self) -> np.ndarray:
        """A removal opens a cycle or, once there is none, cuts a tree about in half."""
        cycles = self.sum(self.net.neighbours.degrees) / 2 - self.nodes + 1
        return np.minimum(self.nodes, cycles + np.log2(self.nodes))

    def links_to_break(self) -> np.ndarray:
        """As for nodes, but halving a tree may take all the links of its largest hub."""
        degrees = np.bincount(self.net.links.ravel(), minlength=self.net.num_nodes)
        links, largest_hubs = self.sum(degrees) / 2, np.maximum.reduceat(degrees[self.members], self.bounds[:-1])
        return np.minimum(links, links - self.nodes + 1 + largest_hubs * np.log2(self.nodes))


def betweenness_work(net: Network, recalculations: int, sources: int | None, of_links: bool) -> float:
    """The work of an attack that recalculates at most so often, exactly or from that many sources."""
    components = _Components(net)
    if sources is None:
        per_pass = components.sum(pass_work(net.successors, net.directed, per_entry(net, net.lengths)))
    else:
        per_pass = components.plain_pass(sources)
    removals = components.links_to_break() if of_links else components.nodes_to_break()
    return float(np.minimum(removals, recalculations) @ per_pass)


def closeness_work(net: Network, recalculations: int) -> float:
    components = _Components(net)
    if net.directed:  # the closest node need not split anything: on a path, it is the last one
        removals = components.sum(np.bincount(net.successors.targets, minlength=net.num_nodes) > 0)
    else:
        removals = components.nodes_to_break()
    return float(np.minimum(removals, recalculations) @ components.plain_pass(net.num_nodes))
