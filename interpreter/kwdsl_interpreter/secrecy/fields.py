"""Which fields of a position a side may not know.

A value that was worked out is as secret as what it was made from. A choice or a die has no source, so it is as secret
as the states that it goes into, and as the pieces that it moves.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.types import Form, Type, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.routes.steps import Path

from .flows import FieldName, Writer, fields_in, flows_of, names_of
from .past import Memory, Past, outermost_first, position_of


def pieces_in(value: Value, type_: Type | None) -> list[int]:
    if value is None or type_ is None:
        return []
    if type_.form is Form.MAP:
        return [piece for key, one in value for piece in (key, *pieces_in(one, type_.member))]
    if type_.is_collection:
        return [piece for member in value for piece in pieces_in(member, type_.member)]
    return [value] if type_.form is Form.PIECE else []


class FieldSecrets:
    """`reader` is the side's evaluator at the position, and `reader_at` makes one for an earlier position."""

    def __init__(
        self,
        memory: Memory,
        reader: ReferenceEvaluator,
        reader_at: Callable[[Position, Past | None], ReferenceEvaluator],
    ) -> None:
        self.memory, self.reader, self.reader_at = memory, reader, reader_at
        self.program, self.visibility, self.frames = memory.program, memory.visibility, memory.frames
        self.flows = flows_of(self.program)
        self._hiders: dict[tuple[int, str], int | None] = {}

    def hider(self, depth: int, key: str) -> int | None:
        """The rule that hides a field of the frame at that depth, if any does."""
        if (depth, key) not in self._hiders:
            self._hiders[depth, key] = None  # A field that is made from itself adds no secret of its own.
            try:
                self._check(depth, key)
            except Secret as secret:
                self._hiders[depth, key] = secret.rule
        return self._hiders[depth, key]

    def _check(self, depth: int, key: str) -> None:
        frame = self.frames[depth]
        names = {(owner, key) for owner in frame.names}
        if key == "actor" or names & self.flows.announced or names & self._put_to_side:
            return
        if names & self.flows.revealed:
            pieces = pieces_in(frame.fields[key], self.flows.type_of(frame.names, key))
            if pieces and all(any(piece in one.revealed for one in self.frames) for piece in pieces):
                return
        writers = self.flows.writers(frame.names, key)
        if any(parameter.name == key for parameter in self.program.blocks[frame.block].parameters):
            if "action" in frame.names and "actor" in frame.fields:
                self._check_choice(depth, key)
            else:
                self._check_argument(depth, key)
        if writers:
            self._check_written(depth, key, writers)

    @cached_property
    def _put_to_side(self) -> set[FieldName]:
        """The fields that make up the side's pending decision: what it owes, and what it has to choose among."""
        if not self.frames:
            return set()
        top, position = self.frames[-1], self.memory.position
        step = next(iter(self.program.blocks[top.block].code[top.pc : top.pc + 1]), None)
        if not isinstance(step, i.Decide) or self.memory.referee.value(step.side, position, {}) != self.visibility.side:
            return set()
        parameters = (one for offer in step.offers for one in self.program.actions[offer.action].parameters)
        exprs = [step.balance, *(arg for offer in step.offers for arg in offer.args), *(p.domain for p in parameters)]
        return names_of(fields_in(self.program, filter(None, exprs)))

    def _arguments(self, depth: int) -> Iterator[tuple[str, Value, Type]]:
        frame = self.frames[depth]
        return ((name, frame.fields[name], type_) for name, type_ in self.program.blocks[frame.block].parameters)

    def _pieces_given(self, depth: int) -> list[int]:
        return [piece for _, value, type_ in self._arguments(depth) for piece in pieces_in(value, type_)]

    def _check_choice(self, depth: int, key: str) -> None:
        """Another side's action is secret as a whole. Its path is secret too if any part of it is out of sight."""
        frame, pieces = self.frames[depth], self._pieces_given(depth)
        if frame.fields["actor"] == self.visibility.side:
            return
        for piece in pieces:
            self.visibility.check(piece, "place")
        for name, value, type_ in self._arguments(depth):
            self._check_sinks(depth, name, pieces_in(value, type_))
        if isinstance(path := frame.fields[key], Path):
            self.visibility.check_in_sight(pieces, path.places)

    def _check_sinks(self, depth: int, key: str, pieces: Sequence[int]) -> None:
        for state in self.flows.sinks(self.frames[depth].names, key):
            attribute = self.program.attributes[state.attribute]
            subjects: Sequence[Value] = [p for p in pieces if self.program.pieces[p].type == attribute.owner]
            if state.subject and not subjects:
                with suppress(Fault):  # The subject may be a field of a procedure that is not under way.
                    found = self.memory.referee.value(state.subject, self._position_at(depth), {})
                    is_one_side = attribute.owner == "side" and isinstance(found, str)
                    subjects = [found] if is_one_side else pieces_in(found, state.subject.type)
            if (rule := self.visibility.state_hider(attribute, subjects)) is not None:
                raise Secret(rule)

    def _position_at(self, depth: int) -> Position:
        return position_of(self.memory.position.facts, self.frames[: depth + 1])

    def _check_argument(self, depth: int, key: str) -> None:
        frame, caller = self.frames[depth], self.frames[depth - 1]
        call = self.program.blocks[caller.block].code[caller.pc - 1]
        if not (isinstance(call, i.Open) and call.block == frame.block):
            if frame.names[0].endswith(" enters"):
                self.visibility.check_in_sight(self._pieces_given(depth), [frame.fields["hex"]])
            else:  # An edit opened it, so what it was given is as secret as a side's choice would be.
                for piece in self._pieces_given(depth):
                    self.visibility.check(piece, "place")
                self._check_sinks(depth, key, self._pieces_given(depth))
            return
        names = [parameter.name for parameter in self.program.blocks[frame.block].parameters]
        arg = call.args[names.index(key)]
        if self._reads_hideable([arg]) and (opening := self.memory.opening(depth)):
            then = position_of(opening[0], self.frames[:depth])
            _read(self.reader_at(then, opening[1]), [arg], then)
        else:
            _read(self.reader, [arg], self._position_at(depth - 1))

    def _check_written(self, depth: int, key: str, writers: Sequence[Writer]) -> None:
        frame = self.frames[depth]
        if any(isinstance(writer.step, i.Chance) for writer in writers):
            pieces = pieces_in(frame.fields[key], writers[0].type)
            self._check_sinks(depth, key, pieces)
            if pieces:  # A piece that is drawn is as secret as it is itself, whatever else was in the pool.
                return
        if self._reads_hideable(source for writer in writers for source in writer.sources):
            for (step, before, _), older, is_outside in self.memory.since_opening(depth):
                writer = next((writer for writer in writers if writer.step is step), None)
                if writer and not is_outside and self.memory.holds(outermost_first(before), depth):
                    _read(self.reader_at(before, older), writer.sources, before)
                    return
        for writer in writers:
            _read(self.reader, writer.sources, self._position_at(depth))

    def _reads_hideable(self, exprs: Iterable[x.Expr]) -> bool:
        """If not, the answer is the same at any moment, and there is no need to look back for the right one."""
        if self.memory.past is None:
            return False
        kinds = {name for names in self.visibility.hideable.values() for name in names}
        return any(self.reader.reads_any(expr, kinds) for expr in exprs)


def _read(reader: ReferenceEvaluator, sources: Iterable[x.Expr], position: Position) -> None:
    """Raises `Secret` if a source rests on one. A source that has no value at this position is judged by its parts."""
    for source in sources:
        try:
            reader.value(source, position, {})
        except Fault:
            for part in within(reader.program, source):
                if isinstance(part, x.Field | x.Read) and not x.free_names(part):
                    with suppress(Fault):
                        reader.value(part, position, {})
