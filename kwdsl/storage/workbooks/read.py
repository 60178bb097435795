"""Reads the sheets of an .xlsx or .ods workbook as text."""

import zipfile
from collections.abc import Mapping
from datetime import date, time, timedelta
from fractions import Fraction
from functools import lru_cache
from io import BytesIO
from typing import NamedTuple

from kwdsl.storage.archives import Archive, ArchiveError

from . import text
from .survey import CELL_LIMIT, DATE, PERCENT, UNSTORED, Findings, Place, survey

UNPACKED_LIMIT = 40_000_000
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
"""How an .xls file starts, and also an .xlsx file that has a password."""


class WorkbookError(Exception):
    def __init__(self, message: str, help: str = "", row: int = 1) -> None:
        super().__init__(message)
        self.message, self.help, self.row = message, help, row


class Sheet(NamedTuple):
    title: str
    written: str
    fault: tuple[Place, str] | None
    """Its first formula that has failed or has no value, outside a comment."""

    def text(self) -> str:
        """Raises `WorkbookError` for its fault. That of a sheet which nobody reads does no harm."""
        if self.fault is None:
            return self.written
        place, shown = self.fault
        where = f"Sheet {self.title}, cell {text.address(*place)}"
        if shown == UNSTORED:
            help = "Open the workbook in a spreadsheet, recalculate it and save it; or type the value."
            raise WorkbookError(f"{where}: This formula has no stored value.", help, place[0] + 1)
        message = f"{where}: {shown} is what a spreadsheet shows when a formula has failed."
        raise WorkbookError(message, "Mend it, and save again.", place[0] + 1)


@lru_cache(maxsize=8)
def sheets_in(data: bytes) -> tuple[Sheet, ...]:
    """Those that hold anything, hidden or not, in order. Raises `WorkbookError`."""
    if data.startswith(_OLD_OR_LOCKED):
        raise WorkbookError("This workbook has a password, or is in the old .xls format.", "Save it as a plain .xlsx.")
    try:
        archive = Archive(BytesIO(data), UNPACKED_LIMIT)
        names = (name for name in archive.names if name.lower().endswith((".xml", ".rels")) or name == "mimetype")
        parts = {name: archive.read(name) for name in names}
        if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
            raise ArchiveError("is protected by a password")
        findings = survey(parts)
        sheets = [_sheet(title, rows, findings[title]) for title, rows in _values(parts, findings).items()]
    except ArchiveError as error:
        help = "Open it in a spreadsheet, delete what is not needed, and save it as .xlsx, .ods or CSV."
        raise WorkbookError(f"This workbook {error}.", help) from None
    return tuple(filter(None, sheets))


def chosen(sheets: tuple[Sheet, ...], title: str | None, file: str) -> Sheet:
    """The sheet with this title, in any case; or without a title, the only one that is not a comment."""
    if title is None:
        found = [sheet for sheet in sheets if not sheet.title.startswith("#")]
    else:
        found = [sheet for sheet in sheets if sheet.title.casefold().split() == title.casefold().split()]
    if len(found) == 1:
        return found[0]
    if not sheets:
        raise WorkbookError("This workbook is empty.")
    titles = ", ".join(sheet.title for sheet in sheets)
    if title is None:
        raise WorkbookError(f"This workbook has the sheets {titles}.", f'Say which, as in "{file}#{sheets[0].title}".')
    raise WorkbookError(f"This workbook has no sheet {title}, or that sheet is empty.", f"It has {titles}.")


def _values(parts: Mapping[str, bytes], findings: Mapping[str, Findings]) -> dict[str, list[list[object]]]:
    """The library is given a new archive of the parts that have been surveyed, and never the file itself."""
    try:
        from python_calamine import CalamineWorkbook
    except ImportError:
        help = "Install it with `pip install python-calamine`, or save the sheet as CSV."
        raise WorkbookError("Reading a workbook needs the package python-calamine.", help) from None
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    packed.seek(0)
    try:
        with CalamineWorkbook.from_filelike(packed) as book:
            titles = [title for title in findings if title in book.sheet_names]
            if len(titles) < len(set(book.sheet_names)):
                raise ValueError("a sheet is missing")
            sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in titles)
            rows = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in sheets}
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in the library is no `Exception`.
        raise ArchiveError(f"is damaged ({error})") from None
    return {title: [list(row) for row in rows[title]] for title in rows}


def _sheet(title: str, values: list[list[object]], found: Findings) -> Sheet | None:
    rows = [
        [_written(value, found.formats.get((row, column), "")) for column, value in enumerate(line)]
        for row, line in enumerate(values)
    ]
    comments = {index for index, row in enumerate(rows) if row[0].startswith("#") and (index, 0) not in found.faults}
    fault = min((one for one in found.faults.items() if one[0][0] not in comments), default=None)
    _fill_merged(rows, found.merges)
    return Sheet(title, text.as_text(title, rows), fault) if fault or any(map(any, rows)) else None


def _written(value: object, format_: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{text.DATE}{minutes // 60}:{minutes % 60:02}:{seconds:02}>"
    if isinstance(value, date | time) or format_ == DATE:
        return f"{text.DATE}{value}>"
    if isinstance(value, int | float):
        return f"{_number(value * 100)}%" if format_ == PERCENT else _number(value).zfill(len(format_))
    return f"'{value}" if text.DECIMAL.fullmatch(value := str(value).strip()) else value


def _number(value: float) -> str:
    """A third is 1/3. 1.125 gains a zero, so that it cannot be taken for a number in the thousands."""
    if not abs(value) < 1e15:
        return str(value)
    decimal = f"{value:.12f}".rstrip("0").rstrip(".")
    places = len(decimal.partition(".")[2])
    if places > 9 and abs((near := Fraction(value).limit_denominator(1000)) - value) < 1e-11:
        return str(near)
    return f"{decimal}0" if places == 3 and value >= 1 else decimal


def _fill_merged(rows: list[list[str]], merges: list[tuple[Place, Place]]) -> None:
    """A merged cell's value stands in each cell that it covers, but only once in a row that holds nothing else.

    Such a row is a title, and would pass for a row of headings if it were filled.
    """
    covered = 0
    for (top, left), (bottom, right) in merges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        value, right = rows[top][left], min(right, len(rows[top]) - 1)
        for index, row in enumerate(rows[top : bottom + 1]):
            if (covered := covered + len(row)) > 20 * CELL_LIMIT:
                raise ArchiveError("has too many merged cells")
            is_title = not any(row[:left]) and not any(row[right + 1 :])
            row[left : right + 1] = ["" if is_title else value] * (right + 1 - left)
            if index == 0:
                row[left] = value
