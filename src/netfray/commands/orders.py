"""Removal orders in files, by label."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from netfray.errors import InputError
from netfray.networks.formats.columns import known_columns, plain
from netfray.networks.formats.delimiters import find_delimiter
from netfray.networks.formats.options import Options
from netfray.networks.formats.rows import Rows
from netfray.networks.formats.sources import Source
from netfray.networks.network import Network, pair_keys
from netfray.spreadsheets import unguard

LABEL_COLUMNS = ["nextlabel", "label", "node", "nodes", "name", "id"]


def order_table(net: Network, order: np.ndarray, of_edges: bool) -> pd.DataFrame:
    if of_edges:
        return pd.DataFrame(net.labels[net.edges[order]], columns=["source", "target"])
    return pd.DataFrame({"label": net.labels[order]})


def read_order(path: Path, net: Network) -> tuple[np.ndarray, bool]:
    """The order, and whether it is one of edges.

    The file has a label on each line, or a header with `label`, or with `source` and `target` for edges. In a
    curve that netfray wrote, those names start with `next_`.
    """
    try:
        text = Source(path, Options()).text
        nodes = pd.Index(net.labels)
        rows, columns = _rows_and_columns(text, nodes)
        ends = np.column_stack([_indices(rows.column(at).to_pandas(), nodes) for at in columns])
        rows.refuse((ends < 0).any(axis=1), "names a node that the network does not have")
        order = ends[:, 0]
        if len(columns) == 2:
            order = pd.Index(pair_keys(net.edges, net.directed)).get_indexer(pair_keys(ends, net.directed))
            rows.refuse(order < 0, "names an edge that the network does not have")
        rows.refuse(pd.Index(order).duplicated(), "repeats an earlier removal")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return order, len(columns) == 2


def _rows_and_columns(text: str, nodes: pd.Index) -> tuple[Rows, list[int]]:
    lines = Rows.split(text, "\x1f", comments=False)  # no such character, so each line is one cell
    if not len(lines):
        raise InputError("the file is empty")
    first = lines.row(0)[0]
    if first in nodes and not (first == "label" and lines[1:].column(0).to_pandas().eq(first).any()):
        return lines, [0]
    rows = Rows.split(text, find_delimiter(first, None), comments=False) if re.search("[,;\t]", first) else lines
    names = [plain(name) for name in rows.row(0)]
    columns = known_columns([name.removeprefix("next") for name in names])
    chosen = list(columns) if columns else [names.index(name) for name in LABEL_COLUMNS if name in names][:1]
    if not chosen:
        raise rows.fault(0, "is neither a node nor a header with label, or source and target")
    # A curve's last row has no next removal when the order was partial, or one of edges.
    return rows[1 : len(rows) - (rows.widths[-1] <= min(chosen))], chosen


def _indices(labels: pd.Series, nodes: pd.Index) -> np.ndarray:
    unguarded, as_typed = nodes.get_indexer(unguard(labels)), nodes.get_indexer(labels)
    return np.where(unguarded >= 0, unguarded, as_typed)
