"""From a path to its files, and from a file to its bytes and text."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import webencodings

from netfray.errors import InputError, option
from netfray.formats.companions import companions
from netfray.formats.gtfs import GTFS, is_gtfs_feed
from netfray.formats.memory import (
    BYTES_PER_CELL,
    BYTES_PER_CHARACTER,
    BYTES_PER_LINE,
    require_free_memory,
    require_memory,
)
from netfray.formats.options import Options
from netfray.networks.columns import listed

MAX_BYTES = 2_000_000_000  # unpacked; Arrow's offsets into text are 32 bits
CHUNK_BYTES = 4_000_000
# Lists of distinct nodes and edges unpack to 10 to 50 times their size, and one repeated edge to 300 times or more.
MAX_COMPRESSION = 200
SMALL_BYTES = 20_000_000  # up to this size, a file may be compressed by any factor
# The lines and cells of a text are counted in so many stretches of so many bytes.
SAMPLES, SAMPLE_BYTES = 50, 2000
CELL_END = re.compile(rb"[,;|\t] *| +|\r\n?|\n")
NOT_A_NETWORK = re.compile(r"[.~]|__MACOSX|(readme|licen[cs]e)(\.|$)|meta\.|(thumbs\.db|desktop\.ini)$|.*\.md$", re.I)
OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".lz4": partial(pa.input_stream, compression="lz4"),
    ".zst": partial(pa.input_stream, compression="zstd"),
}


def files_of(path: str | Path) -> list[Path]:
    """The files that reading `path` depends on."""
    path = Path(path)
    if not path.is_dir():
        return [path, *companions(path)]
    files = []
    for entry in sorted(path.iterdir()):
        if not NOT_A_NETWORK.match(entry.name) and not _leads_back(entry):
            files += files_of(entry) if entry.is_dir() else [entry]
    return files


def _leads_back(entry: Path) -> bool:
    """Whether this is a link to a folder that it lies in, whose files would then be listed again and again."""
    return entry.is_symlink() and any(entry.resolve() == folder.resolve() for folder in entry.absolute().parents)


class Source:
    """One file, unpacked, with the user's options. `stored_bytes` is its size before it was unpacked."""

    def __init__(self, path: Path, options: Options) -> None:
        self.path, self.options, self.name = path, options, path.name.lower()
        try:
            self.data = self._unpack()
            self.stored_bytes = path.stat().st_size or len(self.data)  # a pipe has no size
        except (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
            raise InputError(getattr(error, "strerror", None) or f"the archive is damaged: {error}") from error
        if not self.data or self.data.isspace():
            raise InputError("the file is empty")

    def _unpack(self) -> bytes:
        if self.suffix in (".tgz", ".7z", ".rar") or ".tar" in Path(self.name).suffixes:
            raise InputError("this is an archive of several files; unpack it first")
        if self.suffix == ".zip":
            return self._unzip()
        if self.suffix not in OPENERS and self.path.is_file():
            require_size(self.path.stat().st_size)
            return self.path.read_bytes()
        opener = OPENERS.get(self.suffix, partial(open, mode="rb"))
        if self.suffix in OPENERS:
            self.name = self.name.removesuffix(self.suffix)
        with opener(self.path) as file:
            return _read_within_limit(file)

    def _unzip(self) -> bytes:
        with zipfile.ZipFile(self.path) as archive:
            files = [name for name in archive.namelist() if not name.endswith("/")]
            files = [name for name in files if not any(map(NOT_A_NETWORK.match, name.split("/")))]
            if is_gtfs_feed(files):
                raise GTFS.refusal()
            if len(files) != 1:
                raise InputError(f"the archive holds {len(files)} files; unpack it and name a file or the folder")
            self.name = files[0].lower()
            return _read_within_limit(archive.open(files[0]))

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix

    def refuse_repetition(self, unpacked_bytes: int) -> None:
        """For the formats that become a Python object for each node and edge, and whose count shows only at the end."""
        if unpacked_bytes > max(SMALL_BYTES, MAX_COMPRESSION * self.stored_bytes):
            raise InputError(
                f"the file unpacks to {unpacked_bytes / 1e6:,.0f} MB, and the limit is {MAX_COMPRESSION} times its "
                "size; a file that is not compressed may hold more"
            )

    @cached_property
    def text(self) -> str:
        """The content as text, with plain line feeds. A byte-order mark decides the encoding."""
        if len(self.data) > SAMPLES * SAMPLE_BYTES:
            self._require_memory_for_text()
        example = option("encoding", "windows-1252")
        advice = f"if it is a table, save it as UTF-8 or CSV, or name its encoding, such as {example}"
        try:
            text, _ = webencodings.decode(self.data, self.options.encoding, errors="strict")
        except LookupError as error:
            raise InputError(f"unknown encoding {self.options.encoding!r}") from error
        except UnicodeDecodeError as error:
            line = len(self.data[: error.start + 1].splitlines())
            raise InputError(f"line {line} is not {self.options.encoding} text; {advice}") from error
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if "\0" in text:
            raise InputError(f"line {line_at(text, text.index('\0'))} holds a zero byte, so it is no text; {advice}")
        return text

    def _require_memory_for_text(self) -> None:
        """Counting all lines and cells would add a tenth to the time of reading, so they are estimated."""
        size = len(self.data)
        sample = b"".join(self.data[start : start + SAMPLE_BYTES] for start in range(0, size, size // SAMPLES))
        lines, cells = len(sample.splitlines()), len(CELL_END.findall(sample))
        needed = size * (BYTES_PER_CHARACTER + (BYTES_PER_LINE * lines + BYTES_PER_CELL * cells) / len(sample))
        require_memory(needed, f"{size / 1e6:,.0f} MB of text", self.stored_bytes)


def _read_within_limit(file: IO[bytes]) -> bytes:
    content = io.BytesIO()  # joining the chunks at the end would take twice the memory
    while chunk := file.read(CHUNK_BYTES):
        require_size(content.tell() + len(chunk))
        content.write(chunk)
    return content.getvalue()


def require_size(unpacked_bytes: int) -> None:
    if unpacked_bytes > MAX_BYTES:
        raise InputError(f"the file holds more than the limit of {MAX_BYTES / 1e9:g} GB")
    require_free_memory(unpacked_bytes, "unpacking the file")


@contextmanager
def damaged_unless(kind: str) -> Iterator[None]:
    """Turn any failure of another library's reader into an error that names the file as damaged."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"the file is damaged, or is not {kind}: {error}") from error


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def pick_part[T](kind: str, parts: Mapping[str, T], wanted: str | None) -> tuple[str, T]:
    """The only one of `parts`, or the one that the user named."""
    if wanted is None and len(parts) == 1:
        return next(iter(parts.items()))
    if wanted is None or wanted not in parts:
        raise InputError(f"it holds {len(parts):,} {kind} ({listed(parts)}); name one of them with {option('part')}")
    return wanted, parts[wanted]
