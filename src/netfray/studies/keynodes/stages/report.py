"""Compare all orders, in a table, a page and MLflow."""

from pathlib import Path

import pandas as pd

from netfray.files import read_json, replacing
from netfray.formats.spreadsheets import write_csv
from netfray.formats.storage import read_orders
from netfray.keynodes.problem import Problem
from netfray.studies.keynodes.report import Subject, render_keynodes, scores_of, standings_of
from netfray.studies.keynodes.roles import read_with_roles
from netfray.studies.keynodes.tracking import track_comparison


def run(
    networks: list[Path],
    roles: list[Path],
    profiles: list[Path],
    recipes: list[Path],
    orders: list[Path],
    summary: Path,
    page: Path,
    tracking: str,
    study: str,
    objective: str,
    effort: float,
    seed: int,
) -> None:
    subjects = []
    for network, role_values, profile, recipe, order in zip(networks, roles, profiles, recipes, orders, strict=True):
        problem = Problem.plain(read_with_roles(network, role_values), objective)
        standings = standings_of(problem, read_orders(order), seed)
        subjects.append(Subject(network.stem, problem, read_json(profile), read_json(recipe), standings))
    scores = pd.concat(map(scores_of, subjects))
    write_csv(scores, summary)
    with replacing(page) as scratch:
        scratch.write_text(
            render_keynodes(subjects, scores, objective, study=study, effort=effort, seed=seed), encoding="utf-8"
        )
    settings = {"objective": objective, "effort": effort, "seed": seed}
    track_comparison(tracking, study, settings, scores, [summary, page])
