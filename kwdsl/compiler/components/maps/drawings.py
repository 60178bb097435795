"""Reads a map that is typed as a grid of characters, as the rows that a sheet would have."""

from collections.abc import Iterator
from itertools import count

from kwdsl.compiler.components.sheets import BLANKS, SheetCell, folded
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import listed

from .grid import Grid
from .labels import Numbers


def drawn_rows(drawing: ast.Drawing, grid: Grid) -> Iterator[dict[str, SheetCell]]:
    """A dot is a blank cell, a digit is itself and a dash is no hex, unless the key says otherwise."""
    key, lines = _key(drawing), [list(_characters(line)) for line in drawing.lines]
    for line, characters in zip(drawing.lines, lines, strict=True):
        # Where rows count half hexes, every other line may be one short.
        if not characters or abs(len(characters) - len(lines[0])) > (grid.stagger == "halves"):
            message = f"This row has {len(characters)} characters, and the first has {len(lines[0])}."
            help = "Give each row one for every column. Spaces do not count, and - stands where there is no hex."
            raise Problem(message if characters else "This row is empty.", line.span, help)
    corner = _corner(drawing, grid, len(lines[0]), len(lines))
    for down, characters in enumerate(lines):
        row = corner.row + grid.south * down
        along = (Numbers(column, row, corner.sheet) for column in count(corner.column, grid.east))
        for cell, numbers in zip(characters, (one for one in along if grid.is_in_step(corner, one)), strict=False):
            if cell.text in BLANKS and cell.text not in key:
                continue
            if (label := grid.label_for(numbers)) is None:
                message = f'No label of the form "{grid.form.text}" has column {numbers.column} and row {numbers.row}.'
                raise Problem(message, cell.span, grid.form.advice(grid.form.write(numbers)))
            yield {"hex": SheetCell(label, cell.span), folded(drawing.attribute.text): _value(cell, key)}


def _characters(line: ast.String) -> Iterator[SheetCell]:
    for column, character in enumerate(line.text, line.span.column + 1):
        if not character.isspace():
            yield SheetCell(character, line.span._replace(column=column, end=column + 1))


def _key(drawing: ast.Drawing) -> dict[str, SheetCell]:
    key: dict[str, SheetCell] = {}
    for entry in drawing.key:
        character, span = entry.character.text, entry.character.span
        if len(character) != 1 or character.isspace():
            raise Problem("A hex is drawn as one character, which is not a space.", span)
        if character in key:
            raise Problem(f'"{character}" is in the key twice.', span)
        key[character] = SheetCell(entry.value.text, entry.value.span)
    return key


def _corner(drawing: ast.Drawing, grid: Grid, width: int, height: int) -> Numbers:
    """What the top left character stands for. By default the lowest column and row of the drawing are 1."""
    if drawing.corner:
        return grid.numbers(SheetCell(drawing.corner.text, drawing.corner.span))
    if len(grid.sheets) > 1:
        example = grid.form.write(Numbers(1, 1, next(iter(grid.sheets))))
        help = f'Name its top left hex, as in `drawn from "{example}" as`.'
        raise Problem("It is not clear which sheet this drawing is of.", drawing.attribute.span, help)
    last_column = 2 * width - 1 if grid.stagger == "halves" else width
    return Numbers(1 if grid.east > 0 else last_column, 1 if grid.south > 0 else height)


def _value(cell: SheetCell, key: dict[str, SheetCell]) -> SheetCell:
    if cell.text in key:
        return key[cell.text]
    if cell.text == ".":
        return SheetCell("", cell.span)
    if cell.text.isascii() and cell.text.isdigit():
        return cell
    known = listed(f'"{character}"' for character in key)
    help = f"It has {known}." if key else f'Under the last row, write `where "{cell.text}" is WORD`.'
    raise Problem(f'"{cell.text}" is not in the key.', cell.span, help)
