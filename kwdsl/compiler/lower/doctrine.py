"""Checks that doctrine only advises, and builds its scores for positions."""

from typing import assert_never

from kwdsl.compiler.assemble.clauses import Assembly, Clause
from kwdsl.compiler.check.names import ACTOR, Scope, locals_of
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.actions import Score
from kwdsl_interpreter.ir.program import DOCTRINE

from .guards import Guards

POSITION = "position"
"""What `score` names in place of an action, to rate a whole position. An action of that name takes precedence."""


def standing_of(assembly: Assembly, guards: Guards, report: Report) -> tuple[Score, ...]:
    """The scores that say how well a side stands in a position."""
    if POSITION in guards.names.actions:
        return ()
    scores = []
    for clause in assembly.of(ast.ScoreClause):
        node = clause.node
        if any(name.text == POSITION for name in node.targets):
            with report.catching():
                if node.subject:
                    help = "Write `sum of … for` instead."
                    raise Problem("A position is scored as a whole.", node.subject.span, help)
                scope = Scope(locals_of([ACTOR], node.span))
                amount = guards.checker.typed(node.amount, guards.scope(clause, scope), t.NUMBER)
                scores.append(Score(guards.guard(clause, scope), amount))
    return tuple(scores)


def advisory_names(assembly: Assembly) -> set[str]:
    """The names that doctrines declare."""
    declarations = assembly.of(ast.Definition, ast.ValueDef, ast.TableDef, ast.RouteDef)
    return {clause.node.name.text for clause in declarations if clause.advises}


def check_doctrine(assembly: Assembly, report: Report) -> None:
    """Advice must stand in a doctrine, and nothing in a doctrine may change what is legal or what happens."""
    for advice in assembly.of(ast.ScoreClause, ast.Avoid):
        if not advice.advises:
            help = "Start its heading with `doctrine` in place of `rule`."
            report.error(Problem("This advises bots, so it must stand in a doctrine.", advice.node.span, help))
    names = advisory_names(assembly)
    for clause in (clause for clause in assembly.clauses if clause.advises):
        with report.catching():
            if not _only_advises(assembly, clause, names):
                help = "A doctrine scores and avoids, and may change only the values and routes that doctrines declare."
                raise Problem("This affects play, so it must stand in a rule.", clause.node.span, help)


def _only_advises(assembly: Assembly, clause: Clause, names: set[str]) -> bool:
    match node := clause.node:
        case ast.ScoreClause() | ast.Avoid():
            return True
        case ast.Definition() | ast.ValueDef() | ast.TableDef() | ast.RouteDef():
            return clause.replaces is None or clause.replaces.advises
        case ast.ModifierClause():
            return node.change.target.text in names
        case ast.TableExtension():
            return node.name.text in names
        case ast.Waive():
            return all(assembly.rules[rule].source == DOCTRINE for rule in assembly.referred(node.rules))
        case ast.Forbid() | ast.Allow() | ast.Stop() | ast.Link():
            return all(name.text in names for name in node.targets)
        case ast.KindDef() | ast.BoardDef() | ast.HexsidesDef() | ast.PieceDef() | ast.BoxDef() | ast.StateDef():
            return False
        case ast.KindExtension() | ast.BoardExtension() | ast.HexsidesExtension() | ast.PieceExtension():
            return False
        case ast.ActionDef() | ast.ProcedureDef() | ast.EventDef() | ast.SequenceDef():
            return False
        case ast.Prefer() | ast.OfferClause() | ast.Handler() | ast.Skip() | ast.Put() | ast.Carry():
            return False
        case ast.HideClause() | ast.Label() | ast.Show() | ast.Describe() | ast.Always() | ast.Begin() | ast.Warn():
            return False
        case _:
            assert_never(node)
