"""The three kinds of change. Each lists its changes in the order in which to make them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from netfray.hardening.attackers import Defence
from netfray.hardening.link_values import remeasured, values_of_new_links
from netfray.networks.editing import rebuilt
from netfray.networks.labels import concatenate_labels, label_array
from netfray.networks.network import Network
from netfray.networks.records import Records, pair_keys
from netfray.networks.tables import link_names


class NewLinks(NamedTuple):
    """Links to add, in the order in which to build them. A pair that is linked already gets a second circuit."""

    ends: np.ndarray  # (K, 2) nodes
    costs: np.ndarray | None = None  # None if each link counts as 1
    lengths: np.ndarray | None = None  # None if they are not known
    attributes: pd.DataFrame | None = None  # a row for each link: the other columns of the user's candidates


class Additions:
    def __init__(self, net: Network, links: NewLinks) -> None:
        self.net, self.links = net, links
        given = pd.DataFrame(index=range(len(links.ends))) if links.attributes is None else links.attributes
        given = given.reset_index(drop=True)
        self.ids = _new_ids(net, links.ends, given.get("id"))
        self.attributes = values_of_new_links(net, links.ends, links.lengths, given.drop(columns="id", errors="ignore"))

    def __len__(self) -> int:
        return len(self.links.ends)

    def defence_after(self, count: int) -> Defence:
        if not count:
            return Defence(self.net)
        old, ids = self.net.records, None
        if self.ids is not None:
            ids = concatenate_labels(np.full(len(old.ends), None) if old.ids is None else old.ids, self.ids[:count])
        attributes = pd.concat([old.attributes, self.attributes[:count]], ignore_index=True)
        records = Records(np.concatenate([old.ends, self.links.ends[:count]]), ids, attributes)
        return Defence(rebuilt(self.net, records, self.net.directed))

    def network_after(self, count: int) -> Network:
        return self.defence_after(count).net

    def table(self) -> pd.DataFrame:
        source, target = self.net.labels[self.links.ends].T
        columns = {"id": self.ids, "source": source, "target": target}
        columns |= {"length": self.links.lengths, "cost": self.links.costs}
        return pd.DataFrame({name: values for name, values in columns.items() if values is not None}).infer_objects()


def _new_ids(net: Network, ends: np.ndarray, given: pd.Series | None) -> np.ndarray | None:
    """The candidates' own ids if they are free, or else new1, new2 and so on. None if the links need no ids."""
    pairs = pair_keys(np.concatenate([net.edges, ends]), net.directed)
    if not net.has_ids and given is None and len(np.unique(pairs)) == len(pairs):
        return None
    taken = set() if net.records.ids is None else set(map(str, net.records.ids))
    if given is not None and given.notna().all() and given.is_unique and taken.isdisjoint(map(str, given)):
        return given.to_numpy()
    names = (f"new{number}" for number in range(1, len(ends) + len(taken) + 1))
    return label_array(name for name in names if name not in taken)[: len(ends)]


class Swaps:
    """Row (a, b, c, d) of `swaps` turns a-b into a-d, and c-d into c-b. A link keeps its id and its attributes."""

    def __init__(self, net: Network, swaps: np.ndarray) -> None:
        self.net, self.swaps = net, np.reshape(swaps, (-1, 4))
        self.moved_links = np.empty((len(self.swaps), 2), np.int64)  # rows of `net.links`
        self.new_ends = np.empty((len(self.swaps), 2, 2), np.int64)  # each end in the column where it was
        ends = net.links.tolist()
        link_of = {self._key(*pair): link for link, pair in enumerate(ends)}
        for step, (a, b, c, d) in enumerate(self.swaps.tolist()):
            for side, (kept, old, new) in enumerate([(a, b, d), (c, d, b)]):
                link = link_of.pop(self._key(kept, old))
                ends[link][ends[link].index(old)] = new
                link_of[self._key(kept, new)] = link
                self.moved_links[step, side], self.new_ends[step, side] = link, ends[link]

    def _key(self, tail: int, head: int) -> tuple[int, int]:
        return (tail, head) if self.net.directed or tail < head else (head, tail)

    def __len__(self) -> int:
        return len(self.swaps)

    def defence_after(self, count: int) -> Defence:
        if not count:
            return Defence(self.net)
        net, old = self.net, self.net.records
        links = net.links.copy()
        links[self.moved_links[:count].ravel()] = self.new_ends[:count].reshape(-1, 2)  # a link's last move counts
        rows = np.flatnonzero(np.isin(net.grouping.link_of_row, self.moved_links[:count]))
        moved = net.grouping.link_of_row[rows]
        is_listed_backward = old.ends[rows, 0] != net.links[moved, 0]
        ends = old.ends.copy()
        ends[rows] = np.where(is_listed_backward[:, None], links[moved, ::-1], links[moved])
        return Defence(rebuilt(net, Records(ends, old.ids, remeasured(net, ends)), net.directed))

    def network_after(self, count: int) -> Network:
        return self.defence_after(count).net

    def table(self) -> pd.DataFrame:
        a, b, c, d = self.net.labels[self.swaps].T
        columns = {}
        for side, (source, old_target, new_target) in enumerate([(a, b, d), (c, d, b)], 1):
            if self.net.has_ids:
                columns[f"id_{side}"] = link_names(self.net)["id"].to_numpy()[self.moved_links[:, side - 1]]
            columns |= {f"source_{side}": source, f"old_target_{side}": old_target, f"new_target_{side}": new_target}
        return pd.DataFrame(columns).infer_objects()


class Fortifications:
    """`chosen` holds nodes or, with `of_edges`, rows of `net.links`."""

    def __init__(self, net: Network, chosen: np.ndarray, of_edges: bool) -> None:
        self.net, self.chosen, self.of_edges = net, chosen, of_edges

    def __len__(self) -> int:
        return len(self.chosen)

    def defence_after(self, count: int) -> Defence:
        return Defence(self.net, self.chosen[:count])

    def network_after(self, count: int) -> Network:
        """The same network, with a column `fortified` in its table of nodes or of links."""
        net, chosen = self.net, self.chosen[:count]
        if self.of_edges:
            attributes = net.records.attributes.assign(fortified=np.isin(net.grouping.link_of_row, chosen))
            return rebuilt(net, net.records._replace(attributes=attributes), net.directed)
        attributes = net.node_table.reset_index(drop=True)
        return replace(net, node_attributes=attributes.assign(fortified=attributes.index.isin(chosen)))

    def table(self) -> pd.DataFrame:
        if self.of_edges:
            return link_names(self.net).iloc[self.chosen].reset_index(drop=True)
        columns = {"label": self.net.labels[self.chosen], "degree": self.net.degrees[self.chosen]}
        return pd.DataFrame(columns).infer_objects()


type Changes = Additions | Swaps | Fortifications
