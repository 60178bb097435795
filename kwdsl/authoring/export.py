"""A rulebook's tables, pieces and map as CSV that a spreadsheet opens without damage, and that reads back the same."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import product

from kwdsl.compiler.components.sheets import SOURCES, looks_like_date
from kwdsl.referee.charts import cell_text
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.tables import Table

Rows = Iterator[list[str]]


def protected(text: str) -> str:
    """A spreadsheet makes a date of 1/2, a formula of =1 and 802 of 0802. It leaves them alone after an apostrophe."""
    is_plain = re.fullmatch(r"-?[1-9]\d{0,9}|0|-|", text) or (text[0].isalpha() and not looks_like_date(text))
    return text if is_plain and text.upper() not in ("TRUE", "FALSE") else f"'{text}"


def as_csv(rows: Rows) -> bytes:
    """With a byte-order mark, without which Excel misreads accents."""
    out = io.StringIO()
    csv.writer(out).writerows([protected(cell) for cell in row] for row in rows)
    return out.getvalue().encode("utf-8-sig")


def table_rows(program: Program, table: Table) -> Rows:
    yield [*table.keys, *table.columns.headings]
    keys = product(*(axis.headings for axis in table.rows))
    for key, cells, sources in zip(keys, table.cells, table.sources, strict=True):
        texts = (cell_text(program, cell, type_) or "-" for cell, type_ in zip(cells, table.types, strict=True))
        yield [
            *key,
            *(
                f"{text} (reconstructed)" if source == "reconstructed" else text
                for text, source in zip(texts, sources, strict=True)
            ),
        ]


def sheet_rows(program: Program, owner: str) -> Rows:
    """Every hex, or every piece of a type, with what its sheets give."""
    given = [a for a in program.attributes.values() if a.owner == owner and a.sources]
    names, axes = dict(enumerate(program.board.labels)), []
    if owner == "hex" and not program.board.is_grid:
        axes = [program.attributes["hex.column"], program.attributes["hex.row"]]
    if owner != "hex":
        names = {index: piece.name for index, piece in enumerate(program.pieces) if piece.type == owner}
    marks = [s for s in SOURCES[1:3] if any(a.sources[index] == s for a in given for index in names)]
    yield ["hex" if owner == "hex" else "id", *(a.name for a in (*axes, *given)), *marks]
    for index, name in names.items():
        cells = {a: cell_text(program, a.values[index], a.type) for a in given}
        marked = (" ".join(a.name for a in given if cells[a] and a.sources[index] == mark) for mark in marks)
        yield [name, *(str(axis.values[index]) for axis in axes), *cells.values(), *marked]


def hexside_rows(program: Program) -> Rows:
    yield ["hex_a", "hex_b", "features", "reconstructed"]
    for a, b, features, source in program.board.hexsides:
        labels = program.board.labels
        yield [labels[a], labels[b], " ".join(sorted(features)), "yes" if source == "reconstructed" else ""]
