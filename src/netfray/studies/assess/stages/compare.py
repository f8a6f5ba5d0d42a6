"""Gather all subjects and compare their groups, in tables, a page and MLflow."""

from pathlib import Path

from netfray.files import replacing
from netfray.formats.spreadsheets import write_csv
from netfray.studies.assess.report.page import render_assess
from netfray.studies.assess.tables import study_tables
from netfray.studies.assess.tracking import track_comparison
from netfray.studies.common.seeds import seed_for


def run(
    records: list[Path],
    folder: Path,
    page: Path,
    tracking: str,
    study: str,
    groups: list[str | None],
    has_page: list[bool],
    permutations: int,
    effort: float,
    seed: int,
) -> None:
    tables = study_tables(records, groups, permutations, seed_for(seed, "permutations"))
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        write_csv(table, folder / f"{name}.csv")

    names = tables["networks"].network.unique()
    pages = {
        name: f"pages/{record.stem}.html"
        for name, record, is_wanted in zip(names, records, has_page, strict=True)
        if is_wanted
    }
    settings = {"permutations": permutations, "effort": effort, "seed": seed}
    with replacing(page) as scratch:
        scratch.write_text(render_assess(tables, pages, study=study, **settings), encoding="utf-8")
    track_comparison(tracking, study, settings, tables, folder, page)
