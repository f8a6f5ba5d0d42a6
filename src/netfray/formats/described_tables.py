"""A whole network as CSV or Parquet: a table of edges, a table of nodes, and their description.

NAME.csv has the other two beside it. A Parquet file holds them in its footer.
"""

import base64
import hashlib
import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from netfray.errors import InputError, option
from netfray.files import replacing
from netfray.formats.companions import csv_description, csv_nodes
from netfray.formats.listing import Listing, as_labels
from netfray.formats.parquet import parquet_table
from netfray.formats.portable import (
    DESCRIPTION_KEY,
    TYPES,
    Column,
    Description,
    Portable,
    parse_description,
    restored,
)
from netfray.formats.sources import Source, damaged_unless
from netfray.formats.spreadsheets import guard, unguard
from netfray.networks.tables import distinct_names

PARQUET_MAGIC = b"PAR1"
NODES_KEY = f"{DESCRIPTION_KEY}.nodes."
# Parquet's readers refuse a value of more than 100 MB in a footer.
FOOTER_VALUE_BYTES = 50_000_000
NULLABLE_DTYPES = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def write_csv_files(network: Portable, path: Path) -> None:
    nodes_path, description_path = csv_nodes(path), csv_description(path)
    if nodes_path.exists() and not description_path.exists():
        raise InputError(
            f"the nodes would go to {nodes_path}, which exists and belongs to no network that netfray wrote; "
            "move that file, or choose another name"
        )
    description = _with_graph_values(network)
    with replacing(path) as edges, replacing(nodes_path) as nodes, replacing(description_path) as described:
        arrow_csv.write_csv(_with_texts_changed(_edge_table(network), guard), edges)
        arrow_csv.write_csv(_with_texts_changed(_node_table(network), guard), nodes)
        description.edges_sha256 = _digest(edges.read_bytes())
        described.write_text(description.as_json(indent=1) + "\n", "utf-8")


def write_parquet(network: Portable, path: Path) -> None:
    import pyarrow.parquet as pq

    node_file = io.BytesIO()
    pq.write_table(_node_table(network), node_file, compression="zstd")
    nodes = base64.b64encode(node_file.getvalue())
    footer = {DESCRIPTION_KEY: _with_graph_values(network).as_json().encode()}
    for number, start in enumerate(range(0, len(nodes), FOOTER_VALUE_BYTES)):
        footer[f"{NODES_KEY}{number:04}"] = nodes[start : start + FOOTER_VALUE_BYTES]
    edges = _edge_table(network)
    with replacing(path) as scratch, pq.ParquetWriter(scratch, edges.schema, compression="zstd") as file:
        file.write_table(edges)
        file.add_key_value_metadata(footer)


def _edge_table(network: Portable) -> pa.Table:
    ids = {} if network.ids is None else {"id": network.ids}
    sources, targets = (network.labels.take(ends) for ends in network.ends.T)
    return pa.table(ids | {"source": sources, "target": targets} | network.edges)


def _node_table(network: Portable) -> pa.Table:
    """The labels come first, under another name if an attribute is called label."""
    return pa.table({distinct_names([*network.nodes, "label"])[-1]: network.labels} | network.nodes)


def _with_graph_values(network: Portable) -> Description:
    values = {name: cells[0].as_py() for name, cells in network.graph.items()}
    return replace(network.description, graph_values=values)


def _with_texts_changed(table: pa.Table, change: Callable[[pd.Series], pd.Series]) -> pa.Table:
    """Apply `change` to the names of the columns, and once to each distinct text."""
    columns = []
    for column in table.columns:
        if column.type == pa.string():
            distinct = column.unique().drop_null()
            column = pa.array(change(distinct.to_pandas()), pa.string()).take(pc.index_in(column, distinct))
        columns.append(column)
    return pa.table(columns, change(pd.Series(table.column_names)).tolist())


def _digest(data: bytes) -> str:
    """Git may change the ends of lines, so those do not count."""
    return hashlib.sha256(data.replace(b"\r", b"")).hexdigest()


def is_described(source: Source) -> bool:
    """Whether `write` wrote this table. With `columns`, the user asks for it to be read as any other table."""
    if source.options.columns is not None:
        return False
    if source.data.startswith(PARQUET_MAGIC):
        return DESCRIPTION_KEY.encode() in _footer(source)
    return source.suffix == ".csv" and csv_description(source.path).is_file()


def _footer(source: Source) -> dict[bytes, bytes]:
    import pyarrow.parquet as pq

    with damaged_unless("a Parquet file"):
        return pq.read_metadata(pa.BufferReader(source.data)).metadata or {}


