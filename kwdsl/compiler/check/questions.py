"""Checks an expression that is asked of a game in play."""

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.dependencies import DependencyAnalysis
from kwdsl_interpreter.ir.program import Program

from .expressions import Checker
from .names import ACTOR, Names, Scope, locals_of


def check_question(node: ast.Expression, program: Program, names: Names) -> x.Expr:
    """Raises `Problem` if it has a fault, or looks back on something that the program does not remember."""
    checker = Checker(names)
    expr = checker.check(node, Scope(locals_of([ACTOR], node.span), loose=True))
    check_remembered(checker, program)
    return expr


def check_remembered(checker: Checker, program: Program) -> None:
    """Raises `Problem` if what has been checked looks back on something that the program does not remember."""
    help = "A game remembers only what its rules look back on. Ask of an earlier position instead."
    for tally in checker.past.tallies:
        if (tally.deed, tally.occasion, tally.parameter) not in program.tallies:
            message = f"No rule keeps count of {spaced(tally.deed)} in each {spaced(tally.occasion)}."
            raise Problem(message, tally.span, help)
    if watches := list(checker.past.watches.values()):
        raise Problem("Only a rule can watch something `throughout`.", watches[0].span, help)
    for earlier in checker.past.earlier:
        if not DependencyAnalysis(program).of(earlier.part).columns <= set(program.snapshots.get(earlier.occasion, ())):
            raise Problem(f"No rule keeps this from the start of {spaced(earlier.occasion)}.", earlier.span, help)
