"""Reads the features of hexsides. On a map of points or areas the same rows say which places are linked."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from kwdsl.compiler.assemble.clauses import Assembly, Placed
from kwdsl.compiler.check.names import Names
from kwdsl.compiler.components.rows import provenance_of, rows_of, without_totals
from kwdsl.compiler.components.sheets import (
    BLANKS,
    SOURCES,
    SheetCell,
    folded,
    labels_in,
    members_of,
    records,
    value_of,
)
from kwdsl.compiler.diagnostics import Problem, Report, unknown
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.types import Form, Type
from kwdsl_interpreter.limits import check_deadline

LINK_LIMIT = 5000

_SIGNS = "+-−–"
_SIGN = re.compile(r"(?<![\w-])([-+−–]) ?(?=\w)")

_Hexsides = dict[tuple[int, int], tuple[frozenset[str], str]]
"""The features and the provenance of each, by its two hexes with the lower first."""
_Row = dict[str, SheetCell]
_ENDS, _THROUGH = ("hex_a", "hex_b"), "through"


def read_hexsides(assembly: Assembly, names: Names, report: Report) -> None:
    """A row of an `extend` takes the place of all that its hexside had, unless a feature in it has a sign."""
    sides: _Hexsides = {}
    for clause in assembly.of(ast.HexsidesDef):
        with report.catching():
            kind = clause.node.feature_kind
            if kind.text not in names.kinds:
                raise unknown("kind", kind.text, kind.span, names.kinds)
            names.hexside_kind = kind.text
            _apply(clause, sides, assembly, names, report)
    for extension in assembly.of(ast.HexsidesExtension):
        with report.catching():
            if not assembly.of(ast.HexsidesDef):
                what, word = ("hexside features", "hexsides") if names.board.is_grid else ("links", "links")
                help = f"Declare them with `{word} of KIND`."
                raise Problem(f"The board has no {what} to extend.", extension.node.span, help)
            if extension.conditions:
                help = "For a time only, write a rule about those hexes."
                raise Problem("A hexside's features hold for the whole game.", extension.node.span, help)
            if names.hexside_kind:
                _apply(extension, sides, assembly, names, report)
    every = ((a, b, features, source) for (a, b), (features, source) in sorted(sides.items()))
    kept = tuple(side for side in every if side[2] or not names.board.is_grid)
    names.board = replace(names.board, hexsides=kept)


def _apply(
    clause: Placed[ast.HexsidesDef | ast.HexsidesExtension],
    sides: _Hexsides,
    assembly: Assembly,
    names: Names,
    report: Report,
) -> None:
    """Changes `sides` by one clause, within which the rows for a hexside add up. A dash alone takes a link away."""
    before, listed_as = dict(sides), dict[tuple[int, int], SheetCell]()
    usual, cells = provenance_of(clause.node.rows, clause), dict[tuple[int, int], list[SheetCell]]()
    for row in without_totals(_records(rows_of(clause.node.rows, assembly.sources), names), "hex_a", report):
        with report.catching():
            cell, pairs = row["features"], list(_pairs(row, names, report))
            if len(pairs) == 1:
                listed_as[pairs[0]] = cell
            source = next((mark for mark in SOURCES if mark in row and row[mark].text), usual)
            for side in dict.fromkeys((min(pair), max(pair)) for pair in pairs):
                if not names.board.is_grid and side not in sides and len(sides) >= LINK_LIMIT:
                    raise Problem(f"There may be at most {LINK_LIMIT:,} links.", cell.span)
                cells.setdefault(side, []).append(cell)
                had = before[side][0] if side in before else frozenset()
                sides[side] = _features(cells[side], had, names, report), source
    for side in cells.keys() & before.keys():
        _check_loss(cells[side], before[side][0], sides[side][0], report)
    for side, given in cells.items():
        if all(cell.text in BLANKS for cell in given) and isinstance(clause.node, ast.HexsidesExtension):
            del sides[side]
    if names.board.is_grid:
        _check_both_ways(listed_as, names, report)


def _records(rows: list[list[SheetCell]], names: Names) -> list[_Row]:
    """Every row gets all four columns. Links need no `features`, and `through` can stand for `hex_a` and `hex_b`."""
    is_listed = any(folded(cell.text) == _THROUGH for row in rows for cell in row)
    has_ends = any(folded(cell.text) == _ENDS[0] for row in rows for cell in row)
    needed = (_THROUGH,) if is_listed and not has_ends else _ENDS
    _, found = records(rows, (*needed, "features") if names.board.is_grid else needed)
    return [dict.fromkeys((*_ENDS, _THROUGH, "features"), SheetCell("", row[needed[0]].span)) | row for row in found]


def _pairs(row: _Row, names: Names, report: Report) -> Iterator[tuple[int, int]]:
    """Each step of a road that runs `through` hexes, or else each hexside between `hex_a` and `hex_b`."""
    board = names.board

    def hexes(heading: str) -> list[tuple[int, SheetCell]]:
        found = []
        check_deadline(row[heading].span)
        for cell in labels_in(row[heading], board):
            place = value_of(cell, t.HEX, names, report)
            if not board.is_hex(place):
                raise Problem(f"{cell.text} is a box, and is not on the map.", cell.span, "Use `link` for a box.")
            found.append((place, cell))
        if len(found) < (2 if heading == _THROUGH else 1):
            help = "A row names hexes under both hex_a and hex_b, or two or more under through."
            raise Problem(f"This row lacks a hex under {heading}.", row[heading].span, help)
        return found

    def can_meet(a: int, b: int) -> bool:
        return b in board.neighbours[a] if board.is_grid else a != b

    def apart(a: int, b: int, cell: SheetCell, help: str = "") -> Problem:
        if not board.is_grid:
            return Problem(f"{cell.text} cannot be linked to itself.", cell.span)
        return Problem(f"{listed(board.places[end] for end in (a, b))} do not share a hexside.", cell.span, help)

    if row[_THROUGH].text and not (row["hex_a"].text or row["hex_b"].text):
        for (a, _), (b, cell) in pairwise(hexes(_THROUGH)):
            if not can_meet(a, b):
                raise apart(a, b, cell, "List every hex on the way, in order.")
            yield a, b
        return
    if row[_THROUGH].text:
        message = "This row has hexes under hex_a or hex_b, so its cell under through is ignored."
        report.warn(Problem(message, row[_THROUGH].span, "Give each road a row of its own."))
    ones, others = hexes("hex_a"), hexes("hex_b")
    if len(ones) == len(others) == 1 and not can_meet(a := ones[0][0], b := others[0][0]):
        raise apart(min(a, b), max(a, b), ones[0][1])
    for bank, facing, heading in ((ones, others, "hex_b"), (others, ones, "hex_a")):
        for a, cell in bank:
            check_deadline(cell.span)
            if not board.is_grid and any(a == b for b, _ in facing):
                raise apart(a, a, cell)
            if not any(can_meet(a, b) for b, _ in facing):
                help = "List the hexes of one bank under hex_a, and those of the other under hex_b."
                raise Problem(f"{cell.text} touches no hex under {heading}.", cell.span, help)
    yield from ((a, b) for a, _ in ones for b, _ in others if can_meet(a, b))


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
