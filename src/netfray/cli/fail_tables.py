"""What `netfray fail` prints."""

import numpy as np
import pandas as pd

from netfray.attacks.measures import MEASURES
from netfray.cascades.catalogue import CASCADES
from netfray.cascades.contingencies import RANKED_BY
from netfray.cascades.failure import Outcome
from netfray.errors import counted

SHOWN_ROWS = 15
NAMES_PER_ROUND = 6


def print_outcome(outcome: Outcome, cascade: str | None) -> None:
    removed_links = (outcome.edges.state == "removed").sum()
    print(f"Removed: {counted(removed_links, 'link')}, and {_described(nodes_in('removed', outcome))}.\n")
    if cascade:
        _print_rounds(outcome)
    measures = pd.DataFrame({"intact": outcome.intact, "afterwards": outcome.summary}).T
    print(_formatted(measures).T.to_string(), end="\n\n")
    if cascade and CASCADES[cascade].measure == "surviving":
        print(f"Failed in turn: {_described(nodes_in('failed', outcome))}.")
        return
    cut_off = nodes_in("cut_off", outcome)
    if "demand" not in outcome.nodes:
        _print_nodes("Cut off from the main part", cut_off)
        return
    _print_nodes("Cut off from every source", cut_off)
    if outcome.summary.get("served", 0) < outcome.intact.get("served", 1):
        short = nodes_in("working", outcome).query("0 < served < 1 and demand > 0")
        if len(short):
            _print_nodes("Left with too little supply", short)


def nodes_in(state: str, outcome: Outcome) -> pd.DataFrame:
    return outcome.nodes[outcome.nodes.state == state]


def failures_by_round(outcome: Outcome) -> dict[int, tuple[pd.DataFrame, pd.DataFrame]]:
    """The nodes and the links that fail in each round, without the links that merely go with a node."""
    nodes, links = (table[table.state == "failed"] for table in (outcome.nodes, outcome.edges))
    round_of = dict(zip(nodes.label, nodes["round"].astype(float), strict=True))
    rounds = links["round"].astype(float)
    links = links[(links.source.map(round_of) != rounds) & (links.target.map(round_of) != rounds)]
    node_groups, link_groups = dict(list(nodes.groupby("round"))), dict(list(links.groupby("round")))
    return {
        number: (node_groups.get(number, nodes[:0]), link_groups.get(number, links[:0]))
        for number in outcome.rounds.index[1:]
    }


def _print_rounds(outcome: Outcome) -> None:
    rounds = failures_by_round(outcome)
    if not rounds:
        print("Nothing else fails.\n")
        return
    leading = outcome.summary.index[0]
    for number, (nodes, links) in list(rounds.items())[:SHOWN_ROWS]:
        parts = [_listed("node", nodes.label.astype(str)), _listed("link", _link_names(links))]
        left = f"; {leading} {outcome.rounds[leading][number]:.4g}" if leading in outcome.rounds else ""
        print(f"Round {number}: {' and '.join(filter(None, parts))}{left}")
    if len(rounds) > SHOWN_ROWS:
        print(f"... of {len(rounds):,} rounds; -o and --save-edges write them all.")
    print()


def _link_names(links: pd.DataFrame) -> pd.Series:
    ends = links.source.astype(str) + "-" + links.target.astype(str)
    if "id" in links and links.id.is_unique and links.id.notna().all():
        return links.id.astype(str) + " [" + ends + "]"
    return ends


def _listed(noun: str, names: pd.Series) -> str:
    if names.empty:
        return ""
    more = ["..."] if len(names) > NAMES_PER_ROUND else []
    return f"{counted(len(names), noun)} ({', '.join([*names[:NAMES_PER_ROUND], *more])})"


def _print_nodes(title: str, nodes: pd.DataFrame) -> None:
    """With a demand, the largest customers come first."""
    print(f"{title}: {_described(nodes)}.")
    if "demand" in nodes and len(nodes):
        shown = nodes.nlargest(SHOWN_ROWS, "demand")[["label", "demand", "served"]]
        print(shown.to_string(index=False, formatters={"served": "{:.0%}".format}))
    else:
        for label in nodes.label[:SHOWN_ROWS]:
            print(f"  {label}")
    if len(nodes) > SHOWN_ROWS:
        print(f"... and {len(nodes) - SHOWN_ROWS:,} more; -o writes them all.")


def print_contingencies(table: pd.DataFrame, each: str) -> None:
    intact = table.attrs["intact"]
    counts = table.filter(["failed_nodes", "failed_links"])
    if len(table):
        worst = table[:SHOWN_ROWS].drop(columns=counts.columns[~counts.any()])
        if "largest_component" in worst:  # after one loss, connectivity says the same
            worst = worst.drop(columns="connectivity", errors="ignore")
        print(_formatted(worst).set_axis(range(1, len(worst) + 1)).to_string())
    if len(table) > SHOWN_ROWS:
        print(f"... of {len(table):,}; -o writes them all.")
    print("\nIntact:", ", ".join(f"{name} {value:.4g}" for name, value in intact.items()) + ".")
    leading = next(name for name in RANKED_BY if name in intact)
    if len(counts.columns):
        print(f"{counts.any(axis=1).sum():,} of the {len(table):,} single losses set off a cascade.")
    elif each == "edges" or leading == "served":
        changed = (table[leading] != intact[leading]).sum()
        print(f"{changed:,} of the {len(table):,} single losses change {leading}.")


def print_sweep(sweep: pd.DataFrame) -> None:
    measure, contained_at = sweep.columns[1], sweep.attrs["contained_at"]
    print(sweep.to_string(index=False, float_format="%.4f", formatters={"tolerance": "{:g}".format}), end="\n\n")
    print(f"{measure}: what the worst single failure, which is named last, leaves after its cascade.")
    print("spreading: how many single failures set off a cascade.")
    print(f"Without any cascade, the worst would leave {sweep.attrs['without_cascade']:.4f}.", end=" ")
    if np.isnan(contained_at):
        print(f"Even at a tolerance of {sweep.tolerance.max():g} a cascade leaves less.")
    else:
        print(f"From a tolerance of {contained_at:g} on, no cascade leaves less.")


def _formatted(table: pd.DataFrame) -> pd.DataFrame:
    """Each measure as text: a whole number of components, and else four decimals."""
    patterns = {name: "{:,.0f}" if name == "components" else "{:.4f}" for name in MEASURES if name in table}
    return table.assign(**{name: table[name].map(pattern.format) for name, pattern in patterns.items()})


def _described(nodes: pd.DataFrame) -> str:
    if "demand" in nodes and len(nodes):
        return f"{counted(len(nodes), 'node')} with a demand of {nodes.demand.sum():,.6g}"
    return counted(len(nodes), "node")
