"""How netfray compiles its loops and spreads them over cores."""

import hashlib
import inspect
import numbers
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

from netfray.interrupts import InterruptHoldingKernel, deliver_held_interrupt, holds_only_numbers
from netfray.progress import Progress

# An integer inside a kernel, whose width and sign numba infers.
type Word = Any

# A hundredth of a second in a kernel's unit of work, links visited, or a tenth if each visit misses the cache.
WORK_BETWEEN_CHECKS = 3_000_000

_worker = threading.local()


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function with numba, release the GIL while it runs, and keep the compiled code on disk.

    It may call kernels and read constants of other files: it is compiled again when one of those changes.
    """
    return _compile(function, fastmath=False)  # or it would take the setting of whichever kernel calls it first


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A named step of a kernel. Numba copies its body into each kernel that calls it."""
    return _compile(function, inline="always")


def borrowing_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that creates no arrays, and so need not count references to those that it passes to its steps.

    That counting is atomic, and can double the time of a kernel with many small steps.
    """
    return _compile(function, _nrt=False)


def summing_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that may add up floats in any order, so that its sums can use vector instructions.

    Call it from Python only. A calling kernel would hold a second copy with its own order of sums, and the last digits
    would then depend on whether that kernel came from the cache.
    """
    return _compile(function, fastmath={"reassoc", "nsz"})


def _compile(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    options["no_cfunc_wrapper"] = True  # only a kernel that is passed as an argument needs one
    compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    compiled._cache = _DependencyCache(function)  # where `cache=True` would put numba's own
    if not holds_only_numbers(function.__annotations__.get("return", Any)):
        compiled.__class__ = InterruptHoldingKernel
    return compiled


class _DependencyCache(FunctionCache):
    """Numba's cache watches only a kernel's own file. This one also watches all that the kernel uses.

    The key is made when a kernel is first called, so importing a kernel costs nothing more.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except (AttributeError, ImportError):  # the stored signatures name a class that has been renamed since
            self.flush()
            return None

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        package = self._py_func.__module__.partition(".")[0]
        description = "\n".join(_describe(self._py_func, package, seen=set()))
        return *super()._index_key(sig, codegen), hashlib.sha256(description.encode()).hexdigest()


def _describe(value: Any, package: str, seen: set[FunctionType]) -> Iterator[str]:
    """Texts that change whenever `value` does, or anything in `package` that it uses, however indirectly."""
    if isinstance(value, numbers.Number | np.generic | str | bytes | None):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, tuple | frozenset):
        for item in value if isinstance(value, tuple) else sorted(value, key=repr):
            yield from _describe(item, package, seen)
    elif isinstance(value, type):
        yield f"{value.__name__} {getattr(value, '_fields', '')}"  # a NamedTuple's fields, in their order
    elif isinstance(value, CodeType):
        yield from _describe((value.co_code, value.co_names, value.co_varnames, value.co_consts), package, seen)
    elif callable(value) and isinstance(function := inspect.unwrap(value), FunctionType):
        yield function.__qualname__
        if function not in seen and function.__module__.partition(".")[0] == package:
            seen.add(function)
            named_tuples = [hint for hint in function.__annotations__.values() if hasattr(hint, "_fields")]
            used = (*_globals_used(function, package), *named_tuples)
            yield from _describe((function.__code__, function.__defaults__, used), package, seen)


def _globals_used(function: FunctionType, package: str) -> Iterator[Any]:
    """The global values that a function names, directly or as `module.name`."""
    names = sorted(_names_in(function.__code__))
    for value in (function.__globals__[name] for name in names if name in function.__globals__):
        if isinstance(value, ModuleType) and value.__name__.partition(".")[0] == package:
            yield from (vars(value)[name] for name in names if name in vars(value))
        else:
            yield value


def _names_in(code: CodeType) -> set[str]:
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*map(_names_in, nested))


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


def in_parts[T, R](function: Callable[[T], R], items: Sequence[T] | np.ndarray) -> Iterator[R]:
    """`in_parallel` with a progress of which each item is an equal part, so that `function` may report its own."""
    progress = Progress(len(items))

    def run_as_part(item: T) -> R:
        with progress.part():
            return function(item)

    return in_parallel(run_as_part, items)


def run_aside[T, R](function: Callable[[T], R], item: T) -> R:
    """Run a long step that cannot be cut up on a thread of its own. After Ctrl-C it ends in the background."""
    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(function, item).result()
    finally:
        pool.shutdown(wait=False)


def stop_if_abandoned() -> None:
    """End a worker whose caller has failed or was interrupted; Ctrl-C reaches only the main thread."""
    deliver_held_interrupt()
    if hasattr(_worker, "abandoned") and _worker.abandoned.is_set():
        raise KeyboardInterrupt


@borrowing_kernel
def copy_into(target: np.ndarray, source: np.ndarray) -> None:
    """`target[: len(source)] = source` inside a kernel, where that line takes over a second to compile."""
    for index in range(len(source)):
        target[index] = source[index]


@inlined
def check_for_interrupt(work: float, checked_at: float) -> float:
    """Let Ctrl-C end a long kernel. Call `checked_at = check_for_interrupt(work, checked_at)` in its main loop.

    `work` counts links visited, up or down. The arrays that an interrupted kernel has made are not freed.
    """
    if abs(work - checked_at) < WORK_BETWEEN_CHECKS:
        return checked_at
    _stop_from_kernel()  # type: ignore[call-arg]
    return work


@intrinsic
def _stop_from_kernel(typing_context: Any) -> tuple[Any, Callable[..., Any]]:
    """Call `stop_if_abandoned` with the GIL. Entering any Python function also lets Python raise KeyboardInterrupt."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        module = python.import_module(context.insert_const_string(builder.module, __name__))
        result = python.call_method(module, stop_if_abandoned.__name__)
        python.decref(module)
        python.decref(result)
        python.gil_release(gil)
        with builder.if_then(cgutils.is_null(builder, result), likely=False):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return numba.void(), generate
