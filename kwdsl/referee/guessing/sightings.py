"""What each side remembers of the pieces that it has seen by name, once they are nameless again.

It rests only on the side's view after each action, and on the moves and changes of state that its log tells.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from kwdsl.referee.turn import Turn
from kwdsl_interpreter.frozen import FrozenDict
from kwdsl_interpreter.ir.instructions import Store, Walk
from kwdsl_interpreter.ir.program import PLACES, Attribute, Program, count_of
from kwdsl_interpreter.ir.types import Form, Value
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.memo import changed
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.visibility import Visibility


class Sightings(NamedTuple):
    """One side's memory. Neither mapping is ever changed."""

    places: Mapping[int, frozenset[int | None]]
    """For each piece that it has seen by name, every place where that piece may be now."""
    states: Mapping[tuple[int, int], Value]
    """By column and piece, the value that was last seen of a state that can be hidden."""


NOTHING_SEEN = Sightings({}, {})
Memories = Mapping[str, Sightings]
"""By side. A side that can follow no piece is left out, so in most games this is empty."""
NO_MEMORIES: Memories = FrozenDict()


class _Move(NamedTuple):
    before: Position
    pieces: frozenset[int]
    origin: int | None
    end: int | None


def first_sight(turn: Turn) -> Memories:
    """The memories of sides that have seen this position and no other. Only a bot with doctrine has a use for them."""
    program = turn.rules.program
    sides = program.sides if program.hides and program.has_doctrine else ()
    return remembered(dict.fromkeys(sides, NOTHING_SEEN), (), turn)


def remembered(memories: Memories, happenings: Sequence[Happening], turn: Turn) -> Memories:
    """The memories after one more action, given what happened in it and the turn that it led to."""
    if not memories or turn.position.ending:
        return memories
    later, moves = {}, _moves(happenings)
    with turn.rules.running:
        for side, sightings in memories.items():
            watcher = _Watcher(turn.words(side).visibility, sightings)
            if watcher.kinds:
                watcher.follow(moves)
                watcher.note_changes(happenings)
                later[side] = watcher.looked()
    return later


def _differing(column: int, happening: Happening) -> list[int]:
    old, new = happening.before.facts[column], happening.after.facts[column]
    return [] if old is new else [piece for piece in changed(old, new) if old[piece] != new[piece]]


def _moves(happenings: Sequence[Happening]) -> list[_Move]:
    """As in the log's events, a walk is one move for all its steps."""
    moves, latest = list[_Move](), dict[frozenset[int], int]()
    for happening in happenings:
        step, before, after = happening
        groups = defaultdict(set)
        for piece in _differing(PLACES, happening):
            groups[before.facts[PLACES][piece], after.facts[PLACES][piece]].add(piece)
        for origin, end in sorted(groups, key=str):
            pieces = frozenset(groups[origin, end])
            if isinstance(step, Walk) and pieces in latest and moves[latest[pieces]].end == origin:
                moves[latest[pieces]] = moves[latest[pieces]]._replace(end=end)
            else:
                latest[pieces] = len(moves)
                moves.append(_Move(before, pieces, origin, end))
    return moves


@lru_cache(maxsize=8)
def _kinds(program: Program) -> list[int]:
    """For each piece, a number for all that shows of it even when it is nameless, such as its type and side."""
    hideable = {(hide.piece_type, name) for hide in program.hides for name in hide.attributes}
    shown = [a for a in program.attributes.values() if a.column is None and (a.owner, a.name) not in hideable]
    numbers: dict[Hashable, int] = {}
    return [
        numbers.setdefault((piece.type, *(a.values[index] for a in shown if a.owner == piece.type)), len(numbers))
        for index, piece in enumerate(program.pieces)
    ]


@lru_cache(maxsize=8)
def _lasting_states(program: Program) -> list[tuple[int, Attribute]]:
    """The hideable states of pieces, with their columns. One that holds a piece could tell a nameless one's name."""
    hideable = {(hide.piece_type, name) for hide in program.hides if hide.piece_type for name in hide.attributes}
    return [
        (one.column, one)
        for one in program.attributes.values()
        if one.column is not None and one.column != PLACES and (one.owner, one.name) in hideable
        if not one.until and one.type.member.form is not Form.PIECE and one.type.form not in (Form.MAP, Form.PATH)
    ]


