"""Package dependencies from a Debian or Ubuntu `Packages` index, or from dpkg's status file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from netfray.errors import InputError
from netfray.formats.cells import require_room_for_keys
from netfray.formats.listing import Listing
from netfray.formats.sources import Source, line_at

type Stanza = dict[str, str]

STANZA = re.compile(r"(?:^[^#\n].*\n?(?:#.*\n?)*)+", re.M)
FIELD = re.compile(r"^([^\s:#][^\s:]*):[ \t]*(.*(?:\n[ \t].*)*)", re.M)
NO_FIELD = re.compile(r"^(?![^\s:]+:|[ \t#]|$)", re.M)
# A name, any architecture, and in brackets a comparison and a version.
ALTERNATIVE = re.compile(r"\s*([^\s:(\[<]+)(?::[\w-]+)?\s*(?:\(\s*([<=>]*)\s*([^\s)]*))?")
DEPENDENCY_FIELDS = ("depends", "pre-depends")
NUMERIC_FIELDS = ("size", "installed-size")
# Who stands for a name: the real package, and then the providers by their priority.
REAL_PACKAGE, PRIORITIES, LOWEST_PRIORITY = -1, {"required": 0, "important": 1, "standard": 2}, 3
ABSENT = ("not-installed", "config-files")


class Alternative(NamedTuple):
    name: str
    comparison: str | None  # such as ">="; None without a version
    version: str | None

    @property
    def has_version(self) -> bool:
        return self.version is not None


def read_packages(source: Source) -> Listing:
    """An arc runs from a package to each that it needs through Depends or Pre-Depends.

    Versions and architectures are merged. Of alternatives, the first that can be met counts. A virtual package
    stands for its provider of the highest priority, and among those for the first by name.
    """
    packages = [stanza for stanza in _stanzas(source.text) if not stanza.get("status", "").endswith(ABSENT)]
    providers = _providers(packages)
    edges, fields, unmet = [], [], 0
    for row, package in enumerate(packages):
        for field, alternatives in dependencies_of(package):
            provider = next((providers[name] for name, *_ in alternatives if name in providers), None)
            if provider is None:
                unmet += 1
            elif packages[provider]["package"] != package["package"]:
                edges.append((row, provider))
                fields.append(field)

    require_room_for_keys(packages)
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
        offers += [(priority, package["package"], row, name) for name, *_ in provided_by(package)]
    return {name: row for *_, row, name in sorted(offers, reverse=True)}


def provided_by(package: Stanza) -> list[Alternative]:
    return [alternatives[0] for alternatives in _relations(package.get("provides", ""))]


def dependencies_of(package: Stanza) -> Iterator[tuple[str, list[Alternative]]]:
    """The field and the alternatives of each dependency that the package does not meet by itself.

    By Debian's policy, only a Provides with a version meets a dependency on a version.
    """
    offered = [(package["package"], True), *((offer.name, offer.has_version) for offer in provided_by(package))]
    met = {*offered, *((name, False) for name, _ in offered)}
    for field in DEPENDENCY_FIELDS:
        for alternatives in _relations(package.get(field, "")):
            if met.isdisjoint((alternative.name, alternative.has_version) for alternative in alternatives):
                yield field, alternatives


def _relations(field: str) -> Iterator[list[Alternative]]:
    """Commas part the relations of a field, and bars the alternatives of a relation."""
    for relation in field.split(","):
        parts = filter(None, map(ALTERNATIVE.match, relation.split("|")))
        if alternatives := [Alternative(*part.groups()) for part in parts]:
            yield alternatives
