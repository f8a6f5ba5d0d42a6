"""How jobs start and end, and what the terminal shows of them. A family of the user's own lets a job misbehave."""

import os
import signal
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
from projects import Project

FAMILIES = """
import os, pathlib, signal, sys, time

def in_a_job():
    return "snakemake" not in sys.modules  # and not in the trial before the jobs

def failing(nodes, edges, directed, rng):
    return {}["a key"] if in_a_job() else []

def killed(nodes, edges, directed, rng):
    return os.kill(os.getpid(), signal.SIGKILL) if in_a_job() else []

def waiting(nodes, edges, directed, rng):
    if in_a_job():
        pathlib.Path("job.pid").write_text(str(os.getpid()))
        time.sleep(600)
    return []

def noting(nodes, edges, directed, rng):
    from threadpoolctl import threadpool_info
    threads = {library["num_threads"] for library in threadpool_info()}
    pathlib.Path("notes.txt").write_text(f"{os.environ.get('OMP_NUM_THREADS')} {threads} {sys.orig_argv[-2]}")
    return []
"""
SMALLEST = {"tasks": ["connectivity-undirected-random"], "real_networks": {"bundled": []}}


def project_of(folder, *families):
    (folder / "mine.py").write_text(FAMILIES)
    return Project(folder, networks={"families": list(families)}, **SMALLEST)


def running_job(project):
    note, deadline = project.folder / "job.pid", time.monotonic() + 120
    while not (note.exists() and note.read_text()):
        assert time.monotonic() < deadline, (project.folder / "output.txt").read_text()
        time.sleep(0.05)
    return psutil.Process(int(note.read_text()))


def test_a_failure_shows_its_cause_and_its_log_and_the_other_jobs_go_on(tmp_path):
    project = project_of(tmp_path, "mine:failing", "mine:killed", "er")
    output = project.snakemake("networks", "--keep-going", fails=True)
    log = "results/smoke/logs/generate_networks/undirected-mine.failing.log"
    assert "mine:failing raised KeyError: 'a key' (line 8 of" in output and f"see {log}" in output
    assert "was killed or crashed" in output and "undirected-mine.killed.log" in output
    assert "Traceback" in (tmp_path / log).read_text()
    assert not any(noise in output for noise in ("Traceback", "--settings", "input:", "output:", "Warning"))
    assert [path.name for path in project.results.glob("networks/*/[!.]*")] == ["er.parquet"]
    [costs] = pd.read_table(project.results / "benchmarks/generate_networks/undirected-er.tsv").itertuples()
    assert costs.max_rss > 30 and costs.s >= 0 and costs.cpu_time >= 0


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="threads are capped at the cores")
def test_a_forked_job_gets_its_threads(tmp_path):
    project_of(tmp_path, "mine:noting").snakemake("networks", "--set-threads", "generate_networks=2")
    assert (tmp_path / "notes.txt").read_text() == "2 {2} netfray.studies.common.launcher"


def test_without_a_launcher_a_job_runs_by_itself_and_verbose_shows_it(tmp_path):
    project = project_of(tmp_path, "mine:noting")
    deep = tmp_path / ("too long for the path of a socket " * 4)
    deep.mkdir()
    output = project.snakemake("networks", "--verbose", prefix=["env", f"TMPDIR={deep}"])
    assert "launcher" not in (tmp_path / "notes.txt").read_text()
    assert "output: results/smoke/networks/undirected/mine.noting.parquet" in output


def test_ctrl_c_ends_every_process_and_leaves_no_file(tmp_path):
    project = project_of(tmp_path, "mine:waiting")
    workflow = project.start("networks")
    job = running_job(project)
    launcher = job.parent()
    [socket] = [Path(each.laddr) for each in launcher.net_connections("unix") if each.laddr]
    assert socket.parent.stat().st_mode & 0o077 == 0
    os.killpg(workflow.pid, signal.SIGINT)
    assert workflow.wait(60) != 0
    assert not job.is_running() and not launcher.is_running() and not socket.parent.exists()
    assert "Traceback" not in (tmp_path / "output.txt").read_text()
    assert not [path for path in (project.results / "networks").rglob("*") if path.is_file()]


def test_a_job_ends_when_its_command_is_killed(tmp_path):
    project = project_of(tmp_path, "mine:waiting")
    workflow = project.start("networks")
    job = running_job(project)
    [command] = [
        each for each in psutil.Process(workflow.pid).children(True) if "prediction.generate" in each.cmdline()
    ]
    command.kill()
    assert workflow.wait(60) != 0 and not job.is_running()
