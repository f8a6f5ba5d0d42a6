"""The one reader of tables: for edges, nodes, costs, orders and the data of the wiring study.

It passes over titles and comments, finds the header, and gives each column as texts, numbers or typed values.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from netfray.errors import InputError
from netfray.formats.cells import (
    FLAG,
    INFINITY,
    MISSING,
    NUMBER,
    as_floats,
    grouped_digits,
    may_be_grouped,
    typed_column,
)
from netfray.formats.delimiters import find_delimiter
from netfray.formats.memory import require_table
from netfray.formats.options import Options
from netfray.formats.parquet import is_parquet, parquet_rows
from netfray.formats.rows import BLANKS, Rows
from netfray.formats.sheets import is_workbook, sheet_rows
from netfray.formats.sources import Source
from netfray.networks.columns import plain
from netfray.networks.spellings import matches

MOST_TITLES = 20
SAMPLE_ROWS = 1000
MOST_SAMPLED_COLUMNS = 50
MAX_COLUMNS = 1_000_000  # each becomes several Python objects
# A column with a few bad cells is still one of numbers, so that those cells are refused by their line.
NUMERIC_SHARE = 0.9
PREAMBLE = re.compile(r"(?:[ \t]*(?:[#%].*)?\n){0,1000}")
# R's write.table quotes the name of each row, and leaves that column out of the header.
R_ROW_NAMES = re.compile(r'"[^\n]*"\n"\d+"')
DEFAULTS = Options()


@dataclass
class Table:
    """The rows below a header. Without one, the columns are called by their numbers from 1."""

    names: list[str]
    rows: Rows
    has_header: bool
    thousands: str = ","  # the mark that may group digits
    remarks: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, usual: re.Pattern[str]) -> int | None:
        """The first column with a usual name, whatever its case and punctuation."""
        places = (place for place, name in enumerate(self.names) if usual.fullmatch(plain(name)))
        return next(places, None) if self.has_header else None

    def texts(self, column: int) -> pa.Array:
        return self.rows.column(column)

    def typed(self, column: int) -> pd.Series:
        return typed_column(self.texts(column), self.thousands)

    def is_missing(self, column: int) -> np.ndarray:
        return matches(self.texts(column), MISSING)

    def numbers(self, column: int, decimal: str | None = None, decimal_advice: str = "") -> np.ndarray:
        """NaN where a cell is missing. Digits may be grouped only if `decimal` names the decimal mark."""
        texts, name, is_missing = self.texts(column), self.names[column], self.is_missing(column)
        mark = {".": ",", ",": ".", None: self.thousands}[decimal]
        if decimal:
            texts = pc.if_else(matches(texts, grouped_digits(mark)), pc.replace_substring(texts, mark, ""), texts)
        else:
            advice = decimal_advice.removeprefix("; ") or "write numbers without marks of thousands"
            cause = f"has a {mark!r} in {name!r} that could mark thousands; {advice}"
            self.rows.refuse(may_be_grouped(texts, mark), cause)
        is_number = matches(texts, NUMBER) | matches(texts, INFINITY)
        self.rows.refuse(~is_missing & ~is_number, f"has no plain number for {name!r}")
        return as_floats(pc.if_else(is_missing, None, texts))

    def refuse_long_rows(self, advice: str = "quote cells that hold the delimiter") -> None:
        self.rows.refuse(
            self.rows.widths > len(self.names), f"has more than the table's {len(self.names)} cells; {advice}"
        )


class Clues(NamedTuple):
    """What tells the header of a kind of table from its data. A row is a list of its cells."""

    is_header: Callable[[list[str]], bool]
    # Whether the row holds a label, given the rows below it.
    holds_label: Callable[[list[str], Rows], bool] = lambda row, below: False
    # Names that could be labels too.
    may_be_header: Callable[[list[str]], bool] = lambda row: False
    # Whether the first of the rows is a header, if nothing else tells.
    in_doubt: Callable[[Rows], bool] = lambda rows: False


def read_table(path: Path, options: Options = DEFAULTS, usual_names: str | re.Pattern[str] = "(?!)") -> Table:
    """The table in a text, a workbook or a Parquet file. A row with one of the `usual_names` is its header."""

    def is_header(row: list[str]) -> bool:
        return any(re.fullmatch(usual_names, plain(name)) for name in row if plain(name))

    return table_in(Source(path, options), Clues(is_header))


def table_in(source: Source, clues: Clues) -> Table:
    options = source.options
    if is_parquet(source):
        table = as_table(parquet_rows(source), True, clues)
    elif is_workbook(source):
        rows, _ = sheet_rows(source, clues.is_header, "save the one that is meant as a file of its own")
        table = as_table(rows, options.header, clues)
    else:
        table = _text_table(source.text, options, clues)
    table.refuse_long_rows()
    return table


def _text_table(text: str, options: Options, clues: Clues) -> Table:
    """A line that starts with # and a space is a comment, unless that is how a label starts."""
    delimiter = find_delimiter(text, options.delimiter, clues.is_header)
    text = with_name_for_row_names(text, delimiter)
    rows = Rows.split(text, delimiter, comments=False)
    if options.comments is not False and ("#" in text or "%" in text):
        is_comment = matches(rows.column(0), "^([#%]+ |##|%%)")
        is_comment |= matches(rows.column(0), "^[#%]$") & ((rows.widths == 1) | (delimiter == BLANKS))
        for index in np.flatnonzero(is_comment & (rows.widths == rows.widths[-1:].sum()))[:SAMPLE_ROWS]:
            is_comment[index] = not clues.holds_label(rows.row(index), rows[index + 1 :])
        rows = rows[~is_comment]
    table = as_table(rows, options.header, clues, commented_header(text, delimiter, rows, clues))
    table.thousands = thousands_mark(delimiter)
    return table


