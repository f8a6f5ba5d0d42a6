"""Gephi's GEXF. NetworkX refuses mixed directions, and invents a node when an edge names an unknown one."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from netfray.formats.declarations import Attributes, Declarations
from netfray.formats.listing import Listing
from netfray.formats.memory import Tally
from netfray.formats.sources import Source
from netfray.formats.values import number_or_text, parser_of, read_real
from netfray.formats.xml import Element, elements

# The XML attributes that are not kept as attributes of the node or edge.
STRUCTURAL = ("id", "source", "target", "type")


class _Columns:
    """The attributes that the file declares for its nodes, or for its edges."""

    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.declared: dict[str | None, tuple[str, Callable[[str], Any]]] = {}
        self.defaults: Attributes = {}

    def declare(self, element: Element) -> None:
        details = element.attributes
        name, parse = details.get("title", details.get("id", "")), parser_of(details.get("type"))
        self.declared[details.get("id")] = name, parse
        for default in element.find_all("default"):
            self.defaults[name] = parse(default.text)

    def attributes_of(self, element: Element) -> Attributes:
        """An attribute that changes over time becomes the list of its values."""
        attributes: Attributes = {name: text for name, text in element.attributes.items() if name not in STRUCTURAL}
        if "weight" in attributes:
            attributes["weight"] = read_real(attributes["weight"])
        values = defaultdict(list)
        for entry in element.find_all("attvalue"):
            key = entry.attributes.get("for", entry.attributes.get("id"))
            name, parse = self.declared.get(key, (str(key), str))
            values[name].append(parse(entry.attributes.get("value", "")))
        declared = {name: several[0] if len(several) == 1 else several for name, several in values.items()}
        if self.defaults:
            self.tally.add(1, len(self.defaults))
        return _appearance(element) | self.defaults | attributes | declared


def _appearance(element: Element) -> Attributes:
    """How Gephi draws a node or an edge: x, y, z, size, color and so on."""
    attributes: Attributes = {}
    for child in element.children:
        values: Attributes = {name: number_or_text(text) for name, text in child.attributes.items()}
        if child.tag == "position":
            attributes |= values
        elif child.tag == "color":
            attributes["color"] = values.get("hex") or tuple(values[part] for part in "rgba" if part in values)
        elif "value" in values:
            attributes[child.tag] = values["value"]
    return attributes


def read_gexf(source: Source) -> Listing:
    found, tally = Declarations(), Tally(source.stored_bytes)
    columns = defaultdict[str, _Columns](lambda: _Columns(tally))
    graph = None
    for element in elements(source, {"attribute", "node", "edge", "graph"}):
        details = element.attributes
        if graph is not None:
            raise element.fault("a second graph begins; keep one graph in each file")
        if element.tag == "attribute":
            columns[element.parent.attributes.get("class", "node")].declare(element)
        elif element.tag == "node":
            found.node(element.line, details.get("id"), columns["node"].attributes_of(element), details.get("label"))
        elif element.tag == "edge":
            tail, head, is_arc = details.get("source"), details.get("target"), _is_arc(details.get("type"))
            attributes = columns["edge"].attributes_of(element)
            found.edge(element.line, tail, head, attributes, link_id=details.get("id"), is_arc=is_arc)
        else:
            graph = element
    if graph is None:
        return found.listing(None)
    for meta in graph.parent.find_all("meta"):
        found.graph_attributes |= {child.tag: child.text for child in meta.children if child.text.strip()}
    if name := graph.attributes.get("name"):
        found.graph_attributes["name"] = name
    return found.listing(_is_arc(graph.attributes.get("defaultedgetype")))


def _is_arc(edge_type: str | None) -> bool | None:
    """The other types are undirected and mutual."""
    return edge_type.lower() == "directed" if edge_type else None
