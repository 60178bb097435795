"""A workbook's sheet as text, which is what the compiler reads and a record carries.

Each row is a line, with tabs between its cells, so a place in the text gives a cell's address. The last line is a
comment that names the sheet. A date is written as `<date …>`, and text that looks like a decimal has an apostrophe.
"""

import csv
import io
import re
from collections.abc import Iterable, Sequence

SUFFIXES = (".xlsx", ".ods")
DATE = "<date "
DECIMAL = re.compile(r"\d+\.\d+")
_LAST_LINE = "\n#sheet\t"
_NAME = re.compile(r"(.*?\.(?:xlsx|ods))(?:#(.*))?", re.IGNORECASE)


def workbook_in(name: str) -> tuple[str, str | None] | None:
    """The file and the sheet in a name such as `mine.xlsx#crt`. None unless it is a workbook's."""
    found = _NAME.fullmatch(name)
    return (found[1], found[2]) if found else None


def as_text(title: str, rows: Iterable[Sequence[str]]) -> str:
    out = io.StringIO()
    csv.writer(out, delimiter="\t", lineterminator="\n").writerows([" ".join(c.split()) for c in row] for row in rows)
    return f"{out.getvalue().removesuffix(chr(10))}{_LAST_LINE}{' '.join(title.split())}"


def title_of(text: str) -> str | None:
    """The name of the sheet that this text was made from. None for any other text."""
    _, mark, title = text.rpartition(_LAST_LINE)
    return title if mark and "\n" not in title else None


def address(row: int, column: int) -> str:
    """B3, for row 2 and column 1."""
    letters, column = "", column + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row + 1}"


def cell_at(text: str, line: int, column: int) -> str:
    """Such as `Sheet crt, cell B3`, for a line and column that count from 1. Empty unless the text is a workbook's."""
    if (title := title_of(text)) is None:
        return ""
    before = "".join(text.split("\n")[line - 1 : line])[: column - 1]
    return f"Sheet {title}, cell {address(line - 1, before.count(chr(9)))}"
