"""The command line. It imports little, so that --help is quick."""

import logging
import signal
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from netfray.errors import InputError

app = typer.Typer(
    help="How does a network fall apart?",
    epilog="""\b
Examples:
  netfray info grid.graphml
  netfray attack grid.graphml --by random --by degree --plot curves.png
  netfray attack bundled:power --by betweenness""",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

File = Annotated[
    str,
    Argument(metavar="FILE", help="A network file, a collection, or bundled:NAME for one of graph-tool's."),
]
Directed = Annotated[
    bool | None, Option("--directed/--undirected", help="By default as the file says, else undirected.")
]
Largest = Annotated[bool, Option("--largest-component", help="Keep only the largest weak component.")]
Seed = Annotated[int, Option(metavar="N", help="Decides random orders, ties and samples.")]
Json = Annotated[bool, Option("--json", help="Print JSON, one object on each line.")]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Draw the curves, as .png, .svg or .pdf.")]
Format = Annotated[
    str | None,
    Option(
        "--format",
        metavar="NAME",
        help="edges, matrix, adjlist, xlsx, parquet, mtx, matlab, graphml, gexf, gml, pajek, dot, gt, jsonl or tu.",
    ),
]
Header = Annotated[bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")]
Columns = Annotated[str | None, Option(metavar="A,B", help="The two columns of an edge, by name or number from 1.")]
Delimiter = Annotated[str | None, Option(metavar="CHAR", help="What separates cells: a character, tab or space.")]
Comments = Annotated[bool | None, Option("--comments/--no-comments", help="Whether # and % begin comment lines.")]
Encoding = Annotated[str, Option(metavar="NAME", help="Of a text file without a byte-order mark.")]
Part = Annotated[str | None, Option(metavar="NAME", help="One sheet, MATLAB variable or network of the file.")]


@app.command(
    epilog="""\b
Examples:
  netfray info bundled:lesmis
  netfray info flights.csv --columns origin,destination --directed --json"""
)
def info(
    context: typer.Context,
    file: File,
    as_json: Json = False,
    seed: Seed = 0,
    directed: Directed = None,
    largest_component: Largest = False,
    format: Format = None,
    header: Header = None,
    columns: Columns = None,
    delimiter: Delimiter = None,
    comments: Comments = None,
    encoding: Encoding = "utf-8",
    part: Part = None,
) -> None:
    """Describe a network: size, paths, spectra and driver nodes."""
    from netfray.commands import console, info

    with console.showing_progress():
        info.run(console.read_networks(context.params), as_json, seed)


@app.command(
    epilog="""\b
Examples:
  netfray attack bundled:power
  netfray attack grid.csv --by random --by degree --runs 100 --measure largest_component --plot curves.png
  netfray attack grid.csv --by betweenness -o curve.csv --save-order order.csv
  netfray attack grid.csv --order order.csv --measure controllability"""
)
def attack(
    context: typer.Context,
    file: File,
    by: Annotated[
        list[str] | None,
        Option(
            metavar="ATTACK",
            help="random, degree (the default), in_degree, out_degree, betweenness, pagerank, eigenvector, core, "
            "collective_influence, edge_random, edge_degree or edge_betweenness. Repeat it to compare.",
        ),
    ] = None,
    measure: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="connectivity (the default), controllability, largest_component, pairs, components or "
            "efficiency. May be repeated.",
        ),
    ] = None,
    runs: Annotated[int, Option(metavar="K", help="Average over this many orders or tie-breaks.")] = 1,
    order: Annotated[
        Path | None,
        Option(metavar="FILE", help="Remove these, in order: a label on each line, or a CSV that netfray wrote."),
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="CSV", help="Write the curves, and a single run's order."),
    ] = None,
    plot: Plot = None,
    save_order: Annotated[Path | None, Option(metavar="CSV", help="Write a single run's order alone.")] = None,
    intact: Annotated[bool, Option("--intact", help="Rank the intact network; do not recalculate.")] = False,
    batch: Annotated[int, Option(metavar="K", help="Approximate: recalculate after every K removals.")] = 1,
    sources: Annotated[int | None, Option(metavar="K", help="Approximate: betweenness from K sources.")] = None,
    share: Annotated[float, Option(metavar="X", help="Report when the largest component falls under it.")] = 0.5,
    points: Annotated[
        str | None,
        Option(metavar="X,Y,...", help="Fractions at which to measure efficiency; every 5% by default."),
    ] = None,
    as_json: Json = False,
    seed: Seed = 0,
    directed: Directed = None,
    largest_component: Largest = False,
    format: Format = None,
    header: Header = None,
    columns: Columns = None,
    delimiter: Delimiter = None,
    comments: Comments = None,
    encoding: Encoding = "utf-8",
    part: Part = None,
) -> None:
    """Simulate attacks exactly, and say how robust the network is."""
    from netfray.commands import attack, console
    from netfray.commands.outputs import Outputs

    outputs = Outputs(output, plot, save_order, as_json)
    outputs.check(keep=[file, order])
    options: dict[str, Any] = {"recalculate": not intact, "batch": batch, "sources": sources, "share": share}
    request = attack.Request.of(by or [], measure or [], order, points, runs, seed, options)
    with console.showing_progress():
        attack.run(console.read_networks(context.params), request, outputs)


@app.command(
    epilog="""\b
Examples:
  netfray predict bundled:power --by betweenness --plot curve.png
  netfray predict web.gml --model results/default/models/connectivity-undirected-degree/lfr_cnn"""
)
def predict(
    context: typer.Context,
    file: File,
    by: Annotated[str | None, Option(metavar="ATTACK", help="random (the default), degree or betweenness.")] = None,
    measure: Annotated[
        str | None, Option(metavar="NAME", help="connectivity (the default) or controllability.")
    ] = None,
    model: Annotated[Path | None, Option(metavar="DIR", help="A model that the workflow trained.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="CSV", help="Write the curve.")] = None,
    plot: Plot = None,
    directed: Directed = None,
    largest_component: Largest = False,
    format: Format = None,
    header: Header = None,
    columns: Columns = None,
    delimiter: Delimiter = None,
    comments: Comments = None,
    encoding: Encoding = "utf-8",
    part: Part = None,
) -> None:
    """Predict the expected curve, with a 90% interval."""
    from netfray.commands import console, predict
    from netfray.commands.outputs import Outputs

    outputs = Outputs(output, plot)
    outputs.check(keep=[file])
    with console.showing_progress():
        predict.run(console.read_networks(context.params), by, measure, model, outputs, context.params)


def main() -> None:
    # Python's own handler would wait for a running kernel.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    logging.basicConfig(format="%(message)s")
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], standalone_mode=False))
    except typer.TyperException as error:
        cause = error.format_message()
    except (InputError, OSError) as error:
        cause = str(error)
    except MemoryError:
        cause = "there is not enough memory for this network"
    print("netfray:", " ".join(cause.split()), file=sys.stderr)
    sys.exit(2)
