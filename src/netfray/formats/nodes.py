"""A table of nodes that goes with a file of edges."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from netfray.errors import InputError
from netfray.formats.options import Options
from netfray.formats.parquet import is_parquet, parquet_frame
from netfray.formats.rows import Rows
from netfray.formats.sources import Source
from netfray.formats.spreadsheets import places_as_written, unguard
from netfray.formats.tables import Clues, Table, table_in
from netfray.networks.columns import named_pairs, plain
from netfray.networks.link_ids import without_row_numbers
from netfray.networks.network import Network
from netfray.networks.node_tables import ID_NAME, LABEL_NAME, label_column, with_node_table
from netfray.networks.tables import distinct_names


class NodeTable:
    """A file or a DataFrame. Which column holds the labels depends on the network that it is joined to."""

    def __init__(self, table: str | PathLike[str] | pd.DataFrame, options: Options) -> None:
        self.frame: pd.DataFrame | None = None
        self.path: Path | None = None
        if isinstance(table, pd.DataFrame):
            self.frame = table
            return
        self.path = Path(table).expanduser()
        with self._naming_the_file():
            self.source = Source(self.path, Options(encoding=options.encoding))
            if is_parquet(self.source):
                self.frame = parquet_frame(self.source)

    def is_in(self, file: Path) -> bool:
        return self.path is not None and self.path.resolve() == file.resolve()

    def joined_to(self, net: Network) -> tuple[Network, str]:
        """The network with the nodes' attributes, and a remark on the table."""
        with self._naming_the_file():
            if self.frame is not None:
                return with_node_table(net, self.frame)
            return with_node_table(net, _by_label(table_in(self.source, _clues(net)), net))

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if self.path is None:
                raise
            raise InputError(f"{self.path}: {error}") from error


def _clues(net: Network) -> Clues:
    def is_node(cell: str) -> bool:
        return bool(places_as_written(np.array([cell], object), net.labels)[0] >= 0)

    def is_header(row: list[str]) -> bool:
        names = filter(None, map(plain, row))
        if not any(ID_NAME.fullmatch(name) or LABEL_NAME.fullmatch(name) for name in names):
            return False
        return not (named_pairs(row) or row[0].isdecimal() or is_node(row[0]))

    def holds_label(row: list[str], below: Rows) -> bool:
        return is_node(row[0])

    def in_doubt(rows: Rows) -> bool:
        """An isolated node may come first, but a header does not start with a number."""
        return not rows.row(0)[0].isdecimal()

    return Clues(is_header, holds_label, in_doubt=in_doubt)


def _by_label(table: Table, net: Network) -> pd.DataFrame:
    """The typed columns under the labels as they were typed."""
    if not len(table):
        raise InputError("the node table is empty")
    names = distinct_names(table.names)
    texts = pd.DataFrame({name: table.texts(place).to_pandas() for place, name in enumerate(names)})
    label_name = label_column(texts, net.labels)
    labels = texts[label_name]
    labels = labels.where(labels.isin(net.labels), unguard(labels))
    table.rows.refuse((labels == "").to_numpy(), "names no node")
    table.rows.refuse(labels.duplicated().to_numpy(), "repeats an earlier node")
    columns = {name: table.typed(place) for place, name in enumerate(names) if name != label_name}
    return without_row_numbers(pd.DataFrame(columns, labels.index)).set_axis(pd.Index(labels, name="label"))
