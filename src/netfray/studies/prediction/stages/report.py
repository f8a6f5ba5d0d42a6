"""Write the study's page from its tables and figures, and log them all as one MLflow run."""

from pathlib import Path
from typing import Any

import pandas as pd

from netfray.files import replacing
from netfray.formats.spreadsheets import unguard
from netfray.studies.prediction.report.page import render_report
from netfray.studies.prediction.tracking import track_evaluation


def run(tables: list[Path], figures: Path, page: Path, tracking: str, study: str, config: dict[str, Any]) -> None:
    # A converter keeps a network called NA or 007 as it is.
    frames = {path.stem: unguard(pd.read_csv(path, converters={"network": str})) for path in tables}
    images = {path.stem: path.read_bytes() for path in figures.glob("*.png")}
    with replacing(page) as scratch:
        scratch.write_text(render_report(frames, images, config), encoding="utf-8")
    track_evaluation(tracking, study, config, frames, [*tables, *sorted(figures.iterdir())], page)
