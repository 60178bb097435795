"""Taking a route's conditions apart, into what is the same for every step and what asks where a step leads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.routes.steps import STEP_NAMES, Steps

from .writer import Function

NOWHERE = frozenset[int]()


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


def joined(some: frozenset[int], more: frozenset[int]) -> frozenset[int]:
    """The union. If one set is empty it is the other itself, whose hash is already known."""
    if some and more:
        return some | more
    return some or more


class AppliedFilters:
    """A route's bans, or its stops, with their sets worked out for one walker in one position."""

    def __init__(self, steps: Steps, filters: list[Filter], of_step: Callable[[x.Expr], Function]) -> None:
        value, position, env = steps.evaluator.value, steps.position, steps.env
        self.sure = NOWHERE
        """The places where one surely applies to any step that enters."""
        self.stepwise: list[tuple[frozenset[int] | None, Function]] = []
        """Those that must be evaluated for each step, with the places where they can apply. None is anywhere."""
        self.suspect = NOWHERE
        """All the places of `stepwise`."""
        self.everywhere = False
        """Whether one of `stepwise` can apply anywhere."""
        for made in filters:
            if made.always and not all(value(part, position, env) for part in made.always):
                continue
            places: frozenset[int] | None = None
            for part in made.within:
                found = frozenset(value(part, position, env))
                places = found if places is None else places & found
            for part in made.outside:
                if places:
                    places = places.difference(value(part, position, env))
            if places is None:
                self.stepwise.append((None, of_step(made.guard)))
                self.everywhere = True
            elif made.exact:
                self.sure = joined(self.sure, places)
            elif places:
                self.stepwise.append((places, of_step(made.guard)))
                self.suspect = joined(self.suspect, places)

    def applies(self, steps: Steps, here: int, to: int, first: bool) -> bool:
        """Whether one of `stepwise` applies to a step."""
        for places, guard in self.stepwise:  # A generator would be slower.
            if (places is None or to in places) and guard(steps.position, steps.env, here, to, first):
                return True
        return False
