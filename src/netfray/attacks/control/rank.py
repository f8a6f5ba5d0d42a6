"""The rank of a sparse symmetric matrix as its rows and columns, the nodes, arrive one by one.

This is Gaussian elimination modulo a prime, with pivots taken in the order of arrival.

The invariant: each node that has arrived is either eliminated or waiting, and the Schur complement of the
eliminated nodes is zero among the waiting ones. The rank so far is therefore the number of eliminated nodes.
A new node restores the invariant in one of three ways:

1. If it has an entry with a waiting node, the two are eliminated as a pair, and the rank rises by 2.
2. Otherwise, if it has a diagonal entry, it is eliminated alone, and the rank rises by 1.
3. Otherwise it waits.

Each node keeps its row of the Schur complement, over the nodes that are still to come. Eliminating a node updates
nothing at once: a new node collects the updates to its own row when it arrives.

The rank modulo a prime can only fall short of the true rank, with a chance of about 1 in 2e9 for each step.
"""

from typing import NamedTuple

import numpy as np

from netfray.attacks.control.modular import PRIME, inverse, product, reduced
from netfray.attacks.control.sparse_rows import (
    COLUMNS_PER_SUMMARY,
    MOST_ENTRIES_PER_NONZERO,
    ROWS_PER_FOLD,
    Rows,
    Span,
    add_entry,
    add_full_rows,
    add_row,
    empty_rows,
    first_value,
    has_room,
    length_of,
    store,
    with_room,
    work_of,
)
from netfray.compute import borrowing_kernel, inlined, kernel, stop_if_abandoned
from netfray.networks.adjacency import Adjacency
from netfray.progress import Progress

NONE = -1
# Multiplications in one kernel call, which bounds the wait for Ctrl-C.
WORK_PER_CALL = 500_000_000
# Once rows have filled up, the nodes to come cost on average a third as much as the latest, or more. An elimination
# is given up if it would overspend even at this share.
LEAST_SHARE_OF_PACE = 0.25
# The time grows with about this power of the nodes eliminated: it is cubic, and the rows fill up only late.
TIME_POWER = 6


class Elimination(NamedTuple):
    # An eliminated row with the value v in a node's column takes v * scale times its partner's row off that node's
    # row. A node that was eliminated alone is its own partner, and a waiting node has NONE.
    partners: np.ndarray
    scales: np.ndarray
    # Rows are filed in linked lists by their first column, so that a new node finds the rows that concern it.
    first_rows: np.ndarray
    next_rows: np.ndarray
    touching: np.ndarray  # the rows that begin in the new node's column
    waiting: np.ndarray  # those of them that wait, and have a nonzero there
    full_terms: np.ndarray  # room for the full rows that the new node collects
    gains: np.ndarray  # the rank that each node added


def leading_ranks(edges: np.ndarray, diagonal: np.ndarray, prime: int = PRIME, most_work: float = np.inf) -> np.ndarray:
    """Entry k is the rank among the nodes 0..k of the matrix that has `diagonal`, and a 1 for each edge.

    `edges` is (M, 2) and holds each pair once. Edges to nodes beyond the diagonal's length are ignored. The result
    stops short once it is clear that it takes more than about `most_work` multiplications.
    """
    nodes = len(diagonal)
    later_neighbours = Adjacency.from_arcs(_towards_later_nodes(edges, nodes), nodes)
    rows = empty_rows(nodes, prime)
    state = Elimination(
        partners=np.empty(nodes, np.int32),
        scales=np.empty(nodes, np.uint32),
        first_rows=np.full(nodes, NONE, np.int32),
        next_rows=np.empty(nodes, np.int32),
        touching=np.empty(nodes, np.uint32),
        waiting=np.empty(nodes, np.uint32),
        full_terms=np.empty((nodes + ROWS_PER_FOLD, 2), np.uint32),
        gains=np.zeros(nodes, np.int64),
    )
    node, used, wanted = 0, 0, nodes
    progress = Progress(total=1)
    while node < nodes and most_work > 0:
        if wanted:
            rows, used = with_room(rows, wanted)
        first = node
        node, used, wanted, work = _eliminate(*later_neighbours, diagonal, rows, state, node, used)
        most_work -= work
        if work >= WORK_PER_CALL and LEAST_SHARE_OF_PACE * work / (node - first) * (nodes - node) > most_work:
            break
        progress.reach((node / nodes) ** TIME_POWER)
        stop_if_abandoned()
    return state.gains[:node].cumsum()


