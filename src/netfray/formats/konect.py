"""What the header of a KONECT file says about the edge list below it."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from netfray.formats.listing import Listing, counted_labels
from netfray.formats.memory import require_named_nodes
from netfray.networks.axes import EDGE_LIST_SIDES, with_prefix
from netfray.networks.records import pair_keys

HEADER = re.compile(
    r"\s*% *(?P<format>sym|asym|bip)\b *(?P<weights>\w*).*\n(?:% *\d+ +(?P<left>\d+) +(?P<right>\d+) *\n)?", re.I
)
COLUMN_NAMES = {"3": "weight", "4": "time"}
# In a signed or a rated network -1 is a weight. In these kinds it can only remove an edge.
KINDS_WITH_REMOVALS = ("dynamic", "unweighted", "positive")


def as_declared(listing: Listing, header: re.Match[str], stored_bytes: int) -> Listing:
    """The network with the direction, the nodes and the meaning of the columns that the header gives it."""
    kind, sizes = header["format"].lower(), (int(header["left"] or 0), int(header["right"] or 0))
    if kind == "bip":
        require_named_nodes(sum(sizes), stored_bytes)
    if listing.node_attributes is None:
        listing = _with_two_sides(listing, sizes) if kind == "bip" else _with_all_nodes(listing, sizes[0])
    listing.directed = kind == "asym"
    if listing.edge_attributes is not None:
        listing.edge_attributes = listing.edge_attributes.rename(columns=COLUMN_NAMES)
        if header["weights"].lower() in KINDS_WITH_REMOVALS:
            listing = _after_removals(listing, listing.edge_attributes)
    return listing


def _with_all_nodes(listing: Listing, count: int) -> Listing:
    """Nodes count from 1, so those that no edge names are isolated."""
    if count <= len(listing.labels):
        return listing
    labels, declared = pa.array(listing.labels, pa.string()), pa.array(counted_labels(count, 1), pa.string())
    nodes = pc.index_in(labels, declared)
    if nodes.null_count:
        return listing
    return replace(listing, labels=declared.to_numpy(zero_copy_only=False), edges=nodes.to_numpy()[listing.edges])


def _with_two_sides(listing: Listing, sizes: tuple[int, int]) -> Listing:
    """Each side of a bipartite network counts its nodes from 1."""
    ends, declared = [], []
    for side, nodes, size in zip(EDGE_LIST_SIDES, listing.edges.T, sizes, strict=True):
        ends.append(pa.array(with_prefix(side, listing.labels), pa.string()).take(nodes))
        declared.append(pa.array(with_prefix(side, counted_labels(size, 1)), pa.string()))
    both = Listing.of_labels(*ends, *declared)
    sides = pd.DataFrame({"side": [label.partition(" ")[0] for label in both.labels]})
    remarks = [*listing.remarks, "two modes, so labels start with left or right"]
    return replace(listing, labels=both.labels, edges=both.edges, node_attributes=sides, remarks=remarks)


def _after_removals(listing: Listing, events: pd.DataFrame) -> Listing:
    """A weight of +1 adds an edge and -1 removes it, so the last event of each pair decides."""
    if "weight" not in events or not events.weight.isin((1, -1)).all() or not (events.weight == -1).any():
        return listing
    order = np.argsort(events.time.to_numpy(), kind="stable") if "time" in events else np.arange(len(events))
    pairs = pd.Index(pair_keys(listing.edges[order], bool(listing.directed)))
    last = np.sort(order[~pairs.duplicated(keep="last")])
    kept = last[events.weight.to_numpy()[last] == 1]
    remarks = [*listing.remarks, f"the state after all events, which leave {len(last) - len(kept):,} edges removed"]
    return replace(listing, edges=listing.edges[kept], edge_attributes=events.iloc[kept], remarks=remarks)
