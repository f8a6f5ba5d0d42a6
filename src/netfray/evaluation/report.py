"""The study as one self-contained HTML page."""

from base64 import b64encode
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from netfray.evaluation.errors import ALL_FAMILIES, BASELINE
from netfray.evaluation.names import title
from netfray.evaluation.ranks import CHANCE
from netfray.networks.spectra import SPECTRAL_MEASURES


def render_report(tables: dict[str, pd.DataFrame], figures: dict[str, bytes], config: dict[str, Any]) -> str:
    """`figures` are PNG files by name. Every value is escaped, so a network's name stays text."""
    environment = Environment(
        loader=PackageLoader("netfray.evaluation", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["named"] = title
    overall, ranks = (table[table.family == ALL_FAMILIES] for table in (tables["errors"], tables["rank_errors"]))
    return environment.get_template("report.html.jinja").render(
        tables,
        config=config,
        figures={name: b64encode(image).decode() for name, image in figures.items()},
        overall=overall,
        overall_ranks=ranks,
        grid=_grid,
        BASELINE=BASELINE,
        CHANCE=CHANCE,
        SPECTRAL=list(SPECTRAL_MEASURES),
    )


def _grid(table: pd.DataFrame, rows: str, columns: str, values: str) -> pd.DataFrame:
    """A pivot table that keeps the order in which rows and columns first appear."""
    wide = table.pivot(index=rows, columns=columns, values=values)
    return wide.reindex(index=table[rows].unique(), columns=table[columns].unique())
