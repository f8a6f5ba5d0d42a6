"""Keeping Ctrl-C away from the moment at which a kernel hands arrays back to Python.

Python handles a signal in the next Python function that it enters. After a kernel, that is one which numba calls to
wrap the result, and numba does not expect it to fail: the user would get a SystemError or, for a NamedTuple, a crash.
So the signal is held while such a kernel runs, and delivered when it has returned or asks for it.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import FrameType
from typing import Any, get_args, get_origin

from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

_held: list[Callable[[], Any]] = []  # the call of the handler that is due


class InterruptHoldingKernel(CPUDispatcher):
    """Holding costs some 4 microseconds a call, and nothing where Python has no handler, as in the commands."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if not _needs_holding():
            return super().__call__(*arguments, **keywords)
        with holding_interrupts():
            return super().__call__(*arguments, **keywords)


@contextmanager
def holding_interrupts() -> Iterator[None]:
    """Hold Ctrl-C until the end, or until `stop_if_abandoned`. A loop of many short kernels thus pays only once."""
    if not _needs_holding():
        yield
        return
    handler = signal.getsignal(signal.SIGINT)
    try:
        signal.signal(signal.SIGINT, _Holder(handler))
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        deliver_held_interrupt()


class _Holder:
    """A signal handler that keeps the call of another for later."""

    def __init__(self, handler: Any) -> None:
        self.handler = handler

    def __call__(self, number: int, frame: FrameType | None) -> None:
        _held[:] = [partial(self.handler, number, frame)]
        if global_compiler_lock.is_locked():  # the first call compiles, which takes too long to wait for
            deliver_held_interrupt()


def _needs_holding() -> bool:
    handler = signal.getsignal(signal.SIGINT)
    return callable(handler) and not isinstance(handler, _Holder) and _is_main_thread()


def deliver_held_interrupt() -> None:
    if _held and _is_main_thread():
        _held.pop()()


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def holds_only_numbers(annotation: Any) -> bool:
    """Whether numba can return a value of this type without entering a Python function."""
    if get_origin(annotation) is tuple:
        return all(map(holds_only_numbers, get_args(annotation)))
    return annotation in (None, bool, int, float)
