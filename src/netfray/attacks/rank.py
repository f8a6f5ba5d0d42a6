"""The rank of an undirected network's adjacency matrix as its nodes arrive one by one.

This is a sparse symmetric elimination modulo a prime, with pivots taken in the order of arrival. A node that
has arrived is either eliminated or waiting, and the Schur complement is zero among the waiting nodes. So a
new node raises the rank by 2 if it has an entry with a waiting node, else by 1 if it has a diagonal entry,
and else it waits.

The rank modulo a prime can only fall short of the true rank, with a chance of about 1 in 2e9 for each step.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import Word, kernel, stop_if_abandoned
from netfray.networks.adjacency import Adjacency
from netfray.progress import report

PRIME = 2**31 - 1
NONE = -1
# Multiplications in one kernel call, which bounds the wait for Ctrl-C.
WORK_PER_CALL = 500_000_000
# Columns of `Elimination.rows`. Row v belongs to node v and is entries START..END of the pool. An eliminated
# row takes SCALE times its first value times its PARTNER row off the node in its first column; a waiting row
# has no partner. NEXT links the rows that begin in the same column.
START, END, PARTNER, SCALE, NEXT = range(5)


class Elimination(NamedTuple):
    rows: np.ndarray  # (N, 5)
    first_row: np.ndarray  # per column, the head of the list of rows that begin there
    sums: np.ndarray  # the row being built, all zeros between rows
    gains: np.ndarray  # the rank that each node added


def leading_ranks(edges: np.ndarray, nodes: int, most_work: float = np.inf) -> np.ndarray:
    """Entry k is the rank among the nodes 0..k; `edges` is (M, 2), each once, and may hold self-loops.

    The result stops short once about `most_work` multiplications are spent.
    """
    tails, heads = edges.T
    later = Adjacency.from_arcs(np.column_stack([np.minimum(tails, heads), np.maximum(tails, heads)]), nodes)
    state = Elimination(
        np.zeros((nodes, 5), np.int64), np.full(nodes, NONE), np.zeros(nodes, np.uint64), np.zeros(nodes, np.int64)
    )
    pool, node, used, wanted = np.empty((2, 0), np.uint32), 0, 0, nodes
    while node < nodes and most_work > 0:
        if used + wanted > pool.shape[1]:
            pool, used = _compact(state.rows, pool, wanted)
        node, used, wanted, work = _eliminate(*later, *state, pool[0], pool[1], node, used)
        most_work -= work
        report("rank", node, nodes)
        stop_if_abandoned()
    return np.cumsum(state.gains[:node])


@kernel
def _compact(rows: np.ndarray, pool: np.ndarray, wanted: int) -> tuple[np.ndarray, int]:
    """A new pool with the entries still in use and room to spare."""
    live = 0
    for row in rows:
        live += row[END] - row[START]
    fresh, used = np.empty((2, 2 * (live + wanted) + 16 * len(rows)), np.uint32), 0
    for row in rows:
        for entry in range(row[END] - row[START]):
            fresh[0, used + entry] = pool[0, row[START] + entry]
            fresh[1, used + entry] = pool[1, row[START] + entry]
        row[START], row[END] = used, used + row[END] - row[START]
        used = row[END]
    return fresh, used


@kernel
def _eliminate(
    starts: np.ndarray,
    targets: np.ndarray,
    rows: np.ndarray,
    first_row: np.ndarray,
    sums: np.ndarray,
    gains: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    node: int,
    used: int,
) -> tuple[int, int, int, int]:
    """Go on from `node` until done, out of room or due to pause; return the node, pool use, room wanted and work."""
    nodes, work = len(rows), 0
    touching, full_rows = np.empty(nodes, np.int64), np.zeros((nodes + 3, 2), np.uint32)

    def add(row: int, factor: int, low: Word, high: Word) -> tuple[Word, Word]:
        """Add a multiple of `row` to `sums`, and widen the span of columns in use."""
        start, end = rows[row, START], rows[row, END]
        if start == end:
            return low, high
        first, last = np.int64(columns[start]), np.int64(columns[end - 1])
        multiplier = np.uint64(np.uint32(factor))
        if last - first == end - 1 - start:
            to, origin = np.uint64(first), np.uint64(start)
            for offset in range(np.uint64(end - start)):
                sums[to + offset] += _fold(multiplier * values[origin + offset])
        else:
            for entry in range(np.uint64(start), np.uint64(end)):
                sums[columns[entry]] += _fold(multiplier * values[entry])
        return min(low, first), max(high, last + 1)

    while node < nodes and work < WORK_PER_CALL:
        count, waiting, pivot, row = 0, 0, NONE, first_row[node]
        while row != NONE:
            touching[count] = row
            count += 1
            if rows[row, PARTNER] == NONE and values[rows[row, START]]:
                waiting += 1
                # The shortest row spreads the fewest entries to the others.
                if pivot == NONE or rows[row, END] - rows[row, START] < rows[pivot, END] - rows[pivot, START]:
                    pivot = row
            row = rows[row, NEXT]
        wanted = nodes - node
        if waiting > 1 and rows[pivot, END] - rows[pivot, START] > 1:
            for row in touching[:count]:
                if rows[row, PARTNER] == NONE:
                    entries = rows[row, END] - rows[row, START] + rows[pivot, END] - rows[pivot, START]
                    wanted += min(nodes - node, 4 * entries)
        if used + wanted > len(values):
            return node, used, wanted, work

        # The new node's row of the Schur complement.
        low, high = nodes, node
        for entry in range(starts[node], starts[node + 1]):
            sums[targets[entry]] = 1
            low, high = min(low, targets[entry]), max(high, targets[entry] + 1)
        num_full = length = 0
        for row in touching[:count]:
            partner, value = rows[row, PARTNER], values[rows[row, START]]
            if partner == NONE or value == 0:
                continue
            factor, start, end = (PRIME - _times(value, rows[row, SCALE]), rows[partner, START], rows[partner, END])
            work += end - start
            if start < end and columns[end - 1] == node + end - start - 1 and length in (0, end - start):
                full_rows[num_full, 0], full_rows[num_full, 1], length = start, factor, end - start
                num_full += 1
            else:
                low, high = add(partner, factor, low, high)
        if num_full:
            _add_full_rows(sums[node : node + length], values, full_rows, num_full)
            low, high = node, max(high, node + length)
        diagonal, sums[node] = sums[node] % np.uint64(PRIME), 0
        for row in touching[:count]:
            rows[row, START] += 1

        rows[node, PARTNER], inverse = NONE, 0
        if pivot != NONE:
            # With half of the diagonal folded into the new row, the update is new x pivot + pivot x new.
            inverse = _inverse(values[rows[pivot, START] - 1])
            if diagonal:
                low, high = add(pivot, PRIME - _times(_times(diagonal, inverse), PRIME // 2 + 1), low, high)
            rows[node, PARTNER], rows[pivot, PARTNER] = pivot, node
            rows[node, SCALE] = rows[pivot, SCALE] = inverse
            gains[node] = 2
        elif diagonal:
            rows[node, PARTNER], rows[node, SCALE], gains[node] = node, _inverse(diagonal), 1
        rows[node, START] = used
        rows[node, END] = used = _store(sums, max(low, node + 1), high, columns, values, used)
        work += high - node

        if pivot != NONE and rows[pivot, START] == rows[pivot, END]:
            rows[node, END] = used = rows[node, START]  # a leaf and its neighbour leave no trace
        elif waiting > 1:
            for row in touching[:count]:
                value = values[rows[row, START] - 1]
                if rows[row, PARTNER] == NONE and value:
                    low, high = add(row, 1, nodes, node)
                    low, high = add(pivot, PRIME - _times(value, inverse), low, high)
                    rows[row, START] = used
                    rows[row, END] = used = _store(sums, low, high, columns, values, used)
                    work += 4 * (high - low)

        touching[count] = node
        for row in touching[: count + 1]:
            if rows[row, START] < rows[row, END]:
                column = columns[rows[row, START]]
                rows[row, NEXT], first_row[column] = first_row[column], row
        node += 1
    return node, used, 0, work


@kernel
def _add_full_rows(sums: np.ndarray, values: np.ndarray, rows: np.ndarray, count: int) -> None:
    """Add `count` rows, each a (start, factor) as long as `sums`. Four products fit in 64 bits between folds."""
    for padding in range(count, count + 3):
        rows[padding, 0], rows[padding, 1] = rows[0, 0], 0
    for first in range(0, count, 4):
        a, b, c, d = rows[first, 0], rows[first + 1, 0], rows[first + 2, 0], rows[first + 3, 0]
        of_a, of_b, of_c, of_d = rows[first, 1], rows[first + 1, 1], rows[first + 2, 1], rows[first + 3, 1]
        for at in range(np.uint64(len(sums))):
            sums[at] += _fold(
                of_a * values[a + at] + of_b * values[b + at] + of_c * values[c + at] + of_d * values[d + at]
            )


@kernel
def _store(sums: np.ndarray, low: int, high: int, columns: np.ndarray, values: np.ndarray, used: int) -> int:
    """Move `sums[low:high]` to the pool's end. A fairly full row keeps its zeros, so that it adds as a vector."""
    span, filled = sums[low:high], 0
    for offset in range(len(span)):
        folded = _fold(_fold(span[offset]))
        span[offset] = min(folded, folded - np.uint64(PRIME))
        filled += span[offset] != 0
    keep_zeros = 4 * filled >= len(span)
    for offset in range(len(span)):
        if keep_zeros or span[offset]:
            columns[used], values[used], span[offset] = low + offset, span[offset], 0
            used += 1
    return used


@kernel
def _fold(value: Word) -> Word:
    """A smaller number with the same residue, since 2^31 is 1 modulo the prime."""
    return (value & np.uint64(PRIME)) + (value >> np.uint64(31))


@kernel
def _times(one: int, two: int) -> Word:
    return np.int64(np.uint64(one) * np.uint64(two) % np.uint64(PRIME))


@kernel
def _inverse(value: int) -> int:
    """By Fermat's little theorem."""
    inverse, square, exponent = 1, np.int64(value), PRIME - 2
    while exponent:
        if exponent & 1:
            inverse = _times(inverse, square)
        square, exponent = _times(square, square), exponent >> 1
    return inverse
