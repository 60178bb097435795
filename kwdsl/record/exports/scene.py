"""Finds the `begin at` that leads to a position, and the facts to set there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from kwdsl.compiler.diagnostics import Problem
from kwdsl.referee.rules import CompiledRules
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.expressions import NO_RULE, Guard
from kwdsl_interpreter.ir.program import Beginning, Program
from kwdsl_interpreter.ir.types import TRUTH, Form, Value
from kwdsl_interpreter.machine import Machine, Start, landmarks
from kwdsl_interpreter.position import Frame, Position

from .facts import Fact, changes, deeds, shelved, with_facts, written

_UNWRITABLE = Form.PATH, Form.MAP, Form.LIST


class Scene(NamedTuple):
    line: str
    """The `begin at`."""
    occasion: str
    bare: Position
    """Where that line leads: the occasion is about to open, and nothing is placed or set."""

    @property
    def depth(self) -> int:
        """How many occasions are open around it."""
        return len(self.bare.stack)

    def facts_of(self, program: Program, position: Position) -> list[Fact]:
        """What makes it like a position inside the occasion."""
        found = shelved(program, position, changes(program, self.bare, position))
        scope = program.occasions[self.occasion].scope[:-1]
        named = set[str]()
        for was, frame in reversed(list(zip(outermost_first(self.bare), outermost_first(position), strict=False))):
            types = program.occasions[frame.names[0]].fields if frame.names[0] in scope else {}
            for key, type_ in types.items():
                is_new = key in frame.fields and frame.fields[key] != was.fields.get(key)
                if is_new and key not in named and type_.form not in _UNWRITABLE:
                    found.append(Fact("field", key, frame.names[0], frame.fields[key]))
            named.update(types)
        return [*found, *(fact for depth, fact in deeds(program, position) if depth < self.depth)]

    def started(self, machine: Machine, facts: Iterable[Fact]) -> Position:
        """The first decision, as `Machine.start` would find it with those facts as the statements. Raises `Fault`."""
        position = with_facts(machine.program, self.bare, facts)
        span = machine.program.blocks[position.top.block].code[position.top.pc].span
        # An instruction moves its frame on by one, and the frame must end where it is.
        reset = machine.step(i.ResetSnapshots(NO_RULE, span), position.at(position.top.pc - 1))
        assert reset is not None
        return machine.run(reset)


def outermost_first(position: Position) -> list[Frame]:
    return list(position.frames())[::-1]


def action_under_way(position: Position) -> str:
    """The outermost, if there is one."""
    return next((frame.names[0] for frame in outermost_first(position) if "action" in frame.names), "")


class Scenes:
    """The ways to begin at the occasions of one game. Each `begin at` is followed once."""

    def __init__(self, rules: CompiledRules, settings: Mapping[str, Value]) -> None:
        self.rules, self.program, self.machine = rules, rules.program, rules.engine.machine
        chosen = (Fact("state", name, None, value) for name, value in settings.items())
        self._first = self.machine.opened(with_facts(self.program, Position(self.program.initial_facts), chosen), 0, {})
        self._sought: dict[str, Position | None] = {}

    def around(self, position: Position) -> Iterator[Scene]:
        """One for each open occasion that can be begun at, from the inside out, but phases and steps first."""
        frames, occasions = outermost_first(position), self.program.occasions
        depths = [depth for depth, frame in enumerate(frames) if depth and frame.names[0] in occasions]
        is_minor = {depth: occasions[frames[depth].names[0]].kind not in ("phase", "step") for depth in depths}
        for depth in sorted(depths, key=lambda depth: (is_minor[depth], -depth)):
            if scene := self._scene(position, frames[:depth], frames[depth].names[0]):
                yield scene

    def _scene(self, position: Position, around: list[Frame], occasion: str) -> Scene | None:
        """The shortest condition that leads inside the same occasions, in the same rounds of their loops."""
        marks = landmarks(self.program, position, around, occasion)
        every = {f"{mark.name} is {written(self.program, mark.value, mark.type)}": mark for mark in marks}
        for tests in dict.fromkeys((tuple(every), tuple(test for test, mark in every.items() if mark.is_state))):
            for _ in around:
                line = f"begin at {occasion} when {' and '.join(tests)}" if tests else f"begin at {occasion}"
                if (bare := self._seek(line)) is None:
                    break
                found = outermost_first(bare)
                if [frame.block for frame in found] == [frame.block for frame in around]:
                    return Scene(line, occasion, bare)
                names = [frame.names[0] for frame in around if bare.frame(frame.names[0]) is None]
                if not (missing := [name for name in names if name in self.program.occasions]):
                    break
                tests = (*tests, f"within {missing[0]}")
        return None

    def _seek(self, line: str) -> Position | None:
        if line not in self._sought:
            self._sought[line] = None
            with suppress(Problem, Fault):
                start = self.rules.edit(line)
                assert isinstance(start, Start)
                guard = Guard(TRUTH, start.condition.span, NO_RULE, start.condition)
                beginning = Beginning(start.occasion, start.condition, 0, guard)
                self._sought[line] = self.machine.seek(self._first, beginning)
        return self._sought[line]
