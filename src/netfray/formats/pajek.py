"""Pajek. NetworkX misreads *Arcslist and files that mix arcs with edges, and needs a line for each vertex."""

from dataclasses import dataclass, field
from itertools import pairwise, takewhile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from netfray.errors import InputError
from netfray.formats.cells import NUMBER, as_floats, attribute_table, typed_column
from netfray.formats.foreign import other_content
from netfray.formats.listing import Listing, counted_labels, places_of
from netfray.formats.memory import require_named_nodes, require_table
from netfray.formats.rows import Rows
from netfray.formats.sources import Source
from netfray.formats.values import with_guessed_types
from netfray.networks.spellings import matches

LINK_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
# These sections give each node a value, and repeat *Vertices to do so.
ANNOTATIONS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
DEFAULT_WEIGHT = 1
SHAPES = ("ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman")


@dataclass
class _Vertices:
    ids: pa.Array
    names: list[str | None]
    attributes: pd.DataFrame
    first_mode: int  # how many of the nodes are of the first mode, or 0 if there is only one


@dataclass
class _Links:
    edges: np.ndarray
    are_arcs: bool
    attributes: pd.DataFrame = field(default_factory=pd.DataFrame)


def read_pajek(source: Source) -> Listing:
    rows = Rows.split(source.text)
    rows = rows[~rows.marked]
    headings = [*np.flatnonzero(matches(rows.column(0), r"^\*[A-Za-z]")), len(rows)]
    if len(headings) == 1:
        raise other_content("a Pajek file starts with *Vertices")
    if headings[0] > 0:
        raise rows.fault(0, "comes before *Vertices; start a comment with %")
    vertices, annotation, graph_attributes = None, None, {}
    links = [_Links(np.empty((0, 2), int), False)]
    for start, end in pairwise(headings):
        section, (keyword, *words) = rows[start:end], rows.row(start)
        keyword = keyword.lower()
        if keyword == "*network":
            graph_attributes["name"] = " ".join(words)
        elif keyword in ANNOTATIONS:
            annotation = " ".join(words) or keyword[1:]
            continue
        elif keyword == "*vertices" and annotation is not None:
            if vertices is not None and len(section) - 1 == len(vertices.ids):
                vertices.attributes[annotation] = typed_column(section[1:].column(0))
        elif keyword == "*vertices" and vertices is None:
            vertices = _vertices(section, words, source.stored_bytes)
        elif keyword in LINK_SECTIONS and vertices is not None:
            links.append(_links(section, keyword, words, vertices))
        else:
            raise section.fault(0, "cannot stand here: a file holds one *Vertices, and then its edges")
        annotation = None
    if vertices is None:
        raise InputError("the file has no *Vertices")

    edges = np.concatenate([part.edges for part in links])
    listing = Listing.of_nodes(vertices.ids, edges, vertices.names, vertices.attributes)
    tables = [part.attributes.reindex(range(len(part.edges))) for part in links if len(part.edges)]
    if tables:
        listing.edge_attributes = pd.concat(tables, ignore_index=True).fillna({"weight": DEFAULT_WEIGHT})
    listing.graph_attributes = graph_attributes
    return listing.declare(np.repeat([part.are_arcs for part in links], [len(part.edges) for part in links]))


def _vertices(section: Rows, words: list[str], stored_bytes: int) -> _Vertices:
    """A file may list only some of its vertices if its ids are the numbers from 1."""
    counts = [int(word) for word in takewhile(str.isdecimal, words)]
    if not counts:
        raise section.fault(0, "lacks the number of vertices")
    count, body = counts[0], section[1:]
    first_mode = counts[1] if len(counts) > 1 else 0
    ids, names = body.column(0), body.column(1)
    body.refuse(pc.index_in(ids, ids).to_numpy() != np.arange(len(ids)), "declares its vertex again")
    attributes = pd.DataFrame({"label": pc.if_else(pc.equal(names, ""), None, names).to_pandas()})
    attributes = attributes.join(_parameters(body, ["x", "y", "z"]), rsuffix=".1")
    if len(ids) != count:
        require_named_nodes(count, stored_bytes)
        require_table(count, len(attributes.columns), body.widths.sum())
        listed, ids = ids, pa.array(counted_labels(count, 1), pa.string())
        if not pc.all(pc.is_in(listed, ids), min_count=0).as_py():
            raise section.fault(0, f"is followed by {len(listed):,} vertices")
        row_of_node = pc.index_in(ids, listed)
        names, attributes = names.take(row_of_node), attributes.reindex(row_of_node.fill_null(-1).to_numpy())
    attributes = attributes.reset_index(drop=True).dropna(axis=1, how="all")
    if first_mode:
        attributes["side"] = np.where(np.arange(count) < first_mode, "row", "column").astype(object)
    return _Vertices(ids, names.to_pylist(), attributes, first_mode)


