"""The cells of sheets: finding them by their headings, and reading their text as values of a type."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from kwdsl.compiler.check.names import Names
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl.compiler.syntax.numerals import number_of
from kwdsl_interpreter.english import listed, suggestion
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.types import Form, Type, Value

SOURCES = tuple(provenance.value for provenance in ast.Provenance)
"""The headings of the columns in which a row may say where some of its cells come from."""
BLANKS = ("-", "–", "—")
"""What a cell holds to say that it has no value."""

_TRUTHS = dict.fromkeys(("yes", "y", "true", "x", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\d+[-/. ]+{_MONTH}([-/. ]+\d+)?|{_MONTH}[-/. ]+\d+|\d+([-/.])\d+\4\d{{2,}}( .*)?"
    r"|\d\d?:\d\d:\d\d.*|\d\d?:0\d( [AP]M)?|\d+월 ?\d+일",
    re.I,
)


class SheetCell(NamedTuple):
    text: str
    span: Span


@lru_cache(maxsize=10_000)
def folded(text: str) -> str:
    """A heading or word, whatever its case and spacing."""
    return re.sub(r"[\s_]+", "_", text.strip().casefold())


def records(rows: list[list[SheetCell]], keys: tuple[str, ...]) -> tuple[list[SheetCell], list[dict[str, SheetCell]]]:
    """The header, which is the first row that names the `keys` columns, and each later row by heading.

    Headings are `folded`. A row that repeats the header is left out.
    """
    start = next((i for i, row in enumerate(rows) if set(keys) <= {folded(cell.text) for cell in row}), None)
    if start is None:
        raise Problem(
            f"No row has the heading {listed(keys)}.", rows[0][0].span, "The headings must name every column."
        )
    header = [SheetCell(folded(cell.text), cell.span) for cell in rows[start]]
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
            padded = row + [SheetCell("", row[-1].span)] * (len(header) - len(row))
            found.append({heading: cell for heading, cell in zip(headings, padded, strict=False) if heading})
    return header, found


def looks_like_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def refuse_date(cell: SheetCell) -> None:
    if looks_like_date(cell.text):
        help = "Format the column as text, and type the value again."
        raise Problem(
            f"{cell.text} looks like a value that a spreadsheet has turned into a date or time.", cell.span, help
        )


def label_of(text: str, width: int) -> str:
    """A hex number, with the leading zeros that a spreadsheet drops."""
    found = re.fullmatch(r"(\d+)([.,]0+)?", text)
    return found[1].zfill(width) if found else text


def value_of(cell: SheetCell, type_: Type, names: Names) -> Value:
    """Raises `Problem` if the text is no value of this type. A collection's members are parted by spaces."""
    if type_.is_collection:
        separator = r"[\s;]+|,\s" if type_.member.form is Form.NUMBER else r"[\s;,]+"
        refuse_date(cell)
        parts = filter(None, re.split(separator, cell.text))
        members = [value_of(SheetCell(part, cell.span), type_.member, names) for part in parts]
        return frozenset(members) if type_.form is Form.SET else tuple(members)
    if type_.form is Form.TEXT:
        return cell.text
    return _number(cell) if type_.form is Form.NUMBER else _named(cell, type_, names)


def _number(cell: SheetCell) -> Value:
    text = cell.text
    if re.fullmatch(r"\d{1,3}[.,]\d{3}", text) and not text.startswith("0") and not text.endswith(".000"):
        help = "Write it as a fraction, or without the mark."
        raise Problem(f"{text} could be a decimal or a number in the thousands.", cell.span, help)
    if (number := number_of(text)) is not None:
        return number
    refuse_date(cell)
    raise Problem(f"{text} is not a number.", cell.span)


def _named(cell: SheetCell, type_: Type, names: Names) -> Value:
    """A place, a piece, a truth or a word."""
    known: Mapping[str, Value]
    text, choices = cell.text, list[str]()
    if type_.is_place:
        known, text = names.board.index, label_of(text, len(next(iter(names.board.labels), "")))
    elif type_.form is Form.PIECE:
        known = {folded(piece.name): index for index, piece in enumerate(names.pieces) if piece.type == type_.name}
    elif type_.form is Form.TRUTH:
        known, choices = _TRUTHS, ["yes", "no"]
    else:
        known = {folded(word): word for word in names.kinds[type_.name]}
        choices = list(known)
    if folded(text) in known:
        return known[folded(text)]
    help = suggestion(text, known)
    if choices and not help:
        help = f"It must be {listed(choices, 'or')}."
    raise Problem(f"{cell.text} is not a known {type_}.", cell.span, help)