@kernel
def _towards_later_nodes(edges: np.ndarray, nodes: int) -> np.ndarray:
    """The edges among the first `nodes` nodes, each as an arc from its earlier end."""
    arcs, count = np.empty((len(edges), 2), np.uint32), 0
    for edge in range(len(edges)):
        earlier, later = min(edges[edge, 0], edges[edge, 1]), max(edges[edge, 0], edges[edge, 1])
        if later < nodes:
            arcs[count, 0], arcs[count, 1] = earlier, later
            count += 1
    return arcs[:count]


@borrowing_kernel
def _eliminate(
    starts: np.ndarray, targets: np.ndarray, diagonal: np.ndarray, rows: Rows, state: Elimination, node: int, used: int
) -> tuple[int, int, int, int]:
    """Let nodes arrive, from `node` on, until all have, the pool is full, or it is time to pause.

    Returns the next node, the pool's entries in use, the room that is wanted if it is full, and the work done.
    """
    nodes, work = len(diagonal), 0
    while node < nodes and work < WORK_PER_CALL:
        num_touching, num_waiting = _list_touching_rows(rows, state, node)
        pivot = _shortest_row(rows, state.waiting[:num_waiting])
        wanted = _room_wanted(rows, state.waiting[:num_waiting], pivot, nodes - node)
        if not has_room(rows, used, wanted):
            return node, used, wanted, work

        span = _start_row(rows, targets[starts[node] : starts[node + 1]], node)
        span, spent = _subtract_eliminated_rows(rows, state, num_touching, node, span)
        own_entry = np.int64(reduced(rows.sums[node] + np.uint64(diagonal[node]), rows.prime))
        rows.sums[node] = 0
        _leave_column(rows, state, num_touching, node)

        state.partners[node] = NONE
        if pivot != NONE:
            span = _eliminate_pair(rows, state, node, pivot, own_entry, span)
            state.gains[node] = 2
        elif own_entry:
            state.partners[node], state.scales[node] = node, inverse(own_entry, rows.prime)
            state.gains[node] = 1
        used = store(rows, node, node + 1, span, used)
        work += spent + work_of(rows, node) + (span[1] - node) // COLUMNS_PER_SUMMARY

        if pivot != NONE and length_of(rows, pivot) == 0:
            # The pivot is a leaf: it and its neighbour update no other row.
            rows.ends[node] = used = rows.starts[node]
        elif num_waiting > 1:
            used, spent = _clear_waiting_rows(rows, state, num_waiting, node, pivot, used)
            work += spent

        for row in state.waiting[:num_waiting]:
            _file_by_first_column(rows, state, row, node + 1)
        _file_by_first_column(rows, state, node, node + 1)
        node += 1
    return node, used, 0, work


@inlined
def _list_touching_rows(rows: Rows, state: Elimination, node: int) -> tuple[int, int]:
    """Fill `touching` and `waiting` for a new node, and return their lengths."""
    listed, num_touching, num_waiting = state.first_rows[node], 0, 0
    while listed != NONE:
        row = np.uint32(listed)
        state.touching[num_touching] = row
        num_touching += 1
        if _waits_for_this_column(rows, state, row):
            state.waiting[num_waiting] = row
            num_waiting += 1
        listed = state.next_rows[row]
    return num_touching, num_waiting


@inlined
def _waits_for_this_column(rows: Rows, state: Elimination, row: int) -> bool:
    return state.partners[row] == NONE and first_value(rows, row) != 0


@inlined
def _shortest_row(rows: Rows, waiting: np.ndarray) -> int:
    """The best pivot, since it spreads the fewest entries to the other rows; NONE if no row waits."""
    shortest = NONE
    for row in waiting:
        if shortest == NONE or length_of(rows, row) < length_of(rows, shortest):
            shortest = row
    return shortest


