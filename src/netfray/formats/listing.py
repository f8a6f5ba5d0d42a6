"""What every reader returns, and how it becomes a Network."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from netfray.compute import in_parallel
from netfray.errors import InputError
from netfray.formats.memory import require_numbered_nodes
from netfray.formats.ranks import rank_integers
from netfray.networks.network import Network
from netfray.networks.records import Grouping, Records, attributes_by_link, pair_keys
from netfray.networks.roles import Roles
from netfray.networks.spellings import matches, places_among, respelled

# 0, 1... or n0, n1..., and yEd's n0::n1 for a node in a group.
COUNTING_ID = r"^(n|-)?(0|[1-9]\d*)(::n\d+)*$"
MOST_DIGITS = 18  # every number of this length fits in 64 bits


@dataclass
class Listing:
    """A network as a file lists it. Nodes are in the order of their labels, never of the file's lines."""

    labels: np.ndarray
    edges: np.ndarray
    directed: bool | None = None  # None if the file does not say
    why: str = "the file says so"
    # The edges that stand for both directions if the network is read as directed: all, none, or a flag for each.
    mutual: np.ndarray | bool = False
    remarks: list[str] = field(default_factory=list)
    name: str | None = None  # within a collection
    ids: np.ndarray | None = None  # one for each row of `edges`
    edge_attributes: pd.DataFrame | None = None  # a row for each row of `edges`
    node_attributes: pd.DataFrame | None = None  # a row for each label
    graph_attributes: dict[str, Any] = field(default_factory=dict)
    roles: Roles = field(default_factory=Roles)  # those that the format defines

    @classmethod
    def of_labels(cls, tails: pa.Array, heads: pa.Array, *declared: pa.Array) -> Self:
        """Build a listing from the labels at the ends of each edge, and those of any further nodes."""
        labels, codes = encode(tails, heads, *declared)
        return cls(labels, codes[: 2 * len(tails)].reshape(2, -1).T)

    @classmethod
    def of_nodes(
        cls,
        ids: Sequence[str] | pa.Array,
        edges: Any,
        names: Sequence[str | None] = (),
        attributes: pd.DataFrame | None = None,
    ) -> Self:
        """Build a listing from the ids of the nodes, edges that index them, and a row of attributes for each id.

        Where the ids merely count and each node has a name of its own, the names are the labels, and the ids
        become the attribute `id`.
        """
        id_texts, remarks = pa.array(ids, pa.string()), []
        texts = _names_or_ids(names, id_texts)
        labels, codes = encode(texts)
        if len(labels) < len(texts) and not texts.equals(id_texts):
            texts, (labels, codes) = id_texts, encode(id_texts)
            remarks.append("nodes go by their ids, since names repeat")
        listing = cls(labels, codes[np.asarray(edges, np.int64).reshape(-1, 2)], remarks=remarks)
        attributes = _beside_labels(attributes, texts, id_texts)
        if attributes is not None:
            listing.node_attributes = _row_per_label(attributes, codes)
        return listing

    def keep_edges(self, rows: np.ndarray) -> None:
        """Keep these rows of `edges`, with their ids, attributes and directions."""
        self.edges = self.edges[rows]
        if isinstance(self.mutual, np.ndarray):
            self.mutual = self.mutual[rows]
        if self.ids is not None:
            self.ids = self.ids[rows]
        if self.edge_attributes is not None:
            self.edge_attributes = self.edge_attributes.iloc[rows].reset_index(drop=True)

    def keep_nodes(self, is_kept: np.ndarray) -> None:
        """Keep the flagged nodes, and the edges among them."""
        self.keep_edges(np.flatnonzero(is_kept[self.edges].all(axis=1)))
        self.edges = (np.cumsum(is_kept) - 1)[self.edges]
        self.labels = self.labels[is_kept]
        if self.node_attributes is not None:
            self.node_attributes = self.node_attributes[is_kept].reset_index(drop=True)

    def fold_mirrors(self) -> bool:
        """Return whether every edge is listed in both directions, and if so keep one row of each such pair.

        Both rows stay if they can differ in their ids or attributes, so that no value is lost.
        """
        forward, backward = pair_keys(self.edges, True), pair_keys(self.edges[:, ::-1], True)
        if not np.array_equal(np.sort(forward), np.sort(backward)):
            return False
        if self._are_alike(forward, backward):
            self.keep_edges(np.flatnonzero(self.edges[:, 0] <= self.edges[:, 1]))
            self.mutual = True
        return True

    def _are_alike(self, forward: np.ndarray, backward: np.ndarray) -> bool:
        """Whether each edge has the id and the attributes of its mirror image."""
        if self.ids is None and self.edge_attributes is None:
            return True
        rows, mirrors = np.argsort(forward, kind="stable"), np.argsort(backward, kind="stable")
        if self.ids is not None and not np.array_equal(self.ids[rows], self.ids[mirrors]):
            return False
        if self.edge_attributes is None:
            return True
        table = self.edge_attributes
        return table.iloc[rows].reset_index(drop=True).equals(table.iloc[mirrors].reset_index(drop=True))

    def declare(self, arcs: np.ndarray, default: bool | None = None) -> Self:
        """Take the direction from a flag per edge. Among arcs, an undirected edge runs both ways."""
        self.directed = bool(arcs.any()) if len(arcs) else default
        if arcs.any() and not arcs.all():
            self.mutual, self.why = ~arcs, "the file mixes arcs with edges, which run both ways"
        return self

    def network(self, directed: bool | None) -> Network:
        """Build the network, with the direction that was asked for or else the file's."""
        if not len(self.labels):
            raise InputError("the network is empty")
        if directed is None:
            directed = bool(self.directed)
        listing = self._with_mirrors() if directed and np.any(self.mutual) else self
        net = Network.from_edges(
            listing.edges,
            directed=directed,
            labels=self.labels,
            ids=listing.ids,
            edge_attributes=listing.edge_attributes,
            node_attributes=self.node_attributes,
            graph_attributes=self.graph_attributes,
        )
        return replace(net, roles=self.roles)

    def _with_mirrors(self) -> Self:
        """A copy in which each mutual edge is two arcs."""
        count = len(self.edges)
        mirrored = np.flatnonzero(self.mutual & (self.edges[:, 0] != self.edges[:, 1]))
        copy = replace(self, mutual=False)
        copy.keep_edges(np.concatenate([np.arange(count), mirrored]))
        copy.edges[count:] = self.edges[mirrored, ::-1]
        return copy


