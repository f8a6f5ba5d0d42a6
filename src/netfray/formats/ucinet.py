"""UCINET's DL language: a header of keywords, and after `data:` matrices, edge lists or node lists."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from netfray.errors import InputError
from netfray.formats.cells import NUMBER, as_floats
from netfray.formats.foreign import other_content
from netfray.formats.listing import Listing, counted_labels, places_of
from netfray.formats.matrices import matrix_listing
from netfray.formats.memory import require_collection, require_named_nodes
from netfray.formats.numbered import node_indices
from netfray.formats.rows import Rows
from netfray.formats.sources import Source
from netfray.networks.axes import with_prefix
from netfray.networks.network import require_room
from netfray.networks.spellings import matches

DATA = re.compile(r"\bdata\s*:", re.I)
LABEL_LIST = re.compile(r"\b(?:(row|col|column|matrix|level)\s+)?labels\s*:", re.I)
EMBEDDED = re.compile(r"\b(?:(row|col|column)\s+)?labels\s*=?\s*embedded\s*:?", re.I)
SETTING = re.compile(r"\b(n|nr|nc|nm)\s*[=\s]\s*(\d+)|\b(format|diagonal)\s*[=\s]\s*(\w+)", re.I)
WORD = re.compile(r'"([^"]*)"|([^\s,"]+)')
# Quoted labels are matched whole, so that their commas stay.
COMMA = re.compile(r'("[^"\n]*")|,')
ABBREVIATIONS = {
    "fm": "fullmatrix",
    "uh": "upperhalf",
    "lh": "lowerhalf",
    "edgelist": "edgelist1",
    "el1": "edgelist1",
    "el2": "edgelist2",
    "nodelist": "nodelist1",
    "nl1": "nodelist1",
    "nl2": "nodelist2",
}
MATRICES = ("fullmatrix", "upperhalf", "lowerhalf")
LISTS = ("edgelist1", "edgelist2", "nodelist1", "nodelist2")
SIDES = ("row", "col")


@dataclass
class Header:
    shape: tuple[int, int]
    layout: str
    matrices: int
    has_diagonal: bool
    is_two_mode: bool
    labels: dict[str, list[str]] = field(default_factory=dict)  # of "row", "col" and "matrix"
    embedded: set[str] = field(default_factory=set)  # the sides whose labels stand among the data

    @property
    def nodes(self) -> int:
        return sum(self.shape) if self.is_two_mode else self.shape[0]


def read_ucinet(source: Source) -> list[Listing]:
    """A file of several matrices is a collection, whose networks go by the matrices' labels or numbers."""
    data = DATA.search(source.text)
    if data is None:
        raise other_content("a DL file has its values after `data:`")
    header = _header(source.text[: data.start()])
    blank_lines = "\n" * source.text.count("\n", 0, data.end())
    rows = Rows.split(blank_lines + COMMA.sub(lambda match: match[1] or " ", source.text[data.end() :]), comments=False)
    listings = _matrices(rows, header, source) if header.layout in MATRICES else _lists(rows, header, source)
    if len(listings) > 1:
        names = header.labels.get("matrix", [])
        for number, listing in enumerate(listings):
            listing.name = names[number] if len(set(names)) == len(listings) else str(number + 1)
    return listings


def _header(text: str) -> Header:
    embedded = {side for match in EMBEDDED.finditer(text) for side in _sides(match[1])}
    settings = {(match[1] or match[3]).lower(): (match[2] or match[4]).lower() for match in SETTING.finditer(text)}
    _, *lists = LABEL_LIST.split(SETTING.sub(" ", EMBEDDED.sub(" ", text)))
    labels = {
        side: [quoted or plain for quoted, plain in WORD.findall(words)]
        for owner, words in zip(lists[::2], lists[1::2], strict=True)
        for side in _sides(owner)
    }
    layout = settings.get("format", "fullmatrix")
    layout = ABBREVIATIONS.get(layout, layout)
    if layout not in MATRICES + LISTS:
        raise InputError(f"DL's format {layout} is not read; export the data from UCINET as fullmatrix or edgelist1")
    height, width = (int(settings.get(side, settings.get("n", 0))) for side in ("nr", "nc"))
    if not height or not width:
        raise InputError("the header lacks the number of nodes, as in `dl n=5`")
    require_room(height + width)
    for side, count in zip(SIDES, (height, width), strict=True):
        if labels.get(side) and len(labels[side]) != count:
            raise InputError(f"the header announces {count:,} nodes, but has {len(labels[side]):,} labels")
    is_two_mode = height != width or layout.endswith("2")
    if is_two_mode and layout.endswith("half"):
        raise InputError(f"DL's format {layout} needs as many rows as columns")
    has_diagonal = settings.get("diagonal") not in ("absent", "no")
    return Header((height, width), layout, int(settings.get("nm", 1)), has_diagonal, is_two_mode, labels, embedded)


def _sides(owner: str | None) -> tuple[str, ...]:
    """What a list of labels is for. One that does not say is for both the rows and the columns."""
    if owner is None:
        return SIDES
    return ("matrix",) if owner.lower() in ("matrix", "level") else (owner.lower()[:3],)


