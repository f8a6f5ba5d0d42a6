"""CSV files whose text stays text in a spreadsheet."""

from pathlib import Path

import numpy as np
import pandas as pd

from netfray.files import replacing
from netfray.networks.spellings import places_among

# A cell that starts like a formula gets an apostrophe in front; so does one that could be taken for such a cell.
FORMULA = r"'*(?:[=+@\t\r]|-(?!\d+(?:\.\d+)?$))"
LINE_END = "\r\n"


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with replacing(path) as scratch:
        guard(table).to_csv(scratch, index=False, lineterminator=LINE_END)


def csv_text(table: pd.DataFrame) -> str:
    return guard(table).to_csv(index=False, lineterminator=LINE_END)


def guard[T: (pd.DataFrame, pd.Series)](table: T) -> T:
    """Put an apostrophe before each text that a spreadsheet would run as a formula."""
    return table.replace(f"^(?={FORMULA})", "'", regex=True)


def unguard[T: (pd.DataFrame, pd.Series)](table: T) -> T:
    """Take off the apostrophes that `guard` put on."""
    return table.replace(f"^'(?={FORMULA})", "", regex=True)


def places_as_written(names: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The index of the label that each text names, with or without a guarding apostrophe, or -1."""
    places, texts = places_among(names, labels), pd.Series(names, dtype=object)
    is_guarded = texts.str.startswith("'").to_numpy(bool)
    if is_guarded.any():
        unguarded = places_among(unguard(texts[is_guarded]), labels)
        places[is_guarded] = np.where(unguarded >= 0, unguarded, places[is_guarded])
    return places
