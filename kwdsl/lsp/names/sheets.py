"""The symbols that rows declare, in a CSV file or under a clause. Rows that cannot be read declare nothing."""

from collections.abc import Iterator
from contextlib import suppress

from kwdsl.compiler.components.rows import rows_of
from kwdsl.compiler.components.sheets import folded, records
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.load.sources import Sources
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir.board import plain_name

from .symbols import Category, Symbol

PieceClause = ast.PieceDef | ast.PieceExtension
BoardClause = ast.BoardDef | ast.BoardExtension


def row_symbols(clause: PieceClause | BoardClause, sources: Sources, only: str | None = None) -> Iterator[Symbol]:
    """A clause's pieces or hexes; or `only` those with one label, whatever its case and its leading zeros.

    The rows written under the clause come before its sheet's, since they overrule those.
    """
    if isinstance(clause, PieceClause):
        category, key, type_ = Category.PIECE, "id", clause.name.text
    else:
        category, key, type_ = Category.HEX, "hex", "hex"
    for source in _row_sources(clause):
        with suppress(Problem):
            _, rows = records(rows_of(source, sources), (key,))
            for row in rows:
                label, span = row[key]
                if label and (only is None or _plain_label(label) == _plain_label(only)):
                    cells = (f"{heading}: {cell.text}" for heading, cell in row.items() if cell.text and heading != key)
                    yield Symbol(category, label, clause, clause, type_, type_, "\n".join(cells), span)


def _row_sources(clause: PieceClause | BoardClause) -> Iterator[ast.RowSource]:
    if clause.listing and clause.listing.rows:
        yield clause.listing
    sheet = clause.extent if isinstance(clause, ast.BoardDef) else clause.sheet
    if isinstance(sheet, ast.Sheet):
        yield sheet


def _plain_label(label: str) -> str:
    return plain_name(label).casefold().lstrip("0")


def heading_symbols(table: ast.TableDef, sources: Sources) -> Iterator[Symbol]:
    """The words that head a table's columns and rows. Go-to-definition leads from each to the table's name."""
    rows: list[list[str]] = []
    if isinstance(table.rows, ast.Listing):
        rows = [row.text.strip("|").split("|") for row in table.rows.rows]
    else:
        with suppress(Problem):
            rows = [[cell.text for cell in row] for row in rows_of(table.rows, sources)]
    # A row with a single cell is a title or a note.
    header, *lines = [row for row in rows if sum(bool(text.strip()) for text in row) > 1] or [[]]
    keys = len(table.keys) or 1
    for word in dict.fromkeys(map(folded, (*header[keys:], *(text for line in lines for text in line[:keys])))):
        yield Symbol(Category.HEADING, word, table.name, table, table.name.text)
