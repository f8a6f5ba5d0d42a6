"""What the studies' plans are made of.

A plan says what each job receives. A job's settings are one key-sorted JSON string that holds its own part of
the config and nothing else, so that Snakemake reruns the job exactly when that part changes.
"""

import hashlib
import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

from netfray.formats.bundled import PREFIX
from netfray.formats.reading import read
from netfray.formats.sources import files_of
from netfray.studies.common.digests import code_digest, files_digest
from netfray.studies.common.own_digests import own_digest

# The modules that read users' files and tables. Most functions could reach them, since they accept a DataFrame in
# place of a network, but only a job that is given such a file runs them.
READERS = [
    "netfray.formats.reading",
    "netfray.formats.catalogue",
    "netfray.formats.tables",
    "netfray.formats.debian_clauses",
    "netfray.hardening.adding.candidate_tables",
    "netfray.networks.frames",
    "netfray.networks.node_tables",
]
LONGEST_STEM = 40  # of a file's name, where it becomes part of a result's name

type Entry = Mapping[str, Any]  # a network in the config: its path, and the keywords of `read`


def as_json(**settings: Any) -> str:
    return json.dumps(settings, sort_keys=True)


def stage_function(stage: str) -> str:
    """Find the function of a stage that is named as STUDY.STAGE, such as `prediction.train`."""
    study, name = stage.split(".")
    return f"netfray.studies.{study}.stages.{name}:run"


@cache
def stage_digest(stage: str, *named_code: str, reads_files: bool = False) -> str:
    """Digest a stage's code, and the code that it finds by name, given as `module` or `module:function`.

    That code may be a user's own.
    The readers count only if the job reads users' files. For a bundled network, `contents_digest` stands in.
    """
    ours = [name for name in named_code if name.startswith("netfray.")]
    digest = code_digest([stage_function(stage), *ours], unused=[] if reads_files else READERS)
    return " ".join([digest, *(own_digest(name) for name in named_code if name not in ours)])


def code_of(stage: str) -> Callable[[object], str]:
    """`stage_digest` as a rule's parameter. Snakemake calls it only if the rule has a job, which spares the others."""
    return lambda wildcards: stage_digest(stage)


def users_files(entries: Iterable[Entry]) -> list[str]:
    """The files and folders that the entries name, other than bundled networks."""
    paths = [entry.get(key) for entry in entries for key in ("path", "node_table")]
    return [path for path in paths if path and not path.startswith(PREFIX)]


def contents_digest(entries: Iterable[Entry]) -> str:
    """Digest the networks that the entries name: users' files byte by byte, and bundled networks as they are read.

    Dates would not do, since a file that is moved or unpacked into place can be older than the results.
    """
    return files_digest([], salt=repr([_entry_digest(as_json(**entry)) for entry in entries]))


@cache  # many jobs ask about one entry
def _entry_digest(entry_as_json: str) -> str:
    entry = json.loads(entry_as_json)
    if paths := users_files([entry]):
        return digest_with_names(*paths)
    with reading_quietly():
        net = read(**entry)
    content = [net.directed, net.labels, net.edges, net.loops, net.lengths, net.strengths]
    return files_digest([], salt=json.dumps(content, default=lambda array: array.tolist()))


@contextmanager
def reading_quietly() -> Iterator[None]:
    """While a plan reads networks, do not say what was read: the job's log does."""
    logger = logging.getLogger("netfray")
    logger.disabled = True
    try:
        yield
    finally:
        logger.disabled = False


def digest_with_names(*paths: str) -> str:
    """Digest the files at or under the paths, with their names, which name a folder's networks or classes."""
    files = [file for path in paths for file in files_of(path)]
    return files_digest(files, salt=repr(list(map(str, files))))


def source_name(path: str) -> str:
    """Name a user's file so that it is safe in a path, and distinct from the families and from its namesakes."""
    stem = re.sub(r"[^A-Za-z0-9]+", "_", path.rpartition("/")[2])[:LONGEST_STEM]
    return f"file-{stem}-{hashlib.sha256(path.encode()).hexdigest()[:8]}"


def subject_name(entry: Entry) -> str:
    """The name of a subject in the paths of its results."""
    path = entry["path"]
    if path.startswith(PREFIX):
        return path.replace(PREFIX, "bundled-")
    if entry.get("part"):
        return source_name(f"{path}:{entry['part']}")
    return source_name(path)
