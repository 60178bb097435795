"""Leads: the facts that stand in the way, each with what it would have to be."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.expressions import Expr, free_names
from kwdsl_interpreter.ir.program import PLACES, Attribute, Program, Route
from kwdsl_interpreter.ir.types import Form, Type, Value
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position

Gap = Callable[[Value], Number | float]
"""How far a value is from what is wanted. Less is better, and a truth is 0 or 1."""


class Remove(NamedTuple):
    piece: int


class Relocate(NamedTuple):
    piece: int
    places: tuple[int, ...]
    """Any of these would do. The nearest is first."""


class Assign(NamedTuple):
    attribute: Attribute
    subject: Value
    value: Value


class Perform(NamedTuple):
    """An action that must have been taken."""

    action: str
    subject: Value
    type: Type | None


class Outlast(NamedTuple):
    """An occasion must end, because something is counted or marked until it does."""

    occasion: str


class Arrive(NamedTuple):
    """Play must come to a decision that offers one of the actions."""

    actions: tuple[str, ...]


class Stretch(NamedTuple):
    """A route's allowance must be greater, for the path that is given."""

    route: Route
    more: Number
    allowance: Number
    places: tuple[int, ...]


Lead = Remove | Relocate | Assign | Perform | Outlast | Arrive | Stretch


class Scene:
    """What a question is about: the asker's `words`, the `side` that wants it, and the `pieces` and `hexes` named."""

    def __init__(
        self, engine: Engine, words: Words, side: str | None, pieces: Iterable[int], hexes: Iterable[int]
    ) -> None:
        self.engine, self.program, self.words, self.side = engine, engine.program, words, side
        self.pieces, self.hexes = tuple(pieces), tuple(hexes)
        self._enterable: dict[int, bool] = {}

    def side_of(self, piece: int, position: Position) -> str | None:
        attribute = self.program.attributes.get(f"{self.program.pieces[piece].type}.side")
        if attribute is None:
            return None
        side: str | None = (attribute.values if attribute.column is None else position.facts[attribute.column])[piece]
        return side

    def is_enemy(self, piece: int, position: Position) -> bool:
        return self.side is not None and self.side_of(piece, position) not in (None, self.side)

    def hex_of(self, piece: int, position: Position) -> int | None:
        return self.program.board.as_hex[position.facts[PLACES][piece]]

    def nearest(self, members: Iterable[Value], type_: Type, position: Position) -> list[Value]:
        """Pieces or places by their distance from what the question names. Anything else keeps its order."""
        board, type_ = self.program.board, type_.member
        anchors = [at for at in (*self.hexes, *(self.hex_of(p, position) for p in self.pieces)) if board.is_hex(at)]
        ordered = self.words.visibility.ordered(members, type_)
        if not anchors or not (type_.is_place or type_.form is Form.PIECE):
            return ordered
        anchor = anchors[0]
        assert anchor is not None

        def distance(member: int) -> int:
            at = board.as_hex[member] if type_.is_place else self.hex_of(member, position)
            return len(board.labels) if at is None else board.distance(anchor, at)

        return sorted(ordered, key=distance)

    def enemy_hexes(self, piece: int, position: Position) -> set[int]:
        """The places that hold another side's pieces of the same type."""
        side, places = self.side_of(piece, position), position.facts[PLACES]
        others = self.program.pieces_of(self.program.pieces[piece].type)
        return {places[other] for other in others if self.side_of(other, position) != side}

    def is_enterable(self, hex_: int, position: Position) -> bool:
        """False for a hex, such as open sea, that the map itself closes to the game's main way of moving."""
        if hex_ not in self._enterable:
            fast, bans = self.engine.fast, _map_bans(self.engine)
            steps = ({"from": here, "to": hex_} for here in self.program.board.neighbours[hex_])
            try:
                self._enterable[hex_] = any(not any(fast.value(ban, position, env) for ban in bans) for env in steps)
            except Fault:
                self._enterable[hex_] = True
        return self._enterable[hex_]


@lru_cache(maxsize=8)
def _map_bans(engine: Engine) -> tuple[Expr, ...]:
    """The bans on a step that read only the map, of the first route on which an action moves pieces at a cost."""
    for route in _moving_routes(engine.program):
        bans = (ban.condition for ban in route.step_bans)
        return tuple(ban for ban in bans if free_names(ban) <= {"from", "to"} and engine.fast.reads.of(ban).static)
    return ()


def _moving_routes(program: Program) -> Iterable[Route]:
    trips = (trip for action in program.actions.values() for one in action.parameters for trip in one.trips)
    return (program.routes[trip.route] for trip in trips if program.routes[trip.route].cost)
