"""Tables in Parquet files."""

import numpy as np
import pandas as pd
import pyarrow as pa

from netfray.formats.memory import BYTES_PER_CHARACTER, BYTES_PER_VALUE, require_memory
from netfray.formats.rows import Rows
from netfray.formats.sources import Source, damaged_unless
from netfray.networks.spellings import as_texts

SAMPLE_ROWS = 100


def is_parquet(source: Source) -> bool:
    return source.data.startswith(b"PAR1\x15")


def parquet_table(data: bytes, stored_bytes: int) -> pa.Table:
    """Repeated values take almost no room in the file, so its footer and its first rows must tell the table's size."""
    import pyarrow.parquet as pq

    with damaged_unless("a Parquet file"):
        file = pq.ParquetFile(pa.BufferReader(data))
        groups = [file.metadata.row_group(number) for number in range(file.num_row_groups)]
        rows = sum(group.num_rows for group in groups)
        values = sum(group.column(place).num_values for group in groups for place in range(group.num_columns))
        require_memory(BYTES_PER_VALUE * values, f"{rows:,} rows with {values:,} values", stored_bytes)
        if sample := next(file.iter_batches(SAMPLE_ROWS), None):
            content = f"{rows:,} rows with values as long as the first"
            require_memory(BYTES_PER_CHARACTER * rows * _text_per_row(sample), content, stored_bytes)
        return file.read()


def _text_per_row(sample: pa.RecordBatch) -> float:
    """In bytes. A categorical column keeps its texts once, whatever the number of rows."""
    return sum(column.nbytes for column in sample.columns if not pa.types.is_dictionary(column.type)) / len(sample)


def parquet_frame(source: Source, arrow_texts: bool = False) -> pd.DataFrame:
    """Whole numbers stay exact in a column with gaps. `arrow_texts` spares making a Python object of each text."""
    table = parquet_table(source.data, source.stored_bytes)
    with damaged_unless("a Parquet file"):
        types = {pa.string(): pd.ArrowDtype(pa.string())} if arrow_texts else {}
        frame = table.to_pandas(integer_object_nulls=True, types_mapper=types.get)
    if isinstance(frame.index.dtype, pd.ArrowDtype):
        frame.index = frame.index.astype(object)
    return frame


def with_python_texts(frame: pd.DataFrame) -> pd.DataFrame:
    for name, column in frame.items():
        if isinstance(column.dtype, pd.ArrowDtype):
            frame[name] = column.to_numpy(object, na_value=None)
    return frame


def parquet_rows(source: Source) -> Rows:
    """The names of the columns, and then the cells as they print."""
    frame = parquet_frame(source)
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    # Column by column, so that only one column's cells are Python objects at a time.
    columns = [pa.concat_arrays([pa.array([str(name)]), as_texts(column)]) for name, column in frame.items()]
    height, width = len(frame) + 1, len(columns)
    row_by_row = np.arange(height * width).reshape(width, height).T.ravel()
    cells = pa.chunked_array(columns, pa.string()).take(row_by_row).combine_chunks()
    return Rows.of_sheet(cells, np.full(height, width), np.arange(height) + 1)
