"""The built-in functions. Both evaluators call these, so they cannot disagree about them."""

import math
import operator
from collections.abc import Callable, Iterable
from fractions import Fraction

from kwdsl_interpreter.limits import bounded, check_length

from .board import Board
from .types import Value

Number = int | Fraction


def exact(number: Number) -> Number:
    """Whole fractions become integers, which are much faster."""
    return number.numerator if number.denominator == 1 else number


def divide(a: Number, b: Number) -> Number:
    if a.__class__ is int is b.__class__ and not a % b:
        return a // b
    return bounded(Fraction(a) / b)


def item(items: tuple[Value, ...], position: int) -> Value:
    if position < 1:
        raise IndexError(position)
    return items[position - 1]


def look_up(pairs: tuple[tuple[Value, Value], ...], key: Value) -> Value:
    return dict(pairs)[key]


def first(items: Iterable[Value]) -> Value:
    return min(items, default=None) if isinstance(items, frozenset) else next(iter(items), None)


def following(member: Value, items: tuple[Value, ...]) -> Value:
    return items[items.index(member) + 1] if member in items[:-1] else None


def span(low: int, high: int) -> tuple[int, ...]:
    check_length(high - low + 1)
    return tuple(range(low, high + 1))


def join(some: tuple[Value, ...], more: tuple[Value, ...]) -> tuple[Value, ...]:
    check_length(len(some) + len(more))
    return some + more


def _summed(number: Number) -> Number:
    """A whole number grows too slowly by addition to need watching until it is stored."""
    return number if number.__class__ is int else bounded(number)


ROUNDINGS: dict[str, Callable[[Number], int]] = {
    "round up": math.ceil,
    "round down": math.floor,
}

CHANGES: dict[str, Callable[[Number, Number], Number]] = {
    "add": lambda a, b: _summed(a + b),
    "subtract": lambda a, b: _summed(a - b),
    "multiply": lambda a, b: bounded(a * b),
    "divide": divide,
    "at_most": min,
    "at_least": max,
}


def operations(board: Board, sides: tuple[str, ...]) -> dict[str, Callable[..., Value]]:
    enemies = dict(zip(sides, sides[1:] + sides[:1], strict=True))
    return {
        **ROUNDINGS,
        **CHANGES,
        "is": operator.eq,
        "is at least": operator.ge,
        "is at most": operator.le,
        "is more than": operator.gt,
        "is less than": operator.lt,
        "in": lambda member, items: member in items,
        "lesser": min,
        "greater": max,
        "count": len,
        "first": first,
        "set": lambda *members: frozenset(members) - {None},
        "list": lambda *members: members,
        "as set": frozenset,
        "in order": lambda items: tuple(sorted(items)),
        "union": operator.or_,
        "difference": operator.sub,
        "join": join,
        "span": span,
        "item": item,
        "lookup": look_up,
        "part": look_up,
        "following": following,
        "between": board.between,
        "neighbours": lambda place: board.around[place],
        "direction": board.direction,
        "toward": board.toward,
        "turned": board.turned,
        "distance": board.distance,
        "enemy": enemies.__getitem__,
        "start": lambda path: path.places[0],
        "end": lambda path: path.places[-1],
        "length": lambda path: len(path.places) - 1,
        "cost": lambda path: path.cost,
        "hexes": lambda path: path.places[1:],
    }
