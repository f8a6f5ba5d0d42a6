"""`netfray report`."""

import textwrap
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from netfray.cascades.mechanism import Settings
from netfray.cli.cascade_flags import Capacity, CascadeName, Layer, Needs, Provider, Tolerance, read_layer
from netfray.cli.console import showing_progress
from netfray.cli.flags import Seed
from netfray.cli.network_file import NetworkFile
from netfray.errors import as_flag
from netfray.formats.outputs import check_outputs
from netfray.formats.remarks import collected_remarks
from netfray.networks.naming import Naming
from netfray.progress import Progress
from netfray.reports.assessment.analysis import assess
from netfray.reports.page.writing import Origin, write_page
from netfray.seeds import whole_seed

EXAMPLES = [
    "netfray report bundled:power",
    "netfray report water.inp -o water.html --plot map.png",
    "netfray report lines.csv --node-table buses.csv --demand mw --supply capacity --position lon,lat",
    "netfray report case118.m --cascade power",
]
LINE_WIDTH = 100
DRAWING_SHARE = 0.1  # of the time, on the bundled networks


def command(
    context: Context,
    output: Annotated[Path, Option("--output", "-o", metavar="HTML", help="The page.")] = Path("report.html"),
    plot: Annotated[Path | None, Option(metavar="FILE", help="Also draw the map, as .png, .svg or .pdf.")] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="The network's name; by default the file's.")] = None,
    cascade: CascadeName = None,
    tolerance: Tolerance = None,
    capacity: Capacity = None,
    provider: Provider = None,
    needs: Needs = None,
    layer: Layer = None,
    seed: Seed = 0,
) -> None:
    source: NetworkFile = context.obj
    check_outputs(output, plot=plot, inputs=[*source.paths, layer])
    seed = whole_seed(seed)
    with collected_remarks() as reading:
        name, net = source.read_one()
        settings = Settings(tolerance, capacity, provider, needs, read_layer(source, layer))
    if source.largest_component:
        reading.append("Only the largest component was kept.")

    flags = {"title": title, "cascade": cascade, **settings._asdict(), "layer": layer, "seed": seed}
    typed = " ".join(as_flag(flag, value) for flag, value in flags.items() if value is not None)
    origin = Origin(title or Path(name).name, f"netfray report {source.as_typed()} {typed}", reading)
    with showing_progress("assessing"):
        progress = Progress(total=1)
        with progress.part(1 - DRAWING_SHARE):
            assessment = assess(Naming(net).net, seed, cascade, settings)
        with progress.part(DRAWING_SHARE, "drawing the page"):
            sentences = write_page(assessment, output, origin, seed, plot)
    for sentence in sentences:
        print(textwrap.fill(sentence, LINE_WIDTH, initial_indent="- ", subsequent_indent="  "))
    print(f"\nThe page is in {output}.")
