"""The whole state of a game: its facts and its control stack. Immutable, hashable and equal by value."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pyrsistent import PList, PSet, plist, pset

from .frozen import FrozenDict
from .ir.program import Attribute
from .ir.types import Value

Facts = tuple[Value, ...]
"""One column for each attribute that can change: a tuple by piece or place, a map by side, or a single value."""
TallyKey = tuple[str, str, Value]
"""A deed, one of its parameters, and that parameter's value."""

EMPTY_STACK: PList[Frame] = plist()
_new = tuple.__new__
"""Builds a named tuple in half the time that its own constructor takes."""
_allocate = object.__new__


def cons(frame: Frame, rest: PList[Frame]) -> PList[Frame]:
    """`rest.cons(frame)`, in a quarter of the time."""
    stack: Any = _allocate(PList)
    stack.first = frame
    stack.rest = rest
    return stack  # type: ignore[no-any-return]


class Entries(FrozenDict[Value, Value]):
    """The fields or tallies of an occasion."""

    __slots__ = ()

    def without(self, key: Value) -> Entries:
        return Entries({other: value for other, value in self.items() if other != key})


NO_ENTRIES = Entries()
NONE_REVEALED: PSet[int] = pset()


class Frame(NamedTuple):
    """One open occasion."""

    block: int
    names: tuple[str, ...]
    pc: int = 0
    """The index of the next instruction in its block."""
    fields: Entries = NO_ENTRIES
    tallies: Entries = NO_ENTRIES
    """Counts, by `TallyKey`; and for each `throughout` that has failed, the block after which it did."""
    start: tuple[tuple[int, Value], ...] = ()
    """Columns of facts as they stood when it opened."""
    revealed: PSet[int] = NONE_REVEALED

    def with_field(self, key: str, value: Value) -> Frame:
        block, names, pc, fields, tallies, start, revealed = self
        return _new(Frame, (block, names, pc, Entries({**fields, key: value}), tallies, start, revealed))

    def with_tallies(self, more: Mapping[TallyKey, int]) -> Frame:
        block, names, pc, fields, tallies, start, revealed = self
        return _new(Frame, (block, names, pc, fields, Entries({**tallies, **more}), start, revealed))


class Ending(NamedTuple):
    winner: str | None
    """The side that has won alone."""
    rule: int
    sharers: tuple[str, ...] = ()
    """The sides that have won together, if there are several."""

    @property
    def winners(self) -> tuple[str, ...]:
        return (self.winner,) if self.winner else self.sharers


class Veil(NamedTuple):
    """Marks a supposed position, in which stand-ins have replaced all that `side` could not see.

    There every side sees alike: all but the stand-ins, whatever the `hide` rules say. It is kept after the last column
    of the facts, where no rule can read it and every change carries it along.
    """

    side: str
    hidden: FrozenDict[int | None, dict[str, int]]
    """The attributes that are stand-ins, as in `Visibility.hidden`."""


