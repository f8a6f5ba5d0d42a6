"""Time series, as evenly spaced rows in which a gap is NaN."""

from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset
from scipy.signal import lfilter

from netfray.errors import InputError
from netfray.wiring.data.options import Options
from netfray.wiring.data.reading import reading
from netfray.wiring.data.tables import Table

TIME_NAMES = ("time", "date", "datetime", "date/time", "timestamp")
MAX_STEPS = 10_000_000


class Series(NamedTuple):
    values: pd.DataFrame
    target: str


def read_series(path: str | PathLike[str], **options: Any) -> Series:
    """From a CSV file or `synthetic:wind`. Without a column of times, the rows count as evenly spaced."""
    if path == "synthetic:wind":
        return _wind()
    chosen = Options(**options)
    with reading(path) as place:
        table = Table(place, chosen)
        times = _times(table, chosen) if chosen.time or chosen.step or table.named(TIME_NAMES) else None
        only = [table.names[at].casefold() for at in table.unused] if len(table.unused) == 1 else ["target", "y"]
        target = table.take("target", chosen.target, only)
        columns = {table.names[target]: table.numbers(target, gaps=True)}
        for at in [table.take("angles", name) for name in chosen.angles]:
            columns |= _on_a_circle(table.names[at], table.numbers(at, gaps=True))
        values = pd.concat([pd.DataFrame(columns), table.features(gaps=True)], axis=1)
        if values.columns.has_duplicates:
            raise InputError(f"two columns are called {values.columns[values.columns.duplicated()][0]!r}")
        return Series(values if times is None else _evenly(values.set_index(times), chosen.step), table.names[target])


def _times(table: Table, options: Options) -> pd.DatetimeIndex:
    texts = table.texts(table.take("time", options.time, TIME_NAMES)).astype(str)
    times = pd.to_datetime(texts, format=options.time_format or "ISO8601", errors="coerce", utc=True)
    table.rows.refuse(times.isna(), "has no time like 2018-12-31 23:50; set `time_format`, such as '%d.%m.%Y %H:%M'")
    return times


def _evenly(values: pd.DataFrame, step: str | None) -> pd.DataFrame:
    """By default the step is the calendar's, such as a month, or else the commonest gap."""
    times = values.index.unique().sort_values()
    if len(times) < 3:
        raise InputError("the rows have fewer than three different times")
    try:
        offset = to_offset(step or pd.infer_freq(times) or pd.Series(times[1:] - times[:-1]).mode()[0])
    except ValueError:
        raise InputError(f"`step` is a length such as 10min, 1h, 1D or 1MS, not {step!r}") from None
    length = (times[0] + 2 * offset) - (times[0] + offset)
    if not (times[-1] - times[0]).total_seconds() < MAX_STEPS * length.total_seconds():
        raise InputError(f"{times[0]} to {times[-1]} is more than the limit of {MAX_STEPS:,} steps; lengthen `step`")
    return values.resample(offset).mean()


def _on_a_circle(name: str, degrees: np.ndarray) -> dict[str, np.ndarray]:
    return {f"sin {name}": np.sin(np.radians(degrees)), f"cos {name}": np.cos(np.radians(degrees))}


def _wind(hours: int = 6000) -> Series:
    """Two slowly varying wind components with a daily cycle, through a turbine's power curve."""
    rng = np.random.default_rng(0)
    east, north = lfilter([1.2], [1, -0.97], rng.standard_normal((2, hours))) + np.array([[3], [1]])
    speed = np.hypot(east, north) * (1 + 0.15 * np.sin(np.arange(hours) * np.pi / 12))
    power = np.clip((speed**3 - 3**3) / (12**3 - 3**3) + rng.normal(0, 0.02, hours), 0, 1)
    direction = _on_a_circle("direction", np.degrees(np.arctan2(north, east)))
    return Series(pd.DataFrame({"power": power, "speed": speed} | direction), "power")
