"""The user's table of links that could be built."""

import re
from collections.abc import Hashable, Iterable
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from netfray.errors import InputError, option
from netfray.formats.options import Options
from netfray.formats.references import nodes_in_column, reference_clues
from netfray.formats.sources import Source
from netfray.formats.tables import Table, table_in
from netfray.hardening.changes import NewLinks
from netfray.networks.columns import LINK_ID_NAME, Ends, listed, named_pairs, plain
from netfray.networks.labels import label_array
from netfray.networks.lookup import find_labels
from netfray.networks.network import Network

type CandidateTable = pd.DataFrame | str | PathLike[str] | Iterable[tuple[Hashable, ...]]

# For names without case or punctuation. A length with a unit in its name is not taken, since the unit may differ.
USUAL_NAMES = {"cost": re.compile(".*(cost|price|capex).*"), "length": re.compile("length"), "id": LINK_ID_NAME}


def read_candidates(candidates: CandidateTable, net: Network) -> NewLinks:
    """Each row names two nodes by their labels, and may have a `cost`, a `length`, an `id` and other attributes."""
    if not isinstance(candidates, str | PathLike):
        return _with_amounts(*_from_frame(_as_frame(candidates), net), net)
    try:
        table = table_in(Source(Path(candidates), Options()), reference_clues(net))
        return _with_amounts(*_from_table(table, net), net)
    except InputError as error:
        raise InputError(f"{candidates}: {error}") from error


def _as_frame(candidates: object) -> pd.DataFrame:
    if isinstance(candidates, pd.DataFrame):
        return candidates
    rows: list = list(candidates) if isinstance(candidates, Iterable) else [candidates]
    widths = {len(row) if isinstance(row, tuple | list | np.ndarray) else 0 for row in rows}
    if widths not in (set(), {2}, {3}):
        raise InputError(
            f"{option('candidates')} takes a table, a file, or a list of (source, target) or of (source, target, cost)"
        )
    names = ["source", "target", "cost"][: max(widths, default=2)]
    return pd.DataFrame({name: label_array(row[place] for row in rows) for place, name in enumerate(names)})


def _from_frame(frame: pd.DataFrame, net: Network) -> tuple[np.ndarray, pd.DataFrame]:
    has_header = any(isinstance(name, str) for name in frame.columns)
    columns, others = _columns(list(frame.columns), has_header)
    ends = np.column_stack([find_labels(net, frame.iloc[:, column]) for column in columns])
    others_table = frame.iloc[:, list(others)].set_axis(list(others.values()), axis=1)
    return ends, others_table.reset_index(drop=True)


def _from_table(table: Table, net: Network) -> tuple[np.ndarray, pd.DataFrame]:
    columns, others = _columns(table.names, table.has_header)
    ends = np.column_stack([nodes_in_column(table, column, net) for column in columns])
    values = {
        name: table.numbers(column) if name in ("cost", "length") else table.typed(column)
        for column, name in others.items()
    }
    return ends, pd.DataFrame(values, index=pd.RangeIndex(len(table)))


def _columns(names: list, has_header: bool) -> tuple[Ends, dict[int, Hashable]]:
    """The columns of the two ends, and the names of the others by their places."""
    if not has_header:
        if len(names) not in (2, 3):
            raise InputError("without a header, a table of candidates holds two nodes and perhaps a cost in each row")
        return Ends(0, 1), dict.fromkeys(range(2, len(names)), "cost")
    pairs = named_pairs(names)
    if not pairs and len(names) >= 2 and all(USUAL_NAMES["cost"].fullmatch(plain(name)) for name in names[2:]):
        pairs = [Ends(0, 1)]
    if not pairs:
        raise InputError(f"a table of candidates needs the columns source and target, and has {listed(names)}")
    others = {place: name for place, name in enumerate(names) if place not in pairs[0] and name not in names[:place]}
    for meaning, usual in USUAL_NAMES.items():
        places = [place for place, name in others.items() if plain(name) == meaning]
        places = places or [place for place, name in others.items() if usual.fullmatch(plain(name))]
        if meaning == "cost" and len(places) > 1:
            raise InputError(
                f"{listed(names[place] for place in places)} could each be the cost; call one of them cost"
            )
        if places:
            others[places[0]] = meaning
    return pairs[0], others


def _with_amounts(ends: np.ndarray, attributes: pd.DataFrame, net: Network) -> NewLinks:
    if not len(ends):
        raise InputError("the table of candidates is empty")

    def amounts(name: Hashable) -> np.ndarray | None:
        if name not in attributes:
            return None
        values = pd.to_numeric(attributes[name], errors="coerce").to_numpy(float, na_value=np.nan)
        faulty = np.flatnonzero(~(np.isfinite(values) & (values >= 0)))
        if len(faulty):
            source, target = net.labels[ends[faulty[0]]].tolist()
            cell = attributes[name].iloc[faulty[:1]].tolist()[0]
            fault = f"no {name}" if pd.isna(cell) else f"the {name} {cell!r}, which must be a number of 0 or more"
            raise InputError(f"the candidate from {source!r} to {target!r} has {fault}")
        return values

    length_column = net.roles.length if net.roles.length in attributes else "length"
    return NewLinks(ends, amounts("cost"), amounts(length_column), attributes)
