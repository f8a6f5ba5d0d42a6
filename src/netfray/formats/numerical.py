"""Matrices in the files of Matrix Market, MATLAB and NumPy. The first two count nodes from 1, and NumPy from 0."""

import io
import math
import re
import struct
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from netfray.errors import InputError, option
from netfray.formats.listing import Listing
from netfray.formats.matpower import case_listing
from netfray.formats.matrices import count_entries, matrix_listing
from netfray.formats.memory import (
    BYTES_PER_ENTRY,
    BYTES_PER_OBJECT,
    require_collection,
    require_memory,
    require_named_nodes,
    require_proportion,
)
from netfray.formats.options import Options
from netfray.formats.sources import Source, damaged_unless, line_at, pick_part, require_size

MATRIX_MARKET = re.compile(r"(\s*)%+ *matrixmarket(.*\n)((?:[ \t]*(?:%.*)?\n)*+)(.*)", re.I)
COMMENTED_SIZE = re.compile(r"%+ *(?P<line>(\d+) +\2 +(?P<entries>\d+)\s*)\Z")
MATLAB_HEADER_BYTES, MATLAB_COMPRESSED = 128, 15
ZLIB_OPENING_BYTES = 1024  # enough for a block's table of codes and its first bytes


def read_matrix_market(source: Source) -> Listing:
    """Network Repository's files are mended first: one % in the banner, and the size line commented out."""
    from scipy.io import mmread

    text = source.text.rstrip() + "\n"
    opening = MATRIX_MARKET.match(text)
    if not opening:
        raise InputError(f"line 1 is no %%MatrixMarket banner; for a plain edge list pass {option('format', 'edges')}")
    blank, banner, comments, size_line = opening.groups()
    body = text[opening.end(3) :]
    size = COMMENTED_SIZE.search(comments)
    if size and (len(size_line.split()) != 3 or int(size["entries"]) == body.count("\n")):
        comments, size_line, body = comments[: size.start()], size["line"], size["line"] + body
    last_line, entries = line_at(text, len(text) - 1), _announced_entries(banner, size_line)
    if entries > len(body):  # SciPy would set memory aside for all of them
        raise InputError(f"line {last_line}: the file ends before its {entries:,} entries do")
    # Empty comments keep the line numbers in SciPy's errors right.
    mended = f"%%MatrixMarket{banner.lower()}" + "%\n" * (blank + comments).count("\n") + body
    with damaged_unless(f"Matrix Market of {last_line:,} lines"):
        matrix = mmread(io.BytesIO(mended.encode()), spmatrix=False)
    _require_memory_for([matrix], source)
    if "pattern" in banner.lower():
        matrix = matrix.tocsr() != 0
    return matrix_listing(matrix, source.options, first=1)


def _announced_entries(banner: str, size_line: str) -> int:
    counts = [int(word) for word in size_line.split() if word.isdecimal()]
    if len(counts) > 2:
        return counts[2]
    if len(counts) == 2 and "array" in banner.lower():
        return counts[0] * counts[1] // 2  # a symmetric array lists only half
    return 0


def read_matlab(source: Source) -> list[Listing]:
    from scipy.io import loadmat

    if source.data.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB's 7.3 format is not read; save the matrix with the option -v7")
    with damaged_unless("a MATLAB file"):
        _require_memory_for_variables(source)
        variables = loadmat(io.BytesIO(source.data), simplify_cells=True, spmatrix=False)
        arrays = dict(_arrays(variables))
    for fields in (variables, *variables.values()):
        if isinstance(fields, dict) and {"bus", "branch"} <= fields.keys() and source.options.part is None:
            return [case_listing(fields)]
    return _listings(arrays, source, first=1, usual_stack_axis=2)


def _require_memory_for_variables(source: Source) -> None:
    """SciPy unpacks all variables, and makes a Python object of each cell of a cell array."""
    from scipy.io import whosmat

    require_size(sum(_compressed_variable_sizes(source.data)))
    try:
        variables = whosmat(io.BytesIO(source.data))
    except TypeError:  # whosmat fails on MATLAB's strings and tables, which loadmat passes over
        return
    cells = sum(math.prod(map(int, shape)) for _, shape, kind in variables if kind in ("cell", "struct"))
    require_memory(BYTES_PER_OBJECT * cells, f"{cells:,} cells", source.stored_bytes)


def _compressed_variable_sizes(data: bytes) -> Iterator[int]:
    """Each variable starts with a tag of its type and its size. A compressed one has a second tag in its stream."""
    byte_order = {b"IM": "<", b"MI": ">"}.get(data[MATLAB_HEADER_BYTES - 2 : MATLAB_HEADER_BYTES])
    if byte_order is None or 0 in data[:4]:  # version 4, which compresses nothing
        return
    tag, position = struct.Struct(f"{byte_order}II"), MATLAB_HEADER_BYTES
    while position + tag.size <= len(data):
        kind, size = tag.unpack_from(data, position)
        position += tag.size
        if kind == MATLAB_COMPRESSED:
            stream = data[position : position + min(size, ZLIB_OPENING_BYTES)]
            yield tag.unpack(zlib.decompressobj().decompress(stream, tag.size))[1]
        position += size


