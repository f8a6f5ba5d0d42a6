"""Which top-level definitions of a package a piece of code can reach, found from the source alone.

A definition is a function, a class, a constant or an imported name. It reaches each definition that it mentions,
in any branch. A class counts as a whole, since torch or scikit-learn may call any of its methods, unless it is
known that only the package calls them.
"""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

# Stands for a module's other statements, such as a loop that fills a table. They count for all its definitions.
ON_IMPORT = "<on import>"


class Definition(NamedTuple):
    module: str
    name: str


def file_under(folder: Path, module: str) -> Path:
    """The file that a module would have under this folder. A package need not have its __init__.py."""
    path = folder.joinpath(*module.split("."))
    if (path / "__init__.py").is_file() or (path.is_dir() and not path.with_suffix(".py").is_file()):
        return path / "__init__.py"
    return path.with_suffix(".py")


class Source:
    """The modules under one folder, such as src/. Modules that are not found there are not followed.

    Each method of the `divisible` classes is a definition of its own, such as `Network.without`. It is reached once
    its class is, and reached code holds its name as an attribute or a string.
    """

    def __init__(self, folder: Path, divisible: Collection[Definition] = ()) -> None:
        self.folder = folder
        self.divisible = divisible
        self._statements = cache(self._parse)
        self._mentions = cache(self._find_mentions)
        self._words = cache(self._find_words)
        self.text = cache(self._text)

    def file_of(self, module: str) -> Path:
        return file_under(self.folder, module)

    def reached_from(self, starts: Iterable[str], unused: Collection[str] = ()) -> set[Definition]:
        """Find all that `starts` reach, outside the `unused` modules. A start is `module:name` or `module`."""
        pending = [definition for name in starts for definition in self._named(name)]
        reached: set[Definition] = set()
        while pending:
            definition = pending.pop()
            if definition not in reached and definition.module not in unused:
                reached.add(definition)
                pending += self._mentions(definition)
            if not pending:
                pending = [method for method in self._methods_named_in(reached) if method not in reached]
        return reached

    def _methods_named_in(self, reached: set[Definition]) -> Iterator[Definition]:
        words = set().union(*map(self._words, reached))
        for module, name in reached.intersection(self.divisible):
            methods = {f"{name}.{word}" for word in words}.intersection(self._statements(module))
            yield from (Definition(module, method) for method in methods)

    def _find_words(self, definition: Definition) -> set[str]:
        """Find the attributes and strings in a definition, any of which may name a method."""
        words = set()
        for statement in self._statements(definition.module)[definition.name]:
            for node in ast.walk(statement):
                match node:
                    case ast.Attribute(attr=word) | ast.Constant(str(word)):
                        words.add(word)
        return words

    def _named(self, name: str) -> list[Definition]:
        """Find the definition `module:name`, or all definitions of `module`."""
        module, _, attribute = name.partition(":")
        definitions = self._statements(module)
        if attribute in definitions:
            return self._follow(module, [attribute])
        if attribute or not definitions:
            raise LookupError(f"there is no code called {name}")
        return [Definition(module, own) for own in definitions]

    def _text(self, definition: Definition) -> str:
        """The code in a standard layout, without comments and docstrings."""
        return "\n".join(map(ast.unparse, self._statements(definition.module)[definition.name]))

    def _parse(self, module: str) -> dict[str, list[ast.stmt]]:
        """Group a module's statements by the name that they define."""
        file = self.file_of(module)
        is_package = file.name == "__init__.py"
        if not file.is_file():
            return {ON_IMPORT: []} if is_package else {}
        package = module if is_package else module.rpartition(".")[0]
        tree = _Standardised(package).visit(ast.parse(file.read_bytes()))
        own_functions = {item.name for item in tree.body if isinstance(item, ast.FunctionDef | ast.ClassDef)}
        statements: dict[str, list[ast.stmt]] = defaultdict(list, {ON_IMPORT: []})
        for statement in _one_import_each(tree.body):
            for name in _names_defined(statement, own_functions):
                statements[name].append(statement)
            if isinstance(statement, ast.ClassDef) and (module, statement.name) in self.divisible:
                for method in _take_methods(statement):
                    statements[f"{statement.name}.{method.name}"].append(method)
        return dict(statements)

    def _find_mentions(self, definition: Definition) -> list[Definition]:
        module = definition.module
        mentions = [Definition(module, ON_IMPORT)]
        for statement in self._statements(module)[definition.name]:
            inner_imports = [_binding(single) for single in _imports_within(statement)]
            if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
                mentions += self._follow(str(statement.module), [])
            for first, *attributes in _dotted_names(statement):
                mentions += self._follow(module, [first, *attributes])
                for name, (home, *inside) in inner_imports:
                    if name == first:
                        mentions += self._follow(home, [*inside, *attributes])
        return mentions

    def _follow(self, module: str, path: list[str]) -> list[Definition]:
        """Find what a dotted name stands for in a module, through imports and submodules."""
        statements = self._statements(module)
        if not path:  # The module itself is handed on, so any part of it may be used.
            return [Definition(module, name) for name in statements]
        first, *attributes = path
        if first not in statements:
            return self._follow(f"{module}.{first}", attributes) if statements else []
        found = [Definition(module, first)]
        for statement in statements[first]:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                home, *inside = _binding(statement)[1]
                if home == module:  # A package imports a module of its own.
                    found += self._follow(".".join([home, *inside]), attributes)
                else:
                    found += self._follow(home, [*inside, *attributes])
        return found


