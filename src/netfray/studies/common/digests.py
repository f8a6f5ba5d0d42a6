"""Digests of code and data. Snakemake does not see imported code, so each rule takes its digest as a parameter."""

import hashlib
from collections.abc import Collection, Iterable
from pathlib import Path

import netfray
from netfray.studies.common.definitions import Definition, Source

# Every stage uses a Network, but few of its methods, and no other library calls them.
SOURCE = Source(Path(netfray.__file__).parents[1], divisible=[Definition("netfray.networks.network", "Network")])
HEX_DIGITS = 16


def code_digest(starts: Iterable[str], unused: Collection[str] = (), source: Source = SOURCE) -> str:
    """Digest all the code that `starts` reach, outside the `unused` modules, but not its comments or layout.

    A start is `module:name` or `module`. A module's templates, such as page.html.jinja, count with it.
    """
    definitions = sorted(source.reached_from(starts, unused))
    code = [(definition, source.text(definition)) for definition in definitions]
    files = sorted(map(source.file_of, {definition.module for definition in definitions}))
    templates = [template for file in files for template in sorted(file.parent.glob(f"{file.stem}.*.jinja"))]
    return files_digest(templates, salt=repr(code))


def files_digest(files: list[Path], salt: str = "") -> str:
    """Digest the content of the files, together with any text."""
    digest = hashlib.sha256(salt.encode())
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:HEX_DIGITS]
