"""Matrices written as tables: where their labels and entries stand. `networks.matrices` finds the links in them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netfray.errors import InputError, option
from netfray.formats.cells import FLAG, INFINITY, MISSING, NUMBER, as_floats, may_be_grouped
from netfray.formats.listing import Listing, as_labels, encode
from netfray.formats.memory import BYTES_PER_ENTRY, require_free_memory, require_numbered_nodes, require_table
from netfray.formats.options import Options
from netfray.formats.rows import Rows
from netfray.networks import grids
from netfray.networks.axes import counts_up, same_nodes
from netfray.networks.columns import named_pairs
from netfray.networks.matrices import matrix_links
from netfray.networks.spellings import matches

ENTRY = f"{MISSING}|{NUMBER}|{INFINITY}|{FLAG}"
# Not all, so that a matrix with a few bad cells is refused as one, and is not read as edges.
NUMERIC_SHARE = 0.7
LARGEST_EXACT = 2**53  # of the whole numbers that a float holds


class MatrixListing(Listing):
    """A network from a matrix, to which the options for matrices have been applied."""


class Layout(NamedTuple):
    body: Rows  # the rows below the header
    column_labels: list[str] | None
    has_row_labels: bool
    has_corner: bool
    width: int  # the number of columns with entries
    thousands: str = ","  # the mark that may group digits

    def row_labels(self) -> list[str] | None:
        return self.body.column(0).to_pylist() if self.has_row_labels else None

    def is_matrix(self, options: Options) -> bool:
        sample = self.body[: grids.SAMPLE_ROWS]
        is_sound = not np.ptp(sample.spans) and matches(sample.after(self.has_row_labels)[0], ENTRY).all()
        if not is_sound and self.width < grids.FEWEST_SURE_ROWS and self.column_labels is None:
            return False
        if not is_sound and np.mean(sample.spans >= self.width + self.has_row_labels) < NUMERIC_SHARE:
            return False  # as ragged as an adjacency list
        labels = [
            None if texts is None else np.array(texts, object) for texts in (self.row_labels(), self.column_labels)
        ]
        grid = grids.Grid(
            len(self.body), np.nan_to_num(self.values(sample, is_strict=False)), labels[0], labels[1], self.has_corner
        )
        try:
            return grids.is_matrix(grid, options.for_matrices, advice_on_format())
        except InputError:
            # A damaged line explains more.
            self.refuse_uneven_rows()
            self.values(sample)
            raise

    def refuse_uneven_rows(self) -> None:
        body, cells_per_row = self.body, self.width + self.has_row_labels
        cause = f"the matrix has {self.width} columns{self._advice()}"
        body.refuse(body.spans < cells_per_row, f"is cut short: {cause}")
        body.refuse(body.widths > cells_per_row, f"is too long: {cause}")

    def values(self, rows: Rows, is_strict: bool = True) -> np.ndarray:
        """The entries in these rows, with 0 for a missing one. Unless `is_strict`, a faulty one is missing."""
        require_table(len(rows), max(self.width, rows.widths.max()), rows.widths.sum())
        cells, owners, places = rows.after(self.has_row_labels)
        encoded = cells.dictionary_encode()
        texts, codes = encoded.dictionary, encoded.indices.to_numpy()
        if is_strict and (is_faulty := ~matches(texts, ENTRY)).any():
            rows.refuse(is_faulty[codes], f"holds a matrix entry that is no number{self._advice()}", owners)
        if is_strict and self.thousands == "," and (is_grouped := may_be_grouped(texts, ",")).any():
            rows.refuse(is_grouped[codes], "has a comma that may mark thousands; write numbers without one", owners)
        texts = pc.if_else(matches(texts, "^(?i:true)$"), "1", texts)
        numbers = as_floats(pc.if_else(matches(texts, f"{INFINITY}|{NUMBER}"), texts, "0"))
        if (np.abs(numbers) < LARGEST_EXACT).all() and not (numbers % 1).any():
            numbers = numbers.astype(np.int64)
        values = np.zeros((len(rows), max(self.width, places.max(initial=0) + 1)), numbers.dtype)
        is_entry = (numbers != 0)[codes]
        values[owners[is_entry], places[is_entry]] = numbers[codes[is_entry]]
        return values[:, : self.width]

    def _advice(self) -> str:
        if self.has_row_labels and self.column_labels is not None:
            return ""
        return f"; for a list of edges pass {option('format', 'edges')}"


def advice_on_format() -> grids.Advice:
    return grids.Advice(option("format", "matrix"), option("format", "edges"))


def find_layout(rows: Rows, options: Options, commented: list[str] | None) -> Layout | None:
    """How the rows would be a matrix of numbers, if they could be one. `commented` is a header behind #."""
    sample = rows[: grids.SAMPLE_ROWS]
    top = commented or rows.row(0)
    has_header = commented is not None or _has_header(rows, options)
    body = rows[1:] if has_header and commented is None else rows
    if not len(body):
        return None
    cells_per_row = _cells_per_row(sample, len(rows))
    if has_header:
        cells_per_row = max(len(top), int(np.median(sample.widths)))
    if cells_per_row < 2 or not _holds_entries(body[: grids.SAMPLE_ROWS].after(1)[0]):
        return None

    has_row_labels = _has_row_labels(body, top if has_header else None, cells_per_row)
    width = cells_per_row - has_row_labels
    if not has_header:
        layout = Layout(body, None, has_row_labels, False, width)
    elif len(top) < width:
        return None
    else:
        layout = Layout(body, top[-width:], has_row_labels, len(top) > width and bool(top[0]), width)
    if options.format == "matrix" or (has_row_labels and has_header and _names_its_rows(body, top[-width:])):
        return layout
    if has_header and named_pairs(top):
        return None
    has_repeats = has_row_labels and len(body.column(0).unique()) < len(body)
    return None if has_repeats and width < grids.WIDE else layout


