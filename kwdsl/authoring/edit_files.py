"""Edits from a file: statements, one to a line, or a spreadsheet of pieces, hexes and states."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from kwdsl.compiler.load.workbooks import announce, newer_beside, read_sheet
from kwdsl.referee.edits import Statement, split
from kwdsl.referee.errors import UsageError
from kwdsl.storage.delimited import lines_and_delimiter
from kwdsl.storage.encoding import decode_text
from kwdsl.storage.workbooks.text import DATE, cell_at, workbook_in
from kwdsl_interpreter.english import suggestion
from kwdsl_interpreter.ir.program import Program

_SIZE_LIMIT = 1_000_000
_ALIASES = {"id": "piece", "place": "hex"}


def read_edits(path: Path, program: Program) -> list[Statement]:
    """Raises `UsageError`, `RulebookError` or `OSError`."""
    if book := workbook_in(path.name):
        return list(_sheet(path, _workbook_sheet(path.with_name(book[0]), book[1]), program))
    with path.open("rb") as file:
        raw = file.read(_SIZE_LIMIT + 1)
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{path}: If this is a workbook, save it as .xlsx, .ods or CSV, with a name to match.")
    if len(raw) > _SIZE_LIMIT:
        raise UsageError(f"{path}: A file of edits may have at most {_SIZE_LIMIT:,} bytes.")
    lines = decode_text(raw).splitlines()
    if path.suffix.casefold() in (".csv", ".tsv"):
        for warning in newer_beside(path.parent, {path.name: "\n".join(lines)}, is_named=False):
            announce(warning)
        return list(_sheet(path, "\n".join(lines), program))
    return [Statement(text, f"{path}:{number}") for number, line in enumerate(lines, 1) for text in split(line)]


def _workbook_sheet(path: Path, title: str | None) -> str:
    text = read_sheet(path, title)
    for number, line in enumerate(text.split("\n"), 1):
        if DATE in line and not line.startswith("#"):
            where = cell_at(text, number, line.index(DATE) + 1)
            raise UsageError(f"{path}: {where}: This has become a date. Format it as text, and type it again.")
    return re.sub(r"(?m)(^|\t)'(?=[\d.]+(\t|$))", r"\1", text)


def _sheet(path: Path, text: str, program: Program) -> Iterator[Statement]:
    """The pieces are placed first, so that a hex's state in the sheet stands over what an arrival does to it."""
    lines, delimiter = lines_and_delimiter(text)
    reader = csv.reader(lines, delimiter=delimiter)
    try:
        rows = [(f"{path}:{reader.line_num}", [" ".join(cell.split()) for cell in row]) for row in reader]
    except csv.Error as error:
        raise UsageError(f"{path}:{reader.line_num}: This row cannot be read: {error}.") from None
    rows = [(where, cells) for where, cells in rows if any(cells) and not cells[0].startswith("#")]
    if not rows:
        return
    headings = _headings(*rows[0], program)
    found = []
    for where, cells in rows[1:]:
        if any(cell and not (index < len(headings) and headings[index]) for index, cell in enumerate(cells)):
            raise UsageError(f"{where}: This row has a cell under no heading.")
        row = {heading: cell for heading, cell in zip(headings, cells, strict=False) if cell}
        found += [Statement(statement, where) for statement in _row(where, row, program)]
    for statement in sorted(found, key=lambda one: one.text.startswith("set")):
        if split(statement.text) != [statement.text]:
            raise UsageError(f"{statement.where}: A cell holds one value, with no `;` or `#`.")
        yield statement


def _headings(where: str, cells: list[str], program: Program) -> list[str]:
    names = [cell.casefold().replace(" ", "_") for cell in cells]
    headings = [_ALIASES.get(name, name) for name in names]
    states = (a.name for a in program.attributes.values() if a.column is not None and a.owner not in ("", "side"))
    known = sorted({"piece", "hex", *states} - set(_ALIASES))
    for heading in filter(None, headings):
        if heading not in known:
            hint = suggestion(heading, known) or f"The first row names the columns, from: {', '.join(known)}."
            raise UsageError(f"{where}: No state of a piece or hex is named {heading}. {hint}")
        if headings.count(heading) > 1:
            raise UsageError(f"{where}: There are two columns for {heading}.")
    return headings


def _row(where: str, row: dict[str, str], program: Program) -> Iterator[str]:
    name, place = row.pop("piece", ""), _place(row.pop("hex", ""), program)
    index = program.piece_index.get(name.casefold())
    if name and index is None:
        hint = suggestion(name, [piece.name for piece in program.pieces])
        raise UsageError(f"{where}: There is no piece named {name}. {hint}".strip())
    piece = None if index is None else program.pieces[index]
    if piece and piece.type in program.carriers and _is_piece(place, program):
        yield f"place '{piece.name}' on '{program.pieces[program.piece_index[place.casefold()]].name}'"
    elif piece and place:
        yield f"place '{piece.name}' in {place}"
    for state, value in row.items():
        if piece and f"{piece.type}.{state}" in program.attributes:
            yield f"set '{piece.name}'.{state} to {value}"
        elif place and f"hex.{state}" in program.attributes:
            yield f"set {place}.{state} to {value}"
        else:
            raise UsageError(f"{where}: This row has no piece or hex with a state named {state}.")


def _is_piece(cell: str, program: Program) -> bool:
    return cell.casefold() in program.piece_index and cell.casefold() not in program.board.index


def _place(cell: str, program: Program) -> str:
    """A spreadsheet drops the zeros before a hex's number."""
    if not cell.isdigit() or cell in program.board.index:
        return cell
    return next((label for label in program.board.labels if label.lstrip("0") == cell), cell)
