"""From a board's declaration and its hex labels to positions."""

import re
from dataclasses import dataclass, field

from kwdsl.compiler.components.sheets import SheetCell, label_of
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import listed, suggestion
from kwdsl_interpreter.ir.board import Point

from .labels import LETTERINGS, LabelForm, Numbers

SIZE_LIMIT = 40_000

SHAPES = {"flat hexes": "flat", "pointy hexes": "pointy", "squares": "square", "points": "point", "areas": "area"}
_STAGGERS = {
    "even columns lower": ("flat", "even"),
    "odd columns lower": ("flat", "odd"),
    "rows slant northeast": ("flat", "back"),
    "rows slant southeast": ("flat", "forward"),
    "rows count half hexes": ("flat", "halves"),
    "even rows right": ("pointy", "even"),
    "odd rows right": ("pointy", "odd"),
    "columns slant southwest": ("pointy", "back"),
    "columns slant southeast": ("pointy", "forward"),
    "columns count half hexes": ("pointy", "halves"),
}
"""The shape that each suits, and how a line of hexes is shifted from the last. Lines are columns if hexes are flat."""
_NORTH, _WEST = "rows run north", "columns run west"


def shape_of(board: ast.BoardDef) -> str:
    """Raises `Problem` for an unknown trait, or if the traits do not give one shape."""
    for trait in board.traits.members:
        if trait.text not in (known := (*SHAPES, *_STAGGERS, _NORTH, _WEST, *LETTERINGS)):
            help = suggestion(trait.text, known) or f"A board may have {listed(known, 'or')}."
            raise Problem(f"A board cannot have `{trait.text}`.", trait.span, help)
    shapes = [SHAPES[trait.text] for trait in board.traits.members if trait.text in SHAPES]
    if len(shapes) != 1:
        raise Problem(f"A board is of {listed(SHAPES, 'or')}.", board.traits.span)
    return shapes[0]


