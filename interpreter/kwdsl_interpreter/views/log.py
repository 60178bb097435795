"""What an action led to, in words, as one side may know it."""

from collections.abc import Iterable, Iterator, Sequence

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.expressions import Field, Read
from kwdsl_interpreter.ir.instructions import Cancel, Chance, Halt, Place, Store, Win
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import PLACE, SIDE, Form, Type, Value, set_of
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.results import Effect
from kwdsl_interpreter.visibility import Visibility

_FIGURES = (Form.NUMBER, Form.COLUMN, Form.CELL, Form.KIND)
_PIECES = set_of(Type(Form.PIECE))


def words_across(
    engine: Engine, before: Position, after: Position, side: str | None, named: Sequence[int] = ()
) -> Words:
    """Names for a change: a piece that showed before it or shows after it goes by its name.

    A nameless piece's true rank in its place could tell what it is. So those that are `named`, or that change, take the
    first handles; and one that leaves a pool goes by where it comes to.
    """
    visibility, later = Visibility.of(engine.fast, before, side), Visibility.of(engine.fast, after, side)
    is_hex, places = engine.program.board.is_hex, before.facts[PLACES]
    if visibility.handles:
        owned = (a.column for a in engine.program.attributes.values() if a.owner not in ("", "hex", "side"))
        columns = [column for column in owned if column is not None and before.facts[column] != after.facts[column]]

        def rank(piece: int) -> tuple[bool, bool, bool, int]:
            is_same = all(before.facts[column][piece] == after.facts[column][piece] for column in columns)
            return piece not in named, places[piece] == after.facts[PLACES][piece], is_same, piece

        visibility.name_by_place(places, rank)
        later.name_by_place(after.facts[PLACES], rank)
    kept = (piece for piece in visibility.handles if piece in later.handles)
    visibility.handles = {piece: (visibility if is_hex(places[piece]) else later).handles[piece] for piece in kept}
    visibility.hidden = {piece: hidden for piece, hidden in visibility.hidden.items() if piece in later.hidden}
    visibility.unseen = [piece for piece in visibility.unseen if piece in visibility.hidden]
    return Words(engine.program, visibility)


def effects(engine: Engine, happenings: Iterable[Happening], side: str | None) -> Iterator[Effect]:
    for step, before, after in happenings:
        if not isinstance(step, Store | Place | Halt | Cancel | Win) or (isinstance(step, Store) and step.quiet):
            continue
        words, rule = words_across(engine, before, after, side), engine.rules[step.rule].label
        try:
            if isinstance(step, Store):
                text, minor = _stored(engine, words, step, before, after)
            elif isinstance(step, Place):
                text, minor = _placed(engine, words, step, before), False
            elif isinstance(step, Halt):
                seen = frozenset(piece for piece in step.pieces if not words.visibility.hides(piece, "place"))
                text = f"{words.shown(seen, _PIECES)} can go no further than {words.shown(step.place, PLACE)}"
                text, minor = text * bool(seen), False
            elif isinstance(step, Cancel):
                frame = next(frame for frame in before.frames() if set(frame.names) & set(step.occasions))
                text, minor = f"the {engine.program.blocks[frame.block].title} is cancelled", False
            else:
                winner = after.ending and after.ending.winner
                text, minor = f"{words.shown(winner, SIDE)} wins" if winner else "the game is drawn", False
        except Secret:
            continue
        if text:
            is_field = isinstance(step, Store) and isinstance(step.into, Field)
            question = text.partition(":")[0].replace(" ", "_") * is_field
            yield Effect(text=text, rule=rule, minor=minor, question=question)


def is_secret(engine: Engine, happenings: Sequence[Happening], depth: int, side: str | None) -> bool:
    """Whether an action's own statements, or a die, set something that a side may not see and its text would tell."""
    first = happenings[0].instruction if happenings else None
    rolled = first.into.key if isinstance(first, Chance) else None
    for step, before, after in happenings:
        if len(after.stack) <= depth - bool(rolled):
            break
        if isinstance(step, Store) and isinstance(step.into, Read):
            parts = within(engine.program, step.value)
            if not (
                any(isinstance(p, Field) and p.key == rolled for p in parts)
                if rolled
                else len(before.stack) == depth + 1
            ):
                continue
            subject, visibility = step.into.subject, words_across(engine, before, after, side).visibility
            found: Value = subject and engine.fast.value(subject, before, {})
            members = found if subject and subject.type.is_collection else (found,)
            is_hideable = subject is None or subject.type.member.form is Form.PIECE
            if is_hideable and any(
                visibility.hides(one, engine.program.attributes[step.into.attribute].name) for one in members
            ):
                return True
    return False


def _placed(engine: Engine, words: Words, step: Place, before: Position) -> str:
    place = engine.fast.value(step.place, before, {})
    pieces = engine.fast.value(step.pieces, before, {})
    if step.place.type.form is Form.PIECE:
        seen = frozenset(piece for piece in pieces if not words.visibility.hides(piece, "place"))
        joins = "joins" if len(seen) == 1 else "join"
        return f"{words.shown(seen, _PIECES)} {joins} {words.shown(place, step.place.type)}" if seen else ""
    moved = frozenset(p for p in pieces if before.facts[PLACES][p] != place and not words.visibility.hides(p, "place"))
    where = "aside" if place is None else f"to {words.shown(place, PLACE)}"
    return f"{words.shown(moved, _PIECES)} {'goes' if len(moved) == 1 else 'go'} {where}" if moved else ""


def _stored(engine: Engine, words: Words, step: Store, before: Position, after: Position) -> tuple[str, bool]:
    into: Field | Read = step.into
    if isinstance(into, Field):
        value = (
            ReferenceEvaluator(engine.program, words.visibility, engine.fast).value(step.value, before, {})
            if words.visibility.hidden
            else None
        )
        shown = words.shown(engine.fast.value(into, after, {}) if value is None else value, into.type)
        return f"{spaced(into.key)}: {shown}", into.type.form not in _FIGURES or into.type == SIDE
    attribute = engine.program.attributes[into.attribute]
    assert attribute.column is not None
    old, new = before.facts[attribute.column], after.facts[attribute.column]
    name = spaced(attribute.name)
    if into.subject is None:
        words.visibility.check(None, attribute.name)
        return f"{name}: {words.shown(old, into.type)} → {words.shown(new, into.type)}" * (old != new), False
    if attribute.owner == "side":
        sides = (side for side in engine.program.kinds["side"] if old[side] != new[side])
        steps = (
            f"{words.shown(s, SIDE)} {name}: {words.shown(old[s], into.type)} → {words.shown(new[s], into.type)}"
            for s in sides
        )
        return "; ".join(steps), False
    changed = frozenset(index for index, value in enumerate(new) if value != old[index])
    if attribute.owner != "hex":
        changed = frozenset(piece for piece in changed if not words.visibility.hides(piece, attribute.name))
    if not changed:
        return "", True
    subjects = words.shown(changed, set_of(into.subject.type.member))
    return f"{name} of {subjects}: {words.shown(new[min(changed)], into.type)}", attribute.owner == "hex"
