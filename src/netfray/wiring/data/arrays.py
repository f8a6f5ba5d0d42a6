"""NumPy archives, which are never unpickled."""

from pathlib import Path

import numpy as np

from netfray.errors import InputError
from netfray.formats.memory import require_free_memory
from netfray.formats.sources import damaged_unless
from netfray.wiring.data.options import MAX_VALUES

MAX_BYTES = 8 * MAX_VALUES  # unpacked, at eight bytes a value


class Archive(dict[str, np.ndarray]):
    """The arrays of an npz file, by their names in lower case."""

    def __init__(self, path: Path) -> None:
        with damaged_unless("an npz archive of plain arrays"), np.load(path, allow_pickle=False) as file:
            unpacked = sum(entry.file_size for entry in file.zip.infolist())
            if unpacked > MAX_BYTES:
                raise InputError(f"the archive holds more than the limit of {MAX_BYTES / 1e9:g} GB")
            require_free_memory(unpacked, "unpacking the archive")
            super().__init__({name.lower(): file[name] for name in file})

    def __missing__(self, name: str) -> np.ndarray:
        raise InputError(f"there is no array {name!r}, only {', '.join(self)}")
