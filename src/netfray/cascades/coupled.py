"""Two networks that need each other (Buldyrev et al., Nature 464:1025, 2010)."""

import numpy as np

from netfray.cascades.losses import Left, Loss
from netfray.cascades.mechanism import Cascade, Settings
from netfray.errors import InputError, option
from netfray.networks.convert import as_network
from netfray.networks.labels import label_index
from netfray.networks.naming import Naming
from netfray.networks.network import Network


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
    ends = node_of[layer.edges]
    return Network.from_edges(ends[(ends >= 0).all(axis=1)], net.num_nodes)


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
    place_of_spelling = dict(zip(map(str, labels[free].tolist()), free, strict=True))
    places[places < 0] = [place_of_spelling.pop(str(label), -1) for label in other_labels[places < 0].tolist()]
    return places
