"""Tokens with line numbers, for the formats that nest."""

import re

from netfray.errors import InputError
from netfray.progress import Progress

MOST_SHOWN_CHARACTERS = 40
CHARACTERS_PER_REPORT = 100_000


class Tokens:
    """The tokens of a text, one at a time. `next` is the coming token, which is empty at the end, and `line` its line.

    `pattern` passes over blanks and comments, and captures one token.
    """

    def __init__(self, text: str, pattern: re.Pattern[str]) -> None:
        self.text, self._matches, self._position = text, pattern.finditer(text), 0
        self.next, self.line, self._progress = "", 1, Progress(len(text))
        self._advance()

    def _advance(self) -> None:
        match = next(self._matches, None)
        self.next = match[1] if match else ""
        if match and self.next:
            self.line += self.text.count("\n", self._position, match.start(1))
            self._position = match.start(1)
            if self._position > self._progress.done + CHARACTERS_PER_REPORT:
                self._progress.reach(self._position)

    def take(self) -> str:
        token = self.next
        if not token:
            raise self.unexpected()
        self._advance()
        return token

    def skip(self, *wanted: str) -> str:
        """Take the next token if it is one of `wanted`, in any letter case, and return it. Otherwise return ""."""
        return self.take().lower() if self.next.lower() in wanted else ""

    def expect(self, wanted: str) -> None:
        if not self.skip(wanted):
            raise self.unexpected()

    def fault(self, cause: str) -> InputError:
        return InputError(f"line {self.line}: {cause}")

    def unexpected(self) -> InputError:
        if not self.next:
            return self.fault("the file ends too early")
        return self.fault(f"{self.next[:MOST_SHOWN_CHARACTERS]!r} does not belong here")
