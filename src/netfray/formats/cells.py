"""From cells of text to numbers, flags and attributes."""

import ast
import json
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from netfray.formats.memory import require_table
from netfray.networks.spellings import matches
from netfray.networks.tables import table_of

NUMBER = r"^[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$"
INFINITY = r"^[-+]?(?i:inf|infinity)$"
MISSING = r"^(?i:|na|nan|n/a|#n/a|null|none|\\n|-|\?)$"
FLAG = r"^(?i:true|false)$"
MOST_DIGITS = 18  # every number of this length fits in 64 bits
SAMPLE_CELLS = 100
NUMPY_SCALAR = re.compile(r"\bnp\.\w+\(([^()]*)\)")
# What Python prints for these floats is no literal.
LITERAL_OF = {"inf": "1e999", "-inf": "-1e999", "nan": "None"}
NO_LITERAL = re.compile(r"(?<=': )(-?inf|nan)(?=[,}])")


def typed_column(texts: pa.Array, thousands: str = ",") -> pd.Series:
    """Whole numbers, decimals or flags if every filled cell is one, and otherwise the texts as they are.

    Texts that numbers would alter stay texts: 007, a code of 20 digits, and 1,234 if it may mean a thousand.
    `thousands` is the mark that may group digits.
    """
    numbers = _plain_numbers(texts, thousands)
    if numbers is not None:
        return pd.Series(numbers.to_numpy(), copy=False)
    # Most columns repeat a few cells, and each distinct one is looked at once.
    encoded = texts.fill_null("").dictionary_encode()
    return _typed(encoded.dictionary, thousands).take(encoded.indices.to_numpy()).reset_index(drop=True)


def _plain_numbers(texts: pa.Array, thousands: str) -> pa.Array | None:
    """The quick way, for a column without gaps that Arrow reads as it stands."""
    sample = texts[:SAMPLE_CELLS]
    if not len(texts) or texts.null_count or not matches(sample, NUMBER).all():
        return None
    if thousands == "." and not matches(sample, r"^-?0\.|\.(\d\d?|\d{4,})$").any():
        return None
    if _has_codes(texts):
        return None
    try:
        return texts.cast(pa.int64() if matches(sample, r"^-?\d+$").all() else pa.float64())
    except pa.ArrowInvalid:
        return None


def _has_codes(texts: pa.Array) -> bool:
    """Whether any cell is a run of digits that has a leading zero, or is too long for an integer."""
    digits = texts.filter(pc.ascii_is_decimal(texts))
    lengths = pc.binary_length(digits)
    is_padded = pc.and_(pc.starts_with(digits, "0"), pc.greater(lengths, 1))
    return bool(pc.any(pc.or_(is_padded, pc.greater(lengths, MOST_DIGITS))).as_py())


def _typed(texts: pa.Array, thousands: str) -> pd.Series:
    is_missing = matches(texts, MISSING)
    cells = pc.if_else(is_missing, None, texts)
    if not is_missing.all() and matches(cells.drop_null(), FLAG).all():
        flags = pc.equal(pc.ascii_lower(cells), "true").to_pylist()
        return pd.Series(flags, dtype="boolean" if is_missing.any() else bool)
    cells = _without_sure_grouping(cells)
    filled = cells.drop_null()
    are_numbers = len(filled) and matches(filled, f"{NUMBER}|{INFINITY}").all()
    if not are_numbers or _has_codes(filled) or may_be_grouped(filled, thousands).any():
        return pc.if_else(pc.equal(texts, ""), None, texts).to_pandas()
    if matches(filled, rf"^[-+]?\d{{1,{MOST_DIGITS}}}$").all():
        whole = pc.ascii_ltrim(cells, "+").cast(pa.int64())
        return whole.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get if is_missing.any() else None)
    return pd.Series(as_floats(cells))


def grouped_digits(mark: str) -> str:
    """The pattern of a number such as 12,345 or 12,345.6, if the mark is a comma."""
    return rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([^{mark}\d]\d+)?$"


def may_be_grouped(texts: pa.Array, mark: str) -> np.ndarray:
    """The cells in which the mark may group digits, unless a cell such as 0,5 shows that it is the decimal mark."""
    is_grouped = matches(texts, grouped_digits(mark))
    if (matches(texts, f"[{mark}]") & ~is_grouped).any():
        return np.zeros(len(texts), bool)
    return is_grouped


def _without_sure_grouping(cells: pa.Array) -> pa.Array:
    """A cell such as 1,234.5 shows that the commas of its column mark thousands, and 1.234,5 that the points do."""
    filled = cells.drop_null()
    for mark, decimal in (",.", ".,"):
        if (may_be_grouped(filled, mark) & matches(filled, f"[{decimal}]")).any():
            return pc.replace_substring(cells, mark, "")
    return cells


def as_floats(texts: pa.Array) -> np.ndarray:
    """Numbers with a decimal point or comma. A null is NaN."""
    return pc.replace_substring(texts, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)


def dictionary_columns(texts: pa.Array) -> pd.DataFrame | None:
    """A column for each key of the dictionaries that NetworkX writes, or None if the cells are no dictionaries."""
    encoded = texts.dictionary_encode()
    if not matches(encoded.dictionary, r"^(\{.*\})?$").all():
        return None
    dictionaries = _dictionaries([text or "{}" for text in encoded.dictionary.to_pylist()])
    if not all(isinstance(dictionary, dict) for dictionary in dictionaries):
        return None
    table, rows = attribute_table(dictionaries), encoded.indices.to_numpy()
    require_table(len(rows), len(table.columns), np.array([len(entry) for entry in dictionaries])[rows].sum())
    return table.take(rows).reset_index(drop=True)


def attribute_table(rows: Iterable[dict]) -> pd.DataFrame:
    """A row for each dictionary, and a column for each key that any of them has."""
    rows = list(rows)
    require_room_for_keys(rows)
    return table_of(rows)


def require_room_for_keys(rows: list[dict]) -> None:
    require_table(len(rows), len(set().union(*rows)), sum(map(len, rows)))


def _dictionaries(texts: list[str]) -> list:
    """Most files hold JSON but for their quotation marks, and that is read many times quicker than Python."""
    joined = NUMPY_SCALAR.sub(r"\1", ",\n".join(texts))
    if '"' not in joined and "\\" not in joined:
        try:
            dictionaries = json.loads("[" + joined.replace("'", '"') + "]")
            if len(dictionaries) == len(texts):
                return dictionaries
        except ValueError:
            pass
    return [_literal(text) for text in joined.split(",\n")]


def _literal(text: str) -> object:
    try:
        return ast.literal_eval(NO_LITERAL.sub(lambda match: LITERAL_OF[match[0]], text))
    except (ValueError, SyntaxError, TypeError):
        return None
