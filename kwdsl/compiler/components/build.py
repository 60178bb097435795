"""Builds what comes in the box: kinds, the board, pieces, tables, and the states that can change in play."""

from dataclasses import dataclass
from functools import partial

from kwdsl.compiler.assemble.clauses import Assembly, is_a
from kwdsl.compiler.check.names import Names
from kwdsl.compiler.diagnostics import Report
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.program import Option
from kwdsl_interpreter.ir.types import Value

from .attributes import PrintedAttributes
from .board import read_board
from .kinds import read_kinds
from .map_cache import fetch_map, map_key, store_map
from .maps.hexsides import read_hexsides
from .pieces import read_pieces
from .roster import Roster
from .states import States
from .tables.build import build_table


@dataclass(frozen=True)
class Components:
    """Most of the result is in `names`, which the declarations of the rules then join."""

    names: Names
    options: dict[str, Option]
    scenarios: dict[str, str]
    """The description of each, with the default first."""
    defaults: dict[str, Value]
    """The declared default of each attribute that is read from a sheet."""
    given_hexes: list[tuple[str, int, Span]]
    """Each hex that a sheet gives for a piece, with the piece's type and the cell."""
    ids: dict[str, Span]
    """Where each piece is first listed."""


def build_components(assembly: Assembly, report: Report) -> Components | None:
    """None if the rules cannot be checked against them.

    The kinds, the board, the pieces and their attributes each rest on the last, so a fault in one ends the work.
    A fault in a state or a table only marks its name as broken.
    """
    errors, warnings = len(report.errors), len(report.warnings)
    names, roster = Names(lapsed=assembly.lapsed), Roster(assembly, report)
    read_kinds(assembly, names, report)
    key = map_key(assembly, names)
    cached = fetch_map(key)
    printed = PrintedAttributes(roster, names, cached)
    for step in (partial(read_board, roster, names, cached), partial(read_pieces, roster, names), printed.read):
        if len(report.errors) > errors:
            return None
        step()
    if len(report.errors) > errors:
        return None
    if cached is None:
        read_hexsides(assembly, names, report)
        # A map from the cache repeats no warning, and does not ask `reads_as_released` again.
        if not report.errors and len(report.warnings) == warnings and not report.is_corrected:
            store_map(key, names)
    states = States(names, report)
    scenarios, options = states.add_scenarios(assembly.scenarios), states.add_options(assembly.options)
    names.settings = {"scenario", *options}
    for carry in assembly.of(ast.Carry):
        with report.catching():
            states.add_carrier(carry)
    _states_and_tables(assembly, states, names, report)
    return Components(names, options, scenarios, printed.defaults, printed.given_hexes, roster.ids())


def _states_and_tables(assembly: Assembly, states: States, names: Names, report: Report) -> None:
    for clause in assembly.of(ast.StateDef, ast.TableDef):
        if isinstance(clause.node, ast.StateDef) and clause.inside:
            continue  # It is a field of its occasion.
        name = clause.node.name.text
        names.broken.add(name)
        with report.catching():
            if is_a(clause, ast.StateDef):
                states.add_state(clause)
            elif is_a(clause, ast.TableDef):
                names.tables[name] = build_table(clause, assembly, names, report)
            names.broken.discard(name)
    for extension in assembly.of(ast.TableExtension):
        with report.catching():
            if extension.node.name.text not in names.tables:
                raise names.missing("table", extension.node.name, names.tables)
