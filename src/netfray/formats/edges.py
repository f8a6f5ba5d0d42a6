"""A network from rows of cells: a list of edges with its attributes, a matrix, or a table of format exchange."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from netfray.compute import in_parallel
from netfray.errors import InputError, option
from netfray.formats.cells import NUMBER, dictionary_columns
from netfray.formats.exchange import is_exchange_table, read_exchange
from netfray.formats.gtfs import GTFS, is_gtfs_header
from netfray.formats.listing import Listing
from netfray.formats.matrices import advice_on_format, find_layout, matrix_listing, read_layout, refuse_staircase
from netfray.formats.memory import require_table
from netfray.formats.options import Options
from netfray.formats.parquet import parquet_frame, parquet_rows, with_python_texts
from netfray.formats.rows import Rows
from netfray.formats.sheets import sheet_rows
from netfray.formats.sources import Source
from netfray.formats.tables import Clues, Table, as_table, count_titles, refuse_wide_rows, title_remarks
from netfray.networks.axes import two_mode_edges
from netfray.networks.columns import WEAK_NAME, Ends, chosen_pair, named_pairs, plain
from netfray.networks.ends import find_ends, refuse_two_kinds_of_node, sample_step
from netfray.networks.frames import as_matrix, attributes_beside, with_ends
from netfray.networks.link_ids import find_id_column, without_row_numbers
from netfray.networks.spellings import as_texts, matches
from netfray.networks.tables import distinct_names

# A long line among short ones would otherwise make a huge and nearly empty table.
MOST_UNNAMED_COLUMNS = 200
# In a shorter list, the first edge equals the counts too often by chance.
FEWEST_COUNTED_EDGES = 5

type Refuse = Callable[[np.ndarray, str], None]


def read_workbook(source: Source) -> Listing:
    clues = edge_clues(source.options)
    advice = f"name one of them with {option('part')}"
    rows, remarks = sheet_rows(source, clues.may_be_header, advice)
    listing = read_rows(rows, source.options)
    listing.remarks += remarks
    return listing


def read_parquet(source: Source) -> Listing:
    """As the DataFrame in it would be converted, but with texts for labels and ids."""
    options, frame = source.options, parquet_frame(source, arrow_texts=True)
    if options.format == "exchange":
        return read_exchange(parquet_rows(source))
    if options.columns is None and options.format != "edges":
        matrix = as_matrix(frame, options.for_matrices, None if options.format == "matrix" else advice_on_format())
        if matrix is not None:
            row_labels, column_labels = (None if labels is None else as_texts(labels) for labels in matrix[1:])
            return matrix_listing(matrix[0], options, 0, row_labels, column_labels)
        if options.format == "matrix":
            raise InputError("a matrix holds numbers, and this table has other columns")

    def refuse(faulty: np.ndarray, cause: str) -> None:
        raise InputError(f"row {faulty.argmax() + 1} {cause}")

    frame, ends = with_ends(frame, options.columns)
    listing = _of_ends([_label_texts(frame.iloc[:, column]) for column in ends], refuse)
    if options.columns is None and not options.two_mode:
        refuse_two_kinds_of_node(frame.columns, ends, listing.edges)
    attributes = with_python_texts(attributes_beside(frame, ends))
    id_column = find_id_column(attributes, listing.edges, frame.columns[0])
    ids = None if id_column is None else _label_texts(attributes.pop(id_column))
    return _completed(listing, attributes, ids, options)


def _label_texts(column: pd.Series) -> pa.Array:
    """Arrow would write a large float as 1e+15, and pandas every float with .0."""
    try:
        values = pa.table({"labels": column}).column(0).combine_chunks()
        if pa.types.is_floating(values.type) and not (column.dropna() % 1).any():
            values = values.cast(pa.int64())
        return pc.utf8_trim_whitespace(values.cast(pa.string())).fill_null("")
    except pa.ArrowException as error:
        raise InputError(f"the column {column.name!r} holds no labels") from error


def edge_clues(options: Options) -> Clues:
    """A header names the ends of the edges. A row is an edge if its labels are numbers, or recur below it."""
    is_by_name = not all(str(choice).isdigit() for choice in options.columns or ())

    @cache
    def named(row: tuple[str, ...]) -> Ends | None:
        if options.columns and is_by_name:
            return chosen_pair(row, options.columns)
        return next(iter(named_pairs(row)), None)

    def is_header(row: list[str]) -> bool:
        ends = named(tuple(row))
        return ends is not None and (is_by_name or not all(WEAK_NAME.fullmatch(plain(row[place])) for place in ends))

    def holds_label(row: list[str], below: Rows) -> bool:
        chosen = chosen_pair(row, options.columns) if options.columns else None
        ends = named(tuple(row)) or chosen or Ends(0, 1)
        labels = [row[place] for place in ends if place < len(row) and row[place]]
        if row[0] and len(labels) == 2 and matches(pa.array(labels), NUMBER).all():
            return True
        return _recur(labels, below, ends)

    def in_doubt(rows: Rows) -> bool:
        first = rows.row(0)
        if is_by_name or not first[0]:
            return True
        has_weight = matches(pa.array(first[2:], pa.string()), rf"{NUMBER}|^\{{").any()
        if len(first) < 2 or has_weight or (len(first) > 2 and _recur(first, rows[1:], range(len(first)))):
            return False
        advice = f"pass {option('header', True)} or {option('header', False)}"
        raise rows.fault(0, f"could be a header or an edge; {advice}")

    return Clues(is_header, holds_label, lambda row: named(tuple(row)) is not None, in_doubt)


def _recur(labels: Sequence[str], rows: Rows, columns: Sequence[int]) -> bool:
    wanted = pa.array([label for label in labels if label], pa.string())
    return any(pc.any(pc.is_in(rows.column(column), wanted)).as_py() for column in columns)


def read_rows(rows: Rows, options: Options, commented: list[str] | None = None, thousands: str = ",") -> Listing:
    """Find out what kind of table the rows are, and read it.

    `commented` is a header behind #, and `thousands` the mark that may group digits.
    """
    if not len(rows):
        advice = f"if its labels start with # or %, pass {option('comments', False)}"
        raise InputError(f"the file is empty but for comments; {advice}")
    refuse_wide_rows(rows)
    if options.columns is None:
        if is_gtfs_header(rows.row(0)) and not named_pairs(rows.row(0)):
            raise GTFS.refusal()
        if options.format == "exchange" or (options.format is None and is_exchange_table(rows)):
            return read_exchange(rows)
    if options.header is not False and _starts_with_counts(rows):
        if options.header is None:
            advice = f"pass {option('header', True)} to skip it, or {option('header', False)} if it is an edge"
            raise rows.fault(0, f"seems to count the nodes or the edges; {advice}")
        rows, options = rows[1:], options._replace(header=False)
    clues, otherwise = edge_clues(options), ""
    if options.columns is None and options.format != "edges":
        titles = count_titles(rows, options.header, clues)
        refuse_staircase(rows[titles:])
        layout = find_layout(rows[titles:], options, commented)
        if options.format == "matrix" or (layout is not None and layout.is_matrix(options)):
            listing = read_layout(layout, options, thousands)
            listing.remarks += title_remarks(titles)
            return listing
        if layout is not None and layout.has_row_labels:
            otherwise = f"; if this is a matrix, pass {option('format', 'matrix')}"
    table = replace(as_table(rows, options.header, clues, commented), thousands=thousands)
    return _read_edges(table, options, otherwise)


def _starts_with_counts(rows: Rows) -> bool:
    """Whether the first line holds the number of nodes, of edges, or of both, above edges between numbered nodes."""
    first, body = rows.row(0), rows[1:]
    if len(first) > 3 or not all(map(str.isdecimal, first)) or len(body) < FEWEST_COUNTED_EDGES:
        return False
    if len(first) > 1 and (int(first[-1]) != len(body) or len(set(first[:-1])) > 1):
        return False
    ends = pa.concat_arrays([body.column(0), body.column(1)])
    if np.ptp(body.widths) or not pc.all(pc.ascii_is_decimal(ends)).as_py():
        return False
    return first == [str(len(body))] or pc.max(ends.cast(pa.float64())).as_py() <= int(first[0])


def _read_edges(table: Table, options: Options, otherwise: str) -> Listing:
    """`otherwise` is more advice, should the ends be unclear."""
    table = _checked(table, options)
    sampled = table.rows[:: sample_step(len(table))]
    ends = find_ends(table.names, cache(sampled.column), options.columns, otherwise)
    table.rows.refuse(table.rows.widths <= max(ends), "is cut short: an edge needs both of its ends")
    names = distinct_names(table.names)
    others = [column for column in range(len(names)) if column not in ends]
    # The other columns get their types on further cores while the labels are numbered.
    columns = in_parallel(lambda column: _converted(table, column, ends), [*ends, *others])
    listing = _of_ends([next(columns), next(columns)], table.rows.refuse)
    if table.has_header and options.header is None and (shorter := _without_repeated_headers(table, ends, listing)):
        return _read_edges(shorter, options, otherwise)
    if options.columns is None and not options.two_mode:
        refuse_two_kinds_of_node(names, ends, listing.edges)
    listing.remarks += table.remarks

    attributes = without_row_numbers(_side_by_side([names[column] for column in others], list(columns)))
    id_column, ids = find_id_column(attributes, listing.edges, names[0]), None
    if id_column is not None:
        typed = attributes.pop(id_column)
        ids = table.texts(names.index(id_column)) if id_column in names else as_texts(typed)
    return _completed(listing, attributes, ids, options)


def _checked(table: Table, options: Options) -> Table:
    """An odd row may be cut short, hold a delimiter inside a label, or list more than one neighbour."""
    rows = table.rows
    if not len(rows):
        raise InputError(f"the table is empty but for its header; if that is an edge, pass {option('header', False)}")
    as_adjacency_list = f"for a node and its neighbours on each line pass {option('format', 'adjlist')}"
    if not table.has_header and rows.widths[0] < 2:
        raise rows.fault(0, f"has one cell, and an edge needs two; {as_adjacency_list}")
    if options.columns is None and table.has_header:
        table.refuse_long_rows(
            f"quote labels that hold the delimiter, or name the ends by number with {option('columns')}"
        )
    elif options.columns is None and np.ptp(rows.widths) and np.ptp(rows.spans):
        rows.refuse(rows.widths < 2, f"is cut short: an edge needs both of its ends; {as_adjacency_list}")
        rows.refuse(
            rows.widths != np.bincount(rows.widths).argmax(),
            "differs in length from the other lines; if the first two cells of each are an edge pass "
            f"{option('columns', (1, 2))}, and {as_adjacency_list}",
        )
    more_names = [str(place + 1) for place in range(len(table.names), min(rows.widths.max(), MOST_UNNAMED_COLUMNS))]
    if more_names:
        require_table(len(rows), len(table.names) + len(more_names), rows.widths.sum())
    return replace(table, names=table.names + more_names)


def _without_repeated_headers(table: Table, ends: Ends, listing: Listing) -> Table | None:
    """Files that were joined end to end have a header each. None if the table has only one."""
    header = [table.names[column] for column in ends]
    if not all(name in listing.labels for name in header):
        return None
    is_header = (listing.labels[listing.edges] == header).all(axis=1)
    if not is_header.any() or is_header.all():
        return None
    return replace(table, rows=table.rows[~is_header], remarks=[*table.remarks, "repeated header lines skipped"])


def _of_ends(ends: list[pa.Array], refuse: Refuse) -> Listing:
    """The edges between the labels in two columns. `refuse` raises an error about the first faulty row."""
    listing = Listing.of_labels(*ends)
    if listing.labels[0] == "":  # it sorts first
        refuse((listing.edges == 0).any(axis=1), "lacks one end of its edge")
    if "\n" in "".join(listing.labels.tolist()):
        is_faulty = matches(pa.array(listing.labels), "\n")
        refuse(is_faulty[listing.edges].any(axis=1), "has a line break or a stray quotation mark in a label")
    return listing


def _converted(table: Table, column: int, ends: Ends) -> pa.Array | pd.Series | pd.DataFrame:
    """Texts for an end, and else typed values. NetworkX's dictionaries give a column for each key."""
    if column in ends:
        return table.texts(column)
    if column < len(table.names) - 1 or not matches(table.rows[:1].column(column), r"^\{['}]").all():
        return table.typed(column)
    texts = table.texts(column)
    if (dictionaries := dictionary_columns(texts)) is not None:
        return dictionaries
    if not table.has_header:
        is_faulty = ~matches(texts, r"^(\{.*\})?$")
        table.rows.refuse(is_faulty, "does not end in a dictionary like the other lines; quote labels with spaces")
    return table.typed(column)


