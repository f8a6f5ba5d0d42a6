"""The page's tables: a few rows to read, and all of them as a CSV file to save."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netfray.formats.spreadsheets import csv_text
from netfray.networks.network import Network
from netfray.networks.roles import latitude_axis
from netfray.reports.assessment.results import Assessment, NewLinks, NullComparison, WorstCascade
from netfray.reports.maps.playback import failures_per_round, telling_steps
from netfray.reports.wording import ATTACK_TITLES, Wording, halved_at, null_titles, percent

SHOWN_ROWS = 10
MOST_SAVED_ROWS = 20_000  # which keeps the page small enough to mail


class Column(NamedTuple):
    heading: str
    show: Callable[[Any], str] = str

    @property
    def is_text(self) -> bool:
        return self.show in (str, _attack_title)


class Table(NamedTuple):
    columns: list[Column]
    rows: list[list[str]]
    saved_rows: int
    csv_address: str  # the file itself, as a data URL


def _attack_title(name: str) -> str:
    return ATTACK_TITLES[name][0]


def _score(value: float) -> str:
    return f"{value:.4f}"


def _count(value: float) -> str:
    return f"{value:,.0f}"


def _length(value: float) -> str:
    return _count(value) if value >= 100 else f"{value:.3g}"


def _gain(share: float) -> str:
    if not np.isfinite(share):
        return "none"
    return f"+{percent(share)}" if share > 0 else percent(share)


ATTACK = {"attack": Column("attack", _attack_title)}
NODE_NAMES = {"label": Column("node"), "degree": Column("degree", _count)}
ENDS = {"source": Column("from"), "target": Column("to")}


def tables_of(assessment: Assessment) -> dict[str, Table]:
    """Each table by the name of its file. A part that the assessment lacks has none."""
    wording = Wording.of(assessment)
    tables = {"scores": _scores(assessment), "curves": _curves(assessment), **dict(_weak_points(assessment, wording))}
    if assessment.new_links is not None:
        tables |= {"new-links": _new_links(assessment.net, assessment.new_links), "gains": _gains(assessment.new_links)}
    if assessment.null is not None:
        tables["null-model"] = _null_model(assessment.null)
    if assessment.cascade is not None:
        tables["cascade"] = _cascade(assessment, assessment.cascade)
    return {name: table for name, table in tables.items() if table.rows or not table.columns}


def _table(data: pd.DataFrame, columns: dict[str, Column]) -> Table:
    """All of `data` is saved. Those of the `columns` that it has are shown."""
    shown = {name: column for name, column in columns.items() if name in data}
    cells = [[column.show(value) for value in data[name].iloc[:SHOWN_ROWS]] for name, column in shown.items()]
    saved = data.iloc[:MOST_SAVED_ROWS].infer_objects()
    address = "data:text/csv;charset=utf-8;base64," + b64encode(csv_text(saved).encode(errors="replace")).decode()
    return Table(list(shown.values()), [list(row) for row in zip(*cells, strict=True)], len(saved), address)


def _scores(assessment: Assessment) -> Table:
    rows = [
        (name, attack.score, attack.score_std, attack.runs, halved_at(attack.curve))
        for name, attack in reversed(assessment.attacks.items())
    ]
    data = pd.DataFrame(rows, columns=["attack", "robustness", "robustness_std", "runs", "nodes_to_halve"])
    data["share_to_halve"] = data.nodes_to_halve / assessment.net.num_nodes
    columns = {
        "robustness": Column("robustness", _score),
        "nodes_to_halve": Column("nodes to halve it", _count),
        "share_to_halve": Column("share of all", percent),
    }
    return _table(data, ATTACK | columns)


def _curves(assessment: Assessment) -> Table:
    """The chart shows these, so the table is only there to be saved."""
    curves = pd.DataFrame({name: attack.curve for name, attack in assessment.attacks.items()})
    steps = telling_steps(curves.sum(axis=1).to_numpy(), MOST_SAVED_ROWS)
    return _table(curves.iloc[steps].reset_index(names="removed"), {})


def _weak_points(assessment: Assessment, wording: Wording) -> Iterator[tuple[str, Table]]:
    measure = assessment.measure
    amount = percent if measure == "served" else lambda share: _count(wording.nodes_in(share))
    unit, whole = ("demand", "still served") if measure == "served" else ("nodes", "largest part left")
    left = {measure: Column(whole, percent)}
    in_a_set = left | {"effect": Column(f"{unit} saved if spared", amount)}
    alone = {"lost": Column(f"{unit} lost", amount)} | left
    link_names = ENDS if wording.link_ids is None else {"id": Column("link")} | ENDS
    for name, data, columns in [
        ("key-nodes", assessment.key_nodes, NODE_NAMES | in_a_set),
        ("key-links", assessment.key_links, link_names | in_a_set),
        ("node-failures", assessment.node_failures, NODE_NAMES | alone),
        ("link-failures", assessment.link_failures, link_names | alone),
    ]:
        table = _table(data.drop(columns=["node", "edge"], errors="ignore").rename(columns={"left": measure}), columns)
        if "lost" in data:  # a loss that costs nothing is saved, but not worth a row
            table = table._replace(rows=table.rows[: np.count_nonzero(data.lost > 0)])
        yield name, table


def _new_links(net: Network, new: NewLinks) -> Table:
    length = Column("length" if latitude_axis(net) is None else "length, km", _length)
    columns = {"length": length, "score": Column("robustness once built", _score)}
    return _table(new.links.drop(columns=["source_node", "target_node"]), ENDS | columns)


def _gains(new: NewLinks) -> Table:
    data = new.scores.loc[[name for name in ATTACK_TITLES if name in new.scores.index], ["before", "after"]]
    data = data.assign(gain=data.after / data.before - 1).reset_index(names="attack")
    columns = {"before": Column("now", _score), "after": Column("with them", _score), "gain": Column("gain", _gain)}
    return _table(data, ATTACK | columns)


def _null_model(null: NullComparison) -> Table:
    columns = {
        "observed": Column("this network", _score),
        "null_mean": Column("rewired, mean", _score),
        "null_std": Column("rewired, SD", _score),
        "p_value": Column("p", "{:.2g}".format),
    }
    data = null.table.set_axis(null_titles(null))[::-1].reset_index(names="attack")
    return _table(data, {"attack": Column("attack")} | columns)


def _cascade(assessment: Assessment, cascade: WorstCascade) -> Table:
    wording = Wording.of_cascade(assessment.net, cascade)
    nodes, links = failures_per_round(assessment.net, cascade)
    data = pd.DataFrame({"nodes_lost": nodes, "links_lost": links, cascade.measure: cascade.left})
    columns = {
        "round": Column("round"),
        "nodes_lost": Column("nodes that fail", _count),
        "links_lost": Column("links that fail", _count),
        wording.measure: Column(wording.title, percent),
    }
    return _table(data.reset_index(names="round"), columns)
