"""What an expression depends on, through every definition, route and action that it uses."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .expressions import (
    Call,
    Can,
    Earlier,
    Expr,
    Field,
    Occupants,
    Over,
    Read,
    Tally,
    Throughout,
    Trip,
    Within,
    parts_of,
)
from .program import PLACES, Action, Formula, Program, Route


class Dependencies(NamedTuple):
    columns: frozenset[int] = frozenset()
    stack: bool = False
    fields: bool = False
    costly: bool = False
    """Whether it ranges over a collection or searches a route."""

    @property
    def static(self) -> bool:
        return not (self.columns or self.stack)


_NONE = Dependencies()


def expressions_of(declared: Formula | Route | Action) -> Iterator[Expr]:
    """Every expression that has a say in a formula's value, a route's paths or an action's legality."""
    if isinstance(declared, Formula):
        yield declared.base
        for modifier in (*declared.sets, *(m for stage in declared.stages for m in stage.modifiers)):
            yield from (modifier.guard, modifier.amount)
    elif isinstance(declared, Route):
        yield from (part for part in (declared.start, declared.cost, declared.budget, declared.length) if part)
        yield from (*declared.bans, *declared.step_bans, *declared.stops)
        yield from (part for _, *parts in declared.links for part in parts)
    else:
        for parameter in declared.parameters:
            yield from (parameter.domain,) if parameter.domain else parameter.trips
        yield from (ban.guard for ban in declared.bans)
        yield from (part for preference in declared.preferences for part in (preference.guard, preference.score))


def used_by(program: Program, expr: Expr) -> Formula | Route | Action | None:
    if isinstance(expr, Call):
        return program.formulas[expr.formula]
    if isinstance(expr, Trip):
        return program.routes[expr.route]
    return program.actions[expr.action] if isinstance(expr, Can) else None


def within(program: Program, expr: Expr, *, enter: bool = True) -> Iterator[Expr]:
    """An expression and all that it is made of; with `enter`, each declaration that it uses too."""
    left, entered = [expr], set()
    while left:
        part = left.pop()
        yield part
        left += parts_of(part)
        if enter and (declared := used_by(program, part)) and declared not in entered:
            entered.add(declared)
            left += expressions_of(declared)


class DependencyAnalysis:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._known: dict[Formula | Route | Action, Dependencies] = {}
        self._parts: dict[Expr, Dependencies] = {}

    def of_declaration(self, declared: Formula | Route | Action) -> Dependencies:
        if declared not in self._known:
            self._known[declared] = self.of_all(expressions_of(declared))
        return self._known[declared]

    def of_all(self, exprs: Iterable[Expr]) -> Dependencies:
        return _merge(map(self.of, exprs))

    def of(self, expr: Expr) -> Dependencies:
        if expr not in self._parts:
            self._parts[expr] = _merge([self.own(expr), *map(self.of, parts_of(expr))])
        return self._parts[expr]

    def own(self, expr: Expr) -> Dependencies:
        """What an expression depends on apart from its arguments."""
        if declared := used_by(self.program, expr):
            found = self.of_declaration(declared)
            return found if isinstance(expr, Call) else found._replace(costly=True)
        if isinstance(expr, Read):
            column = self.program.attributes[expr.attribute].column
            return Dependencies(frozenset(() if column is None else (column,)))
        if isinstance(expr, Occupants):
            return Dependencies(frozenset((PLACES,)))
        if isinstance(expr, (Field, Within, Earlier, Tally, Throughout)):
            return Dependencies(stack=True, fields=isinstance(expr, Field))
        return Dependencies(costly=True) if isinstance(expr, Over) else _NONE


def _merge(parts: Iterable[Dependencies]) -> Dependencies:
    found = _NONE
    for part in parts:
        if found is _NONE:
            found = part
        elif part is not _NONE and part != found:
            found = Dependencies(found[0] | part[0], found[1] or part[1], found[2] or part[2], found[3] or part[3])
    return found
