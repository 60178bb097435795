"""Where an action was fought, found with no knowledge of the game."""

from collections.abc import Iterable, Iterator

from kwdsl_interpreter.actions.decisions import LegalAction
from kwdsl_interpreter.ir.actions import Parameter
from kwdsl_interpreter.ir.program import PLACES, Program
from kwdsl_interpreter.ir.types import Form, Name, Value
from kwdsl_interpreter.position import Position


def fought_over(
    program: Program, before: Position, actor: str, deed: LegalAction, later: Iterable[Position]
) -> set[int]:
    """For an action with `odds of`: the hexes that it names, or else those of the enemy pieces that it names.

    If it names neither, the first occasion that opens inside it and does is asked. `later` is each position that
    the action passed through.
    """
    action = program.actions[deed.offer.action]
    if not action.odds_of:
        return set()
    if found := _named(program, before, actor, action.parameters, deed.env):
        return found
    depth = len(before.stack)
    for position in later:
        opened = list(position.frames())[::-1][depth:]
        if not opened or opened[0].block != action.block:
            break
        for frame in opened[1:]:
            if found := _named(program, before, actor, program.blocks[frame.block].parameters, frame.fields):
                return found
    return set()


def _named(
    program: Program, position: Position, actor: str, parameters: Iterable[Name | Parameter], values: Value
) -> set[int]:
    hexes: set[int | None] = set()
    enemies: set[int | None] = set()
    for parameter in parameters:
        members, kind = _members(parameter, values.get(parameter.name)), parameter.type.member
        if kind.is_place:
            hexes.update(members)
        elif kind.form is Form.PIECE:
            foes = (piece for piece in members if _side(program, position, piece) not in (None, actor))
            enemies.update(position.facts[PLACES][piece] for piece in foes)
    on_map = ({at for at in places if at is not None and program.board.is_hex(at)} for places in (hexes, enemies))
    return next(filter(None, on_map), set())


def _members(parameter: Name | Parameter, value: Value) -> Iterator[int]:
    if value is not None and parameter.type.form is Form.MAP:
        yield from (chosen for _, chosen in value)
    elif value is not None:
        yield from value if parameter.type.is_collection else (value,)


def _side(program: Program, position: Position, piece: int) -> Value:
    side = program.attributes.get(f"{program.pieces[piece].type}.side")
    return side and position.values_of(side)[piece]