def thousands_mark(delimiter: str) -> str:
    """Semicolons separate the cells in the countries that write 1.234,5."""
    return "." if delimiter == ";" else ","


def with_name_for_row_names(text: str, delimiter: str) -> str:
    if not R_ROW_NAMES.match(text):
        return text
    top = Rows.split(text[: text.find("\n", text.find("\n") + 1) + 1] or text, delimiter, comments=False)
    return f'""{delimiter}{text}' if len(top) == 2 and top.spans[1] == top.spans[0] + 1 else text


def commented_header(text: str, delimiter: str, rows: Rows, clues: Clues) -> list[str] | None:
    """The names in the last comment above the rows, if it has one for each column and is no mere sentence."""
    preamble = text[: PREAMBLE.match(text).end()].split("\n")  # type: ignore[union-attr]
    above = [line for line in preamble[: rows.lines[0] - 1] if line.strip("#%-= \t")] if len(rows) else []
    if not above or above[-1].count('"') % 2:
        return None
    line = above[-1].lstrip(" ").lstrip("#%")
    for cells in (Rows.split(line, mark, comments=False) for mark in (delimiter, BLANKS)):
        names = cells.row(0) if len(cells) else []
        if not rows.widths[0] <= len(names) <= rows.spans[0] or matches(pa.array(names), NUMBER).any():
            continue
        is_delimited = delimiter != BLANKS and delimiter in line and ", " not in line
        if is_delimited or clues.is_header(names) or clues.may_be_header(names):
            return names
    return None


def as_table(rows: Rows, header: bool | None, clues: Clues, commented: list[str] | None = None) -> Table:
    """`header` is what the user said. `commented` names the columns, unless the rows have a header of their own."""
    if not len(rows):
        raise InputError("the table is empty")
    refuse_wide_rows(rows)
    titles = count_titles(rows, header, clues)
    rows, remarks = rows[titles:], title_remarks(titles)
    width = max(rows.widths[0], int(np.median(rows.widths[:SAMPLE_ROWS])))
    require_table(len(rows), max(width, len(commented or ())), rows.widths.sum())
    first = rows.row(0)
    if commented is not None and header is not False and not titles and _is_named_by(commented, rows, clues):
        return Table(commented, rows, True, remarks=remarks)
    if header is None:
        header = _has_header(rows, clues)
        if header and not (clues.is_header(first) or clues.may_be_header(first)):
            remarks.append(f"line {rows.lines[0]} taken as the header")
    if header:
        return Table(first, rows[1:], True, remarks=remarks)
    return Table([str(number + 1) for number in range(width)], rows, False, remarks=remarks)


