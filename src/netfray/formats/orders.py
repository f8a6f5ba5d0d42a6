"""Removal orders, and other lists of nodes or links, in files."""

from pathlib import Path

import numpy as np
import pandas as pd

from netfray.errors import InputError
from netfray.formats.options import Options
from netfray.formats.parquet import is_parquet
from netfray.formats.references import find_columns, find_references, is_known, is_usual_name, reference_clues
from netfray.formats.rows import Rows
from netfray.formats.sheets import is_workbook
from netfray.formats.sources import Source
from netfray.formats.tables import MOST_TITLES, Table, table_in
from netfray.networks.network import Network
from netfray.networks.spellings import matches
from netfray.networks.tables import link_names

NO_DELIMITER = "\x1f"  # no text holds this character, so each line is one cell


def order_table(net: Network, order: np.ndarray, of_edges: bool) -> pd.DataFrame:
    """A row per removal: the node's label, or the link's id, source and target."""
    if not of_edges:
        return pd.DataFrame({"label": net.labels[order]})
    if net.has_ids:
        return link_names(net).iloc[order].reset_index(drop=True)
    return pd.DataFrame(net.labels[net.links[order]], columns=["source", "target"])


def read_order(path: Path, net: Network, of_links: bool | None = None) -> tuple[np.ndarray, bool]:
    """The nodes or the rows of `net.links` that a file lists, and whether they are links.

    The file has a label, an id or a pair of labels on each line, or is a table with `label`, `id`, or `source` and
    `target`. A pair stands for all of its links. `of_links` says what a bare list holds, where the caller knows.
    """
    try:
        table = _table(Source(path, Options(comments=False)), net)
        columns = find_columns(table, net, list(range(len(table.names))), of_links)
        # A curve's last row has no next removal when the order was partial, or one of edges.
        if len(table) and not any(table.texts(column)[-1].as_py() for column in columns.used):
            table.rows = table.rows[:-1]
        if not len(table):
            raise InputError("the order is empty")
        order, rows, are_links = find_references(table, columns, net)
        table.rows.refuse(pd.Index(order).duplicated(), "repeats an earlier removal", rows)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return order, are_links


def read_list(path: Path, net: Network, of_links: bool) -> np.ndarray:
    """As `read_order`, where only nodes or only links will do."""
    items, are_links = read_order(path, net, of_links)
    if are_links != of_links:
        found, needed = ("nodes", "links") if of_links else ("edges", "nodes")
        raise InputError(f"{path} lists {found}, and {needed} are needed here")
    return items


def _table(source: Source, net: Network) -> Table:
    """A list with one name on each line is not split, since a label may hold a comma or a space."""
    clues = reference_clues(net)
    if is_workbook(source) or is_parquet(source):
        return table_in(source, clues)
    lines = Rows.split(source.text, NO_DELIMITER, comments=False)
    top = lines[:MOST_TITLES].column(0).to_pylist()
    for index, line in enumerate(top):
        below = lines[index + 1 :]
        # A node may be called label, and then it is named again below the header.
        if is_known(line, net) and not (line == "label" and matches(below.column(0), "^label$").any()):
            return Table(["1"], lines, has_header=False)
        if is_usual_name(line) and (not len(below) or is_known(below.row(0)[0], net)):
            return Table([line], below, has_header=True)
        if clues.is_header(line.replace(";", ",").replace("\t", ",").split(",")):
            break
    return table_in(source, clues)
