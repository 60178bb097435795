"""Follows an expression down to the facts that would have to change for its value to be better.

Each step hands on a `Gap` that judges a part's value by what the whole would then come to. Where several things must
all change, only the first is followed: the search traces again once that one has been changed.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from math import inf
from typing import NamedTuple, assert_never

from kwdsl_interpreter.errors import FAST_PATH_ERRORS, Fault
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.formulas import Formula, Modifier
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import Env, Form, Type, Value
from kwdsl_interpreter.position import Position

from .leads import Assign, Gap, Lead, Line, Outlast, Perform, Purpose, Relocate, Remove, Scene

Leads = Iterator[Lead]
_EFFORT, _SEARCHES = 1500, 8
"""The most expressions that one tracer looks into, and the most routes that it searches."""
_PLACES = 6
"""The most hexes that one lead offers."""
_FARTHEST = 200
"""How far from its present value a number is tried."""
_COMPARISONS: dict[Builtin, Callable[[Value, Value], Value]] = {
    Builtin.IS_AT_LEAST: lambda a, b: b - a,
    Builtin.IS_MORE_THAN: lambda a, b: b - a,
    Builtin.IS_AT_MOST: lambda a, b: a - b,
    Builtin.IS_LESS_THAN: lambda a, b: a - b,
    Builtin.IS: lambda a, b: abs(a - b),
}
"""For each, a number that falls as the comparison comes nearer to holding."""


class Scope(NamedTuple):
    position: Position
    env: Env
    origins: Mapping[str, tuple[x.Expr, Scope]] = {}
    """For a parameter of a definition, the argument that was given for it."""

    def having(self, **values: Value) -> Scope:
        origins = {name: origin for name, origin in self.origins.items() if name not in values}
        return Scope(self.position, {**self.env, **values}, origins)


def being(wanted: Value) -> Gap:
    return lambda value: int(value != wanted)


def measured(gap: Gap, value: Value) -> float:
    """A value that a rule could not use is no improvement."""
    try:
        return float(gap(value))
    except (Fault, *FAST_PATH_ERRORS):
        return inf


class Tracer(ABC):
    def __init__(self, scene: Scene) -> None:
        self.scene, self.program, self.fast = scene, scene.program, scene.engine.fast
        self.fixed: Mapping[str, tuple[x.Expr, Scope]] = {}
        """For a field of a battle, the expression that it was worked out from."""
        self.effort = self.searches = 0
        self.lines: dict[Lead, Line] = {}
        self.purposes: dict[Lead, Purpose] = {}

    @abstractmethod
    def membership(self, items: x.Expr, scope: Scope, member: Value, wanted: bool) -> Leads: ...

    @abstractmethod
    def resizing(self, items: x.Expr, scope: Scope, gap: Gap) -> Leads: ...

    @abstractmethod
    def gathering(self, expr: x.Over, scope: Scope, gap: Gap) -> Leads: ...

    @abstractmethod
    def searching(self, expr: x.Reaches | x.Survey | x.Can, scope: Scope, gap: Gap) -> Leads: ...

    @property
    def is_spent(self) -> bool:
        return self.effort > _EFFORT or self.searches > _SEARCHES

    def value(self, expr: x.Expr, scope: Scope) -> Value:
        return self.fast.value(expr, scope.position, scope.env)

    def can_change(self, expr: x.Expr, scope: Scope) -> bool:
        origins = (scope.origins[name] for name in x.free_names(expr) if name in scope.origins)
        return not self.fast.reads.of(expr).static or any(self.can_change(*origin) for origin in origins)

    def making(self, expr: x.Expr, scope: Scope, wanted: bool) -> Leads:
        return self.leads(expr, scope, lambda value: int(bool(value) != wanted))

    def leads(self, expr: x.Expr, scope: Scope, gap: Gap) -> Leads:
        """A rule that fails when it is asked what play would never ask gives no more leads."""
        if self.can_change(expr, scope) and not self.is_spent:
            self.effort += 1
            with suppress(Fault):
                now = self.value(expr, scope)
                if not isinstance(now, bool) or measured(gap, not now) < measured(gap, now):
                    yield from self._leads(expr, scope, gap, now)

    def _leads(self, expr: x.Expr, scope: Scope, gap: Gap, now: Value) -> Leads:
        match expr:
            case x.Const() | x.Trip():
                pass
            case x.Local():
                yield from self.leads(*scope.origins[expr.name], gap)
            case x.Field():
                yield from self.leads(*self.fixed[expr.key], gap) if expr.key in self.fixed else ()
            case x.Not():
                yield from self.making(expr.part, scope, now)
            case x.And() | x.Or():
                yield from self._junction(expr.parts, scope, not now, needs_all=isinstance(expr, x.And) != now)
            case x.Guard() if now:
                yield from self.making(expr.condition, scope, False)
                yield from self._junction(expr.exceptions, scope, True, needs_all=False)
            case x.Guard():
                yield from self.making(expr.condition, scope, True)
                if self.value(expr.condition, scope):
                    yield from self._junction(expr.exceptions, scope, False, needs_all=True)
            case x.If():
                yield from self.branching(expr, scope, gap, lambda branch: self.leads(branch, scope, gap))
            case x.Call():
                formula, inner = self.entered(expr, scope)
                leads = self._formula(formula, inner, gap, now)
                yield from self.meant(leads, expr, scope, not now) if isinstance(now, bool) else leads
            case x.Read():
                yield from self._read(expr, scope, gap, now)
            case x.Op():
                yield from self._operation(expr, scope, gap, now)
            case x.Over() if not expr.type.is_collection:
                yield from self.gathering(expr, scope, gap)
            case x.Over() | x.Occupants():
                yield from self.resizing(expr, scope, gap)
            case x.Cell():
                cells = self.program.tables[expr.table].cells

                def cell(*keys: Value) -> Value:
                    row, column = self.fast.find_cell(expr, keys)
                    return cells[row][column]

                yield from self.through(expr.keys, scope, lambda *keys: gap(cell(*keys)))
            case x.Column():
                sign = 1 if measured(gap, now + 1) < measured(gap, now) else -1
                for part in x.parts_of(expr):
                    yield from self.leads(part, scope, lambda value: -sign * value)
            case x.Within():
                yield from [Outlast(expr.occasion)] if now else ()
            case x.Earlier():
                yield from self.leads(expr.part, self.earlier(expr, scope), gap)
            case x.Throughout():
                yield from self.leads(expr.part, scope, gap)
                yield Outlast(expr.occasion)
            case x.Tally():
                if now and measured(gap, 0) < measured(gap, now):
                    yield Outlast(expr.occasion)
                elif measured(gap, now + 1) < measured(gap, now):
                    subject = expr.subject
                    yield Perform(expr.deed, subject and self.value(subject, scope), subject.type if subject else None)
            case x.Reaches() | x.Survey() | x.Can():
                yield from self.searching(expr, scope, gap)
            case _:
                assert_never(expr)

    def _junction(self, parts: Sequence[x.Expr], scope: Scope, wanted: bool, *, needs_all: bool) -> Leads:
        if not needs_all:
            for part in parts:
                yield from self.making(part, scope, wanted)
            return
        wrong = []
        with suppress(Fault):  # A later part may rely on an earlier one.
            for part in parts:
                wrong += [part] if bool(self.value(part, scope)) != wanted else []
        if wrong and all(self.can_change(part, scope) for part in wrong):
            yield from self.making(wrong[0], scope, wanted)

    def meant(self, leads: Leads, call: x.Call, scope: Scope, wanted: bool, member: Value = None) -> Leads:
        """Notes the purpose of each lead. The outermost is noted last, and so is the one that is kept."""
        env = tuple((name, scope.env[name]) for name in sorted(x.free_names(call)))
        for lead in leads:
            if self.program.formulas[call.formula].reads:
                self.purposes[lead] = Purpose(call, env, wanted, member)
            yield lead

    def earlier(self, expr: x.Earlier, scope: Scope) -> Scope:
        return scope._replace(position=scope.position.at_start_of(expr.occasion))

    def branching(self, expr: x.If, scope: Scope, gap: Gap, follow: Callable[[x.Expr], Leads]) -> Leads:
        holds = bool(self.value(expr.condition, scope))
        taken, other = (expr.then, expr.otherwise) if holds else (expr.otherwise, expr.then)
        yield from follow(taken)
        if measured(gap, self.value(other, scope)) < measured(gap, self.value(taken, scope)):
            yield from self.making(expr.condition, scope, not holds)

    def entered(self, call: x.Call, scope: Scope) -> tuple[Formula, Scope]:
        formula = self.program.formulas[call.formula]
        given = {parameter.name: arg for parameter, arg in zip(formula.parameters, call.args, strict=True)}
        env = {name: self.value(arg, scope) for name, arg in given.items()}
        return formula, Scope(scope.position, env, {name: (arg, scope) for name, arg in given.items()})

    def chosen(self, formula: Formula, scope: Scope) -> Modifier | None:
        return next((one for one in formula.sets if self.value(one.guard, scope)), None)

    def other_sets(self, formula: Formula, scope: Scope, gap: Gap, now: Value) -> Leads:
        """For the `set` that applies to lapse, or for a better one to apply."""
        chosen = self.chosen(formula, scope)
        for one in formula.sets:
            with suppress(Fault):
                if one is chosen:
                    yield from self.making(one.guard, scope, False)
                elif measured(gap, self.value(one.amount, scope)) < measured(gap, now):
                    yield from self.making(one.guard, scope, True)

    def _formula(self, formula: Formula, scope: Scope, gap: Gap, now: Value) -> Leads:
        """Rounding is left out, so that a change which is too small by itself still counts."""
        chosen = self.chosen(formula, scope)
        base = chosen.amount if chosen else formula.base
        modifiers = [one for stage in formula.stages for one in stage.modifiers]
        amounts = {one: self.value(one.amount, scope) for one in modifiers if self.value(one.guard, scope)}
        start = self.value(base, scope)

        def result(value: Value, applying: Mapping[Modifier, Value]) -> Value:
            for one in modifiers:
                value = one.applied(value, applying[one]) if one in applying else value
            return value

        def with_amount(one: Modifier) -> Gap:
            return lambda amount: gap(result(start, {**amounts, one: amount}))

        present = measured(gap, result(start, amounts))
        for one in modifiers:
            with suppress(Fault):
                if one not in amounts:
                    if measured(with_amount(one), self.value(one.amount, scope)) < present:
                        yield from self.making(one.guard, scope, True)
                    continue
                if measured(gap, result(start, {k: v for k, v in amounts.items() if k is not one})) < present:
                    yield from self.making(one.guard, scope, False)
                yield from self.leads(one.amount, scope, with_amount(one))
        yield from self.leads(base, scope, lambda value: gap(result(value, amounts)))
        yield from self.other_sets(formula, scope, lambda value: gap(result(value, amounts)), start)

    def through(self, args: Sequence[x.Expr], scope: Scope, gap: Callable[..., Value]) -> Leads:
        """For each argument of a function, with the others as they are."""
        values = [self.value(arg, scope) for arg in args]

        def replacing(at: int) -> Gap:
            return lambda value: gap(*values[:at], value, *values[at + 1 :])

        for at, arg in enumerate(args):
            yield from (self.resizing if arg.type.is_collection else self.leads)(arg, scope, replacing(at))

    def _operation(self, expr: x.Op, scope: Scope, gap: Gap, now: Value) -> Leads:
        operation = self.program.operations[expr.builtin]
        if expr.builtin is Builtin.IN:
            member, items = (self.value(arg, scope) for arg in expr.args)
            yield from self.membership(expr.args[1], scope, member, not now) if member is not None else ()
            yield from self.leads(expr.args[0], scope, lambda value: gap(value in items))
        elif expr.builtin in _COMPARISONS and all(arg.type.form is Form.NUMBER for arg in expr.args):
            shortfall = _COMPARISONS[expr.builtin]

            def nearness(a: Value, b: Value) -> Value:
                if operation(a, b) != now:
                    return -inf
                return -shortfall(a, b) if now else shortfall(a, b)

            yield from self.through(expr.args, scope, nearness)
        elif expr.builtin in (Builtin.ROUND_UP, Builtin.ROUND_DOWN):
            yield from self.leads(expr.args[0], scope, gap)
        else:
            yield from self.through(expr.args, scope, lambda *values: gap(operation(*values)))

    def _read(self, expr: x.Read, scope: Scope, gap: Gap, now: Value) -> Leads:
        attribute = self.program.attributes[expr.attribute]
        subject: Value = self.value(expr.subject, scope) if expr.subject else None
        if attribute.column == PLACES:
            yield from self.placing(subject, scope.position, gap, now)
            return
        if attribute.column is not None:
            for value in self._better(expr.type, scope.position, gap, now):
                yield Assign(attribute, subject, value)
        if expr.subject and expr.subject.type.is_place:
            values = attribute.values if attribute.column is None else scope.position.facts[attribute.column]
            yield from self.leads(expr.subject, scope, lambda place: gap(values[place]))

    def placing(self, piece: int, position: Position, gap: Gap, now: Value) -> Leads:
        """An enemy piece is taken away if that may do, since where else it might stand is no matter."""
        scene, present, gone = self.scene, measured(gap, now), measured(gap, None)
        is_enemy = scene.is_enemy(piece, position)
        if now is not None and piece not in scene.pieces and (gone < present or (is_enemy and gone == inf)):
            yield Remove(piece)
            if is_enemy:
                return
        board, here, taken = self.program.board, scene.hex_of(piece, position), scene.enemy_hexes(piece, position)
        hexes = scene.hexes_near(position)
        gaps = {at: found for at in hexes if at not in taken and (found := measured(gap, at)) < present}
        order = sorted(gaps, key=lambda at: (gaps[at], 0 if here is None else board.distance(here, at)))
        if places := tuple(islice((at for at in order if scene.is_enterable(at, position)), _PLACES)):
            yield Relocate(piece, places)

    def _better(self, type_: Type, position: Position, gap: Gap, now: Value) -> list[Value]:
        """The best values for a state, nearest first."""
        values: Iterable[Value] = ()
        if type_.form is Form.TRUTH:
            values = [not now]
        elif type_.form is Form.KIND:
            values = [*self.program.kinds[type_.name], None]
        elif type_.form is Form.NUMBER:
            near = (int(now or 0) + sign * step for step in range(_FARTHEST) for sign in (1, -1))
            values = [value for value in near if value >= min(0, now or 0)]
        elif type_.is_place:
            values = [None, *self.scene.hexes_near(position)]
        elif type_.form is Form.PIECE:
            values = [None, *(piece for piece in self.scene.pieces if self.program.pieces[piece].type == type_.name)]
        present = measured(gap, now)
        better = [value for value in values if measured(gap, value) < present]
        if type_.form is Form.KIND:
            return sorted(better, key=lambda value: measured(gap, value))
        return [value for value in better if measured(gap, value) in (0, -inf)][:1] or better[:1]
