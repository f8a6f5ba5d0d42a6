"""One wiring system on all its topologies and seeds. Each topology and seed is one MLflow run."""

import inspect
import json
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from netfray.formats.reading import read
from netfray.progress import Progress, listening
from netfray.studies.common.runs import Listing
from netfray.studies.common.seeds import seed_for
from netfray.studies.wiring.results import SystemResults
from netfray.studies.wiring.tracking import track_trials
from netfray.wiring.data.options import DATA_KEYS

SEED_LIMIT = 2**31  # scikit-learn takes seeds of up to 32 bits, and some trials add to theirs


def run(
    results: Path,
    code: str,
    contents: str,
    tracking: str,
    study: str,
    system: str,
    design: dict[str, Any],
    seed: int,
    seeds: int,
    trials: str,
    reader: str | None = None,
) -> None:
    """`trials` and `reader` name functions, as module:function. `design` holds the keywords of the first."""
    run_trials = resolve_name(trials)
    keywords = _with_inputs_read(design, reader)
    datasets = ", ".join(design[key]["path"] for key in DATA_KEYS if design.get(key))
    done = SystemResults(system, datasets or "synthetic:simulation", json.dumps([design, seed, seeds, code, contents]))

    # Snakemake deletes a job's outputs before it starts, so the seeds that are done are kept in another file.
    checkpoint = results.with_suffix(".resume")
    if checkpoint.exists():
        earlier = SystemResults.load(checkpoint)
        if earlier.key == done.key:
            done = earlier
    seeds_done = max((row["seed"] for row in done.rows), default=0)

    parameters = _flattened(design) | {"system": system, "code": code, "study_seed": seed}
    listing = Listing(dataset=done.data, data_digest=contents, source=trials)
    progress = Progress(seeds - seeds_done)
    for number in range(seeds_done + 1, seeds + 1):
        # A seed trains several models, and the first would pass for all of them.
        with progress.part(stage=f"seed {number} of {seeds}"), listening(None):
            of_seed = list(run_trials(seed=seed_for(seed, "wiring", str(number)) % SEED_LIMIT, **keywords))
        track_trials(tracking, study, parameters | {"seed": number}, listing, of_seed)
        done.rows += [result._asdict() | {"seed": number, "details": dict(result.details)} for result in of_seed]
        done.save(checkpoint)
    checkpoint.replace(results)


def _with_inputs_read(design: dict[str, Any], reader: str | None) -> dict[str, Any]:
    """Put the data sets and networks themselves in place of their entries."""
    keywords = dict(design)
    for key in DATA_KEYS:
        if reader and design.get(key):
            keywords[key] = _read_data(reader, design[key])
    if "networks" in design:
        keywords["networks"] = {entry["path"]: read(**entry) for entry in design["networks"]}
    return keywords


def _read_data(reader: str, entry: dict[str, Any]) -> Any:
    """An entry may hold options for another kind of data, which this reader does not take."""
    read_data = resolve_name(reader)
    accepted = inspect.signature(read_data).parameters
    return read_data(**{keyword: value for keyword, value in entry.items() if keyword in accepted})


def _flattened(design: dict[str, Any]) -> dict[str, Any]:
    """The settings that have a value, under names such as `training.epochs`."""
    return pd.json_normalize(design).dropna(axis=1).iloc[0].to_dict()
