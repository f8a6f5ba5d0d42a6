import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from typing import NamedTuple

import numpy as np
import pytest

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


@compute.kernel
def count_for_a_minute(steps):
    checked_at = 0.0
    while steps[0] < 3e10:
        steps[0] += 1
        checked_at = compute.check_for_interrupt(steps[0], checked_at)


@pytest.mark.parametrize("cores", [1, 2])
def test_ctrl_c_ends_a_running_kernel_on_every_thread(monkeypatch, cores):
    monkeypatch.setattr(compute, "cores", lambda: cores)
    steps, has_ended = np.zeros((cores, 1)), threading.Semaphore(0)

    def run(own_steps):
        try:
            count_for_a_minute(own_steps)
        finally:
            has_ended.release()

    def interrupt():
        while not steps.all():
            time.sleep(0.01)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        list(compute.in_parallel(run, steps))
    signal.signal(signal.SIGINT, previous)
    assert all(has_ended.acquire(timeout=10) for _ in range(cores))
    assert steps.max() < 3e10


def test_ctrl_c_does_not_wait_for_a_step_that_runs_aside():
    may_end, has_ended = threading.Event(), threading.Event()

    def step(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        may_end.wait(10)
        has_ended.set()

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        compute.run_aside(step, None)
    signal.signal(signal.SIGINT, previous)
    assert not has_ended.is_set()
    may_end.set()
    assert has_ended.wait(10)


def test_a_step_that_runs_aside_gives_its_result_or_its_error():
    assert compute.run_aside(int, "7") == 7
    with pytest.raises(ValueError, match="seven"):
        compute.run_aside(int, "seven")


class Pair(NamedTuple):
    first: np.ndarray
    second: np.ndarray


RAISE_SIGNAL = getattr(ctypes.CDLL(None), "raise")
RAISE_SIGNAL.argtypes, RAISE_SIGNAL.restype = [ctypes.c_int], ctypes.c_int


@compute.kernel
def interrupt_itself(raise_signal, number, values) -> Pair:
    raise_signal(number)
    return Pair(values, values)


def test_ctrl_c_is_a_keyboard_interrupt_even_if_the_kernel_goes_on_to_return_arrays():
    """Numba alone crashes here."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            interrupt_itself(RAISE_SIGNAL, int(signal.SIGINT), np.zeros(1))
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
        assert interrupt_itself(RAISE_SIGNAL, 0, np.ones(1)).second == [1]
    finally:
        signal.signal(signal.SIGINT, previous)


PACKAGE = {
    "base": "START = 1",
    "constants": "from toy.base import START\nOFFSET = START + 1",
    "inner": "from netfray.compute import inlined\nfrom toy.constants import OFFSET\n"
    "@inlined\ndef shift(x):\n    return x + OFFSET",
    "middle": "from netfray.compute import kernel\nfrom toy import inner\n"
    "@kernel\ndef scale(x):\n    return 10 * inner.shift(x)",
    "shapes": "from collections import namedtuple\nPoint = Argument = namedtuple('Point', 'x y')",
    "outer": "from netfray.compute import kernel\nfrom toy.middle import scale\nfrom toy.shapes import Argument\n"
    "@kernel\ndef answer(point: Argument):\n    return scale(point.x)",
}
# Each round makes one edit and imports the package afresh, as a new process would.
ROUNDS = """
import pathlib, sys
for file, old, new in {edits}:
    path = pathlib.Path("toy", file + ".py")
    path.write_text(path.read_text().replace(old, new))
    for name in [name for name in sys.modules if name.startswith("toy")]:
        del sys.modules[name]
    from toy.outer import Argument, answer
    print(answer(Argument(1, 2)), "loaded" if answer.stats.cache_hits else "compiled")
"""


def test_a_cached_kernel_follows_the_kernels_constants_and_types_of_other_files(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, source in PACKAGE.items():
        (tmp_path / "toy" / f"{name}.py").write_text(source)

    def run(*edits):
        command = [sys.executable, "-B", "-c", ROUNDS.format(edits=edits)]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).splitlines()

    no_edit = ("base", "", "")
    assert run(no_edit) == ["30 compiled"]
    outcomes = {
        no_edit: "30 loaded",
        ("middle", "10 *", "100 *"): "300 compiled",
        ("inner", "x + OFFSET", "x - OFFSET"): "-100 compiled",
        ("base", "START = 1", "START = 4"): "-400 compiled",
        ("constants", "START + 1", "START + 1  # a comment"): "-400 loaded",
        ("shapes", "x y", "y x"): "-300 compiled",
        ("shapes", "Point", "Position"): "-300 compiled",
    }
    assert run(*outcomes) == list(outcomes.values())
