"""An action's bans, gathered into the few tests that drafting makes at each stage, and what they imply for its sets."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, takewhile
from typing import NamedTuple

from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.actions import Action, Ban, Mode, Timing
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.monotonic import trend
from kwdsl_interpreter.ir.program import PLACES, Program
from kwdsl_interpreter.ir.types import PLACE, TRUTH, Type, list_of

_MEMBER, _PLACE = "#member", "#place"


class Joining(NamedTuple):
    """Bans on one piece's joining a set. They call that piece `member`."""

    ban: x.Expr
    member: str
    alone: bool


class Tests(NamedTuple):
    """The first three hold if some ban applies, and are None if there is no such ban. All keep the bans' order."""

    whole: x.Expr | None
    """All the stage's bans, for a value that is given at once. The next three divide them, for a set that grows."""
    growing: x.Expr | None
    closed: x.Expr | None
    joining: tuple[Joining, ...]
    places: tuple[x.Expr, ...]
    """Hints: each is a collection of places outside which no piece can join, unless it is nothing."""
    candidates: tuple[x.Expr, ...]
    """Hints: each holds all the pieces that can join, since they are in such places or may be excused from that."""
    hopeless: tuple[x.Expr, ...]
    """Hints: each holds if a later parameter can have no value, with this set or any larger one."""


@lru_cache(maxsize=4096)
def tests_of(program: Program, action: Action) -> tuple[Tests, ...]:
    """By stage. Those made before any parameter is chosen come last, at -1."""
    return tuple(_tests(program, action, stage) for stage in (*range(len(action.parameters)), -1))


@lru_cache(maxsize=1024)
def priced_at(action: Action, price: x.Expr) -> int:
    """The stage of the last parameter that a price reads. What cannot be afforded is then looked into no further."""
    read = x.free_names(price)
    return max((stage for stage, one in enumerate(action.parameters) if one.name in read), default=-1)


def _tests(program: Program, action: Action, stage: int) -> Tests:
    bans = [ban for ban in action.bans if ban.stage == stage]
    if stage < 0 or action.parameters[stage].mode is not Mode.SET:
        return Tests(_gathered(action, bans), None, None, (), (), (), ())
    members, growing, closed = ([ban for ban in bans if ban.timing == timing] for timing in Timing)
    # Only the leading ones are taken, since a ban may rely on an earlier one to keep it from failing.
    while growing and (on_member := _on_member(action, growing[0])):
        members.append(on_member)
        del growing[0]
    runs = ((key, [ban.guard for ban in run]) for key, run in groupby(members, lambda b: (b.member, b.alone)))
    pieces, places, candidates = action.parameters[stage].type, list[x.Expr](), list[x.Expr]()
    for ban in members:
        for where in _places(program, ban):
            there = _pieces_in(where, pieces)
            if not ban.guard.exceptions:
                places.append(where)
                candidates.append(there)
            elif excused := _excusable(program, ban, pieces):
                candidates.append(x.Op(pieces, where.span, Builtin.UNION, (there, excused)))
    return Tests(
        _gathered(action, bans),
        _gathered(action, growing),
        _gathered(action, closed),
        tuple(Joining(x.any_of(guards, guards[0].span), *key) for key, guards in runs),
        tuple(places),
        tuple(candidates),
        tuple(filter(None, (_hopeless(program, action, stage, k) for k in range(stage + 1, len(action.parameters))))),
    )


def _gathered(action: Action, bans: list[Ban]) -> x.Expr | None:
    parts = [_for_any_member(action, ban) if ban.member else ban.guard for ban in bans]
    return x.any_of(parts, parts[0].span) if parts else None


def _for_any_member(action: Action, ban: Ban) -> x.Expr:
    span, whole = ban.guard.span, next(one for one in action.parameters if one.name == ban.of)
    return x.Over(TRUTH, span, x.Gather.ANY, ban.member, x.Local(whole.type, span, ban.of), ban.guard, None)


def _plain(condition: x.Expr) -> x.Expr:
    """Without double negations, as `unless every` has."""
    while isinstance(condition, x.Not) and isinstance(condition.part, x.Not):
        condition = condition.part.part
    return condition


