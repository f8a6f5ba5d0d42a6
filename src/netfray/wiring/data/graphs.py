"""A network whose nodes have features and classes."""

import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from netfray.errors import InputError
from netfray.formats.reading import read
from netfray.formats.sources import damaged_unless
from netfray.networks.network import Network
from netfray.networks.spellings import comparable, places_among
from netfray.wiring.data.arrays import Archive
from netfray.wiring.data.options import MAX_VALUES, Options
from netfray.wiring.data.reading import reading
from netfray.wiring.data.samples import stratified_order
from netfray.wiring.data.tables import Columns

TRAIN_SHARE, VALIDATION_SHARE = 0.1, 0.1  # as in the papers on poisoning
LEAST_NODES = 20  # so that two of them train and two validate


class NodeData(NamedTuple):
    net: Network
    features: np.ndarray  # (nodes, features)
    labels: np.ndarray  # each node's class, numbered from 0
    parts: list[np.ndarray]  # the nodes for training, validation and test, if the data set fixes them
    poisoned: dict[str, Network]  # further graphs on the same nodes

    def split(self, seed: int) -> list[np.ndarray]:
        """For each of training, validation and test, give each node's class, or -1 if it is not in that part."""
        nodes = len(self.labels)
        parts = self.parts
        if not parts:
            order = stratified_order(self.labels, np.random.default_rng(seed))
            ends = [math.ceil(TRAIN_SHARE * nodes), math.ceil((TRAIN_SHARE + VALIDATION_SHARE) * nodes)]
            parts = np.split(order, ends)
        return [np.where(np.isin(np.arange(nodes), part), self.labels, -1) for part in parts]


def read_graph(
    path: str | PathLike[str],
    *,
    target: str | None = None,
    drop: Sequence[str] = (),
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    network: str | None = None,
) -> NodeData:
    """Read an npz archive, a table of nodes with the option `network`, or `synthetic:graph`. See `Options`."""
    if path == "synthetic:graph":
        return _communities()
    chosen = Options(target, drop, delimiter, decimal, encoding, network=network)
    with reading(path) as file:
        data = _from_archive(Archive(file)) if file.suffix.lower() == ".npz" else _from_table(file, chosen)
        _check(data)
    _, labels = np.unique(data.labels, return_inverse=True)
    return data._replace(features=data.features.astype(np.float32), labels=labels)


def _check(data: NodeData) -> None:
    features, labels = data.features, data.labels
    if features.ndim != 2 or labels.shape != features.shape[:1] or not np.isfinite(features).all():
        raise InputError("expected a row of finite features and a label for each node")
    if len(labels) < LEAST_NODES or features.size == 0:
        raise InputError(f"expected {LEAST_NODES} or more nodes with features")
    if data.parts:
        named = np.concatenate(data.parts, axis=None)
        distinct_nodes = np.intersect1d(named, np.arange(len(labels)))
        if len(distinct_nodes) < len(named) or any(part.size == 0 for part in data.parts):
            raise InputError("idx_train, idx_val and idx_test must each name some nodes, and no node twice")


def _from_archive(archive: Archive) -> NodeData:
    features = _sparse_features(archive) if "x_data" in archive else archive["x"]
    net = Network.from_edges(archive["edges"], len(features))
    poisoned = {
        name.removeprefix("edges_"): Network.from_edges(edges, len(features))
        for name, edges in archive.items()
        if name.startswith("edges_")
    }
    parts = [archive["idx_train"], archive["idx_val"], archive["idx_test"]] if "idx_train" in archive else []
    return NodeData(net, features, archive["y"], parts, poisoned)


def _sparse_features(archive: Archive) -> np.ndarray:
    if archive["x_shape"].prod() > MAX_VALUES:
        raise InputError(f"the features hold more than the limit of {MAX_VALUES:,} values")
    with damaged_unless("an archive with features in CSR form"):
        matrix = csr_array((archive["x_data"], archive["x_indices"], archive["x_indptr"]), tuple(archive["x_shape"]))
        matrix.check_format()
        return matrix.toarray()


def _from_table(file: Path, options: Options) -> NodeData:
    """The table's first column holds the nodes' labels in the network, and its rows give the nodes their order."""
    if options.network is None:
        raise InputError("set `network` to the file that links these nodes")
    columns, net = Columns(file, options), read(options.network)
    names = columns.table.texts(columns.take("drop", "1")).to_pandas()
    columns.refuse(comparable(names).to_pandas().duplicated().to_numpy(), "repeats a node")
    row_of_node = places_among(net.labels, names.to_numpy())
    if row_of_node.min() < 0:
        missing = net.describe_node(int(row_of_node.argmin()))
        raise InputError(f"the first column lacks {missing} of the network")
    labels = columns.take_labels(options.target)
    features = columns.features().to_numpy()
    return NodeData(Network.from_edges(row_of_node[net.edges], len(names)), features, labels, [], {})


def _communities() -> NodeData:
    """Make up a citation network: most edges stay within a class, and each class favours some of the words."""
    classes, class_size, words, edges_per_node = 5, 160, 200, 2
    share_within_class, chance_of_favoured_word, chance_of_other_word = 0.75, 0.15, 0.05
    rng = np.random.default_rng(0)
    nodes = classes * class_size
    labels = np.arange(nodes) // class_size

    edges = edges_per_node * nodes
    tails = rng.integers(nodes, size=edges)
    heads_within = labels[tails] * class_size + rng.integers(class_size, size=edges)
    heads = np.where(rng.random(edges) < share_within_class, heads_within, rng.integers(nodes, size=edges))
    net = Network.from_edges(np.column_stack([tails, heads]), nodes)

    is_favoured = np.arange(words) % classes == labels[:, None]
    has_word = rng.random((nodes, words)) < np.where(is_favoured, chance_of_favoured_word, chance_of_other_word)
    return NodeData(net, has_word.astype(np.float32), labels, [], {})
