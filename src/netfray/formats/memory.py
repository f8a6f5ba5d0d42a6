"""The limits on the memory that reading may take.

A small file can stand for a great deal: it is compressed, announces a count, or leaves most of a table out. So a reader
first estimates what it is about to build, and the file is refused if that is out of proportion to its size on disk,
or more than this process can get.
"""

import math
import re
import sys
from contextlib import suppress
from pathlib import Path

from netfray.errors import InputError
from netfray.networks.network import MAX_NODES, require_room

# Any file may take this much. It holds a matrix of 10,000 nodes as text, whose zeros compress to almost nothing.
MEMORY_FOR_ANY_FILE = 3_000_000_000
# Ordinary files take 10 to 100 times their size, compressed or not.
MEMORY_PER_STORED_BYTE = 1000
# For less than this, asking the system is not worth its time.
SMALL_MEMORY = 20_000_000

# The peak of memory for each thing in a file, measured on files with about a million of them. A whole file takes
# up to twice the estimate.
BYTES_PER_CHARACTER, BYTES_PER_CELL, BYTES_PER_LINE = 4, 15, 45  # of a text; they add up
BYTES_PER_VALUE = 40  # in a Parquet file, a workbook or a dictionary of attributes
BYTES_PER_ENTRY = 60  # of a matrix, other than zero
BYTES_PER_NUMBERED_NODE = 90
BYTES_PER_NAMED_NODE = 240
BYTES_PER_OBJECT = 430  # a node, edge, line or array that gets Python objects of its own
BYTES_PER_NETWORK = 10_000


def require_memory(needed: float, content: str, stored_bytes: int) -> None:
    """Refuse `content`, such as "400 rows", if the `needed` bytes are too many for the file or for this process."""
    require_proportion(needed, content, stored_bytes)
    require_free_memory(needed, content)


def require_proportion(needed: float, content: str, stored_bytes: int) -> None:
    if needed > max(MEMORY_FOR_ANY_FILE, MEMORY_PER_STORED_BYTE * stored_bytes):
        raise InputError(
            f"{content} would take about {_gigabytes(needed)} of memory, and the limit is "
            f"{_gigabytes(MEMORY_FOR_ANY_FILE)} or {MEMORY_PER_STORED_BYTE:,} times the file's size; "
            "a file that lists everything, and is not compressed, may hold more"
        )


def require_free_memory(needed: float, content: str) -> None:
    """Arrow may abort the process when memory runs out, and Linux may kill it, so this is checked beforehand."""
    if needed > SMALL_MEMORY and needed > (free := free_memory()):
        raise InputError(f"{content} would take about {_gigabytes(needed)} of memory, and {_gigabytes(free)} are free")


def require_table(rows: int, columns: int, filled_cells: int) -> None:
    """A table has a place for every cell, but its file has a byte or more only for those that are filled."""
    cells = int(rows) * int(columns)
    if cells > 2 * filled_cells:
        content = f"a mostly empty table of {rows:,} rows and {columns:,} columns"
        require_memory(BYTES_PER_CELL * cells, content, int(filled_cells))


def require_numbered_nodes(nodes: int) -> None:
    """For nodes that a file only counts, and whose labels are their numbers. Any file may have `MAX_NODES` of them."""
    require_room(nodes)
    require_free_memory(BYTES_PER_NUMBERED_NODE * nodes, f"{nodes:,} nodes")


def require_named_nodes(nodes: int, stored_bytes: int) -> None:
    """For nodes that a file only counts, and whose labels are sorted as texts, such as `row 7`."""
    require_room(nodes)
    require_memory(BYTES_PER_NAMED_NODE * nodes, f"{nodes:,} nodes", stored_bytes)


def require_collection(networks: int, nodes: int, stored_bytes: int) -> None:
    """Several networks may have no more nodes together than a single one may, unless their files are as large."""
    require_proportion(BYTES_PER_NETWORK * networks, f"{networks:,} networks", stored_bytes)
    if nodes > max(MAX_NODES, stored_bytes):
        in_all = f" in {networks:,} networks" if networks > 1 else ""
        raise InputError(f"{nodes:,} nodes{in_all} are more than the limit of {MAX_NODES:,}")


class Tally:
    """The nodes and edges so far, in a format where one declaration or default value can stand for many."""

    def __init__(self, stored_bytes: int) -> None:
        self.stored_bytes, self.items, self.values, self.checked_bytes = stored_bytes, 0, 0, 0

    def add(self, items: int, attributes_of_each: int) -> None:
        self.items += items
        self.values += items * attributes_of_each
        needed = BYTES_PER_OBJECT * self.items + BYTES_PER_VALUE * self.values
        if needed > self.checked_bytes + SMALL_MEMORY:
            content = f"{self.items:,} nodes and edges with their attributes"
            require_proportion(needed, content, self.stored_bytes)
            require_free_memory(needed - self.checked_bytes, content)
            self.checked_bytes = needed


def free_memory() -> float:
    """The bytes that this process can still get from the machine, within its `ulimit -v` and its container's limit."""
    if sys.platform != "linux":
        return math.inf
    import resource

    bounds = [math.inf]
    with suppress(OSError, KeyError):
        machine, process = _sizes_in("/proc/meminfo"), _sizes_in("/proc/self/status")
        bounds.append(machine["MemAvailable"] + machine["SwapFree"])
        address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
        if address_space != resource.RLIM_INFINITY:
            bounds.append(address_space - process["VmSize"])
        container = Path("/sys/fs/cgroup/memory.max").read_text().strip()
        if container.isdecimal():
            bounds.append(int(container) - process["VmRSS"])
    return max(0, min(bounds))


def _sizes_in(path: str) -> dict[str, int]:
    """The bytes in each line such as `MemAvailable: 812 kB`."""
    sizes = re.findall(rb"(?m)^(\w+):\s+(\d+) kB", Path(path).read_bytes())
    return {name.decode(): 1024 * int(kibibytes) for name, kibibytes in sizes}


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f}".removesuffix(".0") + " GB"