def _side_by_side(names: list, columns: list[pd.Series | pd.DataFrame]) -> pd.DataFrame:
    named: list[tuple] = []
    for name, column in zip(names, columns, strict=True):
        named += column.items() if isinstance(column, pd.DataFrame) else [(name, column)]
    distinct = distinct_names(name for name, _ in named)
    return pd.DataFrame(dict(zip(distinct, (column for _, column in named), strict=True)), copy=False)


def _completed(listing: Listing, attributes: pd.DataFrame, ids: pa.Array | None, options: Options) -> Listing:
    """Add the attributes, the ids, the directions in Gephi's column Type, and the sides of two modes."""
    for name, column in attributes.items():
        if plain(name) == "type" and pd.api.types.infer_dtype(column, skipna=False) == "string":
            kinds = pc.utf8_lower(as_texts(column))
            if set(kinds.unique().to_pylist()) <= {"directed", "undirected"}:
                listing.declare(matches(kinds, "^directed"))
    if ids is not None:
        listing.ids = pc.if_else(pc.equal(ids, ""), None, ids).to_numpy(zero_copy_only=False)
    if len(attributes.columns):
        listing.edge_attributes = attributes
    if options.two_mode:
        axes, listing.edges = two_mode_edges(listing.labels, listing.edges)
        listing.labels, listing.node_attributes = axes.labels, axes.sides()
    return listing
