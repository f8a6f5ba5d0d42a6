"""What tasks, families, models and measures are called in figures and the report."""

from netfray.networks.generators import FAMILIES
from netfray.networks.metrics.spectra import SPECTRAL_MEASURES
from netfray.prediction.catalogue import MODELS
from netfray.prediction.own_code import as_written
from netfray.prediction.tasks import task_named
from netfray.studies.prediction.report.errors import ALL_FAMILIES
from netfray.studies.prediction.report.lineup import MEAN_CURVE, PROBE

TITLES = {
    **{name: entry.title for name, entry in (FAMILIES | MODELS).items()},
    **{name: name.replace("_", " ") for name in SPECTRAL_MEASURES},
    "log_spanning_trees": "spanning tree count",
    MEAN_CURVE: "mean curve",
    PROBE: "the probe alone",
    ALL_FAMILIES: "all families",
    "single_run": "one exact run",
    "expected_curve": "expected curve",
}
GROUP_TITLES = {
    "intact": "see only the intact network",
    "simulating": "start from simulated runs",
    "baseline": "baselines",
}


def title(name: str) -> str:
    """Name a family, a method or a measure. A user's own is written as in the config."""
    return TITLES.get(name, as_written(name))


def task_title(task: str) -> str:
    return task_named(task).title.replace("largest_component", "largest component", 1)
