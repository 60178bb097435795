"""Builds the board: its hexes, its boxes and the features of its hexsides."""

import re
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
from .rows import provenance_of, rows_of, without_totals
from .sheets import BLANKS, SOURCES, SheetCell, members_of, records, value_of

_SIGNS = "+-−–"
_SIGN = re.compile(r"(?<![\w-])([-+−–]) ?(?=\w)")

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
    """A row of an `extend` takes the place of all that its hexside had, unless a feature in it has a sign."""
    sides: _Hexsides = {}
    for clause in assembly.of(ast.HexsidesDef):
        with report.catching():
            kind = clause.node.feature_kind
            if kind.text not in names.kinds:
                raise unknown("kind", kind.text, kind.span, names.kinds)
            names.hexside_kind = kind.text
            sides |= _listed(clause, {}, assembly, names, report)
    for extension in assembly.of(ast.HexsidesExtension):
        with report.catching():
            if not assembly.of(ast.HexsidesDef):
                help = "Declare them with `hexsides of KIND`."
                raise Problem("The board has no hexside features to extend.", extension.node.span, help)
            if extension.conditions:
                help = "For a time only, write a rule about those hexes."
                raise Problem("A hexside's features hold for the whole game.", extension.node.span, help)
            if names.hexside_kind:
                sides |= _listed(extension, sides, assembly, names, report)
    kept = tuple((a, b, features, source) for (a, b), (features, source) in sorted(sides.items()) if features)
    names.board = replace(names.board, hexsides=kept)


def _listed(
    clause: Placed[ast.HexsidesDef | ast.HexsidesExtension],
    before: _Hexsides,
    assembly: Assembly,
    names: Names,
    report: Report,
) -> _Hexsides:
    """Within one clause, the rows for a hexside add up."""
    sides, listed_as = _Hexsides(), dict[tuple[int, int], SheetCell]()
    usual, cells = provenance_of(clause.node.rows, clause), dict[tuple[int, int], list[SheetCell]]()
    _, rows = records(rows_of(clause.node.rows, assembly.sources), ("hex_a", "hex_b", "features"))
    for row in without_totals(rows, "hex_a", report):
        with report.catching():
            one, other = value_of(row["hex_a"], t.HEX, names, report), value_of(row["hex_b"], t.HEX, names, report)
            cell, (a, b) = row["features"], sorted((one, other))
            listed_as[one, other] = cell
            if b not in names.board.neighbours[a]:
                pair = listed(names.board.places[end] for end in (a, b))
                raise Problem(f"{pair} do not share a hexside.", row["hex_a"].span)
            cells.setdefault((a, b), []).append(cell)
            features = _features(cells[a, b], before[a, b][0] if (a, b) in before else frozenset(), names, report)
            sides[a, b] = features, next((mark for mark in SOURCES if mark in row and row[mark].text), usual)
    for side in sides.keys() & before.keys():
        _check_loss(cells[side], before[side][0], sides[side][0], report)
    _check_both_ways(listed_as, names, report)
    return sides


def _features(cells: list[SheetCell], had: frozenset[str], names: Names, report: Report) -> frozenset[str]:
    """What one clause's cells make of a hexside. `+road` adds to what it `had`, and `-river` takes away."""
    kind, features = Type(Form.KIND, names.hexside_kind), set(had if _has_signs(cells) else ())
    for cell in cells:
        for text in () if cell.text in BLANKS else members_of(_SIGN.sub(r"\1", cell.text), t.set_of(kind)):
            feature = value_of(SheetCell(text.lstrip(_SIGNS) or text, cell.span), kind, names, report)
            if text[0] not in _SIGNS[1:]:
                features.add(feature)
                continue
            features.discard(feature)
            if feature not in had:
                report.warn(Problem(f"This hexside has no {feature} to take away.", cell.span))
    return frozenset(features)


def _has_signs(cells: list[SheetCell]) -> bool:
    return any(_SIGN.search(cell.text) for cell in cells)


def _check_loss(cells: list[SheetCell], had: frozenset[str], has: frozenset[str], report: Report) -> None:
    """A row that names a new feature and leaves out an old one was probably meant to add."""
    lost, gained = sorted(had - has), sorted(has - had)
    if lost and gained and not _has_signs(cells):
        adding, removing = " ".join(f"+{word}" for word in gained), " ".join(f"-{word}" for word in lost)
        help = f"To keep what is there, write `{adding}`. If the change is meant, write `{adding} {removing}`."
        report.warn(Problem(f"This takes away the hexside's {listed(lost)}.", cells[-1].span, help))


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
