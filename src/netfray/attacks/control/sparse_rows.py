"""The rows of a matrix modulo a prime, for an elimination that passes through its columns from left to right.

A row holds only the columns that are still to come. It is sparse, with a column for each value, or dense, with a
value for each column from the current one on. A full row is dense up to the last column.

A new row is built in `sums`, by adding multiples of other rows, and is then stored at the end of a pool.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from netfray.attacks.control.modular import folded, reduced
from netfray.compute import Word, borrowing_kernel, inlined, kernel

# A row is stored dense if it has so many nonzeros, and one in so many columns; vector instructions then add it
# faster. The time changes little between half and twice these values.
LEAST_DENSE_NONZEROS = 8
COLUMNS_PER_NONZERO = 8
# A dense row that reaches halfway to the last column is made full, so a stored row has at most so many entries
# for each nonzero.
MOST_ENTRIES_PER_NONZERO = 2 * COLUMNS_PER_NONZERO
# So many products of two residues fit in 64 bits, and share one fold.
ROWS_PER_FOLD = 4
# Full rows are added in whole multiples of this length, which spares a slow loop over the remainder. The pool and
# `sums` end in as much padding, which is never stored.
VECTOR_LENGTH = 32
# The pool's spare entries for each row, which is all that most sparse networks ever need.
SPARE_ENTRIES = 16
# An entry of a sparse row takes at least as long as so many multiplications in a dense one.
SPARSE_ENTRY_WORK = 10
MARKS_PER_WORD = 64
COLUMNS_PER_SUMMARY = MARKS_PER_WORD**2

# The columns first..end of `sums` that may be nonzero, and whether all those that are have a mark.
type Span = tuple[Word, Word, bool]


class Rows(NamedTuple):
    prime: int
    starts: np.ndarray  # row r is the entries starts[r]..ends[r] of the pool
    ends: np.ndarray
    is_dense: np.ndarray
    columns: np.ndarray  # the pool: each entry's column, unless its row is dense,
    values: np.ndarray  # and its value
    sums: np.ndarray  # the row being built, not yet reduced; all zeros between rows
    marks: np.ndarray  # a bit for each column of `sums`, so that a sparse row is stored without a scan of them all
    summaries: np.ndarray  # likewise, a bit for each word of `marks`
    marked_words: np.ndarray  # room for a list of those words


def empty_rows(count: int, prime: int) -> Rows:
    """The rows of a square matrix, without a pool yet."""
    return Rows(
        prime,
        starts=np.zeros(count, np.int64),
        ends=np.zeros(count, np.int64),
        is_dense=np.zeros(count, bool),
        columns=np.empty(0, np.uint32),
        values=np.empty(0, np.uint32),
        sums=np.zeros(count + VECTOR_LENGTH, np.uint64),
        marks=np.zeros(count // MARKS_PER_WORD + 1, np.uint64),
        summaries=np.zeros(count // COLUMNS_PER_SUMMARY + 1, np.uint64),
        marked_words=np.empty(count // MARKS_PER_WORD + 1, np.int64),
    )


def with_room(rows: Rows, wanted: int) -> tuple[Rows, int]:
    """Move the rows to a new pool with room to spare. Also returns the number of its entries in use."""
    columns, values, used = _compact(rows, wanted)
    return rows._replace(columns=columns, values=values), used


@kernel
def _compact(rows: Rows, wanted: int) -> tuple[np.ndarray, np.ndarray, int]:
    live = (rows.ends - rows.starts).sum()
    size = 2 * (live + wanted) + SPARE_ENTRIES * len(rows.starts) + VECTOR_LENGTH
    columns, values, used = np.empty(size, np.uint32), np.empty(size, np.uint32), 0
    for row in range(len(rows.starts)):
        start, length = np.uint64(rows.starts[row]), rows.ends[row] - rows.starts[row]
        for offset in range(np.uint64(length)):
            values[np.uint64(used) + offset] = rows.values[start + offset]
        if not rows.is_dense[row]:
            for offset in range(np.uint64(length)):
                columns[np.uint64(used) + offset] = rows.columns[start + offset]
        rows.starts[row], rows.ends[row] = used, used + length
        used += length
    return columns, values, used


@inlined
def has_room(rows: Rows, used: int, wanted: int) -> bool:
    return used + wanted + VECTOR_LENGTH <= len(rows.values)


@inlined
def length_of(rows: Rows, row: int) -> Word:
    return rows.ends[row] - rows.starts[row]


@inlined
def work_of(rows: Rows, row: int) -> Word:
    """The work of adding or storing a row, in multiplications."""
    return length_of(rows, row) * (1 if rows.is_dense[row] else SPARSE_ENTRY_WORK)


@inlined
def first_value(rows: Rows, row: int) -> Word:
    return rows.values[np.uint64(rows.starts[row])]


@inlined
def add_entry(rows: Rows, column: Word, value: Word) -> None:
    rows.sums[column] += value
    word = column // MARKS_PER_WORD
    rows.marks[word] |= np.uint64(1) << np.uint64(column % MARKS_PER_WORD)
    rows.summaries[word // MARKS_PER_WORD] |= np.uint64(1) << np.uint64(word % MARKS_PER_WORD)


@inlined
def add_row(rows: Rows, row: int, factor: int, current_column: int, span: Span) -> Span:
    """Add a multiple of a row to `sums`, and widen the span to cover it."""
    first, end, is_marked = span
    start, length = np.uint64(rows.starts[row]), length_of(rows, row)
    multiplier = np.uint64(np.uint32(factor))
    if length and rows.is_dense[row]:
        for offset in range(np.uint64(length)):
            term = folded(multiplier * rows.values[start + offset], rows.prime)
            rows.sums[np.uint64(current_column) + offset] += term
        first, end, is_marked = min(first, current_column), max(end, current_column + length), False
    elif length:
        for entry in range(start, start + np.uint64(length)):
            add_entry(rows, rows.columns[entry], folded(multiplier * rows.values[entry], rows.prime))
        first, end = min(first, rows.columns[start]), max(end, rows.columns[rows.ends[row] - 1] + 1)
    return first, end, is_marked


@borrowing_kernel
def add_full_rows(rows: Rows, terms: np.ndarray, count: int, current_column: int) -> Span:
    """Add multiples of `count` full rows to `sums`. Each of `terms` is a row's start in the pool and its factor."""
    num_columns, values = len(rows.starts), rows.values
    num_vectors = (num_columns - current_column + VECTOR_LENGTH - 1) // VECTOR_LENGTH
    sums = rows.sums[current_column : current_column + num_vectors * VECTOR_LENGTH]
    for padding in range(count, count + ROWS_PER_FOLD - 1):
        terms[padding, 0], terms[padding, 1] = terms[0, 0], 0
    for term in range(0, count, ROWS_PER_FOLD):
        start_a, factor_a = terms[term, 0], terms[term, 1]
        start_b, factor_b = terms[term + 1, 0], terms[term + 1, 1]
        start_c, factor_c = terms[term + 2, 0], terms[term + 2, 1]
        start_d, factor_d = terms[term + 3, 0], terms[term + 3, 1]
        for offset in range(np.uint64(len(sums))):
            total = factor_a * values[start_a + offset] + factor_b * values[start_b + offset]
            total += factor_c * values[start_c + offset] + factor_d * values[start_d + offset]
            sums[offset] += folded(total, rows.prime)
    return current_column, num_columns, False


