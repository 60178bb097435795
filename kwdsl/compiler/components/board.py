"""Builds the board's places: its hexes, points or areas, and its boxes."""

from kwdsl.compiler.check.names import Names
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.board import DIRECTIONS, Board, Point
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.program import Attribute

from .map_cache import CachedMap
from .maps.grid import Grid, shape_of
from .maps.network import Network
from .roster import AXES, Roster, SheetRow
from .sheets import value_of


def read_board(roster: Roster, names: Names, cached: CachedMap | None) -> None:
    """Enters the places, the kind `direction`, and each hex's `column` and `row`.

    The hexes of a grid go in order of label, and points or areas as they are listed.
    """
    boxes = [clause.node for clause in roster.assembly.of(ast.BoxDef)]
    names.titles |= {box.name.text: box.title.text for box in boxes if box.title}
    if cached:
        names.board, names.hexside_kind = cached.board, cached.hexside_kind
        names.kinds["direction"] = tuple(DIRECTIONS[names.board.shape])
        names.attributes |= {key: cached.attributes[key] for key in ("hex.column", "hex.row")}
        return
    names.board = Board(boxes=tuple(box.name.text for box in boxes))
    for clause in roster.assembly.of(ast.BoardDef):
        with roster.report.catching():
            shape = shape_of(clause.node)
            layout = Grid.of(clause.node) if DIRECTIONS[shape] else Network.of(clause.node, shape)
            roster.read(clause, layout)
            for extension in roster.assembly.of(ast.BoardExtension):
                roster.read(extension, layout)
            if isinstance(layout, Grid):
                roster.rows["hex"] = dict(sorted(roster.rows["hex"].items()))
                places = layout.lay_out([rows[0].cells["hex"] for rows in roster.rows["hex"].values()])
                names.kinds["direction"] = tuple(DIRECTIONS[shape])
            else:
                places = _lay_out(layout, roster, names)
            labels = tuple(rows[0].cells["hex"].text for rows in roster.rows["hex"].values())
            names.board = Board(shape, labels, tuple(point for point, _ in places), names.board.boxes)
            for axis, name in enumerate(AXES):
                values = tuple(numbers[axis] for _, numbers in places) + (None,) * len(boxes)
                names.attributes[f"hex.{name}"] = Attribute("hex", name, t.NUMBER, NO_RULE, values)


def _lay_out(network: Network, roster: Roster, names: Names) -> list[tuple[Point, Point]]:
    listed = list(roster.rows["hex"].values())
    cells = [rows[0].cells["hex"] for rows in listed]
    for label, span in cells:
        if label.casefold() in names.board.index:
            raise Problem(f"There is already a box named {label}.", span, "Give one of them another name.")
        if network.titles[label] != spaced(label):
            names.titles.setdefault(label, network.titles[label])
    spots = [(_number("column", rows, roster, names), _number("row", rows, roster, names)) for rows in listed]
    return network.lay_out(cells, spots) if cells else []


def _number(axis: str, rows: list[SheetRow], roster: Roster, names: Names) -> int:
    """The last cell that is given wins, so a variant can move a place."""
    given = [row.cells[axis] for row in rows if axis in row.cells and row.cells[axis].text]
    help = "Under the headings column and row, say how far east and south each place lies, on any scale."
    if not given:
        label, span = rows[0].cells["hex"]
        raise Problem(f"{label} has no {axis}.", rows[0].cells[axis].span if axis in rows[0].cells else span, help)
    number = value_of(given[-1], t.NUMBER, names, roster.report)
    if number != int(number):
        raise Problem(f"{given[-1].text} is not a whole number.", given[-1].span, help)
    return int(number)
