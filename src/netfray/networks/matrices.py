"""Which entries of a matrix are links, and between which nodes. Files, arrays and DataFrames share these rules."""

from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from netfray.errors import InputError, option
from netfray.networks.axes import Axes, find_axes
from netfray.networks.network import Network, require_room

if TYPE_CHECKING:
    from scipy.sparse import coo_array

# A matrix is full if this share of its pairs has an entry. Not all: rounding turns a few correlations into zeros.
FULL_SHARE = 0.9
# From this many linked nodes on, fullness is judged among them alone, since a scan may have blank regions.
FEWEST_LINKED_NODES = 10
# Mirrored entries that differ by less than this share differ by rounding; single precision has seven digits.
SYMMETRY_TOLERANCE = 1e-5


class MatrixOptions(NamedTuple):
    """What the user said about a matrix. Each is a keyword of `read` and `as_network`."""

    directed: bool | None = None
    two_mode: bool = False
    threshold: float | None = None
    density: float | None = None

    @property
    def selects_entries(self) -> bool:
        return self.threshold is not None or self.density is not None

    def check(self) -> None:
        if self.threshold is not None and self.density is not None:
            raise InputError(f"give {option('threshold')} or {option('density')}, not both")
        if self.threshold is not None and not (isinstance(self.threshold, Real) and np.isfinite(self.threshold)):
            raise InputError(f"{option('threshold')} takes a finite number, not {self.threshold!r}")
        if self.density is not None and not (isinstance(self.density, Real) and 0 < self.density <= 1):
            raise InputError(f"{option('density')} takes a share above 0 and at most 1, not {self.density!r}")

    def refuse_unused(self, has_sides: bool) -> None:
        """An option for matrices is not ignored in silence where the input is none."""
        if self.selects_entries:
            keyword = "density" if self.threshold is None else "threshold"
            raise InputError(f"{option(keyword)} chooses among the entries of a matrix, and this is no matrix")
        if self.two_mode and not has_sides:
            raise InputError(f"{option('two_mode', True)} is for matrices and edge tables, and this is neither")


class MatrixLinks(NamedTuple):
    """The network in a matrix, with why it has its direction and what else the user should hear."""

    labels: np.ndarray
    edges: np.ndarray
    edge_attributes: pd.DataFrame
    node_attributes: pd.DataFrame | None
    directed: bool
    why: str
    remarks: list[str]

    def network(self) -> Network:
        return Network.from_edges(
            self.edges,
            directed=self.directed,
            labels=self.labels,
            edge_attributes=self.edge_attributes,
            node_attributes=self.node_attributes,
        )


def matrix_links(
    matrix: Any,
    options: MatrixOptions,
    row_labels: np.ndarray | None = None,
    column_labels: np.ndarray | None = None,
    first: int = 0,
) -> MatrixLinks:
    """Each entry other than zero and NaN links its row to its column, unless the options choose among them.

    Rows and columns without labels are counted from `first`.
    """
    entries = _entries(matrix)
    axes = find_axes(entries, row_labels, column_labels, first, options.two_mode)
    entries = _between_nodes(entries, axes)
    remarks: list[str] = []
    if options.selects_entries:
        entries = _only(entries, entries.row != entries.col)
    _refuse_infinite(entries, axes.labels)
    _refuse_unclear(entries, axes, options)

    if axes.is_two_mode:
        directed, why = bool(options.directed), "a two-mode matrix"
        remarks.append(f"two modes, of {len(axes.node_of_row):,} rows and {len(axes.node_of_column):,} columns")
    else:
        mirrored = _mirrored_values(entries)
        directed, why = _direction(entries.data, mirrored, options)
        if not directed:
            entries = _without_mirrored_copies(entries, mirrored)
    if options.selects_entries:
        entries, remark = _selected(entries, axes.count_pairs(directed), directed, options)
        remarks.append(remark)
    edges, weights = np.column_stack(entries.coords), pd.DataFrame({"weight": entries.data})
    return MatrixLinks(axes.labels, edges, weights, axes.sides(), directed, why, remarks)


def is_triangular(matrix: Any) -> bool:
    """Whether a sparse matrix has entries off the diagonal, and all of them lie on one side of it."""
    entries = matrix.tocoo()
    is_entry = entries.data != 0
    return bool((is_entry & (entries.row < entries.col)).any() != (is_entry & (entries.row > entries.col)).any())


def _entries(matrix: Any) -> "coo_array":
    """The entries other than zero and NaN. Those that a sparse matrix lists twice add up."""
    from scipy.sparse import csr_array

    if matrix.ndim != 2:
        raise InputError(f"a matrix has two dimensions, and this array has the shape {matrix.shape}")
    if matrix.dtype.kind not in "biufc":
        raise InputError(f"a matrix holds numbers, and this one holds {matrix.dtype}")
    if not min(matrix.shape):
        raise InputError("the matrix is empty")
    require_room(max(matrix.shape))
    if matrix.dtype.kind == "c":
        matrix = abs(matrix)
    # Floats keep their precision, so that an entry of 0.7 in single precision meets a threshold of 0.7.
    dtype = np.promote_types(matrix.dtype, np.float32) if matrix.dtype.kind == "f" else np.int64
    if isinstance(matrix, np.ndarray):  # only the entries get the wider type, and not all the zeros
        places = matrix.nonzero()
        summed = csr_array((np.asarray(matrix)[places].astype(dtype), places), matrix.shape)
    else:
        summed = csr_array(matrix.astype(dtype))
    summed.sum_duplicates()
    entries = summed.tocoo()
    return _only(entries, (entries.data != 0) & ~np.isnan(entries.data))


