"""Which occasions the odds of an answer are about: those that it opens, or the battle that is under way."""

from functools import lru_cache
from typing import NamedTuple

from kwdsl_interpreter.ir.actions import Action
from kwdsl_interpreter.ir.expressions import Field
from kwdsl_interpreter.ir.instructions import Chance, Open, Store
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.wording import Aspect, Remark, Sort
from kwdsl_interpreter.position import Frame, Position

from .decisions import Answer, LegalAction


class Battle(NamedTuple):
    """Any occasion that has odds, whether or not it is a fight."""

    depth: int
    """How many occasions are open around it. It is over when no more than these are left."""
    result: str
    """The field that its action names with `odds of`, if any."""
    is_decided: bool = False
    """Whether that field has its value already."""

    def is_fixed_by(self, step: object) -> bool:
        """Whether an instruction gives the result its value."""
        if not isinstance(step, Store | Chance) or (isinstance(step, Store) and step.quiet):
            return False
        return isinstance(step.into, Field) and step.into.key == self.result


@lru_cache(maxsize=4096)
def odds_lines(program: Program, block: int) -> list[Remark]:
    """Its `odds` and `brief` lines. An action that has none has those of the one that it is like."""
    found = (
        program.remarks_on(Sort.OCCASION, name, Aspect.ODDS) + program.remarks_on(Sort.OCCASION, name, Aspect.BRIEF)
        for name in program.blocks[block].names
    )
    return next(filter(None, found), [])


def opened_by(program: Program, block: int) -> set[int]:
    """A block, and every one that it may open without a decision to do so."""
    found, left = set[int](), [block]
    while left:
        if (one := left.pop()) not in found:
            found.add(one)
            left += (step.block for step in program.blocks[one].code if isinstance(step, Open))
    return found


@lru_cache(maxsize=1024)
def has_odds(program: Program, action: Action) -> bool:
    return bool(action.odds_of) or any(odds_lines(program, block) for block in opened_by(program, action.block))


@lru_cache(maxsize=1024)
def sequel_of(program: Program, action: Action) -> Action | None:
    """For an action with no odds, such as declaring an attack, the one with odds that takes some of its parameters."""
    if has_odds(program, action):
        return None
    given = {(one.name, one.type, one.mode) for one in action.parameters}
    for other in program.actions.values():
        if other.odds_of and other.parameters and all((p.name, p.type, p.mode) in given for p in other.parameters):
            return other
    return None


def under_way(program: Program, position: Position) -> Battle | None:
    """The innermost open action with `odds of`, or else the outermost open occasion with `odds` lines."""
    frames, found = list(position.frames()), None
    for index, frame in enumerate(frames):
        depth = len(frames) - index - 1
        if result := _result_of(program, frame):
            return Battle(depth, result, any(result in inner.fields for inner in frames[: index + 1]))
        if odds_lines(program, frame.block):
            found = Battle(depth, "")
    return found


def battle_of(program: Program, position: Position, answer: Answer | None) -> Battle | None:
    """An action with odds of its own starts a battle, unless it is only a part of one that is still undecided."""
    present = under_way(program, position)
    if isinstance(answer, LegalAction):
        action = program.actions[answer.offer.action]
        if action.odds_of or ((present is None or present.is_decided) and has_odds(program, action)):
            return Battle(len(position.stack), action.odds_of)
    return present


def _result_of(program: Program, frame: Frame) -> str:
    action = program.actions.get(frame.names[0])
    return action.odds_of if action and action.block == frame.block else ""
