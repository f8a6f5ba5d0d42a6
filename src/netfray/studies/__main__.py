"""Run one job of the workflow: `python -m netfray.studies STUDY.STAGE --log FILE --settings JSON --NAME PATH...`.

The keys of the JSON object and the NAMEs are the parameters of the stage's function `run`.
"""

import argparse
import inspect
import json
import logging
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from netfray.errors import InputError
from netfray.progress_display import Status, watching

SECONDS_BETWEEN_UPDATES = 15
logger = logging.getLogger("netfray")


def main(stage: str, *flags: str) -> None:
    study, name = stage.split(".")
    run = import_module(f"netfray.studies.{study}.stages.{name}").run
    arguments = _parse(stage, run, flags)
    log = arguments.pop("log")
    settings = arguments.pop("settings")

    logging.basicConfig(filename=log, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s")
    logging.captureWarnings(True)
    logger.setLevel(logging.INFO)
    logger.info("%s %s", stage, settings)
    job = f"{log.parent.name} {log.stem}"

    def show(status: Status) -> None:
        logger.info("%s", status)
        print(f"{job}: {status}", file=sys.stderr, flush=True)

    try:
        with watching(name, show, after=SECONDS_BETWEEN_UPDATES, every=SECONDS_BETWEEN_UPDATES):
            run(**arguments, **settings)
    except Exception as error:
        logger.exception("failed")
        print(f"{job} failed: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    logger.info("done")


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


if __name__ == "__main__":
    main(*sys.argv[1:])
