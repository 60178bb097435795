"""What a side knew earlier in the occasions that are still open.

A position keeps no account of that. With a `Past` it is worked out exactly. Without one, whatever a rule may have
hidden counts as hidden.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Protocol

from pyrsistent import plist

from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.ir.expressions import FAILURE, Tally
from kwdsl_interpreter.ir.instructions import Decide, Open
from kwdsl_interpreter.ir.program import PLACES, count_of
from kwdsl_interpreter.ir.types import TRUTH, Form, Value
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.position import Frame, Position
from kwdsl_interpreter.visibility import Visibility

from .flows import flows_of


class Past(Protocol):
    def backwards(self) -> Iterator[tuple[Happening, Past]]:
        """Each happening that led to a position, latest first, with the past before it."""


def outermost_first(position: Position) -> list[Frame]:
    """A frame's index in this list is its depth."""
    return list(position.frames())[::-1]


def position_of(facts: tuple[Value, ...], frames: Sequence[Frame]) -> Position:
    return Position(facts, plist(frames, reverse=True))


def depth_of(frames: Sequence[Frame], occasion: str) -> int | None:
    """The depth of the innermost frame with that name."""
    return next((depth for depth in reversed(range(len(frames))) if occasion in frames[depth].names), None)


class Memory:
    """One side's memory at the position for which `visibility` was made."""

    def __init__(self, visibility: Visibility, past: Past | None) -> None:
        self.visibility, self.past, self.program = visibility, past, visibility.program
        self.position, self.referee = visibility.position, visibility.referee
        self.frames = outermost_first(self.position)
        self._at_start: dict[int, Visibility] = {}

    def holds(self, frames: Sequence[Frame], depth: int) -> bool:
        """Whether a frame of another position, earlier or foreseen, stands where the same occasion stands here."""
        return depth < min(len(frames), len(self.frames)) and frames[depth].block == self.frames[depth].block

    def since_opening(self, depth: int) -> Iterator[tuple[Happening, Past, bool]]:
        """The happenings within a frame, latest first. The one before it opened comes last, and is marked True."""
        for happening, older in self.past.backwards() if self.past else ():
            is_outside = not self.holds(outermost_first(happening.after), depth)
            yield happening, older, is_outside
            if is_outside:
                return

    def opening(self, depth: int) -> tuple[tuple[Value, ...], Past] | None:
        """All the facts as a frame opened, if the past reaches that far."""
        return next(((one.after.facts, older) for one, older, is_last in self.since_opening(depth) if is_last), None)

    def at_start(self, depth: int) -> Visibility:
        """What was hidden as a frame opened. A fixed attribute that shows now is known for all time."""
        if depth not in self._at_start:
            self._at_start[depth] = self._hidden_at_start(depth)
        return self._at_start[depth]

    def _hidden_at_start(self, depth: int) -> Visibility:
        now, opening, kept = self.visibility, self.opening(depth), dict(self.frames[depth].start)
        facts = tuple(kept.get(at, values) for at, values in enumerate(opening[0] if opening else self.position.facts))
        start = position_of(facts, self.frames[: depth + 1])
        then = Visibility.of(self.referee, start, now.side, trusted=None if opening else frozenset(kept))
        fixed = {(a.owner, a.name) for a in self.program.attributes.values() if a.column is None}
        for piece, names in then.hidden.items():
            if "id" not in names:
                owner = "" if piece is None else self.program.pieces[piece].type
                for name in [name for name in names if (owner, name) in fixed and not now.hides(piece, name)]:
                    del names[name]
        return then

    def is_own(self, depth: int) -> bool:
        """Whether an occasion is the side's own: it makes all the decisions there, and no other phase is inside."""
        blocks = self.program.blocks
        code = blocks[self.frames[depth].block].code
        if any(isinstance(step, Open) and "phase" in blocks[step.block].names for step in code):
            return False
        here = position_of(self.position.facts, self.frames[: depth + 1])
        with suppress(Fault):
            deciders = {self.referee.value(step.side, here, {}) for step in code if isinstance(step, Decide)}
            return deciders == {self.visibility.side}
        return False

    def check_tally(self, tally: Tally, subject: Value) -> None:
        """Raises `Secret` if a count may include something that was done out of the side's sight."""
        visibility, depth = self.visibility, depth_of(self.frames, tally.occasion)
        if depth is None:
            return
        piece = subject if tally.subject and tally.subject.type.form is Form.PIECE else None
        if piece is not None:
            counts = self.frames[depth].tallies
            if len({counts.get((tally.deed, tally.parameter, one), 0) for one in visibility.lookalikes(piece)}) > 1:
                visibility.check(piece, "id")
        if (
            rule := self.hider_of_tally(depth, tally.deed, tally.parameter, piece, is_count=tally.type != TRUTH)
        ) is not None:
            raise Secret(rule)

    def hider_of_tally(self, depth: int, deed: str, parameter: str, piece: int | None, *, is_count: bool) -> int | None:
        """The rule that hides whether a deed was done in the frame at a depth, or with `is_count` how often."""
        if piece is not None and self.visibility.hides(piece, "place"):
            return self.visibility.hidden[piece]["place"]
        deed = deed.removeprefix(FAILURE)
        rule = self._hider_of_choice(deed, parameter, piece)
        if rule is None and piece is not None:
            rule = self.visibility.hideable.get(piece, {}).get("place")
            if rule is not None and not self.is_own(depth) and self._stayed_in_sight(piece, depth):
                return None
        elif rule is None and flows_of(self.program).is_order(deed):  # Even whether there was one is secret.
            rule = self._hider_of_deed(deed, is_count=True)
        elif rule is None and (is_count or parameter not in ("", "actor")):
            rule = self._hider_of_deed(deed, is_count=is_count)
        return None if rule is None or self.is_own(depth) else rule

    def _hider_of_choice(self, deed: str, parameter: str, piece: int | None) -> int | None:
        """The rule that hides a state which an action's parameter goes into."""
        for state in flows_of(self.program).sinks((deed,), parameter) if deed in self.program.actions else ():
            attribute = self.program.attributes[state.attribute]
            is_its_own = piece is not None and self.program.pieces[piece].type == attribute.owner
            if (rule := self.visibility.state_hider(attribute, [piece] if is_its_own else ())) is not None:
                return rule
        return None

    def _hider_of_deed(self, deed: str, *, is_count: bool) -> int | None:
        """The rule that lets a deed be done unseen. The log counts secret actions, unless a rule hides that too."""
        hideable = self.visibility.hideable
        if is_count and deed in self.program.actions:
            return hideable.get(None, {}).get(count_of(deed))
        types = (parameter.type.member for parameter in self.program.occasions[deed].parameters)
        pieces = (piece for type_ in types if type_.form is Form.PIECE for piece in self.program.pieces_of(type_.name))
        return next((hideable[piece]["place"] for piece in pieces if "place" in hideable.get(piece, ())), None)

    def _stayed_in_sight(self, piece: int, depth: int) -> bool:
        places = None
        for happening, _, is_last in self.since_opening(depth):
            if places is not happening.after.facts[PLACES]:
                places = happening.after.facts[PLACES]
                if Visibility.of(self.referee, happening.after, self.visibility.side, [piece]).hides(piece, "place"):
                    return False
            if is_last:
                return True
        return False
