"""The network of file formats, from a table of programs with the formats that each imports and exports."""

import re
from collections import defaultdict

import numpy as np
import pyarrow as pa

from netfray.errors import InputError
from netfray.formats.listing import Listing, encode
from netfray.formats.memory import BYTES_PER_ENTRY, require_free_memory
from netfray.formats.rows import Rows
from netfray.formats.tables import MOST_TITLES, SAMPLE_ROWS, Table
from netfray.networks.columns import named_pairs
from netfray.networks.ends import MOST_COMPARED, recurrence
from netfray.networks.spellings import matches

COLUMNS = [
    re.compile(r"(program|software|application|app|tool|name)s?(name)?"),
    re.compile(r"(import|open|read)s?(formats?)?"),
    re.compile(r"(export|save|write)s?(formats?)?"),
]
SEPARATORS = r"[,;|\n]"
NO_FORMAT = {"", "-", "n/a", "none"}
# Amounts of trade, such as 1,200 or $3.5 bn, and flags. Formats such as 3ds and 7z start with a digit too.
AMOUNT_OR_FLAG = (
    r"(?i)^([^a-z]*|[a-z]{3} [\d.,]+|\W*[\d.,' ]+(e[-+]?\d+|[kmbt]|bn|kg| [a-z]+)|yes|no|[yn]|true|false|nan?)$"
)
MAX_CONVERSIONS = 50_000_000


def is_exchange_table(rows: Rows) -> bool:
    """Whether a header names programs, imports and exports, and the cells below are lists of formats."""
    if (found := _table(rows)) is None:
        return False
    table, (programs, *lists) = found
    sample = table.rows[:SAMPLE_ROWS]
    cells = [cell for column in lists for cell in sample.column(column).to_pylist() if cell.lower() not in NO_FORMAT]
    if cells and matches(pa.array(cells), AMOUNT_OR_FLAG).mean() > 0.5:
        return False
    if table.names[programs].lower() != "name":
        return True
    # Names that recur in another column are partners in trade, whatever goods they import.
    others = [column for column in range(min(len(table.names), MOST_COMPARED)) if column not in lists]
    evidence = recurrence({column: sample.column(column) for column in others}) if len(sample) else {}
    return not any(score for pair, score in evidence.items() if programs in pair)


def _table(rows: Rows) -> tuple[Table, list[int]] | None:
    """The table and the places of its programs, imports and exports, if a header names them and no ends of edges."""
    for index in range(min(MOST_TITLES, len(rows))):
        table = Table(rows.row(index)[:MOST_COMPARED], rows[index + 1 :], has_header=True)
        places = [place for name in COLUMNS if (place := table.find(name)) is not None]
        if len(places) == len(COLUMNS) and not named_pairs(table.names):
            return Table(rows.row(index), table.rows, has_header=True), places
    return None


def read_exchange(rows: Rows) -> Listing:
    """An arc runs from each format that a program imports to each other one that it exports."""
    if (found := _table(rows)) is None:
        raise rows.fault(0, "is no header with the columns program, imports and exports")
    table, columns = found
    table.refuse_long_rows("quote the lists of formats")
    programs, import_lists, export_lists = (table.texts(column).to_pylist() for column in columns)
    if "" in programs:
        raise table.rows.fault(programs.index(""), "names no program")
    # Where any list is punctuated, a space belongs to a name such as "3D Studio".
    separator = SEPARATORS if re.search(SEPARATORS, "".join(import_lists + export_lists)) else r"\s"
    imports, exports = _formats(programs, import_lists, separator), _formats(programs, export_lists, separator)

    count = sum(len(imports[program]) * len(exports[program]) for program in imports)
    if count > MAX_CONVERSIONS:
        raise InputError(f"{count:,} conversions are more than the limit of {MAX_CONVERSIONS:,}")
    require_free_memory(BYTES_PER_ENTRY * count, f"{count:,} conversions")
    listing = _conversions(imports, exports)
    listing.directed, listing.why = True, "from an imported format to an exported one"
    listing.remarks.append(f"the formats of {len(imports):,} programs")
    return listing


def _conversions(imports: dict[str, set[str]], exports: dict[str, set[str]]) -> Listing:
    """The arcs are the product of two sparse matrices, with a row for each program and a column for each format."""
    from scipy.sparse import csr_array

    lists = [*imports.values(), *exports.values()]
    if not any(lists):
        raise InputError("the table names no format")
    labels, formats = encode(pa.array([name for names in lists for name in names], pa.string()))
    rows = np.repeat(np.arange(len(lists)), [len(names) for names in lists])
    handles = csr_array((np.ones(len(rows), bool), (rows, formats)), (len(lists), len(labels)))
    arcs = np.column_stack((handles[: len(imports)].T @ handles[len(imports) :]).nonzero())
    return Listing(labels, arcs[arcs[:, 0] != arcs[:, 1]])


def _formats(programs: list[str], lists: list[str], separator: str) -> dict[str, set[str]]:
    """A program may take several rows. Formats are extensions, so `*.DXF`, `.dxf` and `dxf` are the same."""
    formats: dict[str, set[str]] = defaultdict(set)
    for program, names in zip(programs, lists, strict=True):
        formats[program] |= {name.strip().lstrip("*.").lower() for name in re.split(separator, names)} - NO_FORMAT
    return formats
