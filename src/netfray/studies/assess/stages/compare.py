"""Gather all subjects and compare their groups, in tables, a page and an MLflow run."""

from pathlib import Path

import pandas as pd

from netfray.files import replacing
from netfray.formats.spreadsheets import write_csv
from netfray.studies.assess.comparison import CASE
from netfray.studies.assess.report.page import render_assess
from netfray.studies.assess.tables import study_tables
from netfray.studies.common.seeds import seed_for
from netfray.studies.common.tracking import tracked

TRACKED_FIGURES = ["eta_squared", "permutation_p_corrected", "kruskal_p_corrected"]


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

    sizes = {"networks": len(names), "groups": len(set(groups) - {None})}
    with tracked(tracking, study, "assess", settings | sizes) as tracker:
        tracker.log(_metrics(tables))
        tracker.attach(page)
        tracker.attach(*(folder / f"{name}.csv" for name in tables), folder="tables")


def _metrics(tables: dict[str, pd.DataFrame]) -> dict[str, float]:
    """The mean score and the tests' figures in each case, such as `eta_squared/degree/0.1`."""
    figures = tables["scores"].groupby(CASE, dropna=False).score.mean().to_frame("mean_score")
    if "tests" in tables:
        figures = figures.reset_index().merge(tables["tests"][CASE + TRACKED_FIGURES]).set_index(CASE)
    metrics: dict[str, float] = {}
    for (density, attack), row in figures.iterrows():
        case = attack if pd.isna(density) else f"{attack}/{density:g}"
        metrics |= {f"{name}/{case}": value for name, value in row.items()}
    return metrics
