"""`netfray attack`."""

from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
from typer import Context, Option

from netfray.attacks.measures import MEASURES
from netfray.attacks.orders import ATTACKS
from netfray.attacks.runs import stable_runs
from netfray.cascades.catalogue import CASCADES, cascade_on
from netfray.cascades.mechanism import Settings
from netfray.cascades.simulation import DEFAULT_MEASURES, Simulation, simulate
from netfray.cli.attack_tables import curve_samples, explain_scores, score_table
from netfray.cli.cascade_flags import Capacity, CascadeName, Layer, Needs, Provider, Tolerance, cascade_keywords
from netfray.cli.console import print_json, showing_progress
from netfray.cli.flags import Json, Plot, Seed, Share, chosen_names, numbers_in, one_of
from netfray.cli.network_file import NetworkFile
from netfray.cli.outputs import draw, require_room_in
from netfray.compute import in_parallel
from netfray.errors import InputError, choose
from netfray.formats.orders import order_table, read_list, read_order
from netfray.formats.outputs import check_outputs
from netfray.formats.spreadsheets import write_csv
from netfray.networks.naming import Naming
from netfray.networks.network import Network
from netfray.progress import Progress

EXAMPLES = [
    "netfray attack bundled:power",
    "netfray attack grid.csv --by random --by degree --plot curves.png",
    "netfray attack roads.graphml --length length --by betweenness -o curve.csv --save-order order.csv",
    "netfray attack grid.csv --order order.csv --measure controllability",
    "netfray attack pollinators.csv --two-mode --cascade dependency --provider row --by random --by degree",
]
OWN_ORDER = "order"  # what the attack from --order is called


class Result(NamedTuple):
    network: str
    attack: str
    runs: int
    of_edges: bool
    simulation: Simulation


def command(
    context: Context,
    by: Annotated[
        list[str] | None,
        Option(metavar="ATTACK", help=f"{one_of(ATTACKS)}; by default degree. Repeat it to compare."),
    ] = None,
    measure: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help=f"{one_of(MEASURES)}; by default largest_component, and served if there is a supply. May be repeated.",
        ),
    ] = None,
    runs: Annotated[
        int | None,
        Option(metavar="K", help="Average this many runs; by default enough for a random attack, and else one."),
    ] = None,
    order: Annotated[
        Path | None,
        Option(metavar="FILE", help="Remove these, in order: a label on each line, or a CSV that netfray wrote."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="CSV", help="Write the curves, and a single run's order.")
    ] = None,
    plot: Plot = None,
    save_order: Annotated[Path | None, Option(metavar="CSV", help="Write a single run's order alone.")] = None,
    intact: Annotated[bool, Option("--intact", help="Rank the intact network; do not recalculate.")] = False,
    batch: Annotated[int, Option(metavar="K", help="Approximate: recalculate after every K removals.")] = 1,
    sources: Annotated[int | None, Option(metavar="K", help="Approximate: betweenness from K sources.")] = None,
    share: Share = 0.5,
    points: Annotated[
        str | None, Option(metavar="X,Y,...", help="Fractions at which to measure efficiency; every 5% by default.")
    ] = None,
    among: Annotated[
        str | None, Option(metavar="SIDE|FILE", help="Attack only one side of a two-mode network, or those in a list.")
    ] = None,
    cascade: CascadeName = None,
    tolerance: Tolerance = None,
    capacity: Capacity = None,
    provider: Provider = None,
    needs: Needs = None,
    layer: Layer = None,
    as_json: Json = False,
    seed: Seed = 0,
) -> None:
    source: NetworkFile = context.obj
    check_outputs(output, save_order, plot=plot, inputs=[*source.paths, order, among, layer])
    attacks = chosen_names("attack", by, ATTACKS)
    if order:
        attacks.append(OWN_ORDER)
    attacks = attacks or ["degree"]
    shown = chosen_names("measure", measure, MEASURES)
    fractions = None if points is None else numbers_in("--points", points, "0,0.1,0.5")

    networks = source.read_all()
    require_room_in(plot, len(networks))
    jobs = [(name, attack) for name in networks for attack in attacks]
    if save_order and (len(jobs) > 1 or runs not in (None, 1)):
        raise InputError("--save-order needs a single run of one attack on one network")
    keywords = cascade_keywords(
        source, cascade, layer, tolerance=tolerance, capacity=capacity, provider=provider, needs=needs
    )
    measures = shown
    if not shown:
        shown = _leading_measures(networks, cascade)
        measures = list(dict.fromkeys([*DEFAULT_MEASURES, *shown]))

    def run(name: str, attack: str) -> Result:
        net = networks[name]
        if order and attack == OWN_ORDER:
            removals, of_edges = read_order(order, net)
            count = 1
        else:
            removals, of_edges = None, ATTACKS[attack].of_edges
            count = 1
            if ATTACKS[attack].is_random and not save_order:
                count = _stable_runs(net, measures, keywords)
        count = count if runs is None else runs
        simulation = simulate(
            net,
            attack if removals is None else removals,
            measures,
            count,
            seed,
            recalculate=not intact,
            batch=1 if _is_meant_for_others("batch", attack, attacks) else batch,
            sources=None if _is_meant_for_others("sources", attack, attacks) else sources,
            edges=of_edges,
            points=fractions,
            share=share,
            among=_side_or_list(among, net, of_edges),
            **keywords,
        )
        return Result(name, attack, count, of_edges, simulation)

    def run_as_part(job: tuple[str, str]) -> Result:
        name, attack = job
        with progress.part(stage=f"{attack} attack"):
            return run(name, attack)

    with showing_progress("attacking"):
        progress = Progress(len(jobs))
        # The cores go to the networks if there are several, and else to the runs and sources of each attack.
        results = list(in_parallel(run_as_part, jobs) if len(networks) > 1 else map(run_as_part, jobs))

    if output:
        write_csv(_all_curves(results, networks), output)
    if save_order:
        write_csv(_order_of(results[0], networks), save_order)
    if plot:
        draw(plot, {(result.network, _title(result)): result.simulation.curves for result in results}, shown)
    if as_json:
        for name, attack, count, _, simulation in results:
            print_json({"network": name, "attack": attack, "runs": count, **simulation.summary})
    else:
        _print(results, shown, fractions, share, has_several_networks=len(networks) > 1)


