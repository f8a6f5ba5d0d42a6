"""Which nodes or links of a network the rows of a table refer to, as in a file of costs or an order."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from netfray.errors import InputError
from netfray.formats.cells import NUMBER
from netfray.formats.rows import Rows
from netfray.formats.spreadsheets import places_as_written
from netfray.formats.tables import Clues, Table
from netfray.networks.columns import LINK_ID_NAME, Ends, named_pairs, plain
from netfray.networks.network import Network
from netfray.networks.node_tables import ID_NAME as NODE_ID_NAME
from netfray.networks.node_tables import LABEL_NAME
from netfray.networks.records import pair_keys
from netfray.networks.spellings import as_texts

# In a curve that netfray wrote, the names start with next_.
NODE_COLUMNS = [re.compile("nextlabel"), re.compile("label"), re.compile("nodes?"), LABEL_NAME]
ID_COLUMN = re.compile("(next)?id|key")


class References(NamedTuple):
    items: np.ndarray  # nodes, or rows of `net.links`
    rows: np.ndarray  # the row of the table that names each; a pair of nodes names all of its links
    are_links: bool


class Columns(NamedTuple):
    """Where a table names its nodes, or else its links."""

    label: int | None = None
    ends: Ends | None = None
    id: int | None = None

    @property
    def used(self) -> list[int]:
        return [column for column in (self.label, *(self.ends or ()), self.id) if column is not None]


def is_usual_name(name: str) -> bool:
    return bool(plain(name)) and any(
        usual.fullmatch(plain(name)) for usual in (*NODE_COLUMNS, ID_COLUMN, NODE_ID_NAME, LINK_ID_NAME)
    )


def is_known(name: str, net: Network) -> bool:
    """Whether a node or a link has this name."""
    names = np.array([name], object)
    return bool(places_as_written(names, net.labels)[0] >= 0 or places_as_written(names, link_ids(net))[0] >= 0)


def reference_clues(net: Network) -> Clues:
    def is_header(row: list[str]) -> bool:
        """Nodes may have such names as well, but a header has no numbers."""
        if any(re.match(NUMBER, cell) for cell in row):
            return False
        if {"source", "target"} <= set(row):
            return True
        has_usual_names = any(map(is_usual_name, row)) or _named_ends(row) is not None
        return has_usual_names and not all(is_known(cell, net) for cell in row)

    def holds_label(row: list[str], below: Rows) -> bool:
        return is_known(row[0], net)

    return Clues(is_header, holds_label)


def link_ids(net: Network) -> np.ndarray:
    """The id of each row of `net.links`; none if the links have none."""
    if net.records.ids is None:
        return np.empty(0, object)
    return net.records.ids[net.grouping.first_rows[: net.num_links]]


def find_columns(table: Table, net: Network, free: list[int], of_links: bool | None) -> Columns:
    """The columns among `free` that name nodes or links. `of_links` says which are wanted, if only one kind is."""
    id_column = table.find(ID_COLUMN)
    link_column = table.find(LINK_ID_NAME)
    ends = _named_ends(table.names) if table.has_header else None
    if ends is not None:
        return Columns(ends=ends, id=link_column if id_column is None else id_column)
    label_column = next((place for usual in NODE_COLUMNS if (place := table.find(usual)) is not None), None)
    if label_column is not None and not of_links:
        return Columns(label=label_column)
    if link_column is not None and of_links is not False:
        return Columns(id=link_column)
    if id_column is None and len(free) == 2 and of_links is not False:
        return Columns(ends=Ends(*free))
    usual = (column for column in free if table.has_header and is_usual_name(table.names[column]))
    column = next(usual, free[0]) if id_column is None else id_column
    if of_links is None:
        of_links = _holds_ids(table, column, net, is_called_id=id_column is not None)
    return Columns(id=column) if of_links else Columns(label=column)


def _named_ends(names: list[str]) -> Ends | None:
    return next(iter(named_pairs([plain(name).removeprefix("next") for name in names])), None)


def _holds_ids(table: Table, column: int, net: Network, is_called_id: bool) -> bool:
    """A bare list is one of nodes, unless more of its entries are ids of links."""
    names = table.texts(column).to_numpy(zero_copy_only=False)
    nodes, links = (np.count_nonzero(places_as_written(names, known) >= 0) for known in (net.labels, link_ids(net)))
    if is_called_id and nodes == links == len(names):
        raise InputError(
            "the ids are those of nodes and of links; call the column label for nodes, or link_id for links"
        )
    return bool(links > nodes)


def find_references(table: Table, columns: Columns, net: Network) -> References:
    if columns.label is not None:
        return References(nodes_in_column(table, columns.label, net), np.arange(len(table)), are_links=False)
    wanted, links = pd.DataFrame(index=pd.RangeIndex(len(table))), pd.DataFrame(index=pd.RangeIndex(net.num_links))
    if columns.ends is not None:
        ends = np.column_stack([nodes_in_column(table, column, net) for column in columns.ends])
        wanted["pair"], links["pair"] = pair_keys(ends, net.directed), pair_keys(net.links, net.directed)
    if columns.id is not None and net.has_ids:
        wanted["id"], links["id"] = _spelled_as_ids(table, columns.id, net), as_texts(link_ids(net)).to_pandas()
    if not len(wanted.columns):
        raise InputError("the network's links have no ids; name each by its source and its target")

    wanted, links = wanted.reset_index(names="row"), links.reset_index(names="link")
    found = wanted.merge(links)
    if columns.ends is not None and "id" in wanted:  # a row without an id names its whole pair
        without_id = wanted[(wanted["id"] == "") & ~wanted.row.isin(found.row)]
        found = pd.concat([found, without_id.drop(columns="id").merge(links)])
    table.rows.refuse(~wanted.row.isin(found.row).to_numpy(), "names an edge that the network does not have")
    if columns.ends is None:
        is_shared = found.row.duplicated().to_numpy()
        table.rows.refuse(
            is_shared, "names an id that several links have; add their source and target", found.row.values
        )
    found = found.sort_values(["row", "link"])
    return References(found.link.to_numpy(), found.row.to_numpy(), are_links=True)


def nodes_in_column(table: Table, column: int, net: Network) -> np.ndarray:
    nodes = places_as_written(table.texts(column).to_numpy(zero_copy_only=False), net.labels)
    table.rows.refuse(nodes < 0, "names a node that the network does not have")
    return nodes


def _spelled_as_ids(table: Table, column: int, net: Network) -> np.ndarray:
    """The column's texts, each in the spelling of the id that it names."""
    texts = table.texts(column).to_numpy(zero_copy_only=False)
    ids = as_texts(link_ids(net)).to_numpy(zero_copy_only=False)
    places = places_as_written(texts, ids)
    texts[places >= 0] = ids[places[places >= 0]]
    return texts
