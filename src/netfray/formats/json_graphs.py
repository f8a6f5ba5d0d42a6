"""Networks in JSON: lists of pairs, the node-link form of NetworkX and D3, and Cytoscape's elements.

NetworkX invents a node when an edge names an unknown one, which misreads the files whose links give the places of
their nodes. It also fails on Cytoscape's own files, whose nodes have no `value`.
"""

import json
import math
import re
from collections.abc import Iterator
from itertools import filterfalse
from typing import Any, TypeGuard

import numpy as np

from netfray.errors import InputError
from netfray.formats.cells import attribute_table
from netfray.formats.declarations import Attributes, Declarations
from netfray.formats.foreign import foreign_json
from netfray.formats.listing import Listing, counted_labels
from netfray.formats.memory import require_collection
from netfray.formats.sources import Source

type Document = dict[str, Any]

NOT_BLANK = re.compile(r"\S")
PAIRS_EXAMPLE = '{"nodes": 3, "edges": [[0, 1], [1, 2]]}'
# The keys that are the network itself, and no attribute of it.
STRUCTURE = ("nodes", "edges", "links", "elements", "directed", "multigraph", "graph", "data")
END_KEYS = (("source", "target"), ("from", "to"))


def read_json(source: Source) -> list[Listing]:
    """A file holds one network, one on each line, or a list of them. Each of several goes by its number."""
    listings = []
    documents, unit = list(_documents(source.text)), "line"
    if len(documents) == 1 and _is_list_of_networks(documents[0][1]):
        documents, unit = list(enumerate(documents[0][1], 1)), "entry"
    nodes = sum(_announced_nodes(document) for _, document in documents)
    require_collection(len(documents), nodes, source.stored_bytes)
    for number, document in documents:
        try:
            listing, is_record = _listing(document)
        except InputError as error:
            if len(documents) == 1:
                raise
            raise InputError(f"{unit} {number}: {error}") from error
        if is_record or len(documents) > 1:
            listing.name = str(number)
        listings.append(listing)
    return listings


def _documents(text: str) -> Iterator[tuple[int, Any]]:
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while following := NOT_BLANK.search(text, end):
        line += text.count("\n", start, following.start())
        start = following.start()
        try:
            document, end = decoder.raw_decode(text, start)
        except ValueError as error:
            raise InputError(f"the JSON that starts on line {line} is damaged: {error}") from error
        yield line, document


def _announced_nodes(document: Any) -> int:
    """The number of nodes, if the document counts them and does not list them."""
    if not isinstance(document, dict):
        return 0
    count = next((value for key, value in document.items() if key.strip().lower() == "nodes"), None)
    return int(count) if isinstance(count, int | float) and 0 < count < math.inf else 0


def _is_list_of_networks(document: Any) -> bool:
    return bool(document) and _are_objects(document) and all(entry.keys() & {"edges", "links"} for entry in document)


def _listing(document: Any) -> tuple[Listing, bool]:
    """The network in a document, and whether it has the form of a record in JSON Lines."""
    if _are_objects(document) and document and all("data" in element for element in document):
        document = {"elements": document}
    if not isinstance(document, dict):
        raise foreign_json(document)
    parts = {key.strip().lower(): value for key, value in document.items()}
    directed = parts.get("directed")
    if directed not in (None, True, False):
        raise InputError("`directed` is neither true nor false")
    nodes, edges = parts.get("nodes"), parts.get("edges", parts.get("links"))
    is_record = False
    if isinstance(parts.get("elements"), dict | list):
        listing = _node_link(*_cytoscape_elements(parts["elements"]), parts)
    elif _are_objects(edges) and (_are_objects(nodes) or (nodes is None and edges)):
        listing = _node_link(nodes, edges, parts)
    elif isinstance(edges, list) and not any(isinstance(edge, dict) for edge in edges):
        listing, is_record = _pairs(nodes, edges), True
    else:
        raise foreign_json(document)
    listing.directed = None if directed is None else bool(directed)
    listing.graph_attributes = {key: value for key, value in document.items() if key.strip().lower() not in STRUCTURE}
    for key in ("graph", "data"):
        listing.graph_attributes |= _graph_attributes(key, parts.get(key, {}))
    return listing, is_record


def _graph_attributes(key: str, value: Any) -> dict[str, Any]:
    """They are an object or, in NetworkX's Cytoscape data, a list of names with their values."""
    if isinstance(value, list) and all(isinstance(pair, list) and len(pair) == 2 for pair in value):
        return {str(name): item for name, item in value}
    return value if isinstance(value, dict) else {key: value}


def _are_objects(entries: Any) -> TypeGuard[list[Document]]:
    return isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)


