"""One overall progress for a job, however its work is nested. The command line and the workflow show it.

Long work makes a `Progress` with its total, in any unit, and advances it. The first one that is made takes the
listener for itself, so whatever the work calls is silent. To let a call report, run it in a `part`: the first
`Progress` that the call makes then fills that part. The fraction that reaches the listener therefore never falls.

    progress = Progress(total=10)
    with progress.part(8, "search"):
        search()  # its own progress moves the whole from 0% to 80%
    check()  # silent
    progress.advance(2)
"""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar

type Listener = Callable[[str, float], None]  # takes the name of the stage, which may be "", and the fraction done

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_lock = threading.RLock()  # parts may run on several threads


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Let the first `Progress` that is made inside report to `listener`. With None, the work inside is silent."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def is_watched() -> bool:
    """Whether a `Progress` made now would reach a listener. If not, no estimate of the work is worth its cost."""
    return _listener.get() is not None


class Progress:
    """Work of a known total. Make it before calling anything else that reports. Any thread may then use it.

    No result may depend on `done`: a part adds to it in steps, whose rounding depends on who listens.
    """

    def __init__(self, total: float) -> None:
        self.total, self.done = total, 0.0
        self._stage = ""
        self._listener = _listener.get()
        _listener.set(None)

    @property
    def is_watched(self) -> bool:
        return self._listener is not None

    @property
    def left(self) -> float:
        return max(0, self.total - self.done)

    def advance(self, amount: float = 1) -> None:
        with _lock:
            self.reach(self.done + amount)

    def reach(self, done: float) -> None:
        """Say how much is done in all. Less than before changes nothing."""
        with _lock:
            self.done = max(self.done, done)
            if self._listener:
                self._listener(self._stage, self.done / self.total if self.done < self.total else 1.0)

    @contextmanager
    def part(self, amount: float = 1, stage: str = "", at_most: bool = False) -> Iterator[None]:
        """The work inside counts as this much of the total. The user sees the name of the outermost named stage.

        With `at_most`, it counts only as far as its own progress gets, and later parts can share what is `left`.
        """
        counted = 0.0

        def count(inner_stage: str, fraction: float) -> None:
            nonlocal counted
            with _lock:
                gain, counted = max(0, fraction - counted), max(counted, fraction)
                self._stage = stage or inner_stage
                self.advance(gain * amount)

        count("", 0)
        with listening(count if self._listener else None):
            yield
        if not at_most:
            count("", 1)


def in_turn[T, R](function: Callable[[T], R], items: Collection[T]) -> list[R]:
    """Call the function on each item, as equal parts of one progress. `compute.in_parts` does so on all cores."""
    progress, results = Progress(len(items)), []
    for item in items:
        with progress.part():
            results.append(function(item))
    return results


def counting[T](items: Iterable[T], total: float | None = None) -> Iterator[T]:
    """Pass the items on, and count a step of progress for each. `total` is their number, if they have no length."""
    if total is None:
        assert isinstance(items, Sized)
        total = len(items)
    progress = Progress(total)

    def counted() -> Iterator[T]:
        for item in items:
            yield item
            progress.advance()

    return counted()
