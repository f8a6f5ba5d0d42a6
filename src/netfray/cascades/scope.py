"""What an attack may remove, and how many steps its curves have."""

from typing import NamedTuple

import numpy as np

from netfray.attacks.orders import ATTACKS
from netfray.attacks.own_orders import read_own_order
from netfray.attacks.own_scores import are_scores
from netfray.cascades.mechanism import Cascade
from netfray.errors import InputError, choose, option
from netfray.networks.lookup import Edges, Nodes
from netfray.networks.naming import Naming
from netfray.networks.sides import named_sides


class Scope(NamedTuple):
    of_edges: bool
    may_go: np.ndarray  # a flag for each node, or each link
    own_order: np.ndarray | None  # the user's order, followed by all that it leaves out
    removals: int  # fewer than `items` if the user's order is partial

    @classmethod
    def of(
        cls, naming: Naming, by: object, edges: bool, among: Nodes | Edges | None, cascade: Cascade | None
    ) -> "Scope":
        """From the arguments of `simulate`."""
        is_own_order = not (isinstance(by, str) or callable(by)) and (edges or not are_scores(by, naming))
        of_edges = edges if is_own_order else _removes_links(by, edges)
        may_go = _within_reach(naming, among, cascade, of_edges)
        if not is_own_order:
            return cls(of_edges, may_go, None, int(np.count_nonzero(may_go)))
        order, removals = read_own_order(naming, by, of_edges)
        if may_go.all() or may_go[order[:removals]].all():
            return cls(of_edges, may_go, order, removals)
        if among is not None:
            raise InputError(f"the order removes something that {option('among')} does not name")
        # An order that goes beyond a cascade's usual targets is an attack on all nodes.
        return cls(of_edges, np.ones_like(may_go), order, removals)

    @property
    def items(self) -> int:
        return int(np.count_nonzero(self.may_go))

    @property
    def steps(self) -> int:
        """Of a whole attack. Once all nodes are removed, nothing is left to measure."""
        return self.items if not self.of_edges and self.may_go.all() else self.items + 1


def _removes_links(by: object, edges: bool) -> bool:
    of_edges = isinstance(by, str) and choose("attack", by, ATTACKS).of_edges
    if edges and not of_edges:
        raise InputError("this attack removes nodes; the attacks on edges are named edge_...")
    return of_edges


def _within_reach(naming: Naming, among: Nodes | Edges | None, cascade: Cascade | None, of_edges: bool) -> np.ndarray:
    count = naming.net.num_links if of_edges else naming.net.num_nodes
    if among is None:
        return np.ones(count, bool) if cascade is None or of_edges else cascade.targets
    chosen = naming.link_indices(among) if of_edges else _nodes_or_side(naming, among)
    if not len(chosen):
        raise InputError(f"{option('among')} names nothing to remove")
    return np.bincount(chosen, minlength=count) > 0


def _nodes_or_side(naming: Naming, among: Nodes) -> np.ndarray:
    if isinstance(among, str):
        sides = named_sides(naming.net)
        if among in sides or (sides and among not in naming.net.labels.tolist()):
            return np.flatnonzero(choose("side", among, sides))
    return naming.node_indices(among)
