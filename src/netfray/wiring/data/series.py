"""Time series, as evenly spaced rows in which a gap is NaN."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset
from scipy.signal import lfilter

from netfray.errors import InputError
from netfray.wiring.data.options import Options
from netfray.wiring.data.reading import reading
from netfray.wiring.data.tables import Columns

TIME_NAMES = ("time", "date", "datetime", "date/time", "timestamp")
TARGET_NAMES = ("target", "y")
MAX_STEPS = 10_000_000


class Series(NamedTuple):
    values: pd.DataFrame
    target: str  # the column to forecast


def read_series(
    path: str | PathLike[str],
    *,
    target: str | None = None,
    drop: Sequence[str] = (),
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    time: str | None = None,
    time_format: str | None = None,
    step: str | None = None,
    angles: Sequence[str] = (),
) -> Series:
    """Read a table, or `synthetic:wind`. Without a column of times, the rows count as evenly spaced. See `Options`."""
    if path == "synthetic:wind":
        return _wind()
    options = Options(
        target, drop, delimiter, decimal, encoding, time=time, time_format=time_format, step=step, angles=angles
    )
    with reading(path) as file:
        return _from_table(file, options)


def _from_table(file: Path, options: Options) -> Series:
    columns = Columns(file, options)
    has_times = options.time or options.step or columns.named(TIME_NAMES)
    times = _take_times(columns, options) if has_times else None
    if options.target is None and len(columns.left) == 1:
        target = columns.left.pop()
    else:
        target = columns.take("target", options.target, TARGET_NAMES)

    named = {columns.names[target]: columns.numbers(target, allow_gaps=True)}
    for name in options.angles:
        angle = columns.take("angles", name)
        named |= _sine_and_cosine(columns.names[angle], columns.numbers(angle, allow_gaps=True))
    values = pd.concat([pd.DataFrame(named), columns.features(allow_gaps=True)], axis=1)
    if values.columns.has_duplicates:
        raise InputError(f"two columns are called {values.columns[values.columns.duplicated()][0]!r}")
    if times is not None:
        values = _evenly_spaced(values.set_index(times), options.step)
    return Series(values, columns.names[target])


def _take_times(columns: Columns, options: Options) -> pd.DatetimeIndex:
    texts = columns.texts(columns.take("time", options.time, TIME_NAMES)).to_pylist()
    times = pd.to_datetime(texts, format=options.time_format or "ISO8601", errors="coerce", utc=True)
    if options.time_format:
        columns.refuse(times.isna(), f"has no time in the `time_format` {options.time_format!r}")
    columns.refuse(times.isna(), "has no time like 2018-12-31 23:50; set `time_format`, such as '%d.%m.%Y %H:%M'")
    return times


def _evenly_spaced(values: pd.DataFrame, step: str | None) -> pd.DataFrame:
    """Average the rows over each step. By default it is the calendar's, such as a month, or else the commonest gap."""
    times = values.index.unique().sort_values()
    if len(times) < 3:
        raise InputError("the rows have fewer than three different times")
    commonest_gap = pd.Series(times[1:] - times[:-1]).mode()[0]
    try:
        offset = to_offset(step or pd.infer_freq(times) or commonest_gap)
    except ValueError:
        raise InputError(f"`step` is a length such as 10min, 1h, 1D or 1MS, not {step!r}") from None
    # The first step may be a part of one, such as the rest of a month, so the second is measured.
    step_length = (times[0] + 2 * offset) - (times[0] + offset)
    if (times[-1] - times[0]).total_seconds() >= MAX_STEPS * step_length.total_seconds():
        raise InputError(f"{times[0]} to {times[-1]} is more than the limit of {MAX_STEPS:,} steps; lengthen `step`")
    return values.resample(offset).mean()


def _sine_and_cosine(name: str, degrees: np.ndarray) -> dict[str, np.ndarray]:
    """Two columns for an angle, in which 359 degrees lie next to 0."""
    return {f"sin {name}": np.sin(np.radians(degrees)), f"cos {name}": np.cos(np.radians(degrees))}


def _wind() -> Series:
    """Make up a turbine's hourly output: a slowly varying wind with a daily cycle, through a cubic power curve."""
    hours, hourly_change, persistence, daily_swing, sensor_noise = 6000, 1.2, 0.97, 0.15, 0.02
    mean_wind, cut_in_speed, rated_speed = np.array([[3], [1]]), 3, 12  # in m/s; the wind is east and north
    rng = np.random.default_rng(0)
    east, north = lfilter([hourly_change], [1, -persistence], rng.standard_normal((2, hours))) + mean_wind
    time_of_day = np.arange(hours) * np.pi / 12
    speed = np.hypot(east, north) * (1 + daily_swing * np.sin(time_of_day))
    ideal_power = (speed**3 - cut_in_speed**3) / (rated_speed**3 - cut_in_speed**3)
    power = np.clip(ideal_power + rng.normal(0, sensor_noise, hours), 0, 1)
    direction = _sine_and_cosine("direction", np.degrees(np.arctan2(north, east)))
    return Series(pd.DataFrame({"power": power, "speed": speed, **direction}), "power")
