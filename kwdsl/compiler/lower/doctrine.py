"""Checks that doctrine only advises, and builds its scores for positions."""

from kwdsl.compiler.assemble.variants import Assembly, Clause
from kwdsl.compiler.check.declarations import locals_of
from kwdsl.compiler.check.names import Scope
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.program import DOCTRINE, Score
from kwdsl_interpreter.ir.types import Name

from .attachments import modified
from .guards import Guards

POSITION = "position"
_ADVICE = ("score", "avoid")
_DECLARATIONS = ("define", "value", "table", "route")


def standing_of(assembly: Assembly, guards: Guards, report: Report) -> tuple[Score, ...]:
    scores = []
    for clause in assembly.of("score") if POSITION not in guards.names.actions else ():
        node = clause.node
        if any(name.text == POSITION for name in node[0]):
            with report.catching():
                if node.parts[1]:
                    raise Problem("A position is scored as a whole.", node[1].span, "Write `sum of … for` instead.")
                scope = Scope(locals_of([Name("actor", t.SIDE)], node))
                amount = guards.checker.typed(node[2], guards.scope(clause, scope), t.NUMBER)
                scores.append(Score(guards.guard(clause, scope), amount))
    return tuple(scores)


def advisory_names(assembly: Assembly) -> set[str]:
    """Those that doctrines declare."""
    return {clause.node[0].text for clause in assembly.of(*_DECLARATIONS) if clause.advises}


def check_doctrine(assembly: Assembly, report: Report) -> None:
    own, names = [clause for clause in assembly.clauses if clause.advises], advisory_names(assembly)
    for clause in assembly.of(*_ADVICE):
        if not clause.advises:
            help = "Start its heading with `doctrine` in place of `rule`."
            report.error(Problem("This advises bots, so it must stand in a doctrine.", clause.node.span, help))
    for clause in own:
        with report.catching():
            if not _only_advises(assembly, clause, names):
                help = "A doctrine scores and avoids, and may change only the values and routes that doctrines declare."
                raise Problem("This affects play, so it must stand in a rule.", clause.node.span, help)


def _only_advises(assembly: Assembly, clause: Clause, names: set[str]) -> bool:
    node = clause.node
    if node.kind in _DECLARATIONS:
        return clause.replaces is None or clause.replaces.advises
    if node.kind == "modifier":
        return modified(clause).text in names
    if node.kind == "extend_table":
        return node[0].text in names
    if node.kind == "waive":
        return all(assembly.rules[rule].source == DOCTRINE for rule in assembly.referred(node[0]))
    if node.kind in ("forbid", "allow", "stop", "link"):
        return all(name.text in names for name in node.find("choice") or ())
    return node.kind in _ADVICE
