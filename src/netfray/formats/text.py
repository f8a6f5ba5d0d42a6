"""Plain text: edge lists with the conventions of SNAP, KONECT and NetworkX, matrices, and adjacency lists."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from netfray.errors import option
from netfray.formats import konect
from netfray.formats.cells import NUMBER
from netfray.formats.delimiters import find_delimiter, sample_lines
from netfray.formats.edges import edge_clues, read_rows
from netfray.formats.listing import Listing
from netfray.formats.options import Options
from netfray.formats.rows import BLANKS, Rows
from netfray.formats.sources import Source
from netfray.formats.tables import PREAMBLE, SAMPLE_ROWS, commented_header, thousands_mark, with_name_for_row_names
from netfray.networks.columns import named_pairs
from netfray.networks.spellings import matches

# NetworkX writes the nodes of a grid as (0, 1).
TUPLES = re.compile(r"\([^()\n]*\) \([^()\n]*\)(\s|$)")
TUPLE_LABELS = re.compile(r"(?m)^(\([^()\n]*\)) (\([^()\n]*\))")
SNAP_DIRECTION = re.compile(r"^[#%] *(un)?directed\b", re.I | re.M)
SNAP_COUNTS = re.compile(r"nodes: *(\d+)\s+edges: *(\d+)", re.I)
NODE_AND_COLON = re.compile(r"(?m)^([ \t]*[^\s:#%]+) ?:(?=\s|$)")


def read_text_table(source: Source) -> Listing:
    options, text = source.options, source.text
    preamble = text[: PREAMBLE.match(text).end()]  # type: ignore[union-attr]
    konect_header, counts = konect.HEADER.match(preamble), SNAP_COUNTS.search(preamble)
    if konect_header or counts:
        options = options._replace(format=options.format or "edges")
    if konect_header:
        options = options._replace(columns=options.columns or (1, 2), header=bool(options.header))
    if TUPLES.match(text):
        text = TUPLE_LABELS.sub(r'"\1" "\2"', text)

    clues = edge_clues(options)
    delimiter = find_delimiter(text, options.delimiter, clues.may_be_header)
    rows = _rows(with_name_for_row_names(text, delimiter), delimiter, options)
    header = None if konect_header else commented_header(text, delimiter, rows, clues)
    listing = read_rows(rows, options, header, thousands_mark(delimiter))
    if rows.comments > len(re.findall(r"(?m)^\s*[#%]", preamble)):
        listing.remarks.append("comment lines among the data skipped")
    if konect_header:
        return konect.as_declared(listing, konect_header, source.stored_bytes)
    if direction := SNAP_DIRECTION.search(preamble):
        listing.directed = not direction[1]
    if counts:
        nodes, edges = map(int, counts.groups())
        if nodes != len(listing.labels) or len(listing.edges) not in (edges, 2 * edges):
            listing.remarks.append(f"the header announces {nodes:,} nodes and {edges:,} edges")
    return listing


def read_adjacency_list(source: Source) -> Listing:
    """A node and its neighbours on each line, with or without a colon after the node."""
    text, colons = NODE_AND_COLON.subn(r"\1", source.text)
    if colons:
        # Commas then only punctuate, and a number alone on the first line is the count of the nodes.
        if re.match(r"\s*\d+ *\n", source.text):
            text = re.sub(r"\d+", "", text, count=1)
        text, delimiter = text.replace(",", " "), BLANKS
    else:
        delimiter = find_delimiter(text, source.options.delimiter)
    rows = _rows(text, delimiter, source.options)
    nodes = rows.column(0)
    rows.refuse(matches(nodes, "^$"), "names no node")
    neighbours, owners, _ = rows.after(1)
    is_filled = matches(neighbours, ".")
    listing = Listing.of_labels(nodes.take(owners[is_filled]), neighbours.filter(is_filled), nodes)
    listing.fold_mirrors()
    return listing


def _rows(text: str, delimiter: str, options: Options) -> Rows:
    """The rows that are no comments."""
    rows = Rows.split(text, delimiter, options.comments is not False, _cells_with_dictionary(text, delimiter))
    if not rows.marked.any():
        return rows
    is_kept = ~rows.marked
    if options.comments is None:
        is_kept |= _marked_edges(rows)
    return replace(rows.only(is_kept), comments=rows.comments + int(np.count_nonzero(~is_kept)))


def _cells_with_dictionary(text: str, delimiter: str) -> int | None:
    """NetworkX ends each line with the edge's attributes as a dictionary, which may hold the delimiter."""
    mark = re.escape(delimiter)
    between = r"[ \t]+" if delimiter == BLANKS else rf"{mark} *"
    has_dictionary = re.compile(rf"([^{mark}]+?{between}){{2}}\{{['}}].*\}}$")
    return 3 if any(map(has_dictionary.match, sample_lines(text))) else None


def _marked_edges(rows: Rows) -> np.ndarray:
    """The rows that start with # or % and are edges: `#python #java` is one if such labels occur as second cells."""
    unmarked = rows.only(~rows.marked)
    if len(unmarked) and matches(unmarked[:SAMPLE_ROWS].column(0), NUMBER).all():
        return np.zeros(len(rows), bool)
    is_doubtful = rows.marked & (rows.widths == rows.widths[-1])
    first = int(rows.marked.argmin())
    if first and (named_pairs(rows.row(first - 1)) or named_pairs(rows.row(first)) or _heads_numbers(rows, first)):
        is_doubtful[:first] = False  # a header such as #source,target, and what stands above it
    if not matches(rows[~rows.marked | is_doubtful].column(1), r"^[#%]\S").any():
        advice = f"pass {option('comments', True)} or {option('comments', False)}"
        rows.refuse(is_doubtful, f"could be a comment or an edge; {advice}")
    return is_doubtful


def _heads_numbers(rows: Rows, first: int) -> bool:
    """Whether the row above `first` has no numbers, and the row `first` has some after its ends."""
    above, below = (pa.array(cells, pa.string()) for cells in (rows.row(first - 1), rows.row(first)[2:]))
    return bool(matches(below, NUMBER).any() and not matches(above, NUMBER).any())