@dataclass(frozen=True)
class Grid:
    """The geometry of a board of hexes or squares, and the form of its labels."""

    shape: str
    stagger: str
    """As in `_STAGGERS`, or empty for squares."""
    east: int
    south: int
    """1 if the numbers rise that way, and otherwise -1."""
    form: LabelForm
    sheets: dict[str, Point] = field(default_factory=dict)
    """How far each is shifted from the first. A board of one sheet has one with no name."""

    @classmethod
    def of(cls, board: ast.BoardDef) -> "Grid":
        shape, traits, span = shape_of(board), [trait.text for trait in board.traits.members], board.traits.span
        fitting = [name for name, (suited, _) in _STAGGERS.items() if suited == shape]
        staggers = [trait for trait in traits if trait in _STAGGERS]
        if len(staggers) != (1 if fitting else 0) or not set(staggers) <= set(fitting):
            help = f"It needs one of {listed((f'`{name}`' for name in fitting), 'or')}."
            raise Problem(
                "The board's stagger does not suit its shape.", span, help if fitting else "Squares have none."
            )
        letterings = [trait for trait in traits if trait in LETTERINGS]
        if len(letterings) > 1:
            raise Problem("The letters past Z can run only one way.", span)
        if board.label_form is None:
            help = 'Add `labelled "xxyy"` after its traits, with x for each digit of the column and y of the row.'
            raise Problem("The board does not say how it is labelled.", span, help)
        form = LabelForm.of(board.label_form, "".join(letterings), has_sheets=bool(board.joins))
        stagger = _STAGGERS[staggers[0]][1] if staggers else ""
        grid = cls(shape, stagger, -1 if _WEST in traits else 1, -1 if _NORTH in traits else 1, form)
        for join in board.joins:
            grid._join(join)
        if not board.joins:
            grid.sheets[""] = 0, 0
        return grid

    def _join(self, join: ast.SheetJoin) -> None:
        """The sheet that the first join refers to is the one that does not move."""
        own, other = (self._read(SheetCell(one.text, one.span)) for one in (join.hex, join.at))
        if not self.sheets:
            self.sheets[other.sheet] = 0, 0
        if self._sheet(own) is not None:
            raise Problem(f"Sheet {own.sheet} already has its place.", join.hex.span)
        if self._sheet(other) is None:
            help = "Place each sheet by one that comes earlier in this list."
            raise Problem(f"Sheet {other.sheet} has no place yet.", join.at.span, help)
        (x, y), (to_x, to_y) = self._on_its_sheet(own), self._point(other)
        self.sheets[own.sheet] = to_x - x, to_y - y

    def _sheet(self, numbers: Numbers) -> Point | None:
        return next((shift for name, shift in self.sheets.items() if name.lower() == numbers.sheet.lower()), None)

    def _restored(self, text: str) -> str:
        """3.0 is a spreadsheet's way to write 3, unless it is a label as it stands."""
        return text if not text.isdigit() and self.form.read(text) else label_of(text, len(self.form.text))

    def _read(self, cell: SheetCell) -> Numbers:
        label = self._restored(cell.text)
        if (numbers := self.form.read(label)) is None:
            message = f'{cell.text or "A blank"} is not a label of the form "{self.form.text}".'
            raise Problem(message, cell.span, self.form.advice(label))
        return numbers

    def numbers(self, cell: SheetCell) -> Numbers:
        """Raises `Problem` unless the cell holds a label that this board could have."""
        numbers = self._read(cell)
        if self._sheet(numbers) is None:
            help = f"Its sheets are {listed(self.sheets)}. Say where another lies after `with`."
            raise Problem(f"The board has no sheet {numbers.sheet}.", cell.span, help)
        return numbers

    def label(self, cell: SheetCell) -> str:
        self.numbers(cell)
        return self._restored(cell.text)

    def label_for(self, numbers: Numbers) -> str | None:
        """None if the form of the labels has no room for these numbers."""
        label = self.form.write(numbers)
        return label if self.form.read(label) == numbers else None

    def is_in_step(self, one: Numbers, other: Numbers) -> bool:
        """Whether both can be hexes. Where half hexes are counted, every other number is a hexside."""
        return self.stagger != "halves" or (sum(self._point(one)) - sum(self._point(other))) % 2 == 0

    def labels(self, size: ast.BoardSize) -> list[str]:
        """Those of each sheet in full, with its columns and rows numbered from 1."""
        columns, rows = (
            int(part.text) if re.fullmatch(r"\d{1,4}", part.text) else 0 for part in (size.columns, size.rows)
        )
        if not 0 < columns * rows * len(self.sheets) <= SIZE_LIMIT:
            raise Problem(f"A board's size is two whole numbers, which make from 1 to {SIZE_LIMIT:,} hexes.", size.span)
        every = [Numbers(x + 1, y + 1, sheet) for sheet in self.sheets for x in range(columns) for y in range(rows)]
        found = []
        for numbers in every:
            if (label := self.label_for(numbers)) is None:
                message = f'Labels of the form "{self.form.text}" are too short for so many hexes.'
                raise Problem(message, size.span, self.form.advice(self.form.write(numbers)))
            if self.is_in_step(every[0], numbers):
                found.append(label)
        return found

    def lay_out(self, cells: list[SheetCell]) -> list[tuple[Point, Point]]:
        """The point of each label, and its column and row. Those run on from the first sheet across the others."""
        every = [self.numbers(cell) for cell in cells]
        taken: dict[Point, str] = {}
        for cell, numbers in zip(cells, every, strict=True):
            if not self.is_in_step(every[0], numbers):
                help = "Where half hexes are counted, the numbers along a line of hexes go up by two."
                raise Problem(f"{cell.text} is half a hex out of step with {cells[0].text}.", cell.span, help)
            other = taken.setdefault(self._point(numbers), cell.text)
            if other != cell.text and len(self.sheets) > 1:
                help = "Check where the sheets are joined. If they share this hex, list it on only one."
                raise Problem(f"{cell.text} lies on top of {other}.", cell.span, help)
        return [(point, self._column_and_row(point)) for point in map(self._point, every)]

    def _shift(self, line: int) -> int:
        """In half hexes, for the line that has this coordinate."""
        return {"even": 1 - line % 2, "odd": line % 2, "back": -line, "forward": line}.get(self.stagger, 0)

    @property
    def _doubling(self) -> int:
        return 1 if self.stagger in ("", "halves") else 2

    def _on_its_sheet(self, numbers: Numbers) -> Point:
        x, y = self.east * numbers.column, self.south * numbers.row
        if self.shape == "pointy":
            return self._doubling * x + self._shift(y), y
        return x, self._doubling * y + self._shift(x)

    def _point(self, numbers: Numbers) -> Point:
        """Coordinates that run east and south. Along a staggered axis they are doubled, so half a hex is 1."""
        (x, y), (across, down) = self._on_its_sheet(numbers), self._sheet(numbers) or (0, 0)
        return x + across, y + down

    def _column_and_row(self, point: Point) -> Point:
        x, y = point
        if self.shape == "pointy":
            return self.east * ((x - self._shift(y)) // self._doubling), self.south * y
        return self.east * x, self.south * ((y - self._shift(x)) // self._doubling)
