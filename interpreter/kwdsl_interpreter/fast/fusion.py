"""Fuses a chain of filters, such as a side's units, those of them on the map, and their hexes, into one loop.

That loop is over a fixed collection, so `incremental` can keep its result without keeping each set on the way.
It tests each member as the chain would, in the same order, and so fails if and only if the chain does.
"""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import TRUTH

_Names = dict[str, str | x.Const]
"""For each local of an inner definition, its name in the fused loop, or its value."""


class _Filtered(NamedTuple):
    source: x.Const
    tests: tuple[x.Expr, ...]


def fused(program: Program, loop: x.Over) -> x.Over:
    """An equal loop over a fixed collection, or else the loop itself."""
    outer = x.free_names(loop.source)
    if isinstance(loop.source, x.Const) or loop.name in outer:
        return loop
    if not (found := _filtered(program, loop.source, {name: name for name in outer}, loop.name)):
        return loop
    tests = (*found.tests, loop.where) if loop.where else found.tests
    return replace(loop, source=found.source, where=x.And(TRUTH, loop.span, tests))


def _filtered(program: Program, expr: x.Expr, names: _Names, member: str) -> _Filtered | None:
    """A set as those of a fixed collection that pass some tests, which call each of them `member`."""
    match expr:
        case x.Const(value=frozenset()):
            return _Filtered(expr, ())
        case x.Over(mode=x.Gather.EACH, where=test) if test and expr.name != x.CARGO:
            binds = any(isinstance(part, x.Over | x.Throughout) for part in within(program, test, enter=False))
            if not binds and (found := _filtered(program, expr.source, names, member)):
                renamed = _renamed(test, tuple({**names, expr.name: member}.items()))
                return _Filtered(found.source, (*found.tests, renamed))
        case x.Call():
            formula = program.formulas[expr.formula]
            simple = [arg for arg in expr.args if isinstance(arg, x.Local | x.Const)]
            given = [names[arg.name] if isinstance(arg, x.Local) else arg for arg in simple]
            if len(given) == len(expr.args) and not formula.is_modified:
                inner = {parameter.name: name for parameter, name in zip(formula.parameters, given, strict=True)}
                return _filtered(program, formula.base, inner, member)
        case x.Op(builtin=Builtin.DIFFERENCE):
            whole, part = (_filtered(program, arg, names, member) for arg in expr.args)
            # Only a part that is filtered from the whole is sure to test nothing outside it.
            if whole and part and whole == (part.source, part.tests[: len(whole.tests)]):
                more = x.And(TRUTH, expr.span, part.tests[len(whole.tests) :])
                return _Filtered(whole.source, (*whole.tests, x.Not(TRUTH, expr.span, more)))
    return None


@lru_cache(maxsize=1024)
def _renamed(test: x.Expr, names: tuple[tuple[str, str | x.Const], ...]) -> x.Expr:
    """The same test under the same names is the same object, by which a part is known to come from a whole."""
    return x.with_locals(test, dict(names))
