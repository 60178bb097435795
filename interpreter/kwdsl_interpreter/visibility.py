"""What a side may not know in a position."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache

from .errors import Fault, Secret
from .evaluator import Evaluator
from .ir.builtins import Builtin
from .ir.expressions import And, Expr, Local, Not, Op, conjuncts
from .ir.program import PLACES, Attribute, Hide, Program, state_of
from .ir.types import SIDE, TRUTH, Env, Form, Type, Value
from .position import NONE_REVEALED, Position

Hidden = dict[int | None, dict[str, int]]
"""Attributes of pieces, and of the game itself and its sides (under None), each with the rule that hides it."""
_VIEWER = "#viewer"
_Columns = tuple[tuple[int, Value], ...]


class Visibility:
    """What is `hidden` from a side. One that is made by `of` also knows its `position`, and can ask the `referee`."""

    position: Position
    referee: Evaluator

    def __init__(self, program: Program) -> None:
        self.program = program
        self.side: str | None = None
        self._whole: Visibility | None = None
        self._hiders_at: dict[tuple[int, int | None], int | None] = {}
        self.hidden: Hidden = {}
        self.handles: dict[int, str] = {}
        """What each piece whose id is hidden is called, such as 2014/2."""
        self.unseen: list[int] = []
        """The pieces whose place is hidden."""

    @classmethod
    def of(
        cls,
        evaluator: Evaluator,
        position: Position,
        side: str | None,
        among: Iterable[int] | None = None,
        *,
        trusted: frozenset[int] | None = None,
    ) -> Visibility:
        """What is hidden from `side`; nothing is from the referee, None. `among` narrows it to those pieces' places.

        If only the `trusted` columns of the facts are right, a condition that reads any other is taken to hold.
        """
        program = evaluator.program
        visibility = cls(program)
        visibility.side, visibility.position, visibility.referee = side, position, evaluator
        if side is None or not program.hides:
            return visibility
        places = position.facts[PLACES]
        wanted = None if among is None else {places[piece] for piece in among}
        shown = [frame.revealed for frame in position.frames() if frame.revealed is not NONE_REVEALED]
        revealed = set[int]().union(*shown)
        if veil := position.veil:
            visibility.hidden = {piece: dict(names) for piece, names in veil.hidden.items()}
        for hide in () if veil else program.hides:
            subjects: Iterable[int | None] = [None]
            if hide.piece_type:
                typed = program.pieces_of(hide.piece_type)
                subjects = [p for p in typed if (wanted is None or places[p] in wanted) and p not in revealed]
            if trusted is None:
                subjects = evaluator.passing(_spares(hide), position, {_VIEWER: side}, hide.piece_type, subjects)
            else:
                tests = _trusted_tests(evaluator, hide, side, trusted)
                subjects = [one for one in subjects if _may_pass(evaluator, tests, position, {hide.piece_type: one})]
            names = dict.fromkeys(hide.attributes, hide.guard.rule)
            for subject in subjects:
                visibility.hidden.setdefault(subject, {}).update(names)
        visibility.unseen = [
            piece for piece, names in visibility.hidden.items() if piece is not None and "place" in names
        ]
        if visibility.unseen and not veil and (trusted is None or not trusted <= _settings(program)):
            # Whether another rule hides something of an unseen piece could tell where it is, so each is taken to.
            for piece in visibility.unseen:
                own = visibility.hidden[piece]
                visibility.hidden[piece] = own | visibility.hideable.get(piece, {}) | {"place": own["place"]}
        visibility.name_by_place(places)
        return visibility

    def without_unseen(self, known: Position) -> Visibility:
        """For a position from `as_known`, which holds nothing to hide about the pieces that it leaves out."""
        visibility = Visibility(self.program)
        visibility.side, visibility.position, visibility.referee = self.side, self.position, self.referee
        visibility._whole = self
        gone = {piece for piece in self.unseen if known.facts[PLACES][piece] is None}
        visibility.hidden = {piece: names for piece, names in self.hidden.items() if piece not in gone}
        visibility.handles, visibility.unseen = self.handles, [piece for piece in self.unseen if piece not in gone]
        return visibility

    @property
    def whole(self) -> Visibility:
        """The visibility that `without_unseen` made this one from, or else this one."""
        return self._whole or self

    @cached_property
    def hideable(self) -> Hidden:
        """All that some position of this game might hide from the side."""
        if self.side is None or not self.program.hides:
            return {}
        veil = self.position.veil
        return _hideable(self.referee, veil.side if veil else self.side, self._settings_in_force())

    def hidden_given(self, columns: _Columns) -> Mapping[int | None, Mapping[str, int]]:
        """All that may be hidden, but for any `reveal`, in a position of which only these columns are known."""
        if self.side is None:
            return {}
        veil = self.position.veil
        return veil.hidden if veil else _hideable(self.referee, self.side, (*self._settings_in_force(), *columns))

    def _settings_in_force(self) -> _Columns:
        return tuple((column, self.position.facts[column]) for column in sorted(_settings(self.program)))

    def concealable(self, type_name: str) -> list[int]:
        """The pieces of a type whose very place might be hidden from the side."""
        return [piece for piece in self.program.pieces_of(type_name) if "place" in self.hideable.get(piece, ())]

    def name_by_place(
        self, places: tuple[int | None, ...], rank: Callable[[int], tuple[int, ...]] | None = None
    ) -> None:
        """Number the nameless pieces of each place after those that show."""
        nameless = [piece for piece, hidden in self.hidden.items() if piece is not None and "id" in hidden]
        nameless.sort(key=rank)
        counts: dict[str, int] = {}
        unseen = set(self.unseen)
        concealed = unseen.union(nameless)
        shown = Counter([place for piece, place in enumerate(places) if piece not in concealed] if nameless else ())
        for piece in nameless:
            place = places[piece]
            label = "unseen" if piece in unseen else "aside" if place is None else self.program.board.places[place]
            if label not in counts:
                counts[label] = 0 if label == "unseen" else shown[place]
            counts[label] += 1
            self.handles[piece] = f"{label}/{counts[label]}"

    def check(self, piece: int | None, attribute: str) -> None:
        if piece in self.hidden and attribute in self.hidden[piece]:
            # Which of several rules hides a nameless piece would tell where it is, so the same one is always cited.
            rules = self.hideable.get(piece, {}) if "id" in self.hidden[piece] else {}
            raise Secret(rules.get(attribute, self.hidden[piece][attribute]))

    def check_in_sight(self, pieces: Iterable[int], places: Collection[int | None]) -> None:
        """Raises `Secret` if any of the pieces would be unseen in any of the places."""
        for piece in pieces:
            for place in places if "place" in self.hideable.get(piece, ()) else ():
                if (piece, place) not in self._hiders_at:
                    now = self.position.facts[PLACES]
                    there = self.position.with_column(PLACES, (*now[:piece], place, *now[piece + 1 :]))
                    self._hiders_at[piece, place] = self._hider_of_place(piece, there)
                if (rule := self._hiders_at[piece, place]) is not None:
                    raise Secret(rule)

    def shows(self, piece: int, place: int | None = None) -> bool:
        """Whether a piece is seen where it is, and would be in `place` too."""
        with suppress(Secret):
            self.check(piece, "place")
            self.check_in_sight([piece], () if place is None else [place])
            return True
        return False

    def _hider_of_place(self, piece: int, position: Position) -> int | None:
        type_name = self.program.pieces[piece].type
        for hide in () if position.veil else self.program.hides:
            if hide.piece_type == type_name and "place" in hide.attributes:
                with suppress(Fault):  # A rule need not make sense of a place where the piece can never be.
                    env = {type_name: piece}
                    aimed = hide.side is None or self.referee.value(hide.side, position, env) == self.side
                    if aimed and self.referee.value(hide.guard, position, env):
                        return hide.guard.rule
        return None

    def lookalikes(self, piece: int) -> list[int]:
        """A piece, with the others that only the numbers of their handles tell from it."""
        if piece not in self.handles:
            return [piece]
        label = self.handles[piece].rpartition("/")[0]
        return [other for other, handle in self.handles.items() if handle.rpartition("/")[0] == label]

    def state_hider(self, attribute: Attribute, subjects: Collection[Value] = ()) -> int | None:
        """The rule that hides an attribute of any of these pieces or sides; or if none is given, of any at all."""
        if attribute.owner == "side":
            names = (state_of(side, attribute.name) for side in subjects or self.program.sides)
            return next((self.hidden[None][name] for name in names if self.hides(None, name)), None)
        if attribute.owner == "hex":
            return None
        return self.hider(
            (subjects or self.program.pieces_of(attribute.owner)) if attribute.owner else [None], attribute.name
        )

    def hider(self, subjects: Iterable[int | None], attribute: str) -> int | None:
        """The rule that hides an attribute of any of the subjects."""
        return next((self.hidden[one][attribute] for one in subjects if self.hides(one, attribute)), None)

    def hides(self, piece: int | None, attribute: str) -> bool:
        return attribute in self.hidden.get(piece, ())

    def name(self, piece: int) -> str:
        return self.handles.get(piece) or self.program.pieces[piece].name

    def ordered(self, members: Iterable[Value], type_: Type) -> list[Value]:
        """A list as it is, and a set in an order that gives nothing away."""
        if not isinstance(members, frozenset | set):
            return list(members)
        if type_.member.form is Form.PIECE and self.handles:
            return sorted(members, key=lambda piece: (self.handles.get(piece, ""), piece))
        return sorted(members)


@lru_cache(maxsize=8)
def _settings(program: Program) -> frozenset[int]:
    """The columns that hold the scenario and the options, which stay the same for a whole game."""
    columns = (program.attributes[name].column for name in ("scenario", *program.options) if name in program.attributes)
    return frozenset(column for column in columns if column is not None)


@lru_cache(maxsize=256)
def _spares(hide: Hide) -> Expr:
    """Whether a rule hides nothing of its subject from the viewer."""
    span, applies = hide.guard.span, list[Expr]([hide.guard])
    if hide.side:
        applies.insert(0, Op(TRUTH, span, Builtin.IS, (hide.side, Local(SIDE, span, _VIEWER))))
    return Not(TRUTH, span, And(TRUTH, span, tuple(applies)))


def _trusted_tests(evaluator: Evaluator, hide: Hide, side: str, trusted: frozenset[int]) -> list[tuple[Expr, Value]]:
    """The parts of a rule that read no more than the settings and the `trusted` columns, with the values they need."""
    tests: list[tuple[Expr, Value]] = [] if hide.side is None else [(hide.side, side)]
    tests += ((part, True) for part in conjuncts(hide.guard.condition))
    columns, reads = trusted | _settings(evaluator.program), evaluator.reads.of
    return [(expr, wanted) for expr, wanted in tests if not reads(expr).stack and reads(expr).columns <= columns]


def _may_pass(evaluator: Evaluator, tests: Iterable[tuple[Expr, Value]], position: Position, env: Env) -> bool:
    for expr, wanted in tests:
        try:
            if evaluator.value(expr, position, env) != wanted:
                return False
        except Fault:  # It may rely on an earlier part that was passed over.
            continue
    return True


@lru_cache(maxsize=32)
def _hideable(evaluator: Evaluator, side: str, known: _Columns) -> Hidden:
    position = Position(evaluator.program.initial_facts)
    for column, value in known:
        position = position.with_column(column, value)
    return Visibility.of(evaluator, position, side, trusted=frozenset(dict(known))).hidden


def as_known(evaluator: Evaluator, position: Position, side: str) -> Position:
    """The position without the pieces on the map whose place a side cannot see. Its actions are judged on this."""
    program, places = evaluator.program, position.facts[PLACES]
    as_hex = program.board.as_hex
    suspects = [piece for piece in program.concealable if as_hex[places[piece]] is not None]
    unseen = set(Visibility.of(evaluator.all_seeing, position, side, suspects).unseen) if suspects else ()
    if not unseen:
        return position
    return position.with_column(PLACES, tuple(None if piece in unseen else at for piece, at in enumerate(places)))
