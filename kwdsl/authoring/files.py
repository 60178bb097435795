"""Writing a designer's files: all or none, and never over what is there unless asked."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

from kwdsl.compiler.load.files import check_access
from kwdsl.compiler.load.texts import read_text
from kwdsl.referee.errors import UsageError
from kwdsl.storage.atomic import drafted
from kwdsl.storage.paths import bundled_games, bundled_root


def write_all(files: Mapping[Path, bytes], *, force: bool = False) -> None:
    if taken := [path for path in files if os.path.lexists(path) and not force]:
        raise UsageError(f"{taken[0]} already exists. Choose another name, or add --force to overwrite it.")
    try:
        with ExitStack() as stack:  # Nothing is replaced until every file has been written.
            drafts: dict[Path, Path] = {}
            for path, data in files.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path] = stack.enter_context(drafted(path.resolve(), data, mode=0o644))
            for path, draft in drafts.items():
                os.replace(draft, path.resolve())
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from None


def _rule_files(names: Iterable[str]) -> Iterator[Path]:
    for name in names:
        path = bundled_root() / name if name in bundled_games() else Path(name)
        check_access(path)
        if not path.exists():
            raise UsageError(f"There is no game, folder or file {name!r}.")
        if not path.is_dir() and path.suffix != ".kw":
            raise UsageError(f"{name} is not a .kw file.")
        found = sorted(path.rglob("*.kw")) if path.is_dir() else [path]
        yield from (file for file in found if not any(part.startswith(".") for part in file.parts[len(path.parts) :]))


def unformatted(names: Iterable[str]) -> dict[Path, bytes]:
    """The rule files of games, folders or files that are not laid out as they should be, each as it should be."""
    from .formatter import formatted  # The parser is slow to import, and most commands do without it.

    wanted = {path: formatted(read_text(path), str(path)).encode() for path in _rule_files(names)}
    return {path: data for path, data in wanted.items() if path.read_bytes() != data}