def _parameters(rows: Rows, leading: list[str]) -> pd.DataFrame:
    """What follows the first two cells: the numbers called `leading`, perhaps a shape, and pairs of name and value."""
    table = pd.DataFrame(index=pd.RangeIndex(len(rows)))
    first_pair, is_number = np.full(len(rows), 2), np.ones(len(rows), bool)
    for place, name in enumerate(leading, 2):
        cells = rows.column(place)
        is_number &= matches(cells, NUMBER)
        if is_number.any():
            table[name] = as_floats(pc.if_else(is_number, cells, None))
            first_pair += is_number
    has_pairs = np.flatnonzero(rows.widths > first_pair)
    if not len(has_pairs):
        return table
    pairs = attribute_table(_pairs(rows.row(row)[first_pair[row] :]) for row in has_pairs.tolist())
    require_table(len(rows), len(pairs.columns), rows.widths.sum())
    return table.join(with_guessed_types(pairs).set_axis(has_pairs), rsuffix=".1")  # type: ignore[union-attr]


def _pairs(cells: list[str]) -> dict:
    """Times in square brackets, as in [1-5,7], end the line."""
    words = list(takewhile(lambda cell: not cell.startswith("["), cells))
    pairs = {"time": " ".join(cells[len(words) :])} if len(words) < len(cells) else {}
    if words and (words[0].lower() in SHAPES or len(words) % 2):
        pairs["shape"] = words.pop(0)
    return pairs | dict(zip(words[::2], words[1::2], strict=False))


def _links(section: Rows, keyword: str, words: list[str], vertices: _Vertices) -> _Links:
    """A heading such as `*Arcs :2 "rail"` names the relation of its links."""
    if keyword == "*matrix":
        links = _matrix(section, len(vertices.ids), vertices.first_mode)
    else:
        links = _listed_links(section[1:], keyword, vertices.ids)
    if words and words[0].startswith(":"):
        relation = words[-1].removeprefix(":")
        links.attributes = links.attributes.reindex(range(len(links.edges))).assign(relation=relation)
    return links


def _matrix(section: Rows, nodes: int, first_mode: int) -> _Links:
    """In a two-mode network the rows are the first mode, and the columns the second."""
    cells, owners, _ = section[1:].after(0)
    section[1:].refuse(~matches(cells, NUMBER), "holds a matrix entry that is no number", owners)
    shape = first_mode or nodes, nodes - first_mode
    if len(cells) != shape[0] * shape[1]:
        raise section.fault(0, f"is followed by {len(cells):,} entries, not {shape[0]} x {shape[1]}")
    values = as_floats(cells).reshape(shape)
    edges = np.argwhere(values) + np.array([0, first_mode])
    return _Links(edges, not first_mode, pd.DataFrame({"weight": values[values != 0]}))


def _listed_links(body: Rows, keyword: str, ids: pa.Array) -> _Links:
    if keyword.endswith("list"):
        heads, owners, _ = body.after(1)
        attributes = pd.DataFrame()
    else:
        body.refuse(body.widths < 2, "is cut short: an edge needs both of its ends")
        heads, owners = body.column(1), np.arange(len(body))
        attributes = _parameters(body, ["weight"])
    edges = np.column_stack([places_of(ends, ids) for ends in (body.column(0).take(owners), heads)])
    body.refuse((edges < 0).any(axis=1), "names a vertex that is not declared", owners)
    return _Links(edges, keyword.startswith("*arcs"), attributes)
