"""What tells one round of the sequence of play from another, and so what a `begin at` can go by."""

from collections.abc import Sequence
from typing import NamedTuple

from kwdsl_interpreter.ir.expressions import Read
from kwdsl_interpreter.ir.instructions import Next
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Form, Type, Value
from kwdsl_interpreter.position import Frame, Position


class Landmark(NamedTuple):
    name: str
    value: Value
    type: Type
    is_state: bool


def landmarks(program: Program, position: Position, around: Sequence[Frame], occasion: str) -> list[Landmark]:
    """The variables of the open loops, and the parameters, that are in scope where an occasion opens.

    `around` is the frames that enclose it, outermost first.
    """
    found: dict[str, Landmark] = {}
    for frame in around:
        block = program.blocks[frame.block]
        keys = [name for name, _ in block.parameters]
        for step in block.code[: frame.pc]:
            if isinstance(step, Next) and frame.pc < step.target:
                if isinstance(step.variable, Read):
                    state = program.attributes[step.variable.attribute]
                    found[state.name] = Landmark(state.name, position.facts[state.column or 0], state.type, True)
                else:
                    keys.append(step.variable.key)
        if frame.names[0] in program.occasions[occasion].scope:
            types = program.occasions[frame.names[0]].fields | dict(block.parameters)
            for key in keys:
                if key in types and not types[key].item and types[key].form is not Form.PATH:
                    found[key] = Landmark(key, frame.fields[key], types[key], False)
    return list(found.values())
