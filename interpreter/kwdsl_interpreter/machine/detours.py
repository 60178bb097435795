"""The occasions that `Machine.seek` may pass over whole, since following them would change nothing."""

from functools import lru_cache

from kwdsl_interpreter.actions.battles import opened_by
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.expressions import Field
from kwdsl_interpreter.ir.program import Program


def is_detour(program: Program, step: i.Instruction, sought: str) -> bool:
    """Whether an instruction opens an occasion that cannot lead to the one sought, and steers nothing outside it."""
    return isinstance(step, i.Open) and _is_closed_off(program, step.block, sought)


@lru_cache(maxsize=4096)
def _is_closed_off(program: Program, block: int, sought: str) -> bool:
    inside = opened_by(program, block)
    return not any(sought in program.blocks[one].names for one in inside) and not _steered(program, block, {})


def _steered(program: Program, block: int, known: dict[int, set[str]]) -> set[str]:
    """The occasions around a block that it may end or set a field of. An empty name stands for anything else."""
    if block not in known:
        known[block], found = {""}, set[str]()  # A block that opens itself is taken to steer anything.
        for step in program.blocks[block].code:
            if isinstance(step, i.Open):
                found |= _steered(program, step.block, known)
            elif isinstance(step, i.End):
                found.add(step.occasion)
            elif isinstance(step, i.Next):
                found.add(step.variable.owner if isinstance(step.variable, Field) else "")
            elif isinstance(step, i.Store) and isinstance(step.into, Field):
                found.add(step.into.owner)
            elif isinstance(step, i.ResetSnapshots):
                found.add("")
        known[block] = found.difference(program.blocks[block].names)
    return known[block]
