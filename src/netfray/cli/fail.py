"""`netfray fail`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from typer import Context, Option

from netfray.attacks.measures import COSTLY_MEASURES, MEASURES
from netfray.cascades.contingencies import KINDS, contingencies
from netfray.cascades.failure import Outcome, fail
from netfray.cascades.sweep import TOLERANCES, tolerance_sweep
from netfray.cli.cascade_flags import Capacity, CascadeName, Layer, Needs, Provider, cascade_keywords
from netfray.cli.console import print_json, showing_progress
from netfray.cli.fail_tables import failures_by_round, nodes_in, print_contingencies, print_outcome, print_sweep
from netfray.cli.flags import Json, chosen_names, links_named, numbers_in, one_of
from netfray.cli.network_file import NetworkFile
from netfray.cli.outputs import draw_sweep
from netfray.errors import InputError
from netfray.formats.orders import read_order
from netfray.formats.outputs import check_outputs
from netfray.formats.spreadsheets import write_csv
from netfray.networks.lookup import find_labels
from netfray.networks.network import Network

EXAMPLES = [
    "netfray fail bundled:lesmis --node Valjean --edge Myriel,Napoleon",
    "netfray fail lines.csv --node-table buses.csv --demand mw --supply capacity --edge L7 -o states.csv",
    "netfray fail streets.graphml --within=-122.23,37.82,0.3",
    "netfray fail water.inp --each edges -o table.csv",
    "netfray fail case118.m --edge 8,5 --cascade power --save-edges lines.csv",
    "netfray fail bundled:lesmis --each nodes --cascade load --sweep --plot sweep.png",
]


def command(
    context: Context,
    node: Annotated[list[str] | None, Option(metavar="LABEL", help="A node that fails. May be repeated.")] = None,
    edge: Annotated[
        list[str] | None,
        Option(metavar="ID", help="A link that fails: its id, its ends A,B, or A,B,ID. May be repeated."),
    ] = None,
    listed: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="A list of nodes or links that fail."),
    ] = None,
    within: Annotated[
        str | None,
        Option(metavar="X,Y,RADIUS", help="The nodes in this circle fail. For degrees, the radius is in kilometres."),
    ] = None,
    each: Annotated[
        str | None, Option(metavar="|".join(KINDS), help="Let each fail alone, and list the worst first.")
    ] = None,
    measure: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"{one_of(MEASURES)}; by default all that are quick. May be repeated."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="CSV", help="Write each node's state, or the table of --each.")
    ] = None,
    save_edges: Annotated[Path | None, Option(metavar="CSV", help="Write each link's state.")] = None,
    cascade: CascadeName = None,
    tolerance: Annotated[
        str | None,
        Option(
            metavar="X[,Y,...]",
            help="For loads and power: a capacity is 1 + X times the intact load. Several make a sweep.",
        ),
    ] = None,
    capacity: Capacity = None,
    provider: Provider = None,
    needs: Needs = None,
    layer: Layer = None,
    sweep: Annotated[bool, Option("--sweep", help="With --each: which tolerance contains the worst failure?")] = False,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the sweep, as .png, .svg or .pdf.")] = None,
    as_json: Json = False,
) -> None:
    source: NetworkFile = context.obj
    check_outputs(output, save_edges, plot=plot, inputs=[*source.paths, listed, layer])
    if bool(each) == bool(node or edge or listed or within):
        raise InputError("say what fails with --node, --edge, --from or --within, or else use --each nodes|edges")
    measures = chosen_names("measure", measure, MEASURES) or None
    circle = None if within is None else tuple(numbers_in("--within", within, "7.1,50.7,25"))
    tolerances = [] if tolerance is None else numbers_in("--tolerance", tolerance, "0.2")
    sweep = sweep or len(tolerances) > 1
    if sweep and not (each and cascade):
        raise InputError("a sweep over several tolerances needs --each and --cascade; write a decimal point as in 0.2")
    if sweep and (capacity or provider or needs or layer or len(measures or []) > 1):
        raise InputError("a sweep takes one --measure, and no setting of the cascade but --tolerance")
    if plot and not sweep:
        raise InputError("--plot draws a --sweep; netfray report draws a cascade on a map")
    if save_edges and each:
        raise InputError("--save-edges goes with one failure; -o writes the table of --each")
    name, net = source.read_one()
    keywords = cascade_keywords(
        source,
        cascade,
        layer,
        tolerance=min(tolerances, default=None),
        capacity=capacity,
        provider=provider,
        needs=needs,
    )

    if each and cascade and sweep:
        with showing_progress("trying each loss"):
            table = tolerance_sweep(
                net, each.lower(), tolerances or TOLERANCES, cascade=cascade, measure=measures[0] if measures else None
            )
        if plot:
            draw_sweep(plot, name, table)
        _show_table(table, output, as_json, print_sweep)
    elif each:
        with showing_progress("trying each loss"):
            table = contingencies(net, each.lower(), measures, **keywords)
        _show_table(table, output, as_json, partial(print_contingencies, each=each.lower()))
        if not as_json:
            _note_left_out(table.attrs["intact"], measures)
    else:
        nodes, links = _what_fails(net, node or [], edge or [], listed)
        with showing_progress("following the failure"):
            outcome = fail(net, nodes, links, within=circle, measures=measures, **keywords)  # type: ignore[arg-type]
        if output:
            write_csv(outcome.nodes, output)
        if save_edges:
            write_csv(outcome.edges, save_edges)
        if as_json:
            print_json({"network": name, **_as_record(outcome, has_cascade=cascade is not None)})
        else:
            print_outcome(outcome, cascade)
            _note_left_out(outcome.summary.to_dict(), measures)


def _what_fails(
    net: Network, labels: list[str], edges: list[str], listed: Path | None
) -> tuple[np.ndarray, np.ndarray]:
    nodes, links = find_labels(net, [label.strip() for label in labels]), links_named(net, edges)
    if listed is None:
        return nodes, links
    items, of_edges = read_order(listed, net)
    return (nodes, np.append(links, items)) if of_edges else (np.append(nodes, items), links)


def _show_table(
    table: pd.DataFrame, output: Path | None, as_json: bool, print_table: Callable[[pd.DataFrame], None]
) -> None:
    if output:
        write_csv(table, output)
    if as_json:
        for row in table.to_dict("records"):
            print_json(row)
    else:
        print_table(table)


def _as_record(outcome: Outcome, has_cascade: bool) -> dict[str, object]:
    record = {**outcome.summary, **{state: nodes_in(state, outcome).label.tolist() for state in ("removed", "cut_off")}}
    if has_cascade:
        record["rounds"] = [
            {"nodes": nodes.label.tolist(), "edges": links.filter(["id", "source", "target"]).to_dict("records")}
            for nodes, links in failures_by_round(outcome).values()
        ]
    return record


def _note_left_out(measured: dict[str, float], asked: list[str] | None) -> None:
    if asked is None and COSTLY_MEASURES[0] not in measured:
        left_out = " and ".join(COSTLY_MEASURES) if "pairs" in measured else "all other measures"
        print(f"Left out as slow at this size: {left_out}; --measure asks for them.")
