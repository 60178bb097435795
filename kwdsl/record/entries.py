"""What a record lists: the actions, and beside them what was taken back and the referee's notes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple


class Edit(str):
    """An edit as it stands among the actions: `edit: ` and its statements. Its type tells it from any action's text."""

    __slots__ = ()
    PREFIX = "edit: "

    @property
    def statements(self) -> str:
        return self.removeprefix(self.PREFIX)


class Played(NamedTuple):
    """An action, a die or an `Edit`."""

    text: str
    by_referee: bool = False
    """Whether the referee took it in a side's place. An edit is always the referee's."""


@dataclass(frozen=True)
class Undone:
    """One forced undo, with a line of play that was taken back. No action is stored twice.

    The line begins with the first `shared` actions of the last line that was taken back to the same place. It is empty
    if the lines before it hold all that this undo took back.
    """

    sort: ClassVar[str] = "forced undo"
    line: tuple[Played, ...]
    shared: int = 0


@dataclass(frozen=True)
class Note:
    """Something that the referee tells every side, such as that the rules were changed."""

    sort: ClassVar[str] = "note"
    text: str


Entry = Played | Undone | Note


class Aside(NamedTuple):
    """An entry that is no action, and the number of actions before it."""

    at: int
    entry: Undone | Note


def rewound(asides: Sequence[Aside], count: int, taken: Sequence[Played], *, is_forced: bool) -> Iterator[Aside]:
    """The asides once the actions after the first `count`, which are `taken`, have been taken back.

    Those that stood among these actions move back to `count`, and their lines grow to start from there.
    """
    stored = 0
    """How many of `taken` the lines so far hold."""
    for at, entry in asides:
        depth = at - count
        if depth > 0 and isinstance(entry, Undone) and entry.line:
            if depth > stored:
                entry, stored = Undone((*taken[stored:depth], *entry.line), stored), depth
            else:
                entry = Undone(entry.line, depth + entry.shared)
        yield Aside(min(at, count), entry)
    if is_forced:
        yield Aside(count, Undone(tuple(taken[stored:]), stored) if taken[stored:] else Undone(()))
