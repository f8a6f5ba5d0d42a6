"""Long loops report here; the command line and the workflow decide how to show it."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

type Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(what: str, done: int, total: int) -> None:
    if listener := _listener.get():
        listener(what, done, total)


def reporting[T](what: str, results: Iterable[T], total: int) -> Iterator[T]:
    """Pass the results on, and report each as it comes."""
    for done, result in enumerate(results, start=1):
        report(what, done, total)
        yield result


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Call `listener(what, done, total)` as the work on this thread advances."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def every(seconds: float, listener: Listener, after: float) -> Listener:
    """A listener that passes a report on at most that often, and none in the first `after` seconds."""
    due = time.monotonic() + after

    def throttled(what: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + seconds
            listener(what, done, total)

    return throttled
