"""The modules of a user's current folder, held as source text so that a worker on any machine can import them."""

import ast
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import resolve_name, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

_NEVER_LOCAL = frozenset({*sys.stdlib_module_names, "kwdsl", "kwdsl_interpreter"})


class Module(NamedTuple):
    path: str
    source: bytes
    is_package: bool


def local_modules(name: str, folder: Path) -> dict[str, Module]:
    """The named module if it lies in the folder, with every module there that its `import` statements lead to."""
    found: dict[str, Module] = {}
    waiting = [name]
    while waiting:
        name = waiting.pop()
        if name in found or name.partition(".")[0] in _NEVER_LOCAL:
            continue
        base = folder.joinpath(*name.split("."))
        file = next((one for one in (base / "__init__.py", base.with_suffix(".py")) if one.is_file()), None)
        if file:
            found[name] = module = Module(str(file), file.read_bytes(), file.parent == base)
            waiting += _imports(name, module)
        elif any(one.startswith(f"{name}.") for one in found):  # A folder with no `__init__.py`.
            found[name] = Module(str(base / "__init__.py"), b"", True)
        if "." in name:
            waiting.append(name.rpartition(".")[0])
    return dict(sorted(found.items()))


def _imports(name: str, module: Module) -> Iterator[str]:
    """The names that may be modules. A mistake in the source is left for the import itself to report."""
    package = name if module.is_package else name.rpartition(".")[0]
    with suppress(SyntaxError, ValueError, ImportError):
        for node in ast.walk(ast.parse(module.source)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                yield from (source, *(f"{source}.{alias.name}" for alias in node.names if alias.name != "*"))


class _Loader(SourceLoader):
    def __init__(self, module: Module) -> None:
        self.module = module

    def get_filename(self, fullname: str) -> str:
        return self.module.path

    def get_data(self, path: str) -> bytes:
        return self.module.source if path == self.module.path else Path(path).read_bytes()


class _Finder(MetaPathFinder):
    def __init__(self) -> None:
        self.modules: dict[str, Module] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if (module := self.modules.get(name)) is None:
            return None
        inside = [str(Path(module.path).parent)] if module.is_package else None
        return spec_from_file_location(name, module.path, loader=_Loader(module), submodule_search_locations=inside)


_FINDER = _Finder()


def make_importable(modules: Mapping[str, Module]) -> None:
    """A Dask worker outlives a job, so if any of these has changed, all that earlier jobs sent are forgotten."""
    known = _FINDER.modules
    if any(known.get(name, module) != module for name, module in modules.items()):
        for name in known:
            sys.modules.pop(name, None)
        known.clear()
    for name in modules.keys() - known.keys():
        sys.modules.pop(name, None)
        known[name] = modules[name]
    if modules and _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
