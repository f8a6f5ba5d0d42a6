"""The GDF of GUESS and Gephi: a table of nodes after `nodedef>`, and one of edges after `edgedef>`."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from netfray.errors import InputError
from netfray.formats.declarations import Attributes, Declarations
from netfray.formats.foreign import other_content
from netfray.formats.listing import Listing
from netfray.formats.memory import Tally
from netfray.formats.sources import Source
from netfray.formats.values import flag, number_or_text, parser_of

HEADING = re.compile(r"(node|edge)def> *(.*)", re.I)
# The csv module knows one kind of quotation mark at a time, and one GDF file may use both.
CELL = re.compile(r"""(?:^|,)\s*("(?:""|\\"|[^"])*"|'(?:''|\\'|[^'])*'|[^,]*?)\s*(?=,|$)""")
TYPE_NAMES = "varchar|string|char|boolean|bool|tinyint|bigint|integer|int|long|float|double"
COLUMN = re.compile(rf"(.*?)(?:\s+({TYPE_NAMES})\s*(?:\(\d+\))?)?(?:\s+default\s+(.*))?", re.I)


class Column(NamedTuple):
    name: str
    parse: Callable[[str], Any]
    default: str


def read_gdf(source: Source) -> Listing:
    """A node's first cell is its id, and an edge's first two cells are its ends."""
    found, kind, columns = Declarations(), None, list[Column]()
    tally = Tally(source.stored_bytes)
    for line, text in enumerate(source.text.split("\n"), 1):
        text = text.strip()
        if heading := HEADING.fullmatch(text):
            kind, columns = heading[1].lower(), list(map(_column, CELL.findall(heading[2])))
            continue
        if not text or (text.startswith("#") and "," not in text):
            continue
        if kind is None:
            raise other_content(f"line {line} comes before nodedef>, with which a GDF file starts")
        cells = list(map(_unquoted, CELL.findall(text)))
        if any(cells[len(columns) :]):
            raise InputError(f"line {line} has more cells than its header; put a text with commas in quotation marks")
        tally.add(1, len(columns))  # a line may leave its last cells to their defaults
        if kind == "node":
            attributes = _attributes(columns[1:], cells[1:])
            found.node(line, cells[0], attributes, attributes.get("label"))
        else:
            attributes = _attributes(columns[2:], cells[2:])
            is_arc = flag(str(attributes.pop("directed", None)))
            found.edge(line, cells[0], cells[1] if len(cells) > 1 else None, attributes, is_arc=is_arc)
    return found.listing(None)


def _column(definition: str) -> Column:
    """`weight DOUBLE default 1` names a column, its type and its default. The last two may be left out."""
    name, type_name, default = COLUMN.fullmatch(definition).groups()  # type: ignore[union-attr]
    name = _unquoted(name)
    if name.lower() in ("label", "directed"):
        name = name.lower()
    is_untyped = type_name is None and name not in ("label", "id")
    return Column(name, number_or_text if is_untyped else parser_of(type_name), _unquoted(default or ""))


def _unquoted(cell: str) -> str:
    mark = cell[:1]
    if len(cell) < 2 or mark not in "\"'" or not cell.endswith(mark):
        return cell
    return cell[1:-1].replace(mark + mark, mark).replace("\\" + mark, mark)


def _attributes(columns: list[Column], cells: list[str]) -> Attributes:
    texts = cells + [""] * (len(columns) - len(cells))
    filled = ((column, text or column.default) for column, text in zip(columns, texts, strict=False))
    return {column.name: column.parse(text) for column, text in filled if text}
