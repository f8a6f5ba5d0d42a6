"""`netfray info`."""

import math
from typing import Any

import pandas as pd
from typer import Context

from netfray.cli.console import print_json, showing_progress
from netfray.cli.flags import Json, Seed
from netfray.cli.network_file import NetworkFile
from netfray.compute import in_parts
from netfray.reports.overview import info

EXAMPLES = [
    "netfray info bundled:lesmis",
    "netfray info flights.csv --columns origin,destination --directed --json",
]
CAPTIONS = {
    "driver_nodes_exact": "driver nodes, exact",
    "log_spanning_trees": "spanning trees, ln",
    "self_loops": "self-loops",
    "duplicate_edges": "repeated edges",
}
CAPTION_WIDTH = 24
# The figures in a collection's table, which has a row per network.
IN_A_LIST = ["network", "nodes", "edges", "directed", "components", "clustering", "path_length", "driver_nodes"]


def command(context: Context, as_json: Json = False, seed: Seed = 0) -> None:
    source: NetworkFile = context.obj
    networks = source.read_all()
    with showing_progress("measuring"):
        figures = in_parts(lambda net: info(net, seed), list(networks.values()))
        records = [{"network": name} | of_network for name, of_network in zip(networks, figures, strict=True)]
    if as_json:
        for record in records:
            print_json(record)
    elif len(records) == 1:
        _print_one(records[0])
    else:
        print(pd.DataFrame(records)[IN_A_LIST].to_string(index=False, float_format="%.4g"))


def _print_one(figures: dict[str, Any]) -> None:
    sampled = figures.pop("sampled")
    del figures["left_out"], figures["network"]
    for name, value in figures.items():
        caption = CAPTIONS.get(name, name.replace("_", " "))
        note = f" (sampled from {sampled[name]:,} sources)" if name in sampled else ""
        print(f"{caption:<{CAPTION_WIDTH}}{_shown(value)}{note}")


def _shown(value: float | None) -> str:
    if value is None:
        return "left out: too costly at this size"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return "undefined" if math.isnan(value) else f"{value:.6g}"
