"""A finished run's record in results/<study>/runs/, from which MLflow's copy can be rebuilt."""

import hashlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self
from uuid import uuid4

from netfray.files import read_json, write_json

type Measurement = tuple[str, float, int]  # a metric's name, its value and the step


class Listing(NamedTuple):
    """How a run appears in MLflow's list. What is left empty is not logged."""

    title: str = ""  # stands for a long name, since the list shows about twenty characters
    dataset: str = ""
    data_digest: str = ""  # tells apart two versions of the data
    source: str = ""  # the code that ran, as `module` or `module:function`
    comparison: str = ""  # selects the views that show the run
    colour: int | None = None  # its place among the runs that are charted together


@dataclass
class Record:
    name: str
    parameters: dict[str, str]
    metrics: list[Measurement] = field(default_factory=list)
    files: list[tuple[str, str | None]] = field(default_factory=list)  # a path, and its folder among the artifacts
    id: str = field(default_factory=lambda: uuid4().hex)
    listing: Listing = field(default_factory=Listing)
    views: list[dict[str, Any]] = field(default_factory=list)  # the fields of each View that the run saves

    @property
    def title(self) -> str:
        return self.listing.title or self.name

    def save(self, study: str) -> None:
        records_folder(study).mkdir(parents=True, exist_ok=True)
        write_json(record_path(study, self.name), asdict(self) | {"listing": self.listing._asdict()})

    @classmethod
    def load(cls, path: Path) -> Self:
        fields = read_json(path)
        fields["listing"] = Listing(**fields.get("listing", {}))  # older records have none
        return cls(**fields)


def records_folder(study: str) -> Path:
    return Path("results", study, "runs")


def saved_records(study: str) -> list[Record]:
    paths = records_folder(study).glob("[!.]*.json")  # a hidden file is an unfinished one
    return [Record.load(path) for path in sorted(paths)]


def record_path(study: str, name: str) -> Path:
    return records_folder(study) / f"{name_key(name)}.json"


def name_key(name: str) -> str:
    """Turn any name of a run into a key that is safe in a path and in MLflow's filters."""
    return hashlib.sha256(name.encode()).hexdigest()[:16]
