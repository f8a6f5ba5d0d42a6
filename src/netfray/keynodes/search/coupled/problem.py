"""A problem about nodes whose components are the mutually connected ones."""

from typing import NamedTuple

import numpy as np

from netfray.cascades.coupled import Coupled
from netfray.cascades.mechanism import Settings
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.scheduling import reschedule
from netfray.networks.naming import Naming
from netfray.networks.network import Network


class CoupledProblem(NamedTuple):
    cascade: Coupled
    plain: Problem  # has the objective, the costs and the protected nodes

    def among(self, members: np.ndarray) -> "CoupledProblem":
        """The problem on these nodes alone, numbered in their order."""
        plain, layers = self.plain, []
        for layer in (self.cascade.net, self.cascade.second_layer):
            lists = layer.neighbours.among(members)
            layers.append(Network.from_edges(np.column_stack([lists.origins, lists.targets]), len(members)))
        costs, protected, sizes = plain.costs[members], plain.protected[members], plain.sizes[members]
        part = Problem(layers[0], plain.objective, costs, protected, sizes, free_cost=plain.free_cost)
        return CoupledProblem(Coupled(Naming(layers[0]), Settings(layer=layers[1])), part)

    def in_one_layer(self, edges: np.ndarray) -> Problem:
        """The same objective, costs and protected nodes on a network of these edges, without any cascade."""
        plain = self.plain
        net = Network.from_edges(edges, plain.net.num_nodes)
        return Problem(net, plain.objective, plain.costs, plain.protected, plain.sizes, free_cost=plain.free_cost)

    def in_layer(self, layer: int) -> Problem:
        """The problem in the first layer, 0, or the second, 1, with the links that hold in the intact pair."""
        replicas = self.cascade.layers.ends[~self.cascade.forests.is_cut]
        return self.in_one_layer(replicas[replicas[:, 0] % 2 == layer] // 2)

    def along(self, order: np.ndarray) -> Problem:
        """A problem in one layer whose components, along this order of all nodes, are the mutually connected ones.

        Its network links both ends of each link to the node whose removal cuts that link.
        """
        net = self.cascade.net
        steps = self.cascade.link_steps(order, of_edges=False)[: net.num_links]
        ends, causes = net.links[steps > 0], order[steps[steps > 0] - 1]
        return self.in_one_layer(np.column_stack([causes.repeat(2), ends.ravel()]))

    def score(self, order: np.ndarray) -> float:
        return self.along(order).score(order)

    def left(self, chosen: np.ndarray) -> tuple[float, float]:
        """The objective once these nodes are removed and, to break ties, the pairs."""
        one_layer = self.along(self.plain.completed(chosen))
        return one_layer.left(chosen), one_layer.left(chosen, "pairs")

    def rescheduled(self, order: np.ndarray) -> np.ndarray:
        """The best legal order that makes the same splits. A node that a cascade has left alone goes last."""
        order = self.plain.legal(order)
        return reschedule(self.along(order), order)
