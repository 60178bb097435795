"""An action with only some of its parameters given: whether it can be finished, with what, and if not, why not."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from kwdsl_interpreter.actions.legal import Draft, Drafting, Unproven
from kwdsl_interpreter.actions.notation import verb_of
from kwdsl_interpreter.english import listed, plural
from kwdsl_interpreter.errors import Fault, NotYet, Secret
from kwdsl_interpreter.ir.actions import Action, Mode, Parameter
from kwdsl_interpreter.ir.expressions import free_names
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import HEX, Env, Form, Type, Value
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.paths import NamedPath
from kwdsl_interpreter.routes.steps import party_of, trip_args

from .derivation import Explainer
from .reasons import Reason

Given = Mapping[int, tuple[Value, ...]]
"""By a parameter's index: its one value, or members that its set must hold, or the end of its path."""

_NAMED = 4
"""The most values that a sentence names. More are counted."""


class Ways(NamedTuple):
    """How an outline can be finished."""

    values: dict[int, set[Value]]
    """What its first open parameters may hold, by index."""
    is_possible: bool
    is_complete: bool
    """False if the search reached its limit."""


def member_type(parameter: Parameter) -> Type:
    return HEX if parameter.mode is Mode.PATH else parameter.type.member


class Outline:
    """The instances of an offered action that hold some given values."""

    def __init__(self, drafting: Drafting, given: Given) -> None:
        self.drafting, self.action, self.given = drafting, drafting.action, given
        self.open = [i for i in range(len(drafting.bound), len(self.action.parameters)) if i not in given]
        self._effort: Iterator[int] = iter(())

    def ways(self, effort: int) -> Ways:
        """The values of the first open parameter and, if those are few, of a place that follows it."""
        found = self._ways(self.open[:1], effort)
        if len(self.open) > 1 and found.is_possible and len(found.values[self.open[0]]) <= _NAMED:
            if member_type(self.action.parameters[self.open[1]]).is_place:
                return self._ways(self.open[:2], effort)
        return found

    def _ways(self, stages: list[int], effort: int) -> Ways:
        values: dict[int, set[Value]] = {stage: set() for stage in stages}
        self._effort, is_possible, root = iter(range(effort)), False, self.drafting.root
        for index, bound in enumerate(self.drafting.bound):
            if not set(self.given.get(index, ())) <= set(_members(self.action.parameters[index], bound)):
                root = None
        try:
            for env in self._instances(root, max(stages, default=-1)):
                is_possible = True
                for stage in stages:
                    parameter = self.action.parameters[stage]
                    values[stage].update(_members(parameter, env[parameter.name]))
        except Unproven:
            return Ways(values, is_possible, is_complete=False)
        return Ways(values, is_possible, is_complete=True)

    def _instances(self, draft: Draft | None, last: int) -> Iterator[Env]:
        """One instance for each choice of the parameters up to `last`. Sets are as small as they can be."""
        if draft is None:
            return
        if self.drafting.is_whole(draft):
            if self.drafting.completes(draft):
                yield draft.env
            return
        if next(self._effort, None) is None:
            raise Unproven
        is_set = self.action.parameters[draft.stage].mode is Mode.SET
        onward = self._with_set_closed if is_set else self._instances
        found = (env for after in self._successors(draft) if after for env in onward(after, last))
        yield from found if draft.stage <= last else islice(found, 1)

    def _successors(self, draft: Draft) -> Iterable[Draft | None]:
        drafting, parameter, given = self.drafting, self.action.parameters[draft.stage], self.given.get(draft.stage)
        if given is None or parameter.mode is Mode.EACH:
            return drafting.successors(draft, sorted if parameter.mode is Mode.SET else None)
        if parameter.mode is not Mode.SET:
            return [drafting.extended(draft, NamedPath(given[0]) if parameter.mode is Mode.PATH else given[0])]
        domain, grown = drafting.domain(parameter, draft.env), draft
        for member in given:
            if member not in domain or not (larger := drafting.grown(grown, member)):
                return []
            grown = larger
        return [grown]

    def _with_set_closed(self, draft: Draft, last: int) -> Iterator[Env]:
        """The instances in which a growing set is as it stands, or failing that, those of one larger set."""
        if next(self._effort, None) is None:
            raise Unproven
        for after in self.drafting.successors(draft):
            onward = self._instances if after.stage > draft.stage else self._with_set_closed
            found = onward(after, last)
            if (first := next(found, None)) is not None:
                yield first
                yield from found
                return

    def known(self) -> Env:
        """The actor, and the parameters whose values need no search."""
        env: Env = {"actor": self.drafting.actor}
        env |= {p.name: value for p, value in zip(self.action.parameters, self.drafting.bound, strict=False)}
        return env | given_env(self.action, self.given)

    def text(self, words: Words, values: Mapping[int, set[Value]], *, is_complete: bool = True) -> str:
        """The action as it is typed, with the `values` on offer for an open parameter, or else its name."""
        known, parts = self.known(), []
        for part in self.action.template:
            if isinstance(part, str):
                parts.append(part)
                continue
            parameter = self.action.parameters[part]
            type_, members = member_type(parameter), self.given.get(part)
            if members is None and parameter.name in known:
                members = tuple(words.visibility.ordered(_members(parameter, known[parameter.name]), type_))
            if members is not None:
                parts.append(", ".join(words.token(member, type_) for member in members))
            elif part not in values:
                parts.append(parameter.name.upper())
            elif len(values[part]) <= _NAMED and is_complete:
                parts.append(listed(tokens(words, values[part], type_), "or"))
            else:
                noun = plural(type_.name if type_.form is Form.PIECE else "hex" if type_.is_place else "choice")
                parts.append(f"any of {len(values[part])}{'' if is_complete else ' or more'} {noun}")
        return " ".join(parts)

    def question(self, words: Words) -> str:
        """As it is asked: its text, less any open parameters at its end, and the words that lead up to those."""
        parts, template = self.text(words, {}).split(), list(self.action.template)
        if template[-1] in self.open:
            while template[-1] in self.open or isinstance(template[-1], str):
                if len(template) <= len(verb_of(self.action).split()):
                    break
                template.pop()
                parts.pop()
        return " ".join(parts)

    def nearest_texts(self, explainer: Explainer, most: int) -> list[str]:
        """Whole actions that hold the given values, with the open ones as near to those on the map as they can be."""
        with suppress(Fault, NotYet, Secret):
            return list(islice(self._filled(explainer, dict(self.given)), most))
        return []

    def _filled(self, explainer: Explainer, given: dict[int, tuple[Value, ...]]) -> Iterator[str]:
        outline = Outline(self.drafting, given)
        if not outline.open:
            yield outline.text(explainer.words, {})
            return
        stage = outline.open[0]
        for value in outline._nearest(explainer, self.action.parameters[stage]):
            yield from self._filled(explainer, {**given, stage: (value,)})

    def _nearest(self, explainer: Explainer, parameter: Parameter) -> list[Value]:
        board, position, env = explainer.program.board, self.drafting.position, self.known()
        visibility, type_ = explainer.words.visibility, member_type(parameter)

        def hex_of(value: Value, of_type: Type) -> int | None:
            if of_type.form is Form.PIECE and not visibility.hides(value, "place"):
                return board.as_hex[position.facts[PLACES][value]]
            return board.as_hex[value] if of_type.is_place else None

        if parameter.mode is Mode.PATH:
            trip, judge = parameter.trips[0], self.drafting.evaluator
            if not free_names(trip) <= env.keys():
                return []
            party = party_of(judge, position, trip.route, trip_args(judge, position, trip, env), trip.party)
            start = party[0].start if party else None
            return list(board.neighbours[start]) if start is not None and board.is_hex(start) else [0]
        if parameter.domain is None or not free_names(parameter.domain) <= env.keys():
            return []
        anchors = (hex_of(values[0], member_type(self.action.parameters[i])) for i, values in self.given.items())
        anchor = next((at for at in anchors if at is not None), None)
        domain = visibility.ordered(self.drafting.domain(parameter, env), type_)
        if anchor is None:
            return domain[:_NAMED]
        distances = {v: board.distance(at, anchor) for v in domain if (at := hex_of(v, type_)) is not None}
        least = min(distances.values(), default=None)
        return [value for value in domain if distances.get(value) == least][:_NAMED]


