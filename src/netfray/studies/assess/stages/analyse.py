"""Assess one subject at each density. A study has many of these jobs, so they import no more than they need."""

from pathlib import Path
from typing import Any

from netfray.files import write_json
from netfray.formats.reading import read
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
    readings = []
    for density in densities or [None]:  # without densities, the entry says which links the network has
        net = read(**entry) if density is None else read(**entry, density=density)
        readings.append({"density": density, "tables": tables_of(net, attacks, parts, effort, seed)})
    write_json(record, {"name": name, "readings": readings})
