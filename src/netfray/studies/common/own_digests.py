"""Digests of the code that a user names in the config, so that editing it reruns what depends on it."""

import site
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from netfray.studies.common.definitions import Source, file_under
from netfray.studies.common.digests import code_digest, files_digest


class OwnSource(Source):
    """A user's package, the modules beside it and those in the working folder. Installed libraries are not followed."""

    def __init__(self, package: str) -> None:
        spec = find_spec(package)
        assert spec is not None  # the config has imported it
        [location, *_] = spec.submodule_search_locations or [str(spec.origin)]
        super().__init__(Path(location).parent)
        self.package = package
        self.is_among_libraries = str(self.folder) in [*site.getsitepackages(), site.getusersitepackages()]

    def file_of(self, module: str) -> Path:
        beside = file_under(self.folder, module)
        if module.partition(".")[0] == self.package or (beside.exists() and not self.is_among_libraries):
            return beside
        return file_under(Path.cwd(), module)


@cache
def own_digest(name: str) -> str:
    """Digest all of the user's code that `module:function` can reach, but not its comments or layout."""
    module = name.partition(":")[0]
    source = OwnSource(module.partition(".")[0])
    if not source.file_of(module).is_file():  # a compiled module, or one in an archive
        return files_digest([path for path in [Path(str(sys.modules[module].__file__))] if path.is_file()])
    try:
        return code_digest([name], source=source)
    except LookupError:  # The module makes the function as it runs, so any part of it may matter.
        return code_digest([module], source=source)
