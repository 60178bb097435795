"""Brings up the pieces that an action names, by legal moves at the decisions that come before it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.decisions import LegalAction, Prompt, with_bound
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.actions import Mode
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import Env
from kwdsl_interpreter.position import Position

from .walk import Stop, Walk, taking

_DESTINATIONS = 8
"""How many of the hexes that a piece can reach are tried, nearest to the action's aim first."""


def prepared(walk: Walk, stops: list[Stop]) -> list[Stop]:
    """A way on which the action breaks fewer rules, if one is found. A move is added only if it helps."""
    if any(parameter.mode is Mode.PATH for parameter in walk.said.action.parameters):
        return stops
    faults = _faults(walk, stops[-1].turn, stops[-1].turn.position)
    # The piece with the fewest ways to help goes first, or another might take its only hex.
    options = {piece: len(list(_moves(walk, stops, piece))) for piece in walk.pieces} if faults else {}
    for piece in sorted(filter(options.get, options), key=options.__getitem__):
        for index, move in _moves(walk, stops, piece) if faults else ():
            rest = next(walk.ways(taking(stops[index], move)), None)
            if rest and (left := _faults(walk, rest[-1].turn, rest[-1].turn.position)) < faults:
                stops, faults = [*stops[:index], *rest], left
                break
    return stops


def _faults(walk: Walk, turn: Turn, position: Position) -> int:
    """How many times the action breaks a rule, at the decision of `turn` with the facts of `position`."""
    pending, offer, action = turn.pending, walk.offer(turn), walk.said.action
    assert isinstance(pending, Prompt) and offer
    drafting = Prompt(pending.evaluator, position, pending.decide).drafting(offer)
    values = with_bound(drafting, walk.said.values)
    env: Env = {"actor": pending.actor} | {one.name: v for one, v in zip(action.parameters, values, strict=True)}
    count = 0
    for parameter in action.parameters:
        with suppress(Fault):
            domain = drafting.domain(parameter, env)
            count += sum(member not in domain for member in parameter.members(env[parameter.name]))
    for ban in action.bans:
        with suppress(Fault):  # A ban may take for granted what an earlier one ensures.
            count += sum(1 for _ in drafting.violations(ban, env))
    return count


def _moves(walk: Walk, stops: Sequence[Stop], piece: int) -> Iterator[tuple[int, LegalAction]]:
    """Moves to hexes where the piece would break fewer rules of the action, the best and then the shortest first."""
    then, board = stops[-1].turn, walk.program.board
    places, aims = then.position.facts[PLACES], _aims(walk, then)

    def faults_at(place: int | None) -> int:
        return _faults(walk, then, then.position.with_column(PLACES, (*places[:piece], place, *places[piece + 1 :])))

    def remoteness(place: int) -> int:
        return min(board.distance(place, aim) for aim in aims)

    if not aims or (board.is_hex(places[piece]) and remoteness(places[piece]) <= 1):
        return
    moves: list[tuple[int, Number, int, int, int, LegalAction]] = []
    found = ((at, move) for at, stop in enumerate(stops) for move in walk.actions_with(stop.turn, piece, [Mode.PATH]))
    for index, move in found:
        path = move.env[walk.program.actions[move.offer.action].parameters[1].name]
        if board.is_hex(end := path.places[-1]):
            moves.append((remoteness(end), path.cost, len(moves), end, index, move))
    now = faults_at(places[piece]) if moves else 0
    nearest = sorted(moves)[:_DESTINATIONS]
    tried = [(faults_at(end), rank, index, move) for rank, (_, _, _, end, index, move) in enumerate(nearest)]
    yield from ((index, move) for faults, _, index, move in sorted(tried) if faults < now)


def _aims(walk: Walk, turn: Turn) -> list[int]:
    """The hexes that the action names, or else those of the enemy pieces that it names."""
    parameters, places = walk.said.action.parameters, turn.position.facts[PLACES]
    given = [(one, value) for one, value in zip(parameters, walk.said.values, strict=True) if value is not None]
    found = [place for one, value in given if one.type.member.is_place for place in one.members(value)]
    if not found:
        attributes = turn.rules.program.attributes
        for piece in walk.pieces:
            side = attributes.get(f"{walk.program.pieces[piece].type}.side")
            if side and (side.values if side.column is None else turn.position.facts[side.column])[piece] != turn.actor:
                found.append(places[piece])
    return list(filter(walk.program.board.is_hex, found))
