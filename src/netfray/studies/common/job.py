"""One job of the workflow: its arguments, its log, and the record of its time and memory."""

import argparse
import inspect
import json
import logging
import resource
import signal
import sys
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from netfray.errors import InputError
from netfray.progress_display import Status, watching

SECONDS_BETWEEN_UPDATES = 15
logger = logging.getLogger("netfray")


def stage_module(stage: str) -> ModuleType:
    study, name = stage.split(".")
    return import_module(f"netfray.studies.{study}.stages.{name}")


def run_job(stage: str, *flags: str) -> int:
    """Run a stage, which is named as STUDY.STAGE, and return the exit status."""
    started = time.monotonic()
    run = stage_module(stage).run
    arguments = _parse(stage, run, flags)
    log = arguments.pop("log")
    settings = arguments.pop("settings")

    logging.basicConfig(filename=log, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s", force=True)
    logging.captureWarnings(True)
    logger.setLevel(logging.INFO)
    logger.info("%s %s", stage, settings)
    job = f"{log.parent.name} {log.stem}"

    def show(status: Status) -> None:
        logger.info("%s", status)
        print(f"{job}: {status}", file=sys.stderr, flush=True)

    try:
        with watching(stage.partition(".")[2], show, after=SECONDS_BETWEEN_UPDATES, every=SECONDS_BETWEEN_UPDATES):
            run(**arguments, **settings)
        _write_benchmark(log, time.monotonic() - started)
    except KeyboardInterrupt:
        logger.info("interrupted")
        return 128 + signal.SIGINT
    except Exception as error:
        logger.exception("failed")
        cause = error if isinstance(error, InputError | OSError) else f"{type(error).__name__}: {error}"
        print(f"{job} failed: {cause}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    logger.info("done")
    return 0


def _write_benchmark(log: Path, seconds: float) -> None:
    """Note the job's time and memory in benchmarks/RULE/JOB.tsv, if its log is logs/RULE/JOB.log.

    The columns are Snakemake's, in seconds and MB. Its own `benchmark:` cannot see a job that the launcher has forked.
    """
    logs = log.parent.parent
    if logs.name != "logs":
        return
    usage = resource.getrusage(resource.RUSAGE_SELF)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    row = f"{seconds:.2f}\t{timedelta(seconds=int(seconds))}\t{megabytes:.2f}\t{usage.ru_utime + usage.ru_stime:.2f}"
    path = logs.with_name("benchmarks") / log.relative_to(logs).with_suffix(".tsv")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"s\th:m:s\tmax_rss\tcpu_time\n{row}\n")


def _parse(stage: str, run: Callable[..., None], flags: Sequence[str]) -> dict[str, Any]:
    """Accept a flag for each parameter of `run` that is a text, a path or a list of paths."""
    parser = argparse.ArgumentParser(stage, allow_abbrev=False, argument_default=argparse.SUPPRESS)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--settings", type=json.loads, default={})
    for name, parameter in inspect.signature(run).parameters.items():
        if parameter.annotation in (Path, str):
            parser.add_argument(f"--{name}", type=parameter.annotation)
        elif parameter.annotation == list[Path]:
            parser.add_argument(f"--{name}", type=Path, nargs="*")
    return vars(parser.parse_args(flags))
