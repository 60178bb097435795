"""A position that agrees with all that a side can see, and owes nothing to what it cannot."""

from collections import defaultdict
from functools import lru_cache
from zlib import crc32

from pyrsistent import plist, pmap, pset

from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.expressions import FAILURE, Field
from kwdsl_interpreter.ir.program import PLACES, Attribute, Program
from kwdsl_interpreter.ir.types import Form, Type, Value
from kwdsl_interpreter.position import Entries, Frame, Position
from kwdsl_interpreter.visibility import Visibility


@lru_cache(maxsize=8)
def _field_types(program: Program) -> dict[tuple[str, str], Type]:
    """By occasion and key, with the variables that are private to handlers."""
    types = {(name, key): type_ for name, one in program.occasions.items() for key, type_ in one.fields.items()}
    for step in (step for block in program.blocks for step in block.code):
        into = (
            step.into if isinstance(step, i.Store | i.Chance) else step.variable if isinstance(step, i.Next) else None
        )
        if isinstance(into, Field):
            types[into.owner, into.key] = into.type
    return types


@lru_cache(maxsize=8)
def _changing(program: Program) -> dict[int, list[Attribute]]:
    """The attributes that each column holds. Places go by `place`."""
    found = defaultdict(list)
    for attribute in program.attributes.values():
        if attribute.column is not None and not (attribute.column == PLACES and attribute.name == "hex"):
            found[attribute.column].append(attribute)
    return found


class Guess:
    """Nameless pieces that look alike are dealt out afresh, in an order that depends only on their names.

    A hidden state has the value that it starts with, and so a piece whose place is hidden is nowhere.
    """

    def __init__(self, program: Program, position: Position, visibility: Visibility) -> None:
        self.program, self._veil = program, visibility
        self._dealt = self._deal(position)
        self.visibility = Visibility(program)
        self.visibility.hidden = {self._piece(piece): names for piece, names in visibility.hidden.items()}
        self.visibility.handles = {self._piece(piece): handle for piece, handle in visibility.handles.items()}
        self.visibility.unseen = [self._piece(piece) for piece in visibility.unseen]
        facts = tuple(self._column(column, values) for column, values in enumerate(position.facts))
        self.position = Position(facts, plist([self._frame(frame) for frame in position.frames()]))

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
            dealt.update(zip(sorted(pieces, key=seat), shuffled, strict=True))
        return dealt

    def _piece(self, piece: Value) -> Value:
        return self._dealt.get(piece, piece)

    def _renamed(self, value: Value, type_: Type | None) -> Value:
        if value is None or type_ is None:
            return value
        if type_.form is Form.MAP:
            return tuple(sorted((self._piece(piece), self._renamed(one, type_.member)) for piece, one in value))
        if type_.form is Form.PATH:
            kinds = (parameter.type for parameter in self.program.routes[value.route].parameters)
            return value._replace(args=tuple(map(self._renamed, value.args, kinds)))
        if type_.member.form is not Form.PIECE:
            return value
        return type(value)(map(self._piece, value)) if isinstance(value, frozenset | tuple) else self._piece(value)

    def _column(self, column: int, values: Value) -> Value:
        attributes, visibility = _changing(self.program).get(column), self._veil
        if not attributes:
            return values
        (first, *_), initial = attributes, self.program.initial_facts[column]
        if not first.owner:
            return initial if visibility.hides(None, first.name) else self._renamed(values, first.type)
        if first.owner == "side":
            return pmap({side: self._renamed(value, first.type) for side, value in values.items()})
        names_pieces = first.type.member.form is Form.PIECE
        guessed = [self._renamed(value, first.type) for value in values] if names_pieces else list(values)
        if first.owner != "hex":
            known = list(guessed)
            for piece, hidden in visibility.hidden.items():
                if piece is not None:
                    is_secret = first.name in hidden or ("place" in hidden and "id" in hidden)
                    guessed[self._piece(piece)] = initial[self._piece(piece)] if is_secret else known[piece]
        return values if tuple(guessed) == values else tuple(guessed)

    def _frame(self, frame: Frame) -> Frame:
        types = _field_types(self.program)

        def type_of(key: str) -> Type | None:
            return next((types[name, key] for name in frame.names if (name, key) in types), None)

        tallies = {}
        for (deed, parameter, subject), count in frame.tallies.items():
            occasion = deed.removeprefix(FAILURE)
            is_watch = subject is not None and not parameter
            type_ = Type(Form.PIECE) if is_watch else types.get((occasion, parameter))
            tallies[deed, parameter, self._renamed(subject, type_ and type_.member)] = count
        return frame._replace(
            fields=Entries({key: self._renamed(value, type_of(key)) for key, value in frame.fields.items()}),
            tallies=Entries(tallies),
            start=tuple((column, self._column(column, values)) for column, values in frame.start),
            revealed=pset(map(self._piece, frame.revealed)),
        )
