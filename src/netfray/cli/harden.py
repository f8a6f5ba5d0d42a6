"""`netfray harden`."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from typer import Context, Option

from netfray.cli.console import showing_progress
from netfray.cli.flags import Json, Plot, Seed, links_named, one_of, spelled
from netfray.cli.harden_tables import print_changes, print_plan_as_json, print_scores
from netfray.cli.network_file import NetworkFile
from netfray.errors import InputError
from netfray.formats.orders import read_list
from netfray.formats.outputs import check_outputs
from netfray.formats.spreadsheets import write_csv
from netfray.formats.writing import WRITERS, write
from netfray.hardening.plan import Plan, harden
from netfray.hardening.threat import OBJECTIVES
from netfray.networks.network import Network

EXAMPLES = [
    "netfray harden bundled:power --add 20 -o links.csv --plot gain.png",
    "netfray harden water.inp --budget 5000 --max-length 800 --against edge_search --save hardened.graphml",
    "netfray harden lines.csv --add 10 --candidates offers.csv",
    "netfray harden bundled:dolphins --rewire all --against degree",
    "netfray harden bundled:lesmis --fortify 5",
]


def command(
    context: Context,
    add: Annotated[int | None, Option(metavar="K", help="Add K links.")] = None,
    rewire: Annotated[
        str | None, Option(metavar="K|all", help="Make K swaps that keep every degree, or as many as help.")
    ] = None,
    fortify: Annotated[
        int | None, Option(metavar="K", help="Make K nodes invulnerable, or K links if the attack removes links.")
    ] = None,
    objective: Annotated[
        str | None,
        Option(metavar="NAME", help=f"{one_of(OBJECTIVES)}. By default largest_component, or served with a supply."),
    ] = None,
    against: Annotated[
        str,
        Option(metavar="ATTACK", help="search or edge_search for the worst case, or an attack of `netfray attack`."),
    ] = "search",
    candidates: Annotated[
        Path | None, Option(metavar="FILE", help="A table of the links that may be added, perhaps with costs.")
    ] = None,
    max_length: Annotated[
        float | None, Option(metavar="X", help="Of a new link, by --position. For degrees, it is in kilometres.")
    ] = None,
    budget: Annotated[
        float | None, Option(metavar="X", help="The total cost of the new links or, without costs, their length.")
    ] = None,
    pin: Annotated[
        list[str] | None,
        Option(metavar="ID", help="A link that must not move: its id, its ends A,B, or A,B,ID. May be repeated."),
    ] = None,
    pinned: Annotated[Path | None, Option(metavar="FILE", help="A list of links that must not move.")] = None,
    effort: Annotated[float, Option(metavar="X", help="The time is about proportional to it.")] = 1,
    output: Annotated[Path | None, Option("--output", "-o", metavar="CSV", help="Write all the changes.")] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help=f"Write the new network, as {one_of(WRITERS)}.")] = None,
    plot: Plot = None,
    as_json: Json = False,
    seed: Seed = 0,
) -> None:
    source: NetworkFile = context.obj
    check_outputs(output, *_files_saved(save), plot=plot, inputs=[*source.paths, candidates, pinned])
    swaps = _swaps_asked(rewire)
    name, net = source.read_one()
    with showing_progress("hardening"):
        plan = harden(
            net,
            add=add,
            rewire=swaps,
            fortify=fortify,
            objective=objective and spelled(objective),
            against=spelled(against),
            candidates=candidates,
            max_length=max_length,
            budget=budget,
            pinned=_pinned_links(net, pin, pinned),
            effort=effort,
            seed=seed,
        )

    if output:
        write_csv(plan.changes, output)
    if as_json:
        print_plan_as_json(name, plan)
    else:
        asked = [count for count in (add, swaps, fortify) if isinstance(count, int)]
        print_changes(plan, asked[0] if asked else None)
        print_scores(plan)
    if plot:
        _draw(plot, plan, name, _change_name(plan, rewire, fortify), _price_column(plan, budget))
    if save:
        write(plan.network, save)


def _files_saved(save: Path | None) -> list[Path]:
    if save is None:
        return []
    if save.suffix.lower() not in WRITERS:
        raise InputError(f"the name for --save must end in {one_of(WRITERS)}")
    if save.suffix.lower() == ".csv":
        return [save, save.with_suffix(".nodes.csv"), save.with_suffix(".netfray.json")]
    return [save]


def _swaps_asked(rewire: str | None) -> int | Literal["all"] | None:
    if rewire is None:
        return None
    if spelled(rewire) == "all":
        return "all"
    try:
        return int(rewire)
    except ValueError:
        raise InputError(f"--rewire takes a number of swaps or all, not {rewire!r}") from None


def _pinned_links(net: Network, names: list[str] | None, path: Path | None) -> np.ndarray | None:
    if not names and path is None:
        return None
    links = links_named(net, names or [])
    return links if path is None else np.append(links, read_list(path, net, of_links=True))


def _change_name(plan: Plan, rewire: str | None, fortify: int | None) -> str:
    if fortify is not None:
        return "nodes fortified" if "label" in plan.changes else "links fortified"
    return "links added" if rewire is None else "swaps made"


def _price_column(plan: Plan, budget: float | None) -> str | None:
    if "cost" in plan.changes:
        return "cost"
    return None if budget is None else "length"


def _draw(path: Path, plan: Plan, name: str, change_name: str, price: str | None) -> None:
    from netfray.reports.hardening_figure import hardening_figure  # matplotlib takes 0.3 s to import
    from netfray.reports.plots import save_figure

    save_figure(hardening_figure(plan, name, change_name, price), path)
