"""The study's tidy tables, from the records of its subjects."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from netfray.files import read_json
from netfray.studies.assess.comparison import CASE, comparable, compare_groups, compare_pairs, group_means


def study_tables(
    records: list[Path], groups: list[str | None], permutations: int, seed: int
) -> dict[str, pd.DataFrame]:
    """Each table by its name. Those about groups are there only if the study has groups, or enough to compare."""
    tables = _gathered(records, groups)
    if any(groups):
        tables["group_scores"] = group_means(tables["scores"], "score", CASE)
        tables["group_curves"] = group_means(tables["curves"], "left", [*CASE, "fraction"])
    if len(compared := comparable(tables["scores"])):
        tables["tests"] = compare_groups(compared, permutations, seed)
        tables["pairs"] = compare_pairs(compared)
    return tables


def _gathered(records: list[Path], groups: list[str | None]) -> dict[str, pd.DataFrame]:
    """The subjects' tables. A row starts with `network`, `group` and `density`; the last two may be empty."""
    pieces = defaultdict(list)
    for path, group in zip(records, groups, strict=True):
        record = read_json(path)
        for reading in record["readings"]:
            density = np.nan if reading["density"] is None else reading["density"]
            whose = {"network": record["name"], "group": group, "density": density}
            for name, columns in reading["tables"].items():
                pieces[name].append(pd.DataFrame(whose | columns))
    return {name: _stacked(tables) for name, tables in pieces.items()}


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """An empty table has lost its columns' types, so it counts only if all are empty."""
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
