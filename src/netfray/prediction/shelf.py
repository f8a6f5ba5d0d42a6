"""Model inputs on disk: an Arrow file with one compressed record per network, read one at a time."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from netfray.files import FORMAT_KEY, STAMP, replacing, require_known_format

RECORD = pa.schema({"shape": pa.list_(pa.int64()), "values": pa.list_(pa.float32())}, STAMP)


def write_shelf(path: Path, arrays: Iterable[np.ndarray]) -> None:
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with replacing(path) as scratch, pa.ipc.new_file(scratch, RECORD, options=options) as file:
        for array in arrays:
            file.write_batch(pa.record_batch([[array.shape], [array.ravel()]], RECORD))


class Shelf:
    def __init__(self, path: Path) -> None:
        self.file = pa.ipc.open_file(pa.OSFile(str(path)), options=pa.ipc.IpcReadOptions(use_threads=False))
        require_known_format(path, self.file.schema.metadata[FORMAT_KEY.encode()])

    def __getitem__(self, row: int) -> np.ndarray:
        shape, values = (column.values.to_numpy() for column in self.file.get_batch(row).columns)
        return values.reshape(shape)
