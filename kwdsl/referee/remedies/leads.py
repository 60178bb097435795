"""Leads: the facts that stand in the way, each with what it would have to be."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice
from math import ceil
from typing import NamedTuple

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.board import Board
from kwdsl_interpreter.ir.expressions import Call, Expr, Trip, free_names
from kwdsl_interpreter.ir.program import PLACES, Attribute, Program, Route
from kwdsl_interpreter.ir.types import Form, Type, Value
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position

_NEAR = 250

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
    pieces: tuple[int, ...]
    cost: Number
    allowance: Number
    arguments: tuple[Value, ...]
    """Those of the definition that gives the allowance, if one does."""
    places: tuple[int, ...]

    @property
    def more(self) -> int:
        return ceil(self.cost - self.allowance)


Lead = Remove | Relocate | Assign | Perform | Outlast | Arrive | Stretch


class Purpose(NamedTuple):
    """What a lead is meant to bring about, where the rulebook has a phrase: that `call` is true, or has `member`."""

    call: Call
    env: tuple[tuple[str, Value], ...]
    wanted: bool
    member: Value = None


class Line(NamedTuple):
    """A route that a lead is meant to open, with the arguments that it had."""

    trip: Trip
    arguments: tuple[Value, ...]
    goal: frozenset[int]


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

    def _anchor(self, position: Position) -> int | None:
        places = (*self.hexes, *(self.hex_of(piece, position) for piece in self.pieces))
        return next((at for at in places if self.program.board.is_hex(at)), None)

    def hexes_near(self, position: Position) -> tuple[int, ...]:
        """A few hundred, by their distance from what the question names, or else from one of the side's pieces."""
        if (anchor := self._anchor(position)) is None:
            friends = (one for one in range(len(self.program.pieces)) if self.side_of(one, position) == self.side)
            anchor = next((at for one in friends if (at := self.hex_of(one, position)) is not None), 0)
        return _hexes_near(self.program.board, anchor)

    def nearest(self, members: Iterable[Value], type_: Type, position: Position) -> list[Value]:
        """Pieces or places by their distance from what the question names. Anything else keeps its order."""
        board, type_, anchor = self.program.board, type_.member, self._anchor(position)
        ordered = self.words.visibility.ordered(members, type_)
        if anchor is None or not (type_.is_place or type_.form is Form.PIECE):
            return ordered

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


@lru_cache(maxsize=64)
def _hexes_near(board: Board, anchor: int) -> tuple[int, ...]:
    found = [anchor] if board.labels else []
    seen = set(found)
    for here in islice(found, _NEAR):
        found += (to for to in board.neighbours[here] if to not in seen)
        seen.update(board.neighbours[here])
    return tuple(found)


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