def read_described(source: Source) -> Listing:
    if not is_described(source):
        raise InputError(f"this is no table that netfray wrote with its nodes; pass {option('format', 'edges')}")
    edges, nodes, description = _parquet_parts(source) if source.data.startswith(PARQUET_MAGIC) else _csv_parts(source)
    if not {"source", "target"} <= set(edges.column_names) or edges["source"].null_count or edges["target"].null_count:
        raise InputError(f"an edge lacks its source or target; to read a plain table pass {option('format', 'edges')}")
    declared = nodes.column(0).cast(pa.string()).combine_chunks()
    if declared.null_count or len(declared.unique()) < len(declared):
        raise InputError("a label in its table of nodes is missing, or occurs twice")
    # The declared labels come first and keep their places. Edges that were added by hand may name more.
    ends = [edges[end].cast(pa.string()).combine_chunks() for end in ("source", "target")]
    encoded = pa.concat_arrays([declared, *ends]).dictionary_encode()
    listing = Listing(
        as_labels(encoded.dictionary),
        encoded.indices.to_numpy()[len(declared) :].reshape(2, -1).T,
        description.directed,
        node_attributes=_frame(nodes.remove_column(0)).reindex(range(len(encoded.dictionary))),
        edge_attributes=_frame(edges.drop_columns(["source", "target"])),
        graph_attributes=description.graph_values or {},
    )
    if "id" in edges.column_names:
        listing.ids = listing.edge_attributes.pop("id").to_numpy(object, na_value=None)  # type: ignore[union-attr]
    if not source.data.startswith(PARQUET_MAGIC):
        listing.remarks.append(f"with {csv_nodes(source.path).name} and {csv_description(source.path).name}")
    return restored(listing, description)


def _frame(table: pa.Table) -> pd.DataFrame:
    return table.to_pandas(types_mapper=NULLABLE_DTYPES.get)


def _parquet_parts(source: Source) -> tuple[pa.Table, pa.Table, Description]:
    footer = _footer(source)
    description = parse_description(footer[DESCRIPTION_KEY.encode()], source.path)
    with damaged_unless("a Parquet file"):
        nodes = base64.b64decode(b"".join(footer[key] for key in sorted(footer) if key.startswith(NODES_KEY.encode())))
    return parquet_table(source.data, source.stored_bytes), parquet_table(nodes, source.stored_bytes), description


def _csv_parts(source: Source) -> tuple[pa.Table, pa.Table, Description]:
    description_path, nodes_path = csv_description(source.path), csv_nodes(source.path)
    description = parse_description(description_path.read_bytes(), description_path)
    alone = f"pass {option('format', 'edges')} to read the edges alone"
    if not nodes_path.is_file():
        raise InputError(f"its table of nodes, {nodes_path.name}, is missing; put it back, or {alone}")
    # The files beside a table that another program has overwritten would add nodes that do not belong.
    if source.options.format is None and description.edges_sha256 != _digest(source.data):
        raise InputError(
            f"it has changed since netfray wrote it with {nodes_path.name} and {description_path.name}; "
            f"pass {option('format', 'netfray')} if those still belong to it, or else delete them or {alone}"
        )
    text = Column(type="string", dtype="object")
    link_columns = {"id": description.ids or text, "source": text, "target": text}
    label_column = {str(distinct_names([*description.node_columns, "label"])[-1]): text}
    try:
        edges = _read_csv(source.data, description.edge_columns | link_columns)
        nodes = _read_csv(Source(nodes_path, source.options).data, description.node_columns | label_column)
    except (pa.ArrowInvalid, UnicodeDecodeError) as error:
        raise InputError(f"it or {nodes_path.name} is not as netfray wrote it ({error}); {alone}") from None
    return edges, nodes, description


def _read_csv(data: bytes, columns: dict[str, Column]) -> pa.Table:
    """An empty cell is a missing value, and "" an empty text. Numbers are inferred, so that 5 can be edited to 5.5."""
    names = guard(pd.Series(list(columns))).tolist()
    types = {name: TYPES.get(column.type) for name, column in zip(names, columns.values(), strict=True)}
    conversion = arrow_csv.ConvertOptions(
        column_types={name: kind for name, kind in types.items() if kind in (pa.string(), pa.float64())},
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    table = arrow_csv.read_csv(
        pa.BufferReader(data),
        read_options=arrow_csv.ReadOptions(block_size=len(data) + 1),  # a row must not be longer than a block
        parse_options=arrow_csv.ParseOptions(newlines_in_values=True),
        convert_options=conversion,
    )
    return _with_texts_changed(table, unguard)
