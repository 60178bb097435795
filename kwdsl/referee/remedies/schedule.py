"""The phases and steps that are still to come, and the `begin at` that goes to each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from kwdsl.compiler.diagnostics import Problem
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.sites import sites_of
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.explain.timing import title_of_block
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.instructions import Next, Open
from kwdsl_interpreter.ir.program import Attribute, Beginning, Program
from kwdsl_interpreter.ir.types import NUMBER, SIDE, TRUTH, Value
from kwdsl_interpreter.position import Position

_AHEAD = 300
"""The most phases that are looked through."""


Date = Mapping[Attribute, Value]
"""The states that the open loops of the sequence count, such as the turn."""


class Moment(NamedTuple):
    """A phase that has just opened, in a run of the sequence of play with no decisions or effects."""

    position: Position
    ended: frozenset[str]
    """The occasions that were open at the start, and have closed since."""


def counters(program: Program, position: Position) -> Date:
    found = {}
    for frame in reversed(list(position.frames())):
        for step in program.blocks[frame.block].code[: frame.pc]:
            if isinstance(step, Next) and frame.pc < step.target and isinstance(step.variable, x.Read):
                attribute = program.attributes[step.variable.attribute]
                if attribute.column is not None and not attribute.owner:
                    found[attribute] = position.facts[attribute.column]
    return found


def moments(turn: Turn) -> Iterator[Moment]:
    engine, position = turn.rules.engine, turn.position
    span = engine.program.rules[0].span
    always = x.Const(TRUTH, span, True)
    beginning = Beginning("phase", always, 0, x.Guard(TRUTH, span, x.NO_RULE, always))
    still_open, ended = list(position.frames())[::-1], frozenset[str]()
    with suppress(Fault):  # The sequence has run out.
        for _ in range(_AHEAD if not position.ending else 0):
            position = engine.machine.seek(position, beginning)
            frames = list(position.frames())[::-1]
            # The outermost frame that has moved on is still open, and those that were inside it are not.
            pairs = enumerate(zip(still_open, frames, strict=False))
            kept = next((at for at, (old, new) in pairs if (old.pc, old.fields) != (new.pc, new.fields)), 0)
            ended |= {name for frame in still_open[kept + 1 :] for name in frame.names}
            still_open = still_open[: kept + 1]
            step = engine.program.blocks[position.top.block].code[position.top.pc]
            assert isinstance(step, Open)
            position = engine.machine.step(step, position) or position
            yield Moment(position, ended)


def phases_gone(turn: Turn) -> int:
    """Roughly how many phases a game has had by now."""
    program = turn.rules.program
    turns = max((value for value in counters(program, turn.position).values() if isinstance(value, int)), default=1)
    return turns * sum("phase" in block.names for block in program.blocks)


def phase_of(position: Position) -> int | None:
    """The block of the innermost open phase."""
    return next((frame.block for frame in position.frames() if "phase" in frame.names), None)


def sides_at(position: Position, program: Program) -> dict[str, str]:
    """The variables of the open occasions that hold a side."""
    fields = (item for frame in reversed(list(position.frames())) for item in frame.fields.items())
    return {key.partition("#")[0]: value for key, value in fields if isinstance(value, str) and value in program.sides}


def beginning_at(turn: Turn, moment: Moment, step: int | None = None) -> str:
    """The edit that goes to a moment's phase, or to a `step` inside it."""
    program, position = turn.rules.program, moment.position
    opening = f"begin at {program.blocks[position.top.block if step is None else step].names[0]}"
    conditions = [f"{one.name} is {value}" for one, value in counters(program, position).items()]
    sides = [f"{name} is {side}" for name, side in sides_at(position, program).items()]
    sides = [one for one in sides if _compiles(turn, f"{opening} when {one}")]
    return " when ".join(
        filter(None, (opening, " and ".join([*conditions, *(sides or _within(program, moment, step))])))
    )


def _within(program: Program, moment: Moment, step: int | None) -> list[str]:
    """Where several phases run one procedure, the phase that is meant."""
    frames, openers = list(moment.position.frames()), sites_of(program).openers
    is_shared = step is not None and len({site.block for one in openers(step) for site in openers(one.block)}) > 1
    for at, frame in enumerate(frames):
        if is_shared and "phase" in frame.names and (at or step is not None):
            return [f"within {frame.names[0]}"]
        is_shared = is_shared or len({site.block for site in openers(frame.block)}) > 1
    return []


def _compiles(turn: Turn, edit: str) -> bool:
    try:
        turn.rules.edit(edit)
    except Problem:
        return False
    return True


def called(turn: Turn, position: Position, now: Date, step: int | None = None) -> str:
    """Such as "the Red Movement Phase of turn 3". The turn is left out if it is the same as `now`."""
    program, words, phase = turn.rules.program, turn.rules.engine.open_words, phase_of(position)
    title = "game" if phase is None else title_of_block(program, phase)
    for side in list(sides_at(position, program).values())[:1]:
        if (shown := words.shown(side, SIDE)) not in title:
            title = f"{shown} {title}"
    if step is not None:
        title = f"{title_of_block(program, step)} of the {title}"
    later = [(one, value) for one, value in counters(program, position).items() if now.get(one) != value]
    for attribute, value in later[-1:]:
        unit = f"{spaced(attribute.name)} " if attribute.type == NUMBER else ""
        title += f" of {unit}{words.shown(value, attribute.type)}"
    return f"the {title}"
