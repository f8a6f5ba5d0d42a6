"""Assess one subject at each density. A study has many of these jobs, so they import no more than they need."""

from pathlib import Path
from typing import Any

from netfray.files import write_json
from netfray.formats.reading import read
from netfray.progress import in_turn
from netfray.studies.assess.records import tables_of


def run(
    record: Path,
    name: str,
    entry: dict[str, Any],
    densities: list[float | None],
    attacks: list[str],
    parts: list[str],
    effort: float,
    seed: int,
) -> None:
    def reading_at(density: float | None) -> dict[str, Any]:
        net = read(**entry) if density is None else read(**entry, density=density)
        return {"density": density, "tables": tables_of(net, attacks, parts, effort, seed)}

    readings = in_turn(reading_at, densities or [None])  # without densities, the entry says which links there are
    write_json(record, {"name": name, "readings": readings})
