"""Changes a position by hand. An edit stands in no block, so the program stays as it is and no frame refers to it."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import dropwhile
from typing import Literal, NamedTuple

from kwdsl_interpreter.actions.decisions import awaited, chances
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.expressions import NO_RULE, Const, Expr, Guard, Read, Tally
from kwdsl_interpreter.ir.program import PLACES, Beginning
from kwdsl_interpreter.ir.types import Form, Value
from kwdsl_interpreter.limits import check_deadline
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import NO_ENTRIES, Frame, Position

from .landmarks import landmarks
from .run import STEP_LIMIT, Happening, Machine
from .updates import placed, snapshot


class Start(NamedTuple):
    """A `begin at`: go to the first `occasion` of the game where `condition` holds."""

    occasion: str
    condition: Expr


Change = i.Store | i.Place | i.Open | i.Note | Start
Cause = Literal["waits", "fails", "wins", "plays"]
"""A rule needs a decision or a die; cannot be worked out here; ends the game; or changes more than hexes."""


class Omission(NamedTuple):
    """A rule about a piece's arrival that applied, and was not carried out."""

    rule: int
    piece: int
    place: int
    cause: Cause


class _Waits(Fault):
    """A rule has come to a decision or a die."""


class Editor(Machine):
    """Makes one edit: any number of calls of `changed`, and then one of `settled`. Both raise `Fault`.

    Between those calls the innermost frame stands at the decision that is awaited, or at the occasion that a `begin at`
    is about to open.
    """

    def __init__(self, evaluator: Evaluator) -> None:
        self.happenings: list[Happening] = []
        self.omissions: list[Omission] = []
        self._has_started = self._is_settling = False
        super().__init__(evaluator, observer=self.happenings.append)

    def changed(self, position: Position, change: Change) -> Position:
        """What `place` and `set` change counts as having been so since each open occasion began."""
        if isinstance(change, Start):
            return self._started(position, change)
        if isinstance(change, i.Store) and isinstance(change.into, Read):
            self._check_not_counted(position, change.into)
        if isinstance(change, i.Note):
            self._check_kept(position, change.deeds[0])
        if isinstance(change, i.Place) and change.place.type.form is not Form.PIECE:
            after = self._put(position, change)
        else:
            # An instruction moves its frame on by one, and the frame must end where it is.
            begun = self.step(change, position.at(position.top.pc - 1))
            assert begun is not None
            after = self._until(begun, len(position.stack))
            if not after.ending and _points(after) != _points(position):
                raise Fault("This would cut short what is under way. Use `begin at` to go elsewhere.", change.span)
        if isinstance(change, i.Open) or (isinstance(change, i.Place) and change.entering):
            return after
        return after if after.ending else after.changed(None, lambda frame: _backdated(frame, position, after))

    def settled(self, position: Position) -> Position:
        """At a decision that can be answered. Play goes on only if a side must act and has nothing left to do."""
        if self._has_started and not position.ending:
            position = position.changed(None, lambda f: f._replace(start=snapshot(self.program, position, f.names)))
        self._is_settling = True
        position = self.run(position)
        if not position.ending and isinstance(asked := awaited(self.program, position), i.Chance):
            if not chances(self.evaluator, position, asked):
                raise Fault("This leaves nothing to draw.", asked.span)
        return position

    def decide(self, decide: i.Decide, position: Position) -> Position | None:
        """A `may` waits although it has nothing to offer, or play would run away on a map that is half set up."""
        if self._is_settling and not (decide.must or decide.balance):
            if not (decide.attached and self._has_started):
                return None
        return super().decide(decide, position)

    def _check_not_counted(self, position: Position, state: Read) -> None:
        """A loop has listed its values already, so it would go on from the old one."""
        for frame in position.frames():
            for step in self.program.blocks[frame.block].code[: frame.pc]:
                if isinstance(step, i.Next) and frame.pc < step.target and isinstance(step.variable, Read):
                    if (name := step.variable.attribute) == state.attribute:
                        message = f"The sequence of play counts {name}. Write `begin at PHASE when {name} is VALUE`."
                        raise Fault(message, state.span)

    def _check_kept(self, position: Position, deed: Tally) -> None:
        """A note counts in its occasion and those around it, so one that names too wide an occasion is lost."""
        kept = [
            occasion for name, occasion, role in self.program.tallies if (name, role) == (deed.deed, deed.parameter)
        ]
        around = dropwhile(lambda frame: deed.occasion not in frame.names, position.frames())
        if position.frame(deed.occasion) and all(set(kept).isdisjoint(frame.names) for frame in around):
            raise Fault(f"No rule looks back so far. The rules ask about `this {kept[0]}`.", deed.span)

    def _until(self, position: Position, depth: int, pc: int | None = None) -> Position:
        """Runs until only `depth` frames are open, and the innermost has come to `pc` if that is given."""
        for _ in range(STEP_LIMIT):
            size = len(position.stack)
            if size < depth or (size == depth and (pc is None or position.top.pc >= pc)):
                return position
            code = self.program.blocks[position.top.block].code
            if position.top.pc >= len(code):
                position = self._note(None, position, self.closed(position))
                continue
            step = code[position.top.pc]
            check_deadline(step.span)
            if (after := self.step(step, position)) is None:
                needed = "a die or a draw" if isinstance(step, i.Chance) else "a decision"
                raise _Waits(f"This comes to {needed}, which an edit cannot wait for.", step.span)
            position = after
        raise self._runaway(position)

    def _put(self, position: Position, step: i.Place) -> Position:
        pieces: Iterable[int] = self._value(step.pieces, position)
        place = self._value(step.place, position)
        arriving = sorted(piece for piece in pieces if position.facts[PLACES][piece] != place)
        position = self._note(step, position, placed(self.program, position, pieces, place))
        for piece in arriving:
            if place is not None and not position.ending:
                position = self._arrived(position, piece, place, in_full=step.entering)
        return position

    def _arrived(self, position: Position, piece: int, place: int, *, in_full: bool) -> Position:
        """Each handler of the entry is carried out whole or not at all. Unless `in_full`, it may change only hexes."""
        depth, position = len(position.stack), self.entered(position, [piece], place)
        if len(position.stack) == depth:
            return position
        code = self.program.blocks[position.top.block].code
        while not position.ending and (pc := position.top.pc) < len(code):
            step, count = code[pc], len(self.happenings)
            end = max(step.target, pc + 1) if isinstance(step, i.Jump) else pc + 1
            after = self._tried(position, end, in_full=in_full)
            if isinstance(after, Position):
                position = after
            else:
                del self.happenings[count:]
                self.omissions.append(Omission(step.rule, piece, place, after))
                position = position.at(end)
        return position if position.ending else self._note(None, position, self.closed(position))

    def _tried(self, position: Position, end: int, *, in_full: bool) -> Position | Cause:
        try:
            after = self._until(position, len(position.stack), end)
        except _Waits:
            return "waits"
        except Fault:
            return "fails"
        if after.ending:
            return after if in_full else "wins"
        if _points(after)[1:] != _points(position)[1:] or after.top.block != position.top.block:
            return "fails"
        others = {a.column for a in self.program.attributes.values() if a.owner != "hex" and a.column is not None}
        return after if in_full or all(after.facts[at] == position.facts[at] for at in others) else "plays"

    def _started(self, position: Position, start: Start) -> Position:
        """Every open occasion but the game itself is dropped, with its counts and the states that last as long."""
        after = position
        while len(after.stack) > 1:
            for column, values in self.program.resets(after.top.names):
                after = after.with_column(column, values)
            after = after.popped()
        after = after.popped().pushed(after.top._replace(pc=0, fields=NO_ENTRIES))
        span = start.condition.span
        guard = Guard(t.TRUTH, span, NO_RULE, start.condition)
        try:
            found = self.seek(after, Beginning(start.occasion, start.condition, 0, guard))
        except Fault as fault:
            raise Fault(f"{fault.message} {self._first_of(after, start.occasion, guard)}".strip(), fault.span) from None
        # To whatever looks back, the occasions that are open from here on began at this moment.
        self._note(i.ResetSnapshots(NO_RULE, span), position, Position(found.facts, after.stack))
        self._has_started = True
        return found

    def _first_of(self, origin: Position, occasion: str, guard: Guard) -> str:
        """How to name the first such occasion, which shows what a condition can go by."""
        try:
            first = self.seek(origin, Beginning(occasion, Const(t.TRUTH, guard.span, True), 0, guard))
        except Fault:
            return "It may need an option, a decision or a die. Begin at the phase that leads to it, and play on."
        words, marks = Words(self.program), landmarks(self.program, first, list(first.frames())[::-1], occasion)
        tests = " and ".join(f"{mark.name} is {words.token(mark.value, mark.type)}" for mark in marks)
        return f"The first is `begin at {occasion} when {tests}`." if tests else ""


def _points(position: Position) -> list[tuple[int, int]]:
    return [(frame.block, frame.pc) for frame in position.frames()]


def _backdated(frame: Frame, before: Position, after: Position) -> Frame:
    """The frame as if what differs between two positions had differed already when it opened."""
    start = tuple((at, _patched(kept, before.facts[at], after.facts[at])) for at, kept in frame.start)
    return frame._replace(start=start)


def _patched(kept: Value, old: Value, new: Value) -> Value:
    if old == new:
        return kept
    if isinstance(new, tuple) and isinstance(old, tuple) and len(kept) == len(old) == len(new):
        return tuple(first if was == value else value for first, was, value in zip(kept, old, new, strict=True))
    return new
