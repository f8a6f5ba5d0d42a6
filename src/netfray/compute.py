"""How netfray compiles its loops and spreads them over cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any

import numba

# Numba's cache misses edits to a callee in another file, so a kernel calls only its own file's kernels.
kernel: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.njit(cache=True, nogil=True, error_model="numpy")

# An integer inside a kernel, whose width and sign numba infers.
type Word = Any

_worker = threading.local()


def cores() -> int:
    """The cores that this process may use, capped by NUMBA_NUM_THREADS and OMP_NUM_THREADS."""
    available = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(available, int(asked))) if asked.isdigit() else available


def in_parallel[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on all cores, in order, holding only a few items at a time. A nested call stays on its thread."""
    items = iter(items)
    head = list(islice(items, 2))
    if len(head) < 2 or cores() == 1 or hasattr(_worker, "abandoned"):
        for item in chain(head, items):
            stop_if_abandoned()
            yield function(item)
        return
    abandoned = threading.Event()
    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(cores(), initializer=lambda: setattr(_worker, "abandoned", abandoned))
    try:
        for item in chain(head, items):
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * cores():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


def stop_if_abandoned() -> None:
    """End a worker whose caller has failed or was interrupted; Ctrl-C reaches only the main thread."""
    if hasattr(_worker, "abandoned") and _worker.abandoned.is_set():
        raise KeyboardInterrupt
