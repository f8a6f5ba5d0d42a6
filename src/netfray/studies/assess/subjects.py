"""The networks that the config lists. Each is read before any job starts, so that a bad file is reported at once."""

from pathlib import Path
from typing import Any, NamedTuple

from netfray.errors import InputError, counted
from netfray.formats.bundled import PREFIX
from netfray.formats.reading import network_files, read_collection
from netfray.networks.network import Network
from netfray.reports.assessment.curves import measure_of
from netfray.studies.assess.config import BY_FOLDER, Assess, Networks
from netfray.studies.common.digests import files_digest
from netfray.studies.common.plan import reading_quietly

MOST_LISTED_FAULTS = 10


class Subject(NamedTuple):
    """One network of the study."""

    name: str  # its file, and its part of a collection; or its name among the bundled networks
    entry: dict[str, Any]  # the keywords with which `read` gives this one network
    digest: str  # of the network as it was read
    measure: str
    group: str | None


def find_subjects(config: Assess) -> list[Subject]:
    """All the subjects, in the order of their names. If files are bad, one error names them all."""
    subjects: dict[str, Subject] = {}
    faults = []
    for listed in config.networks:
        files = _files_of_networks(listed, config)
        if not files:
            faults.append(f"{listed.path}: the folder holds no network")
        for name, path in files.items():
            try:
                found = _subjects_in(name, path, listed, config)
            except InputError as error:
                faults.append(str(error))
                continue
            faults += [f"{subject.name}: it is listed twice" for subject in found if subject.name in subjects]
            subjects |= {subject.name: subject for subject in found}
    if faults:
        raise InputError(_one_message(faults))
    return [subjects[name] for name in sorted(subjects)]


def _files_of_networks(listed: Networks, config: Assess) -> dict[str, str]:
    """The path of each file by its name. The tables of groups and of nodes may lie among the networks."""
    files = network_files(listed.path)
    if listed.path.startswith(PREFIX):
        return dict.fromkeys(files, listed.path)
    tables = {Path(table).resolve() for table in (config.groups, listed.node_table) if table}
    return {name: name for name, file in files.items() if file.resolve() not in tables}


def _subjects_in(file_name: str, path: str, listed: Networks, config: Assess) -> list[Subject]:
    """The highest density holds the links of all the lower ones, so one reading checks and digests them all."""
    entry: dict[str, Any] = listed.model_dump(mode="json", exclude_defaults=True, exclude={"group"}) | {"path": path}
    densest = entry | {"density": max(config.densities)} if config.densities else entry
    group = listed.group
    if group is None and config.groups == BY_FOLDER and not path.startswith(PREFIX):
        group = _folder_of(Path(path), Path(listed.path))
    subjects = []
    with reading_quietly():
        for name, net in read_collection(**densest):
            # A member of a collection has its part in its name. A sheet or a variable has it only in the config.
            part = listed.part if name == file_name else name.removeprefix(f"{file_name}:")
            subject = Subject(file_name, entry, _digest(net), measure_of(net), group)
            if part is not None:
                subject = subject._replace(name=f"{file_name}:{part}", entry=entry | {"part": part})
            subjects.append(subject)
    return subjects


def _folder_of(file: Path, listed: Path) -> str:
    """The subfolder of the listed folder that a file lies under, or else the folder that holds it."""
    steps = file.relative_to(listed).parts
    return steps[0] if len(steps) > 1 else file.absolute().parent.name


def _digest(net: Network) -> str:
    """A file's bytes would not do: one more matrix in a stack must leave the others' digests as they are."""
    return files_digest([], salt=repr((net.directed, net.roles, net.node_table.to_csv(), net.edge_table.to_csv())))


def _one_message(faults: list[str]) -> str:
    lines = [f"No job was started, since assess.networks has {counted(len(faults), 'fault')}:"]
    lines += faults[:MOST_LISTED_FAULTS]
    if len(faults) > MOST_LISTED_FAULTS:
        lines.append(f"and {len(faults) - MOST_LISTED_FAULTS:,} more")
    return "\n  ".join(lines)
