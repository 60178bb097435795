"""What an action led to, in words, as one side may know it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import assert_never

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.expressions import Field, Read
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import PLACE, SIDE, Form, Type, Value, set_of
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.memo import changed
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import Effect
from kwdsl_interpreter.secrecy import Past, SideEvaluator, pieces_in
from kwdsl_interpreter.visibility import Visibility

_FIGURES = (Form.NUMBER, Form.COLUMN, Form.CELL, Form.KIND)
_PIECES = set_of(Type(Form.PIECE))


def words_across(
    engine: Engine, before: Position, after: Position, side: str | None, named: Sequence[int] = ()
) -> Words:
    """A side's names for the pieces in a change. One whose name shows before or after the change goes by its name.

    The others go by handles, such as 2014/2. A handle's usual number could tell which piece it is, so the pieces that
    the action `named`, and then those that change, take the lowest numbers. A piece that starts off the map or unseen
    takes the handle of the place that it comes to. What is hidden is what is hidden after the change.
    """
    visibility, later = Visibility.of(engine.fast, before, side), Visibility.of(engine.fast, after, side)
    is_hex, places = engine.program.board.is_hex, before.facts[PLACES]
    if visibility.handles:
        owned = (a.column for a in engine.program.attributes.values() if a.owner not in ("", "hex", "side"))
        columns = [column for column in owned if column is not None and before.facts[column] != after.facts[column]]

        def differing(column: int) -> set[int]:
            old, new = before.facts[column], after.facts[column]
            return {piece for piece in changed(old, new) if old[piece] != new[piece]}

        moved, altered = differing(PLACES), set[int]().union(*map(differing, columns))

        def rank(piece: int) -> tuple[bool, bool, bool, int]:
            return piece not in named, piece not in moved, piece not in altered, piece

        visibility.name_by_place(places, rank)
        later.name_by_place(after.facts[PLACES], rank)
    is_placed = {piece: is_hex(places[piece]) and piece not in visibility.unseen for piece in visibility.handles}
    later.handles = {
        piece: (visibility if is_placed[piece] else later).handles[piece]
        for piece in is_placed
        if piece in later.handles
    }
    return Words(engine.program, later)


def effects(
    engine: Engine, happenings: Iterable[Happening], side: str | None, past_at: Callable[[int], Past] | None = None
) -> Iterator[Effect]:
    """One for each happening that is worth telling and that a side may know. `past_at` is the past after so many."""
    for count, happening in enumerate(happenings, 1):
        try:
            effect = effect_of(engine, happening, side, past_at(count) if past_at else None)
        except Secret:
            continue
        if effect:
            yield effect


def effect_of(engine: Engine, happening: Happening, side: str | None, past: Past | None) -> Effect | None:
    """Raises `Secret`."""
    step, before, after = happening
    minor, question = False, ""
    match step:
        case i.Store():
            if step.quiet:
                return None
            if isinstance(step.into, Field) and side and engine.program.hides:
                SideEvaluator(engine.fast, Visibility.of(engine.fast, after, side), past).value(step.into, after, {})
            text, minor = _stored(engine, words_across(engine, before, after, side), step, before, after)
            if isinstance(step.into, Field):
                question = text.partition(":")[0].replace(" ", "_")
        case i.Place():
            text = _placed(engine, words_across(engine, before, after, side), step, before)
        case i.Halt():
            words = words_across(engine, before, after, side)
            seen = frozenset(piece for piece in step.pieces if not words.visibility.hides(piece, "place"))
            if not seen:
                return None
            text = f"{words.shown(seen, _PIECES)} can go no further than {words.shown(step.place, PLACE)}"
        case i.Cancel():
            frame = next(frame for frame in before.frames() if set(frame.names) & set(step.occasions))
            text = f"the {engine.program.blocks[frame.block].title} is cancelled"
        case i.Win():
            text = engine.open_words.result(after.ending.winners if after.ending else ())
        case i.Chance() | i.Walk() | i.Reveal():  # The action's own text, or the view, shows these.
            return None
        case None | i.Jump() | i.Instead() | i.Next() | i.Open() | i.Commit() | i.End() | i.Abandon():
            return None
        case i.Decide() | i.ResetSnapshots() | i.Note():
            return None
        case _:
            assert_never(step)
    label = engine.rules[step.rule].label if step.rule >= 0 else ""
    return Effect(text=text, rule=label, minor=minor, question=question) if text else None


def _placed(engine: Engine, words: Words, step: i.Place, before: Position) -> str:
    place = engine.fast.value(step.place, before, {})
    pieces = engine.fast.value(step.pieces, before, {})
    if step.place.type.form is Form.PIECE:
        seen = frozenset(piece for piece in pieces if not words.visibility.hides(piece, "place"))
        joins = "joins" if len(seen) == 1 else "join"
        return f"{words.shown(seen, _PIECES)} {joins} {words.shown(place, step.place.type)}" if seen else ""
    moved = frozenset(p for p in pieces if before.facts[PLACES][p] != place and not words.visibility.hides(p, "place"))
    where = "aside" if place is None else f"to {words.shown(place, PLACE)}"
    return f"{words.shown(moved, _PIECES)} {'goes' if len(moved) == 1 else 'go'} {where}" if moved else ""


def _check_seen(words: Words, type_: Type, *values: Value) -> None:
    """Raises `Secret` if a state's value holds a piece that is unseen."""
    for piece in (piece for value in values for piece in pieces_in(value, type_)):
        words.visibility.check(piece, "place")


