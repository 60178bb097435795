"""What can be told of two conditions from their form alone. Each test says no when it is not sure."""

from collections.abc import Hashable
from dataclasses import fields
from fractions import Fraction
from functools import lru_cache

from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.types import Value

_ORDERINGS = (Builtin.IS_AT_LEAST, Builtin.IS_AT_MOST, Builtin.IS_MORE_THAN, Builtin.IS_LESS_THAN)


@lru_cache(maxsize=4096)
def form_of(expr: x.Expr) -> Hashable:
    """Equal for two expressions that are written alike, wherever they stand."""
    if isinstance(expr, x.Const):
        return expr.type, expr.value
    own = (getattr(expr, field.name) for field in fields(expr) if field.name != "span")
    plain = tuple(value for value in own if not isinstance(value, x.Expr | tuple))
    return type(expr).__name__, plain, tuple(map(form_of, x.parts_of(expr)))


def implies(one: x.Expr, other: x.Expr) -> bool:
    """Whether the other holds whenever the one does."""
    if isinstance(other, x.Const):
        return other.value is True
    if isinstance(other, x.And):
        return all(implies(one, part) for part in other.parts)
    if isinstance(one, x.Or):
        return all(implies(part, other) for part in one.parts)
    if form_of(one) == form_of(other):
        return True
    if isinstance(other, x.Not):
        return are_exclusive(one, other.part)
    if isinstance(one, x.And) and any(implies(part, other) for part in one.parts):
        return True
    if isinstance(other, x.Or):
        return any(implies(one, part) for part in other.parts)
    outcomes = _outcomes(one, other)
    return bool(outcomes) and (True, False) not in outcomes


def are_exclusive(one: x.Expr, other: x.Expr) -> bool:
    """Whether they never hold together."""
    for first, second in ((one, other), (other, one)):
        if isinstance(first, x.Const):
            return not first.value
        if isinstance(first, x.Or):
            return all(are_exclusive(part, second) for part in first.parts)
    for first, second in ((one, other), (other, one)):
        if isinstance(first, x.And):
            return any(are_exclusive(part, second) for part in first.parts)
    if isinstance(one, x.Not) and isinstance(other, x.Not):
        return False
    for first, second in ((one, other), (other, one)):
        if isinstance(first, x.Not):
            return implies(second, first.part)
    outcomes = _outcomes(one, other)
    return bool(outcomes) and (True, True) not in outcomes


def never_both_apply(one: x.Guard, other: x.Guard) -> bool:
    """Whether their conditions are exclusive, or whatever makes one apply makes an exception to the other."""
    return are_exclusive(one.condition, other.condition) or _defeats(one, other) or _defeats(other, one)


def _defeats(one: x.Guard, other: x.Guard) -> bool:
    return any(
        exception.span == one.span or (not exception.exceptions and implies(one.condition, exception.condition))
        for exception in other.exceptions
    )


def _outcomes(one: x.Expr, other: x.Expr) -> set[tuple[bool, bool]]:
    """If both compare the same thing with constants, each way in which the pair can come out. Otherwise it is empty."""
    if not (isinstance(one, x.Op) and isinstance(other, x.Op)):
        return set()
    ours, theirs = _constants(one), _constants(other)
    if not (ours and theirs) or form_of(one.args[0]) != form_of(other.args[0]):
        return set()
    samples = [*ours, *theirs]
    if one.builtin in _ORDERINGS or other.builtin in _ORDERINGS:
        if None in samples:
            return set()
        samples += [min(samples) - 1, max(samples) + 1, *(Fraction(a + b, 2) for a in ours for b in theirs)]
    return {(_holds(one, ours, sample), _holds(other, theirs, sample)) for sample in samples}


def _constants(test: x.Op) -> list[Value]:
    """What `E is 3`, `E is at least 3` or `E in {3, 4}` compares E with. It is empty for any other expression."""
    match test.args:
        case (_, x.Const(value=value)) if test.builtin is Builtin.IS or test.builtin in _ORDERINGS:
            return [value]
        case (_, x.Const(value=members)) if test.builtin is Builtin.IN:
            return list(members or ())
        case (_, x.Op(builtin=Builtin.SET, args=members)) if test.builtin is Builtin.IN:
            values = [member.value for member in members if isinstance(member, x.Const)]
            return values if len(values) == len(members) else []
    return []


def _holds(test: x.Op, constants: list[Value], sample: Value) -> bool:
    if test.builtin not in _ORDERINGS:
        return sample in constants
    assert test.builtin.value.function is not None
    return bool(test.builtin.value.function(sample, constants[0]))
