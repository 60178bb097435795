"""Finds the formulas, routes and actions that depend on themselves through the clauses attached to them.

This is a depth-first search rather than `graphlib`, which stops at the first cycle and cannot point at the use that
closes it.
"""

from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.actions import Action
from kwdsl_interpreter.ir.dependencies import expressions_of, used_by
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.program import Program, Route

_Declared = Formula | Route | Action


def check_cycles(program: Program, report: Report) -> None:
    """Each cycle is reported once."""
    done: set[_Declared] = set()

    def visit(expr: x.Expr, trail: tuple[_Declared, ...]) -> None:
        for part in x.parts_of(expr):
            visit(part, trail)
        used = used_by(program, expr)
        if used in trail:
            circle = " → ".join(one.name for one in (*trail[trail.index(used) :], used))
            help = "No rule that shapes it can also ask about it."
            raise Problem(f"{used.name} depends on itself: {circle}.", expr.span, help)
        if used:
            enter(used, trail)

    def enter(declared: _Declared, trail: tuple[_Declared, ...]) -> None:
        if declared not in done:
            try:
                for expr in expressions_of(declared):
                    visit(expr, (*trail, declared))
            finally:
                done.add(declared)

    everything: list[_Declared] = [*program.formulas.values(), *program.routes.values(), *program.actions.values()]
    for declared in everything:
        with report.catching():
            enter(declared, ())
