"""A compiled program with one attached clause switched off, or with clauses that tell when their conditions hold.

A clause is known by the span of its guard, which every copy of it shares. Instructions keep their numbers, so a
position of one of these programs is also a position of the others.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import fields, is_dataclass, replace
from typing import get_args

from kwdsl.compiler.assemble.clauses import Clause
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.instructions import Instead
from kwdsl_interpreter.ir.program import Attribute, Program
from kwdsl_interpreter.ir.types import NUMBER, TRUTH, Value
from kwdsl_interpreter.routes.steps import STEP_NAMES

_NOT_TRIED = (ast.Always, ast.Carry, ast.Label, ast.Show, ast.Describe, ast.ScoreClause, ast.Avoid, ast.Warn)
"""The attachments that only check play, name or draw things, or advise bots."""
ATTACHED = frozenset(sort.keyword for sort in get_args(ast.Attachment) if sort not in _NOT_TRIED)
"""The keywords of the clauses that can be switched off."""

_HOLDERS = ("formulas", "routes", "actions", "blocks", "free_offers", "hides", "invariants", "beginnings")
_PROBE = "#probe"

Change = dict[str, Value]
"""New values for some fields of a program. The examples of a rulebook all have the same old ones."""


def mark_of(clause: Clause) -> Span:
    """A link has no guard, and goes by its first place."""
    return clause.node.place.span if isinstance(clause.node, ast.Link) else clause.node.span


def _is_link(value: Value) -> bool:
    return type(value) is tuple and len(value) == 3 and isinstance(value[0], int) and isinstance(value[1], x.Expr)


def _mark(value: Value) -> Span | None:
    """The clause that something was made from, if it is all that clause's doing."""
    if _is_link(value):
        place: x.Expr = value[1]
        return place.span
    guard = value if isinstance(value, x.Guard) else getattr(value, "guard", None)
    return guard.span if guard else None


def _parts(value: Value) -> Iterator[tuple[Value, Value]]:
    """Whatever can hold a guard directly inside something, each with its key."""
    if isinstance(value, dict):
        yield from value.items()
    elif type(value) is tuple:
        yield from enumerate(value)
    elif is_dataclass(value) and (isinstance(value, x.Guard | x.And | x.Not) or not isinstance(value, x.Expr)):
        yield from ((field.name, getattr(value, field.name)) for field in fields(value))


class Probes:
    """Stands for the values of an attribute that is always true, and notes which of them are read.

    No evaluator can find a probed condition true without reading one, however it caches and rearranges.
    """

    def __init__(self) -> None:
        self.read: set[int] = set()

    def __getitem__(self, index: int) -> bool:
        self.read.add(index)
        return True

    def fitted(self, program: Program) -> Program:
        attribute = Attribute("hex", _PROBE, TRUTH, x.NO_RULE, self)
        return replace(program, attributes=program.attributes | {_PROBE: attribute})


class Mutator:
    def __init__(self, program: Program) -> None:
        self._holders = {name: getattr(program, name) for name in _HOLDERS}
        self._marks: dict[int, frozenset[Span]] = {}
        """The clauses within each part of the program, by its identity, so that the rest is left as it is."""
        self._index(self._holders)

    def _index(self, value: Value) -> frozenset[Span]:
        own = _mark(value)
        found = frozenset([own] if own else ()).union(*(self._index(part) for _, part in _parts(value)))
        if found:
            self._marks[id(value)] = found
        return found

    def without(self, mark: Span) -> Change:
        def off(value: Value) -> Value:
            if isinstance(value, x.Guard) and value.span == mark:
                return replace(value, condition=x.Const(TRUTH, mark, False), exceptions=())
            return value

        changed: Change = self._rebuilt(self._holders, {mark}, off, mark)
        return changed

    def probed(self, marks: list[Span]) -> Change:
        """Each clause reads the probe with its index whenever its own condition holds, exceptions or no."""
        numbers = {mark: number for number, mark in enumerate(marks)}

        def probe(mark: Span, condition: x.Expr | None = None) -> x.Expr:
            number: x.Expr = x.Const(NUMBER, mark, numbers[mark])
            if condition and x.free_names(condition) & STEP_NAMES:
                # A search works out beforehand whatever does not depend on the step.
                number = x.If(NUMBER, mark, condition, number, x.Const(NUMBER, mark, len(marks)))
            return x.Read(TRUTH, mark, _PROBE, number)

        def fit(value: Value) -> Value:
            if isinstance(value, x.Guard) and value.span in numbers:
                parts = value.condition, probe(value.span, value.condition)
                return replace(value, condition=x.And(TRUTH, value.span, parts))
            if _is_link(value) and (place := value[1]).span in numbers:
                return value[0], x.If(place.type, place.span, probe(place.span), place, place), value[2]
            return value

        changed: Change = self._rebuilt(self._holders, numbers, fit, None)
        return changed

    def _rebuilt(
        self, value: Value, marks: Collection[Span], change: Callable[[Value], Value], dropped: Span | None
    ) -> Value:
        """`change` is applied from the leaves up. What `dropped` made is taken out of every list that can spare it."""
        if self._marks.get(id(value), frozenset()).isdisjoint(marks):
            return value
        inner = None if isinstance(value, Instead | x.And) else dropped
        parts = {key: self._rebuilt(part, marks, change, inner) for key, part in _parts(value)}
        if isinstance(value, dict):
            return parts
        if isinstance(value, tuple):
            return change(tuple(part for part in parts.values() if not dropped or _mark(part) != dropped))
        return change(replace(value, **parts))