def _matrices(rows: Rows, header: Header, source: Source) -> list[Listing]:
    """The values run on from line to line, so only their count tells where a row or a matrix ends."""
    cells, owners, _ = rows.after(0)
    height, width = header.shape
    if height * width > 2 * len(cells) + height:  # before the table of that size is made
        raise InputError(f"the data hold {len(cells):,} entries, which are too few for {height} x {width}")
    is_entry = _entries(header)
    is_given = is_entry[1:, 1:]
    size = int(is_entry.sum())
    if len(cells) != header.matrices * size:
        raise InputError(f"the data hold {len(cells):,} entries, and the header calls for {header.matrices * size:,}")

    require_collection(header.matrices, header.matrices * header.nodes, source.stored_bytes)
    listings, options = [], source.options._replace(two_mode=source.options.two_mode or header.is_two_mode)
    for number in range(header.matrices):
        places = np.zeros(is_entry.shape, np.int64)
        places[is_entry] = number * size + np.arange(size)
        value_places = places[1:, 1:][is_given]
        values = cells.take(value_places)
        rows.refuse(~matches(values, NUMBER), "holds a matrix entry that is no number", owners[value_places])
        matrix = np.zeros(header.shape)
        matrix[is_given] = as_floats(values)
        if header.layout != "fullmatrix":
            matrix = np.where(is_given, matrix, matrix.T)
        labels = dict(header.labels)
        if "row" in header.embedded:
            labels["row"] = cells.take(places[1:, 0]).to_pylist()
        if "col" in header.embedded:
            labels["col"] = cells.take(places[0, 1:]).to_pylist()
        listings.append(matrix_listing(matrix, options, 1, labels.get("row") or None, labels.get("col") or None))
    return listings


def _entries(header: Header) -> np.ndarray:
    """Flag the cells that the data give, in a table whose first row and column are for embedded labels."""
    is_given = np.ones(header.shape, bool)
    if header.layout == "upperhalf":
        is_given = np.triu(is_given)
    elif header.layout == "lowerhalf":
        is_given = np.tril(is_given)
    if not header.has_diagonal:
        np.fill_diagonal(is_given, False)
    is_entry = np.pad(is_given, ((1, 0), (1, 0)))
    is_entry[0, 1:], is_entry[1:, 0] = "col" in header.embedded, "row" in header.embedded
    return is_entry


def _lists(rows: Rows, header: Header, source: Source) -> list[Listing]:
    """A line with only ! or | ends each list."""
    is_end = matches(rows.column(0), r"^[!|]$")
    list_of_row = np.cumsum(is_end)[~is_end]
    rows, lists = rows[~is_end], int(list_of_row.max(initial=0)) + 1
    require_collection(lists, lists * header.nodes, source.stored_bytes)
    require_named_nodes(lists * header.nodes, source.stored_bytes)
    if header.layout.startswith("nodelist"):
        heads, owners, _ = rows.after(1)
        weights = None
    else:
        owners = np.flatnonzero(rows.widths > 1)  # a node alone on its line has no edges
        heads, weights = rows[owners].column(1), _weights(rows[owners])
    tails = rows.column(0)
    if header.is_two_mode:
        row_labels, sources = _nodes(rows, header, "row", tails, np.arange(len(rows)))
        column_labels, targets = _nodes(rows, header, "col", heads, owners)
        labels, sides = _two_modes(row_labels, column_labels)
        targets = targets + len(row_labels)
    else:
        all_owners = np.concatenate([np.arange(len(rows)), owners])
        labels, nodes = _nodes(rows, header, "row", pa.concat_arrays([tails, heads]), all_owners)
        sources, targets, sides = nodes[: len(rows)], nodes[len(rows) :], None

    listings, edges = [], np.column_stack([sources[owners], targets])
    for start, end in pairwise(np.searchsorted(list_of_row[owners], np.arange(lists + 1))):
        listing = Listing.of_nodes(labels, edges[start:end], attributes=sides)
        if weights is not None:
            listing.edge_attributes = pd.DataFrame({"weight": weights[start:end]})
            listing.keep_edges(np.flatnonzero(weights[start:end]))
        listing.directed = not header.is_two_mode and not listing.fold_mirrors()
        listing.why = "DL lists arcs" if listing.directed else "each tie runs both ways"
        listings.append(listing)
    return listings


def _weights(rows: Rows) -> np.ndarray | None:
    """The third cells, with 1 where there is none."""
    has_weight = rows.widths > 2
    if not has_weight.any():
        return None
    weighted = rows[has_weight]
    weighted.refuse(~matches(weighted.column(2), NUMBER), "has a value that is no number; quote a label with spaces")
    weights = np.ones(len(rows))
    weights[has_weight] = as_floats(weighted.column(2))
    return weights


def _nodes(rows: Rows, header: Header, side: str, cells: pa.Array, owners: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The labels of one side, and the place among them of each cell, which is a number or an embedded label."""
    count, labels = header.shape[SIDES.index(side)], header.labels.get(side)
    if side not in header.embedded:
        return labels or counted_labels(count, 1).tolist(), node_indices(rows, cells, count, owners)
    labels = labels or cells.unique().to_pylist()
    if len(labels) > count:
        raise InputError(f"the header announces {count:,} nodes, but the data name {len(labels):,}")
    places = places_of(cells, pa.array(labels, pa.string()))
    rows.refuse(places < 0, "names a node that is not among the labels", owners)
    return labels + [f"unnamed {side} {number + 1}" for number in range(len(labels), count)], places


def _two_modes(rows: list[str], columns: list[str]) -> tuple[list[str], pd.DataFrame]:
    """The labels of all nodes, and the side of each."""
    sides = pd.DataFrame({"side": ["row"] * len(rows) + ["column"] * len(columns)})
    if set(rows).isdisjoint(columns):
        return rows + columns, sides
    return [*with_prefix("row", np.array(rows)), *with_prefix("column", np.array(columns))], sides
