"""The whole state of a game: its facts and its control stack. Immutable, hashable and equal by value."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from pyrsistent import PList, PMap, PSet, plist, pmap, pset

from .types import Value

EMPTY_STACK: PList[Frame] = plist()


class Frame(NamedTuple):
    """One open occasion."""

    block: int
    names: tuple[str, ...]
    pc: int = 0
    fields: PMap[str, Value] = pmap()
    tallies: PMap[tuple[str, str, Value], int] = pmap()
    start: tuple[tuple[int, Value], ...] = ()
    """Columns of facts as they stood when it opened."""
    revealed: PSet[int] = pset()


class Ending(NamedTuple):
    winner: str | None
    rule: int


class Position(NamedTuple):
    facts: tuple[Value, ...]
    """One column for each attribute that can change: a tuple by piece or place, a map by side, or a single value."""
    stack: PList[Frame] = EMPTY_STACK
    ending: Ending | None = None

    @property
    def top(self) -> Frame:
        frame: Frame = self.stack.first
        return frame

    def frames(self) -> Iterator[Frame]:
        """The open occasions, innermost first."""
        stack: Value = self.stack
        while stack is not EMPTY_STACK:
            yield stack.first
            stack = stack.rest

    def frame(self, name: str) -> Frame | None:
        stack: Value = self.stack
        while stack is not EMPTY_STACK:
            frame: Frame = stack.first
            if name in frame.names:
                return frame
            stack = stack.rest
        return None

    def pushed(self, frame: Frame) -> Position:
        return Position(self.facts, self.stack.cons(frame))

    def popped(self) -> Position:
        return Position(self.facts, self.stack.rest)

    def at(self, pc: int) -> Position:
        stack: Value = self.stack
        block, names, _, *rest = stack.first
        return Position(self.facts, stack.rest.cons(Frame(block, names, pc, *rest)))

    def changed(self, name: str | None, change: Callable[[Frame], Frame], *, every: bool = False) -> Position:
        """Change the innermost occasion of that name, or every one. With no name, change them all."""
        above: list[Frame] = []
        stack: Value = self.stack
        while stack is not EMPTY_STACK:
            frame, stack = stack.first, stack.rest
            found = name is None or name in frame.names
            above.append(change(frame) if found else frame)
            if found and name and not every:
                break
        for frame in reversed(above):
            stack = stack.cons(frame)
        return Position(self.facts, stack)

    def with_column(self, column: int, values: Value) -> Position:
        """An equal write keeps the old column, so that caches keyed on it stay warm."""
        if self.facts[column] == values:
            return self
        return Position((*self.facts[:column], values, *self.facts[column + 1 :]), self.stack)

    def at_start_of(self, occasion: str) -> Position:
        frame = self.frame(occasion)
        if frame is None:
            return self
        facts = list(self.facts)
        for column, values in frame.start:
            facts[column] = values
        return Position(tuple(facts), self.stack)
