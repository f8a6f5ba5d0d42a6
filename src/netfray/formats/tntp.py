"""The road networks of Transportation Networks for Research: a header of <TAGS>, and then a line for each link."""

import re

import numpy as np
import pandas as pd

from netfray.errors import InputError, option
from netfray.formats.cells import typed_column
from netfray.formats.foreign import other_content
from netfray.formats.listing import Listing, as_labels
from netfray.formats.memory import require_numbered_nodes, require_table
from netfray.formats.numbered import check_edge_count, whole_numbers
from netfray.formats.rows import Rows
from netfray.formats.sources import Source
from netfray.formats.values import number_or_text

TAG = re.compile(r"^[ \t]*<([^<>\n]*)>(.*)", re.M)
COMMENT = re.compile(r"^[ \t]*~(.*)", re.M)
FLOWS_OR_NODES = re.compile(r"\W*(node|from\s+to\s+volume)", re.I)
STANDARD_COLUMNS = ["capacity", "length", "free_flow_time", "b", "power", "speed", "toll", "link_type"]


def read_tntp(source: Source) -> Listing:
    """The id of a link is its row, from 1. Trips may start and end at a zone, but pass only a `through` node."""
    tags = {_plain(name): number_or_text(value.strip()) for name, value in TAG.findall(source.text)}
    if not tags and not FLOWS_OR_NODES.match(source.text):
        raise other_content("a TNTP network starts with tags such as <NUMBER OF LINKS>")
    announced = tags.get("number_of_links")
    if not isinstance(announced, int) or "total_od_flow" in tags:
        raise InputError(
            "this TNTP file holds trips, flows or nodes, and no <NUMBER OF LINKS>; name the file NAME_net.tntp, "
            f"and a file of nodes with {option('node_table')}"
        )
    rows = Rows.split(COMMENT.sub("", TAG.sub("", source.text)).replace(";", " "), comments=False)
    if len(rows):
        rows.refuse(rows.widths < np.median(rows.widths), "is cut short")
    ends = np.column_stack([whole_numbers(rows, rows.column(end)) for end in (0, 1)])
    numbers = _node_numbers(ends, tags.get("number_of_nodes"))
    listing = Listing(as_labels(numbers), np.searchsorted(numbers, ends))
    listing.directed, listing.why = True, "TNTP lists each direction of a road"
    listing.remarks += check_edge_count(len(rows), announced)
    listing.ids = as_labels(np.arange(len(rows)) + 1)
    require_table(len(rows), rows.widths.max(initial=2), rows.widths.sum())
    names = _column_names(source.text, rows.widths.max(initial=2))
    listing.edge_attributes = pd.DataFrame({name: typed_column(rows.column(at)) for at, name in enumerate(names, 2)})

    zones, first_through = tags.get("number_of_zones"), tags.get("first_thru_node")
    if isinstance(zones, int) and isinstance(first_through, int):
        listing.node_attributes = pd.DataFrame({"zone": numbers <= zones, "through": numbers >= first_through})
        if first_through > 1:
            listing.remarks.append(f"paths may pass the nodes below {first_through}, which TNTP's trips may not")
    listing.graph_attributes = {name: value for name, value in tags.items() if value != ""}
    return listing


def _node_numbers(ends: np.ndarray, announced: object) -> np.ndarray:
    """The nodes are 1 to the announced number, unless the links show that their numbers have gaps."""
    if isinstance(announced, int) and ((ends >= 1) & (ends <= announced)).all():
        require_numbered_nodes(announced)
        return np.arange(1, announced + 1)
    return np.unique(ends)


def _column_names(text: str, width: int) -> list[str]:
    """The names after those of the two ends, from the comment that heads the table, or else the standard ones."""
    for comment in COMMENT.findall(text):
        cells = comment.replace(";", " ").strip().split("\t" if "\t" in comment.strip() else None)
        names = [_plain(cell) for cell in cells if cell.strip()]
        if len(set(names)) == len(names) == width and re.match("init|tail|from", names[0]):
            return names[2:]
    extra = [f"column_{number}" for number in range(len(STANDARD_COLUMNS) + 3, width + 1)]
    return (STANDARD_COLUMNS + extra)[: width - 2]


def _plain(name: str) -> str:
    return "_".join(name.lower().split())
