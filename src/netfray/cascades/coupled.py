"""Two networks that need each other (Buldyrev et al., Nature 464:1025, 2010)."""

import logging
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from netfray.cascades.coupled_forests import Forests, Layers, remove_in_turn, remove_links, remove_node, restore
from netfray.cascades.losses import Left, Loss
from netfray.cascades.mechanism import NEVER, Cascade, Settings, Timeline
from netfray.compute import kernel, stop_if_abandoned
from netfray.errors import InputError, counted, option
from netfray.networks.convert import as_network
from netfray.networks.labels import label_index
from netfray.networks.naming import Naming
from netfray.networks.network import Network
from netfray.networks.spellings import comparable

BATCH = 20_000  # removals in one call of a kernel, which then takes a fraction of a second
WORK_PER_CALL, WORK_PER_SIZE = 1e4, 2  # from 0.5 for each node and link after a few removals, to 15 after a collapse
ATTACK_WORK_PER_SIZE = 50  # measured on random layers, grids and protein networks


class Coupled(Cascade):
    """A group of nodes works only while it is connected in both layers, through its own members alone.

    What fails is each link of the network whose ends the second layer no longer connects within their component.
    Once none is left to fail, the network's components are the mutually connected components, so every measure
    applies to them as it is.

    The layers are matched by label, and directions are ignored. A node that only one layer has is unlinked in the
    other, so it joins no group and connects nothing.
    """

    takes = ("layer",)

    def __init__(self, naming: Naming, settings: Settings) -> None:
        super().__init__(naming, settings)
        if settings.layer is None:
            raise InputError(f"{option('cascade', 'coupled')} needs the second network as {option('layer')}")
        self.second_layer = _on_nodes_of(self.net, as_network(settings.layer))

    def next_failures(self, left: Left) -> Loss:
        is_within_component = _has_equal_ends(self.second_layer, left.components(self.net))
        group_of = Left(left.nodes, is_within_component).components(self.second_layer)
        return Loss(links=np.flatnonzero(left.links & ~_has_equal_ends(self.net, group_of)))

    @property
    def work(self) -> float:
        return WORK_PER_CALL + WORK_PER_SIZE * (self.net.num_nodes + len(self.layers.ends))

    @property
    def single_work(self) -> float:
        return WORK_PER_CALL

    @property
    def attack_work(self) -> float:
        return WORK_PER_CALL + ATTACK_WORK_PER_SIZE * (self.net.num_nodes + len(self.layers.ends))

    @cached_property
    def layers(self) -> Layers:
        return Layers.of(self.net.links, self.second_layer.edges, self.net.num_nodes)

    @cached_property
    def forests(self) -> Forests:
        """The intact layers. Removals are made in a copy."""
        return Forests.settled(self.layers)

    def settled(self, left: Left) -> Left:
        forests = self.forests.copy()
        remove_links(self.layers, forests, np.flatnonzero(~left.links))
        return Left(left.nodes, ~forests.is_cut[: self.net.num_links])

    def failures_after_each(self, of_edges: bool, items: np.ndarray) -> Iterator[Loss]:
        forests = self.forests.copy()
        for item in np.asarray(items, np.int64):
            yield Loss(links=np.sort(_failures_after(self.layers, forests, self.forests, item, of_edges)))

    def along(self, order: np.ndarray, of_edges: bool) -> Timeline:
        order = np.asarray(order, np.int64)
        node_steps = np.full(self.net.num_nodes, NEVER)
        if not of_edges:
            np.minimum.at(node_steps, order, np.arange(1, len(order) + 1))
        return Timeline(node_steps, self.link_steps(order, of_edges)[: self.net.num_links])

    def link_steps(self, order: np.ndarray, of_edges: bool) -> np.ndarray:
        """As `along`, for the links of both `layers`."""
        forests = self.forests.copy()
        link_steps = np.where(forests.is_cut, 0, NEVER)
        for first in range(0, len(order), BATCH):
            stop_if_abandoned()
            bounds = remove_in_turn(self.layers, forests, order[first : first + BATCH].astype(np.int64), of_edges)
            steps = first + np.arange(1, len(bounds))
            link_steps[forests.cuts[bounds[0] : bounds[-1]]] = steps.repeat(np.diff(bounds))
        return link_steps

    def degree_order(self, may_go: np.ndarray, seed: int) -> np.ndarray:
        """Degrees only fall, so the nodes of the highest degree can be tried in one random order."""
        layers = Layers.of(self.net.edges, self.second_layer.edges, self.net.num_nodes)  # parallel links count once
        forests, rng = Forests.settled(layers), np.random.default_rng(seed)
        degrees, is_waiting = forests.degrees[::2], may_go.copy()
        order = [np.empty(0, np.int64)]
        while len(waiting := np.flatnonzero(is_waiting)):
            stop_if_abandoned()
            highest = degrees[waiting].max()
            pool = rng.permutation(waiting[degrees[waiting] == highest])[:BATCH]
            order.append(pool[_remove_at_degree(layers, forests, pool, highest)])
            is_waiting[order[-1]] = False
        return np.concatenate(order)