def refuse_wide_rows(rows: Rows) -> None:
    if rows.widths.max() > MAX_COLUMNS:
        line, width = rows.lines[rows.widths.argmax()], rows.widths.max()
        raise InputError(f"line {line} has {width:,} cells, and the limit is {MAX_COLUMNS:,} columns")


def title_remarks(titles: int) -> list[str]:
    if not titles:
        return []
    return ["1 title line skipped" if titles == 1 else f"{titles} title lines skipped"]


def count_titles(rows: Rows, header: bool | None, clues: Clues) -> int:
    """The leading rows that stand above a known header, or that are not shaped like the data and hold no label."""
    top = [rows.row(index) for index in range(min(MOST_TITLES, len(rows) - 1))]
    names = (index for index, row in enumerate(top) if clues.is_header(row) or clues.may_be_header(row))
    index = next((index for index in names if len(top[index]) > 1 or rows.widths[:SAMPLE_ROWS].max() == 1), None)
    if index is not None and header is not False:
        shaped_like_data = [row for row in top[:index] if len(row) in (1, len(top[index]))]
        could_be_data = not clues.is_header(top[index]) and len(top[0]) == len(top[index])
        if not index or not (could_be_data or any(clues.holds_label(row, rows[index:]) for row in shaped_like_data)):
            return index
    for index, row in enumerate(top):
        if not _is_title(rows[index:], header) or clues.holds_label(row, rows[index + 1 :]):
            return index
    return len(top)


def _is_title(rows: Rows, header: bool | None) -> bool:
    """A lone cell above longer rows is a title. So are words above numbers or a header, unless they could head it."""
    row, data = rows.row(0), _typical_row(rows)
    if not row[0] or _is_number(row[0]):
        return False
    if len(row) == 1:
        return bool(rows.widths[:SAMPLE_ROWS].max() > 1)
    if header or _is_number(row[1]):
        return False
    below = rows.row(1)
    has_values = any(re.match(f"{NUMBER}|{FLAG}", cell) for cell in data)
    is_above_header = has_values and len(below) >= len(data) and not any(map(_is_number, below))
    if len(data) > 1 and all(map(_is_number, data[:2])):
        return len(row) != len(data) or is_above_header
    return len(row) < len(below) and is_above_header


def _typical_row(rows: Rows) -> list[str]:
    """The last of the widest rows near the end: another may lack its last cells, or be a footnote."""
    widths = rows.widths[max(len(rows) // 2, len(rows) - SAMPLE_ROWS) :]
    return rows.row(len(rows) - 1 - int(widths[::-1].argmax()))


def _has_header(rows: Rows, clues: Clues) -> bool:
    first = rows.row(0)
    if clues.is_header(first):
        return True
    if clues.holds_label(first, rows[1:]):
        return False
    return clues.may_be_header(first) or _has_text_above_numbers(rows) or clues.in_doubt(rows)


def _is_named_by(commented: list[str], rows: Rows, clues: Clues) -> bool:
    if clues.is_header(rows.row(0)) or _has_text_above_numbers(rows):
        return False
    if clues.is_header(commented) or clues.may_be_header(commented):
        return True
    return any(map(_is_number, rows.row(0))) or clues.holds_label(rows.row(0), rows[1:])


def _has_text_above_numbers(rows: Rows) -> bool:
    for column, name in enumerate(rows.row(0)[:MOST_SAMPLED_COLUMNS]):
        if not re.match(f"{MISSING}|{NUMBER}|{INFINITY}", name):
            texts = rows[1:SAMPLE_ROWS].column(column)
            is_number = matches(texts, NUMBER)
            if is_number.any() and is_number[~matches(texts, MISSING)].mean() > NUMERIC_SHARE:
                return True
    return False


def _is_number(text: str) -> bool:
    return bool(re.match(NUMBER, text))
