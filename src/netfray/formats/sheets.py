"""Tables in Excel workbooks. pandas pads each sheet to a rectangle, which one stray cell can make huge."""

import io
import zipfile
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np
import pyarrow as pa

from netfray.errors import InputError
from netfray.formats.memory import BYTES_PER_CHARACTER, BYTES_PER_VALUE, require_memory
from netfray.formats.rows import Rows
from netfray.formats.sources import Source, damaged_unless, pick_part
from netfray.networks.columns import listed

HEADER_ROWS = 20
LAST_ROW = 1_048_576  # of a sheet in Excel


def is_workbook(source: Source) -> bool:
    return source.suffix in (".xlsx", ".xlsm")


def sheet_rows(source: Source, is_header: Callable[[list[str]], bool], advice: str) -> tuple[Rows, list[str]]:
    """The chosen sheet, the only one, or the only one with a known header; and a remark if there are more."""
    sheets = {name: rows for name, rows in _sheets(source).items() if len(rows)}
    if not sheets:
        raise InputError("the workbook is empty")
    candidates = sheets
    if source.options.part is None:
        candidates = {name: rows for name, rows in sheets.items() if _has_header(rows, is_header)} or sheets
        if len(candidates) > 1:
            raise InputError(f"it holds {len(candidates)} sheets ({listed(candidates)}); {advice}")
    name, rows = pick_part("sheets", candidates, source.options.part)
    return rows, [f"only the sheet {name!r} was read"] if len(sheets) > 1 else []


def _has_header(rows: Rows, is_header: Callable[[list[str]], bool]) -> bool:
    return any(is_header(rows.row(index)) for index in range(min(HEADER_ROWS, len(rows))))


def _sheets(source: Source) -> dict[str, Rows]:
    from openpyxl import load_workbook

    with damaged_unless("an Excel workbook"):
        members = zipfile.ZipFile(io.BytesIO(source.data)).infolist()
        source.refuse_repetition(sum(member.file_size for member in members))
        with closing(load_workbook(io.BytesIO(source.data), read_only=True, data_only=True, keep_links=False)) as book:
            return {sheet.title: _rows(sheet, source.stored_bytes) for sheet in book.worksheets}


def _rows(sheet: Any, stored_bytes: int) -> Rows:
    """The rows that hold anything, without the empty columns on their left."""
    filled = _filled_cells(sheet)
    if not filled:
        return Rows.of_sheet(pa.array([], pa.string()), np.empty(0, int), np.empty(0, int))
    margin = min(min(cells) for cells in filled.values())
    spans = [range(margin, max(cells) + 1) for cells in filled.values()]
    lengths = np.array([len(span) for span in spans])
    # A workbook stores a text once, however many cells show it.
    characters = sum(len(text) for cells in filled.values() for text in cells.values())
    require_memory(
        BYTES_PER_VALUE * lengths.sum() + BYTES_PER_CHARACTER * characters,
        f"the {lengths.sum():,} cells and {characters:,} characters of the sheet {sheet.title!r}",
        stored_bytes,
    )
    texts = [cells.get(column, "") for cells, span in zip(filled.values(), spans, strict=True) for column in span]
    return Rows.of_sheet(pa.array(texts, pa.string()), lengths, np.array(list(filled)))


def _filled_cells(sheet: Any) -> dict[int, dict[int, str]]:
    """The text of each cell that shows any, by its row from 1 and its column from 0."""
    sheet.reset_dimensions()  # the size that a sheet announces is often wrong
    filled = {}
    for line, row in enumerate(sheet.rows, 1):
        if line > LAST_ROW:
            raise InputError(f"the sheet {sheet.title!r} has more than Excel's {LAST_ROW:,} rows")
        texts = ((column, _text(cell)) for column, cell in enumerate(row) if cell.value is not None)
        if cells := {column: text for column, text in texts if text and not text.isspace()}:
            filled[line] = cells
    return filled


def _text(cell: Any) -> str:
    """An error such as #N/A is an empty cell, and a whole number has no decimals."""
    if cell.data_type == "e":
        return ""
    if isinstance(cell.value, float) and cell.value.is_integer():
        return str(int(cell.value))
    return str(cell.value)
