"""Tracing through collections: what would put a member into one, take it out, or change a total."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import Form, Type, Value

from .leads import Assign, Gap, Relocate
from .tracing import Leads, Scope, Tracer, being, measured

_INSIDERS, _OUTSIDERS = 8, 3
"""The most members of a collection that are followed, and the most that might join it."""
_TOTALS: dict[x.Gather, Callable[[list[Value]], Value]] = {
    x.Gather.SUM: sum,
    x.Gather.LEAST: lambda values: min(values, default=None),
    x.Gather.GREATEST: lambda values: max(values, default=None),
}


def _holding(member: Value, wanted: bool) -> Gap:
    return lambda items: int((member in items) != wanted)


class MemberTracer(Tracer):
    def membership(self, items: x.Expr, scope: Scope, member: Value, wanted: bool) -> Leads:
        if self.can_change(items, scope) and not self.is_spent:
            self.effort += 1
            with suppress(Fault):
                now = self.value(items, scope) or frozenset()
                if (member in now) != wanted:
                    yield from self._membership(items, scope, member, wanted, now)

    def _membership(self, items: x.Expr, scope: Scope, member: Value, wanted: bool, now: Value) -> Leads:
        gap = _holding(member, wanted)

        def follow(part: x.Expr, inner: Scope = scope) -> Leads:
            return self.membership(part, inner, member, wanted)

        match items:
            case x.Local():
                yield from follow(*scope.origins[items.name])
            case x.Field():
                yield from follow(*self.fixed[items.key]) if items.key in self.fixed else ()
            case x.Call():
                formula, inner = self.entered(items, scope)
                chosen = self.chosen(formula, inner)
                leads = follow(chosen.amount if chosen else formula.base, inner)
                yield from self.meant(leads, items, scope, wanted, member)
                yield from self.other_sets(formula, inner, gap, now)
            case x.If():
                yield from self.branching(items, scope, gap, follow)
            case x.Earlier():
                yield from follow(items.part, self.earlier(items, scope))
            case x.Occupants() if wanted:
                yield from [Relocate(member, (place,))] if (place := self.value(items.place, scope)) is not None else ()
            case x.Occupants():
                place = scope.position.facts[PLACES][member]
                yield from self.placing(member, scope.position, lambda other: int(other == place), place)
            case x.Over(mode=x.Gather.EACH):
                yield from self._qualifying(items, scope, member, wanted)
            case x.Over(mode=x.Gather.SET):
                yield from self._giving(items, scope, member, wanted)
            case x.Op(builtin=Builtin.UNION | Builtin.AS_SET | Builtin.IN_ORDER):
                for part in items.args:
                    yield from follow(part)
            case x.Op(builtin=Builtin.DIFFERENCE, args=(whole, left_out)):
                yield from follow(whole)
                if member in self.value(whole, scope):
                    yield from self.membership(left_out, scope, member, not wanted)
            case x.Op():
                operation = self.program.operations[items.builtin]
                yield from self.through(items.args, scope, lambda *values: gap(operation(*values)))
            case x.Read() if (attribute := self.program.attributes[items.attribute]).column is not None:
                subject = self.value(items.subject, scope) if items.subject else None
                yield Assign(attribute, subject, frozenset(now) ^ {member})
            case x.Survey():
                yield from self.searching(items, scope, gap)

    def _member(self, expr: x.Over, scope: Scope, member: Value) -> Scope:
        return scope.having(**{expr.name: member})

    def _passes(self, expr: x.Over, scope: Scope, member: Value) -> bool:
        try:
            return expr.where is None or bool(self.value(expr.where, self._member(expr, scope, member)))
        except Fault:
            return False

    def _nearest(self, items: x.Expr, scope: Scope) -> list[Value]:
        return self.scene.nearest(self.value(items, scope) or (), items.type, scope.position)

    def _outsiders(self, type_: Type, inside: Iterable[Value], scope: Scope) -> list[Value]:
        """What is not in a collection and might be. Of pieces, those on the map."""
        type_, everything = type_.member, list[Value]()
        if type_.form is Form.PIECE:
            pieces = self.program.pieces_of(type_.name)
            everything = [p for p in pieces if self.scene.hex_of(p, scope.position) is not None]
        elif type_.is_place:
            everything = list(self.scene.hexes_near(scope.position))
        elif type_.form is Form.KIND:
            everything = list(self.program.kinds[type_.name])
        return self.scene.nearest(frozenset(everything).difference(inside), type_, scope.position)

    def _qualifying(self, expr: x.Over, scope: Scope, member: Value, wanted: bool) -> Leads:
        """For a member to be in the source and meet the condition, or to fail either."""
        is_inside = member in self.value(expr.source, scope)
        if wanted and not is_inside and expr.where and not self._passes(expr, scope, member):
            if not self.can_change(expr.where, scope):
                return
        yield from self.membership(expr.source, scope, member, wanted)
        if expr.where and is_inside:
            yield from self.making(expr.where, self._member(expr, scope, member), wanted)

    def _giving(self, expr: x.Over, scope: Scope, member: Value, wanted: bool) -> Leads:
        """Of a gathered set, such as a zone of control: for some piece to give the member, or the first to cease."""
        body = expr.body
        assert body is not None

        def gives(one: Value) -> bool:
            given = self.value(body, self._member(expr, scope, one))
            return bool(member in given if body.type.is_collection else member == given)

        def changing(one: Value) -> Leads:
            inner = self._member(expr, scope, one)
            if body.type.is_collection:
                return self.membership(body, inner, member, wanted)
            return self.leads(body, inner, being(member) if wanted else lambda value: int(value == member))

        passing = (one for one in self._nearest(expr.source, scope) if self._passes(expr, scope, one))
        if wanted:
            for one in islice(passing, _OUTSIDERS):
                yield from changing(one)
            return
        for one in islice(filter(gives, passing), 1):
            yield from self._qualifying(expr, scope, one, False)
            yield from changing(one)

    def resizing(self, items: x.Expr, scope: Scope, gap: Gap) -> Leads:
        """For each member whose going, or coming, would help."""
        if not self.can_change(items, scope) or items.type.form is not Form.SET:
            return
        now = frozenset(self.value(items, scope) or ())
        present = measured(gap, now)
        for member in self._nearest(items, scope)[:_INSIDERS]:
            if measured(gap, now - {member}) < present:
                yield from self.membership(items, scope, member, False)
        outsiders = self._outsiders(items.type, now, scope)[: _INSIDERS * _OUTSIDERS]
        helpful = (member for member in outsiders if measured(gap, now | {member}) < present)
        yield from _first_few(self.membership(items, scope, member, True) for member in helpful)

    def gathering(self, expr: x.Over, scope: Scope, gap: Gap) -> Leads:
        source = self._nearest(expr.source, scope)
        passing = [member for member in source if self._passes(expr, scope, member)]
        if expr.mode is not x.Gather.ANY:
            yield from self._totalling(expr, scope, gap, source, passing)
        elif passing:
            yield from self._qualifying(expr, scope, passing[0], False)
        else:
            yield from self._joining(expr, scope, source, source)

    def _joining(self, expr: x.Over, scope: Scope, source: list[Value], failing: list[Value]) -> Leads:
        """For one of the `failing` members to pass, or for one that would pass to come into the source."""
        yield from _first_few(self._qualifying(expr, scope, one, True) for one in failing[: _INSIDERS * _OUTSIDERS])
        if self.can_change(expr.source, scope):
            outsiders = self._outsiders(expr.source.type, source, scope)[: _INSIDERS * _OUTSIDERS]
            able = (one for one in outsiders if self._passes(expr, scope, one))
            yield from _first_few(self.membership(expr.source, scope, one, True) for one in able)

    def _totalling(self, expr: x.Over, scope: Scope, gap: Gap, source: list[Value], passing: list[Value]) -> Leads:
        body, total = expr.body, _TOTALS[expr.mode]
        assert body is not None
        amounts = {member: self.value(body, self._member(expr, scope, member)) for member in passing}

        def without(member: Value) -> list[Value]:
            return [amount for other, amount in amounts.items() if other != member]

        def with_amount(member: Value) -> Gap:
            return lambda amount: gap(total([*without(member), amount]))

        present = measured(gap, total(list(amounts.values())))
        for member in passing[:_INSIDERS]:
            if measured(gap, total(without(member))) < present:
                yield from self._qualifying(expr, scope, member, False)
            yield from self.leads(body, self._member(expr, scope, member), with_amount(member))
        if measured(with_amount(None), max(amounts.values(), default=0) + 1) < present:
            yield from self._joining(expr, scope, source, [one for one in source if one not in amounts])


def _first_few(groups: Iterator[Leads]) -> Leads:
    """The leads of the first few groups that have any."""
    for group in islice(filter(None, map(list, groups)), _OUTSIDERS):
        yield from group
