"""Flags that several commands have."""

import csv
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from netfray.errors import InputError, choose
from netfray.networks.lookup import find_links
from netfray.networks.network import Network

Seed = Annotated[int, Option(metavar="N", help="Decides random orders, ties and samples.")]
Share = Annotated[float, Option(metavar="X", help="Report when the largest component falls under it.")]
Json = Annotated[bool, Option("--json", help="Print JSON, one object on each line.")]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Draw the curves, as .png, .svg or .pdf.")]


def one_of(choices: Mapping[str, object]) -> str:
    """The choices as a help text lists them."""
    *others, last = choices
    return f"{', '.join(others)} or {last}"


def spelled(name: str) -> str:
    """A choice as its dictionary has it, whatever the letter case."""
    return name.strip().lower().replace("-", "_")


def chosen_names(kind: str, given: list[str] | None, choices: Mapping[str, object]) -> list[str]:
    """The distinct names in a flag that is repeated or has commas, whatever their letter case."""
    names = [spelled(name) for entry in given or [] for name in entry.split(",")]
    for name in names:
        choose(kind, name, choices)
    return list(dict.fromkeys(names))


def numbers_in(flag: str, text: str, example: str) -> list[float]:
    try:
        return [float(number) for number in text.split(",")]
    except ValueError:
        raise InputError(f"{flag} takes numbers such as {example}, not {text!r}") from None


def links_named(net: Network, texts: list[str]) -> np.ndarray:
    """The rows of `net.links` for texts that are each an id, `A,B` for all links of a pair, or `A,B,ID`."""
    ids = set() if net.records.ids is None or not texts else set(map(str, net.records.ids))
    names: list[Hashable] = []
    for text in map(str.strip, texts):
        if text in ids or "," not in text:
            names.append(text)
        else:
            [cells] = csv.reader([text], skipinitialspace=True)
            names.append(tuple(cell.strip() for cell in cells))
    return find_links(net, names)