def _members(parameter: Parameter, value: Value) -> Collection[Value]:
    return (value.places[-1],) if parameter.mode is Mode.PATH else parameter.members(value)


def tokens(words: Words, values: Iterable[Value], type_: Type) -> list[str]:
    return [words.token(value, type_) for value in words.visibility.ordered(frozenset(values), type_)]


def given_env(action: Action, given: Given) -> Env:
    parameters = ((action.parameters[index], members) for index, members in given.items())
    return {
        parameter.name: frozenset(members) if parameter.mode is Mode.SET else members[0]
        for parameter, members in parameters
        if parameter.mode in (Mode.ONE, Mode.SET)
    }


def plain_obstacle(explainer: Explainer, position: Position, action: Action, env: Env) -> Reason | None:
    """The first rule that the parameters in `env` break by themselves, whatever the others may be."""
    with suppress(Fault, NotYet, Secret):
        if outside := next(outsiders(explainer, position, action, env), None):
            parameter, member = outside
            assert parameter.domain is not None
            facts, line = [explainer.contains(member, parameter.domain, position, env)], parameter.domain.span.line
            return explainer.fact("Forbidden by", action.rule, facts, role="forbids", line=line)
    for index, inner in broken_bans(explainer, position, action, env):
        return explainer.clause("Forbidden by", "forbids", action.bans[index].guard, position, inner)
    return None


def outsiders(explainer: Explainer, position: Position, action: Action, env: Env) -> Iterator[tuple[Parameter, Value]]:
    """The values in `env` that are not in their parameter's domain, where that can be worked out from `env`."""
    for parameter in action.parameters:
        if parameter.domain and parameter.name in env and free_names(parameter.domain) <= env.keys():
            domain = explainer.value(parameter.domain, position, env) or ()
            members = explainer.words.visibility.ordered(parameter.members(env[parameter.name]), parameter.type)
            yield from ((parameter, member) for member in members if member not in domain)


def broken_bans(explainer: Explainer, position: Position, action: Action, env: Env) -> Iterator[tuple[int, Env]]:
    """The index of each ban that reads nothing beyond `env` and is known to apply, with its own environment."""
    for index, ban in sorted(enumerate(action.bans), key=lambda pair: pair[1].stage):
        if free_names(ban.guard) <= {*env, ban.member} and (not ban.member or ban.of in env):
            members = explainer.words.visibility.ordered(env[ban.of], Type(Form.PIECE)) if ban.member else ()
            for inner in [{**env, ban.member: member} for member in members] or [env]:
                with suppress(Fault, NotYet, Secret):
                    if explainer.value(ban.guard, position, inner):
                        yield index, inner