def read_numpy(source: Source) -> list[Listing]:
    """An .npy or .npz file, or a sparse matrix from SciPy's `save_npz`. Pickled objects are never loaded."""
    from scipy.sparse import load_npz

    with damaged_unless("a NumPy file of numbers"):
        loaded = np.load(io.BytesIO(source.data), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            variables = {"": loaded}
        else:
            require_size(sum(member.file_size for member in loaded.zip.infolist()))
            is_sparse = {"format", "shape", "data"} <= set(loaded)
            variables = {"": load_npz(io.BytesIO(source.data))} if is_sparse else dict(_unpickled_members(loaded))
        arrays = dict(_arrays(variables))
    return _listings(arrays, source, first=0, usual_stack_axis=0)


def _unpickled_members(archive: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A list of region names may lie pickled beside the matrices."""
    for name in archive:
        try:
            yield name, archive[name]
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise


def _arrays(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The matrices and stacks of numbers, inside structs and cell arrays too."""
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _arrays(value, f"{prefix}{name}.")
        elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object and value.ndim):
            cells = value if isinstance(value, list) else value.ravel(order="F")
            yield from _arrays({str(number): cell for number, cell in enumerate(cells, 1)}, f"{prefix}{name}:")
        elif getattr(value, "ndim", 0) in (2, 3) and value.dtype.kind in "biufc":
            if hasattr(value, "check_format"):
                value.check_format()  # SciPy trusts a sparse matrix's indices
            yield prefix + name, value


def _listings(arrays: dict[str, Any], source: Source, first: int, usual_stack_axis: int) -> list[Listing]:
    """The only variable that holds networks, or the one that the user chose."""
    options = source.options
    if not options.two_mode:
        arrays = {name: array for name, array in arrays.items() if _has_square_side(array.shape)}
    if not arrays:
        advice = f"if the rows and columns of one are different nodes, pass {option('two_mode', True)}"
        raise InputError(f"the file holds no square matrix; {advice}")
    # The matrices in the cells of one variable are called NAME:1, NAME:2 and so on.
    variables = {name.partition(":")[0]: None for name in arrays}
    wanted = options.part if len(variables) > 1 else None
    variable, _ = pick_part("matrices", variables, wanted and str(wanted).partition(":")[0])
    matrices: dict[str | None, Any] = {}
    for name, array in arrays.items():
        if name.partition(":")[0] == variable:
            matrices.update(_unstacked(name, array, first, usual_stack_axis, source.stored_bytes))
    if options.part is not None and options.part in matrices:  # spare the work on the rest of a stack
        matrices = {options.part: matrices[options.part]}
    _require_memory_for(list(matrices.values()), source)
    return [_named_listing(part, matrix, options, first) for part, matrix in matrices.items()]


def _require_memory_for(matrices: list[Any], source: Source) -> None:
    """The matrices become networks one by one, so with a threshold or a density only the fullest counts in full."""
    options, stored_bytes = source.options, source.stored_bytes
    nodes = sum(sum(matrix.shape) if options.two_mode else max(matrix.shape) for matrix in matrices)
    require_collection(len(matrices), nodes, stored_bytes)
    if options.two_mode:
        require_named_nodes(nodes, stored_bytes)
    counts = [count_entries(matrix) for matrix in matrices]
    entries = max(counts, default=0) if options.for_matrices.selects_entries else sum(counts)
    require_proportion(BYTES_PER_ENTRY * entries, f"{entries:,} entries", stored_bytes)


def _has_square_side(shape: tuple[int, ...]) -> bool:
    return shape[0] == shape[1] or shape[-2] == shape[-1]


def _unstacked(
    name: str, array: Any, first: int, usual_axis: int, stored_bytes: int
) -> Iterator[tuple[str | None, Any]]:
    """The matrices of a stack lie along the axis that leaves them square, or else along the format's usual one."""
    if array.ndim == 2:
        yield (name if ":" in name else None), array
        return
    is_square_along = {0: array.shape[1] == array.shape[2], 2: array.shape[0] == array.shape[1]}
    axis = 2 - usual_axis if is_square_along[2 - usual_axis] and not is_square_along[usual_axis] else usual_axis
    require_collection(array.shape[axis], 0, stored_bytes)
    for number, matrix in enumerate(np.moveaxis(array, axis, 0), first):
        yield (f"{name}:{number}" if name else str(number)), matrix


def _named_listing(name: str | None, matrix: Any, options: Options, first: int) -> Listing:
    try:
        listing = matrix_listing(matrix, options, first)
    except InputError as error:
        if name is None:
            raise
        raise InputError(f"matrix {name}: {error}") from error
    listing.name = name
    return listing
