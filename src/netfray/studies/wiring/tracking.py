"""What the target `wiring` looks like in MLflow: a run for each system, topology and seed, and one with the page."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from netfray.studies.common.runs import Listing
from netfray.studies.common.tracking import tracked
from netfray.studies.common.views import View
from netfray.studies.wiring.results import SystemResults
from netfray.wiring.trials.results import SWEEP_PREFIX, Result


def track_trials(uri: str, study: str, parameters: dict[str, Any], listing: Listing, results: list[Result]) -> None:
    """Log one seed's results. `parameters` names the system and the seed."""
    metrics: dict[str, dict[str, float]] = defaultdict(dict)
    for result in results:
        for name, value in {"score": result.score, **result.details}.items():
            metrics[result.topology][_metric_name(name, result.condition)] = value
    system = parameters["system"]
    for topology, own_metrics in metrics.items():
        title = f"{topology}, seed {parameters['seed']}"
        comparison = "" if topology.startswith(SWEEP_PREFIX) else f"wiring/{system}"
        own_listing = listing._replace(title=title, comparison=comparison)
        with tracked(uri, study, f"{system} {title}", parameters | {"topology": topology}, own_listing) as tracker:
            tracker.log(own_metrics)


def track_summary(uri: str, study: str, systems: list[SystemResults], seeds: int, files: list[Path]) -> None:
    datasets = ", ".join(dict.fromkeys(system.data for system in systems))
    listing = Listing(dataset=datasets, source="netfray.studies.wiring.stages.report")
    with tracked(uri, study, "wiring summary", {"systems": len(systems), "seeds": seeds}, listing) as tracker:
        tracker.attach(*files)
        tracker.save_views(*map(_view, systems))


def _view(system: SystemResults) -> View:
    """Compare a system's topologies by their mean scores over the seeds."""
    conditions = dict.fromkeys(row["condition"] for row in system.rows if not row["topology"].startswith(SWEEP_PREFIX))
    scores = [_metric_name("score", condition) for condition in conditions]
    return View(system.system, f"wiring/{system.system}", scores, bars=scores, averaged_by="topology")


def _metric_name(name: str, condition: str) -> str:
    """Such as `score/corner_4_px`, since MLflow refuses many characters."""
    plain = re.sub(r"[^A-Za-z0-9]+", "_", condition).strip("_")
    return f"{name}/{plain}" if plain else name
