"""The TU data sets: many graphs, whose edges are in NAME_A.txt and whose other parts are in files beside it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from netfray.errors import InputError
from netfray.formats.cells import typed_column
from netfray.formats.companions import tu_part
from netfray.formats.listing import Listing, as_labels
from netfray.formats.memory import require_collection, require_table
from netfray.formats.numbered import node_indices, whole_numbers
from netfray.formats.rows import Rows
from netfray.formats.sources import Source
from netfray.networks.labels import places_in


def read_tu(source: Source) -> list[Listing]:
    """Line n of NAME_graph_indicator.txt gives the graph of node n."""
    indicator = tu_part(source.path, "graph_indicator")
    if indicator is None:
        raise InputError("a TU data set needs NAME_graph_indicator.txt beside NAME_A.txt")
    with _rows_of(indicator, source) as rows:
        rows.refuse(rows.widths != 1, "does not hold one number")
        graphs, graph_of_node = np.unique(whole_numbers(rows, rows.column(0)), return_inverse=True)
    require_collection(len(graphs), len(graph_of_node), source.stored_bytes + indicator.stat().st_size)
    rows = Rows.split(source.text, ",")
    rows.refuse(rows.widths != 2, "does not hold two numbers")
    edges = np.column_stack([node_indices(rows, rows.column(end), len(graph_of_node)) for end in (0, 1)])
    graph_of_edge = graph_of_node[edges[:, 0]]
    rows.refuse(graph_of_edge != graph_of_node[edges[:, 1]], "joins two graphs")

    graph_table = _attributes(source, "graph", len(graphs))
    graph_attributes = [{} for _ in graphs] if graph_table is None else graph_table.to_dict("records")
    node_table, edge_table = _attributes(source, "node", len(graph_of_node)), _attributes(source, "edge", len(edges))
    node_order, node_bounds = _grouped(graph_of_node, len(graphs))
    edge_order, edge_bounds = _grouped(graph_of_edge, len(graphs))
    labels, edges = as_labels(np.arange(len(graph_of_node)) + 1), places_in(node_order)[edges]
    listings = []
    for place, graph in enumerate(graphs):
        nodes = node_order[node_bounds[place] : node_bounds[place + 1]]
        links = edge_order[edge_bounds[place] : edge_bounds[place + 1]]
        listing = Listing(labels[nodes], edges[links] - node_bounds[place], name=str(graph))
        listing.node_attributes = None if node_table is None else node_table.take(nodes)
        listing.edge_attributes = None if edge_table is None else edge_table.take(links)
        listing.graph_attributes = graph_attributes[place]
        listing.fold_mirrors()
        listings.append(listing)
    return listings


def _grouped(graph_of_row: np.ndarray, graphs: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of graph g are `order[bounds[g]:bounds[g + 1]]`."""
    order = np.argsort(graph_of_row, kind="stable")
    return order, np.searchsorted(graph_of_row[order], np.arange(graphs + 1))


def _attributes(source: Source, owner: str, count: int) -> pd.DataFrame | None:
    """NAME_node_labels.txt gives the column node_label, or node_label_1 and so on if it has several."""
    columns = {}
    for kind in ("label", "attribute"):
        if path := tu_part(source.path, f"{owner}_{kind}s"):
            with _rows_of(path, source) as rows:
                if len(rows) != count:
                    raise InputError(f"it has {len(rows):,} lines for {count:,} {owner}s")
                width = rows.widths.max()
                require_table(count, width, rows.widths.sum())
            for place in range(width):
                name = f"{owner}_{kind}" if width == 1 else f"{owner}_{kind}_{place + 1}"
                columns[name] = typed_column(rows.column(place))
    return pd.DataFrame(columns) if columns else None


@contextmanager
def _rows_of(path: Path, source: Source) -> Iterator[Rows]:
    """The rows of another file of the data set, which a fault within the block then names."""
    try:
        yield Rows.split(Source(path, source.options).text, ",")
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
