"""A position at a seat's table, as lines that start a game there. It holds nothing that the seat may not see."""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic import Field

from kwdsl import UsageError
from kwdsl.record.exports.course import Course
from kwdsl.record.exports.facts import deeds, statement
from kwdsl.record.exports.scenario import beginning
from kwdsl.record.exports.scene import action_under_way
from kwdsl.record.game import playthrough_of
from kwdsl.referee.supposing import LIMIT
from kwdsl.referee.turn import Turn
from kwdsl.service.messages import Name, Request, Text
from kwdsl.service.seats import Seat
from kwdsl.workshop.shop import Workshop
from kwdsl_interpreter.machine import Happening

STAND_INS = "What this seat cannot see has been replaced by stand-ins, as on the analysis board."


class Moment(Request):
    seat: Name
    at: int | None = Field(None, description="After this many actions. The default is the present.")
    suppose: list[Text] = Field([], max_length=LIMIT, description="The steps on the analysis board.")


class Beginning(NamedTuple):
    turn: Turn
    lines: list[str]
    """A `begin at`, and under it its statements."""
    deeds: list[str]
    """Edits that note what has been done so far, which a `begin at` cannot do for the phase that it opens."""
    notes: list[str]


class _Veiled(Course):
    """The game's true past is out of its reach."""

    def happenings(self) -> Iterator[Happening]:
        for step in reversed(self.supposed.steps):
            yield from reversed(step.happenings)


def seat_of(shop: Workshop, token: str) -> Seat:
    return Seat.at(shop.service.store.find(token), token)


def has_secrets(seat: Seat) -> bool:
    """Whether the rules can hide anything from the seat. What they hide at present may itself be a secret."""
    game = playthrough_of(seat.game)
    turn = game.turn_at(game.checked_count(None))
    return bool(turn.words(turn.viewer(seat.viewer(None))).visibility.hideable)


def beginning_at(seat: Seat, moment: Moment) -> Beginning:
    """A game cannot begin inside an action, so this goes back to before any that is under way."""
    game, side, is_veiled = playthrough_of(seat.game), seat.viewer(None), has_secrets(seat)
    at, steps = seat.numbering().count if moment.at is None else moment.at, list(moment.suppose)
    notes = [STAND_INS] if is_veiled else []
    while True:
        count = seat.true_count(at, None)
        if is_veiled:  # A blank supposition puts stand-ins in the place of the seat's secrets.
            course: Course = _Veiled(game, count, side, ["", *steps], force=True)
        else:
            course = Course(game, count, side, steps, force=True)
        position = course.turn.position
        if not (position.ending or action_under_way(position)):
            break
        if not (steps or at):
            raise UsageError("Play cannot start from this position, since an action is under way. Finish it first.")
        at, steps = (at, steps[:-1]) if steps else (at - 1, steps)
    if steps != moment.suppose or at != (seat.numbering().count if moment.at is None else moment.at):
        notes.append("Play cannot start in the middle of an action, so this is the position before it.")
    program = course.turn.rules.program
    done = [statement(program, [fact]) for _, fact in deeds(program, position)]
    return Beginning(course.turn, beginning(course), done, notes)