def sides_told(engine: Engine, now: Visibility, into: Read, before: Position) -> dict[str, bool]:
    """The sides whose state is seen to take a value in a write, each with whether its old value was seen too."""
    attribute, then = engine.program.attributes[into.attribute], Visibility.of(engine.fast, before, now.side, ())
    old, new = before.values_of(attribute), now.position.values_of(attribute)
    shown = (side for side in engine.program.sides if now.state_hider(attribute, [side]) is None)
    knows_old = {side: then.state_hider(attribute, [side]) is None for side in shown}
    return {side: knows for side, knows in knows_old.items() if old[side] != new[side] or not knows}


def _stored(engine: Engine, words: Words, step: i.Store, before: Position, after: Position) -> tuple[str, bool]:
    """The text for a stored value, which is empty if there is nothing to tell, and whether it is minor."""
    into = step.into
    if isinstance(into, Field):
        shown = words.shown(engine.fast.value(into, after, {}), into.type)
        return f"{spaced(into.key)}: {shown}", into.type.form not in _FIGURES or into.type == SIDE
    attribute = engine.program.attributes[into.attribute]
    assert attribute.column is not None
    old, new = before.facts[attribute.column], after.facts[attribute.column]
    name = spaced(attribute.name)
    if into.subject is None:
        words.visibility.check(None, attribute.name)
        _check_seen(words, into.type, old, new)
        if Visibility.of(engine.fast, before, words.visibility.side, ()).hides(None, attribute.name):
            return f"{name}: {words.shown(new, into.type)}", False
        if old == new:
            return "", False
        return f"{name}: {words.shown(old, into.type)} → {words.shown(new, into.type)}", False
    if attribute.owner == "side":
        steps = []
        for side, knows_old in sides_told(engine, words.visibility, into, before).items():
            _check_seen(words, into.type, old[side] if knows_old else None, new[side])
            was = f"{words.shown(old[side], into.type)} → " if knows_old else ""
            steps.append(f"{words.shown(side, SIDE)} {name}: {was}{words.shown(new[side], into.type)}")
        return "; ".join(steps), False
    changed = frozenset(index for index, value in enumerate(new) if value != old[index])
    if attribute.owner != "hex":
        changed = frozenset(piece for piece in changed if not words.visibility.hides(piece, attribute.name))
    if not changed:
        return "", True
    _check_seen(words, into.type, new[min(changed)])
    subjects = words.shown(changed, set_of(into.subject.type.member))
    return f"{name} of {subjects}: {words.shown(new[min(changed)], into.type)}", attribute.owner == "hex"
