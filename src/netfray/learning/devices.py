"""Which device a job computes on, and how the jobs on one machine share its GPUs."""

import logging
import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from netfray.errors import InputError

SECONDS_BETWEEN_TRIES = 1  # of a job that waits for a GPU
SHARED_MEMORY = 0.9  # of a GPU's memory, which its jobs divide; the rest is for CUDA's own use in each of them
SLURM_GPU_VARIABLES = ["SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE"]
NVIDIA_DRIVER = Path("/dev/nvidiactl")
REMEDY = (
    "Install a CUDA build of torch that suits the GPUs, as with `CONDA_OVERRIDE_CUDA=12.9 ./run true`, "
    "or do without them by `--config device=cpu`."
)
logger = logging.getLogger(__name__)


@contextmanager
def claimed_device(device: str = "auto", jobs_per_gpu: int = 1) -> Iterator[torch.device]:
    """Hold a device for the block, after waiting for a free place on a GPU if it is to be one.

    `device` is `cpu`, `cuda`, `cuda:N` or `auto`. N counts the GPUs that CUDA_VISIBLE_DEVICES leaves visible.
    """
    gpus = _candidates(device)
    if not gpus:
        yield torch.device("cpu")
        return
    with _place_on_one_of(gpus, jobs_per_gpu) as gpu:
        if fault := _fault_in_starting(gpu):
            _do_without_gpu(device, fault)
        else:
            with _within_share(gpu, jobs_per_gpu):
                yield torch.device("cuda", gpu)
            return
    yield torch.device("cpu")


def require_cuda_build() -> None:
    """Refuse to ask a cluster for GPUs that this installation could not use. The check needs no GPU."""
    if torch.version.cuda is None:
        raise InputError(f"Each training would hold a GPU, but this torch was built without CUDA. {REMEDY}")


def _candidates(device: str) -> list[int]:
    """The GPUs that the job may take, which are none if it is to use the processor."""
    is_slurm_job = "SLURM_JOB_ID" in os.environ
    if device == "cpu" or (device == "auto" and is_slurm_job and not _holds_gpus()):
        return []  # without an allocation, the node's GPUs belong to other jobs
    if not torch.cuda.is_available():
        fault = "it was built without CUDA" if torch.version.cuda is None else "it finds no GPU with a driver that fits"
        _do_without_gpu(device, fault)
        return []
    count = torch.cuda.device_count()
    if named := re.fullmatch(r"cuda:(\d+)", device):
        if int(named[1]) >= count:
            raise InputError(f"There is no device {device}: the visible GPUs are numbered 0 to {count - 1}.")
        return [int(named[1])]
    return list(range(count))


def _holds_gpus() -> bool:
    """Whether SLURM has set GPUs aside for this job."""
    return any(os.environ.get(name) for name in SLURM_GPU_VARIABLES)


def _do_without_gpu(device: str, fault: str) -> None:
    """Stop a job that asked for a GPU or holds one. Any other goes on, with a warning if it leaves a GPU idle."""
    message = f"torch cannot use a GPU: {fault}. {REMEDY}"
    if _holds_gpus():
        raise InputError(f"This job holds a GPU, but {message}")
    if device != "auto":
        raise InputError(f"The device is {device}, but {message}")
    if NVIDIA_DRIVER.exists() and os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1"):
        logger.warning("This job uses the processor, since %s", message)


def _fault_in_starting(gpu: int) -> str | None:
    """Run a first kernel. That fails if, say, the GPU is too old for this build, though torch calls it available."""
    try:
        torch.cuda.set_device(gpu)
        torch.ones(1, device=f"cuda:{gpu}").item()
    except RuntimeError as error:
        return str(error).partition("\n")[0]
    return None


@contextmanager
def _place_on_one_of(gpus: list[int], jobs_per_gpu: int) -> Iterator[int]:
    """Wait for a place, and give its GPU. Every GPU gets a first job before any gets a second.

    A place is a locked file, which the system frees however the job ends. It is named by the GPU's UUID, since
    the numbers differ between jobs that see different GPUs. SLURM keeps its own jobs apart.
    """
    folder = Path(tempfile.gettempdir(), f"netfray-gpus-{os.getuid()}")
    allocation = os.environ.get("SLURM_JOB_ID", "local")
    places = [
        (gpu, FileLock(folder / f"{allocation}-{torch.cuda.get_device_properties(gpu).uuid}-{place}.lock"))
        for place in range(jobs_per_gpu)
        for gpu in gpus
    ]
    with ExitStack() as held:
        if (gpu := _take_first_free(places, held)) is None:
            logger.info("waiting for a GPU")
        while gpu is None:
            time.sleep(SECONDS_BETWEEN_TRIES)
            gpu = _take_first_free(places, held)
        yield gpu


def _take_first_free(places: list[tuple[int, FileLock]], held: ExitStack) -> int | None:
    for gpu, lock in places:
        with suppress(Timeout):
            held.enter_context(lock.acquire(blocking=False))
            return gpu
    return None


@contextmanager
def _within_share(gpu: int, jobs_per_gpu: int) -> Iterator[None]:
    """Keep the block from taking the memory of the GPU's other jobs, and give its own back at the end."""
    if jobs_per_gpu > 1:
        torch.cuda.set_per_process_memory_fraction(SHARED_MEMORY / jobs_per_gpu, gpu)
    try:
        yield
    except torch.OutOfMemoryError as error:
        smaller = "`jobs_per_gpu` or the model's `batch_size`" if jobs_per_gpu > 1 else "the model's `batch_size`"
        raise InputError(f"The GPU's memory is full. Lower {smaller}, or use `--config device=cpu`.") from error
    finally:
        torch.cuda.empty_cache()


def free_memory(gpu: torch.device) -> int:
    """The bytes that this job can still take: of what the GPU has free, no more than is left of the job's share."""
    free, total = torch.cuda.mem_get_info(gpu)
    share = torch.cuda.get_per_process_memory_fraction(gpu) * total
    return min(free, int(share) - torch.cuda.memory_reserved(gpu))
