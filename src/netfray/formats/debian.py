"""Package dependencies from a Debian or Ubuntu `Packages` index, or from dpkg's status file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from netfray.errors import InputError
from netfray.formats.listing import Listing
from netfray.formats.sources import Source, line_at
from netfray.networks.network import Network

type Stanza = dict[str, str]

STANZA = re.compile(r"(?:^[^#\n].*\n?(?:#.*\n?)*)+", re.M)
FIELD = re.compile(r"^([^\s:#][^\s:]*):[ \t]*(.*(?:\n[ \t].*)*)", re.M)
NO_FIELD = re.compile(r"^(?![^\s:]+:|[ \t#]|$)", re.M)
# A name, any architecture, and the bracket that opens a version.
ALTERNATIVE = re.compile(r"\s*([^\s:(\[<]+)(?::[\w-]+)?\s*(\()?")
DEPENDENCY_FIELDS = ("depends", "pre-depends")
NUMERIC_FIELDS = ("size", "installed-size")
# Who stands for a name: the real package, and then the providers by their priority.
REAL_PACKAGE, PRIORITIES, LOWEST_PRIORITY = -1, {"required": 0, "important": 1, "standard": 2}, 3
ABSENT = ("not-installed", "config-files")


class Alternative(NamedTuple):
    name: str
    has_version: bool


def read_packages(source: Source) -> Listing:
    """An arc runs from a package to each that it needs through Depends or Pre-Depends.

    Versions and architectures are merged. Of alternatives, the first that can be met counts. A virtual package
    stands for its provider of the highest priority, and among those for the first by name.
    """
    packages = [stanza for stanza in _stanzas(source.text) if not stanza.get("status", "").endswith(ABSENT)]
    providers = _providers(packages)
    edges, fields, unmet = [], [], 0
    for row, package in enumerate(packages):
        for field, alternatives in _needs(package):
            provider = next((providers[name] for name, _ in alternatives if name in providers), None)
            if provider is None:
                unmet += 1
            elif packages[provider]["package"] != package["package"]:
                edges.append((row, provider))
                fields.append(field)

    attributes = pd.DataFrame(packages)
    for field in attributes.columns.intersection(NUMERIC_FIELDS):
        attributes[field] = pd.to_numeric(attributes[field], errors="coerce")
    names = [package["package"] for package in packages]
    listing = Listing.of_nodes(names, edges, attributes=attributes.drop(columns="package", errors="ignore"))
    listing.edge_attributes = pd.DataFrame({"field": fields})
    listing.directed, listing.why = True, "from a package to what it needs"
    if unmet:
        listing.remarks.append(f"{unmet:,} of the dependencies name no package in the file")
    return listing


def is_package_index(net: Network) -> bool:
    """Whether the network has the columns that `read_packages` gives. They outlast edits, and `write`."""
    if not net.directed or net.node_attributes is None or net.listed_edges is None:
        return False
    return "field" in net.listed_edges.attributes and any(field in net.node_attributes for field in DEPENDENCY_FIELDS)


def clauses_of(net: Network) -> tuple[np.ndarray, np.ndarray]:
    """The package that has each clause, and (K, 2) rows of a package and a clause that it can meet.

    A clause is one relation, such as `cron | mta`. The arcs show only its first provider, so all are read again from
    the nodes' fields. A clause that nothing in the network meets is left out, and an added arc is a clause of its own.
    """
    packages = _packages_of(net)
    node_of = {package["package"]: node for node, package in enumerate(packages)}
    nodes_that_meet = defaultdict(list)
    for node, package in enumerate(packages):
        for alternative in _met_by(package):
            nodes_that_meet[alternative].append(node)

    arcs = set(zip(*net.edges.T.tolist(), strict=True))
    clauses = []
    for node, package in enumerate(packages):
        for _, alternatives in _needs(package):
            providers = {provider for alternative in alternatives for provider in nodes_that_meet[alternative]}
            first = node_of.get(alternatives[0].name)
            if first is not None and (node, first) not in arcs:  # the file gave it an arc, which has been taken out
                providers.discard(first)
            if providers:
                clauses.append((node, tuple(sorted(providers))))
    added = net.records.ends[~net.records.attributes["field"].isin(DEPENDENCY_FIELDS)]
    clauses += [(node, (provider,)) for node, provider in added.tolist() if node != provider]

    distinct = dict.fromkeys(clauses)
    offers = [(provider, clause) for clause, (_, providers) in enumerate(distinct) for provider in providers]
    return np.array([node for node, _ in distinct], np.int64), np.array(offers, np.int64).reshape(-1, 2)


def _packages_of(net: Network) -> list[Stanza]:
    """The relations of each node. Where the versions of a package disagree, it has the relations of them all."""
    packages = [{"package": str(label)} for label in net.labels.tolist()]
    table = net.node_table
    for field in table.columns.intersection([*DEPENDENCY_FIELDS, "provides"]):
        for package, cell in zip(packages, table[field].tolist(), strict=True):
            if isinstance(cell, str | tuple):
                package[field] = cell if isinstance(cell, str) else ",".join(cell)
    return packages


def _stanzas(text: str) -> Iterator[Stanza]:
    """The fields of each package, under their names in lower case."""
    text = "\n".join(line.rstrip(" \t") for line in text.split("\n"))
    if fault := NO_FIELD.search(text):
        raise InputError(f"line {line_at(text, fault.start())} is neither a field nor the continuation of one")
    for stanza in STANZA.finditer(text):
        fields = [(name.lower(), value) for name, value in FIELD.findall(stanza[0]) if value]
        if [name for name, _ in fields].count("package") != 1:
            raise InputError(
                f"line {line_at(text, stanza.start())} starts a stanza without exactly one Package field; "
                "blank lines belong between packages, and nowhere else"
            )
        yield dict(fields)


def _providers(packages: list[Stanza]) -> dict[str, int]:
    """The row of the package that stands for each real or virtual name."""
    offers = []
    for row, package in enumerate(packages):
        offers.append((REAL_PACKAGE, package["package"], row, package["package"]))
        priority = PRIORITIES.get(package.get("priority", ""), LOWEST_PRIORITY)
        offers += [(priority, package["package"], row, name) for name, _ in _provided(package)]
    return {name: row for *_, row, name in sorted(offers, reverse=True)}


def _provided(package: Stanza) -> list[Alternative]:
    return [alternatives[0] for alternatives in _relations(package.get("provides", ""))]


def _met_by(package: Stanza) -> set[Alternative]:
    """By Debian's policy, only a Provides with a version meets a dependency on a version."""
    offered = [Alternative(package["package"], True), *_provided(package)]
    return {*offered, *(Alternative(name, False) for name, _ in offered)}


def _needs(package: Stanza) -> Iterator[tuple[str, list[Alternative]]]:
    """The field and the alternatives of each dependency that the package does not meet by itself."""
    met = _met_by(package)
    for field in DEPENDENCY_FIELDS:
        for alternatives in _relations(package.get(field, "")):
            if met.isdisjoint(alternatives):
                yield field, alternatives


def _relations(field: str) -> Iterator[list[Alternative]]:
    """Commas part the relations of a field, and bars the alternatives of a relation."""
    for relation in field.split(","):
        parts = filter(None, map(ALTERNATIVE.match, relation.split("|")))
        if alternatives := [Alternative(part[1], bool(part[2])) for part in parts]:
            yield alternatives
