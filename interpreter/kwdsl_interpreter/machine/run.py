"""The machine: it fetches each instruction of the innermost open occasion, and carries it out."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from itertools import filterfalse
from typing import NamedTuple, assert_never

from kwdsl_interpreter.actions.decisions import Answer, Done, LegalAction, awaited, prompt_at
from kwdsl_interpreter.errors import Fault, Span
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.arithmetic import TOO_LARGE
from kwdsl_interpreter.ir.expressions import FAILURE, Expr, Field, Guard, Read
from kwdsl_interpreter.ir.program import PLACES, Beginning
from kwdsl_interpreter.ir.types import Form, Value
from kwdsl_interpreter.limits import DIGIT_LIMIT, check_deadline
from kwdsl_interpreter.position import EMPTY_STACK, Ending, Entries, Frame, Position
from kwdsl_interpreter.routes.steps import Path

from .detours import is_detour
from .updates import noted, placed, snapshot, stored, tallied
from .walking import obstacle

STEP_LIMIT = 200_000
"""Instructions that may run between two decisions."""

# The machine's own fields in a frame. No rulebook can spell these names.
WALKED, PAID, CANCELLED = "#walked", "#paid", "#cancelled"


class Happening(NamedTuple):
    """An instruction that changed something, with the positions around it. No instruction: an occasion closed."""

    instruction: i.Instruction | i.Halt | None
    before: Position
    after: Position


class DeadEnd(Fault):
    """A side must act and cannot."""

    def __init__(self, position: Position, span: Span) -> None:
        super().__init__("A side must act here, but no action is legal.", span)
        self.position = position


class Machine:
    """Runs a program's instructions. It keeps no state of its own: all of that is in the positions.

    `observer` is told of each happening. `scout` evaluates, in place of `evaluator`, what is only looked into and is no
    effect of the action, such as whether anything is on offer. A `may` written directly in the occasion `patient` waits
    even when it has nothing to offer, so that an example can show why an action is refused there.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        *,
        observer: Callable[[Happening], None] | None = None,
        scout: Evaluator | None = None,
        patient: str = "",
    ) -> None:
        self.evaluator, self.program = evaluator, evaluator.program
        self.observer, self.scout, self.patient = observer, scout or evaluator, patient

    def start(self, settings: Mapping[str, Value], beginning: Beginning | None = None) -> Position:
        """The first decision of a game. `settings` gives the scenario and options by name."""
        position = Position(self.program.initial_facts)
        for name, value in settings.items():
            position = stored(self.program, position, name, None, value)
        latest_first = reversed(self.program.beginnings)
        beginning = beginning or next((b for b in latest_first if self._value(b.guard, position)), None)
        position = self.opened(position, 0, {})
        if beginning:
            position = self.opened(self.seek(position, beginning), beginning.block, {})
        return self.run(position)

    def answer(self, position: Position, answer: Answer) -> Position:
        """Apply a legal answer to the pending decision, and run to the next."""
        asked = awaited(self.program, position)
        self.evaluator.applied(asked.rule)
        if not isinstance(answer, LegalAction):
            if isinstance(answer, Done):
                return self.run(_onward(position))
            assert isinstance(asked, i.Chance)
            return self.run(self._note(asked, position, self._write(_onward(position), asked.into, answer.value)))
        assert isinstance(asked, i.Decide)
        if not (asked.repeat or answer.offer.is_free):
            position = _onward(position)
        fields = answer.env
        if asked.balance and answer.cost:
            position = self._write(position, asked.balance, self._value(asked.balance, position) - answer.cost)
            fields = {**fields, PAID: answer.cost}
        return self.run(self.opened(position, self.program.actions[answer.offer.action].block, fields))

    def opened(self, position: Position, index: int, fields: Mapping[str, Value]) -> Position:
        """With a new frame for the block at `index`, which has not yet run."""
        block = self.program.blocks[index]
        self.evaluator.applied(block.rule)
        start = snapshot(self.program, position, block.names)
        return position.opened(index, block.names, Entries(fields), start)

    def run(self, position: Position) -> Position:
        """Run to the next decision, or to the end of the game."""
        for _ in range(STEP_LIMIT):
            if position.stack is EMPTY_STACK or (after := self.advanced(position)) is None:
                return position
            position = after
        raise self._runaway(position)

    def advanced(self, position: Position) -> Position | None:
        """After the next instruction, or with the innermost occasion closed if it has none left. None if it waits."""
        frame = position.top
        code = self.program.blocks[frame.block].code
        if frame.pc < len(code):
            check_deadline(code[frame.pc].span)
            return self.step(code[frame.pc], position)
        after = self._note(None, position, self.closed(position))
        return after._replace(ending=Ending(None, self.program.blocks[0].rule)) if after.stack is EMPTY_STACK else after

    def broken_invariants(self, position: Position) -> list[Guard]:
        if position.ending:
            return []
        for guard in self.program.invariants:
            self.evaluator.applied(guard.rule)
        return [guard for guard in self.program.invariants if self.scout.value(guard, position, {})]

    def _runaway(self, position: Position) -> Fault:
        block = self.program.blocks[position.top.block]
        span = block.code[min(position.top.pc, len(block.code) - 1)].span
        return Fault(f"Play ran {STEP_LIMIT:,} steps without a decision, so it seems to loop for ever here.", span)

    def seek(self, position: Position, beginning: Beginning) -> Position:
        """Follow the sequence, with no effects or decisions, to the point where an occasion is about to open."""
        quiet, tested = Machine(self.scout), dict[Hashable, set[Hashable]]()
        facts, tested_here = None, set[Hashable]()
        for _ in range(STEP_LIMIT):
            if position.stack is EMPTY_STACK:
                scenario = position.facts[self.program.attributes["scenario"].column or PLACES]
                where = f" in the scenario {scenario}" if len(self.program.scenarios) > 1 else ""
                raise Fault(f"Play never comes to such a {beginning.occasion}{where}.", beginning.guard.span)
            frame = position.top
            code = self.program.blocks[frame.block].code
            step = code[frame.pc] if frame.pc < len(code) else None
            if isinstance(step, i.Open) and beginning.occasion in self.program.blocks[step.block].names:
                if self.scout.value(beginning.condition, position, {}):
                    return position
            if isinstance(step, i.Jump) and step.unless:
                # A loop that waits on a decision would never end, so it is left after one round.
                if position.facts is not facts:  # They seldom change here, and are slow to hash.
                    facts, tested_here = position.facts, tested.setdefault(position.facts, set())
                here = tuple((f.block, f.pc, f.fields) for f in position.frames())
                if here in tested_here:
                    position = position.at(step.target)
                    continue
                tested_here.add(here)
            if step is None:
                position = position.popped()
            elif not _only_steers(step) or is_detour(self.program, step, beginning.occasion):
                position = position.at(frame.pc + 1)
            else:
                try:
                    position = quiet.step(step, position) or position
                except Fault:  # It read something that a skipped effect would have set.
                    position = position.at(step.target if isinstance(step, i.Jump | i.Next) else frame.pc + 1)
        raise self._runaway(position)

    def _value(self, expr: Expr, position: Position) -> Value:
        return self.evaluator.value(expr, position, {})

    def _note(self, instruction: i.Instruction | i.Halt | None, before: Position, after: Position) -> Position:
        if instruction and not (isinstance(instruction, i.Store) and instruction.quiet):
            self.evaluator.applied(instruction.rule)
        if self.observer:
            self.observer(Happening(instruction, before, after))
        return after

    def step(self, step: i.Instruction, position: Position) -> Position | None:
        """The position after one instruction, or None if it waits for a decision."""
        match step:
            case i.Jump():
                return self._jump(step, position)
            case i.Decide():
                return self.decide(step, position)
            case i.Store():
                return self._store(step, position)
            case i.Open():
                return self._open(step, position)
            case i.Next():
                return self._next(step, position)
            case i.Commit():
                return self._commit(step, position)
            case i.Walk():
                return self.walk(step, position, self._value(step.path, position), self._value(step.pieces, position))
            case i.Place():
                return self._place(step, position)
            case i.Chance():
                return None
            case i.Instead():
                return self._instead(step, position)
            case i.Win():
                return self._win(step, position)
            case i.End():
                return self._ended(step, position)
            case i.Reveal():
                return self._reveal(step, position)
            case i.Note():
                return self._noted(step, position)
            case i.Cancel():
                return self._note(step, position, _onward(self._cancelled(step, position)))
            case i.Abandon():
                return self._abandoned(position) if CANCELLED in position.top.fields else _onward(position)
            case i.ResetSnapshots():
                return _onward(
                    position.changed(None, lambda f: f._replace(start=snapshot(self.program, position, f.names)))
                )
            case _:
                assert_never(step)

    def _jump(self, step: i.Jump, position: Position) -> Position:
        return position.at(position.top.pc + 1 if step.unless and self._value(step.unless, position) else step.target)

    def _commit(self, step: i.Commit, position: Position) -> Position:
        """An observer is told only of a phase, or of an occasion that the log has a sentence for."""
        block, names, pc = position.top[:3]
        after = self.watched(tallied(self.program, position, names), block, names).at(pc + 1)
        if self.observer and not self.program.announced.isdisjoint(names):
            self.observer(Happening(step, position, after))
        return after

    def _open(self, step: i.Open, position: Position) -> Position:
        wanted = self.program.blocks[step.block].parameters
        fields = {p.name: self._value(arg, position) for p, arg in zip(wanted, step.args, strict=True)}
        self.evaluator.applied(step.rule)
        return self.opened(_onward(position), step.block, fields)

    def _store(self, step: i.Store, position: Position) -> Position:
        into, value = step.into, self._value(step.value, position)
        if isinstance(value, int) and abs(value) >= TOO_LARGE:
            raise Fault(f"This number has more than {DIGIT_LIMIT} digits.", step.value.span)
        return self._changed(into, position, self._note(step, position, _onward(self._write(position, into, value))))

    def _next(self, step: i.Next, position: Position) -> Position:
        rest = self._value(step.rest, position)
        if not rest:
            return position.at(step.target)
        after = self._write(self._write(position, step.rest, rest[1:]), step.variable, rest[0])
        return self._changed(step.variable, position, _onward(after))

    def _place(self, step: i.Place, position: Position) -> Position:
        pieces = self._value(step.pieces, position)
        if step.place.type.form is Form.PIECE:
            carrier = self.evaluator.needed(step.place, position, {})
            after = placed(self.program, position, pieces, position.facts[PLACES][carrier], carrier)
            return self._note(step, position, _onward(after))
        place = self._value(step.place, position)
        after = self._note(step, position, _onward(placed(self.program, position, pieces, place)))
        return self.entered(after, pieces, place) if step.entering else after

    def _reveal(self, step: i.Reveal, position: Position) -> Position:
        pieces = self._value(step.pieces, position)
        after = position.changed(step.occasion, lambda f: f._replace(revealed=f.revealed.update(pieces)))
        return self._note(step, position, _onward(after))

    def _noted(self, step: i.Note, position: Position) -> Position:
        after = position
        for deed in step.deeds:
            if position.frame(deed.occasion) is None:
                raise Fault(f"No {deed.occasion} is under way, so nothing has been done in it.", deed.span)
            subject = self.evaluator.needed(deed.subject, position, {}) if deed.subject else None
            after = noted(self.program, after, deed.occasion, (deed.deed, deed.parameter, subject), step.times)
        return self._note(step, position, _onward(after))

    def _win(self, step: i.Win, position: Position) -> Position:
        found = self.evaluator.needed(step.side, position, {}) if step.side else ()
        winners = (found,) if isinstance(found, str) else tuple(side for side in self.program.sides if side in found)
        ending = Ending(winners[0], step.rule) if len(winners) == 1 else Ending(None, step.rule, winners)
        return self._note(step, position, Position(position.facts, ending=ending))

    def decide(self, decide: i.Decide, position: Position) -> Position | None:
        """Wait only if there is something to decide."""
        prompt, onward = prompt_at(self.scout, position, decide), position.top.pc + 1
        if decide.balance and prompt.balance <= 0:
            return position.at(onward)
        if prompt.is_open() or (self.patient in position.top.names and not (decide.must or decide.attached)):
            return None
        if decide.otherwise is not None:
            return position.at(decide.otherwise)
        if decide.must and not decide.repeat:
            raise DeadEnd(position, decide.span)
        return position.at(onward)

    def _instead(self, step: i.Instead, position: Position) -> Position:
        found = [pair for pair in zip(step.guards, step.targets, strict=True) if self._value(pair[0], position)]
        if len(found) > 1:
            raise self.evaluator.clash(found[0][0], found[1][0], f"both apply instead of {position.top.names[0]}")
        return position.at(found[0][1]) if found else _onward(position)

    def _ended(self, step: i.End, position: Position) -> Position:
        if position.frame(step.occasion) is None:
            raise Fault(f"No {step.occasion} is under way, so none can be ended.", step.span)
        while step.occasion not in position.top.names:
            position = self.closed(position)
        block = self.program.blocks[position.top.block]
        # The counter has passed the statement that is under way, so it stands at `after` during the last one.
        is_in_handlers = position.top.pc >= block.after if self.program.as_released else position.top.pc > block.after
        return position.at(len(block.code) if is_in_handlers else block.after)

    def _cancelled(self, step: i.Cancel, position: Position) -> Position:
        frame = next((frame for frame in position.frames() if set(frame.names) & set(step.occasions)), None)
        if frame is None:
            raise Fault(f"No {' or '.join(step.occasions)} is under way, so none can be cancelled.", step.span)
        if any(isinstance(past, i.Commit) for past in self.program.blocks[frame.block].code[: frame.pc]):
            raise Fault(f"This {frame.names[0]} is past its `before` handlers, so it cannot be cancelled.", step.span)
        return position.changed(frame.names[0], lambda f: f.with_field(CANCELLED, True))

    def _abandoned(self, position: Position) -> Position:
        """Count the occasion as failed, close it, and give back what was paid for it."""
        frame = position.top
        failed = tallied(self.program, position, tuple(FAILURE + name for name in frame.names))
        after = self._note(None, position, self.closed(failed))
        if PAID not in frame.fields:
            return after
        asked = awaited(self.program, after)
        assert isinstance(asked, i.Decide) and asked.balance
        return self._write(after, asked.balance, self._value(asked.balance, after) + frame.fields[PAID])

    def closed(self, position: Position) -> Position:
        """Pop the innermost occasion, and reset the states that last until it ends."""
        names = position.top.names
        for column, values in self.program.resets(names):
            position = position.with_column(column, values)
        block, position = position.top.block, position.popped()
        is_outermost = "action" in names and self.program.watches and position.frame("action") is None
        return self.watched(position, block) if is_outermost else position

    def watched(self, position: Position, block: int, opening: tuple[str, ...] | None = None) -> Position:
        """Note each `throughout` that fails now: as its occasion opens, or after an action inside it."""
        for watch in self.program.watches:
            frame = position.frame(watch.occasion)
            if frame is None or (opening is not None and watch.occasion not in opening):
                continue
            name, type_name = (watch.subject.name, watch.subject.type.name) if watch.subject else ("", "")
            subjects: Sequence[int | None] = self.program.pieces_of(type_name) or [None]
            key = watch.key
            lapsed = {subject for deed, _, subject in frame.tallies if deed == key}
            holding = filterfalse(lapsed.__contains__, subjects)
            failing = self.scout.passing(watch.part, position, {}, name, holding)
            if lapses := {(key, "", subject): block for subject in failing}:
                position = position.changed(watch.occasion, partial(Frame.with_tallies, more=lapses))
        return position

    def _changed(self, into: Field | Read, before: Position, after: Position) -> Position:
        """Open the event of a changed state, if some rule waits for it."""
        block = self.program.block_index.get(f"{into.attribute} changes") if isinstance(into, Read) else None
        return after if block is None or after.facts is before.facts else self.opened(after, block, {})

    def _write(self, position: Position, into: Field | Read, value: Value) -> Position:
        if isinstance(into, Field):
            if position.frame(into.owner) is None:
                raise Fault(f"No {into.owner} is under way, so {into.key} cannot be set.", into.span)
            return position.changed(into.owner, lambda f: f.with_field(into.key, value))
        if into.subject is None:
            return stored(self.program, position, into.attribute, None, value)
        subject = self._value(into.subject, position)
        if subject is None:
            raise Fault("This is nothing here, so nothing can be set on it.", into.subject.span)
        if value is None and self.program.attributes[into.attribute].is_seating:
            raise Fault("Every side must have a player, so this cannot be set to nothing.", into.span)
        return stored(
            self.program, position, into.attribute, subject if into.subject.type.is_collection else (subject,), value
        )

    def entered(self, position: Position, pieces: Iterable[int], place: int | None) -> Position:
        """Open each piece's entry event, so that they run in the pieces' order."""
        for piece in sorted(pieces, reverse=True):
            type_name = self.program.pieces[piece].type
            block = self.program.block_index.get(f"{type_name} enters")
            if block is not None and place is not None:
                position = self.opened(position, block, {type_name: piece, "hex": place})
        return position

    def walk(self, step: i.Walk, position: Position, path: Path, pieces: Iterable[int]) -> Position:
        """One step of a path. The move ends early where events have made its next step illegal."""
        frame = position.top
        index, places = frame.fields.get(WALKED, 0), position.facts[PLACES]
        if drops := dict(path.drops):
            pieces = [piece for piece in pieces if drops.get(piece, len(path.places)) > index]
        movers = frozenset([piece for piece in pieces if places[piece] == path.places[index]])
        # The first step was judged a moment ago, unless the mover could not see everything.
        is_in_doubt = index or self.program.concealable
        is_over = index + 1 == len(path.places) or not movers
        rule = obstacle(self.scout, position, path, index, movers) if is_in_doubt and not is_over else None
        if is_over or rule:
            after = position.popped().pushed(frame._replace(pc=frame.pc + 1, fields=frame.fields.without(WALKED)))
            if rule:
                self._note(i.Halt(rule.rule, rule.span, movers, path.places[index]), position, after)
            return after
        after = position.with_top(frame.pc, {WALKED: index + 1})
        after = self._note(step, position, placed(self.program, after, movers, path.places[index + 1]))
        return self.entered(after, movers, path.places[index + 1])


def _only_steers(step: i.Instruction) -> bool:
    """Whether an instruction touches only the control stack, and waits for nobody. `Machine.seek` runs just these."""
    match step:
        case i.Jump() | i.Instead() | i.Next() | i.Open() | i.End() | i.Abandon() | i.ResetSnapshots():
            return True
        case i.Store():
            return isinstance(step.into, Field)
        case i.Place() | i.Walk() | i.Reveal() | i.Win() | i.Decide() | i.Chance() | i.Commit() | i.Cancel():
            return False
        case i.Note():
            return False
        case _:
            assert_never(step)


def is_cancelled(frame: Frame) -> bool:
    return CANCELLED in frame.fields


def _onward(position: Position) -> Position:
    return position.at(position.top.pc + 1)
