"""Showing a job's progress and its time left: as a bar on a terminal, and as a line now and then in a log."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from netfray import progress

# The time left is given once this much of the work has been timed, or any of it for this long.
LEAST_TIMED_FRACTION, LEAST_TIMED_SECONDS = 0.02, 5


class Status(NamedTuple):
    stage: str
    fraction: float
    seconds: float  # since the start

    @property
    def seconds_left(self) -> float | None:
        is_too_early = self.fraction < LEAST_TIMED_FRACTION and self.seconds < LEAST_TIMED_SECONDS
        if is_too_early or not 0 < self.fraction < 1:
            return None
        return self.seconds * (1 - self.fraction) / self.fraction

    @property
    def times(self) -> str:
        """Such as "12 s so far, about 3 min left"."""
        so_far = f"{duration(self.seconds)} so far"
        if self.seconds_left is None:
            return so_far
        return f"{so_far}, about {duration(self.seconds_left)} left"

    def __str__(self) -> str:
        return f"{self.stage}: {int(100 * self.fraction)}%, {self.times}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(1, seconds):.0f} s"
    if seconds < 100 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


@contextmanager
def watching(title: str, show: Callable[[Status], None], after: float, every: float) -> Iterator[None]:
    """Call `show` from a thread of its own, first `after` and then `every` so many seconds, until the work ends.

    `title` stands for the stages that have no name.
    """
    start, has_ended = time.monotonic(), threading.Event()
    latest = (title, 0.0)

    def listen(stage: str, fraction: float) -> None:
        nonlocal latest
        latest = (stage or title, fraction)

    def keep_showing() -> None:
        delay = after
        while not has_ended.wait(delay):
            show(Status(*latest, time.monotonic() - start))
            delay = every

    thread = threading.Thread(target=keep_showing, daemon=True)
    thread.start()
    try:
        with progress.listening(listen):
            yield
    finally:
        has_ended.set()
        thread.join()
