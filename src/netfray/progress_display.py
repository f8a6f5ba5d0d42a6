"""Watching a job's progress, to show it with the time left on a terminal or in a log."""

import threading
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from numba.core import event

from netfray import progress

SECONDS_BETWEEN_LOOKS = 0.1
# The time left is given once this much of the work has been timed, or any of it for this long.
LEAST_TIMED_FRACTION, LEAST_TIMED_SECONDS = 0.02, 5


class Status(NamedTuple):
    stage: str
    fraction: float
    seconds: float  # since the start
    seconds_left: float | None
    is_compiling: bool

    @property
    def activity(self) -> str:
        return f"{self.stage} (compiling)" if self.is_compiling else self.stage

    @property
    def figures(self) -> str:
        """Such as "6%, 12 s so far, about 3 min left"."""
        figures = [f"{duration(self.seconds)} so far"]
        if self.fraction > 0:
            figures.insert(0, f"{int(100 * self.fraction)}%")
        if self.seconds_left is not None:
            figures.append(f"about {duration(self.seconds_left)} left")
        return ", ".join(figures)

    def __str__(self) -> str:
        return f"{self.activity}: {self.figures}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(1, seconds):.0f} s"
    if seconds < 100 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


class Pace:
    """When each fraction was first seen, and from that the time left."""

    def __init__(self) -> None:
        self.times, self.fractions = [0.0], [0.0]

    def record(self, seconds: float, fraction: float) -> None:
        if fraction > self.fractions[-1]:
            self.times.append(seconds)
            self.fractions.append(fraction)

    def seconds_left(self, seconds: float) -> float | None:
        """At the pace of the latter half of the time so far, so that a slow or a quick start is forgotten."""
        fraction = self.fractions[-1]
        is_too_early = fraction < LEAST_TIMED_FRACTION and seconds < LEAST_TIMED_SECONDS
        if is_too_early or not 0 < fraction < 1:
            return None
        halfway = max(0, bisect_left(self.times, self.times[-1] / 2) - 1)
        return (1 - fraction) * (seconds - self.times[halfway]) / (fraction - self.fractions[halfway])


class _Compiler(event.Listener):
    """Knows whether numba is compiling. It compiles on one thread at a time, and one kernel may compile others."""

    depth = 0

    def on_start(self, _: event.Event) -> None:
        self.depth += 1

    def on_end(self, _: event.Event) -> None:
        self.depth -= 1


@contextmanager
def watching(title: str, show: Callable[[Status], None], after: float, every: float) -> Iterator[None]:
    """Call `show` from a thread of its own, first `after` and then `every` so many seconds, until the work ends.

    `title` stands for the stages that have no name.
    """
    start, has_ended, compiler = time.monotonic(), threading.Event(), _Compiler()
    latest = (title, 0.0)

    def listen(stage: str, fraction: float) -> None:
        nonlocal latest
        latest = (stage or title, fraction)

    def keep_watching() -> None:
        pace, due, seconds, working_seconds = Pace(), after, 0.0, 0.0
        while not has_ended.wait(SECONDS_BETWEEN_LOOKS):
            earlier, seconds = seconds, time.monotonic() - start
            (stage, fraction), is_compiling = latest, compiler.depth > 0
            if not is_compiling:  # compiling says nothing about the pace of the work
                working_seconds += seconds - earlier
                pace.record(working_seconds, fraction)
            if seconds >= due:
                due = seconds + every
                seconds_left = None if is_compiling else pace.seconds_left(working_seconds)
                show(Status(stage, fraction, seconds, seconds_left, is_compiling))

    thread = threading.Thread(target=keep_watching, daemon=True)
    thread.start()
    try:
        with progress.listening(listen), event.install_listener("numba:compile", compiler):
            yield
    finally:
        has_ended.set()
        thread.join()
