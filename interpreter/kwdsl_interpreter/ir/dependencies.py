"""What an expression depends on, through every definition, route and action that it uses."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, assert_never

from . import expressions as x
from .actions import Action
from .expressions import Call, Can, Expr, Trip, parts_of
from .formulas import Formula
from .program import PLACES, Program, Route


class Dependencies(NamedTuple):
    """Caches rely on this being complete: an expression that reads more than it says would give stale answers."""

    columns: frozenset[int] = frozenset()
    """The columns of the facts that it may read."""
    stack: bool = False
    """Whether it may read the control stack."""
    fields: bool = False
    """Whether that includes an occasion's fields."""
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
        for preference in declared.preferences:
            yield from filter(None, (preference.guard, preference.score, preference.group))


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
        self._attributes: dict[Expr, frozenset[str]] = {}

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

    def attributes(self, expr: Expr) -> frozenset[str]:
        """The names of all that an expression can read of a piece, a side or the game, as `hidden_as` has them."""
        if expr not in self._attributes:
            parts = list(within(self.program, expr))
            read = (self.program.attributes[part.attribute] for part in parts if isinstance(part, x.Read))
            names = {name for one in read if one.owner != "hex" for name in self.program.hidden_as(one)}
            if any(isinstance(part, x.Occupants) for part in parts):
                names.add("place")
            self._attributes[expr] = frozenset(names)
        return self._attributes[expr]

    def own(self, expr: Expr) -> Dependencies:
        """What an expression depends on apart from its arguments."""
        match expr:
            case x.Call():
                return self.of_declaration(self.program.formulas[expr.formula])
            case x.Trip():
                return self.of_declaration(self.program.routes[expr.route])._replace(costly=True)
            case x.Can():
                return self.of_declaration(self.program.actions[expr.action])._replace(costly=True)
            case x.Read():
                column = self.program.attributes[expr.attribute].column
                return _NONE if column is None else Dependencies(frozenset((column,)))
            case x.Occupants():
                return Dependencies(frozenset((PLACES,)))
            case x.Field():
                return Dependencies(stack=True, fields=True)
            case x.Within() | x.Earlier() | x.Tally() | x.Throughout():
                return Dependencies(stack=True)
            case x.Over():
                return Dependencies(costly=True)
            case x.Const() | x.Local() | x.Op() | x.And() | x.Or() | x.Not() | x.If() | x.Guard():
                return _NONE
            case x.Cell() | x.Column() | x.Reaches() | x.Survey():
                return _NONE
            case _:
                assert_never(expr)


def has_search_from_field(program: Program) -> bool:
    """Whether a formula holds a search whose arguments, unlike its rules, read the control stack.

    The release of record format 1 cached such a formula by the facts alone, and so could give a stale value.
    """
    reads = DependencyAnalysis(program)
    tops = (top for formula in program.formulas.values() for top in expressions_of(formula))
    for part in (part for top in tops for part in within(program, top, enter=False)):
        if isinstance(part, x.Survey | x.Can) and reads.of(part).stack:
            if not reads.own(part.trip if isinstance(part, x.Survey) else part).stack:
                return True
    return False


def _merge(parts: Iterable[Dependencies]) -> Dependencies:
    found = _NONE
    for part in parts:
        if found is _NONE:
            found = part
        elif part is not _NONE and part != found:
            found = Dependencies(
                found.columns | part.columns,
                found.stack or part.stack,
                found.fields or part.fields,
                found.costly or part.costly,
            )
    return found