def _only(entries: "coo_array", is_kept: np.ndarray) -> "coo_array":
    if is_kept.all():
        return entries
    return type(entries)((entries.data[is_kept], (entries.row[is_kept], entries.col[is_kept])), entries.shape)


def _between_nodes(entries: "coo_array", axes: Axes) -> "coo_array":
    """The same entries in a square matrix with a row and a column for each node."""
    ends = axes.node_of_row[entries.row], axes.node_of_column[entries.col]
    return type(entries)((entries.data, ends), (len(axes.labels),) * 2)


def _refuse_infinite(entries: "coo_array", labels: np.ndarray) -> None:
    """Infinity means no link in a matrix of distances, and the strongest one in others."""
    is_infinite = np.isinf(entries.data) & (entries.row != entries.col)
    if is_infinite.any():
        row, column = labels[np.column_stack(entries.coords)[is_infinite.argmax()]].tolist()
        raise InputError(f"the entry from {row!r} to {column!r} is infinite; write 0 or NaN where there is no link")


def _refuse_unclear(entries: "coo_array", axes: Axes, options: MatrixOptions) -> None:
    """Ask both questions at once, so that the answer does not lead to another refusal."""
    is_half = not axes.is_two_mode and is_triangular(entries)
    questions = []
    if not options.selects_entries and _is_full(entries, axes, is_half):
        questions.append(
            "the matrix has a weight for all or nearly all pairs; say which entries are links with "
            f"{option('threshold')} (the least weight) or {option('density')} (the share of pairs to keep)"
        )
    if is_half and options.directed is None:
        questions.append(
            f"the matrix is triangular; pass {option('directed', False)} if it is half of a symmetric one, "
            f"or {option('directed', True)} if its entries are arcs"
        )
    if questions:
        raise InputError("; also, ".join(questions))


def _is_full(entries: "coo_array", axes: Axes, is_half: bool) -> bool:
    """Equal entries are no weights: they make a complete graph."""
    links = _only(entries, entries.row != entries.col)
    if not links.nnz or np.ptp(links.data) == 0:
        return False
    pairs = axes.count_pairs(directed=not is_half)
    linked = int(np.count_nonzero(np.bincount(np.concatenate(links.coords))))
    if not axes.is_two_mode and linked >= FEWEST_LINKED_NODES:
        pairs = linked * (linked - 1) // (2 if is_half else 1)
    return links.nnz >= FULL_SHARE * pairs


def _mirrored_values(entries: "coo_array") -> np.ndarray:
    """For the entry in row i and column j, the value in row j and column i."""
    # Looked up in the transpose, entries that come row by row are found in the order of memory.
    return entries.T.tocsr()[entries.row, entries.col] if entries.nnz else entries.data


def _direction(values: np.ndarray, mirrored: np.ndarray, options: MatrixOptions) -> tuple[bool, str]:
    """Where entries are chosen by their weights the weights must be symmetric, and otherwise only their places."""
    if options.directed is not None:
        return bool(options.directed), "as asked"
    if options.selects_entries:
        noise = np.finfo(np.float32).eps * np.abs(values).max(initial=0)
        is_symmetric = np.allclose(values, mirrored, SYMMETRY_TOLERANCE, noise)
    else:
        is_symmetric = bool(mirrored.all())
    if is_symmetric:
        return False, "the matrix is symmetric"
    return True, "the matrix is not symmetric"


def _without_mirrored_copies(entries: "coo_array", mirrored: np.ndarray) -> "coo_array":
    """An entry below the diagonal stays only if it differs from its mirror image, so no weight is lost."""
    is_copy = np.isclose(entries.data, mirrored, SYMMETRY_TOLERANCE, atol=0)
    return _only(entries, (entries.row <= entries.col) | ~is_copy)


def _selected(entries: "coo_array", pairs: int, directed: bool, options: MatrixOptions) -> tuple["coo_array", str]:
    """The entries that the threshold or the density keeps, and a remark on them."""
    if not directed:
        mirrored = _mirrored_values(entries)
        is_stronger = (entries.data > mirrored) | ((entries.data == mirrored) & (entries.row < entries.col))
        entries = _only(entries, (mirrored == 0) | is_stronger)
    if options.density is None:
        is_kept = entries.data >= options.threshold
        return _only(entries, is_kept), f"entries of at least {options.threshold:g} kept, without the diagonal"

    count = int(options.density * pairs + 0.5)
    remark = f"the strongest {100 * options.density:g}% of the pairs kept, without the diagonal"
    if count >= entries.nnz:
        return entries, remark if count == entries.nnz else "all entries kept, which are fewer than the density asks"
    first_left_out = np.partition(entries.data, -count - 1)[-count - 1]
    is_kept = entries.data > first_left_out
    if (missing := count - np.count_nonzero(is_kept)) > 0:
        tied = np.flatnonzero(entries.data == first_left_out)
        is_kept[tied[np.lexsort((entries.col[tied], entries.row[tied]))[:missing]]] = True
        remark += ", and equal entries in the order of their labels"
    return _only(entries, is_kept), remark
