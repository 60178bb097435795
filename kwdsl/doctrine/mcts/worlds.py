"""The game's tree from one complete position, unfolded as it is needed, and random play from any point of it.

An action is a run of choices: its offer, then each parameter, and a set one member at a time. So a point has few
branches, even where the decision has millions of answers.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from random import Random

from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.decisions import Answer, ChanceResult, Done, LegalAction, Prompt, chances, sampled
from kwdsl_interpreter.actions.legal import Draft, shuffled
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.actions import Mode, Parameter
from kwdsl_interpreter.ir.instructions import Chance, Manner, Offer
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Form, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.seating import seats

WIDTH = 400
"""The most values of one parameter that are considered. If there are more, they are picked at random."""
_LISTED_PER_STEP = 16
"""Listing so many choices costs as much as playing one action."""

Rewards = tuple[float, ...]
"""For each seat, in the order of the sides: 1 for a win, even a shared one, and 0 for a loss."""
Key = Hashable
"""Names a choice, in the same way in every world."""


def step_cost(program: Program) -> int:
    """The work that one action or die is counted as. It is a rough guess at the microseconds, from the game's size."""
    modes = {parameter.mode for action in program.actions.values() for parameter in action.parameters}
    searches = 300 if modes - {Mode.ONE} else 0
    return 20 + min(3 * len(program.board.labels) // 2, 300) + 6 * len(program.pieces) + searches


@dataclass(slots=True, eq=False)
class Point:
    """A position; or, if it has a `draft`, an action that is half chosen there."""

    position: Position
    pending: Prompt | Chance | None
    seat: int | None = None
    """Who chooses. It is None for a roll or draw, and at the end."""
    answer: Answer | None = None
    """What led to this position."""
    draft: tuple[Offer, Draft] | None = None
    options: dict[Key, tuple[Offer, Draft] | Done | ChanceResult] | None = None
    is_partial: bool = False
    """Whether some options were left out."""
    children: dict[Key, Point] = field(default_factory=dict)
    exact: Rewards | None = None
    """The result under best play, once it is proved."""
    distance: int = 0
    """Choices from here to that result."""
    is_probed: bool = False


class World:
    """One complete position that a side cannot tell from the true one.

    The rules may fail in a line that is only imagined. That counts as a draw, and if it comes about, play says so.
    Listing a point's options may still raise `Fault`.
    """

    def __init__(self, turn: Turn, side: str, random: Random) -> None:
        self.turn, self.engine, self.program, self.random = turn, turn.rules.engine, turn.rules.program, random
        self.words = turn.words(side)
        self._handles = self.words.visibility.handles
        self._seats = {side: index for index, side in enumerate(self.program.sides)}
        self.drawn: Rewards = (1 / max(2, len(self._seats)),) * len(self._seats)
        """A draw is worth an even share of a win. So is a game whose end is out of sight."""
        self.steps = 0.0
        """The actions and dice that have been played, with a share for the choices that have been listed."""
        self.faults = 0
        self.root = self.point(turn.position)

    def _seat(self, position: Position, side: str) -> int:
        return self._seats[seats(self.program, position)[side] if self.program.seating else side]

    def _rewards(self, position: Position) -> Rewards:
        if not (position.ending and position.ending.winners):
            return self.drawn
        winners = [self._seat(position, side) for side in position.ending.winners]
        return tuple(float(seat in winners) for seat in range(len(self._seats)))

    def point(self, position: Position, answer: Answer | None = None) -> Point:
        pending = self.engine.pending(position)
        seat = self._seat(position, pending.actor) if isinstance(pending, Prompt) else None
        return Point(position, pending, seat, answer, exact=None if pending else self._rewards(position))

    def after(self, position: Position, answer: Answer) -> Point:
        self.steps += 1
        try:
            return self.point(self.engine.machine.answer(position, answer), answer)
        except Fault:
            self.faults += 1
            return Point(position, None, answer=answer, exact=self.drawn)

    def options(self, point: Point) -> dict[Key, tuple[Offer, Draft] | Done | ChanceResult]:
        """In a random order. Some may yet prove to have no legal completion."""
        if point.options is None:
            found = list(islice(self._options(point), WIDTH + 1))
            self.steps += (1 + len(found)) / _LISTED_PER_STEP
            point.options, point.is_partial = dict(found[:WIDTH]), len(found) > WIDTH
        return point.options

    def _options(self, point: Point) -> Iterator[tuple[Key, tuple[Offer, Draft] | Done | ChanceResult]]:
        prompt = point.pending
        assert isinstance(prompt, Prompt)
        if point.draft is None:
            for offer in shuffled([one for one in prompt.offers if one.manner is not Manner.UNLISTED], self.random):
                if root := prompt.drafting(offer).root:
                    yield (point.seat, offer), (offer, root)
            if not prompt.decide.must:
                yield (point.seat, "done"), Done()
            return
        offer, draft = point.draft
        drafting = prompt.drafting(offer)
        parameter = drafting.action.parameters[draft.stage]
        for after in drafting.successors(draft, lambda values: shuffled(sorted(values), self.random)):
            if after.stage == draft.stage:
                value = after.picked[-1]
            else:
                value = None if parameter.mode is Mode.SET else after.env[parameter.name]
            yield (point.seat, offer.action, parameter.name, self._name(parameter, value)), (offer, after)

    def _name(self, parameter: Parameter, value: Value) -> Hashable:
        """A path goes by its end, and a piece that the side cannot identify by its handle."""
        if parameter.mode is Mode.PATH:
            value = value.places[-1]
        elif self._handles and parameter.type.member.form is Form.PIECE:
            value = self._handles.get(value, value)
        name: Hashable = value
        return name

    def child(self, point: Point, key: Key) -> Point | None:
        """Where an option leads. If no legal action begins so, the option is struck out."""
        if key not in point.children:
            options = self.options(point)
            if found := self._child(point, options[key]):
                point.children[key] = found
            else:
                del options[key]
        return point.children.get(key)

    def _child(self, point: Point, option: tuple[Offer, Draft] | Done | ChanceResult) -> Point | None:
        if isinstance(option, Done | ChanceResult):
            return self.after(point.position, option)
        offer, draft = option
        assert isinstance(point.pending, Prompt)
        drafting = point.pending.drafting(offer)
        self.steps += 2 / _LISTED_PER_STEP
        if not drafting.completes(draft):
            return None
        if drafting.is_whole(draft):
            return self.after(point.position, LegalAction(offer, draft.env, drafting.cost(draft.env)))
        return Point(point.position, point.pending, point.seat, draft=option)

    def rolled(self, point: Point) -> Key:
        """A result of the point's roll or draw, by its odds. Its child is made."""
        assert isinstance(point.pending, Chance)
        result = sampled(self.engine.fast, point.position, point.pending, self.random)
        if result not in point.children:
            point.children[result] = self.after(point.position, result)
        return result

    def odds(self, point: Point) -> dict[Key, float]:
        assert isinstance(point.pending, Chance)
        found = chances(self.engine.fast, point.position, point.pending)
        return {ChanceResult(value): float(chance) for value, chance in found.items()}

    def playout(self, point: Point, horizon: int) -> tuple[Rewards | None, list[tuple[int, LegalAction]]]:
        """Random play: its result, or None if it goes beyond the horizon; and each seat's actions on the way."""
        try:
            return self._playout(point, horizon)
        except Fault:
            self.faults += 1
            return self.drawn, []

    def _playout(self, point: Point, horizon: int) -> tuple[Rewards | None, list[tuple[int, LegalAction]]]:
        engine, random, position, pending = self.engine, self.random, point.position, point.pending
        played: list[tuple[int, LegalAction]] = []
        for _ in range(horizon):
            if isinstance(pending, Prompt):
                if isinstance(answer := pending.sample(random), LegalAction):
                    played.append((self._seat(position, pending.actor), answer))
            elif pending:
                answer = sampled(engine.fast, position, pending, random)
            else:
                break
            self.steps += 1
            position = engine.machine.answer(position, answer)
            pending = engine.pending(position)
        return None if pending else self._rewards(position), played

    def keys(self, seat: int, deed: LegalAction) -> Iterator[Key]:
        """Those of the choices that make up an action."""
        name = deed.offer.action
        for parameter in self.program.actions[name].parameters:
            value = deed.env[parameter.name]
            for one in value if parameter.mode is Mode.SET else (value,):
                yield seat, name, parameter.name, self._name(parameter, one)
