"""The tables, figures and page of the target `wiring`."""

from pathlib import Path

from netfray.files import replacing
from netfray.formats.spreadsheets import write_csv
from netfray.studies.wiring.report.figures import wiring_figures
from netfray.studies.wiring.report.page import render_wiring_report
from netfray.studies.wiring.report.tables import wiring_tables
from netfray.studies.wiring.results import SystemResults
from netfray.studies.wiring.tracking import track_summary


def run(
    results: list[Path], tables: list[Path], figures: Path, page: Path, tracking: str, study: str, seeds: int
) -> None:
    systems = [SystemResults.load(path) for path in results]
    rows = [row | {"system": system.system, "data": system.data} for system in systems for row in system.rows]
    frames = wiring_tables(rows)
    for path in tables:
        write_csv(frames[path.stem], path)
    figures.mkdir(exist_ok=True)
    for name, figure in wiring_figures(frames):
        with replacing(figures / f"{name}.png") as scratch:
            figure.savefig(scratch)
    images = {path.stem: path.read_bytes() for path in figures.glob("*.png")}
    with replacing(page) as scratch:
        scratch.write_text(render_wiring_report(frames, images, study), encoding="utf-8")
    track_summary(tracking, study, systems, seeds, [*tables, page])
