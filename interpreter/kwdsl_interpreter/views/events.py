"""What an action led to, as data from which a front end can animate it. It holds only what one side may know."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.expressions import Read
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import Form, Type, Value
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import Began, Changed, Ended, Event, Moved, Rolled
from kwdsl_interpreter.secrecy import Past, SideEvaluator, pieces_in
from kwdsl_interpreter.visibility import Visibility

from .log import sides_told, words_across
from .view import phases


class StateChange(NamedTuple):
    subject: Value
    """A piece, a hex or a side; or None for a state of the game."""
    old: Value
    new: Value
    knows_old: bool


def changes_of(engine: Engine, words: Words, into: Read, before: Position) -> Iterator[StateChange]:
    """What a side may know of a write to a state. `words` are its own, from `words_across` that write."""
    attribute, now = engine.program.attributes[into.attribute], words.visibility
    assert attribute.column is not None
    old, new = before.facts[attribute.column], now.position.facts[attribute.column]
    if attribute.owner == "side":
        for side, knows_old in sides_told(engine, now, into, before).items():
            named = (*pieces_in(old[side] if knows_old else None, into.type), *pieces_in(new[side], into.type))
            if not any(now.hides(piece, "place") for piece in named):
                yield StateChange(side, old[side], new[side], knows_old)
        return
    is_concealable = attribute.owner != "hex"
    then = Visibility.of(engine.fast, before, now.side) if is_concealable else now
    subjects: Sequence[Value] = [None]
    if into.subject:
        changed = frozenset(index for index, value in enumerate(new) if value != old[index])
        subjects = now.ordered(changed, into.subject.type)
    for subject in subjects:
        was, value = (old, new) if subject is None else (old[subject], new[subject])
        if is_concealable and (now.hides(subject, attribute.name) or now.hides(subject, "place")):
            continue
        if any(now.hides(piece, "place") for one in (was, value) for piece in pieces_in(one, into.type)):
            continue
        knows_old = not (is_concealable and then.hides(subject, attribute.name))
        if was != value or (subject is None and not knows_old):
            yield StateChange(subject, was, value, knows_old)


def events(
    engine: Engine,
    happenings: Sequence[Happening],
    side: str | None,
    past_at: Callable[[int], Past],
    more: Callable[[Engine, str | None, Happening, Past], Iterable[Event]],
) -> list[Event]:
    """In the order in which they happened, but that a move is one event for all its steps, where its first was.

    `more` gives those that the caller finds in a happening that moves nothing.
    """
    found: list[Event] = []
    walks: dict[frozenset[int], int] = {}
    """For the pieces of each move that has begun, the index of its event."""
    for count, happening in enumerate(happenings, 1):
        if isinstance(happening.instruction, i.Walk | i.Place):
            for pieces, moved in _moves(engine, happening, side):
                earlier = found[walks[pieces]] if pieces in walks else None
                if (
                    isinstance(happening.instruction, i.Walk)
                    and isinstance(earlier, Moved)
                    and earlier.path[-1] == moved.path[0]
                ):
                    found[walks[pieces]] = earlier.model_copy(update={"path": (*earlier.path, moved.path[-1])})
                else:
                    walks[pieces] = len(found)
                    found.append(moved)
        else:
            with suppress(Secret):
                found += _others(engine, happening, side, past_at(count))
            found += more(engine, side, happening, past_at(count))
    return found


def _moves(engine: Engine, happening: Happening, side: str | None) -> Iterator[tuple[frozenset[int], Moved]]:
    """One for each place that pieces left. Where a piece was or is unseen, that end of its path is None."""
    _, before, after = happening
    if before.facts[PLACES] is after.facts[PLACES]:
        return
    then, now = (Visibility.of(engine.fast, position, side) for position in (before, after))
    names = words_across(engine, before, after, side).visibility
    groups: dict[tuple[str | None, str | None], list[int]] = {}
    for piece, pair in enumerate(zip(before.facts[PLACES], after.facts[PLACES], strict=True)):
        if pair[0] != pair[1]:
            origin, to = (
                None if place is None or seen.hides(piece, "place") else engine.program.board.places[place]
                for place, seen in zip(pair, (then, now), strict=True)
            )
            if origin or to:
                groups.setdefault((origin, to), []).append(piece)
    for path in sorted(groups, key=str):
        pieces, seen = frozenset(groups[path]), names if path[1] else then
        yield pieces, Moved(pieces=tuple(map(seen.name, seen.ordered(pieces, Type(Form.PIECE)))), path=path)


def _others(engine: Engine, happening: Happening, side: str | None, past: Past) -> Iterator[Event]:
    step, before, after = happening
    if isinstance(step, i.Commit) and "phase" in before.top.names:
        yield Began(phase=phases(engine.program, before))
    elif isinstance(step, i.Win) and after.ending:
        yield Ended(winner=after.ending.winner, winners=after.ending.winners)
    elif isinstance(step, i.Chance):
        words = words_across(engine, before, after, side)
        value = SideEvaluator(engine.fast, words.visibility, past).value(step.into, after, {})
        if step.into.type.form is not Form.PIECE or value not in words.visibility.handles:
            name, dice = step.into.key.partition("#")[0], None if step.pool else f"{step.dice}d{step.faces}"
            yield Rolled(name=name, dice=dice, value=words.plain(value, step.into.type))
    elif isinstance(step, i.Store) and isinstance(into := step.into, Read):
        words, name = words_across(engine, before, after, side), engine.program.attributes[into.attribute].name
        for change in changes_of(engine, words, into, before):
            yield Changed(
                subject=words.token(change.subject, into.subject.type.member) if into.subject else None,
                name=name,
                old=words.plain(change.old, into.type) if change.knows_old else None,
                new=words.plain(change.new, into.type),
            )
