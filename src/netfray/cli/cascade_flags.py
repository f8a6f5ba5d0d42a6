"""The flags that choose a cascade, which `fail`, `attack`, `keynodes`, `keyedges` and `report` share."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from netfray.cascades.catalogue import CASCADES
from netfray.cli.flags import one_of
from netfray.cli.network_file import NetworkFile
from netfray.networks.network import Network

FLAGS_OF_FORM = ("format", "header", "columns", "delimiter", "comments", "encoding", "threshold", "density")

CascadeName = Annotated[
    str | None, Option("--cascade", metavar="MODEL", parser=str.lower, help=f"What fails in turn: {one_of(CASCADES)}.")
]
Tolerance = Annotated[
    float | None, Option(metavar="X", help="For loads and power: a capacity is 1 + X times the intact load.")
]
Capacity = Annotated[str | None, Option(metavar="COLUMN", help="For loads: the capacities, in place of a tolerance.")]
Provider = Annotated[
    str | None, Option(metavar="source|target|SIDE", help="For dependency: which end of a link provides for the other.")
]
Needs = Annotated[
    str | None,
    Option(metavar="any|all|X", help="For dependency: how many of its providers a node needs, or what share."),
]
Layer = Annotated[str | None, Option(metavar="FILE", help="For coupled: the other layer, matched by label.")]


def cascade_keywords(source: NetworkFile, cascade: str | None, layer: str | None, **settings: object) -> dict[str, Any]:
    """The flags as the library's keywords."""
    return {"cascade": cascade, "layer": read_layer(source, layer), **settings}


def read_layer(source: NetworkFile, layer: str | None) -> Network | None:
    """Only its links count. If its name ends like the first file's, the flags that describe that one's form apply."""
    if layer is None:
        return None
    other = NetworkFile(layer)
    if Path(layer).suffixes[-1:] == Path(source.file).suffixes[-1:]:
        other = replace(other, **{flag: getattr(source, flag) for flag in FLAGS_OF_FORM})
    return other.read_one()[1]
