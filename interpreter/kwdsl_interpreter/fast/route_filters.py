"""Sorting a route's rules, and generating the function that works out all that is the same for every step."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.program import Route
from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.routes.steps import STEP_NAMES

from .codegen import CodeGenerator
from .host import Host
from .step_keys import Hoisted, StepKeys
from .writer import Function, indented

Places = frozenset[int]
_MEMOS_KEPT = 256
_COLUMNS_KEPT = 64


def _is_stepwise(expr: x.Expr) -> bool:
    return bool(x.free_names(expr) & STEP_NAMES)


@dataclass
class Filter:
    """A guard as tests of the place that a step enters.

    It can apply only if each of `always` holds, and `to` is in all of `within` and none of `outside`.
    """

    guard: x.Guard
    always: list[x.Expr] = field(default_factory=list)
    within: list[x.Expr] = field(default_factory=list)
    outside: list[x.Expr] = field(default_factory=list)
    exact: bool = True
    """Whether it surely applies then, because those tests are the whole of it."""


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


class Check(NamedTuple):
    """A ban or stop that must be evaluated for each step."""

    guard: x.Guard
    places: Places | None
    """Where it can apply. None is anywhere."""
    known: dict[int, bool] | None = None
    """If a few simple values settle it, its answers so far for those values, by `from * stride + to`."""
    stride: int = 0
    """The number of places, or 0 if it does not ask where a step starts."""


@lru_cache(maxsize=64)
def joined(some: Places, more: Places) -> Places:
    return some | more


_without = lru_cache(maxsize=64)(frozenset.difference)
"""Zones stay the same through many positions, and so then do their differences."""


class SortedRules:
    """A route's rules in the groups that `route_tables` describes."""

    def __init__(self, host: Host, route: Route) -> None:
        self._host, self._route, self.cost = host, route, StepKeys(host, route.cost)
        self._keys = {guard: StepKeys(host, guard) for guard in (*route.step_bans, *route.stops)}
        self.tabled_bans = [ban for ban in route.step_bans if _fits_table(self._keys[ban])]
        self.of_step: Callable[[x.Expr], Function] = cache(lambda e: host.function(e, ("from", "to", "first_step")))
        self._generator = CodeGenerator(host)
        self._module, self._bind = self._generator.module, self._generator.module.bind
        self._names = {parameter.name: self._module.fresh("v") for parameter in route.parameters}
        self._marks: dict[int, tuple[Value, object]] = {}
        self._mark_of = lru_cache(maxsize=_COLUMNS_KEPT)(lambda column: object())
        self.prepare = self._preparation()
        """`function(position, env)` gives the key of the table of edges, the cost's sets, and then for the bans and for
        the stops, the sets of places where one surely applies and the `Check`s."""

    def _preparation(self) -> Function:
        route, keys = self._route, list[str]()
        self._module.namespace.update(Fault=Fault, Check=Check, new=tuple.__new__)
        body = [f"{variable} = e[{self._bind(name)}]" for name, variable in self._names.items()]
        links = [
            Hoisted((), part) for _, *parts in route.links for part in parts if not self._host.reads.of(part).static
        ]
        tabled = [key for ban in self.tabled_bans for key in self._keys[ban].keys]
        body += self._key([*tabled, *links, *self.cost.keys], self.cost.columns, keys)
        sets = []
        for one in self.cost.sets:
            sets.append(self._module.fresh("t"))
            lines, code = self._hoisted(one)
            body += [*lines, f"{sets[-1]} = frozenset({code} or ())"]
        body.append("bans = stops = ban_checks = stop_checks = ()")
        for ban in route.step_bans:
            body += () if ban in self.tabled_bans else self._filtered(filter_of(ban), "bans", "ban_checks")
        for stop in route.stops:
            body += self._filtered(filter_of(stop), "stops", "stop_checks")
        body.append(f"return {_tupled(keys)}, {_tupled(sets)}, bans, ban_checks, stops, stop_checks")
        return self._module.build(self._module.define(["e"], body))

    def _value(self, expr: x.Expr) -> str:
        return self._generator.inline(expr, self._names)

    def _hoisted(self, hoisted: Hoisted) -> tuple[list[str], str]:
        """The lines that work out the arguments which it needs, and its own text."""
        if not hoisted.calls:
            return [], self._value(hoisted.expr)
        lines, names = list[str](), dict[str, str]()
        for name in sorted(x.free_names(hoisted.expr)):
            before, code = self._hoisted(Hoisted(hoisted.calls[:-1], hoisted.calls[-1][name]))
            names[name] = self._module.fresh("v")
            lines += [*before, f"{names[name]} = {code}"]
        return lines, self._generator.inline(hoisted.expr, names)

    def _key(self, parts: Iterable[Hoisted], columns: Iterable[int], into: list[str]) -> list[str]:
        """A part that fails stands as `UNSET`. Any step that needs it then fails too, and is not tabled."""
        body = []
        for part in parts:
            into.append(self._module.fresh("t"))
            lines, code = self._hoisted(part)
            body += [
                "try:",
                *indented([*lines, f"{into[-1]} = {code}"]),
                f"except (Fault, *ERRORS): {into[-1]} = UNSET",
            ]
        into += (f"{self._bind(self._mark)}(f[{column:d}])" for column in sorted(columns))
        return body

    def _mark(self, column: Value) -> object:
        """The same object for equal columns, which are too long to hash for every search."""
        if (found := self._marks.get(id(column))) is None:
            if len(self._marks) >= _COLUMNS_KEPT:
                self._marks = {}
            found = self._marks[id(column)] = column, self._mark_of(column)
        return found[1]

    def _filtered(self, made: Filter, sure: str, checks: str) -> list[str]:
        guard, keys = self._bind(made.guard), self._keys[made.guard]
        if made.within:
            body = [f"places = {' & '.join(f'frozenset({self._value(part)})' for part in made.within)}"]
            for part in made.outside:
                body.append(f"if places: places = {self._bind(_without)}(places, frozenset({self._value(part)}))")
            added = f"{sure} += (places,)" if made.exact else f"{checks} += (new(Check, ({guard}, places, None, 0)),)"
            body.append(f"if places: {added}")
        elif keys.is_tabled and not keys.sets:
            parts, memo = list[str](), self._bind(lru_cache(maxsize=_MEMOS_KEPT)(lambda *key: {}))
            stride = len(self._host.program.board.places) if "from" in x.free_names(made.guard) else 0
            body = self._key(keys.keys, keys.columns, parts)
            body.append(f"{checks} += (new(Check, ({guard}, None, {memo}({', '.join(parts)}), {stride:d})),)")
        else:
            body = [f"{checks} += ({self._bind(Check(made.guard, None))},)"]
        return [f"if {' and '.join(map(self._value, made.always))}:", *indented(body)] if made.always else body


def _fits_table(keys: StepKeys) -> bool:
    return keys.is_tabled and keys.is_steady and not (keys.sets or keys.columns)


def _tupled(parts: Iterable[str]) -> str:
    return f"({''.join(f'{part}, ' for part in parts)})"
