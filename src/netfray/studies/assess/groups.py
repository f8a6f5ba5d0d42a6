"""Which group each subject belongs to."""

from collections import defaultdict
from pathlib import Path
from unicodedata import normalize

from netfray.errors import InputError, counted
from netfray.formats.options import Options
from netfray.formats.rows import Rows
from netfray.formats.sources import Source
from netfray.formats.tables import Clues, Table, table_in
from netfray.networks.columns import listed, plain
from netfray.studies.assess.config import BY_FOLDER, Assess
from netfray.studies.assess.names import Names
from netfray.studies.assess.subjects import Subject

USUAL_COLUMN = "group"
# The cells that put a subject in no group. "NA" and "none" are not among them, since either could be a group's name.
NO_GROUP = {"", "n/a", "#n/a"}


def with_groups(subjects: list[Subject], config: Assess) -> list[Subject]:
    """Give the subjects that have no group yet the one in the config's table, and check the groups."""
    if config.groups is not None and config.groups != BY_FOLDER:
        try:
            groups = _read_groups(Path(config.groups), config.group_column, subjects)
        except InputError as error:
            raise InputError(f"{config.groups}: {error}") from error
        subjects = [subject._replace(group=subject.group or groups[subject.name]) for subject in subjects]
    _check([subject for subject in subjects if subject.group is not None])
    return subjects


def _read_groups(path: Path, column: str | None, subjects: list[Subject]) -> dict[str, str | None]:
    """Rows that name no subject are passed over, since a table may list more people than were measured."""
    names = Names(subjects)
    table = table_in(Source(path, Options()), _clues(names, column or USUAL_COLUMN))
    named_column = _column_called(table, column)
    subject_column = _subject_column(table, names, named_column)
    group_column = _only_other_column(table, subject_column) if named_column is None else named_column

    groups: dict[str, str | None] = {}
    for row, (text, group) in enumerate(zip(_cells(table, subject_column), _cells(table, group_column), strict=True)):
        called = names.called(text)
        if len(called) > 1:
            raise table.rows.fault(row, f"could mean several networks ({listed(called)}); give each a row, by its path")
        if called and called[0] in groups:
            raise table.rows.fault(row, f"names {called[0]} a second time")
        if called:
            groups[called[0]] = None if group.casefold() in NO_GROUP else group
    if missing := [subject.name for subject in subjects if subject.group is None and subject.name not in groups]:
        raise InputError(
            f"no row names {counted(len(missing), 'network')} ({listed(missing)}); "
            "to leave a network out of the comparison, give it a row with an empty group"
        )
    return groups


def _clues(names: Names, group_column: str) -> Clues:
    def holds_label(row: list[str], below: Rows | None = None) -> bool:
        return any(len(names.called(cell)) == 1 for cell in row)

    def is_header(row: list[str]) -> bool:
        return len(row) > 1 and plain(group_column) in map(plain, row) and not holds_label(row)

    return Clues(is_header, holds_label, in_doubt=lambda rows: True)


def _cells(table: Table, column: int) -> list[str]:
    return [cell.strip() for cell in table.texts(column).to_pylist()]


def _column_called(table: Table, column: str | None) -> int | None:
    """The column that the config names, or else the one with the usual name, if there is one."""
    names, wanted = [plain(name) for name in table.names], plain(column or USUAL_COLUMN)
    if names.count(wanted) > 1:
        raise InputError(f"several columns are called {column or USUAL_COLUMN!r}")
    if wanted in names:
        return names.index(wanted)
    if column is not None:
        raise InputError(f"no column is called {column!r}; choose group_column from {listed(table.names)}")
    return None


def _subject_column(table: Table, names: Names, group_column: int | None) -> int:
    """The column that names the most subjects. One without a name, as R and pandas give row numbers, comes last."""
    meanings = {
        column: [tuple(names.called(cell)) for cell in _cells(table, column)]
        for column in range(len(table.names))
        if column != group_column
    }

    def rank(column: int) -> tuple[int, bool]:
        return len(set(meanings[column]) - {()}), bool(table.names[column])

    if not any(any(called) for called in meanings.values()):
        raise InputError("no column names the networks; a row needs a file's path or name, and its group")
    best = max(meanings, key=rank)
    for column in meanings:
        if rank(column) == rank(best) and meanings[column] != meanings[best]:
            rivals = listed([table.names[best], table.names[column]])
            raise InputError(f"two columns could name the networks ({rivals}); remove one of them")
    return best


def _only_other_column(table: Table, subject_column: int) -> int:
    others = [column for column, name in enumerate(table.names) if name and column != subject_column]
    if not others:
        raise InputError("the table has no column of groups")
    if len(others) > 1:
        choices = listed(table.names[column] for column in others)
        raise InputError(f"no column is called {USUAL_COLUMN!r}; choose group_column from {choices}")
    return others[0]


def _check(grouped: list[Subject]) -> None:
    """Refuse a slip that would split a group in two, and groups whose scores mean different things."""
    spellings = defaultdict(set)
    for group in {str(subject.group) for subject in grouped}:
        spellings["".join(normalize("NFKC", group).casefold().split()).rstrip(".")].add(group)
    for alike in spellings.values():
        if len(alike) > 1:
            raise InputError(f"the groups {listed(sorted(alike))} differ only in how they are typed; spell them alike")
    by_measure = {subject.measure: subject.name for subject in grouped}
    if len(by_measure) > 1:
        raise InputError(
            f"{by_measure['served']} has demand and supply and {by_measure['largest_component']} has not, so their "
            "scores cannot be compared; give all the networks in groups a `supply`, or none"
        )
