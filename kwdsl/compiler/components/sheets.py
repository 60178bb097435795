"""The cells of sheets: finding them by their headings, and reading their text as values of a type."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from kwdsl.compiler.check.names import Names
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.syntax import ast
from kwdsl.compiler.syntax.numerals import number_of
from kwdsl.storage.workbooks.text import DATE, DECIMAL, workbook_in
from kwdsl_interpreter.english import listed, suggestion
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.board import Board
from kwdsl_interpreter.ir.types import Form, Type, Value

SOURCES = tuple(provenance.value for provenance in ast.Provenance)
"""The headings of the columns in which a row may say where some of its cells come from."""
REMOVED = "removed"
"""The heading of the column in which an extension takes pieces out of the game, unless it is an attribute's name."""
BLANKS = ("-", "–", "—")
"""What a cell holds to say that it has no value."""
BRACKETS = ("()", "[]", "{}", "<>")
THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3}|\.(?!000)\d{3})")
"""A number whose comma or point could be either a decimal mark or a separator of thousands."""
TOTAL = re.compile(
    r"((grand|sub)[ -]?)?totals?(:? .*|:)?|.* total:?|(sum|summe|gesamt|합계|총계|소계):?", re.IGNORECASE
)
DELETE_ROW = "If this row holds totals or a remark, delete it, or put # at its start."
DELETE_COLUMN = "If this column holds remarks or totals, delete it."

_REMARKS = re.compile(r"((foot)?note|remark|comment|source)s?:?( .*)?|비고|", re.IGNORECASE)
TRUTHS = dict.fromkeys(("yes", "y", "true", "x", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\d+[-/. ]+{_MONTH}([-/. ]+\d+)?|{_MONTH}[-/. ]+\d+|\d+([-/.])\d+\4\d{{2,}}( .*)?"
    r"|\d\d?:\d\d:\d\d.*|\d\d?:0\d( [AP]M)?|\d+월 ?\d+일",
    re.I,
)


class SheetCell(NamedTuple):
    text: str
    span: Span


class NotANumber(Problem):
    def __init__(self, cell: SheetCell) -> None:
        super().__init__(f"{cell.text} is not a number.", cell.span)
        self.text = cell.text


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
                "Put quotes round a cell that holds a comma. Give a column of remarks a heading, or delete it.",
            )
        if folded(row[0].text) != headings[0] or [folded(cell.text) for cell in row] != headings:
            padded = row + [SheetCell("", row[-1].span)] * (len(header) - len(row))
            found.append({heading: cell for heading, cell in zip(headings, padded, strict=False) if heading})
    return header, found


def is_aside(heading: str) -> bool:
    """Whether it is blank, or is a usual heading for totals or remarks."""
    return bool(TOTAL.fullmatch(heading) or _REMARKS.fullmatch(heading))


def looks_like_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def refuse_stored_date(cell: SheetCell) -> None:
    """A workbook says which of its cells are dates, so those are refused even where any text would do."""
    if cell.text.startswith(DATE) and workbook_in(cell.span.file):
        message = f"The spreadsheet has turned what was typed here into a date or time, {cell.text[len(DATE) : -1]}."
        raise Problem(message, cell.span, "Format the column as text, and type the value again.")


def refuse_converted_name(cell: SheetCell) -> None:
    """For a place or an id. In a workbook, a decimal that has no apostrophe before it is stored as a number."""
    refuse_stored_date(cell)
    is_bare = cell.span.end - cell.span.column == len(cell.text)
    if is_bare and DECIMAL.fullmatch(cell.text) and workbook_in(cell.span.file):
        message = f"{cell.text} is stored as a number, so it may have been typed as {cell.text}0."
        raise Problem(message, cell.span, "Format the column as text, and type the value again.")


def refuse_date(cell: SheetCell) -> None:
    refuse_stored_date(cell)
    if looks_like_date(cell.text):
        help = "Format the column as text, and type the value again."
        raise Problem(
            f"{cell.text} looks like a value that a spreadsheet has turned into a date or time.", cell.span, help
        )


def label_of(text: str, width: int) -> str:
    """A hex number, with the leading zeros that a spreadsheet drops."""
    found = re.fullmatch(r"(\d+)([.,]0+)?", text)
    return found[1].zfill(width) if found else text


def members_of(text: str, type_: Type) -> list[str]:
    """The texts of a collection's members. A comma between digits is a decimal mark."""
    return list(filter(None, re.split(r"[\s;]+|,\s" if type_.member.form is Form.NUMBER else r"[\s;,]+", text)))


