"""Collecting the nodes and edges of a format that declares each of them in turn."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from netfray.errors import InputError
from netfray.formats.cells import attribute_table
from netfray.formats.listing import Listing, places_of
from netfray.networks.labels import label_array

type Attributes = dict[Hashable, Any]


class Declarations:
    """What a reader has found so far. Each entry has its line number for messages, or None in JSON."""

    def __init__(self) -> None:
        self.nodes: dict[str, Attributes] = {}
        self.names: list[str | None] = []
        self.ends: list[str] = []  # the tail and the head of each edge, in turn
        self.edge_attributes: list[Attributes | None] = []
        self.link_ids: list[str | None] = []
        self.arcs: list[bool | None] = []
        self.lines: list[int | None] = []
        self.graph_attributes: dict[str, Any] = {}

    def node(self, line: int | None, node: str | None, attributes: Attributes, name: Any = None) -> None:
        """Add a node. Its `name` may take the place of an id that merely counts."""
        if node is None or not node.strip():
            raise _fault(line, "a node has no id")
        if node in self.nodes:
            raise _fault(line, f"node {node!r} is declared twice")
        self.nodes[node] = attributes
        self.names.append(None if name is None else str(name))

    def edge(
        self,
        line: int | None,
        tail: str | None,
        head: str | None,
        attributes: Attributes,
        *,
        link_id: Any = None,
        is_arc: bool | None = None,
    ) -> None:
        """Add an edge. Without `link_id` an attribute `id` is its id, and without `is_arc` the graph decides."""
        if tail is None or head is None:
            raise _fault(line, "an edge lacks its source or target")
        if link_id is None:
            link_id = attributes.pop("id", None)
        self.ends += tail, head
        self.edge_attributes.append(attributes or None)
        self.link_ids.append(None if link_id is None or link_id == "" else str(link_id))
        self.arcs.append(is_arc)
        self.lines.append(line)

    def listing(self, directed: bool | None) -> Listing:
        """Build the listing. `directed` is what the file says of the whole graph."""
        ids = _trimmed(list(self.nodes))
        edges = self._edges(ids, _trimmed(self.ends))
        listing = Listing.of_nodes(ids, edges, self.names, _table(list(self.nodes.values())))
        return self._with_edge_details(listing, directed)

    def verbatim_listing(self, directed: bool | None) -> Listing:
        """Build a listing whose labels are the ids exactly as they were declared, and in that order."""
        edges = self._edges(pa.array(list(self.nodes), pa.string()), pa.array(self.ends, pa.string()))
        listing = Listing(label_array(self.nodes), edges, node_attributes=_table(list(self.nodes.values())))
        return self._with_edge_details(listing, directed)

    def _edges(self, ids: pa.Array, ends: pa.Array) -> np.ndarray:
        places = places_of(ends, ids)
        if (places < 0).any():
            unknown = int((places < 0).argmax())
            raise _fault(self.lines[unknown // 2], f"node {self.ends[unknown]!r} is not declared")
        return places.reshape(-1, 2)

    def _with_edge_details(self, listing: Listing, directed: bool | None) -> Listing:
        listing = replace(
            listing,
            directed=directed,
            ids=label_array(self.link_ids) if any(self.link_ids) else None,
            edge_attributes=_table(self.edge_attributes),
            graph_attributes=self.graph_attributes,
        )
        if any(is_arc is not None for is_arc in self.arcs):
            listing.declare(np.array([directed if is_arc is None else is_arc for is_arc in self.arcs], bool))
        return listing


def _table(rows: list) -> pd.DataFrame | None:
    return attribute_table(row or {} for row in rows) if any(rows) else None


def _trimmed(texts: list[str]) -> pa.Array:
    return pc.utf8_trim_whitespace(pa.array(texts, pa.string()))


def _fault(line: int | None, cause: str) -> InputError:
    return InputError(cause if line is None else f"line {line}: {cause}")
