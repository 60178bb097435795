"""What a supposed edit means where it names a stand-in, a hidden piece or a figure that no edit can set."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from kwdsl.compiler.diagnostics import Problem
from kwdsl.referee.errors import UsageError
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.program import PLACES, state_of
from kwdsl_interpreter.ir.types import Form, Value
from kwdsl_interpreter.machine import Change, Start
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.secrecy import pieces_in

from .figures import Figure, with_figures
from .veiling import exchanged, looks_alike, mended, standing_in, veil_of

HANDLE = re.compile(r"(?<![\w'/-])[\w-]+/\d+")
_SET = re.compile(r"set (.+?) to (.+)")


class Meaning(NamedTuple):
    turn: Turn
    """The turn with the guess taken in."""
    text: str
    """The statement that is still to be made, with an id for each handle. It is empty if there is none."""
    note: str = ""


def is_guess(turn: Turn, text: str) -> bool:
    """Whether a statement may need `meaning`. No action since `turn` can have changed that."""
    if turn.position.veil and HANDLE.search(text):
        return True
    try:
        change = turn.rules.edit(text)
    except Problem:
        return _figure_named(turn, text) is not None
    hidden = turn.position.veil.hidden if turn.position.veil else {}
    into = change.into if isinstance(change, i.Store) else None
    sets_game = isinstance(into, x.Read) and turn.rules.program.attributes[into.attribute].owner in ("", "side")
    return any(piece in hidden for piece in _named(turn, change)) or (sets_game and None in hidden)


def meaning(turn: Turn, text: str) -> Meaning:
    """Raises `UsageError`. Use it within `turn.rules.running`."""
    program, veil = turn.rules.program, turn.position.veil
    handles = {name.casefold(): piece for piece, name in turn.words(veil and veil.side).visibility.handles.items()}
    by_handle = {handles[one] for one in HANDLE.findall(text.casefold()) if one in handles}
    for one in HANDLE.findall(text) if veil else ():
        if one.casefold() not in handles and one.rpartition("/")[0].casefold() in program.board.index:
            raise UsageError(f"No hidden piece goes by {one} here.")
    text = HANDLE.sub(
        lambda one: f"'{program.pieces[handles[one[0].casefold()]].name}'" if one[0].casefold() in handles else one[0],
        text,
    )
    try:
        change = turn.rules.edit(text)
    except Problem:
        return _with_figure(turn, text, by_handle) or Meaning(turn, text)
    named = [piece for piece in _named(turn, change) if piece not in by_handle]
    with suppress(Fault):  # The edit itself will report it.
        if isinstance(change, i.Place):
            moved, place = _value(turn, change.pieces), _value(turn, change.place)
            found, note = _identified(turn, [piece for piece in named if piece in moved], place, change)
            return Meaning(found, text, note)
        _check_located(turn, named)
        if isinstance(change, i.Store) and isinstance(change.into, x.Read):
            return Meaning(Turn(turn.rules, _with_shown(turn, change.into)), text)
    return Meaning(turn, text)


def _value(turn: Turn, expr: x.Expr) -> Value:
    return turn.rules.engine.fast.value(expr, turn.position, {})


def _named(turn: Turn, change: Change) -> list[int]:
    if isinstance(change, Start):
        return []
    parts = [change.pieces] if isinstance(change, i.Place) else change.args if isinstance(change, i.Open) else ()
    return _constants(turn, [change.into] if isinstance(change, i.Store) else parts)


def _constants(turn: Turn, exprs: Iterable[x.Expr]) -> list[int]:
    parts = (part for expr in exprs for part in within(turn.rules.program, expr, enter=False))
    return sorted({piece for part in parts if isinstance(part, x.Const) for piece in pieces_in(part.value, part.type)})


def _check_located(turn: Turn, pieces: Iterable[int]) -> None:
    for piece in pieces:
        if turn.position.veil and "id" in turn.position.veil.hidden.get(piece, ()):
            name = turn.rules.program.pieces[piece].name
            raise UsageError(f"{name} is hidden. Suppose first where it is, by `place {name} in HEX`.")


def _shown(position: Position, subjects: Iterable[int | None], attribute: str = "") -> Position:
    """With one attribute of each subject unveiled, or else all."""
    if not (veil := position.veil):
        return position
    hidden = {piece: dict(names) for piece, names in veil.hidden.items()}
    for piece in subjects:
        hidden[piece] = {name: rule for name, rule in hidden.get(piece, {}).items() if attribute not in ("", name)}
    return position.with_veil(veil_of(veil.side, hidden))


def _with_shown(turn: Turn, read: x.Read) -> Position:
    attribute = turn.rules.program.attributes[read.attribute]
    if read.subject and attribute.owner == "side":
        position, sides = turn.position, _value(turn, read.subject)
        for side in sides if read.subject.type.is_collection else [sides]:
            position = _shown(position, [None], state_of(side, attribute.name))
        return position
    subjects = pieces_in(_value(turn, read.subject), read.subject.type) if read.subject else [None]
    return _shown(turn.position, subjects, attribute.name)


def _identified(turn: Turn, pieces: list[int], place: Value, change: i.Place) -> tuple[Turn, str]:
    """A hidden piece that is put where a stand-in could be it takes that one's part, so no stack grows or shrinks."""
    program, position, taken = turn.rules.program, turn.position, []
    for piece in pieces:
        if not (veil := position.veil) or piece not in veil.hidden:
            continue
        places, is_nameless = position.facts[PLACES], "id" in veil.hidden[piece]
        there = [] if change.place.type.form is Form.PIECE else [p for p in standing_in(position) if places[p] == place]
        unseen = sorted(p for p, names in veil.hidden.items() if p is not None and {"id", "place"} <= set(names))
        fitting = [one for one in there if looks_alike(program, veil, one, piece)]
        fitting += [one for one in unseen if program.pieces[one].type == program.pieces[piece].type]
        if is_nameless and fitting and piece not in there:
            position = exchanged(program, position, piece, fitting[0])
        elif is_nameless and not fitting:
            name, origin = program.pieces[piece].name, places[piece]
            where = "off the map" if origin is None else program.board.places[origin]
            taken.append(f"Where {name} was is unknown, so it was taken from among the hidden pieces in {where}.")
        position = _shown(position, [piece])
    return Turn(turn.rules, mended(turn.rules.engine, position)), " ".join(taken)


