"""Pajek. NetworkX reads only the first section of edges, and takes ids for indices."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netfray.errors import InputError
from netfray.networks.formats.listing import WEIGHTS, Listing, counted_labels
from netfray.networks.formats.rows import NUMBER, Rows, matches
from netfray.networks.formats.sources import Source

LINKS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
# These describe the nodes, and repeat *Vertices to do so.
ANNOTATIONS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


def read_pajek(source: Source) -> Listing:
    rows = Rows.split(source.text)
    rows = rows[~rows.marked]
    marks = [*np.flatnonzero(matches(rows.column(0), r"^\*[A-Za-z]")), len(rows)]
    rows[: marks[0]].refuse(
        np.ones(marks[0], bool), "comes before *Vertices; for a plain edge list pass --format edges"
    )
    ids, names, first_mode, parts, annotating = None, [], 0, [], False
    for start, end in pairwise(marks):
        heading, body = rows[start : start + 1], rows[start + 1 : end]
        keyword, *words = heading.row(0)
        keyword = keyword.lower()
        annotating = keyword in ANNOTATIONS or (annotating and keyword == "*vertices")
        if annotating or keyword == "*network":
            continue
        if keyword == "*vertices":
            heading.refuse(
                np.array([ids is not None]), "begins a second network; keep one network in each file"
            )
            heading.refuse(np.array([not (words and words[0].isdecimal())]), "lacks the number of vertices")
            ids, names = _vertices(body, int(words[0]), heading)
            first_mode = int(words[1]) if words[1:] and words[1].isdecimal() else 0
        else:
            heading.refuse(
                np.array([keyword not in LINKS or ids is None]), "is no section that can stand here"
            )
            parts.append(_links(keyword, body, ids, first_mode, heading))
    if ids is None:
        raise InputError("the file has no *Vertices")
    edges, arcs, weighted = (
        zip(*parts, strict=True) if parts else ([np.empty((0, 2))], [np.empty(0, bool)], [])
    )
    listing = Listing.of_nodes(ids.to_pylist(), np.concatenate(edges), names).declare(np.concatenate(arcs))
    listing.remarks += [WEIGHTS] * any(weighted)
    return listing


def _vertices(body: Rows, count: int, heading: Rows) -> tuple[pa.Array, list[str | None]]:
    """Ids and names. A file may list only some vertices if its ids are 1..count."""
    ids, names = body.column(0), body.column(1)
    body.refuse(pc.index_in(ids, ids).to_numpy() != np.arange(len(ids)), "declares its vertex again")
    if len(ids) == count:
        return ids, names.to_pylist()
    counted = pa.array(counted_labels(count, 1), pa.string())
    fits = pc.all(pc.is_in(ids, counted), min_count=0).as_py()
    heading.refuse(np.array([not fits]), f"is followed by {len(ids):,} vertices")
    return counted, names.take(pc.index_in(counted, ids)).to_pylist()


def _links(
    keyword: str, body: Rows, ids: pa.Array, first_mode: int, heading: Rows
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The section's edges, whether each is an arc, and whether there were weights."""
    if keyword == "*matrix":
        cells, owners, _ = body.after(0)
        body.refuse(
            np.bincount(owners[~matches(cells, NUMBER)], minlength=len(body)) > 0, "holds no matrix entries"
        )
        shape = first_mode or len(ids), len(ids) - first_mode
        heading.refuse(
            np.array([len(cells) != shape[0] * shape[1]]), f"is followed by {len(cells):,} entries"
        )
        values = pc.replace_substring(cells, ",", ".").cast(pa.float64()).to_numpy().reshape(shape)
        edges = np.argwhere(values) + np.array([0, first_mode])
        return edges, np.full(len(edges), not first_mode), not np.isin(values, (0, 1)).all()
    if keyword.endswith("list"):
        heads, owners, _ = body.after(1)
        weighted = False
    else:
        body.refuse(body.widths < 2, "is cut short: an edge needs both of its ends")
        heads, owners = body.column(1), np.arange(len(body))
        weighted = not matches(body.column(2), r"^(1(\.0*)?)?$").all()
    ends = [
        pc.index_in(labels, ids).fill_null(-1).to_numpy() for labels in (body.column(0).take(owners), heads)
    ]
    edges = np.column_stack(ends)
    body.refuse(
        np.bincount(owners[(edges < 0).any(axis=1)], minlength=len(body)) > 0,
        "names a vertex that is not declared",
    )
    return edges, np.full(len(edges), keyword.startswith("*arcs")), weighted
