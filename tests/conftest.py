import gc
import math
import os
from pathlib import Path

import pytest
from hypothesis import settings

from netfray.cli import OBJECTS_BETWEEN_COLLECTIONS

gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"  # tests run side by side, and a waiting thread would spin
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

REFERENCE_DATA = Path(__file__).parents[2] / "shared" / "data"
# Each of these runs on one worker, so that two workers do not compile its kernels side by side. The longest start
# first, and the other tests fill the end file by file.
LONGEST_FIRST = [
    "whole_runs",
    "keynodes",
    "hardening",
    "cascades",
    "reports",
    "release",
    "wiring",
    "test_cli.py",
    "attacks",
]


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(items):
    def group_of(item):
        path = item.path.relative_to(Path(__file__).parent)
        return path.parts[0] if path.parts[0] in LONGEST_FIRST else path.stem

    def turn_of(item):
        return LONGEST_FIRST.index(group_of(item)) if group_of(item) in LONGEST_FIRST else len(LONGEST_FIRST)

    items.sort(key=turn_of)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))


@pytest.fixture(autouse=True)
def no_lines_of_progress(monkeypatch):
    """They appear by the clock, so what a command prints would depend on the machine and on what is compiled."""
    monkeypatch.setattr("netfray.cli.console.LINE_DELAY", math.inf)


@pytest.fixture(scope="session")
def reference_data():
    """Third-party networks with known answers. They are not part of the project."""
    if not REFERENCE_DATA.is_dir():
        pytest.skip("the reference networks are absent")
    return REFERENCE_DATA
