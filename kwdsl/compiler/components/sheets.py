"""Reading rows, from CSV files as spreadsheets save them or from a rule file, and their cells as typed values."""

import csv
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from kwdsl.compiler.assemble.variants import Clause
from kwdsl.compiler.check.names import Names
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.load.sources import Sources
from kwdsl.compiler.syntax.tree import Node
from kwdsl.storage.delimited import lines_and_delimiter
from kwdsl_interpreter.english import listed, suggestion
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.arithmetic import exact
from kwdsl_interpreter.ir.types import Form, Type, Value

CELL_LIMIT, COLUMN_LIMIT = 500_000, 2000
SOURCES = ("printed", "ruling", "reconstructed", "house")

BLANKS = ("-", "–", "—")

_RULING = re.compile(r":?-{3,}:?")
_FAILED = re.compile(r"#(N/A|NAME\?|DIV/0!|(REF|VALUE|NUM|NULL|SPILL|CALC)!)\s*")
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


def bodies_of(declaration: Node) -> list[Node]:
    """Its sheet, and then the rows that are written under it."""
    return [part for part in declaration if part.kind == "sheet" or part.find("ROW")]


def span_of(body: Node) -> Span:
    return (body.find("ROW") or body[0]).span


def rows_of(body: Node, sources: Sources) -> list[list[Cell]]:
    """Those that are not blank, nor a line of dashes under the headings."""
    rows = _sheet_rows(body, sources) if body.kind == "sheet" else _written_rows(body, sources)
    rows = [row for row in rows if not all(_RULING.fullmatch(cell.text) for cell in row)]
    if not rows:
        what = f'The file "{body[0].text}" is empty.' if body.kind == "sheet" else "These rows hold nothing."
        raise Problem(what, span_of(body))
    return rows


def _written_rows(body: Node, sources: Sources) -> Iterator[list[Cell]]:
    lines = (sources.text(body.span.file) or "").split("\n")
    for file, line, column, _ in (row.span for row in body if row.kind == "ROW"):
        found = re.finditer(r"\|\s*([^|]*?)\s*(?=\||$)", lines[line - 1][column - 1 :].rstrip().removesuffix("|"))
        yield [Cell(cell[1], Span(file, line, column + cell.start(1), column + cell.end(1))) for cell in found]


def _sheet_rows(sheet: Node, sources: Sources) -> list[list[Cell]]:
    """A variant may read its base's sheets."""
    own = sheet.span.file.partition("/")[0]
    keys = [f"{name}/{sheet[0].text}" for name in (own, *(layer.name for layer in sources.layers))]
    key = next((key for key in keys if sources.text(key) is not None), None)
    if key is None:
        help = "A rulebook reads only .csv and .tsv files in its own folder, named from that folder."
        raise Problem(f'The file "{sheet[0].text}" cannot be found.', sheet[0].span, help)
    lines, delimiter = lines_and_delimiter(sources.text(key) or "")
    reader, rows = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True), []
    cells = 0
    try:
        for row in reader:
            if (cells := cells + len(row)) > CELL_LIMIT or len(row) > COLUMN_LIMIT:
                limit = f"{CELL_LIMIT:,} cells" if cells > CELL_LIMIT else f"{COLUMN_LIMIT:,} columns"
                raise Problem(f"This sheet has more than {limit}.", Span(key, reader.line_num))
            is_comment = row and row[0].startswith("#") and not _FAILED.fullmatch(row[0])
            if any(text.strip() for text in row) and not is_comment:
                rows.append(list(_cells(row, key, reader.line_num, lines[reader.line_num - 1])))
    except csv.Error:
        raise Problem(
            "This row cannot be read as CSV.", Span(key, reader.line_num), "Look for a quote that is never closed."
        ) from None
    return rows


def _cells(row: list[str], key: str, line: int, raw: str) -> Iterator[Cell]:
    at = 0
    for text in row:
        if cleaned := text:
            at, cleaned = max(at, raw.find(text, at)), " ".join(text.split())
            if cleaned.startswith(("=", "'", "#")):
                if _FAILED.fullmatch(cleaned):
                    message = f"{cleaned} is what a spreadsheet shows when a formula has failed."
                    raise Problem(message, Span(key, line, at + 1, at + 1 + len(text)), "Mend it, and save again.")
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
        separator = r"[\s;]+|,\s" if type_.member.form is Form.NUMBER else r"[\s;,]+"
        refuse_date(cell)
        members = [value_of(Cell(part, cell.span), type_.member, names) for part in re.split(separator, text) if part]
        return frozenset(members) if type_.form is Form.SET else tuple(members)
    known: dict[str, Value]
    if type_.form is Form.TEXT:
        return text
    if type_.form is Form.NUMBER:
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
    elif type_.form is Form.PIECE:
        known = {folded(piece.name): index for index, piece in enumerate(names.pieces) if piece.type == type_.name}
    else:
        known = _TRUTHS if type_.form is Form.TRUTH else {folded(word): word for word in names.kinds[type_.name]}
    if folded(text) not in known:
        choices = f"It must be {listed(known if type_.form is Form.KIND else ('yes', 'no'), 'or')}."
        help = suggestion(text, known) or choices * (type_.form in (Form.KIND, Form.TRUTH))
        raise Problem(f"{cell.text} is not a known {type_}.", cell.span, help)
    return known[folded(text)]
