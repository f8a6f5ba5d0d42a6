"""GraphML, with the conventions of NetworkX, graph-tool, OSMnx and yEd.

NetworkX refuses mixed directions, invents a node when an edge names an unknown one, applies no default values and
fails on graph-tool's types. graph-tool unpickles attributes.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from netfray.formats.declarations import Attributes, Declarations
from netfray.formats.listing import Listing
from netfray.formats.memory import Tally
from netfray.formats.portable import DESCRIPTION_KEY, parse_description, restored
from netfray.formats.sources import Source
from netfray.formats.values import flag, parser_of, read_real, with_guessed_types
from netfray.formats.views import apply_saved_view
from netfray.formats.xml import Element, elements
from netfray.networks.roles import Roles

NAME_ATTRIBUTES = ("name", "label")
YED_LABELS = {"node": "NodeLabel", "edge": "EdgeLabel"}


class Key(NamedTuple):
    """An attribute, as the file declares it."""

    name: str
    parse: Callable[[str], Any]


class _Reader:
    def __init__(self, stored_bytes: int) -> None:
        self.found, self.tally = Declarations(), Tally(stored_bytes)
        self.keys: dict[str | None, Key] = {}
        self.defaults: dict[str, Attributes] = {"graph": {}, "node": {}, "edge": {}}
        self.directed: bool | None = None
        self.graph: Element | None = None

    def add_key(self, element: Element) -> None:
        details = element.attributes
        key = Key(details.get("attr.name", details.get("id", "")), parser_of(details.get("attr.type")))
        self.keys[details.get("id")] = key
        for default in element.find_all("default"):
            for owner, defaults in self.defaults.items():
                if details.get("for", "all") in (owner, "all") and not default.children:
                    defaults[key.name] = key.parse(default.text)

    def add_node(self, element: Element) -> None:
        attributes = self.attributes_of(element)
        names = [value for name, value in attributes.items() if str(name).lower() in NAME_ATTRIBUTES]
        self.found.node(element.line, element.attributes.get("id"), attributes, names[-1] if names else None)

    def add_edge(self, element: Element) -> None:
        details, graph = element.attributes, element.parent
        is_arc = flag(details.get("directed"))
        if is_arc is None:
            is_arc = _has_arcs(graph)
        # Canonical ids are e0, e1 and so on, which the writer made up.
        link_id = None if graph.attributes.get("parse.edgeids") == "canonical" else details.get("id")
        tail, head = details.get("source"), details.get("target")
        self.found.edge(element.line, tail, head, self.attributes_of(element), link_id=link_id, is_arc=is_arc)

    def add_graph(self, element: Element) -> None:
        if self.graph is not None:
            raise element.fault("a second graph begins; keep one graph in each file")
        self.graph, self.directed = element, _has_arcs(element)
        self.found.graph_attributes = {str(name): value for name, value in self.attributes_of(element).items()}

    def attributes_of(self, element: Element) -> Attributes:
        attributes = self.defaults[element.tag].copy()
        if attributes:
            self.tally.add(1, len(attributes))
        for data in element.children:
            if data.tag != "data":
                continue
            if data.children:
                attributes = _yed_attributes(data, element.tag) | attributes
                continue
            key_id = data.attributes.get("key")
            key = self.keys.get(key_id) or Key(str(key_id), str)
            attributes[key.name] = key.parse(data.text)
        return attributes


def _has_arcs(graph: Element) -> bool | None:
    """The default direction of a graph. A nested graph that has none takes that of the graph around it."""
    while graph is not None:
        if default := graph.attributes.get("edgedefault"):
            return default.lower() == "directed"
        graph = graph.parent
    return None


def _yed_attributes(data: Element, owner: str) -> Attributes:
    """The label and the position that yEd keeps among its drawing instructions."""
    attributes: Attributes = {}
    labels = [label.text.strip() for label in data.find_all(YED_LABELS.get(owner, ""))]
    if any(labels):
        attributes["label"] = next(filter(None, labels))
    if geometry := next(data.find_all("Geometry"), None):
        attributes |= {name: read_real(value) for name, value in geometry.attributes.items()}
    return attributes


def read_graphml(source: Source) -> Listing:
    reader = _Reader(source.stored_bytes)
    for element in elements(source, {"key", "graph", "node", "edge", "hyperedge"}):
        match element.parent.tag, element.tag:
            case "graph", "edge":
                reader.add_edge(element)
            case "graph", "node":
                reader.add_node(element)
            case "graph", "hyperedge":
                raise element.fault("hyperedges are not read")
            case "graphml", "key":
                reader.add_key(element)
            case "graphml", "graph":
                reader.add_graph(element)
    if DESCRIPTION_KEY in reader.found.graph_attributes:
        description = parse_description(str(reader.found.graph_attributes.pop(DESCRIPTION_KEY)), source.path)
        return restored(apply_saved_view(reader.found.verbatim_listing(reader.directed)), description)
    listing = apply_saved_view(reader.found.listing(reader.directed))
    return _as_street_network(listing) if _is_from_osmnx(listing) else listing


def _is_from_osmnx(listing: Listing) -> bool:
    nodes = listing.node_attributes
    return "crs" in listing.graph_attributes and nodes is not None and {"x", "y"} <= set(nodes.columns)


def _as_street_network(listing: Listing) -> Listing:
    """OSMnx declares every attribute as a string, and keeps the position in x and y."""
    listing.node_attributes = with_guessed_types(listing.node_attributes)
    listing.edge_attributes = with_guessed_types(listing.edge_attributes)
    listing.roles = Roles(position=("x", "y"))
    return listing
