import math
import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"  # tests run side by side, and a waiting thread would spin
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

REFERENCE_DATA = Path(__file__).parents[2] / "shared" / "data"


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
