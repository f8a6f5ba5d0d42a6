"""MATPOWER's case files: buses, generators and branches."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from netfray.errors import InputError
from netfray.formats.listing import Listing, as_labels
from netfray.formats.matlab_scripts import Unknown, script_variables
from netfray.formats.sources import Source
from netfray.networks.roles import Roles

# The columns of each table: the name in the headers of MATPOWER's files, and the constant that its code uses.
COLUMNS = {
    "bus": "bus_i:BUS_I type:BUS_TYPE Pd:PD Qd:QD Gs:GS Bs:BS area:BUS_AREA Vm:VM Va:VA baseKV:BASE_KV zone:ZONE "
    "Vmax:VMAX Vmin:VMIN",
    "gen": "bus:GEN_BUS Pg:PG Qg:QG Qmax:QMAX Qmin:QMIN Vg:VG mBase:MBASE status:GEN_STATUS Pmax:PMAX Pmin:PMIN",
    "branch": "fbus:F_BUS tbus:T_BUS r:BR_R x:BR_X b:BR_B rateA:RATE_A rateB:RATE_B rateC:RATE_C ratio:TAP "
    "angle:SHIFT status:BR_STATUS angmin:ANGMIN angmax:ANGMAX",
}
HEADERS = {table: [pair.split(":")[0] for pair in pairs.split()] for table, pairs in COLUMNS.items()}
COLUMN_NUMBERS = {
    pair.split(":")[1]: number for pairs in COLUMNS.values() for number, pair in enumerate(pairs.split(), 1)
}
LAST_NEEDED_COLUMN = {"bus": "Pd", "gen": "Pmax", "branch": "x"}
WHOLE_COLUMNS = ["bus_i", "type", "area", "zone", "bus", "fbus", "tbus", "status"]
# Types of buses. An isolated one is out of service.
GENERATOR_BUS, REFERENCE_BUS, ISOLATED_BUS = 2, 3, 4


def read_matpower(source: Source) -> Listing:
    return case_listing(script_variables(source.text, COLUMN_NUMBERS))


def case_listing(case: Mapping[str, Any]) -> Listing:
    """Build the grid that MATPOWER would solve from the fields of a case. The id of a branch is its row, from 1."""
    if "bus" not in case or "branch" not in case:
        raise InputError(
            "this MATLAB script is no MATPOWER case, since it lacks the table bus or branch; "
            "run it, and save its adjacency matrix as a .mat file"
        )
    buses, generators, branches = (_table(case, name) for name in ("bus", "gen", "branch"))
    if buses.bus_i.duplicated().any():
        raise InputError(f"bus {buses.bus_i[buses.bus_i.duplicated()].iloc[0]} is declared twice")
    is_live = (buses.type != ISOLATED_BUS).to_numpy()
    if isinstance(case.get("bus_name"), list) and len(case["bus_name"]) == len(buses):
        buses["name"] = case["bus_name"]
    buses = buses.assign(**_demand_and_supply(buses, generators, is_live))

    ends = np.column_stack([_bus_rows(buses, branches[end], "branch") for end in ("fbus", "tbus")])
    # A phase shift has a direction, which an undirected NetworkX graph would forget without the column fbus.
    has_shifters = "angle" in branches and branches.angle.any()
    branches = branches.drop(columns=["tbus"] if has_shifters else ["fbus", "tbus"])
    is_in_service = is_live[ends].all(axis=1) & (branches.get("status", 1) != 0)
    # A rating of 0 means that there is no limit.
    branches["limit"] = branches.rateA.where(branches.rateA != 0, np.inf) if "rateA" in branches else np.inf

    listing = Listing.of_nodes(as_labels(buses.pop("bus_i")), ends, attributes=buses)
    listing.directed, listing.why = False, "power flows both ways"
    listing.ids, listing.edge_attributes = as_labels(np.arange(len(branches)) + 1), branches
    listing.keep_edges(np.flatnonzero(is_in_service))
    listing.graph_attributes = _other_fields(case)
    listing.roles = Roles(demand="demand", supply="supply" if len(generators) else None, reactance="x", limit="limit")
    if not is_in_service.all():
        listing.remarks.append(f"branches out of service left out: {np.sum(~is_in_service):,}")
    if np.size(case.get("dcline", ())):
        listing.remarks.append("DC lines left out, as in MATPOWER's default")
    return listing


def _table(case: Mapping[str, Any], name: str) -> pd.DataFrame:
    """A table under MATPOWER's headers. Further columns, which hold the results of a solver, are numbered."""
    values, headers = case.get(name, np.empty((0, 0))), HEADERS[name]
    if isinstance(values, Unknown):
        raise InputError(
            f"line {values.line} sets the table {name} by more than numbers and plain arithmetic; "
            "load the case in MATPOWER, and write it out with savecase"
        )
    if not np.size(values):
        values = np.empty((0, len(headers)))
    values = np.atleast_2d(values)
    if values.dtype.kind not in "iuf" or values.ndim != 2 or values.shape[1] <= headers.index(LAST_NEEDED_COLUMN[name]):
        raise InputError(f"the table {name} needs its columns from {headers[0]} to {LAST_NEEDED_COLUMN[name]}")
    names = headers + [f"column_{number + 1}" for number in range(len(headers), values.shape[1])]
    table = pd.DataFrame(values, columns=names[: values.shape[1]], dtype=float)
    return table.astype({column: int for column in WHOLE_COLUMNS if column in table and (table[column] % 1 == 0).all()})


def _bus_rows(buses: pd.DataFrame, numbers: pd.Series, owner: str) -> np.ndarray:
    rows = pd.Index(buses.bus_i).get_indexer(numbers)
    if (rows < 0).any():
        row = (rows < 0).argmax()
        raise InputError(f"{owner} {row + 1} names bus {numbers[row]}, which is not declared")
    return rows


def _demand_and_supply(buses: pd.DataFrame, generators: pd.DataFrame, is_live: np.ndarray) -> dict[str, np.ndarray]:
    """Add up the generators in service at each bus. One that can only take power is a dispatchable load."""
    bus_rows = _bus_rows(buses, generators.bus, "generator")
    is_running = (generators.status > 0) & is_live[bus_rows]

    def total(power: pd.Series) -> np.ndarray:
        return np.bincount(bus_rows, power.where(is_running, 0), minlength=len(buses))

    least = generators.get("Pmin", generators.Pmax)
    loads = -least.where((least < 0) & (generators.Pmax <= 0), 0)
    columns = {"demand": np.where(is_live, buses.Pd, 0) + total(loads)}
    if len(generators):
        has_generator = np.bincount(bus_rows[is_running], minlength=len(buses)) > 0
        columns["supply"] = total(generators.Pmax.clip(lower=0))
        columns["Pg"] = total(generators.Pg)
        columns["slack"] = _is_slack(buses.type.to_numpy(), has_generator)
    if total(loads).any():
        columns["dispatchable"] = total(loads)
    return columns


def _is_slack(types: np.ndarray, has_generator: np.ndarray) -> np.ndarray:
    """As in MATPOWER: of the buses with a generator in service, those of type 3, or else the first of type 2."""
    is_slack = has_generator & (types == REFERENCE_BUS)
    if not is_slack.any():
        is_slack[np.flatnonzero(has_generator & (types == GENERATOR_BUS))[:1]] = True
    return is_slack


def _other_fields(case: Mapping[str, Any]) -> dict[str, Any]:
    """baseMVA, and the tables that describe no bus or branch, such as gen and gencost."""
    return {
        name: value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        for name, value in case.items()
        if name not in ("bus", "branch", "bus_name") and not isinstance(value, Unknown)
    }