def _names_or_ids(names: Sequence[str | None], ids: pa.Array) -> pa.Array:
    """If the ids merely count, each node's name, or its id where it has none. Otherwise the ids."""
    if not any(names) or not (matches(ids, COUNTING_ID).all() or matches(respelled(ids), COUNTING_ID).all()):
        return ids
    trimmed = pc.utf8_trim_whitespace(pa.array(names, pa.string())).fill_null("")
    return pc.if_else(pc.equal(trimmed, ""), ids, trimmed)


def _beside_labels(attributes: pd.DataFrame | None, labels: pa.Array, ids: pa.Array) -> pd.DataFrame | None:
    """The attributes with the ids if those are not the labels, and without a `label` that only repeats them."""
    if attributes is not None and "label" in attributes and _holds_texts(attributes["label"], labels):
        attributes = attributes.drop(columns="label")
    if not labels.equals(ids):
        id_column = pd.DataFrame({"id": ids.to_numpy(zero_copy_only=False)})
        return id_column if attributes is None else pd.concat([attributes, id_column], axis=1)
    return attributes if attributes is not None and len(attributes.columns) else None


def _holds_texts(column: pd.Series, texts: pa.Array) -> bool:
    is_text = pd.api.types.infer_dtype(column, skipna=False) == "string"
    return is_text and texts.equals(pa.array(column, pa.string()))


def _row_per_label(attributes: pd.DataFrame, codes: np.ndarray) -> pd.DataFrame:
    """Sort the rows by label. Several rows of one label are merged as those of one link are."""
    first_rows = np.empty(codes.max(initial=-1) + 1, np.int64)
    first_rows[codes[::-1]] = np.arange(len(codes))[::-1]
    return attributes_by_link(Records(codes, None, attributes), Grouping(codes, first_rows))


def encode(*columns: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct labels, sorted (as numbers if all are plain ones), and the place of each text among them."""
    numbers = list(in_parallel(_plain_numbers, columns))
    are_numbers = all(column is not None for column in numbers)
    values = pa.chunked_array(numbers if are_numbers else columns)
    if not len(values):
        return np.empty(0, object), np.empty(0, np.int32)
    if are_numbers:
        distinct, codes = rank_integers([chunk.to_numpy() for chunk in values.chunks])
        return as_labels(distinct), codes
    encoded = values.dictionary_encode().chunks
    distinct, places = _sorted_distinct(encoded[-1].dictionary)
    parts = [chunk.indices.to_numpy() for chunk in encoded]
    return as_labels(distinct), np.concatenate(list(in_parallel(places.__getitem__, parts)))


def _sorted_distinct(values: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Sort and merge the spellings of one label: 2 and 2.0, or ö and o with a combining mark."""
    values = respelled(values)
    places = pc.rank(_sort_keys(values), tiebreaker="dense").to_numpy().astype(np.int32) - 1
    spelling_of_place = np.empty(places.max() + 1, np.int32)
    spelling_of_place[places] = np.arange(len(places))
    return values.take(spelling_of_place), places


def _sort_keys(texts: pa.Array) -> pa.Array:
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        return pa.array([normalize("NFC", text) for text in texts.to_pylist()])
    numbers = _plain_numbers(texts)
    return texts if numbers is None else numbers


def _plain_numbers(texts: pa.Array) -> pa.Array | None:
    """The texts as integers, if that loses nothing of how they were typed."""
    lengths = pc.binary_length(texts)
    if not pc.all(pc.ascii_is_decimal(texts), min_count=0).as_py() or (pc.max(lengths).as_py() or 0) > MOST_DIGITS:
        return None
    is_padded = pc.any(pc.and_(pc.starts_with(texts, "0"), pc.greater(lengths, 1))).as_py()
    return None if is_padded else texts.cast(pa.int64())


def as_labels(values: Any) -> np.ndarray:
    """Numbers or texts as an array of texts."""
    return pa.array(values).cast(pa.string()).to_numpy(zero_copy_only=False)


def counted_labels(nodes: int, first: int) -> np.ndarray:
    """The labels of nodes that the file only counts."""
    require_numbered_nodes(nodes)
    return as_labels(np.arange(first, first + nodes))


def places_of(names: pa.Array, ids: pa.Array) -> np.ndarray:
    """The index of the id that each name spells, or -1. Names are nearly always as typed, which is quickest."""
    places = pc.index_in(names, ids)
    if places.null_count:
        return places_among(names.to_pandas(), ids.to_numpy(zero_copy_only=False))
    return places.to_numpy()
