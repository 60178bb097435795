"""The search for an action's legal instances.

An action has far too many instances to list: any subset of a side's units might attack any hex. So an instance is built
one parameter at a time, and a set one member at a time, in a depth-first search over drafts.

An instance is legal if every value is in its parameter's domain, no ban applies, its price can be paid, and no
preference puts another such instance above it. The search must find exactly those, and prunes in four ways:

- A ban is tested as soon as the last parameter that it reads is chosen. `bans` groups them so.
- While a set grows, bans on single members filter the candidates, and bans that no larger set could escape cut the
  branch. The compiler decides which is which, in `Ban.timing`.
- Those bans also tell which pieces are worth trying, and when a set has left a later parameter with no value.
- A price is tested as soon as the parameters that it reads are chosen.

The order of `successors` and the draws that `sample` makes are part of the behaviour: seeded games depend on them.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple, TypeVar

from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir.actions import Action, Ban, Mode, Parameter, Preference
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.expressions import Can, Expr
from kwdsl_interpreter.ir.types import Env, Value
from kwdsl_interpreter.limits import check_deadline
from kwdsl_interpreter.memo import lazy
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.paths import Destinations, NamedPath, find_path, paths_along

from .bans import priced_at, tests_of

SEARCH_LIMIT = 20_000
"""Drafts that one search for a completion may visit before it gives up."""

LONG = 200
"""The length from which a domain is worth probing; see `spread`."""
_T = TypeVar("_T")
Arrange = Callable[[Iterable[Value]], Iterable[Value]]


class Unproven(Exception):
    """A search for a completion reached its limit."""


class Draft(NamedTuple):
    """A half-built action: `env` holds the parameters before `stage`, and `picked` the start of the next."""

    stage: int
    env: Env
    picked: tuple[Value, ...] = ()
    floor: int = 0
    """Only pieces from here up may join a set, so that a search meets each set once."""


class Ranked(NamedTuple):
    """An instance, and its score under one preference."""

    score: Value
    env: Env


class Drafting:
    """The legal instances of one action in one position.

    `bound` gives the leading parameters. An instance is legal only if its `price` is no more than `balance`,
    which is infinite in a payment of at least so much.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        position: Position,
        action: Action,
        actor: str | None,
        bound: Sequence[Value] = (),
        price: Expr | None = None,
        balance: Number | float = 0,
    ) -> None:
        self.evaluator, self.position, self.action = evaluator, position, action
        self.actor, self.bound, self.price, self.balance = actor, tuple(bound), price, balance
        self.order: Callable[[frozenset[int]], list[int]] = sorted
        """The order in which an allocation takes its pieces."""
        self._tests, self._last = tests_of(evaluator.program, action), len(action.parameters)
        self._span = evaluator.program.rules[action.rule].span
        self._cleared: dict[Expr, set[int]] = {}
        """By ban on single members, the pieces that are known to pass it."""
        self._barred: dict[int, set[int]] = {}
        """By stage, the pieces that are known to be kept out of its set whatever else is chosen."""

    def _value(self, expr: Expr, env: Env) -> Value:
        return self.evaluator.value(expr, self.position, env)

    def violations(self, ban: Ban, env: Env) -> Iterator[Env]:
        """Each environment in which a ban applies."""
        envs = [{**env, ban.member: member} for member in sorted(env[ban.of])] if ban.member else (env,)
        return (inner for inner in envs if self._value(ban.guard, inner))

    def _passes(self, ban: Expr | None, env: Env) -> bool:
        return ban is None or not self.evaluator.value(ban, self.position, env)

    def domain(self, parameter: Parameter, env: Env) -> Value:
        assert parameter.domain is not None
        return self.evaluator.value(parameter.domain, self.position, env) or ()

    @lazy
    def root(self) -> Draft | None:
        """The empty draft, with any bound parameters filled in."""
        env = {"actor": self.actor}
        draft = Draft(0, env) if self._passes(self._tests[-1].whole, env) else None
        for value in self.bound:
            if draft is None:
                break
            draft = self.extended(draft, value)
        return draft

    def extended(self, draft: Draft, value: Value) -> Draft | None:
        """The draft with a whole value for its next parameter, if no rule that can be tested yet forbids it."""
        parameter = self.action.parameters[draft.stage]
        if isinstance(value, NamedPath):
            value = find_path(self.evaluator, self.position, parameter.trips, draft.env, value)
            if value is None:
                return None
        elif parameter.mode is not Mode.PATH:
            domain = self.domain(parameter, draft.env)
            chosen = parameter.members(value)
            if not chosen or any(member not in domain for member in chosen):
                return None
        return self._closed(draft, value)

    def _closed(self, draft: Draft, value: Value, *, is_grown: bool = False) -> Draft | None:
        """Fix a parameter. A set that `is_grown` has passed the bans that are tested while it grows."""
        env, tests = {**draft.env, self.action.parameters[draft.stage].name: value}, self._tests[draft.stage]
        return Draft(draft.stage + 1, env) if self._passes(tests.closed if is_grown else tests.whole, env) else None

    def grown(self, draft: Draft, member: Value) -> Draft | None:
        """The draft with one more member of a set, or one more choice of an allocation."""
        parameter, picked = self.action.parameters[draft.stage], (*draft.picked, member)
        if parameter.mode is Mode.EACH:
            pieces = self.order(draft.env[parameter.over])
            if len(picked) < len(pieces):
                return Draft(draft.stage, draft.env, picked)
            return self._closed(draft, tuple(sorted(zip(pieces, picked, strict=True))))
        return self._joined(draft, member, 0) if list(self.joiners(draft, (member,))) else None

    def _joined(self, draft: Draft, member: int, floor: int) -> Draft | None:
        picked, ban = (*draft.picked, member), self._tests[draft.stage].growing
        if ban and self._value(ban, {**draft.env, self.action.parameters[draft.stage].name: frozenset(picked)}):
            return None
        return Draft(draft.stage, draft.env, picked, floor)

    def joiners(self, draft: Draft, members: Iterable[int]) -> Iterable[int]:
        """Those that no ban on single members keeps out of the set. Each is tested only when it is asked for."""
        for ban, name, alone in self._tests[draft.stage].joining:
            if alone:
                members = self._admitted(draft, ban, name, members)
            else:
                members = self.evaluator.passing(ban, self.position, draft.env, name, members)
        return members

    def _admitted(self, draft: Draft, ban: Expr, name: str, members: Iterable[int]) -> Iterator[int]:
        """Like `Evaluator.passing`, for a ban whose answer for each piece can be remembered across drafts."""
        barred, cleared = self._barred.setdefault(draft.stage, set()), self._cleared.setdefault(ban, set())
        value, position, env = self.evaluator.value, self.position, dict(draft.env)
        for member in members:
            if member not in cleared:
                env[name] = member
                if member in barred or value(ban, position, env):
                    barred.add(member)
                    continue
                cleared.add(member)
            yield member

    def finished(self, draft: Draft) -> Draft | None:
        """The draft with its growing set closed."""
        return self._closed(draft, frozenset(draft.picked), is_grown=True) if draft.picked else None

    def successors(self, draft: Draft, arrange: Arrange | None = None) -> Iterator[Draft]:
        """The drafts that are one choice further, and that no ban forbids so far.

        `arrange` orders the choices, a path by its end, and any member may then join a set. Without it members join
        in rising order, so that a search meets each set once.
        """
        parameter = self.action.parameters[draft.stage]
        if parameter.mode is Mode.SET:
            return filter(None, self._set_successors(draft, parameter, arrange))
        stage, env, name, ban = draft.stage, draft.env, parameter.name, self._tests[draft.stage].whole
        values: Iterable[Value]
        if parameter.mode is Mode.PATH and arrange:
            ways = Destinations(self.evaluator, self.position, parameter.trips, env)
            values = map(ways.path_to, arrange(ways.ends()))
        elif parameter.mode is Mode.PATH:
            values = paths_along(self.evaluator, self.position, parameter.trips, env)
        else:
            values = (arrange or sorted)(self.domain(parameter, env))
        if parameter.mode is Mode.EACH:
            return filter(None, (self.grown(draft, value) for value in values))
        if ban:
            values = self.evaluator.passing(ban, self.position, env, name, values)
        if self.price and stage == priced_at(self.action, self.price) < self._last - 1:
            values = (value for value in values if self.cost({**env, name: value}) <= self.balance)
        return (Draft(stage + 1, {**env, name: value}) for value in values)

    def _set_successors(self, draft: Draft, parameter: Parameter, arrange: Arrange | None) -> Iterator[Draft | None]:
        close, options = -1, frozenset(self.domain(parameter, draft.env)).difference(draft.picked)
        if arrange:
            # `close` stands for ending the set. Pieces that are known to be barred stay in the list, so that a seeded
            # shuffle does not depend on what was asked before.
            likely = self._narrowed(draft, options)
            for member in arrange([close, *options]):
                if member == close or member in likely:
                    yield self.finished(draft) if member == close else self.grown(draft, member)
            return
        if draft.picked:
            yield self.finished(draft)
        options = self._narrowed(draft, options).difference(self._barred.get(draft.stage, ()))
        left = sorted(options)
        for member in self.joiners(draft, left[bisect_left(left, draft.floor) :]) if left else ():
            if (larger := self._joined(draft, member, member + 1)) and not self._is_hopeless(larger, parameter):
                yield larger

    def _narrowed(self, draft: Draft, options: frozenset[int]) -> frozenset[int]:
        for hint in self._tests[draft.stage].candidates:
            if (candidates := self.evaluator.hint(hint, self.position, draft.env)) is not None:
                options &= candidates
        return options

    def _is_hopeless(self, draft: Draft, parameter: Parameter) -> bool:
        for hint in self._tests[draft.stage].hopeless:
            if self.evaluator.hint(hint, self.position, {**draft.env, parameter.name: frozenset(draft.picked)}):
                return True
        return False

    def is_whole(self, draft: Draft) -> bool:
        return draft.stage == self._last

    def cost(self, env: Env) -> Number:
        cost: Number = self.evaluator.needed(self.price, self.position, env) if self.price else 0
        return cost

    def _otherwise_legal(self, draft: Draft) -> Iterator[Env]:
        """The completions of a draft that are legal but for the preferences."""
        if not self.is_whole(draft):
            check_deadline(self._span)
            for successor in self.successors(draft):
                yield from self._otherwise_legal(successor)
        elif self.cost(draft.env) <= self.balance:
            yield draft.env

    def _group(self, preference: Preference, env: Env) -> Value:
        return self._value(preference.group, env) if preference.group else None

    @lazy
    def best(self) -> list[dict[Value, Ranked]]:
        """For each preference, the best instance of each of its groups, among those that earlier preferences left."""
        left = list(self._otherwise_legal(self.root)) if self.root and self.action.preferences else []
        found: list[dict[Value, Ranked]] = []
        for preference in self.action.preferences:
            groups: defaultdict[Value, list[Ranked]] = defaultdict(list)
            for env in left:
                if self._value(preference.guard, env):
                    score = self.evaluator.needed(preference.score, self.position, env)
                    groups[self._group(preference, env)].append(Ranked(score, env))
            best = {group: max(rivals, key=lambda one: one.score) for group, rivals in groups.items()}
            beaten = {
                id(one.env) for group, rivals in groups.items() for one in rivals if one.score < best[group].score
            }
            left = [env for env in left if id(env) not in beaten]
            found.append(best)
        return found

    def outranked(self, env: Env) -> tuple[Preference, Env] | None:
        """The first preference that puts some other instance above this one, and that instance."""
        for preference, groups in zip(self.action.preferences, self.best, strict=True):
            if groups and self._value(preference.guard, env):
                best = groups.get(self._group(preference, env))
                if best and self._value(preference.score, env) < best.score:
                    return preference, best.env
        return None

    def instances(self, draft: Draft | None) -> Iterator[Env]:
        """Every legal completion of a draft."""
        if draft is not None:
            yield from (env for env in self._otherwise_legal(draft) if self.outranked(env) is None)

    def _has_completion(self, draft: Draft, effort: Iterator[int]) -> bool:
        """Each draft that is visited takes one item of `effort`."""
        if next(effort, None) is None:
            raise Unproven
        if draft.stage == self._last:
            is_paid = not self.price or self.cost(draft.env) <= self.balance
            return is_paid and (not self.action.preferences or self.outranked(draft.env) is None)
        check_deadline(self._span)
        if self._has_sure_value(draft):
            return self._has_completion(draft._replace(stage=self._last), effort)
        return any(self._has_completion(successor, effort) for successor in self.successors(draft))

    def _has_sure_value(self, draft: Draft) -> bool:
        """Whether the last choice is from a long list, and one of a few that are spread through it is legal."""
        parameter, ban = self.action.parameters[draft.stage], self._tests[draft.stage].whole
        if draft.stage + 1 < self._last or parameter.mode is not Mode.ONE or self.price or self.action.preferences:
            return False
        probes = spread(self.domain(parameter, draft.env)) if ban else ()
        envs = ({**draft.env, parameter.name: value} for value in probes)
        return any(ban and self.evaluator.hint(ban, self.position, env) is False for env in envs)

    def completes(self, draft: Draft | None) -> bool | None:
        """Whether a draft has a legal completion; None if the search reached its limit."""
        try:
            return draft is not None and self._has_completion(draft, iter(range(SEARCH_LIMIT)))
        except Unproven:
            return None

    @lazy
    def is_possible(self) -> bool | None:
        return self.completes(self.root)

    def drafted(self, values: Sequence[Value]) -> Draft | None:
        """The draft with these leading values, which must agree with any that are bound."""
        if tuple(values[: len(self.bound)]) != self.bound[: len(values)]:
            return None
        draft = self.root
        for value in values[len(self.bound) :]:
            if draft is None:
                break
            draft = self.extended(draft, value)
        return draft

    def admit(self, values: Sequence[Value]) -> Env | None:
        """The instance with these values, if it is legal. This is exact: no search limit applies."""
        return next(self.instances(self.drafted(values)), None)

    def sample(self, random: Random) -> Env | None:
        """Uniform at each stage among the choices that can be completed."""
        draft = self.root if self.is_possible else None
        while draft and draft.stage != self._last:
            onward = self.successors(draft, lambda options: shuffled(sorted(options), random))
            draft = next(filter(self.completes, onward), None)
        return draft.env if draft else None


def spread(domain: frozenset[Value] | tuple[Value, ...]) -> Sequence[Value]:
    """Legal places lie together, so a few from all over a large map come upon one sooner than the first few would."""
    return _spread(domain) if len(domain) >= LONG else ()


@lru_cache(maxsize=16)
def _spread(domain: frozenset[Value] | tuple[Value, ...]) -> Sequence[Value]:
    ordered = sorted(domain)
    return [*ordered[::67], *ordered[5::13]]


def shuffled(left: list[_T], random: Random) -> Iterator[_T]:
    """The items in a random order, drawn as they are asked for. The list is emptied."""
    while left:
        index = int(random.random() * len(left))
        left[index], left[-1] = left[-1], left[index]
        yield left.pop()


def can(evaluator: Evaluator, position: Position, expr: Can, env: Env) -> bool:
    """A rule needs an exact answer, so this searches on where the limited search gives up."""
    bound = [evaluator.value(arg, position, env) for arg in expr.args]
    actor = evaluator.value(expr.actor, position, env) if expr.actor else None
    drafting = Drafting(evaluator, position, evaluator.program.actions[expr.action], actor, bound)
    found = drafting.is_possible
    return next(drafting.instances(drafting.root), None) is not None if found is None else found
