"""Graphviz's DOT. graph-tool refuses `a -- {b c}` and HTML labels, and NetworkX needs Graphviz or pydot."""

import re
from dataclasses import dataclass, field
from itertools import pairwise, product

from netfray.formats.declarations import Attributes, Declarations
from netfray.formats.listing import Listing
from netfray.formats.memory import Tally
from netfray.formats.sources import Source
from netfray.formats.tokens import Tokens
from netfray.formats.values import with_guessed_types
from netfray.formats.views import apply_saved_view

TOKEN = re.compile(
    r"""(?:\s | //.* | \#.* | /\*(?s:.*?)\*/)*+     # blanks and comments
    ( "(?:[^"\\]|\\(?s:.))*+"                       # a quoted name
    | <(?:[^<>]|<[^<>]*>)*+>                        # an HTML label
    | -- | ->
    | -?[\w.\x80-\U0010ffff]+                       # a plain name or a number
    | .? )""",
    re.X,
)
NAME = re.compile(r'["<].|-?[\w.\x80-\U0010ffff]', re.S)


@dataclass
class _Scope:
    """The graph or a subgraph. One that is opened again by its name still has its nodes and its defaults."""

    parent: "_Scope | None" = None
    nodes: dict[str, None] = field(default_factory=dict)
    subgraphs: dict[str, "_Scope"] = field(default_factory=dict)
    own_defaults: dict[str, Attributes] = field(default_factory=lambda: {"graph": {}, "node": {}, "edge": {}})

    def defaults(self, kind: str) -> Attributes:
        inherited = {} if self.parent is None else self.parent.defaults(kind)
        return inherited | self.own_defaults[kind]

    def include(self, node: str) -> None:
        if node not in self.nodes:
            self.nodes[node] = None
            if self.parent is not None:
                self.parent.include(node)


class _Reader:
    def __init__(self, source: Source) -> None:
        self.tokens, self.found = Tokens(source.text, TOKEN), Declarations()
        self.tally = Tally(source.stored_bytes)
        self.is_strict = bool(self.tokens.skip("strict"))
        kind = self.tokens.skip("graph", "digraph")
        if not kind:
            raise self.tokens.unexpected()
        self.directed = kind == "digraph"
        # Each edge as its line, its ends and its attributes, under what tells it from the others.
        self.edges: dict[object, tuple[int, str, str, Attributes]] = {}

    def read_graph(self) -> Listing:
        graph = _Scope()
        if self.tokens.next != "{":
            graph.own_defaults["graph"]["name"] = self.name()
        self.block(graph)
        if self.tokens.next:
            raise self.tokens.unexpected()
        for line, tail, head, attributes in self.edges.values():
            arrow = attributes.get("dir") or ("forward" if self.directed else "none")
            if arrow == "back":
                tail, head = head, tail
            link_id = attributes.pop("key", None)
            self.found.edge(line, tail, head, attributes, link_id=link_id, is_arc=arrow in ("forward", "back"))
        self.found.graph_attributes = {str(name): value for name, value in graph.defaults("graph").items()}
        return self.found.listing(self.directed)

    def block(self, scope: _Scope) -> None:
        self.tokens.expect("{")
        while not self.tokens.skip("}"):
            self.statement(scope)
            self.tokens.skip(";")

    def statement(self, scope: _Scope) -> None:
        if kind := self.tokens.skip("graph", "node", "edge"):
            scope.own_defaults[kind] |= self.attributes()
            return
        line, groups = self.tokens.line, [self.group(scope)]
        while self.tokens.skip("->" if self.directed else "--"):
            groups.append(self.group(scope))
        attributes = self.attributes()
        if len(groups) == 1 and attributes:
            for node in groups[0]:
                self.found.nodes[node] |= attributes
        for tails, heads in pairwise(groups):
            # A few lines can join every node of one group to every node of another.
            self.tally.add(len(tails) * len(heads), len(scope.defaults("edge")) + len(attributes))
            for tail, head in product(tails, heads):
                self.add_edge(line, tail, head, scope, attributes)

    def add_edge(self, line: int, tail: str, head: str, scope: _Scope, attributes: Attributes) -> None:
        """In a strict graph, or with the same key, a second mention of an edge only changes its attributes."""
        identity: object = len(self.edges)
        if self.is_strict or "key" in attributes:
            ends = (tail, head) if self.directed else frozenset((tail, head))
            identity = ends if self.is_strict else (ends, attributes["key"])
        self.edges.setdefault(identity, (line, tail, head, scope.defaults("edge")))[-1].update(attributes)

    def group(self, scope: _Scope) -> dict[str, None]:
        """The nodes at one end of an edge. `name = value` sets an attribute of the graph, and has none."""
        if self.tokens.skip("subgraph") or self.tokens.next == "{":
            subgraph = _Scope(scope)
            if self.tokens.next != "{":
                subgraph = scope.subgraphs.setdefault(self.name(), subgraph)
            self.block(subgraph)
            return subgraph.nodes
        nodes: dict[str, None] = {}
        while not nodes or self.tokens.skip(","):
            line, name = self.tokens.line, self.name().strip()
            if self.tokens.skip("="):
                scope.own_defaults["graph"][name] = self.name()
                break
            while self.tokens.skip(":"):  # a port
                self.name()
            if name not in self.found.nodes:
                self.found.node(line, name, scope.defaults("node"))
                self.tally.add(1, len(self.found.nodes[name]))
            scope.include(name)
            nodes[name] = None
        return nodes

    def attributes(self) -> Attributes:
        attributes: Attributes = {}
        while self.tokens.skip("["):
            while not self.tokens.skip("]"):
                name = self.name()
                attributes[name] = self.name() if self.tokens.skip("=") else "true"
                self.tokens.skip(",", ";")
        return attributes

    def name(self) -> str:
        if not NAME.match(self.tokens.next):
            raise self.tokens.unexpected()
        text = self.tokens.take()
        if text[0] in '"<':
            text = text[1:-1].replace("\\\n", "").replace('\\"', '"')
        return text + self.name() if self.tokens.skip("+") else text


def read_dot(source: Source) -> Listing:
    listing = apply_saved_view(_Reader(source).read_graph())
    listing.node_attributes = with_guessed_types(listing.node_attributes)
    listing.edge_attributes = with_guessed_types(listing.edge_attributes)
    return listing
