"""What a side may not know in a position."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from .errors import Secret
from .evaluator import Evaluator
from .ir.program import PLACES, Program
from .ir.types import Form, Type, Value
from .position import NONE_REVEALED, Position


class Visibility:
    """The hidden attributes of pieces, and of the game itself (under None), each with the rule that hides it."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.hidden: dict[int | None, dict[str, int]] = {}
        self.handles: dict[int, str] = {}
        """What each piece whose id is hidden is called, such as 2014/2."""
        self.unseen: list[int] = []
        """The pieces whose place is hidden."""

    @classmethod
    def of(
        cls, evaluator: Evaluator, position: Position, side: str | None, among: Iterable[int] | None = None
    ) -> Visibility:
        """What is hidden from `side`; nothing is from the referee, None. `among` narrows it to those pieces' places."""
        program = evaluator.program
        visibility = cls(program)
        if side is None or not program.hides:
            return visibility
        places = position.facts[PLACES]
        wanted = None if among is None else {places[piece] for piece in among}
        shown = [frame.revealed for frame in position.frames() if frame.revealed is not NONE_REVEALED]
        revealed = set[int]().union(*shown)
        for hide in program.hides:
            subjects: Sequence[int | None] = [None]
            if hide.piece_type:
                typed = program.pieces_of(hide.piece_type)
                subjects = [p for p in typed if (wanted is None or places[p] in wanted) and p not in revealed]
            for subject in subjects:
                env = {hide.piece_type: subject}
                aimed = hide.side is None or evaluator.value(hide.side, position, env) == side
                if aimed and evaluator.value(hide.guard, position, env):
                    visibility.hidden.setdefault(subject, {}).update(dict.fromkeys(hide.attributes, hide.guard.rule))
        visibility.unseen = [
            piece for piece, names in visibility.hidden.items() if piece is not None and "place" in names
        ]
        visibility.name_by_place(places)
        return visibility

    def without_unseen(self, known: Position) -> Visibility:
        """For a position from `as_known`, which holds nothing to hide about the pieces that it leaves out."""
        visibility = Visibility(self.program)
        gone = {piece for piece in self.unseen if known.facts[PLACES][piece] is None}
        visibility.hidden = {piece: names for piece, names in self.hidden.items() if piece not in gone}
        visibility.handles, visibility.unseen = self.handles, [piece for piece in self.unseen if piece not in gone]
        return visibility

    def name_by_place(
        self, places: tuple[int | None, ...], rank: Callable[[int], tuple[int, ...]] | None = None
    ) -> None:
        """Number the nameless pieces of each place after those that show."""
        nameless = [piece for piece, hidden in self.hidden.items() if piece is not None and "id" in hidden]
        nameless.sort(key=rank)
        counts: dict[str, int] = {}
        concealed = Counter([places[piece] for piece in {*nameless, *self.unseen}])
        for piece in nameless:
            place = places[piece]
            label = "unseen" if piece in self.unseen else "aside" if place is None else self.program.board.places[place]
            if label not in counts:
                counts[label] = 0 if label == "unseen" else places.count(place) - concealed[place]
            counts[label] += 1
            self.handles[piece] = f"{label}/{counts[label]}"

    def check(self, piece: int | None, attribute: str) -> None:
        if piece in self.hidden and attribute in self.hidden[piece]:
            raise Secret(self.hidden[piece][attribute])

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


def as_known(evaluator: Evaluator, position: Position, side: str) -> Position:
    """The position without the pieces on the map whose place a side cannot see. Its actions are judged on this."""
    program, places = evaluator.program, position.facts[PLACES]
    suspects = [piece for piece in program.concealable if program.board.is_hex(places[piece])]
    unseen = set(Visibility.of(evaluator.all_seeing, position, side, suspects).unseen) if suspects else ()
    if not unseen:
        return position
    return position.with_column(PLACES, tuple(None if piece in unseen else at for piece, at in enumerate(places)))
