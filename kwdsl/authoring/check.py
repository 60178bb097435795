"""Checks a rulebook. A designer runs this after every edit, so it imports the compiler and nothing of the referee."""

import os
from collections.abc import Iterable, Iterator

from kwdsl.compiler.diagnostics import Diagnostic, RulebookError
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.pipeline import check_sources

Path = str | os.PathLike[str]


def check(game: Path, variants: Iterable[Path] = ()) -> list[Diagnostic]:
    """A rulebook's warnings. Raises `RulebookError` if it or its examples have faults."""
    variants = list(variants)
    sources = gather(game, variants, quiet=True)
    try:
        warnings = [*sources.passed_over, *check_sources(sources)]
    except RulebookError as error:
        raise RulebookError([*error.diagnostics, *sources.passed_over]) from None
    return [*(closed for path in (game, *variants) for closed in _closed_folders(path)), *warnings]


def _closed_folders(path: Path) -> Iterator[Diagnostic]:
    """A warning for each folder inside a rulebook that may not be read, since loading passes over it."""
    errors: list[OSError] = []
    for _, folders, _ in os.walk(path, onerror=errors.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
    for error in (error for error in errors if isinstance(error, PermissionError)):
        message = f"Any rules in this folder are left out, because it cannot be read: {error.strerror}."
        yield Diagnostic(file=error.filename, line=1, column=1, end_column=1, severity="warning", message=message)
