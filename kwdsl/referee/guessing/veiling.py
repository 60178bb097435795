"""A turn in which stand-ins take the place of all that one side cannot see, and stay unknown to it.

Whatever is worked out from such a turn can tell the side nothing new, since the turn is made only of what it knows.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from contextlib import suppress
from copy import copy
from itertools import islice
from zlib import crc32

from kwdsl.referee.turn import Turn
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.frozen import FrozenDict
from kwdsl_interpreter.ir.program import PLACES, Attribute, Program
from kwdsl_interpreter.ir.types import Form, Value
from kwdsl_interpreter.position import Entries, Frame, Position, Veil
from kwdsl_interpreter.secrecy import SideEvaluator, flows_of, pieces_in
from kwdsl_interpreter.visibility import Hidden, Visibility

from .deal import Deal, changing
from .figures import with_printed
from .guess import Guess
from .stand_ins import engine_for

_EXCHANGES = 150
"""The most that are tried in order to mend the stacks of stand-ins."""


def veiled(turn: Turn, viewer: str | None) -> Turn:
    """The turn itself if nothing can be hidden from the viewer, or if it has a veil already.

    Use it within `turn.rules.running`.
    """
    visibility, program = turn.words(viewer).visibility, turn.rules.program
    if viewer is None or turn.position.veil or not visibility.hideable:
        return turn
    known = _Known(turn.position, visibility)
    guess = Guess(program, known.position, known.visibility, _roles(known.position, known.visibility))
    rules = with_printed(turn.rules, engine_for(turn.rules.engine, known.visibility).program)
    facts = (*guess.position.facts, veil_of(viewer, guess.visibility.hidden))
    return Turn(rules, mended(rules.engine, turn.position._replace(facts=facts, stack=guess.position.stack)))


def veil_of(side: str, hidden: Hidden) -> Veil:
    return Veil(side, FrozenDict({piece: FrozenDict(names) for piece, names in hidden.items() if names}))


class _Known:
    """Takes out of a position the traces of secrets that `Guess` leaves in, which could not sway a bot."""

    def __init__(self, position: Position, seen: Visibility) -> None:
        self.program, self._seen, self._reader = seen.program, seen, SideEvaluator(seen.referee, seen)
        self.visibility = copy(seen)
        # What else is hidden about an unseen piece, and by which rule, may depend on where it is.
        self.visibility.hidden = {
            piece: {
                name: seen.hideable[piece][name]
                for name in (seen.hideable[piece] if piece is not None and "place" in names else names)
            }
            for piece, names in seen.hidden.items()
        }
        self.position = position
        for column, (first, *_) in changing(self.program).items():
            if first.type.member.form is Form.PIECE and first.owner != "side":
                self.position = self.position.with_column(column, self._in_sight(first, position.facts[column]))
        self._depth = len(position.stack)
        self.position = self.position.changed(None, self._frame)

    def _in_sight(self, attribute: Attribute, column: Value) -> Value:
        def held(value: Value, place: int | None) -> Value:
            if value is None or attribute.type.form is Form.MAP:
                return value
            if attribute.type.is_collection:
                return type(value)(piece for piece in value if self._seen.shows(piece, place))
            return value if self._seen.shows(value, place) else None

        if not attribute.owner:
            return held(column, None)
        return tuple(held(value, at if attribute.owner == "hex" else None) for at, value in enumerate(column))

    def _frame(self, frame: Frame) -> Frame:
        """It is called for each frame in turn, innermost first."""
        self._depth -= 1
        tallies = {key: count for key, count in frame.tallies.items() if not self._is_secret_lapse(key[0], key[2])}
        start = tuple((column, self._at_start(column, values)) for column, values in frame.start)
        return frame._replace(tallies=Entries(tallies), start=start)

    def _is_secret_lapse(self, key: str, piece: Value) -> bool:
        for watch in (watch for watch in self.program.watches if watch.key == key):
            try:
                with suppress(Fault):
                    self._reader.value(watch, self._seen.position, {watch.subject.name: piece} if watch.subject else {})
            except Secret:
                return True
        return False

    def _at_start(self, column: int, values: Value) -> Value:
        """A piece that cannot be followed from then to now is taken to have been as it is."""
        first, now = changing(self.program)[column][0], self.position.facts[column]
        if first.type.member.form is Form.PIECE and first.owner in ("", "hex"):
            return now if self.program.concealable else values
        if first.owner in ("", "hex", "side"):
            return values
        lost = {*self._reader.memory.at_start(self._depth).handles, *self._seen.handles, *self._seen.unseen}
        return tuple(now[piece] if piece in lost else value for piece, value in enumerate(values))


def _roles(position: Position, visibility: Visibility) -> dict[int, int]:
    """Deals the pieces that the side cannot tell apart. Each stack gets those most like the pieces that show in it."""
    program, places, hidden = visibility.program, position.facts[PLACES], visibility.hidden
    printed = [a for a in program.attributes.values() if a.column is None and a.owner not in ("", "hex", "side")]
    nameless = [piece for piece, names in hidden.items() if piece is not None and "id" in names]
    left = sorted(nameless, key=lambda piece: (crc32(program.pieces[piece].name.encode()), piece))

    def face(piece: int, covered: Collection[str] = ()) -> tuple[Hashable, ...]:
        owner = program.pieces[piece].type
        return owner, *(a.values[piece] for a in printed if a.owner == owner and a.name not in covered)

    alike = defaultdict(list)
    for piece in nameless:
        if "place" not in hidden[piece]:
            place = -1 if places[piece] is None else places[piece]
            alike[len(hidden[piece]), place, tuple(sorted(hidden[piece])), face(piece, hidden[piece])].append(piece)
    faces, roles = {piece: face(piece) for piece in left}, dict[int, int]()
    for (_, place, covered, shown), pieces in sorted(alike.items(), key=lambda pair: (pair[0][:3], str(pair[0][3]))):
        beside = [face(piece) for piece, at in enumerate(places) if at == place and piece not in hidden]
        ranks = {
            piece: (
                faces[piece][0] != shown[0],
                face(piece, covered) != shown,
                -sum(a == b for other in beside for a, b in zip(faces[piece], other, strict=False)),
            )
            for piece in left
        }
        chosen = sorted(sorted(left, key=ranks.__getitem__)[: len(pieces)])
        left = [piece for piece in left if piece not in chosen]
        roles.update(zip(sorted(pieces, key=lambda one: _marks(program, position, one)), chosen, strict=True))
    unseen = [piece for piece in nameless if piece not in roles]
    return roles | dict(zip(sorted(unseen), sorted(left), strict=True))


def _marks(program: Program, position: Position, piece: int) -> list[str]:
    """What a piece has been seen to do. Pieces in a stack are dealt in this order, since their own is secret."""
    marks: list[str] = []
    for depth, frame in enumerate(position.frames()):
        marks += (f"{depth} {key[:2]} {count}" for key, count in frame.tallies.items() if key[2] == piece)
        for key, value in frame.fields.items():
            if piece in pieces_in(value, flows_of(program).type_of(frame.names, key)):
                marks.append(f"{depth} {key}")
    return sorted(marks)


def standing_in(position: Position) -> list[int]:
    """The stand-ins that go by a handle, in places that can be seen."""
    hidden = position.veil.hidden if position.veil else {}
    return sorted(p for p, names in hidden.items() if p is not None and "id" in names and "place" not in names)


def looks_alike(program: Program, veil: Veil, stand_in: int, other: int) -> bool:
    """Whether the `other` piece could be the one that a stand-in is there for."""
    owner = program.pieces[stand_in].type
    printed = (a for a in program.attributes.values() if a.column is None and a.owner == owner)
    return program.pieces[other].type == owner and all(
        a.values[stand_in] == a.values[other] for a in printed if a.name not in veil.hidden[stand_in]
    )


def exchanged(program: Program, position: Position, one: int, other: int) -> Position:
    assert position.veil
    deal = Deal(program, {one: other, other: one})
    hidden: Hidden = {deal.piece(piece): names for piece, names in position.veil.hidden.items()}
    return deal.position(position).with_veil(veil_of(position.veil.side, hidden))


def mended(engine: Engine, position: Position) -> Position:
    """Exchanges stand-ins until no stack of them breaks an invariant, such as a stacking limit, if that can be done."""
    program, veil, pieces = engine.program, position.veil, standing_in(position)

    def broken(only: Collection[int | None]) -> int:
        """How many invariants fail when only the stand-ins in those places are counted."""
        places = [None if p in pieces and at not in only else at for p, at in enumerate(position.facts[PLACES])]
        with suppress(Fault):
            return len(engine.machine.broken_invariants(position.with_column(PLACES, tuple(places))))
        return len(program.invariants)

    def pairs(place: int | None) -> Iterator[tuple[int, int]]:
        assert veil
        places = position.facts[PLACES]
        others = [p for p, names in veil.hidden.items() if p is not None and "id" in names and places[p] != place]
        for other in sorted(others):
            yield from ((p, other) for p in pieces if places[p] == place and looks_alike(program, veil, p, other))

    stacks = list(dict.fromkeys(position.facts[PLACES][piece] for piece in pieces))
    if not pieces or broken(stacks) <= (anyway := broken(())):
        return position
    for place in (place for place in stacks if broken([place]) > anyway):
        kept = position, veil, pieces
        for one, other in list(islice(pairs(place), _EXCHANGES)):
            position = exchanged(program, kept[0], one, other)
            veil, pieces = position.veil, standing_in(position)
            if broken([place, position.facts[PLACES][one]]) <= anyway:
                break
        else:
            position, veil, pieces = kept
    return position
