"""Print a finished prediction study's findings and its main tables in Markdown, as docs/results.md gives them.

./run python benchmarks/study_results.py results/default
"""

import sys
from pathlib import Path

import pandas as pd

from netfray.reports.pages import grid
from netfray.studies.prediction.report.equal_cost import at_equal_cost
from netfray.studies.prediction.report.errors import over_all_families
from netfray.studies.prediction.report.findings import findings
from netfray.studies.prediction.report.lineup import MEAN_CURVE, Lineup
from netfray.studies.prediction.report.names import task_title, title


def print_table(cells: pd.DataFrame) -> None:
    rows = [["task", *map(title, cells.columns)], ["---"] * (1 + cells.shape[1])]
    rows += [[task_title(task).removesuffix(" attack"), *row] for task, row in cells.iterrows()]
    print("", *(f"| {' | '.join(row)} |" for row in rows), sep="\n")


def error_text(error: float) -> str:
    return f"{error:.4f}".removeprefix("0") if pd.notna(error) else "none"


def main(study: Path) -> None:
    tables = {path.stem: pd.read_csv(path) for path in (study / "tables").glob("*.csv")}
    lineup = Lineup.of(list(tables["training"].model.unique()))
    for headline, sentences in findings(tables, lineup):
        print("-", headline, *sentences)
    errors = grid(over_all_families(tables["errors"]), "task", "model", "error_expected")
    print_table(errors[lineup.methods].map(error_text))
    equal_cost = at_equal_cost(tables["error_by_time"])
    equal_cost["cell"] = [
        f"{1000 * row.seconds:.1f} ms: {error_text(row.simulation_error)}" for row in equal_cost.itertuples()
    ]
    print_table(grid(equal_cost, "task", "method", "cell").drop(columns=MEAN_CURVE))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
