"""Finds a battle in a game's past, with all that has happened in it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from kwdsl_interpreter.actions.battles import Battle, has_odds, under_way
from kwdsl_interpreter.actions.decisions import awaited
from kwdsl_interpreter.explain.history import LOOK_BACK, History
from kwdsl_interpreter.ir.instructions import Chance, Decide
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.position import Frame, Position


@dataclass(frozen=True)
class Past:
    """The game up to the position that is asked about."""

    history: History
    position_at: Callable[[int], Position]
    is_secret: Callable[[int], bool]
    """Whether the action of that number is one of those that the viewer may not count."""


class Moment(NamedTuple):
    """A position within a battle, with the happening that led to it and the history up to it, if these are known."""

    position: Position
    happening: Happening | None = None
    history: History | None = None


class Course(NamedTuple):
    battle: Battle
    moments: list[Moment]
    """In order. The battle is open in each, and none is within another battle that this one led to."""
    stretches: list[tuple[History, int]]
    """For each action, the history up to its last happening in the battle, and the index of its first."""
    is_over: bool = False


def frames_of(battle: Battle, position: Position) -> list[Frame]:
    """Those of the battle, outermost first."""
    return list(position.frames())[::-1][battle.depth :]


def is_within(program: Program, battle: Battle, position: Position) -> bool:
    found = under_way(program, position)
    return found is not None and found.depth == battle.depth


def course_at(program: Program, position: Position, past: Past | None, *, or_ended: bool = True) -> Course | None:
    """The battle under way; or the one that the last action finished, unless a later one has begun."""
    present = under_way(program, position)
    if past is None:
        return Course(present, [Moment(position)], []) if present else None
    ended = [(battle, end) for battle, end in _just_ended(program, past) if not present or battle.depth > present.depth]
    if ended and or_ended:  # Of several that end together, the innermost was fought last.
        battle, end = max(ended, key=lambda one: one[0].depth)
        return _traced(program, battle, past, end)._replace(is_over=True)
    if present is None:
        return None
    course = _traced(program, present, past, past.history)
    return course._replace(moments=[*course.moments, Moment(position, None, past.history)])


def _just_ended(program: Program, past: Past) -> Iterator[tuple[Battle, History]]:
    """Latest first, in the last action and the dice that followed it; each with the history up to its end."""
    for number in range(past.history.action, 0, -1):
        before = past.position_at(number - 1)
        asked = awaited(program, before) if before.stack else None
        may_start = isinstance(asked, Decide) and any(
            has_odds(program, program.actions[offer.action]) for offer in asked.offers
        )
        if (may_start or under_way(program, before)) and not past.is_secret(number):
            for cut, one in reversed(list(enumerate(past.history.happenings(number), 1))):
                closes = one.after.depth < one.before.depth
                if closes and (battle := under_way(program, one.before)) and one.after.depth <= battle.depth:
                    yield battle, replace(past.history, action=number, cut=cut)
        if not isinstance(asked, Chance):
            return


def _traced(program: Program, battle: Battle, past: Past, end: History) -> Course:
    stretches: list[tuple[History, int]] = []
    for number in range(end.action, max(-1, end.action - LOOK_BACK), -1):
        happenings = end.happenings(number)[: end.cut if number == end.action else None]
        last = len(happenings) - (number == end.action and end.cut is not None)
        outside = [index for index, one in enumerate(happenings[:last]) if one.after.depth <= battle.depth]
        if not past.is_secret(number):
            stretches.insert(0, (replace(end, action=number, cut=len(happenings)), outside[-1] + 1 if outside else 0))
        if outside or not number or len(past.position_at(number - 1).stack) <= battle.depth:
            break
    moments = []
    for history, first in stretches:
        for index, one in enumerate(history.happenings(history.action)[first : history.cut], first):
            moments.append(Moment(one.before, None, replace(history, cut=index)))
            moments.append(Moment(one.after, one, replace(history, cut=index + 1)))
    return Course(battle, [one for one in moments if is_within(program, battle, one.position)], stretches)
