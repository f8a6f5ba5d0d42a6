"""Adjacency matrices written as tables, with or without labels, and how to tell one from an edge list."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netfray.errors import InputError
from netfray.networks.formats.columns import known_columns
from netfray.networks.formats.listing import Listing, of_matrix
from netfray.networks.formats.rows import NUMBER, Rows, matches

EITHER = "pass --format matrix or --format edges"
# No edge list without a header has this many columns of numbers.
WIDE = 8


class Layout(NamedTuple):
    body: Rows
    column_names: list[str] | None
    row_labelled: bool


def find_layout(rows: Rows) -> Layout | None:
    """How `rows` would be a square matrix of numbers, if they could be one."""
    width, top = int(rows.widths.max()), rows.row(0)
    if len(rows) > width + 1:
        return None
    side, names = rows.column(0).to_pylist(), top[len(top) - len(rows) + 1 :]
    corner_is_text, top_is_text, side_is_text = ~matches(pa.array([top[0], top[-1], side[-1]]), NUMBER)
    top_counts = top in ([str(first + at) for at in range(width)] for first in (0, 1))
    names_match = len(rows) >= max(2, width) and sorted(set(names)) == sorted(side[1:])
    if names_match and (corner_is_text or len(top) < len(rows)):
        layout = Layout(rows[1:], names, True)
    elif len(rows) - 1 == width == len(top) and (top_is_text or top_counts) and not known_columns(top):
        layout = Layout(rows[1:], top, False)
    elif len(rows) == width or (len(rows) == width - 1 and side_is_text):
        layout = Layout(rows, None, len(rows) < width)
    else:
        return None
    return layout if matches(layout.body[:1].after(layout.row_labelled)[0], f"{NUMBER}|^$").all() else None


def is_matrix(rows: Rows, layout: Layout | None) -> bool:
    """Whether to read `rows` as a matrix. Where a matrix and an edge list are both likely, the user is asked."""
    if layout is None:
        return False
    size = len(layout.body)
    if size >= WIDE or (layout.column_names and layout.row_labelled):
        return True
    cells, _, _ = layout.body.after(layout.row_labelled)
    if size < 2 or not matches(cells, f"{NUMBER}|^$").all():
        return False
    values = _values(layout)
    has_the_look = not values.diagonal().any() or np.isin(values, (0, 1)).all() or (values[:, :2] % 1).any()
    if has_the_look and size >= 4:
        return True
    if has_the_look or size >= 4 or (size == 3 and (values == values.T).all()):
        raise InputError(f"this could be a {size} x {size} adjacency matrix or a list of edges; {EITHER}")
    return False


def refuse_broken_matrix(body: Rows, labelled: bool) -> None:
    """Rows about to be read as edges by position must not be a matrix that lost a row or was never square."""
    sample, width = body[:100], int(body.widths[:100].max())
    cells, _, places = sample.after(labelled)
    if width < 3 or len(sample) < 3 or not matches(cells, f"{NUMBER}|^$").all():
        return
    zeros_and_ones = matches(cells, r"^[01]?([.,]0*)?$")
    if width >= WIDE or zeros_and_ones.all() or (width > 3 and zeros_and_ones[places < 2 - labelled].mean() > 0.7):
        body.refuse(body.spans != np.median(body.spans), f"differs in length from the other rows of a matrix; {EITHER}")
        raise InputError(
            f"this looks like a matrix, but it has {len(body):,} rows of {width - labelled:,} numbers and no "
            "matching labels; if it lists edges, pass --format edges"
        )


def read_layout(rows: Rows, layout: Layout | None) -> Listing:
    if layout is None:
        raise InputError(f"{len(rows):,} rows of up to {rows.widths.max():,} cells are no square matrix of numbers")
    values, names = _values(layout), layout.column_names
    if layout.row_labelled:
        columns, names = names, layout.body.column(0).to_pylist()
        if columns:
            place = {name: at for at, name in enumerate(columns)}
            values = values[:, [place[name] for name in names]]
    if names is not None and (len(set(names)) < len(names) or not all(names)):
        raise InputError("a label of the matrix is missing or occurs twice")
    return of_matrix(values, names=names)


def _values(layout: Layout) -> np.ndarray:
    """An empty cell is a zero."""
    body, size = layout.body, len(layout.body)
    body.refuse(body.spans < size + layout.row_labelled, f"is cut short: the matrix has {size} columns")
    cells, rows, places = body.after(layout.row_labelled)
    encoded = cells.dictionary_encode()
    texts, codes = encoded.dictionary, encoded.indices.to_numpy()
    faulty = ~matches(texts, f"{NUMBER}|^$")[codes]
    body.refuse(faulty, "holds a matrix entry that is no number", rows)
    numbers = pc.if_else(pc.equal(texts, ""), "0", pc.replace_substring(texts, ",", ".")).cast(pa.float64())
    values = np.zeros((size, size))
    values[rows, places] = numbers.to_numpy()[codes]
    return values
