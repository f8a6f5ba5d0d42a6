"""The wheel, installed read-only under a path with spaces, and used from an empty folder."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
import yaml
from numba.core.caching import UserWideCacheLocator
from projects import ROOT

# Root would write wherever it likes.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
COMPILED_ANEW = "prediction"  # the folder whose kernels the installation must compile and store by itself


def lend_kernels(package, cache):
    """Fill the user's cache with what the other tests have compiled, which is why this file sorts after theirs."""
    for source in (ROOT / "src/netfray").rglob("*.py"):
        copy = package / source.relative_to(ROOT / "src/netfray")
        kernels = list(source.parent.glob(f"__pycache__/{source.stem}.*.nb[ic]"))
        if kernels and copy.parent != package / COMPILED_ANEW:
            shutil.copystat(source, copy)  # numba goes by the date
            folder = cache / UserWideCacheLocator.get_suitable_cache_subpath(str(copy))
            folder.mkdir(parents=True, exist_ok=True)
            for file in kernels:
                shutil.copy(file, folder)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    home = tmp_path_factory.mktemp("a new home")
    python = home / "the env/bin/python"
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", home, ROOT], check=True)
    subprocess.run(
        [sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", home / "the env"], check=True
    )
    subprocess.run([python, "-m", "pip", "install", "-q", "--no-deps", "-I", *home.glob("*.whl")], check=True)
    lend_kernels(next(home.glob("the env/lib/*/site-packages/netfray")), home / ".cache/numba")
    subprocess.run(["chmod", "-R", "a-w", home / "the env"], check=True)
    (home / "work").mkdir()
    yield home
    subprocess.run(["chmod", "-R", "u+w", home / "the env"], check=True)


def netfray(home, *arguments):
    command = [*AS_A_USER, home / "the env/bin/netfray", *arguments]
    environment = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
    done = subprocess.run(command, cwd=home / "work", env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def test_the_smoke_study_runs(installed):
    netfray(installed, "run", "--cores", "8", "--configfile", "workflow/configs/smoke.yaml")
    assert "structure_net" in (installed / "work/results/smoke/report.html").read_text()
    assert list(installed.glob(f".cache/numba/{COMPILED_ANEW}_*/fields.*.nbi"))
    assert not list((installed / "the env").rglob("*.nbi"))
    assert "write_report" not in netfray(installed, "run", "keynodes", "wiring", "--dry-run", "--cores", "1")


def test_the_study_of_many_networks_runs(installed):
    netfray(installed, "run", "assess", "--cores", "8", "--configfile", "workflow/configs/smoke.yaml")
    assert "Kruskal-Wallis" in (installed / "work/results/smoke/assess/report.html").read_text()
    assert (installed / "work/results/smoke/assess/pages/bundled-karate.html").exists()


def test_the_commands_and_the_shipped_weights_work(installed):
    assert json.loads(netfray(installed, "info", "bundled:lesmis", "--json"))["nodes"] == 77
    assert "ANC" in netfray(installed, "attack", "bundled:lesmis")
    assert "largest_component_high" in netfray(installed, "predict", "bundled:lesmis")
    assert "Valjean" in netfray(installed, "keynodes", "bundled:lesmis", "--method", "dmgcn")


def test_the_wheel_holds_every_file_of_the_package(installed):
    packed = set(zipfile.ZipFile(next(installed.glob("*.whl"))).namelist())
    files = [path for path in (ROOT / "src").rglob("*.*") if "__pycache__" not in path.parts]
    assert {str(path.relative_to(ROOT / "src")) for path in files} < packed


def test_the_environment_installs_every_dependency_of_the_wheel():
    def names(requirements):
        return {re.match(r"[\w-]+", line)[0].replace("pytorch", "torch").removesuffix("-base") for line in requirements}

    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert names(wheel) < names(conda + pip["pip"])
