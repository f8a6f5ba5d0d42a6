"""The argument and the flags that every command has: which network, and how to read it."""

import shlex
import sys
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand

from netfray.cli.console import showing_progress
from netfray.errors import InputError, as_flag
from netfray.formats.catalogue import FORMATS
from netfray.formats.reading import read_collection
from netfray.formats.sources import pick_part
from netfray.networks.network import Network


def _column(role: str) -> Any:
    return Option(metavar="COLUMN", help=role)


@dataclass(frozen=True)
class NetworkFile:
    file: Annotated[
        str, Argument(metavar="FILE", help="A network file, a collection, or bundled:NAME for one of graph-tool's.")
    ]
    node_table: Annotated[Path | None, Option(metavar="FILE", help="A table with a row for each node.")] = None
    length: Annotated[str | None, _column("Of the links: distances add up along it.")] = None
    strength: Annotated[str | None, _column("Of the links: more is closer.")] = None
    demand: Annotated[str | None, _column("Of the nodes: what each needs.")] = None
    supply: Annotated[str | None, _column("Of the nodes: the most that each can give.")] = None
    reactance: Annotated[str | None, _column("Of the lines of a power grid.")] = None
    limit: Annotated[str | None, _column("Of the lines: the most that each can carry.")] = None
    position: Annotated[str | None, Option(metavar="X,Y", help="Two columns of the nodes, such as lon,lat.")] = None
    directed: Annotated[
        bool | None, Option("--directed/--undirected", help="By default as the file says, else undirected.")
    ] = None
    largest_component: Annotated[bool, Option("--largest-component", help="Keep only the largest weak component.")] = (
        False
    )
    two_mode: Annotated[bool, Option("--two-mode", help="Rows and columns are different kinds of node.")] = False
    threshold: Annotated[float | None, Option(metavar="X", help="Matrix entries of X or more are links.")] = None
    density: Annotated[float | None, Option(metavar="X", help="The strongest share X of the pairs are links.")] = None
    format: Annotated[str | None, Option("--format", metavar="NAME", help=f"One of {', '.join(FORMATS)}.")] = None
    header: Annotated[bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")] = (
        None
    )
    columns: Annotated[
        str | None, Option(metavar="A,B", help="The two columns of an edge, by name or number from 1.")
    ] = None
    delimiter: Annotated[
        str | None, Option(metavar="CHAR", help="What separates cells: a character, tab or space.")
    ] = None
    comments: Annotated[bool | None, Option("--comments/--no-comments", help="Whether # and % begin comments.")] = None
    encoding: Annotated[str, Option(metavar="NAME", help="Of a text file without a byte-order mark.")] = "utf-8"
    part: Annotated[str | None, Option(metavar="NAME", help="One sheet, variable or network of the file.")] = None

    @property
    def paths(self) -> list[str | Path | None]:
        return [self.file, self.node_table]

    def read_all(self) -> dict[str, Network]:
        """The networks of a collection, or the only one of a file, by name."""
        with showing_progress("reading"):
            networks = self._read()
        if not self.largest_component:
            return networks
        kept = {name: net.largest_component() for name, net in networks.items()}
        before, after = (sum(net.num_nodes for net in group.values()) for group in (networks, kept))
        print(f"Kept the largest component: {after:,} of {before:,} nodes.", file=sys.stderr)
        return kept

    def _read(self) -> dict[str, Network]:
        return dict(
            read_collection(
                self.file,
                self.directed,
                format=self.format,
                header=self.header,
                columns=_two_names("--columns", self.columns),
                delimiter=self.delimiter,
                comments=self.comments,
                encoding=self.encoding,
                part=self.part,
                node_table=self.node_table,
                two_mode=self.two_mode,
                threshold=self.threshold,
                density=self.density,
                length=self.length,
                strength=self.strength,
                demand=self.demand,
                supply=self.supply,
                reactance=self.reactance,
                limit=self.limit,
                position=_two_names("--position", self.position),
            )
        )

    def read_one(self) -> tuple[str, Network]:
        return pick_part("networks", self.read_all(), None)

    def as_typed(self) -> str:
        """The file and the flags that decide how it is read, to put in another command."""
        words = [shlex.quote(self.file)]
        for flag in fields(self)[1:]:
            value = getattr(self, flag.name)
            if value != flag.default:
                words.append(as_flag(flag.name, value))
        return " ".join(words)


class ReadsNetwork(TyperCommand):
    """A command with the flags of `NetworkFile` after its own. It finds their values in `context.obj`."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        reading = typer.Typer(add_completion=False, rich_markup_mode=None)
        reading.command()(NetworkFile)
        self.reading = typer.main.get_command(reading)
        self.params += self.reading.params

    def invoke(self, ctx: Any) -> Any:
        values = {flag.name: ctx.params.pop(flag.name) for flag in fields(NetworkFile)}
        ctx.obj = ctx.invoke(self.reading.callback, **values)
        return super().invoke(ctx)


def _two_names(flag: str, text: str | None) -> tuple[str, str] | None:
    if text is None:
        return None
    if text.count(",") != 1:
        raise InputError(f"{flag} takes two columns with a comma between them, not {text!r}")
    first, second = text.split(",")
    return first, second
