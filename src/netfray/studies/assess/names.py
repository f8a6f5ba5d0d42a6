"""Finding a subject by what a user calls it, in the table of groups or in the list of pages."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from unicodedata import normalize

from netfray.formats.bundled import PREFIX
from netfray.studies.assess.subjects import Subject


class Names:
    """The file data/sub-01/s01_rest.csv is called by any end of its path, with or without the extension.

    If a text is no subject's whole name, it may be a piece of one: the folder sub-01, or the word s01.
    """

    def __init__(self, subjects: list[Subject]) -> None:
        self.whole: dict[str, set[str]] = defaultdict(set)
        self.pieces: dict[str, set[str]] = defaultdict(set)
        for subject in subjects:
            for text in _whole_names(subject):
                self.whole[_key(text)].add(subject.name)
            for text in _pieces(subject):
                self.pieces[_key(text)].add(subject.name)

    def called(self, text: str) -> list[str]:
        """The names of the subjects that this text could mean."""
        key = _key(text)
        return sorted(self.whole.get(key) or self.pieces.get(key) or [])


def _key(text: str) -> str:
    """Ignore case, how accents are encoded, Windows' backslashes, and the leading zeros that a spreadsheet drops."""
    text = posixpath.normpath(normalize("NFKC", text).strip().casefold().replace("\\", "/"))
    return text.lstrip("0") if text.isdecimal() else text


def _whole_names(subject: Subject) -> Iterator[str]:
    path, part = subject.entry["path"], subject.entry.get("part")
    yield from (subject.name, path)
    if path.startswith(PREFIX):
        return
    *folders, file = _steps(path)
    for first in range(len(folders) + 1):
        for ending in (file, Path(file).stem, file.partition(".")[0]):
            file_name = Path(*folders[first:], ending).as_posix()
            yield file_name
            if part:
                yield f"{file_name}:{part}"
    if part:
        yield from (part, part.rpartition(":")[2])


def _pieces(subject: Subject) -> Iterator[str]:
    *folders, file = _steps(subject.entry["path"])
    yield from folders
    words = file.partition(".")[0].split("_")
    for start, end in combinations(range(len(words) + 1), 2):
        yield "_".join(words[start:end])


def _steps(path: str) -> tuple[str, ...]:
    """Links are not followed, since their targets may have other names."""
    return Path(os.path.normpath(Path(path).absolute())).parts
