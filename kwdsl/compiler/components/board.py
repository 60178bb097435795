"""Builds the board: its hexes, its boxes and the features of its hexsides."""

from dataclasses import replace

from kwdsl.compiler.assemble.clauses import Assembly, Placed
from kwdsl.compiler.check.names import Names
from kwdsl.compiler.diagnostics import Problem, Report, unknown
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.board import DIRECTIONS, Board
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.program import Attribute
from kwdsl_interpreter.ir.types import Form, Type

from .grid import Grid
from .map_cache import CachedMap
from .roster import Roster
from .rows import provenance_of, rows_of
from .sheets import BLANKS, SOURCES, SheetCell, records, value_of

_Hexsides = dict[tuple[int, int], tuple[frozenset[str], str]]
"""The features and the provenance of each, by its two hexes with the lower first."""


def read_board(roster: Roster, names: Names, cached: CachedMap | None) -> None:
    """Enters the places, the kind `direction`, and each hex's `column` and `row`. Hexes go in order of label."""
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
            grid = Grid.of(clause.node)
            roster.read(clause, grid)
            for extension in roster.assembly.of(ast.BoardExtension):
                roster.read(extension, grid)
            roster.rows["hex"] = dict(sorted(roster.rows["hex"].items()))
            labels = tuple(rows[0].cells["hex"].text for rows in roster.rows["hex"].values())
            names.board = Board(grid.shape, labels, tuple(map(grid.point, labels)), names.board.boxes)
            names.kinds["direction"] = tuple(DIRECTIONS[grid.shape])
            for axis, name in enumerate(("column", "row")):
                values = tuple(grid.column_and_row(label)[axis] for label in labels) + (None,) * len(boxes)
                names.attributes[f"hex.{name}"] = Attribute("hex", name, t.NUMBER, NO_RULE, values)


def read_hexsides(assembly: Assembly, names: Names, report: Report) -> None:
    """A row of an `extend` takes the place of all that its hexside had."""
    sides: _Hexsides = {}
    for clause in assembly.of(ast.HexsidesDef):
        with report.catching():
            kind = clause.node.feature_kind
            if kind.text not in names.kinds:
                raise unknown("kind", kind.text, kind.span, names.kinds)
            names.hexside_kind = kind.text
            sides |= _listed(clause, assembly, names, report)
    for extension in assembly.of(ast.HexsidesExtension):
        with report.catching():
            if not assembly.of(ast.HexsidesDef):
                help = "Declare them with `hexsides of KIND`."
                raise Problem("The board has no hexside features to extend.", extension.node.span, help)
            if extension.conditions:
                help = "For a time only, write a rule about those hexes."
                raise Problem("A hexside's features hold for the whole game.", extension.node.span, help)
            if names.hexside_kind:
                sides |= _listed(extension, assembly, names, report)
    kept = tuple((a, b, features, source) for (a, b), (features, source) in sorted(sides.items()) if features)
    names.board = replace(names.board, hexsides=kept)


def _listed(
    clause: Placed[ast.HexsidesDef | ast.HexsidesExtension], assembly: Assembly, names: Names, report: Report
) -> _Hexsides:
    """Within one clause, the rows for a hexside add up."""
    sides, listed_as = _Hexsides(), dict[tuple[int, int], SheetCell]()
    type_, usual = t.set_of(Type(Form.KIND, names.hexside_kind)), provenance_of(clause.node.rows, clause)
    _, rows = records(rows_of(clause.node.rows, assembly.sources), ("hex_a", "hex_b", "features"))
    for row in rows:
        with report.catching():
            one, other = value_of(row["hex_a"], t.HEX, names), value_of(row["hex_b"], t.HEX, names)
            cell, (a, b) = row["features"], sorted((one, other))
            listed_as[one, other] = cell
            if b not in names.board.neighbours[a]:
                pair = listed(names.board.places[end] for end in (a, b))
                raise Problem(f"{pair} do not share a hexside.", row["hex_a"].span)
            features = frozenset() if cell.text in BLANKS else value_of(cell, type_, names)
            earlier, _ = sides.get((a, b), (frozenset(), ""))
            sides[a, b] = features | earlier, next((mark for mark in SOURCES if mark in row and row[mark].text), usual)
    _check_both_ways(listed_as, names, report)
    return sides


def _check_both_ways(listed_as: dict[tuple[int, int], SheetCell], names: Names, report: Report) -> None:
    """A hexside is the same from both sides. A sheet that gives most of them twice should agree with itself."""
    is_doubled = 2 * sum((b, a) in listed_as for a, b in listed_as) > len(listed_as)
    for (a, b), cell in listed_as.items():
        back, places = listed_as.get((b, a)), names.board.places
        if back is None and is_doubled:
            other = "is not listed"
        elif back is not None and back.span < cell.span and set(back.text.split()) != set(cell.text.split()):
            other = f"has {back.text or 'nothing'}, on line {back.span.line}"
        else:
            continue
        message = f"From {places[a]} to {places[b]} this looks one-way: the way back {other}."
        report.warn(Problem(message, cell.span, "A hexside has all its features both ways, and needs only one row."))
