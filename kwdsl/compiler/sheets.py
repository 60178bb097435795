"""Reading CSV files as spreadsheets save them, and their cells as typed values."""

import csv
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from ..interpreter.errors import Span
from ..interpreter.operations import exact
from ..interpreter.types import Type, Value
from ..interpreter.words import listed, suggestion
from .assemble import Clause
from .diagnostics import Problem
from .names import Names
from .sources import Sources
from .syntax import Node

CELL_LIMIT, COLUMN_LIMIT = 500_000, 2000
SOURCES = ("printed", "ruling", "reconstructed", "house")

_TRUTHS = dict.fromkeys(("yes", "y", "true", "x", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\d+[-/. ]+{_MONTH}([-/. ]+\d+)?|{_MONTH}[-/. ]+\d+|\d+([-/.])\d+\4\d{{2,}}( .*)?"
    r"|\d\d?:\d\d:\d\d.*|\d\d?:0\d( [AP]M)?|\d+월 ?\d+일",
    re.I,
)


class Cell(NamedTuple):
    text: str
    span: Span


@lru_cache(maxsize=10_000)
def folded(text: str) -> str:
    """A heading or word, whatever its case and spacing."""
    return re.sub(r"[\s_]+", "_", text.strip().casefold())


def source_of(sheet: Node, clause: Clause, default: str = "printed") -> str:
    marked = sheet.find("source")
    return marked[0].text if marked else "house" if clause.layer and default == "printed" else default


def rows_of(sheet: Node, sources: Sources) -> list[list[Cell]]:
    """The rows of a sheet that are not blank. A variant may read its base's sheets."""
    own = sheet.span.file.partition("/")[0]
    keys = [f"{name}/{sheet[0].text}" for name in (own, *(layer.name for layer in sources.layers))]
    key = next((key for key in keys if sources.text(key) is not None), None)
    if key is None:
        help = "A rulebook reads only .csv and .tsv files in its own folder, named from that folder."
        raise Problem(f'The file "{sheet[0].text}" cannot be found.', sheet[0].span, help)
    lines = (sources.text(key) or "").split("\n")
    delimiter = max(
        ",;\t|",
        key=lambda mark: sum(mark in line for line in lines[:50]) * 99 + max(line.count(mark) for line in lines[:50]),
    )
    if re.fullmatch(r'"?sep=.?"?', lines[0].strip(" "), re.I):
        delimiter, lines[0] = lines[0].strip(' "')[4:] or ",", ""
    reader, rows = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True), []
    cells = 0
    try:
        for row in reader:
            if (cells := cells + len(row)) > CELL_LIMIT or len(row) > COLUMN_LIMIT:
                limit = f"{CELL_LIMIT:,} cells" if cells > CELL_LIMIT else f"{COLUMN_LIMIT:,} columns"
                raise Problem(f"This sheet has more than {limit}.", Span(key, reader.line_num))
            if any(text.strip() for text in row) and not row[0].startswith("#"):
                rows.append(list(_cells(row, key, reader.line_num, lines[reader.line_num - 1])))
    except csv.Error:
        raise Problem(
            "This row cannot be read as CSV.", Span(key, reader.line_num), "Look for a quote that is never closed."
        ) from None
    if not rows:
        raise Problem(f'The file "{sheet[0].text}" is empty.', sheet[0].span)
    return rows


def _cells(row: list[str], key: str, line: int, raw: str) -> Iterator[Cell]:
    at = 0
    for text in row:
        if cleaned := text:
            at, cleaned = max(at, raw.find(text, at)), " ".join(text.split())
            if cleaned.startswith(("=", "'")):
                cleaned = re.sub(r'^="(.*)"$|^\'', lambda found: found[1] or "", cleaned)
        yield tuple.__new__(Cell, (cleaned, tuple.__new__(Span, (key, line, at + 1, at + 1 + len(text)))))
        at += len(text) + 1


