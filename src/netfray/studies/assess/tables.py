"""The study's tidy tables, gathered from the records of its subjects."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from netfray.files import read_json


def gather(records: list[Path], groups: list[str | None]) -> dict[str, pd.DataFrame]:
    """Each table by its name. A row starts with `network`, `group` and `density`; the last two may be empty."""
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