def _pairs(nodes: Any, edges: list) -> Listing:
    """`nodes` is a count, a list of labels, or None. An edge's third item is its weight, or all its attributes."""
    if not all(isinstance(edge, list) and len(edge) in (2, 3) for edge in edges):
        raise InputError(f"an edge is not a pair, as in {PAIRS_EXAMPLE}")
    if isinstance(nodes, float) and nodes.is_integer():
        nodes = int(nodes)
    if not isinstance(nodes, int | list | None) or (isinstance(nodes, int) and nodes < 0):
        raise InputError(f"`nodes` is neither a list of labels nor a count, as in {PAIRS_EXAMPLE}")
    ends = [end for edge in edges for end in edge[:2]]
    if not set(map(type, [*ends, *nodes] if isinstance(nodes, list) else ends)) <= {int, float, str}:
        raise InputError("a node is neither a number nor a text")
    if isinstance(nodes, int):
        listing = Listing(counted_labels(nodes, 0), _indices(ends, nodes))
    else:
        found = Declarations()
        for node in dict.fromkeys(map(str, ends)) if nodes is None else nodes:
            found.node(None, str(node), {})
        for tail, head, *_ in edges:
            found.edge(None, str(tail), str(head), {})
        listing = found.listing(None)
    if any(len(edge) > 2 for edge in edges):
        extras = (edge[2] if len(edge) > 2 else {} for edge in edges)
        listing.edge_attributes = attribute_table(
            extra if isinstance(extra, dict) else {"weight": extra} for extra in extras
        )
    return listing


def _indices(ends: list, nodes: int) -> np.ndarray:
    try:
        numbers = np.array(ends, float)
    except (ValueError, OverflowError):
        numbers = np.array([np.nan])
    if not ((numbers >= 0) & (numbers < nodes) & (numbers == np.floor(numbers))).all():
        raise InputError(f"an edge names a node outside 0..{nodes - 1}")
    return numbers.astype(np.int64).reshape(-1, 2)


def _cytoscape_elements(elements: Any) -> tuple[list[Document], list[Document]]:
    """Elements come as the two lists `nodes` and `edges`, or as one in which an edge is known by its ends."""
    groups = [elements.get("nodes", []), elements.get("edges", [])] if isinstance(elements, dict) else [elements]
    if not all(_are_objects(group) and all(isinstance(item.get("data"), dict) for item in group) for group in groups):
        raise foreign_json({"elements": elements})
    if len(groups) == 1:
        groups = [list(filterfalse(_is_edge, elements)), list(filter(_is_edge, elements))]
    nodes, edges = ([_with_position(element) for element in group] for group in groups)
    return nodes, edges


def _is_edge(element: Document) -> bool:
    return {"source", "target"} <= element["data"].keys()


def _with_position(element: Document) -> Document:
    position = element.get("position")
    return position | element["data"] if isinstance(position, dict) else element["data"]


def _node_link(nodes: list[Document] | None, edges: list[Document], parts: Document) -> Listing:
    """Without a list of nodes, they are those that the edges name. Each edge of a multigraph is a link of its own."""
    end_keys = next((keys for keys in END_KEYS if not edges or set(keys) <= edges[0].keys()), None)
    if end_keys is None:
        raise foreign_json(parts)
    ends = [[_id_of_end(edge.get(key)) for key in end_keys] for edge in edges]
    named = dict.fromkeys(_text(end) for pair in ends for end in pair)
    if nodes is None:
        nodes = [{"id": node} for node in named if node is not None]
    are_numbers = all(type(end) is int for pair in ends for end in pair)
    id_key, ids = _node_ids(nodes, are_numbers, set(named))
    # D3 and NetworkX 1 name the ends by their places in the list of nodes.
    are_places = are_numbers and all(0 <= end < len(ids) for pair in ends for end in pair)
    if are_places and named.keys().isdisjoint(ids):
        ends = [[ids[end] for end in pair] for pair in ends]

    found = Declarations()
    for node, entry in zip(ids, nodes, strict=True):
        attributes = _without(entry, id_key)
        found.node(None, node, attributes, attributes.get("name", attributes.get("label")))
    for row, ((tail, head), entry) in enumerate(zip(ends, edges, strict=True)):
        attributes = _without(entry, *end_keys)
        key = attributes.pop("key", attributes.get("id", row)) if parts.get("multigraph") else None
        found.edge(None, _text(tail), _text(head), attributes, link_id=_text(key))
    return found.listing(None)


def _node_ids(nodes: list[Document], ends_are_numbers: bool, ends: set) -> tuple[str | None, list[str | None]]:
    """The key that holds the ids, and the ids. Nodes that have none go by their places in the list."""
    for key in ("id", "key", "name"):
        if any(key in node for node in nodes):
            ids = [_text(node.get(key)) for node in nodes]
            is_only_a_name = key == "name" and ends_are_numbers and not ends <= set(ids)
            if not is_only_a_name:
                return key, ids
    return None, list(map(str, range(len(nodes))))


def _id_of_end(end: Any) -> Any:
    """After a simulation, D3 puts the whole node at the end of a link."""
    return end.get("id", end.get("index")) if isinstance(end, dict) else end


def _text(node: Any) -> str | None:
    """JSON has no tuples, so NetworkX writes the node (0, 1) as a list."""
    if node is None:
        return None
    return str(_as_tuples(node))


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def _without(entry: Document, *keys: str | None) -> Attributes:
    return {key: value for key, value in entry.items() if key not in keys}