def records(rows: list[list[Cell]], keys: tuple[str, ...]) -> tuple[list[Cell], list[dict[str, Cell]]]:
    """The header, which is the first row that names the `keys` columns, and each later row by heading."""
    start = next((i for i, row in enumerate(rows) if set(keys) <= {folded(cell.text) for cell in row}), None)
    if start is None:
        raise Problem(
            f"No row has the heading {listed(keys)}.", rows[0][0].span, "The headings must name every column."
        )
    header = [Cell(folded(cell.text), cell.span) for cell in rows[start]]
    headings = [cell.text for cell in header]
    for index, cell in enumerate(header):
        if cell.text and cell.text in headings[:index]:
            raise Problem(f"There are two columns headed {cell.text}.", cell.span)
    found = []
    for row in rows[start + 1 :]:
        if extra := [cell for cell in row[len(header) :] if cell.text]:
            raise Problem(
                "This row has more cells than there are headings.",
                extra[0].span,
                "Put quotes round a cell that holds a comma.",
            )
        if folded(row[0].text) != headings[0] or [folded(cell.text) for cell in row] != headings:
            padded = row + [Cell("", row[-1].span)] * (len(header) - len(row))
            found.append({heading: cell for heading, cell in zip(headings, padded, strict=False) if heading})
    return header, found


@lru_cache(maxsize=10_000)
def number_of(text: str) -> int | Fraction | None:
    text = text.replace("−", "-").replace("–", "-").replace("½", "1/2")
    if re.fullmatch(r"[+-]?(\d{1,12}(/[1-9]\d{0,11})?|\d{0,12}[.,]\d{1,12}([eE][+-]?\d\d?)?)", text, re.ASCII):
        return exact(Fraction(text.replace(",", ".")))
    return None


def looks_like_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def refuse_date(cell: Cell) -> None:
    if looks_like_date(cell.text):
        help = "Format the column as text, and type the value again."
        raise Problem(
            f"{cell.text} looks like a value that a spreadsheet has turned into a date or time.", cell.span, help
        )


def label_of(text: str, width: int) -> str:
    """A hex number, with the leading zeros that a spreadsheet drops."""
    found = re.fullmatch(r"(\d+)([.,]0+)?", text)
    return found[1].zfill(width) if found else text


def value_of(cell: Cell, type_: Type, names: Names) -> Value:
    text = cell.text
    if type_.is_collection:
        separator = r"[\s;]+|,\s" if type_.member.form == "number" else r"[\s;,]+"
        refuse_date(cell)
        members = [value_of(Cell(part, cell.span), type_.member, names) for part in re.split(separator, text) if part]
        return frozenset(members) if type_.form == "set" else tuple(members)
    known: dict[str, Value]
    if type_.form == "text":
        return text
    if type_.form == "number":
        if re.fullmatch(r"\d{1,3}[.,]\d{3}", text) and not text.startswith("0") and not text.endswith(".000"):
            raise Problem(
                f"{text} could be a decimal or a number in the thousands.",
                cell.span,
                "Write it as a fraction, or without the mark.",
            )
        if (number := number_of(text)) is not None:
            return number
        refuse_date(cell)
        raise Problem(f"{text} is not a number.", cell.span)
    if type_.is_place:
        known, text = names.board.index, label_of(text, len(next(iter(names.board.labels), "")))
    elif type_.form == "piece":
        known = {folded(piece.name): index for index, piece in enumerate(names.pieces) if piece.type == type_.name}
    else:
        known = _TRUTHS if type_.form == "truth" else {folded(word): word for word in names.kinds[type_.name]}
    if folded(text) not in known:
        choices = f"It must be {listed(known if type_.form == 'kind' else ('yes', 'no'), 'or')}."
        help = suggestion(text, known) or choices * (type_.form in ("kind", "truth"))
        raise Problem(f"{cell.text} is not a known {type_}.", cell.span, help)
    return known[folded(text)]
