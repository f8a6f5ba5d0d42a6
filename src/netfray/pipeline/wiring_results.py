"""One system's results on disk: a row per seed, condition and topology."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from netfray.files import FORMAT_KEY, STAMP, damaged_file, replacing, require_known_format


@dataclass
class SystemResults:
    system: str
    data: str
    key: str  # the settings, code and data behind them
    rows: list[dict[str, Any]] = field(default_factory=list)

    def save(self, path: Path) -> None:
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(STAMP | asdict(self), default=lambda number: number.item()))

    @classmethod
    def load(cls, path: Path) -> Self:
        with damaged_file(path, ValueError):
            values = json.loads(path.read_text())
        require_known_format(path, values.pop(FORMAT_KEY))
        return cls(**values)
