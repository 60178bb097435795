"""The figures of a doctrine, and the range over which each may be tuned."""

from collections.abc import Sequence
from fractions import Fraction
from math import floor, log10
from typing import NamedTuple

from kwdsl.api.state import State, turn_of
from kwdsl.compiler.syntax.numerals import number_of
from kwdsl.referee.errors import UsageError
from kwdsl.referee.rules import one_of
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.arithmetic import Number, exact
from kwdsl_interpreter.ir.types import NUMBER

_WHAT = "A figure is a doctrine's value that is just a number, such as `value caution = 3`, and that no clause changes."


class Range(NamedTuple):
    name: str
    start: Number
    """What the doctrine gives it."""
    low: Number
    high: Number
    step: Number
    """It takes only multiples of this, and its start and its limits."""

    def share(self, value: Number) -> float:
        """How far along the range a value lies, from 0 to 1."""
        return min(1.0, max(0.0, float((value - self.low) / (self.high - self.low))))

    def at(self, share: float) -> Number:
        if share == self.share(self.start) and self.low <= self.start <= self.high:
            return self.start
        value = self.low + Fraction(share) * (self.high - self.low)
        return exact(min(self.high, max(self.low, round(value / self.step) * self.step)))


def written(number: Number) -> str:
    """As a rulebook may write it, exactly."""
    decimal = f"{float(number):f}".rstrip("0").rstrip(".")
    return decimal if Fraction(decimal) == number else str(number)


def _is_literal(expr: x.Expr) -> bool:
    return isinstance(expr, x.Const) or (isinstance(expr, x.Op) and all(map(_is_literal, expr.args)))


def figures_of(state: State) -> dict[str, Number]:
    turn = turn_of(state)
    program = turn.rules.program
    plain = (
        one for one in program.formulas.values() if one.is_value and not (one.parameters or one.sets or one.stages)
    )
    with turn.rules.running:
        found = {
            one.name: turn.rules.engine.fast.value(one.base, turn.position, {})
            for one in plain
            if program.is_doctrine(one.rule) and one.base.type == NUMBER and _is_literal(one.base)
        }
    return {name: value for name, value in found.items() if value is not None}


def ranges_of(state: State, asked: Sequence[str]) -> tuple[Range, ...]:
    """Each of `asked` is NAME or NAME=LOW..HIGH. With none, it takes every figure but those that are 0."""
    figures = figures_of(state)
    if not figures:
        raise UsageError(f"This rulebook has no figure to tune. {_WHAT}")
    ranges: dict[str, Range] = {}
    for given in asked or [name for name in figures if figures[name]] or list(figures):
        name, has_limits, limits = (part.strip() for part in given.partition("="))
        if name not in figures and name in turn_of(state).rules.program.formulas:
            raise UsageError(f"{name} cannot be tuned. {_WHAT}")
        name = one_of("figure", name, list(figures))
        if name in ranges:
            raise UsageError(f"The figure {name} is given twice.")
        ranges[name] = _range(name, figures[name], limits if has_limits else None)
    return tuple(ranges[name] for name in sorted(ranges))


def _range(name: str, start: Number, limits: str | None) -> Range:
    form = f"Give one with the lower limit first, as in --figure {name}=0..10."
    low: Number | None
    high: Number | None
    if limits is None:
        if not start:
            raise UsageError(f"{name} is 0, which says nothing of its range. {form}")
        low, high = sorted((0, 2 * start))
        is_whole = start.denominator == 1
    else:
        first, _, last = (part.strip() for part in limits.partition(".."))
        low, high = number_of(first), number_of(last)
        if low is None or high is None or low >= high:
            raise UsageError(f"{limits!r} is not a range. {form}")
        is_whole = start.denominator == 1 and all(one.lstrip("+-−").isdigit() for one in (first, last))
    return Range(name, start, low, high, 1 if is_whole else Fraction(10) ** (floor(log10(high - low)) - 2))
