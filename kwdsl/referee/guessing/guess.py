"""A position that agrees with all that a side can see, and owes nothing to what it cannot."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar
from zlib import crc32

from pyrsistent import plist, pmap, pset

from kwdsl_interpreter.ir.expressions import FAILURE
from kwdsl_interpreter.ir.program import PLACES, Program, state_of
from kwdsl_interpreter.ir.types import Form, Value
from kwdsl_interpreter.position import Entries, Frame, Position, TallyKey
from kwdsl_interpreter.secrecy import SideEvaluator, flows_of, pieces_in
from kwdsl_interpreter.visibility import Visibility

from .deal import Deal, changing, subject_type
from .sightings import NOTHING_SEEN, Sightings
from .stand_ins import stand_in

_T = TypeVar("_T")
_ENTRIES = 2000


class _Cache:
    """The parts of guesses that were made under one deal and the same secrets, which seldom change within a phase.

    A column that has not changed is guessed as the very same object, and so the evaluator's caches know it at once.
    """

    def __init__(self, secrets: object = None) -> None:
        self.secrets = secrets
        self.tallies: dict[tuple[TallyKey, bool], tuple[TallyKey | None, bool]] = {}
        self._parts: dict[tuple[Hashable, int], tuple[object, Value]] = {}

    def part(self, name: Hashable, source: object, make: Callable[[], _T]) -> _T:
        """`source` is known by its identity, and is kept so that no other object takes that over."""
        found = self._parts.get((name, id(source)))
        if found is None:
            if len(self._parts) >= _ENTRIES:
                self._parts = {}
            found = self._parts[name, id(source)] = source, make()
        made: _T = found[1]
        return made


@lru_cache(maxsize=8)
def _latest(program: Program, side: str | None) -> list[_Cache]:
    """Room for one cache. It is replaced and never cleared, so threads that race only repeat work."""
    return [_Cache()]


def _matched(known: Mapping[int, frozenset[int | None]], places: Sequence[int | None]) -> dict[int, int]:
    """For some indices of `places`, a piece that may be there: a largest matching, found by augmenting paths."""
    indices, placed = defaultdict(list), dict[int, int]()
    for at, place in enumerate(places):
        indices[place].append(at)

    def put(piece: int, tried: set[int]) -> bool:
        for at in sorted((at for place in known[piece] for at in indices[place]), key=lambda at: (at in placed, at)):
            if at not in tried:
                tried.add(at)
                if at not in placed or put(placed[at], tried):
                    placed[at] = piece
                    return True
        return False

    for piece in known:
        put(piece, set())
    return placed


class Guess:
    """Nameless pieces that look alike are dealt out afresh, in an order that depends only on their names.

    One that the side has `seen` is dealt to a place where it may be. A hidden state has the value that was last seen,
    or else that which it starts with, and so a piece whose place is hidden is nowhere. A secret field has a stand-in,
    and a secret deed was never done.
    """

    def __init__(
        self,
        program: Program,
        position: Position,
        visibility: Visibility,
        roles: dict[int, int] | None = None,
        seen: Sightings = NOTHING_SEEN,
    ) -> None:
        """`roles` is a deal to use in place of that one."""
        self.program, self._veil, self._seen = program, visibility, seen
        deal = Deal(program, self._deal(position) if roles is None else roles)
        self._piece, self._renamed, self._renamed_each = deal.piece, deal.value, deal.values
        room = _latest(program, visibility.side)
        secrets = visibility.hidden, visibility.hideable, dict(deal.roles), seen.states
        self._cache = room[0]
        if self._cache.secrets != secrets:
            self._cache = room[0] = _Cache(secrets)
        self.visibility = Visibility(program)
        self.visibility.hidden = {self._piece(piece): names for piece, names in visibility.hidden.items()}
        self.visibility.handles = {self._piece(piece): handle for piece, handle in visibility.handles.items()}
        self.visibility.unseen = [self._piece(piece) for piece in visibility.unseen]
        self._known = SideEvaluator(visibility.referee, visibility)
        self._facts = tuple(self._column(column, values) for column, values in enumerate(position.facts))
        frames = [self._frame(depth, frame) for depth, frame in enumerate(reversed(list(position.frames())))]
        self.position = Position(self._facts, plist(frames, reverse=True))

    def _deal(self, position: Position) -> dict[int, int]:
        program, visibility, places = self.program, self._veil, position.facts[PLACES]
        printed = [a for a in program.attributes.values() if a.column is None and a.owner != "hex"]
        alike = defaultdict(list)
        for piece in visibility.handles:
            type_name, hidden = program.pieces[piece].type, visibility.hidden[piece]
            looks = (a.values[piece] for a in printed if a.owner == type_name and a.name not in hidden)
            alike[type_name, frozenset(hidden), *looks].append(piece)

        def seat(piece: int) -> tuple[int, int]:
            is_seen = places[piece] is not None and not visibility.hides(piece, "place")
            return places[piece] if is_seen else -1, piece

        dealt: dict[int, int] = {}
        for pieces in alike.values():
            shuffled = sorted(pieces, key=lambda piece: crc32(program.pieces[piece].name.encode()))
            seats = sorted(pieces, key=seat)
            known = {piece: self._seen.places[piece] for piece in shuffled if piece in self._seen.places}
            placed = _matched(known, [places[piece] for piece in seats]) if known else {}
            taken = set(placed.values())
            others = (piece for piece in shuffled if piece not in taken)
            dealt.update((piece, placed[at] if at in placed else next(others)) for at, piece in enumerate(seats))
        return dealt

    def _column(self, column: int, values: Value) -> Value:
        return self._cache.part(column, values, lambda: self._guessed(column, values))

    def _guessed(self, column: int, values: Value) -> Value:
        attributes, visibility = changing(self.program).get(column), self._veil
        if not attributes:
            return values
        (first, *_), initial = attributes, self.program.initial_facts[column]
        if not first.owner:
            return initial if visibility.hides(None, first.name) else self._renamed(values, first.type)
        if first.owner == "side":
            shown = (side for side in values if visibility.state_hider(first, [side]) is None)
            return pmap({**initial, **{side: self._renamed(values[side], first.type) for side in shown}})
        guessed = self._renamed_each(values, first.type)
        if first.owner != "hex":
            known = list(guessed)
            for piece, hidden in visibility.hidden.items():
                if piece is not None:
                    is_secret = first.name in hidden or ("place" in hidden and "id" in hidden)
                    dealt = self._piece(piece)
                    guessed[dealt] = (
                        self._seen.states.get((column, dealt), initial[dealt]) if is_secret else known[piece]
                    )
        return values if tuple(guessed) == values else tuple(guessed)

    def _frame(self, depth: int, frame: Frame) -> Frame:
        flows, fields = flows_of(self.program), {}
        for key, value in frame.fields.items():
            type_ = flows.type_of(frame.names, key)
            is_secret = type_ and self._is_secret(depth, key, pieces_in(value, type_))
            fields[key] = stand_in(self.program, type_, value) if type_ and is_secret else self._renamed(value, type_)
        return frame._replace(
            fields=Entries(fields),
            tallies=self._tallies(depth, frame.tallies) if frame.tallies else frame.tallies,
            start=self._start(depth, frame),
            revealed=pset(map(self._piece, frame.revealed)) if frame.revealed else frame.revealed,
        )

    def _tallies(self, depth: int, tallies: Entries) -> Entries:
        """Of its frame, a tally's secrecy depends only on whether the occasion is the side's own."""
        is_own, known, guessed = self._known.memory.is_own(depth), self._cache.tallies, {}
        for key, count in tallies.items():
            if (key, is_own) not in known:
                known[key, is_own] = self._tally(depth, key)
            renamed, is_counted = known[key, is_own]
            if renamed:
                guessed[renamed] = count if is_counted else 1
        return Entries(guessed)

    def _tally(self, depth: int, key: TallyKey) -> tuple[TallyKey | None, bool]:
        """Its key in the guess, or None if it is secret; and whether the side knows how often the deed was done."""
        (deed, parameter, subject), type_ = key, subject_type(self.program, key)
        piece = subject if type_ and type_.form is Form.PIECE else None
        if deed.removeprefix(FAILURE) not in self.program.occasions:
            is_secret, is_counted = piece is not None and self._veil.hides(piece, "place"), True
        else:
            hider = self._known.memory.hider_of_tally
            is_secret = hider(depth, deed, parameter, piece, is_count=False) is not None
            is_counted = hider(depth, deed, parameter, piece, is_count=True) is None
        return None if is_secret else (deed, parameter, self._renamed(subject, type_)), is_counted

    def _is_secret(self, depth: int, key: str, pieces: list[int]) -> bool:
        is_unseen = any(self._veil.hides(piece, "place") for piece in pieces)
        return is_unseen or self._known.fields.hider(depth, key) is not None

    def _start(self, depth: int, frame: Frame) -> tuple[tuple[int, Value], ...]:
        """A fact that was hidden as the occasion opened is taken to have been what it is taken to be now."""
        hideable, start = self._cache.part("hideable", None, self._hideable_names), []
        for column, values in frame.start:
            if values is self._known.memory.position.facts[column]:
                start.append((column, self._facts[column]))
                continue
            guessed = self._column(column, values)
            attribute = next(iter(changing(self.program).get(column, ())), None)
            if attribute and attribute.owner == "side":
                then = self._veil.hidden_given(frame.start).get(None, ())
                sides = (side for side in values if state_of(side, attribute.name) in then)
                guessed = guessed.update({side: self._facts[column][side] for side in sides})
            elif attribute and attribute.name in hideable and attribute.owner != "hex":
                now = self._facts[column]
                hidden = self._hidden_at_start(depth, attribute.name) if guessed != now else ()
                if attribute.owner:
                    guessed = self._patched(guessed, {one: now[one] for one in hidden if one is not None})
                elif None in hidden:
                    guessed = now
            start.append((column, guessed))
        return tuple(start)

    def _hideable_names(self) -> set[str]:
        return {name for names in self._veil.hideable.values() for name in names}

    def _patched(self, values: tuple[Value, ...], changes: dict[int, Value]) -> tuple[Value, ...]:
        patch = tuple((piece, value) for piece, value in changes.items() if values[piece] != value)
        if not patch:
            return values
        return self._cache.part(patch, values, lambda: tuple(changes.get(at, one) for at, one in enumerate(values)))

    def _hidden_at_start(self, depth: int, attribute: str) -> set[int | None]:
        """The pieces, as they are dealt, of which an attribute may have been hidden. None stands for the game."""
        frames = self._known.memory.frames
        then = self._veil.hidden_given(frames[depth].start)
        revealed = () if self._veil.position.veil else {p for frame in frames[: depth + 1] for p in frame.revealed}
        return {self._piece(piece) for piece, names in then.items() if attribute in names and piece not in revealed}
