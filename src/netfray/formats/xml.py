"""Reading XML piece by piece, with line numbers, which ElementTree does not keep."""

from collections.abc import Collection, Iterator
from typing import Any
from xml.parsers import expat

from netfray.errors import InputError
from netfray.formats.sources import Source
from netfray.progress import counting, listening

# Small pieces keep few elements alive at a time, which spares the garbage collector.
CHUNK_BYTES = 4096


class Element:
    """A tag without its namespace, its attributes, the elements in it, and its text up to the first of those."""

    __slots__ = ("attributes", "children", "line", "parent", "tag", "text_parts")

    def __init__(self, tag: str, attributes: dict[str, str], line: int, parent: Any) -> None:
        self.tag, self.attributes, self.line = tag, attributes, line
        self.parent: Element = parent
        self.children: list[Element] = []
        self.text_parts: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self.text_parts)

    def find_all(self, tag: str) -> Iterator["Element"]:
        """The elements with this tag, at any depth below this one."""
        for child in self.children:
            if child.tag == tag:
                yield child
            yield from child.find_all(tag)

    def fault(self, cause: str) -> InputError:
        return InputError(f"line {self.line}: {cause}")


class _Builder:
    """Builds the tree, but for the wanted elements, which go to `finished` instead of their parents."""

    def __init__(self, tags: Collection[str]) -> None:
        self.tags = tags
        self.finished: list[Element] = []
        self.root: Element | None = None
        self.current = Element("", {}, 0, None)
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.EntityDeclHandler = self.refuse_entities

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.current = Element(tag.rpartition(":")[2], attributes, self.parser.CurrentLineNumber, self.current)
        self.root = self.root or self.current
        self.parser.CharacterDataHandler = self.current.text_parts.append

    def end(self, _: str) -> None:
        element, self.current = self.current, self.current.parent
        self.parser.CharacterDataHandler = None
        if element.tag in self.tags:
            self.finished.append(element)
        else:
            self.current.children.append(element)

    def refuse_entities(self, *_: object) -> None:
        """Entities can make a small file expand without bound."""
        raise InputError(f"line {self.parser.CurrentLineNumber}: XML entity declarations are not read")

    def parse(self, source: Source) -> Iterator[None]:
        """Parse the file, and pause after each piece."""
        data = source.data.lstrip()
        for start in counting(range(0, len(data), CHUNK_BYTES)):
            try:
                self.parser.Parse(data[start : start + CHUNK_BYTES], start + CHUNK_BYTES >= len(data))
            except InputError:
                raise
            except (expat.ExpatError, LookupError, ValueError) as error:
                cause = expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else error
                raise InputError(f"line {self.parser.ErrorLineNumber}: the XML is damaged: {cause}") from error
            yield


def elements(source: Source, tags: Collection[str]) -> Iterator[Element]:
    """Yield each element with one of these tags when it ends. Its parent does not keep it."""
    builder = _Builder(tags)
    for _ in builder.parse(source):
        yield from builder.finished
        builder.finished.clear()


def root_tag(source: Source) -> str:
    builder = _Builder(())
    with listening(None):  # this look at the first piece is not yet the reading
        return next(builder.root.tag for _ in builder.parse(source) if builder.root)
