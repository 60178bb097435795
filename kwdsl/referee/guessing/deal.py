"""Pieces that change roles with one another."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

from pyrsistent import pmap, pset

from kwdsl_interpreter.ir.expressions import FAILURE
from kwdsl_interpreter.ir.program import PLACES, Attribute, Program
from kwdsl_interpreter.ir.types import Form, Type, Value
from kwdsl_interpreter.position import Entries, Frame, Position, TallyKey
from kwdsl_interpreter.secrecy import flows_of


@lru_cache(maxsize=8)
def changing(program: Program) -> dict[int, list[Attribute]]:
    """The attributes that each column holds. Places go by `place`."""
    found = defaultdict(list)
    for attribute in program.attributes.values():
        if attribute.column is not None and not (attribute.column == PLACES and attribute.name == "hex"):
            found[attribute.column].append(attribute)
    return found


def subject_type(program: Program, key: TallyKey) -> Type | None:
    """The type of what a tally is kept for."""
    deed, parameter, subject = key
    if subject is not None and not parameter:  # It is a `throughout`, which can watch only a piece.
        return Type(Form.PIECE)
    found = flows_of(program).type_of((deed.removeprefix(FAILURE),), parameter)
    return found and found.member


class Deal:
    """`roles` gives, for each piece, the one that takes its part. It must be a permutation."""

    def __init__(self, program: Program, roles: Mapping[int, int]) -> None:
        self.program, self.roles = program, roles

    def piece(self, piece: Value) -> Value:
        return self.roles.get(piece, piece)

    def value(self, value: Value, type_: Type | None) -> Value:
        if value is None or type_ is None:
            return value
        if type_.form is Form.MAP:
            return tuple(sorted((self.piece(piece), self.value(one, type_.member)) for piece, one in value))
        if type_.form is Form.PATH:
            kinds = (parameter.type for parameter in self.program.routes[value.route].parameters)
            return value._replace(args=tuple(map(self.value, value.args, kinds)))
        if type_.member.form is not Form.PIECE:
            return value
        return type(value)(map(self.piece, value)) if isinstance(value, frozenset | tuple) else self.piece(value)

    def values(self, values: Iterable[Value], type_: Type) -> list[Value]:
        if type_.member.form is not Form.PIECE:
            return list(values)
        return [None if value is None else self.value(value, type_) for value in values]  # Most of a map's are None.

    def position(self, position: Position) -> Position:
        """Each piece has the place, the states and the past of the one whose part it takes."""
        facts = tuple(self._column(column, values) for column, values in enumerate(position.facts))
        return position._replace(facts=facts).changed(None, self._frame)

    def _column(self, column: int, values: Value) -> Value:
        if not (attributes := changing(self.program).get(column)):
            return values
        owner, type_ = attributes[0].owner, attributes[0].type
        if not owner:
            return self.value(values, type_)
        if owner == "side":
            return pmap({side: self.value(value, type_) for side, value in values.items()})
        known = self.values(values, type_)
        dealt = list(known)
        for old, new in self.roles.items() if owner != "hex" else ():
            dealt[new] = known[old]
        return values if tuple(dealt) == values else tuple(dealt)

    def _frame(self, frame: Frame) -> Frame:
        type_of = flows_of(self.program).type_of
        return frame._replace(
            fields=Entries({key: self.value(one, type_of(frame.names, key)) for key, one in frame.fields.items()}),
            tallies=Entries(
                {(*key[:2], self.value(key[2], subject_type(self.program, key))): n for key, n in frame.tallies.items()}
            ),
            start=tuple((column, self._column(column, values)) for column, values in frame.start),
            revealed=pset(map(self.piece, frame.revealed)) if frame.revealed else frame.revealed,
        )
