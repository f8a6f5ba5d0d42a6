"""Rows of cells that know their line numbers.

Arrow splits the lines, and Python's csv module those few whose quotation marks hide a delimiter or a line break.
The CSV readers of Arrow and pandas will not do: they lose line numbers, and fail on rows of unequal length.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netfray.compute import in_parallel
from netfray.errors import InputError
from netfray.formats.memory import BYTES_PER_OBJECT, require_free_memory
from netfray.networks.spellings import matches

BLANKS = " "  # as a delimiter, it stands for any run of spaces and tabs
WORD = r'(?:"[^"]*"|[^\s"]\S*)'
TRAILING_COMMENT = rf"^(\s*{WORD}(?:\s+{WORD})+?)\s+(?:#(?:[ #].*)?|%(?:[ %].*)?)$"
SHOWN_CHARACTERS = 50
# Blocks are split on all cores. At this size each stays in the processor's cache.
BLOCK_CHARACTERS = 500_000


class Dialect(NamedTuple):
    delimiter: str
    comments: bool
    most_cells: int | None
    has_quotes: bool


class Block(NamedTuple):
    """The cells of some lines, and for each line what `Rows` holds."""

    cells: pa.Array
    spans: np.ndarray
    widths: np.ndarray
    is_comment: np.ndarray
    marked: np.ndarray
    lines: pa.Array | None  # kept only where quotation marks may call for a second look


@dataclass(frozen=True)
class Rows:
    """Row r is the `widths[r]` cells from `starts[r]`, of which the last is not empty."""

    cells: pa.Array
    starts: np.ndarray
    widths: np.ndarray
    spans: np.ndarray  # the width with trailing empty cells
    lines: np.ndarray
    marked: np.ndarray  # the row starts with # or % and no space after it: a comment, or a label like #python
    comments: int = 0  # lines left out

    @classmethod
    def split(cls, text: str, delimiter: str = BLANKS, comments: bool = True, most_cells: int | None = None) -> Self:
        """Cells are trimmed and unquoted, and empty rows left out. With `most_cells`, the last takes the rest."""
        has_quotes = '"' in text
        split_block = partial(_split_block, Dialect(delimiter, comments, most_cells, has_quotes))
        blocks = list(in_parallel(split_block, _blocks(text)))
        cells = pa.concat_arrays([block.cells for block in blocks])
        spans, widths, is_comment, marked = (
            np.concatenate([getattr(block, name) for block in blocks])
            for name in ("spans", "widths", "is_comment", "marked")
        )
        starts = np.cumsum(spans, dtype=np.int32) - spans
        numbers = np.arange(1, len(spans) + 1, dtype=np.int32)
        rows = cls(cells, starts, widths, spans, numbers, marked, int(np.count_nonzero(is_comment)))
        if has_quotes:
            lines = pa.chunked_array([block.lines for block in blocks])
            rows = _with_quoted_rows(rows, lines, is_comment, delimiter, most_cells)
        return rows.only((rows.widths > 0) & ~is_comment)

    @classmethod
    def of_sheet(cls, cells: pa.Array, lengths: np.ndarray, lines: np.ndarray) -> Self:
        """From the cells of a sheet, row after row, and the number of cells and the line of each row.

        Empty rows are left out. Every row spans as many columns as the widest, as in a sheet that is saved as CSV.
        """
        cells, starts = pc.utf8_trim_whitespace(cells), np.cumsum(lengths) - lengths
        widths = _widths(cells, starts, lengths) if len(cells) else lengths
        spans = np.full(len(widths), lengths.max(initial=0))
        return cls(cells, starts, widths, spans, lines, np.zeros(len(widths), bool)).only(widths > 0)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: slice | np.ndarray) -> Self:
        return replace(
            self,
            starts=self.starts[which],
            widths=self.widths[which],
            spans=self.spans[which],
            lines=self.lines[which],
            marked=self.marked[which],
        )

    def only(self, is_kept: np.ndarray) -> Self:
        """`self[is_kept]`, without a copy where only leading rows go."""
        first = int(is_kept.argmax()) if len(is_kept) else 0
        return self[first:] if is_kept[first:].all() else self[is_kept]

    def row(self, index: int) -> list[str]:
        return self.cells.slice(self.starts[index], self.widths[index]).to_pylist()

    def column(self, index: int) -> pa.Array:
        """Empty where a row is too short."""
        is_short = self.widths <= index
        if not is_short.any():
            return pc.take(self.cells, self.starts + index, boundscheck=False)
        return self.cells.take(pa.array(self.starts + index, mask=is_short)).fill_null("")

    def after(self, columns: int) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        """All cells past the first `columns`, with the row and the remaining column of each."""
        counts = np.maximum(0, self.widths - columns).astype(np.int32)
        rows = np.repeat(np.arange(len(self), dtype=np.int32), counts)
        places = np.arange(len(rows), dtype=np.int32)
        places -= np.repeat(np.cumsum(counts, dtype=np.int32) - counts, counts)
        return self.cells.take((self.starts + columns)[rows] + places), rows, places

    def fault(self, index: int, cause: str) -> InputError:
        shown = " ".join(filter(None, self.row(index)))
        if len(shown) > SHOWN_CHARACTERS:
            shown = shown[:SHOWN_CHARACTERS] + "..."
        return InputError(f"line {self.lines[index]} ({shown!r}) {cause}")

    def refuse(self, faulty: np.ndarray, cause: str, owners: np.ndarray | None = None) -> None:
        """Raise the first fault, if any. `faulty` marks rows, or cells that lie in the rows `owners`."""
        if faulty.any():
            raise self.fault(int(faulty.argmax() if owners is None else owners[faulty.argmax()]), cause)


def _blocks(text: str) -> Iterator[str]:
    """Pieces of the text that end where a line does, without that line break."""
    start, last = 0, len(text) - 1 if text.endswith("\n") else len(text)
    while (end := text.find("\n", start + BLOCK_CHARACTERS, last)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:last]


def _split_block(dialect: Dialect, text: str) -> Block:
    """Split at every delimiter, even between quotation marks."""
    delimiter = dialect.delimiter
    lines = pc.split_pattern(pa.array([text]), "\n").values
    is_comment = marked = np.zeros(len(lines), bool)
    if dialect.comments and ("#" in text or "%" in text):
        blank = " " if delimiter == "\t" else r"[ \t]"
        is_comment = matches(lines, rf"^{blank}*([#%]({blank}|$)|##|%%)")
        marked = matches(lines, rf"^{blank}*[#%]") & ~is_comment
        if delimiter == BLANKS and dialect.most_cells is None:
            lines = pc.replace_substring_regex(lines, TRAILING_COMMENT, r"\1")

    lists = _cell_lists(lines, dialect)
    cells, offsets = lists.values, lists.offsets.to_numpy()
    has_padding = delimiter != BLANKS and (" " in text or (delimiter != "\t" and "\t" in text))
    if has_padding or not text.isascii():
        cells = pc.utf8_trim_whitespace(cells)
    if dialect.has_quotes:
        unquoted = pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(cells, 1, -1))
        cells = pc.if_else(matches(cells, r'^"[^"]*"$'), unquoted, cells)
    spans = np.diff(offsets)
    widths = _widths(cells, offsets[:-1], spans)
    return Block(cells, spans, widths, is_comment, marked, lines if dialect.has_quotes else None)


def _cell_lists(lines: pa.Array, dialect: Dialect) -> pa.ListArray:
    splits = None if dialect.most_cells is None else dialect.most_cells - 1
    if dialect.delimiter != BLANKS:
        return pc.split_pattern(lines, dialect.delimiter, max_splits=splits)
    return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines), max_splits=splits)


def _widths(cells: pa.Array, starts: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The number of cells in each row, without the empty ones at its end."""
    lengths = pc.binary_length(cells).to_numpy()
    if lengths.min() > 0:
        return spans
    filled_up_to = np.maximum.accumulate(np.where(lengths > 0, np.arange(1, len(cells) + 1, dtype=np.int32), 0))
    return np.clip(filled_up_to[starts + spans - 1] - starts, 0, spans)