@borrowing_kernel
def store(rows: Rows, row: int, current_column: int, span: Span, used: int) -> int:
    """Move `sums` to the end of the pool as the entries of `row`, and return the pool's entries in use."""
    first, end, is_marked = span
    words = rows.marked_words[: _list_marked_words(rows, first, end)]
    nonzeros = _count_marks(rows, words) if is_marked else _count_nonzeros(rows.sums[first:end])
    rows.is_dense[row] = nonzeros >= LEAST_DENSE_NONZEROS and COLUMNS_PER_NONZERO * nonzeros >= end - current_column
    rows.starts[row] = used
    if rows.is_dense[row]:
        used = _store_dense(rows, current_column, end, used)
    elif is_marked:
        for word in words:
            bits = rows.marks[word]
            while bits:
                used = _store_entry(rows, word * MARKS_PER_WORD + _lowest_bit(bits), used)
                bits &= bits - np.uint64(1)
    else:
        for column in range(first, end):
            if rows.sums[column]:
                used = _store_entry(rows, column, used)
    for word in words:
        rows.marks[word] = 0
    rows.ends[row] = used
    return used


@inlined
def _lowest_bit(bits: Word) -> Word:
    return np.int64(trailing_zeros(bits))  # type: ignore[call-arg]


@inlined
def _list_marked_words(rows: Rows, first: int, end: int) -> int:
    """Move the summaries of the columns first..end into `marked_words`, and return the length of that list."""
    count = 0
    for summary in range(first // COLUMNS_PER_SUMMARY, (end + COLUMNS_PER_SUMMARY - 1) // COLUMNS_PER_SUMMARY):
        bits, rows.summaries[summary] = rows.summaries[summary], 0
        while bits:
            rows.marked_words[count] = summary * MARKS_PER_WORD + _lowest_bit(bits)
            count += 1
            bits &= bits - np.uint64(1)
    return count


@inlined
def _count_marks(rows: Rows, words: np.ndarray) -> int:
    count = 0
    for word in words:
        bits = rows.marks[word]
        while bits:
            bits &= bits - np.uint64(1)
            count += 1
    return count


@inlined
def _count_nonzeros(sums: np.ndarray) -> int:
    count = 0
    for offset in range(len(sums)):
        count += sums[offset] != 0
    return count


@inlined
def _store_dense(rows: Rows, first: int, end: int, used: int) -> int:
    if len(rows.starts) - end < end - first:
        end = len(rows.starts)
    sums, values = rows.sums[first:end], rows.values[used:]
    for offset in range(len(sums)):
        values[offset], sums[offset] = reduced(sums[offset], rows.prime), 0
    return used + len(sums)


@inlined
def _store_entry(rows: Rows, column: int, used: int) -> int:
    value, rows.sums[column] = reduced(rows.sums[column], rows.prime), 0
    if value:
        rows.columns[used], rows.values[used] = column, value
        used += 1
    return used