def _followed(view: Visibility) -> dict[int, int]:
    """The pieces that a side can follow, each with its kind.

    It cannot follow a kind of which any piece can vanish. Nor can it follow anything if actions can be taken without
    its being told how many, since it is then not shown the positions between them.
    """
    program, hideable = view.program, view.hideable
    if any(count_of(action) in hideable.get(None, ()) for action in program.uncounted):
        return {}
    kinds = _kinds(program)

    def hiding(attribute: str) -> set[int]:
        return {kinds[piece] for piece, names in hideable.items() if piece is not None and attribute in names}

    wanted = hiding("id") - hiding("place")
    return {piece: kind for piece, kind in enumerate(kinds) if kind in wanted}


class _Watcher:
    """Brings one side's memory up to date over one action. `view` is of the position that the action led to."""

    def __init__(self, view: Visibility, sightings: Sightings) -> None:
        self.view, self.kinds = view, _followed(view)
        self.places, self.states = dict(sightings.places), dict(sightings.states)

    def _sight(self, position: Position, pieces: Sequence[int]) -> Visibility:
        return Visibility.of(self.view.referee, position, self.view.side, pieces)

    def follow(self, moves: Sequence[_Move]) -> None:
        """The log names a piece whose name showed as it set out. A nameless one may be any that could be there."""
        for move in moves:
            if movers := [piece for piece in move.pieces if piece in self.kinds]:
                sight = self._sight(move.before, movers)
                nameless = {self.kinds[piece] for piece in movers if sight.hides(piece, "id")}
                for piece, places in self.places.items():
                    if move.origin in places and self.kinds[piece] in nameless:
                        self.places[piece] = places | {move.end}
                self.places.update((piece, frozenset({move.end})) for piece in movers if not sight.hides(piece, "id"))

    def note_changes(self, happenings: Sequence[Happening]) -> None:
        """A battle's last loss is only in the log, since the next view hides the loser again."""
        for happening in (one for one in happenings if isinstance(one.instruction, Store)):
            for column, attribute in _lasting_states(self.view.program):
                if pieces := [piece for piece in _differing(column, happening) if piece in self.kinds]:
                    self._note(column, attribute, pieces, self._sight(happening.after, pieces))

    def _note(self, column: int, attribute: Attribute, pieces: Sequence[int], sight: Visibility) -> None:
        for piece in pieces:
            is_its_own = sight.program.pieces[piece].type == attribute.owner
            if is_its_own and not sight.hides(piece, "id") and not sight.hides(piece, attribute.name):
                self.states[column, piece] = sight.position.facts[column][piece]

    def looked(self) -> Sightings:
        """The memory once the side has looked at the position."""
        view, now = self.view, self.view.position.facts[PLACES]
        named = [piece for piece in self.kinds if not view.hides(piece, "id")]
        self.places.update((piece, frozenset({now[piece]})) for piece in named)
        for column, attribute in _lasting_states(view.program):
            self._note(column, attribute, named, view)
        present = Counter((kind, now[piece]) for piece, kind in self.kinds.items())
        while narrowed := dict(self._narrowed(present)):
            self.places.update(narrowed)
        return Sightings({piece: places for piece, places in self.places.items() if places}, self.states)

    def _narrowed(self, present: Counter[tuple[int, int | None]]) -> Iterator[tuple[int, frozenset[int | None]]]:
        """A piece is not in a place where all the pieces of its kind are known to be others."""
        certain = Counter((self.kinds[piece], *places) for piece, places in self.places.items() if len(places) == 1)
        for piece, places in self.places.items():
            if len(places) > 1:
                kind = self.kinds[piece]
                if full := {place for place in places if certain[kind, place] >= present[kind, place]}:
                    yield piece, places - full
