"""What tasks, families, models and measures are called in figures and the report."""

from netfray.networks.generators import FAMILIES
from netfray.networks.metrics.spectra import SPECTRAL_MEASURES
from netfray.prediction.catalogue import MODELS
from netfray.prediction.tasks import TASKS
from netfray.studies.prediction.report.errors import ALL_FAMILIES, BASELINE

TITLES = {
    **{name: entry.title for name, entry in (TASKS | FAMILIES | MODELS).items()},
    **{name: name.replace("_", " ") for name in SPECTRAL_MEASURES},
    "log_spanning_trees": "spanning tree count",
    BASELINE: "mean curve",
    ALL_FAMILIES: "all families",
    "single_run": "one exact run",
    "expected_curve": "expected curve",
}


def title(name: str) -> str:
    return TITLES.get(name, name)
