import ast
import threading
from pathlib import Path

import pytest

import netfray
from netfray import compute


def test_results_keep_their_order_and_use_the_cores(monkeypatch):
    monkeypatch.setattr(compute, "cores", lambda: 3)
    together = threading.Barrier(3, timeout=10)
    assert list(compute.in_parallel(lambda item: (together.wait(), item * 2)[1], range(30))) == list(range(0, 60, 2))


def test_workers_stop_once_their_caller_has_failed(monkeypatch):
    monkeypatch.setattr(compute, "cores", lambda: 2)
    started, stopped = threading.Event(), threading.Event()

    def job(item):
        if item == 0:
            started.wait()
            raise ZeroDivisionError
        started.set()
        try:
            while True:
                compute.stop_if_abandoned()
        finally:
            stopped.set()

    with pytest.raises(ZeroDivisionError):
        list(compute.in_parallel(job, range(2)))
    assert stopped.wait(10)


def test_no_kernel_calls_into_another_file():
    """Numba's cache would miss an edit there."""
    for path in Path(netfray.__file__).parent.rglob("*.py"):
        tree = ast.parse(path.read_text())
        imports = [node for node in tree.body if isinstance(node, ast.ImportFrom) and "netfray" in node.module]
        foreign = {alias.name for node in imports for alias in node.names}
        for function in tree.body:
            if any(
                word in ast.unparse(it) for it in getattr(function, "decorator_list", []) for word in ("kernel", "njit")
            ):
                calls = [node for line in function.body for node in ast.walk(line) if isinstance(node, ast.Call)]
                assert not foreign & {ast.unparse(call.func) for call in calls}, f"{path.name}: {function.name}"