class _Standardised(ast.NodeTransformer):
    """Drops the docstrings, and makes the relative imports of a module in `package` absolute."""

    def __init__(self, package: str) -> None:
        self.package = package

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.ImportFrom:
        name = node.module or ""
        with suppress(ImportError):  # Python could not follow it either
            name = resolve_name("." * node.level + name, self.package)
        return ast.ImportFrom(name, node.names, 0)

    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node


def _take_methods(owner: ast.ClassDef) -> list[ast.FunctionDef]:
    """Take the methods out of a class, but for those such as __len__, which Python calls without their name."""
    methods = [item for item in owner.body if isinstance(item, ast.FunctionDef) and not item.name.startswith("__")]
    owner.body = [item for item in owner.body if item not in methods]
    return methods


def _one_import_each(statements: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """Split `from m import a, b` into two statements, and leave out what no import of the module runs."""
    for statement in statements:
        match statement:
            case ast.Import(names):
                yield from (ast.Import([alias]) for alias in names)
            case ast.ImportFrom(module, names, level):
                yield from (ast.ImportFrom(module, [alias], level) for alias in names)
            case ast.If(test=ast.Name("TYPE_CHECKING"), orelse=otherwise):
                yield from _one_import_each(otherwise)
            case ast.If(test=test, orelse=otherwise) if ast.unparse(test) == "__name__ == '__main__'":
                yield from _one_import_each(otherwise)
            case ast.If() | ast.Try():
                yield statement
                yield from _imports_within(statement)
            case _:
                yield statement


def _imports_within(statement: ast.stmt) -> Iterator[ast.stmt]:
    return _one_import_each(node for node in ast.walk(statement) if isinstance(node, ast.Import | ast.ImportFrom))


def _binding(statement: ast.stmt) -> tuple[str, list[str]]:
    """The name that a single import binds, and the module and attribute that it stands for."""
    match statement:
        case ast.ImportFrom(str(module), [alias], 0):
            return alias.asname or alias.name, [module, alias.name]
        case ast.Import([ast.alias(module, str(nickname))]):
            return nickname, [module]
        case ast.Import([ast.alias(module)]):
            package = module.partition(".")[0]
            return package, [package]
    raise ValueError(f"`{ast.unparse(statement)}` is not a single import")


def _names_defined(statement: ast.stmt, own_functions: set[str]) -> set[str]:
    match statement:
        case ast.ImportFrom(names=[ast.alias("*")]):
            return {ON_IMPORT}
        case ast.Assign([ast.Attribute(ast.Name(name))]) if name in own_functions:  # such as build.inputs = "images"
            return {name}
        case ast.Import() | ast.ImportFrom():
            return {_binding(statement)[0]}
        case ast.FunctionDef() | ast.ClassDef():
            # A decorator of the module's own may register the function, which is then used without being named.
            decorators = {name[0] for decorator in statement.decorator_list for name in _dotted_names(decorator)}
            return {statement.name, ON_IMPORT} if decorators & own_functions else {statement.name}
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) | ast.TypeAlias(ast.Name(name)):
            return {name}
        case ast.Assign([ast.Tuple(targets)]) if all(isinstance(target, ast.Name) for target in targets):
            return set(map(ast.unparse, targets))
    # Any other statement counts as a whole, with all that it defines.
    names = {ON_IMPORT}
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                names.add(name)
    return names


def _dotted_names(node: ast.AST) -> Iterator[list[str]]:
    """Each name in a piece of code with the attributes that follow it, such as ["np", "random", "seed"]."""
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    if isinstance(node, ast.Name):
        yield [node.id, *attributes]
    else:
        for child in ast.iter_child_nodes(node):
            yield from _dotted_names(child)
