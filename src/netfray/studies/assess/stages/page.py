"""Write the page about one subject, as `netfray report` does."""

import shlex
from pathlib import Path
from typing import Any

from netfray.errors import as_flag
from netfray.formats.reading import read
from netfray.formats.remarks import collected_remarks
from netfray.reports.assessment.analysis import assess
from netfray.reports.page.writing import Origin, write_page


def run(page: Path, name: str, entry: dict[str, Any], seed: int) -> None:
    flags = [as_flag(keyword, value) for keyword, value in entry.items() if keyword != "path"]
    command = " ".join(["netfray report", shlex.quote(entry["path"]), *flags, as_flag("seed", seed)])
    title = f"{name} at a density of {100 * entry['density']:g}%" if "density" in entry else name
    with collected_remarks() as remarks:
        net = read(**entry)
    write_page(assess(net, seed), page, Origin(title, command, remarks), seed)
