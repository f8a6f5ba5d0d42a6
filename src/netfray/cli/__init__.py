"""The command line. Each command is a module here, with a function `command` and its `EXAMPLES`."""

import gc
import logging
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from netfray import __version__
from netfray.cli import run
from netfray.errors import InputError, naming_flags

COMMANDS = {
    "report": "Write one page on how robust a network is, and what would help.",
    "info": "Describe a network: size, paths, spectra and driver nodes.",
    "attack": "Simulate attacks exactly, and say how robust the network is.",
    "fail": "What if these nodes or links fail, or each of them alone?",
    "keynodes": "Find the nodes whose loss breaks the network soonest.",
    "keyedges": "Find the links whose loss breaks the network soonest.",
    "harden": "Find the links to add or move, or what to fortify, so that it holds longest.",
    "predict": "Estimate an attack's curve in seconds at any size, with an interval.",
}
EXAMPLES = [
    "netfray report grid.graphml -o grid.html",
    "netfray info grid.graphml",
    "netfray attack bundled:power --by random --by betweenness --plot curves.png",
    "netfray fail water.inp --each edges",
    "netfray keynodes grid.graphml --budget 10",
    "netfray run --cores 8",
]
BAD_INPUT_STATUS = 2
# Importing and compiling make many lasting objects. At Python's 700, collecting takes about a tenth of their time.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would wait for a running kernel
    # This handler looks sys.stderr up for each message, which puts the message above a progress bar.
    logging.basicConfig(format="%(message)s", handlers=[logging.lastResort])  # type: ignore[list-item]
    arguments = sys.argv[1:] or ["--help"]
    try:
        with naming_flags():
            sys.exit(_application(chosen=arguments[0])(arguments, standalone_mode=False))
    except typer.TyperException as error:
        cause = error.format_message()
    except (InputError, OSError) as error:
        cause = str(error)
    except MemoryError:
        cause = "there is not enough memory for this network"
    print("netfray:", " ".join(cause.split()), file=sys.stderr)
    sys.exit(BAD_INPUT_STATUS)


def _application(chosen: str) -> typer.Typer:
    """Only the chosen command is imported. The others are merely listed, which keeps `netfray --help` quick."""
    app = typer.Typer(
        callback=_overall_flags,
        epilog=_epilog(EXAMPLES),
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name, purpose in COMMANDS.items():
        if name == chosen:
            from netfray.cli.network_file import ReadsNetwork

            module = import_module(f"netfray.cli.{name}")
            app.command(name, cls=ReadsNetwork, help=purpose, epilog=_epilog(module.EXAMPLES))(module.command)
        else:
            app.command(name, help=purpose)(lambda: None)
    passes_everything_on = {"allow_extra_args": True, "ignore_unknown_options": True}
    app.command("run", add_help_option=False, context_settings=passes_everything_on)(run.command)
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"netfray {__version__}")
        raise typer.Exit


def _overall_flags(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """How does a network fall apart?"""


def _epilog(examples: list[str]) -> str:
    return "\n  ".join(["\b\nExamples:", *examples])  # \b keeps the lines from being rewrapped
