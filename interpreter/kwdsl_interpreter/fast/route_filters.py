"""Taking a route's conditions apart, into what is the same for every step and what asks where a step leads."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.routes.steps import STEP_NAMES


def _is_stepwise(expr: x.Expr) -> bool:
    return bool(x.free_names(expr) & STEP_NAMES)


def hoisted(expr: x.Expr, outside: frozenset[str]) -> Iterator[x.Expr]:
    """The largest parts of an expression that are the same for every step of a search."""
    if x.free_names(expr) <= outside and not isinstance(expr, x.Guard | x.Trip):
        if not isinstance(expr, x.Const):
            yield expr
    else:
        inside = outside - {expr.name} if isinstance(expr, x.Over) else outside
        for part in x.parts_of(expr):
            yield from hoisted(part, inside)


@dataclass
class Filter:
    """A guard as tests of `to`: it can apply only if each of `always` holds and `to` is in all of `within`."""

    guard: x.Guard
    always: list[x.Expr] = field(default_factory=list)
    within: list[x.Expr] = field(default_factory=list)
    outside: list[x.Expr] = field(default_factory=list)
    exact: bool = True
    """Whether those tests, with `to` in none of `outside`, are the whole of it."""


def _target_set(expr: x.Expr) -> x.Expr | None:
    """S, for `to in S` or `to is S`."""
    if isinstance(expr, x.Op) and expr.builtin in (Builtin.IN, Builtin.IS):
        subject, other = expr.args
        if isinstance(subject, x.Local) and subject.name == "to" and not _is_stepwise(other):
            return other if expr.builtin is Builtin.IN else x.Op(other.type, other.span, Builtin.SET, (other,))
    return None


def filter_of(guard: x.Guard) -> Filter:
    made = Filter(guard)
    for part in x.conjuncts(guard.condition):
        if not _is_stepwise(part) and made.exact and not made.within:
            made.always.append(part)
        elif found := _target_set(part):
            made.within.append(found)
        else:
            made.exact = False
    for exception in guard.exceptions:
        if not exception.exceptions and (found := _target_set(exception.condition)):
            made.outside.append(found)
        else:
            made.exact = False
    return made
