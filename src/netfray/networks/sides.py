"""The two sides of a two-mode network."""

import numpy as np
import pandas as pd

from netfray.networks.network import Network

SIDE_COLUMNS = ("side", "bipartite")  # our readers write the first, and NetworkX the second


def sides_of(net: Network) -> np.ndarray | None:
    """0 or 1 for each node, if a node attribute names two sides and every edge joins them. Otherwise None."""
    table = net.node_attributes
    for column in SIDE_COLUMNS:
        if table is None or column not in table:
            continue
        sides, names = pd.factorize(table[column].astype(str))
        tail_sides, head_sides = sides[net.edges].T
        if len(names) == 2 and (tail_sides != head_sides).all():
            return sides
    return None


def named_sides(net: Network) -> dict[str, np.ndarray]:
    """For each value in the nodes' column of sides, as a text, a flag for each node."""
    table = net.node_attributes
    for column in SIDE_COLUMNS:
        if table is not None and column in table:
            names = table[column].dropna().astype(str)
            return {name: table.index.isin(rows) for name, rows in names.groupby(names).groups.items()}
    return {}
