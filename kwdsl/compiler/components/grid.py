"""From a board's declaration and its hex labels to positions."""

import re
from dataclasses import dataclass

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import listed, suggestion
from kwdsl_interpreter.ir.board import Point

from .sheets import SheetCell, label_of

SIZE_LIMIT = 40_000

_SHAPES = {"flat hexes": "flat", "pointy hexes": "pointy", "squares": "square"}
_STAGGERS = {
    "even columns lower": ("flat", 0),
    "odd columns lower": ("flat", 1),
    "even rows right": ("pointy", 0),
    "odd rows right": ("pointy", 1),
}
_FLIPS = ("rows run north", "columns run west")


@dataclass(frozen=True)
class Grid:
    """The geometry of a board, and the form of its labels."""

    shape: str
    shifted: int
    """The parity of the columns or rows that sit half a hex along."""
    flips: frozenset[str]
    form: str
    """As it is written after `labelled`."""
    pattern: re.Pattern[str]
    """It matches a label, with the column as its group x and the row as y."""

    @classmethod
    def of(cls, board: ast.BoardDef) -> "Grid":
        for trait in board.traits.members:
            if trait.text not in (known := (*_SHAPES, *_STAGGERS, *_FLIPS)):
                help = suggestion(trait.text, known) or f"A board may have {listed(known, 'or')}."
                raise Problem(f"A board cannot have `{trait.text}`.", trait.span, help)
        traits, span = [trait.text for trait in board.traits.members], board.traits.span
        shapes = [_SHAPES[trait] for trait in traits if trait in _SHAPES]
        if len(shapes) != 1:
            raise Problem(f"A board is of {listed(_SHAPES, 'or')}.", span)
        fitting = [name for name, (shape, _) in _STAGGERS.items() if shape == shapes[0]]
        staggers = [trait for trait in traits if trait in _STAGGERS]
        if len(staggers) != (1 if fitting else 0) or not set(staggers) <= set(fitting):
            help = f"Add {listed((f'`{name}`' for name in fitting), 'or')}." if fitting else "Squares have no stagger."
            raise Problem("The board's stagger does not suit its shape.", span, help)
        shifted, flips = _STAGGERS[staggers[0]][1] if staggers else 0, frozenset(traits) & set(_FLIPS)
        return cls(shapes[0], shifted, flips, board.label_form.text, _label_pattern(board.label_form))

    def label(self, cell: SheetCell) -> str:
        label = label_of(cell.text, len(self.form))
        if not self.pattern.fullmatch(label):
            raise Problem(f'{cell.text or "A blank"} is not a label of the form "{self.form}".', cell.span)
        return label

    def labels(self, size: ast.BoardSize) -> list[str]:
        """Those of a full rectangle, with its columns and rows numbered from 1."""
        columns, rows = (
            int(part.text) if re.fullmatch(r"\d{1,4}", part.text) else 0 for part in (size.columns, size.rows)
        )
        if not 0 < columns * rows <= SIZE_LIMIT:
            raise Problem(f"A board's size is two whole numbers, which make from 1 to {SIZE_LIMIT:,} hexes.", size.span)

        def label(column: int, row: int) -> str:
            numbered = re.sub("x+|y+", lambda run: str(column if "x" in run[0] else row).zfill(len(run[0])), self.form)
            return numbered.replace("a", chr(ord("a") + column - 1))

        found = [label(column + 1, row + 1) for column in range(columns) for row in range(rows)]
        if len(set(found)) < len(found) or not all(map(self.pattern.fullmatch, found)):
            raise Problem(f'Labels of the form "{self.form}" are too short for so many hexes.', size.span)
        return found

    def column_and_row(self, label: str) -> Point:
        found = self.pattern.fullmatch(label)
        assert found is not None
        return int(found["x"]) if found["x"].isdigit() else ord(found["x"].lower()) - ord("a") + 1, int(found["y"])

    def point(self, label: str) -> Point:
        """Coordinates that run east and south. Along a staggered axis they are doubled, so half a hex is 1."""
        column, row = self.column_and_row(label)
        x = -column if "columns run west" in self.flips else column
        y = -row if "rows run north" in self.flips else row
        if self.shape == "flat":
            return x, 2 * y + int(column % 2 == self.shifted)
        if self.shape == "pointy":
            return 2 * x + int(row % 2 == self.shifted), y
        return x, y


def _label_pattern(form: ast.String) -> re.Pattern[str]:
    """A run of x or y is that many digits, but a single one is any number up to four. An a is a column's letter."""
    runs = re.findall(r"x+|y+|a|.", form.text)
    if sorted(run[0].replace("a", "x") for run in runs if run[0] in "xya") != ["x", "y"]:
        help = 'Use x for digits of the column and y of the row, as in "xxyy", or a for a letter, as in "ay".'
        raise Problem(f'"{form.text}" is not a form of label.', form.span, help)
    pattern = ""
    for run in runs:
        if run[0] in "xy":
            digits = str(len(run)) if len(run) > 1 else "1,4"
            pattern += rf"(?P<{run[0]}>\d{{{digits}}})"
        else:
            pattern += "(?P<x>[a-z])" if run == "a" else re.escape(run)
    return re.compile(pattern, re.IGNORECASE | re.ASCII)
