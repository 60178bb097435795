"""Reads rows of cells, from a CSV file as a spreadsheet saves it or from the lines of a rule file."""

import csv
import re
from collections.abc import Iterator

from kwdsl.compiler.assemble.clauses import Clause
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.load.sources import Sources
from kwdsl.compiler.syntax import ast
from kwdsl.compiler.syntax.numerals import number_of
from kwdsl.storage.delimited import lines_and_delimiter
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.limits import check_deadline

from .sheets import TOTAL, SheetCell

CELL_LIMIT, COLUMN_LIMIT = 500_000, 2000

_DASHES = re.compile(r":?-{3,}:?")
_FAILED_FORMULA = re.compile(r"#(N/A|NAME\?|DIV/0!|(REF|VALUE|NUM|NULL|SPILL|CALC)!)\s*")


def provenance_of(source: ast.RowSource, clause: Clause) -> str:
    """What the rows are marked as. Unmarked, they are printed in a game, and house rules in a variant."""
    if source.provenance:
        return source.provenance.value
    return "house" if clause.layer else "printed"


def span_of(source: ast.RowSource) -> Span:
    """Where a message about the rows as a whole points: at the file's name, or at the first row."""
    return source.file.span if isinstance(source, ast.Sheet) else source.rows[0].span


def rows_of(source: ast.RowSource, sources: Sources) -> list[list[SheetCell]]:
    """The rows that are neither blank nor a line of dashes under the headings. A listing must have some."""
    rows = _sheet_rows(source, sources) if isinstance(source, ast.Sheet) else _written_rows(source, sources)
    kept = [row for row in rows if not all(_DASHES.fullmatch(cell.text) for cell in row)]
    if not kept:
        what = (
            f'The file "{source.file.text}" is empty.' if isinstance(source, ast.Sheet) else "These rows hold nothing."
        )
        raise Problem(what, span_of(source))
    return kept


def without_totals(rows: list[dict[str, SheetCell]], key: str, report: Report) -> list[dict[str, SheetCell]]:
    """Warns of each row of totals that it leaves out. `key` heads the column that says what a row is about."""
    kept: list[dict[str, SheetCell]] = []
    for row in rows:
        name = row[key].text
        is_total = (not name or TOTAL.fullmatch(name)) and _holds_totals(row, kept)
        # Semantics 1 takes a row headed by a single word for a piece.
        if is_total and not (key == "id" and name and " " not in name and report.reads_as_released()):
            span = next(cell.span for cell in (row[key], *row.values()) if cell.text)
            report.warn(
                Problem("This row looks like totals, so it is ignored.", span, "Delete it, or put # at its start.")
            )
        else:
            kept.append(row)
    return kept


def _holds_totals(row: dict[str, SheetCell], above: list[dict[str, SheetCell]]) -> bool:
    """It has only numbers, and either a word such as `Total` or the sum of several cells above."""
    texts = {heading: cell.text for heading, cell in row.items() if cell.text}
    numbers = {heading: text for heading, text in texts.items() if not TOTAL.fullmatch(text)}
    if not numbers or not all(number_of(text) is not None or text.startswith("=") for text in numbers.values()):
        return False
    if len(numbers) < len(texts):
        return True
    check_deadline(next(iter(row.values())).span)
    sums = {heading: sum(number_of(one[heading].text) or 0 for one in above) for heading in numbers}
    return len(above) > 1 and all(number_of(text) == sums[heading] for heading, text in numbers.items())


def _written_rows(listing: ast.Listing, sources: Sources) -> Iterator[list[SheetCell]]:
    """Cells are cut from the source and not from the token, whose white space is changed, so that spans are exact."""
    lines = (sources.text(listing.span.file) or "").split("\n")
    for file, line, column, *_ in (row.span.written for row in listing.rows):
        found = re.finditer(r"\|\s*([^|]*?)\s*(?=\||$)", lines[line - 1][column - 1 :].rstrip().removesuffix("|"))
        yield [SheetCell(cell[1], Span(file, line, column + cell.start(1), column + cell.end(1))) for cell in found]


def _sheet_rows(sheet: ast.Sheet, sources: Sources) -> list[list[SheetCell]]:
    key = sources.sheet_key(sheet.file.text, sheet.span.layer)
    if key is None:
        help = "A rulebook reads only .csv, .tsv, .xlsx and .ods files in its own folder, named from that folder."
        raise Problem(f'The file "{sheet.file.text}" cannot be found.', sheet.file.span, help)
    lines, delimiter = lines_and_delimiter(sources.text(key) or "")
    reader, rows = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True), []
    cells = 0
    try:
        for row in reader:
            if (cells := cells + len(row)) > CELL_LIMIT or len(row) > COLUMN_LIMIT:
                limit = f"{CELL_LIMIT:,} cells" if cells > CELL_LIMIT else f"{COLUMN_LIMIT:,} columns"
                raise Problem(f"This sheet has more than {limit}.", Span(key, reader.line_num))
            is_comment = row and row[0].startswith("#") and not _FAILED_FORMULA.fullmatch(row[0])
            if any(text.strip() for text in row) and not is_comment:
                rows.append(list(_cells(row, key, reader.line_num, lines[reader.line_num - 1])))
    except csv.Error:
        help = "Look for a quote that is never closed."
        raise Problem("This row cannot be read as CSV.", Span(key, reader.line_num), help) from None
    return rows


def _cells(row: list[str], key: str, line: int, raw: str) -> Iterator[SheetCell]:
    """Each cell with its place in the `raw` line, and without the `="…"` or `'` that marks text in a spreadsheet."""
    at = 0
    for text in row:
        if cleaned := text:
            at, cleaned = max(at, raw.find(text, at)), " ".join(text.split())
            if cleaned.startswith(("=", "'", "#")):
                if _FAILED_FORMULA.fullmatch(cleaned):
                    message = f"{cleaned} is what a spreadsheet shows when a formula has failed."
                    raise Problem(message, Span(key, line, at + 1, at + 1 + len(text), ()), "Mend it, and save again.")
                cleaned = re.sub(r'^="(.*)"$|^\'', lambda found: found[1] or "", cleaned)
        # A map has tens of thousands of cells, and `tuple.__new__` is twice as fast as calling a named tuple.
        yield tuple.__new__(SheetCell, (cleaned, tuple.__new__(Span, (key, line, at + 1, at + 1 + len(text), ()))))
        at += len(text) + 1