def _figure_named(turn: Turn, text: str) -> tuple[x.Read | x.Call, str] | None:
    """The printed value or the formula that a `set` names, with the text of its new value."""
    program = turn.rules.program
    if found := _SET.fullmatch(text):
        with suppress(UsageError):
            target = turn.rules.question(found[1])
            is_printed = isinstance(target, x.Read) and program.attributes[target.attribute].column is None
            if isinstance(target, x.Read | x.Call) and (is_printed or isinstance(target, x.Call)):
                return target, found[2]
    return None


def _with_figure(turn: Turn, text: str, by_handle: set[int]) -> Meaning | None:
    if not (named := _figure_named(turn, text)):
        return None
    target, given = named[0], turn.rules.question(named[1])
    _check_located(turn, (piece for piece in _constants(turn, [target]) if piece not in by_handle))
    if target.type.form not in (Form.NUMBER, Form.TRUTH, Form.KIND):
        raise UsageError("Only a number, a word or a yes or no can be supposed in place of what the rules give.")
    if given.type != target.type:
        raise UsageError(f"That needs a value of the type {target.type}, and `{named[1]}` is not one.")
    parts = target.args if isinstance(target, x.Call) else [target.subject] if target.subject else []
    subjects = tuple(_value(turn, part) for part in parts)
    if isinstance(target, x.Call):
        figure, position = Figure(target.formula, subjects, _value(turn, given)), turn.position
    elif None in subjects or any(part.type.is_collection for part in parts):
        raise UsageError("Suppose a printed value for one piece or hex at a time.")
    else:
        figure, position = Figure(target.attribute, subjects, _value(turn, given)), _with_shown(turn, target)
    return Meaning(Turn(with_figures(turn.rules, figure), position), "")