def _on_member(action: Action, ban: Ban) -> Ban | None:
    """`when any unit in SET where …` or `unless every unit in SET satisfies …`, as a ban on each member by itself."""
    if ban.timing == Timing.MEMBER:
        return ban
    whole = action.parameters[ban.stage].name
    match _plain(ban.guard.condition):
        case x.Over(mode=x.Gather.ANY, source=x.Local(name=source), where=test, name=member) if test and not ban.member:
            guard = replace(ban.guard, condition=test)
            is_captured = any(member in x.free_names(exception) for exception in guard.exceptions)
            if source == whole and whole not in x.free_names(guard) and not is_captured:
                return Ban(guard, ban.stage, Timing.MEMBER, member, whole, x.free_names(guard) <= {member, "actor"})
    return None


def _pieces_in(places: x.Expr, pieces: Type) -> x.Expr:
    here = x.Occupants(pieces, places.span, x.Local(PLACE, places.span, _PLACE))
    return x.Over(pieces, places.span, x.Gather.SET, _PLACE, places, None, here)


def _excusable(program: Program, ban: Ban, pieces: Type) -> x.Expr | None:
    """The pieces that might be excused from a ban, if each of its exceptions begins by asking about the piece alone."""
    span, tests = ban.guard.span, list[x.Expr]()
    for exception in ban.guard.exceptions:
        leading = tuple(takewhile(lambda part: x.free_names(part) <= {ban.member}, x.conjuncts(exception.condition)))
        if not leading:
            return None
        tests.append(x.And(TRUTH, span, leading))
    everyone = x.Const(pieces, span, frozenset(program.pieces_of(pieces.member.name)))
    return x.Over(pieces, span, x.Gather.EACH, ban.member, everyone, x.any_of(tests, span), None)


def _places(program: Program, ban: Ban) -> Iterator[x.Expr]:
    """For a ban `unless PIECE.hex in S` or `unless PIECE.hex is H`, where the piece must be if it has no exception."""
    condition, span = _plain(ban.guard.condition), ban.guard.span
    for required in x.conjuncts(condition.part) if isinstance(condition, x.Not) else ():
        match required:
            case x.Op(builtin=Builtin.IN | Builtin.IS, args=(x.Read(subject=x.Local() as piece) as read, where)):
                is_about_place = piece.name == ban.member and program.attributes[read.attribute].column == PLACES
                if not is_about_place or ban.member in x.free_names(where):
                    continue
                if required.builtin is Builtin.IN:
                    yield where
                else:
                    nothing, alone = x.Const(where.type, span, None), x.Op(list_of(PLACE), span, Builtin.LIST, (where,))
                    yield x.If(alone.type, span, x.Op(TRUTH, span, Builtin.IS, (where, nothing)), nothing, alone)


def _hopeless(program: Program, action: Action, stage: int, later: int) -> x.Expr | None:
    """Whether every value of a later parameter breaks a ban that adding to the set at `stage` cannot mend."""
    whole, parameter = action.parameters[stage].name, action.parameters[later]
    known = {"actor", *(one.name for one in action.parameters[:stage])}
    if parameter.mode not in (Mode.ONE, Mode.SET) or not parameter.domain or x.free_names(parameter.domain) - known:
        return None
    span, member = parameter.domain.span, x.Local(parameter.type.member, parameter.domain.span, _MEMBER)
    alone, tests = x.Op(list_of(member.type), span, Builtin.LIST, (member,)), list[x.Expr]()
    for ban in (ban for ban in action.bans if ban.stage == later):
        if parameter.mode is Mode.ONE:
            test, name = _gathered(action, [ban]), parameter.name
        elif on_member := _on_member(action, ban):
            test, name = on_member.guard, on_member.member
        else:
            continue
        if test and x.free_names(test) <= {*known, whole, name} and trend(test, {whole: 1}, program.formulas) in (0, 1):
            tests.append(x.Over(TRUTH, span, x.Gather.ANY, name, alone, test, None))
    if not any(whole in x.free_names(test) for test in tests):
        return None
    passes = x.Not(TRUTH, span, x.any_of(tests, span))
    return x.Not(TRUTH, span, x.Over(TRUTH, span, x.Gather.ANY, _MEMBER, parameter.domain, passes, None))
