"""A process that imports the libraries once, and then forks a process for each job of the workflow.

A study has hundreds of jobs, and most take less time than importing numba, torch or MLflow does. A forked job starts
with those in memory. It is still a process of its own, with Snakemake's terminal, limits and signals.

Snakemake's command for a job only hands it over (see handover.py). Where there is no launcher, as on a cluster, that
command runs the job itself.
"""

import atexit
import gc
import json
import logging
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

from threadpoolctl import threadpool_limits

from netfray.studies.common.handover import ADDRESS_VARIABLE
from netfray.studies.common.job import run_job, stage_module

# The launcher itself stays on one thread, since a fork copies no other.
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",  # pyarrow's allocator
}
# What these libraries import only when they are first used, which would be once in every job.
IMPORTED_LATER = {
    "torch": ["torch._dynamo"],
    "mlflow": ["mlflow.store.tracking.sqlalchemy_store", "mlflow.store.model_registry.sqlalchemy_store"],
    "pyarrow": ["pandas"],
}
# By default glibc hands large blocks back to the system at once, and a training step then faults them in again.
MEMORY_SETTINGS = {"MALLOC_MMAP_THRESHOLD_": str(32 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(256 * 2**20)}


def start_launcher() -> None:
    """Start a launcher for the jobs of this process. It ends with this process, even if that is killed."""
    if sys.platform != "linux":  # elsewhere the system's libraries do not survive a fork
        return
    folder = TemporaryDirectory(prefix="netfray-")
    address = f"{folder.name}/launcher"
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(address)
        except OSError:  # the path is too long for a socket, or its file system has none
            folder.cleanup()
            return
        listener.listen(socket.SOMAXCONN)
        launcher = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env={**MEMORY_SETTINGS, **os.environ, **ONE_THREAD},
        )
    os.environ[ADDRESS_VARIABLE] = address
    atexit.register(folder.cleanup)
    atexit.register(launcher.communicate)  # closes its input, and waits, so that `time` counts the jobs


def serve(listener: socket.socket) -> None:
    """Fork a process for each request, until the standard input is closed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    first_environment = dict(os.environ)
    while sys.stdin.fileno() not in select.select([listener.fileno(), sys.stdin.fileno()], [], [])[0]:
        connection, _ = listener.accept()
        with connection, connection.makefile("rb") as lines:
            line = lines.readline()
            if not line.endswith(b"\n"):  # the job's command was killed
                continue
            request = json.loads(line)
            _import_for(request["arguments"][0])
            if os.fork() == 0:
                listener.close()
                _become_job(connection, request, first_environment)
        _collect_jobs(os.WNOHANG)
    _collect_jobs(0)


def _import_for(stage: str) -> None:
    with suppress(Exception):  # the job will meet the same error, and report it
        stage_module(stage)
        for library, modules in IMPORTED_LATER.items():
            if library in sys.modules:
                for module in modules:
                    import_module(module)
        if "numba" in sys.modules:  # It sets itself up before it loads its first kernel.
            import_module("numba.core.registry").cpu_target.target_context.refresh()
    gc.freeze()  # or each job's garbage collector would walk through all that was imported, and so copy it


def _collect_jobs(options: int) -> None:
    """Let the system forget the jobs that have ended. Without WNOHANG, wait for all."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _become_job(connection: socket.socket, request: dict[str, Any], first_environment: dict[str, str]) -> NoReturn:
    status = 1
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=_end_with_command, args=[connection], daemon=True).start()
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())  # reading the launcher's input would never end
        os.chdir(request["folder"])
        # Only what is special to this job, since the imports may have changed other variables on purpose.
        os.environ.update(request["environment"].items() - first_environment.items())
        _use_threads(int(os.environ["OMP_NUM_THREADS"]))
        status = run_job(*request["arguments"])
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            logging.shutdown()
            sys.stdout.flush()
        with suppress(OSError):
            connection.sendall(bytes([status]))
        os._exit(status)


def _end_with_command(connection: socket.socket) -> None:
    """Snakemake stops a job by killing its command, which closes the connection."""
    with suppress(ConnectionError):
        connection.recv(1)
    os._exit(1)


def _use_threads(threads: int) -> None:
    """The libraries that are loaded have read the launcher's number of threads, so they need to be told."""
    if threads > 1:
        threadpool_limits(threads)
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(threads)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # taking all that was imported apart would cost a second
