"""Reads the features of the board's hexsides."""

from dataclasses import replace

from kwdsl.compiler.assemble.variants import Assembly, Clause
from kwdsl.compiler.check.names import Names
from kwdsl.compiler.diagnostics import Problem, Report, unknown
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.types import Form

from .sheets import BLANKS, SOURCES, Cell, records, rows_of, source_of, value_of

Sides = dict[tuple[int, int], tuple[int, int, frozenset[str], str]]


def read_hexsides(assembly: Assembly, names: Names, report: Report) -> None:
    """A row of an `extend` takes the place of all that its hexside had."""
    sides: Sides = {}
    for clause in assembly.of("hexsides") + assembly.of("extend_hexsides"):
        with report.catching():
            if clause.node.kind == "hexsides":
                if (kind := clause.node[0]).text not in names.kinds:
                    raise unknown("kind", kind.text, kind.span, names.kinds)
                names.hexside_kind = kind.text
            elif not assembly.of("hexsides"):
                help = "Declare them with `hexsides of KIND`."
                raise Problem("The board has no hexside features to extend.", clause.node.span, help)
            elif clause.conditions:
                help = "For a time only, write a rule about those hexes."
                raise Problem("A hexside's features hold for the whole game.", clause.node.span, help)
            sides |= _listed(clause, assembly, names, report) if names.hexside_kind else {}
    names.board = replace(names.board, hexsides=tuple(sides[pair] for pair in sorted(sides) if sides[pair][2]))


def _listed(clause: Clause, assembly: Assembly, names: Names, report: Report) -> Sides:
    body, sides, listed_as = clause.node[-1], Sides(), dict[tuple[int, int], Cell]()
    for row in records(rows_of(body, assembly.sources), ("hex_a", "hex_b", "features"))[1]:
        with report.catching():
            one, other = (value_of(row[end], t.HEX, names) for end in ("hex_a", "hex_b"))
            cell, (a, b) = row["features"], sorted((one, other))
            listed_as[one, other] = cell
            if b not in names.board.neighbours[a]:
                pair = listed(names.board.places[end] for end in (a, b))
                raise Problem(f"{pair} do not share a hexside.", row["hex_a"].span)
            type_ = t.set_of(t.Type(Form.KIND, names.hexside_kind))
            features = frozenset() if cell.text in BLANKS else value_of(cell, type_, names)
            source = next((s for s in SOURCES if s in row and row[s].text), source_of(body, clause))
            sides[a, b] = (a, b, features | sides.get((a, b), (a, b, frozenset()))[2], source)
    _check_both_ways(listed_as, names, report)
    return sides


def _check_both_ways(listed_as: dict[tuple[int, int], Cell], names: Names, report: Report) -> None:
    """A hexside is the same from both sides. A sheet that gives each twice should agree with itself."""
    is_doubled = 2 * sum((b, a) in listed_as for a, b in listed_as) > len(listed_as)
    for (a, b), cell in listed_as.items():
        back, places = listed_as.get((b, a)), names.board.places
        if (back.span < cell.span and set(back.text.split()) != set(cell.text.split())) if back else is_doubled:
            other = f"has {back.text or 'nothing'}, on line {back.span.line}" if back else "is not listed"
            message = f"From {places[a]} to {places[b]} this looks one-way: the way back {other}."
            help = "A hexside has all its features both ways, and needs only one row."
            report.warn(Problem(message, cell.span, help))
