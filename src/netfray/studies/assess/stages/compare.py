"""Gather all subjects and compare their groups, in tables, a page and an MLflow run."""

from pathlib import Path

import pandas as pd

from netfray.files import replacing
from netfray.formats.spreadsheets import write_csv
from netfray.studies.assess.comparison import CASE, comparable, compare_groups, compare_pairs, group_means
from netfray.studies.assess.report.page import render_assess
from netfray.studies.assess.tables import gather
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
    tables = gather(records, groups)
    scores = tables["scores"]
    if scores.group.notna().any():
        tables["group_scores"] = group_means(scores, "score", CASE)
        tables["group_curves"] = group_means(tables["curves"], "left", [*CASE, "fraction"])
    if len(compared := comparable(scores)):
        tables["tests"] = compare_groups(compared, permutations, seed_for(seed, "permutations"))
        tables["pairs"] = compare_pairs(compared)

    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        write_csv(table, folder / f"{name}.csv")
    names = scores.network.unique()
    pages = {
        name: f"pages/{record.stem}.html"
        for name, record, is_wanted in zip(names, records, has_page, strict=True)
        if is_wanted
    }
    settings = {"permutations": permutations, "effort": effort, "seed": seed}
    with replacing(page) as scratch:
        scratch.write_text(render_assess(tables, pages, study=study, **settings), encoding="utf-8")

    sizes = {"networks": len(names), "groups": scores.group.nunique()}
    with tracked(tracking, study, "assess", settings | sizes) as tracker:
        tracker.log(_metrics(tables))
        tracker.attach(page)
        tracker.attach(*(folder / f"{name}.csv" for name in tables), folder="tables")


def _metrics(tables: dict[str, pd.DataFrame]) -> dict[str, float]:
    """The mean score and the tests' figures in each case, such as `eta_squared/degree/0.1`."""
    figures = tables["scores"].groupby(CASE, dropna=False).score.mean().to_frame("mean_score")
    if "tests" in tables:
        figures = figures.reset_index().merge(tables["tests"][CASE + TRACKED_FIGURES]).set_index(CASE)
    metrics = {}
    for (density, attack), row in figures.iterrows():
        case = attack if pd.isna(density) else f"{attack}/{density:g}"
        metrics |= {f"{name}/{case}": value for name, value in row.items()}
    return metrics
