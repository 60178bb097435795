"""The sequence of play, with its phases in the order that is in force."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from kwdsl_interpreter.ir.expressions import Field
from kwdsl_interpreter.ir.instructions import Instruction, Jump, Open, Store
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import PhaseView

_Path = tuple[int, ...]
"""The blocks of a phase and of those that it stands in, outermost first."""


class SequenceOfPlay:
    """A phase is listed where it is written, unless a `put … before` has brought it forward in an open occasion."""

    def __init__(self, program: Program) -> None:
        self._blocks = program.blocks
        self._early = [_brought_forward(block.code) for block in program.blocks]
        self._phases = cache(self._listed)

    def at(self, position: Position) -> tuple[PhaseView, ...]:
        frames = list(position.frames())[::-1]
        now = tuple(frame.block for frame in frames if "phase" in frame.names)
        taken = ((frame.block, flag) for frame in frames for flag in self._early[frame.block] if frame.fields.get(flag))
        return self._phases(now, frozenset(taken))

    def _listed(self, now: _Path, taken: frozenset[tuple[int, str]]) -> tuple[PhaseView, ...]:
        found: list[_Path] = []
        visited: set[tuple[int, _Path]] = set()

        def visit(block: int, path: _Path) -> None:
            if (block, path) in visited or block in path:
                return
            visited.add((block, path))
            if "phase" in self._blocks[block].names:
                path = (*path, block)
                found.append(path)
            is_open = now[: len(path)] == path
            unused = [span for flag, span in self._early[block].items() if not (is_open and (block, flag) in taken)]
            for index, step in enumerate(self._blocks[block].code):
                if isinstance(step, Open) and not any(index in span for span in unused):
                    visit(step.block, path)

        visit(0, ())
        # A phase that an action has opened stands in no block of the sequence, so it goes first under its parent.
        for depth in range(len(now)):
            if now[: depth + 1] not in found:
                found.insert(found.index(now[:depth]) + 1 if depth else 0, now[: depth + 1])
        return tuple(
            PhaseView(title=self._blocks[path[-1]].title, depth=len(path) - 1, open=now[: len(path)] == path)
            for path in found
        )


def _brought_forward(code: Sequence[Instruction]) -> dict[str, range]:
    """The early copy of each statement that a `put` can move, by the private field that says whether it runs."""
    found = {}
    for index, (store, jump) in enumerate(pairwise(code)):
        if isinstance(store, Store) and store.quiet and isinstance(store.into, Field):
            if isinstance(jump, Jump) and jump.unless is store.into:
                found[store.into.key] = range(index + 2, jump.target)
    return found
