"""A small study on a real SLURM node with a real MLflow server. It needs root, and Debian's slurm-wlm and munge."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest
import torch
from projects import ROOT, Project

SLURM = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser=root
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MinJobAge=7200
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000 Gres=gpu:2
PartitionName=all Nodes=ALL Default=YES
PartitionName=cards Nodes=ALL
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(is_ready):
    deadline = time.monotonic() + 120
    while not is_ready():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def tracking_server(tmp_path_factory, monkeypatch):
    """Its address, once it and the cluster are up. The node's two GPUs are stand-ins."""
    folder, ports = tmp_path_factory.mktemp("cluster"), [free_port() for _ in range(3)]
    (folder / "slurm.conf").write_text(
        SLURM.format(host=socket.gethostname().split(".")[0], ports=ports, folder=folder)
    )
    (folder / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
    (folder / "munge.key").write_bytes(os.urandom(64))
    monkeypatch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
    # Inside a job the executor drops SLURM's variables, and this cluster's file is not in the usual place.
    (folder / "srun").write_text(f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec {shutil.which("srun")} "$@"\n')
    (folder / "srun").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=":")
    monkeypatch.setenv("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    with ExitStack() as stack:

        def start(*command):
            daemon = stack.enter_context(subprocess.Popen(command, cwd=folder, start_new_session=True))
            stack.callback(os.killpg, daemon.pid, signal.SIGTERM)

        files = [
            f"--{name}={folder}/munge.{name.split('-')[0]}" for name in ("key-file", "socket", "pid-file", "seed-file")
        ]
        start("munged", "--foreground", "--force", *files)
        wait_until((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        start("mlflow", "server", "--host=127.0.0.1", f"--port={ports[2]}", "--workers=1")
        wait_until(lambda: all(map(listens, ports)))
        yield f"http://127.0.0.1:{ports[2]}"


def sent_jobs():
    return subprocess.check_output(["scontrol", "--oneliner", "show", "job"], text=True).splitlines()


@pytest.mark.slurm
@pytest.mark.skipif(torch.version.cuda is not None, reason="it checks what a torch without CUDA does")
def test_a_small_study_runs_on_slurm_and_holds_no_gpu_that_it_cannot_use(tmp_path, tracking_server):
    small = {"networks": {"families": ["er"]}, "real_networks": {"bundled": []}, "models": ["patchy_san"]}
    project = Project(tmp_path, tracking_uri=tracking_server, tasks=["connectivity-undirected-random"], **small)
    flags = ["--slurm-status-command=squeue", "--slurm-init-seconds-before-status-checks=2", "--slurm-no-account"]
    flags += ["--profile", ROOT / "profiles/slurm", "--cores", "2"]
    assert "name an MLflow server" in project.snakemake(*flags, tracking_uri="sqlite:///mlflow.db", fails=True)
    assert "CONDA_OVERRIDE_CUDA" in project.snakemake(*flags, fails=True)
    assert not any("rule_" in job for job in sent_jobs())

    # A torch that passes for a CUDA build gets its GPU, and then cannot use the stand-in.
    with (project.source() / "learning/devices.py").open("a") as module:
        module.write('torch.version.cuda = "12.9"\n')
    project.snakemake("models", *flags, gpu_partition="cards", fails=True)
    (log,) = project.results.glob("logs/train_model/*.log")
    assert "This job holds a GPU, but torch cannot use" in log.read_text()

    output = project.snakemake(*flags, gpu_partition="cards", device="cpu")
    (with_gpu,) = [job for job in sent_jobs() if "gpu" in job.replace(str(tmp_path), "")]
    assert "rule_train_model" in with_gpu
    assert [job for job in sent_jobs() if "Partition=cards" in job] == [with_gpu]
    assert (project.results / "report.html").exists() and not (tmp_path / "mlflow.db").exists()
    assert f"{tracking_server}/#/experiments/" in output
    client, runs = project.runs(tracking_server)
    assert [run.info.status for run in runs.values()] == ["FINISHED"] * 2
    assert client.list_artifacts(runs["evaluation"].info.run_id, "tables")
