"""Sheets that are kept in workbooks, and the warnings for workbooks that are not read."""

import csv
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from kwdsl.compiler.diagnostics import Diagnostic, RulebookError, refuse
from kwdsl.storage.delimited import lines_and_delimiter
from kwdsl.storage.workbooks.text import SUFFIXES, workbook_in
from kwdsl.text import CONTROL

from .texts import cleaned, read_bytes


def is_workbook(file: Path) -> bool:
    """A spreadsheet's lock file, such as `~$mine.xlsx`, is not one."""
    return file.suffix.lower() in SUFFIXES and not file.name.startswith((".", "~"))


def refuse_lock_file(file: Path) -> None:
    if file.name.startswith("~$"):
        raise refuse(file, "This is a spreadsheet's lock file.", f"The workbook itself is {file.name[2:]}.")


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    from kwdsl.storage.workbooks.read import WorkbookError

    try:
        yield
    except WorkbookError as error:
        raise refuse(file, CONTROL.sub("?", error.message), CONTROL.sub("?", error.help), error.row) from None


def titles_in(file: Path) -> list[str]:
    """Of the sheets that hold anything. One whose name starts with # is a comment."""
    from kwdsl.storage.workbooks.read import sheets_in

    with _reading(file):
        return [sheet.title for sheet in sheets_in(read_bytes(file)) if not sheet.title.startswith("#")]


def read_sheet(file: Path, title: str | None) -> str:
    from kwdsl.storage.workbooks.read import chosen, sheets_in

    refuse_lock_file(file)
    with _reading(file):
        return cleaned(chosen(sheets_in(read_bytes(file)), title, file.name).text(), file)


def beside(sheet: Path) -> list[Path]:
    """The workbooks that have the same name as a sheet's file, but for the suffix."""
    with suppress(OSError):
        names = {f"{sheet.stem}{suffix}".casefold() for suffix in SUFFIXES} - {sheet.name.casefold()}
        return [sheet.parent / name for name in sorted(os.listdir(sheet.parent)) if name.casefold() in names]
    return []


def newer_beside(root: Path, texts: Mapping[str, str], *, is_named: bool) -> Iterator[Diagnostic]:
    """A warning for each unread workbook that has the name of a sheet among the `texts`, and is newer."""
    files = {name: workbook_in(name) or (name, None) for name in texts if not name.endswith(".kw")}
    read = {root / file for file, _ in files.values()}
    for name, (file, title) in files.items():
        for book in beside(root / file):
            if book not in read and is_newer(book, title, root / file, texts[name]):
                read.add(book)
                yield newer_than(book, root / file, is_named=is_named)


def is_newer(workbook: Path, title: str | None, sheet: Path, text: str) -> bool:
    """Whether it was saved after the `sheet`, which holds this `text`, and cannot be shown to hold the same cells."""
    try:
        if workbook.stat().st_mtime_ns <= sheet.stat().st_mtime_ns:
            return False
    except OSError:
        return False
    with suppress(RulebookError, csv.Error):
        return workbook.is_symlink() or _cells(read_sheet(workbook, title)) != _cells(text)
    return True


def _cells(text: str) -> list[str]:
    lines, delimiter = lines_and_delimiter(text)
    rows = ("\t".join(cell.strip().removeprefix("'") for cell in row) for row in csv.reader(lines, delimiter=delimiter))
    return [row.rstrip() for row in rows if row.strip() and not row.startswith("#")]


def not_read(workbook: Path, message: str, help: str) -> Diagnostic:
    return refuse(workbook, message, help).diagnostics[0].model_copy(update={"severity": "warning"})


def newer_than(workbook: Path, sheet: Path, *, is_named: bool) -> Diagnostic:
    """`is_named` says whether a rule names the `sheet`."""
    message = f"{workbook.name} is newer than {sheet.name}, but it is {sheet.name} that the rules read."
    remedy = f'write "{workbook.name}" after `from`' if is_named else f"give it in place of {sheet.name}"
    return not_read(workbook, message, f"To use the newer, {remedy}, or save it as {sheet.name}. If not, move it away.")


def announce(warning: Diagnostic) -> None:
    """Logs it once for each time that the workbook is saved. Unless logging is set up, that goes to standard error."""
    with suppress(OSError):
        _log(CONTROL.sub("?", str(warning)), os.stat(warning.file).st_mtime_ns)


@lru_cache(maxsize=1000)
def _log(text: str, saved: int) -> None:
    logging.getLogger("kwdsl").warning("%s", text)
