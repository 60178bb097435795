"""Who plays each side, in a game whose players change sides.

A player's seat is named after the side at which it starts. In any other game, that is its side throughout.
"""

from .ir.program import Program
from .position import Position


def players(program: Program, position: Position) -> dict[str, str]:
    """The player of each side, as a word of the rulebook's. It is empty if the players never change sides."""
    seating = program.seating
    return {side: position.values_of(seating)[side] for side in program.sides} if seating else {}


def seats(program: Program, position: Position) -> dict[str, str]:
    """For each side, the seat that plays it."""
    if program.seating is None:
        return {side: side for side in program.sides}
    seat_of = {player: side for side, player in program.seating.values.items()}
    return {side: seat_of[player] for side, player in players(program, position).items()}


def side_later(program: Program, side: str, before: Position, after: Position) -> str:
    """The side that is played `after` by whoever played `side` `before`."""
    seat = seats(program, before)[side]
    return next(one for one, its_seat in seats(program, after).items() if its_seat == seat)