def refuse_staircase(rows: Rows) -> None:
    """Half of a matrix, whose rows end at the diagonal. It does not say whether the diagonal is part of it."""
    body = rows[1:]
    steps = np.diff(body.spans)
    if len(steps) < 2 or not (np.all(steps == 1) or np.all(steps == -1)) or body.spans.max() < len(body):
        return
    cells = body[: grids.SAMPLE_ROWS].after(1)[0]
    if matches(cells, ENTRY).all() and matches(cells, r"^0$|[.,]").mean() > grids.ZERO_SHARE:
        raise InputError("this looks like half of a matrix; fill its rows up with zeros, so that it is square")


def _cells_per_row(sample: Rows, height: int) -> int:
    """Empty cells at the end of every row are entries only where the matrix needs them to be square."""
    widest, usual_span = int(sample.widths.max()), int(np.median(sample.spans))
    if widest < height <= usual_span:
        return height
    return min(widest, usual_span)


def _holds_entries(cells: pa.Array) -> bool:
    return bool(
        len(cells) and matches(cells, ENTRY).mean() >= NUMERIC_SHARE and matches(cells, f"{NUMBER}|{FLAG}").any()
    )


def _names_its_rows(body: Rows, names: list[str]) -> bool:
    if len(body) != len(names):
        return False
    return same_nodes(body.column(0).to_numpy(zero_copy_only=False), np.array(names, object)) is not None


def _has_header(rows: Rows, options: Options) -> bool:
    """A header holds texts, or numbers that are labels: those of the rows, or 0, 1, 2 above a square."""
    if options.header is not None:
        return options.header
    top = rows.row(0)
    if len(rows) < 2 or len(top) < 2:
        return False
    if not _holds_entries(pa.array(top[1:])) and not matches(pa.array(top[1:]), MISSING).all():
        return True
    is_short = len(top) == rows.widths[1:].max() - 1
    has_corner = not matches(pa.array(top[:1]), NUMBER)[0]
    if (is_short and _names_its_rows(rows[1:], top)) or (has_corner and _names_its_rows(rows[1:], top[1:])):
        return True
    if not top[0] and len(set(top)) == len(top) > 2 and matches(rows[1:].column(0), ".").all():
        return True
    is_one_row_more = len(rows) - 1 == len(top) or options.two_mode
    return len(top) > 2 and is_one_row_more and counts_up(np.array(top, object))


def _has_row_labels(body: Rows, header: list[str] | None, cells_per_row: int) -> bool:
    """Labels are texts, or stand under an empty corner, or are distinct numbers as the entries of a column are not."""
    side = body[: grids.SAMPLE_ROWS].column(0)
    if matches(side, ENTRY).mean() < NUMERIC_SHARE:
        return True
    if header is None:
        return False
    if not header[0] or len(header) < cells_per_row or _names_its_rows(body, header[1:]):
        return True
    are_ids = len(side) >= grids.FEWEST_SURE_ROWS and len(side.unique()) == len(side) and matches(side, r"^\d+$").all()
    return bool(are_ids and len(body) != cells_per_row > 3)


def read_layout(layout: Layout | None, options: Options, thousands: str) -> Listing:
    if layout is None:
        raise InputError("the table is no matrix of numbers")
    layout = layout._replace(thousands=thousands)
    layout.refuse_uneven_rows()
    return matrix_listing(layout.values(layout.body), options, 0, layout.row_labels(), layout.column_labels)


def matrix_listing(
    matrix: Any,
    options: Options,
    first: int = 0,
    row_labels: Sequence[str] | None = None,
    column_labels: Sequence[str] | None = None,
) -> Listing:
    """The network in a dense or sparse matrix. Rows and columns without labels are counted from `first`."""
    require_numbered_nodes(max(matrix.shape))
    entries = count_entries(matrix)
    require_free_memory(BYTES_PER_ENTRY * entries, f"a matrix with {entries:,} entries")
    links = matrix_links(matrix, options.for_matrices, _as_read(row_labels), _as_read(column_labels), first)
    return MatrixListing(
        links.labels if links.labels.dtype == object else as_labels(links.labels),
        links.edges,
        links.directed,
        links.why,
        remarks=links.remarks,
        edge_attributes=links.edge_attributes,
        node_attributes=links.node_attributes,
    )


def count_entries(matrix: Any) -> int:
    """Those other than zero, of a dense or a sparse matrix."""
    return int(np.count_nonzero(matrix)) if isinstance(matrix, np.ndarray) else matrix.nnz


def _as_read(texts: Sequence[str] | None) -> np.ndarray | None:
    """Labels in the spelling that every format gives them."""
    if texts is None:
        return None
    labels, codes = encode(pa.array(texts, pa.string()))
    return labels[codes]
