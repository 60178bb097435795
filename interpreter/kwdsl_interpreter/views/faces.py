"""The pieces as they are printed: one view for each setting of the states that a type's `face` lines read."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.expressions import Const, Expr
from kwdsl_interpreter.ir.program import PLACES, Attribute, Look
from kwdsl_interpreter.ir.types import Form, Value
from kwdsl_interpreter.ir.wording import Aspect, Hole, Sort
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import LookView, PieceView, View

from .wording import Narrator

_HIGHEST = 12
"""A number is tried from 0 up to this."""
_SETTINGS_LIMIT = 300


def face_views(engine: Engine, bare: View, type_name: str) -> Iterator[View]:
    """Each has the pieces that have such a face, with no place. The first is of the states as they are declared.

    They come from the rules alone, and not from any game, so they hold no secret.
    """
    program, words, narrator = engine.program, engine.open_words, Narrator(engine, engine.open_words)
    lines = program.remarks_on(Sort.THING, type_name, Aspect.FACE)
    holes = (part.expr for line in lines for part in line.parts if isinstance(part, Hole))
    read = {column for expr in (*holes, *(line.condition for line in lines)) for column in _columns(engine, expr)}
    own = [a for a in program.attributes.values() if a.owner == type_name and a.column != PLACES]
    # A truth changes fastest, so that it turns a counter over, while a number leads on to another counter.
    states = sorted((a for a in own if a.column in read), key=lambda a: a.type.form is Form.TRUTH)
    varied = {state.column for state in states}
    looks = [
        look
        for look in program.looks
        if look.subject == type_name
        and not any(engine.fast.reads.of(expr).stack for expr in (look.condition, *look.traits.values()))
        and all(_columns(engine, expr) <= varied for expr in (look.condition, *look.traits.values()))
    ]
    pieces = [index for index, piece in enumerate(program.pieces) if piece.type == type_name]
    settings = product(*(_values(engine, state, pieces[0]) for state in states)) if pieces else ()
    for setting in islice(settings, _SETTINGS_LIMIT):
        position, shown, applied = Position(program.initial_facts), list[PieceView](), list[LookView]()
        for state, value in zip(states, setting, strict=True):
            assert state.column is not None
            position = position.with_column(state.column, (value,) * len(program.pieces))
        for piece in pieces:
            env, name = {type_name: piece}, program.pieces[piece].name
            told = narrator.last(Sort.THING, [type_name], Aspect.FACE, position, env)
            if lines and told is None:
                continue
            figures = ((_value(engine, part, position, env), part.type) for part in program.labels.get(type_name, ()))
            label = "-".join(words.shown(value, type_) for value, type_ in figures if value is not None)
            printed = {a.name: words.held(a.values[piece], a.type) for a in own if a.column is None}
            shown.append(
                PieceView(name=name, type=type_name, place=None, label=label, attributes=printed, hidden=False)
            )
            traits = [_traits(engine, look, position, env) for look in looks] + [{"badge": told.text} if told else {}]
            given = ({trait: text for trait, text in one.items() if text} for one in traits)
            applied += (
                LookView(subject=type_name, caption="", traits=one, members=(name,), fixed=True) for one in given
            )
        yield bare.model_copy(update={"pieces": tuple(shown), "looks": tuple(applied)})


def _columns(engine: Engine, expr: Expr) -> frozenset[int]:
    return engine.fast.reads.of(expr).columns


def _values(engine: Engine, state: Attribute, piece: int) -> list[Value]:
    """The one that it starts with comes first, and then a number's nearest."""
    start = state.values[piece]
    others: list[Value] = []
    if state.type.form is Form.TRUTH:
        others = [False, True]
    elif state.type.form is Form.NUMBER:
        others = sorted(range(_HIGHEST + 1), key=lambda number: abs(number - (start or 0)))
    elif state.type.form is Form.KIND:
        others = list(engine.program.kinds[state.type.name])
    return list(dict.fromkeys([start, *others]))


def _value(engine: Engine, expr: Expr, position: Position, env: dict[str, int]) -> Value:
    """Nothing, if it needs a game under way."""
    with suppress(Fault):
        return engine.fast.value(expr, position, env)
    return None


def _traits(engine: Engine, look: Look, position: Position, env: dict[str, int]) -> dict[str, str]:
    if not _value(engine, look.condition, position, env):
        return {}
    values = ((trait, expr, _value(engine, expr, position, env)) for trait, expr in look.traits.items())
    return {
        trait: value
        if isinstance(expr, Const) and expr.type.form is Form.TEXT
        else engine.open_words.shown(value, expr.type)
        for trait, expr, value in values
        if value is not None
    }