@inlined
def _room_wanted(rows: Rows, waiting: np.ndarray, pivot: int, columns_left: int) -> int:
    """The most entries that this arrival can store: the new row, and each waiting row that the pivot changes."""
    wanted = columns_left
    if len(waiting) > 1 and length_of(rows, pivot) > 1:
        for row in waiting:
            wanted += min(columns_left, MOST_ENTRIES_PER_NONZERO * (length_of(rows, row) + length_of(rows, pivot)))
    return wanted


@inlined
def _start_row(rows: Rows, later_neighbours: np.ndarray, node: int) -> Span:
    """Put the new node's edges to later nodes into `sums`."""
    first, end = len(rows.starts), node
    for neighbour in later_neighbours:
        add_entry(rows, neighbour, np.uint64(1))
        first, end = min(first, neighbour), max(end, neighbour + 1)
    return first, end, True


@inlined
def _subtract_eliminated_rows(
    rows: Rows, state: Elimination, num_touching: int, node: int, span: Span
) -> tuple[Span, int]:
    """Turn `sums` into the node's row of the Schur complement. Also returns the work done."""
    spent = num_full = 0
    for row in state.touching[:num_touching]:
        if state.partners[row] == NONE or first_value(rows, row) == 0:
            continue
        partner = np.uint32(state.partners[row])
        factor = rows.prime - product(first_value(rows, row), state.scales[row], rows.prime)
        spent += work_of(rows, partner)
        if length_of(rows, partner) == len(rows.starts) - node:
            state.full_terms[num_full, 0], state.full_terms[num_full, 1] = rows.starts[partner], factor
            num_full += 1
        else:
            span = add_row(rows, partner, factor, node, span)
    if num_full:
        span = add_full_rows(rows, state.full_terms, num_full, node)
    return span, spent


@inlined
def _leave_column(rows: Rows, state: Elimination, num_touching: int, node: int) -> None:
    """Drop the touching rows' first entries. The rows that the pivot may still change are filed later."""
    for row in state.touching[:num_touching]:
        may_change = _waits_for_this_column(rows, state, row)
        rows.starts[row] += 1
        if not may_change:
            _file_by_first_column(rows, state, row, node + 1)


@inlined
def _dropped_value(rows: Rows, row: int) -> int:
    """A touching row's value in the new node's column, which lies just before what is left of the row."""
    return rows.values[rows.starts[row] - 1]


@inlined
def _eliminate_pair(rows: Rows, state: Elimination, node: int, pivot: int, own_entry: int, span: Span) -> Span:
    """Eliminate the new node together with a waiting one.

    With n and p their rows, b their shared entry and d the new node's own, the later rows lose
    (n pᵀ + p nᵀ) / b - d p pᵀ / b². Taking d p / 2b off n absorbs the last term.
    """
    scale = inverse(_dropped_value(rows, pivot), rows.prime)
    state.partners[node], state.partners[pivot] = pivot, node
    state.scales[node] = state.scales[pivot] = scale
    if own_entry:
        half = (rows.prime + 1) // 2
        factor = rows.prime - product(product(own_entry, scale, rows.prime), half, rows.prime)
        span = add_row(rows, pivot, factor, node + 1, span)
    return span


@inlined
def _clear_waiting_rows(
    rows: Rows, state: Elimination, num_waiting: int, node: int, pivot: int, used: int
) -> tuple[int, int]:
    """Cancel the other waiting rows' entries with the new node, each by a multiple of the pivot's row.

    Returns the pool's entries in use, and the work done.
    """
    spent = 0
    for row in state.waiting[:num_waiting]:
        if row != pivot:
            factor = rows.prime - product(_dropped_value(rows, row), state.scales[pivot], rows.prime)
            spent += work_of(rows, row) + work_of(rows, pivot)
            span = add_row(rows, row, 1, node + 1, (len(rows.starts), node, True))
            span = add_row(rows, pivot, factor, node + 1, span)
            used = store(rows, row, node + 1, span, used)
    return used, spent


@inlined
def _file_by_first_column(rows: Rows, state: Elimination, row: int, current_column: int) -> None:
    if length_of(rows, row):
        column = np.uint32(current_column) if rows.is_dense[row] else rows.columns[np.uint64(rows.starts[row])]
        state.next_rows[row], state.first_rows[column] = state.first_rows[column], row