def _leading_measures(networks: dict[str, Network], cascade: str | None) -> list[str]:
    if cascade is not None and choose("cascade", cascade, CASCADES).measure == "surviving":
        return ["surviving"]
    if all(net.roles.supply is not None for net in networks.values()):
        return ["served", "largest_component"]
    return ["largest_component"]


def _stable_runs(net: Network, measures: list[str], keywords: dict[str, Any]) -> int:
    settings = Settings(**{name: keywords[name] for name in Settings._fields})
    model = cascade_on(Naming(net), keywords["cascade"], settings)
    return stable_runs(net, measures, extra_work=0 if model is None else model.attack_work)


def _side_or_list(among: str | None, net: Network, of_edges: bool) -> str | np.ndarray | None:
    if among is None or not (Path(among).is_file() or Path(among).suffix):
        return among
    return read_list(Path(among), net, of_edges)


def _is_meant_for_others(approximation: str, attack: str, attacks: list[str]) -> bool:
    """An approximation applies to those of the attacks that have it, and is an error only if none does."""
    having_it = [name for name in attacks if name in ATTACKS and approximation in ATTACKS[name].approximations]
    return bool(having_it) and attack not in having_it


def _title(result: Result) -> str:
    return result.attack if result.runs == 1 else f"{result.attack}, {result.runs:,} runs"


def _order_of(result: Result, networks: dict[str, Network]) -> pd.DataFrame:
    return order_table(networks[result.network], result.simulation.order, result.of_edges)


def _all_curves(results: list[Result], networks: dict[str, Network]) -> pd.DataFrame:
    """The curves one below another, each under its network and attack if there are several."""
    has_several_attacks = len(results) > len(networks)
    tables = []
    for result in results:
        table = result.simulation.curves.copy()
        if has_several_attacks:
            table.insert(0, "attack", result.attack)
        if len(networks) > 1:
            table.insert(0, "network", result.network)
        if result.runs == 1:
            table = table.join(_order_of(result, networks).astype(object).add_prefix("next_"))
        tables.append(table)
    return pd.concat(tables)


def _print(
    results: list[Result], measures: list[str], points: list[float] | None, share: float, has_several_networks: bool
) -> None:
    names = [f"{result.network}  {result.attack}" if has_several_networks else result.attack for result in results]
    simulations = dict(zip(names, (result.simulation for result in results), strict=True))
    if not has_several_networks:
        for measure in measures:
            print(curve_samples(simulations, measure, points), end="\n\n")
    print(score_table(simulations, [result.runs for result in results]), end="\n\n")
    print(explain_scores(simulations, share))
    if not has_several_networks:
        for result in results:
            if result.runs > 1:
                print(f"{result.attack}: the mean of {result.runs:,} runs, ± their standard deviation.")
    elif counts := sorted({result.runs for result in results} - {1}):
        print(f"Figures with ± are means of {' or '.join(f'{runs:,}' for runs in counts)} runs.")
