"""A map of points or areas, whose places have names and lie wherever their rows say."""

from dataclasses import dataclass, field
from itertools import combinations
from math import dist

from kwdsl.compiler.components.sheets import SheetCell, label_of
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir.board import SPACING, Point, plain_name

from .grid import SHAPES

PLACE_LIMIT = 1000
_WORD_LIMIT = 8
_SPREAD_LIMIT = 1000
"""How many times wider than the gap between its nearest places a map may be."""


@dataclass(frozen=True)
class Network:
    shape: str
    titles: dict[str, str] = field(default_factory=dict)
    """How each label was first written."""

    @classmethod
    def of(cls, board: ast.BoardDef, shape: str) -> "Network":
        """A part that a `replace` has kept from a board of hexes is ignored."""
        traits = (trait for trait in board.traits.members if trait.text not in SHAPES)
        size = board.extent if isinstance(board.extent, ast.BoardSize) else None
        for part in (*traits, board.label_form, *board.joins, size):
            if part and part.span.file == board.span.file and part.span.line >= board.span.line:
                help = "List its places in rows, under the headings hex, column and row."
                raise Problem(f"This is for a grid, and means nothing on a board of {shape}s.", part.span, help)
        return cls(shape)

    def label(self, cell: SheetCell) -> str:
        text = label_of(" ".join(cell.text.split()), 0)
        label = plain_name(text)
        if not label or label.count("_") >= _WORD_LIMIT:
            help = f"A name has from one to {_WORD_LIMIT} words of letters or digits."
            raise Problem(f"`{cell.text}` cannot be the name of a place.", cell.span, help)
        self.titles.setdefault(label, text)
        return label

    def lay_out(self, cells: list[SheetCell], spots: list[Point]) -> list[tuple[Point, Point]]:
        """The point of each place, on the scale of `SPACING`, and its column and row."""
        pairs = ((dist(spots[a], spots[b]), a, b) for a, b in combinations(range(len(spots)), 2))
        gap, one, other = min(pairs, default=(1, 0, 0))
        if len(spots) > 1 and gap * _SPREAD_LIMIT <= max(dist(spots[one], spot) for spot in spots):
            where = "too near" if gap else "on top of"
            help = "Each place needs a column and row of its own, with room to draw it."
            raise Problem(f"{cells[other].text} lies {where} {cells[one].text}.", cells[other].span, help)
        left, top = min(x for x, _ in spots), min(y for _, y in spots)
        return [((round((x - left) * SPACING / gap), round((y - top) * SPACING / gap)), (x, y)) for x, y in spots]
