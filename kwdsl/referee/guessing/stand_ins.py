"""What a hidden value is taken to be. A stand-in owes nothing to the value that it replaces."""

from dataclasses import replace
from functools import lru_cache
from statistics import median_low

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Form, Type, Value, empty_value
from kwdsl_interpreter.visibility import Visibility


def stand_in(program: Program, type_: Type, value: Value) -> Value:
    """A plain value of a type. `value` gives only the shape of a path or a table's cell."""
    if type_.form is Form.NUMBER:
        return 1
    if type_.form is Form.KIND:
        return program.kinds[type_.name][0]
    if type_.form is Form.PIECE:
        return next(iter(program.pieces_of(type_.name)), None)
    if type_.form is Form.BOX:
        return len(program.board.labels)
    if type_.is_place or type_.form is Form.COLUMN:
        return 0
    if type_.form is Form.CELL:
        return program.tables[type_.name].cells[0][0]
    if type_.form is Form.PATH:
        return value._replace(places=(0,), cost=0, drops=(), spelled=False)
    return {Form.TEXT: "", Form.MAP: ()}.get(type_.form, empty_value(type_))


def engine_for(engine: Engine, visibility: Visibility) -> Engine:
    """The rules with stand-ins for the hidden printed values of named pieces, and for hidden constants.

    Those values are in the program and not in the position. A nameless piece needs none, since `Guess` deals it afresh.
    """
    program = engine.program
    printed = {(a.owner, a.name): key for key, a in program.attributes.items() if a.column is None}
    secrets = frozenset(
        (printed[owner, name], piece)
        for piece, names in visibility.hidden.items()
        if "id" not in names
        for owner in ["" if piece is None else program.pieces[piece].type]
        for name in names
        if (owner, name) in printed
    )
    return _with_stand_ins(engine, secrets) if secrets else engine


@lru_cache(maxsize=16)
def _with_stand_ins(engine: Engine, secrets: frozenset[tuple[str, int | None]]) -> Engine:
    """A hidden number is taken to be the median of those that are not among the secrets."""
    program, attributes = engine.program, dict(engine.program.attributes)
    for key in {key for key, _ in secrets}:
        attribute = attributes[key]
        guess = stand_in(program, attribute.type, None)
        if not attribute.owner:
            attributes[key] = replace(attribute, values=guess)
            continue
        others = (
            attribute.values[piece] for piece in program.pieces_of(attribute.owner) if (key, piece) not in secrets
        )
        if attribute.type.form is Form.NUMBER and (known := [value for value in others if value is not None]):
            guess = median_low(known)
        values = tuple(guess if (key, piece) in secrets else value for piece, value in enumerate(attribute.values))
        attributes[key] = replace(attribute, values=values)
    return Engine(replace(program, attributes=attributes), engine.rules)