def _with_quoted_rows[R: Rows](
    rows: R, lines: pa.ChunkedArray, is_comment: np.ndarray, delimiter: str, most_cells: int | None
) -> R:
    """Split those lines again in which quotation marks hide a delimiter, a line break or another such mark.

    `rows` has a row for each line. Their new cells go after all others, and the lines that a row runs into are emptied.
    """
    separators = r" \t" if delimiter == BLANKS else rf"\x{ord(delimiter):02x}"
    hides_something = matches(lines, rf'(^|[{separators}]) *"[^"{separators}]*([{separators}]|$|"")') & ~is_comment
    if not hides_something.any():
        return rows
    quoted = int(np.count_nonzero(hides_something))
    require_free_memory(BYTES_PER_OBJECT * quoted, f"{quoted:,} lines with quoted delimiters")
    texts: list[str] = []
    firsts, spans = [], []
    for first, last, cells in _csv_rows(lines, np.flatnonzero(hides_something), delimiter):
        if most_cells is not None and len(cells) > most_cells:
            cells[most_cells - 1 :] = [delimiter.join(cells[most_cells - 1 :])]
        if last > first:
            rows.widths[first + 1 : last + 1] = 0
        firsts.append(first)
        spans.append(len(cells))
        texts += cells
    more_cells, starts = pc.utf8_trim_whitespace(pa.array(texts)), np.cumsum(spans) - spans
    rows.starts[firsts], rows.spans[firsts] = len(rows.cells) + starts, spans
    rows.widths[firsts] = _widths(more_cells, starts, np.array(spans))
    return replace(rows, cells=pa.concat_arrays([rows.cells, more_cells]))


def _csv_rows(lines: pa.ChunkedArray, chosen: np.ndarray, delimiter: str) -> Iterator[tuple[int, int, list[str]]]:
    """The first line, the last line and the cells of each row that starts in a chosen line."""
    pending: list[str] = []  # the first line of the next row
    first = last = -1

    def feed() -> Iterator[str]:
        """The csv module asks for a further line while a quoted cell is open."""
        nonlocal last
        while True:
            if pending:
                yield pending.pop()
                continue
            last += 1
            if last == len(lines) or delimiter == BLANKS:
                raise InputError(f"line {first + 1}: a quotation mark is never closed")
            yield lines[last].as_py() + "\n"

    texts = lines.take(chosen)
    if delimiter == BLANKS:
        texts = pc.ascii_trim_whitespace(pc.replace_substring(texts, "\t", " "))
    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True)
    limit = csv.field_size_limit(lines.nbytes)  # a road's geometry can exceed the usual limit
    try:
        for index, text in zip(chosen.tolist(), texts.to_pylist(), strict=True):
            if index > last:
                first = last = index
                pending.append(text + "\n")
                row = next(reader)
                if last > first:
                    _require_closed(lines[first : last + 1], first, delimiter)
                yield first, last, row
    finally:
        csv.field_size_limit(limit)


def _require_closed(lines: pa.ChunkedArray, first: int, delimiter: str) -> None:
    """A stray quotation mark would swallow all lines up to the next one, which then does not end a cell."""
    text = re.sub(r'" +', '"', "\n".join(lines.to_pylist()))
    try:
        next(csv.reader([text], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(f"line {first + 1}: a quotation mark is never closed") from None