@kernel
def _failures_after(layers: Layers, forests: Forests, intact: Forests, item: int, of_edges: bool) -> np.ndarray:
    """The first layer's links that fail after one removal. Leaves `forests` as it was."""
    cuts = forests.cuts[: remove_in_turn(layers, forests, np.full(1, item), of_edges)[1]]
    failures, count = np.empty(len(cuts), np.int64), 0
    for link in cuts:
        source, target = layers.ends[link, 0], layers.ends[link, 1]
        is_removed = link == item if of_edges else 2 * item in (source, target)
        if source % 2 == 0 and not is_removed:
            failures[count] = link
            count += 1
    restore(layers, forests, intact)
    return failures[:count]


@kernel
def _remove_at_degree(layers: Layers, forests: Forests, nodes: np.ndarray, degree: int) -> np.ndarray:
    """Remove each of the nodes that still has this degree when its turn comes. Returns a flag for those."""
    is_removed = np.zeros(len(nodes), np.bool_)
    for index, node in enumerate(nodes):
        if forests.degrees[2 * node] == degree:
            remove_node(layers, forests, node)
            is_removed[index] = True
    return is_removed


def _has_equal_ends(net: Network, values: np.ndarray) -> np.ndarray:
    return values[net.links[:, 0]] == values[net.links[:, 1]]


def _on_nodes_of(net: Network, layer: Network) -> Network:
    """The layer's edges between nodes that `net` has too, undirected and numbered as in `net`."""
    node_of = _matching_nodes(net.labels, layer.labels)
    if (node_of < 0).all():
        raise InputError(
            f"the two layers have no label in common: one has {net.describe_node(0)}, "
            f"and the other {layer.describe_node(0)}"
        )
    _remark_on_unmatched(net, layer, node_of)
    ends = node_of[layer.edges]
    return Network.from_edges(ends[(ends >= 0).all(axis=1)], net.num_nodes)


def _remark_on_unmatched(net: Network, layer: Network, node_of: np.ndarray) -> None:
    """That may be meant, or one file may count from 0 and the other from 1."""
    only_first, only_second = np.setdiff1d(np.arange(net.num_nodes), node_of), np.flatnonzero(node_of < 0)
    parts = [
        f"the {name} layer has {counted(len(nodes), 'node')} that the other lacks, like {owner.describe_node(nodes[0])}"
        for name, owner, nodes in [("first", net, only_first), ("second", layer, only_second)]
        if len(nodes)
    ]
    if parts:
        logging.getLogger("netfray").warning("; ".join([*parts, "such a node joins no group and connects nothing"]))


def _matching_nodes(labels: np.ndarray, other_labels: np.ndarray) -> np.ndarray:
    """The place of each of `other_labels` in `labels`, or -1.

    Labels without an equal are matched by their spelling, since one file's 7 may have been read as "7" in the other.
    """
    index, other_index = label_index(labels), label_index(other_labels)
    for names in (index, other_index):
        if not names.is_unique:
            repeated = names[names.duplicated()].tolist()[0]
            raise InputError(f"layers are matched by label, but several nodes have the label {repeated!r}")
    places = index.get_indexer(other_index)
    free = np.setdiff1d(np.arange(len(labels)), places)
    place_of_spelling = dict(zip(comparable(labels[free]).to_pylist(), free, strict=True))
    places[places < 0] = [place_of_spelling.pop(text, -1) for text in comparable(other_labels[places < 0]).to_pylist()]
    return places
