"""Checks an expression that is asked of a game in play."""

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.dependencies import DependencyAnalysis
from kwdsl_interpreter.ir.program import Program

from .expressions import Checker
from .names import Names, Scope


def check_question(node: Node, program: Program, names: Names) -> x.Expr:
    checker = Checker(names)
    expr = checker.check(node, Scope({"actor": x.Local(t.SIDE, node.span, "actor")}, loose=True))
    help = "A game remembers only what its rules look back on. Ask of an earlier position instead."
    for tally in checker.tallies:
        if (tally.deed, tally.occasion, tally.parameter) not in program.tallies:
            raise Problem(
                f"No rule keeps count of {spaced(tally.deed)} in each {spaced(tally.occasion)}.", tally.span, help
            )
    for watch in checker.watches.values():
        raise Problem("Only a rule can watch something `throughout`.", watch.span, help)
    for earlier in checker.earlier:
        if not DependencyAnalysis(program).of(earlier.part).columns <= set(program.snapshots.get(earlier.occasion, ())):
            raise Problem(f"No rule keeps this from the start of {spaced(earlier.occasion)}.", earlier.span, help)
    return expr