class Position(NamedTuple):
    facts: Facts
    stack: PList[Frame] = EMPTY_STACK
    ending: Ending | None = None

    @property
    def veil(self) -> Veil | None:
        last = self.facts[-1]
        return last if type(last) is Veil else None

    def with_veil(self, veil: Veil) -> Position:
        """In place of the one that it has."""
        return self.with_column(len(self.facts) - 1, veil)

    @property
    def top(self) -> Frame:
        return self.stack.first

    @property
    def depth(self) -> int:
        """How many occasions are open. `len(stack)` is several times slower."""
        count, stack = 0, self.stack
        while stack is not EMPTY_STACK:
            count, stack = count + 1, stack.rest
        return count

    def values_of(self, attribute: Attribute) -> Value:
        """Its column of the facts, or its fixed values if it never changes."""
        return attribute.values if attribute.column is None else self.facts[attribute.column]

    def frames(self) -> Iterator[Frame]:
        """The open occasions, innermost first."""
        stack = self.stack
        while stack is not EMPTY_STACK:
            yield stack.first
            stack = stack.rest

    def frame(self, name: str) -> Frame | None:
        stack = self.stack
        while stack is not EMPTY_STACK:
            frame = stack.first
            if name in frame.names:
                return frame
            stack = stack.rest
        return None

    def tallies(self, name: str) -> Entries:
        stack = self.stack
        while stack is not EMPTY_STACK:
            frame = stack.first
            if name in frame.names:
                return frame.tallies
            stack = stack.rest
        return NO_ENTRIES

    def opened(
        self, block: int, names: tuple[str, ...], fields: Entries, start: tuple[tuple[int, Value], ...]
    ) -> Position:
        frame = _new(Frame, (block, names, 0, fields, NO_ENTRIES, start, NONE_REVEALED))
        return _new(Position, (self.facts, cons(frame, self.stack), None))

    def called(
        self, pc: int, block: int, names: tuple[str, ...], fields: Entries, start: tuple[tuple[int, Value], ...]
    ) -> Position:
        """`at(pc).opened(…)`: with a new occasion, after which the present one goes on from `pc`."""
        facts, stack, _ = self
        own, own_names, old, own_fields, tallies, own_start, revealed = stack.first
        if old != pc:
            stack = cons(_new(Frame, (own, own_names, pc, own_fields, tallies, own_start, revealed)), stack.rest)
        frame = _new(Frame, (block, names, 0, fields, NO_ENTRIES, start, NONE_REVEALED))
        return _new(Position, (facts, cons(frame, stack), None))

    def pushed(self, frame: Frame) -> Position:
        return _new(Position, (self.facts, cons(frame, self.stack), None))

    def popped(self) -> Position:
        return _new(Position, (self.facts, self.stack.rest, None))

    def at(self, pc: int) -> Position:
        """With the innermost occasion at another instruction."""
        stack = self.stack
        block, names, old, fields, tallies, start, revealed = stack.first
        if old == pc:
            return self
        frame = _new(Frame, (block, names, pc, fields, tallies, start, revealed))
        return _new(Position, (self.facts, cons(frame, stack.rest), None))

    def with_top(self, pc: int, more: Mapping[str, Value]) -> Position:
        """`at`, with more fields in the innermost occasion."""
        stack = self.stack
        block, names, _, fields, tallies, start, revealed = stack.first
        frame = _new(Frame, (block, names, pc, Entries(fields, **more), tallies, start, revealed))
        return _new(Position, (self.facts, cons(frame, stack.rest), None))

    def changed(self, name: str | None, change: Callable[[Frame], Frame]) -> Position:
        """Change the innermost occasion of that name. With no name, change them all."""
        above: list[Frame] = []
        stack = self.stack
        while stack is not EMPTY_STACK:
            frame, stack = stack.first, stack.rest
            found = name is None or name in frame.names
            above.append(change(frame) if found else frame)
            if found and name:
                break
        for frame in reversed(above):
            stack = cons(frame, stack)
        return _new(Position, (self.facts, stack, None))

    def with_frames(self, frames: Sequence[Frame]) -> Position:
        """With these in place of as many of the innermost occasions."""
        stack = self.stack
        for _ in frames:
            stack = stack.rest
        for frame in reversed(frames):
            stack = cons(frame, stack)
        return _new(Position, (self.facts, stack, None))

    def with_column(self, column: int, values: Value) -> Position:
        """An equal write keeps the old column, so that caches keyed on it stay warm."""
        if (old := self.facts[column]) is values or old == values:
            return self
        facts = list(self.facts)
        facts[column] = values
        return _new(Position, (tuple(facts), self.stack, None))

    def with_fact(self, column: int, subject: int, value: Value) -> Position:
        """With one piece's or place's entry in a column changed."""
        old = self.facts[column]
        if old[subject] == value:
            return self
        values, facts = list(old), list(self.facts)
        values[subject] = value
        facts[column] = tuple(values)
        return _new(Position, (tuple(facts), self.stack, None))

    def at_start_of(self, occasion: str) -> Position:
        frame = self.frame(occasion)
        if frame is None:
            return self
        facts = list(self.facts)
        for column, values in frame.start:
            facts[column] = values
        return _new(Position, (tuple(facts), self.stack, None))