def value_of(cell: SheetCell, type_: Type, names: Names, report: Report) -> Value:
    """Raises `Problem` if the text is no value of this type. A collection's members are parted by spaces."""
    refuse_stored_date(cell)
    if type_.is_collection:
        refuse_date(cell)
        parts = _ids_in(cell.text, names) if type_.member.form is Form.PIECE else members_of(cell.text, type_)
        cells = labels_in(cell, names.board) if type_.member.is_place else [SheetCell(one, cell.span) for one in parts]
        members = [value_of(one, type_.member, names, report) for one in cells]
        return frozenset(members) if type_.form is Form.SET else tuple(members)
    if type_.form is Form.TEXT:
        return cell.text
    return _number(cell, report) if type_.form is Form.NUMBER else _named(cell, type_, names)


def labels_in(cell: SheetCell, board: Board) -> list[SheetCell]:
    """The places that a cell lists, each with its own span. The longest name that fits is taken. None is checked."""
    refuse_converted_name(cell)
    if board.longest_label == 1 and re.fullmatch(r"\d+([.,]0+)?", cell.text):
        return [cell]
    words, found, at = list(re.finditer(r"[^\s,;]+", cell.text)), [], 0
    while at < len(words):
        start, ends = words[at].start(), [word.end() for word in words[at : at + board.longest_label]]
        length = next((n for n in range(len(ends), 1, -1) if board.is_label(cell.text[start : ends[n - 1]])), 1)
        column, end = cell.span.column, ends[length - 1]
        span = cell.span if length == len(words) else cell.span._replace(column=column + start, end=column + end)
        found.append(SheetCell(cell.text[start:end], span))
        at += length
    return found


def _ids_in(text: str, names: Names) -> list[str]:
    """Ids that hold spaces are parted by commas or semicolons."""
    spaced = {piece.name.casefold() for piece in names.pieces if " " in piece.name}
    parts = (part.strip() for part in re.split("[;,]", text))
    return [id_ for part in parts for id_ in ([part] if part.casefold() in spaced else part.split())]


def mixed_number(text: str) -> Fraction | None:
    """The value of a whole number and a half, such as `1½`."""
    found = re.fullmatch(r"([+-]?\d{1,9}) ?½", text.replace("−", "-"), re.ASCII)
    return Fraction(f"{found[1]}.5") if found else None


def number_in(cell: SheetCell, report: Report) -> int | Fraction | None:
    """Semantics 1 reads `1½` as 11/2."""
    plain, mixed = number_of(cell.text), mixed_number(cell.text)
    return plain if mixed in (None, plain) or (plain is not None and report.reads_as_released()) else mixed


def _number(cell: SheetCell, report: Report) -> Value:
    text = cell.text
    if THOUSANDS.fullmatch(text):
        help = "Write it as a fraction, or without the mark."
        raise Problem(f"{text} could be a decimal or a number in the thousands.", cell.span, help)
    if (number := number_in(cell, report)) is not None:
        return number
    refuse_date(cell)
    raise NotANumber(cell)


def _named(cell: SheetCell, type_: Type, names: Names) -> Value:
    """A place, a piece, a truth or a word."""
    known: Mapping[str, Value]
    text, choices = cell.text, list[str]()
    if type_.is_place or type_.form is Form.PIECE:
        refuse_converted_name(cell)
    if type_.is_place:
        if not names.board.is_grid and (place := names.board.find(label_of(text, 0))) is not None:
            return place
        known = names.board.index
        text = text if text in known else label_of(text, len(next(iter(names.board.labels), "")))
    elif type_.form is Form.PIECE:
        known = {folded(piece.name): index for index, piece in enumerate(names.pieces) if piece.type == type_.name}
    elif type_.form is Form.TRUTH:
        known, choices = TRUTHS, ["yes", "no"]
    else:
        known = {folded(word): word for word in names.kinds[type_.name]}
        choices = list(known)
    if folded(text) in known:
        return known[folded(text)]
    help = suggestion(text, names.board.places if type_.is_place else known)
    if choices and not help:
        help = f"It must be {listed(choices, 'or')}."
    what = names.board.noun if type_.form is Form.HEX else type_
    raise Problem(f"{cell.text} is not a known {what}.", cell.span, help)


def is_yes(cell: SheetCell) -> bool:
    """A blank is no."""
    if cell.text and cell.text not in BLANKS and folded(cell.text) not in TRUTHS:
        raise Problem(f"{cell.text} must be yes or no.", cell.span)
    return TRUTHS.get(folded(cell.text), False)
