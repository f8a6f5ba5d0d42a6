"""The graphs of METIS and Chaco: after a header, line n lists the neighbours of node n."""

import re

import numpy as np
import pandas as pd

from netfray.errors import InputError
from netfray.formats.cells import typed_column
from netfray.formats.foreign import other_content
from netfray.formats.listing import Listing, counted_labels
from netfray.formats.memory import require_table
from netfray.formats.numbered import check_edge_count, node_indices
from netfray.formats.rows import Rows
from netfray.formats.sources import Source
from netfray.networks.spellings import matches

COMMENT = re.compile(r"^[ \t]*%.*", re.M)
# The nodes, the edges, three digits that say whether there are node sizes, node weights and edge weights, and the
# number of weights that each node has.
HEADER = re.compile(r"(\d+) (\d+)(?: ([01]{1,3})(?: (\d{1,3}))?)?")


def is_metis(source: Source) -> bool:
    """Edge lists are called .graph too, so a file of equally long lines must add up as METIS to count as that."""
    if source.suffix != ".graph":
        return False
    first_line, _, body = COMMENT.sub("", source.text).strip().partition("\n")
    header = HEADER.fullmatch(" ".join(first_line.split()))
    if header is None:
        return False
    widths = [width for line in body.split("\n") if (width := len(line.split()))]
    if set(widths) != {len(first_line.split())}:
        return True
    try:
        return not read_metis(source).remarks
    except InputError:
        return False


def read_metis(source: Source) -> Listing:
    rows = Rows.split(COMMENT.sub("%", source.text), comments=False)
    is_comment = matches(rows.column(0), "^%")
    # An empty line is a node without neighbours, so nodes are counted by their lines and not by their rows.
    places = (rows.lines - np.cumsum(is_comment))[~is_comment]
    rows = rows[~is_comment]
    header = HEADER.fullmatch(" ".join(rows.row(0))) if len(rows) else None
    if header is None:
        raise other_content("a METIS file starts with its numbers of nodes and edges")
    nodes, announced = int(header[1]), int(header[2])
    labels, body, node_of_row = counted_labels(nodes, 1), rows[1:], places[1:] - places[0] - 1
    body.refuse(node_of_row >= nodes, f"comes after the last of the {nodes:,} nodes; an empty line counts as a node")
    has_sizes, has_node_weights, has_edge_weights = (digit == "1" for digit in (header[3] or "").zfill(3))
    node_columns = _node_columns(has_sizes, int(header[4] or 1) if has_node_weights else 0)

    cells, owners, columns = body.after(len(node_columns))
    weights = None
    if has_edge_weights:
        body.refuse((body.widths - len(node_columns)) % 2 == 1, "has a neighbour without its weight")
        is_weight = columns % 2 == 1
        weights = pd.DataFrame({"weight": typed_column(cells.filter(is_weight))})
        cells, owners = cells.filter(~is_weight), owners[~is_weight]
    edges = np.column_stack([node_of_row[owners], node_indices(body, cells, nodes, owners)])
    listing = Listing(labels, edges, False, edge_attributes=weights)
    listing.remarks += check_edge_count((len(edges) + 1) // 2, announced)
    if not listing.fold_mirrors():
        raise InputError("METIS lists each edge at both of its ends, and this file lists some at only one")
    if node_columns:
        require_table(nodes, len(node_columns), body.widths.sum())
        values = {name: typed_column(body.column(place)) for place, name in enumerate(node_columns)}
        listing.node_attributes = pd.DataFrame(values).set_axis(node_of_row).reindex(range(nodes))
    return listing


def _node_columns(has_sizes: bool, weights: int) -> list[str]:
    sizes = ["size"] if has_sizes else []
    if weights == 1:
        return [*sizes, "weight"]
    return sizes + [f"weight_{number + 1}" for number in range(weights)]
