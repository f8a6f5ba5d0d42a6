"""Keeping Ctrl-C away from the moment at which a kernel hands arrays back to Python.

Python handles a signal in the next Python function that it enters. After a kernel, that is one which numba calls to
wrap the result, and numba does not expect it to fail: the user would get a SystemError or, for a NamedTuple, a crash.
So the signal is held while such a kernel runs, and delivered when it has returned or asks for it.
"""

import signal
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any, get_args, get_origin

from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

_held: list[Callable[[], Any]] = []  # the call of the handler that is due


class InterruptHoldingKernel(CPUDispatcher):
    """Holding costs some 3 microseconds a call, and nothing where Python has no handler, as in the commands."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        handler = signal.getsignal(signal.SIGINT)
        if not (callable(handler) and _is_main_thread()):
            return super().__call__(*arguments, **keywords)
        try:
            signal.signal(signal.SIGINT, partial(_hold, handler))
            return super().__call__(*arguments, **keywords)
        finally:
            signal.signal(signal.SIGINT, handler)
            deliver_held_interrupt()


def _hold(handler: Callable[[int, FrameType | None], Any], number: int, frame: FrameType | None) -> None:
    _held[:] = [partial(handler, number, frame)]
    if global_compiler_lock.is_locked():  # the first call compiles, which takes too long to wait for
        deliver_held_interrupt()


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
