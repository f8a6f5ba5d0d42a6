"""All the ways in which a package's dependencies can be met.

A clause is one relation, such as `cron | mta`. The arcs of an index show only the first provider of each, so the
clauses are read again from the nodes' fields. Those outlast edits, and `write`.
"""

import operator
import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from netfray.formats.debian import DEPENDENCY_FIELDS, Alternative, Stanza, dependencies_of, provided_by
from netfray.networks.network import Network

# A lone < or > is an old spelling of <= or >=.
COMPARISONS = {
    "<<": operator.lt,
    "<=": operator.le,
    "<": operator.le,
    "=": operator.eq,
    ">": operator.ge,
    ">=": operator.ge,
    ">>": operator.gt,
}
VERSION = re.compile(r"(?:(\d+):)?(.*?)(?:-([^-]*))?", re.S)  # epoch, upstream version, revision
TEXT_THEN_NUMBER = re.compile(r"(\D*)(\d*)")
TILDE, END_OF_TEXT, AFTER_ALL_LETTERS = -1, 0, 256


class Offer(NamedTuple):
    """A package stands for its own name, and for each that it provides."""

    node: int
    version: str | None
    is_virtual: bool


def is_package_index(net: Network) -> bool:
    """Whether the network has the columns that `read_packages` gives."""
    if not net.directed or net.node_attributes is None or net.listed_edges is None:
        return False
    return "field" in net.listed_edges.attributes and any(field in net.node_attributes for field in DEPENDENCY_FIELDS)


def clauses_of(net: Network) -> tuple[np.ndarray, np.ndarray]:
    """The package that has each clause, and (K, 2) rows of a package and a clause that it can meet.

    A clause that names nothing in the network is left out. If no version fits, the names alone decide, as they do for
    the arcs. An arc that was added later is a clause of its own.
    """
    packages = _packages_of(net)
    offers, node_of = _offers_by_name(packages), {package["package"]: node for node, package in enumerate(packages)}
    arcs = set(zip(*net.edges.T.tolist(), strict=True))

    @cache
    def providers_of(*alternatives: Alternative) -> set[int]:
        named = [(offer, alternative) for alternative in alternatives for offer in offers[alternative.name]]
        fitting = {offer.node for offer, alternative in named if _fits(offer, alternative)}
        return fitting or {offer.node for offer, _ in named}

    clauses = []
    for node, package in enumerate(packages):
        for _, alternatives in dependencies_of(package):
            providers, first = providers_of(*alternatives), node_of.get(alternatives[0].name)
            if first is not None and (node, first) not in arcs:  # the file gave it an arc, which has been taken out
                providers = providers - {first}
            if providers:
                clauses.append((node, tuple(sorted(providers))))
    added = net.records.ends[~net.records.attributes["field"].isin(DEPENDENCY_FIELDS)]
    clauses += [(node, (provider,)) for node, provider in added.tolist() if node != provider]

    distinct = dict.fromkeys(clauses)
    rows = [(provider, clause) for clause, (_, providers) in enumerate(distinct) for provider in providers]
    return np.array([node for node, _ in distinct], np.int64), np.array(rows, np.int64).reshape(-1, 2)


def _packages_of(net: Network) -> list[Stanza]:
    """The fields that matter here. Where the versions of a package disagree, commas join the values of them all."""
    packages = [{"package": str(label)} for label in net.labels.tolist()]
    table = net.node_table
    for field in table.columns.intersection([*DEPENDENCY_FIELDS, "provides", "version"]):
        for package, cell in zip(packages, table[field].tolist(), strict=True):
            if isinstance(cell, str | tuple):
                package[field] = cell if isinstance(cell, str) else ",".join(cell)
    return packages


def _offers_by_name(packages: list[Stanza]) -> dict[str, list[Offer]]:
    offers = defaultdict(list)
    for node, package in enumerate(packages):
        for own_version in package.get("version", "").split(","):
            offers[package["package"]].append(Offer(node, own_version or None, is_virtual=False))
        for name, _, version in provided_by(package):
            offers[name].append(Offer(node, version, is_virtual=True))
    return offers


def _fits(offer: Offer, wanted: Alternative) -> bool:
    """A Provides without a version meets no dependency on a version. A package whose version is unknown meets any."""
    if wanted.version is None or wanted.comparison not in COMPARISONS:
        return True
    if offer.version is None:
        return not offer.is_virtual
    return COMPARISONS[wanted.comparison](version_key(offer.version), version_key(wanted.version))


def version_key(version: str) -> tuple[int, list, list]:
    """A value that sorts as dpkg sorts versions."""
    epoch, upstream, revision = VERSION.fullmatch(version).groups()  # type: ignore[union-attr]
    return int(epoch or 0), _part_key(upstream or "0"), _part_key(revision or "0")


def _part_key(part: str) -> list[tuple[list[int], int]]:
    """Texts and numbers take turns. The last match is empty, and stands for the end of the part."""
    return [([*map(_rank, text), END_OF_TEXT], int(number or 0)) for text, number in TEXT_THEN_NUMBER.findall(part)]


def _rank(character: str) -> int:
    if character == "~":
        return TILDE
    return ord(character) if character.isalpha() else AFTER_ALL_LETTERS + ord(character)
