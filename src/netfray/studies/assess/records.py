"""What the study keeps of one network at one density: a few rows for each of its tables."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from netfray.networks.network import Network
from netfray.networks.sides import sides_of
from netfray.progress import Progress
from netfray.reports.assessment.curves import attack_results, measure_of
from netfray.reports.assessment.null_comparison import compare_with_null
from netfray.reports.assessment.results import AttackResult
from netfray.reports.assessment.weak_points import key_links, key_nodes, single_failures
from netfray.reports.assessment.work import (
    BETWEENNESS_SHARE,
    KEY_LINKS_SHARE,
    KEY_NODES_SHARE,
    NULL_SHARE,
    SEARCH_SHARE,
)
from netfray.studies.common.digests import files_digest

PARTS = {
    "key_nodes": "the few nodes whose joint loss leaves the least",
    "key_links": "the few links whose joint loss leaves the least",
    "null_model": "the comparison with random networks of the same degrees",
}
CURVE_STEPS = 100  # a curve is kept at each whole percent of the nodes, so that networks of any size can be averaged
WORST_FAILURES = 10

type Columns = dict[str, list[Any]]  # a table, in a form that JSON can hold

# How the time is shared.
ATTACKS_SHARE = BETWEENNESS_SHARE + SEARCH_SHARE
PART_SHARES = {"key_nodes": KEY_NODES_SHARE, "key_links": KEY_LINKS_SHARE, "null_model": NULL_SHARE}


def tables_of(
    net: Network, attacks: Collection[str], parts: Collection[str], effort: float, seed: int
) -> dict[str, Columns]:
    """Assess one network, and give its rows by the name of their table."""
    progress = Progress(ATTACKS_SHARE + sum(PART_SHARES.get(part, 0) for part in parts))
    with progress.part(ATTACKS_SHARE, "attacks"):
        results = attack_results(net, seed, attacks, effort)
    tables = {
        "networks": _description(net),
        "scores": pd.DataFrame(_score_row(attack, result) for attack, result in results.items()),
        "curves": pd.concat(_curve_rows(attack, result) for attack, result in results.items()),
        "node_failures": _ranked(single_failures(net, of_links=False)[:WORST_FAILURES]),
        "link_failures": _ranked(single_failures(net, of_links=True)[:WORST_FAILURES]),
    }
    if "key_nodes" in parts:
        with progress.part(KEY_NODES_SHARE, "key nodes"):
            tables["key_nodes"] = _ranked(key_nodes(net, [result.order for result in results.values()], seed, effort))
    if "key_links" in parts:
        with progress.part(KEY_LINKS_SHARE, "key links"):
            tables["key_links"] = _ranked(key_links(net, seed, effort))
    with progress.part(progress.left, "random networks"):
        null = compare_with_null(net, seed) if "null_model" in parts else None
    if null is not None:
        table = null.table.assign(random_networks=len(null.null_scores))
        tables["null_model"] = table.reset_index(names="attack")
    return {name: table.to_dict("list") for name, table in tables.items()}


def _description(net: Network) -> pd.DataFrame:
    sizes = np.diff(net.components()[1])
    row = {
        "measure": measure_of(net),
        "nodes": net.num_nodes,
        "edges": net.num_edges,
        "possible_edges": _possible_edges(net),
        "directed": net.directed,
        "components": len(sizes),
        "largest_component": sizes.max() / net.num_nodes,
        "labels_digest": files_digest([], salt=repr(sorted(map(str, net.labels)))),
    }
    return pd.DataFrame([row])


def _possible_edges(net: Network) -> int:
    sides = sides_of(net)
    pairs = net.num_nodes * (net.num_nodes - 1) // 2 if sides is None else int(np.bincount(sides).prod())
    return 2 * pairs if net.directed else pairs


def _score_row(attack: str, result: AttackResult) -> dict[str, Any]:
    return {
        "attack": attack,
        "score": result.score,
        "score_std": result.score_std,
        "runs": result.runs,
        "is_estimate": not result.is_exact,
    }


def _curve_rows(attack: str, result: AttackResult) -> pd.DataFrame:
    fractions = np.arange(CURVE_STEPS + 1) / CURVE_STEPS
    left = np.interp(fractions, np.linspace(0, 1, len(result.curve)), result.curve)
    return pd.DataFrame({"attack": attack, "fraction": fractions, "left": left})


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    """Number the rows from 1, and name the nodes and links by texts alone."""
    table = table.drop(columns=["node", "edge"], errors="ignore")
    table = table.astype({column: str for column in ("label", "id", "source", "target") if column in table})
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    return table
