"""The choice and sharing of GPUs, with a stand-in for torch's CUDA calls."""

import subprocess
import sys
import tempfile
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import torch

from netfray import InputError
from netfray.learning import devices
from netfray.learning.devices import claimed_device, free_memory, require_cuda_build

GIB = 2**30


class Machine:
    """`visible` holds the UUIDs of the GPUs that a job sees, in its order."""

    def __init__(self, monkeypatch):
        self.visible, self.shares, self.fault = ["a", "b"], {}, None
        calls = {
            "is_available": lambda: bool(self.visible),
            "device_count": lambda: len(self.visible),
            "get_device_properties": lambda gpu: SimpleNamespace(uuid=self.visible[gpu]),
            "set_device": self.start,
            "set_per_process_memory_fraction": lambda share, gpu: self.shares.update({gpu: share}),
            "get_per_process_memory_fraction": lambda gpu: self.shares.get(gpu.index, 1),
            "mem_get_info": lambda gpu: (70 * GIB, 80 * GIB),
            "memory_reserved": lambda gpu: GIB,
        }
        for name, call in calls.items():
            assert hasattr(torch.cuda, name)
            monkeypatch.setattr(torch.cuda, name, call)
        monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size))
        monkeypatch.setattr(torch.version, "cuda", "12.9")

    def start(self, gpu):
        if self.fault:
            raise RuntimeError(self.fault)


@pytest.fixture(autouse=True)
def machine(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(devices, "NVIDIA_DRIVER", tmp_path / "driver")
    for name in ["SLURM_JOB_ID", "CUDA_VISIBLE_DEVICES", *devices.SLURM_GPU_VARIABLES]:
        monkeypatch.delenv(name, raising=False)
    return Machine(monkeypatch)


def device_for(*settings):
    with claimed_device(*settings) as device:
        return str(device)


def test_the_setting_chooses_the_device():
    assert [device_for(name) for name in ["auto", "cpu", "cuda", "cuda:1"]] == ["cuda:0", "cpu", "cuda:0", "cuda:1"]
    with pytest.raises(InputError, match="numbered 0 to 1"):
        device_for("cuda:2")


def test_each_gpu_gets_a_job_before_any_gets_two_and_a_further_job_waits(monkeypatch):
    with ExitStack() as others, ExitStack() as second:
        held = [stack.enter_context(claimed_device("auto", 2)).index for stack in (others, second, others, others)]
        assert held == [0, 1, 0, 1]
        waits = []
        monkeypatch.setattr(devices.time, "sleep", lambda seconds: (waits.append(seconds), second.close()))
        assert (device_for("auto", 2), len(waits)) == ("cuda:1", 1)


def test_jobs_that_number_the_gpus_differently_still_take_different_ones(machine):
    with claimed_device() as first:
        assert machine.visible[first.index] == "a"
        machine.visible = ["a", "c"]
        assert device_for() == "cuda:1"
        machine.visible = ["b", "a"]
        assert device_for() == "cuda:0"


def test_a_killed_job_frees_its_place(tmp_path):
    assert device_for() == "cuda:0"
    (place,) = tmp_path.glob("netfray-gpus-*")
    code = "import sys, filelock; lock = filelock.FileLock(sys.argv[1]); lock.acquire(); print(flush=True); input()"
    command = [sys.executable, "-c", code, place / "local-a-0.lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        assert device_for() == "cuda:1"
        job.kill()
    assert device_for() == "cuda:0"


def test_a_job_keeps_to_its_share_of_the_memory():
    with claimed_device("auto", 1) as device:
        assert free_memory(device) == 70 * GIB
    with claimed_device("auto", 4) as device:
        assert free_memory(device) == 18 * GIB - GIB
    with pytest.raises(InputError, match="Lower `jobs_per_gpu` or"), claimed_device("auto", 4):
        raise torch.OutOfMemoryError


def test_a_slurm_job_takes_only_a_gpu_that_it_was_given(monkeypatch):
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    assert device_for() == "cpu"
    monkeypatch.setenv("SLURM_STEP_GPUS", "0")
    assert device_for() == "cuda:0"


@pytest.mark.parametrize("cause", ["built without CUDA", "finds no GPU", "no kernel image"])
def test_a_gpu_that_torch_cannot_use_stops_a_job_that_holds_or_wants_it(machine, monkeypatch, caplog, cause):
    if cause == "no kernel image":
        machine.fault = "CUDA error: no kernel image is available\nmore"
    else:
        machine.visible = []
    if cause == "built without CUDA":
        monkeypatch.setattr(torch.version, "cuda", None)
    assert device_for() == "cpu" and not caplog.text
    devices.NVIDIA_DRIVER.touch()
    assert device_for() == "cpu" and cause in caplog.text
    with pytest.raises(InputError, match=f"The device is cuda, but.*{cause}.*CONDA_OVERRIDE_CUDA.*device=cpu"):
        device_for("cuda")
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    monkeypatch.setenv("SLURM_JOB_GPUS", "0")
    with pytest.raises(InputError, match=f"holds a GPU, but.*{cause}.*CONDA_OVERRIDE_CUDA"):
        device_for()


def test_only_a_cuda_build_may_ask_a_cluster_for_gpus(monkeypatch):
    require_cuda_build()
    monkeypatch.setattr(torch.version, "cuda", None)
    with pytest.raises(InputError, match="built without CUDA"):
        require_cuda_build()
