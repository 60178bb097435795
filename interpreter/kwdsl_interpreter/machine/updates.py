"""The changes that instructions make to a position. Each gives a new position, and evaluates no rule."""

from collections.abc import Iterable

from kwdsl_interpreter.ir.program import PLACES, Program
from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.memo import Recent, note_change
from kwdsl_interpreter.position import Position, TallyKey


def _with(column: Value, subjects: Iterable[Value], value: Value) -> Value:
    """A column of facts with one value for some of its pieces, places or sides."""
    if not isinstance(column, tuple):
        return column.update(dict.fromkeys(subjects, value))
    values = list(column)
    for subject in subjects:
        values[subject] = value
    return tuple(values)


def _reseated(players: Value, sides: Iterable[Value], player: Value) -> Value:
    """A player takes a side, and whoever had that side takes the one that is left."""
    for side in sorted(sides):
        left = next(one for one in players if players[one] == player)
        players = players.update({left: players[side], side: player})
    return players


def stored(
    program: Program, position: Position, attribute: str, subjects: Iterable[Value] | None, value: Value
) -> Position:
    """Set an attribute of each subject; or, with no subjects, a state of the whole game."""
    column = program.attributes[attribute].column
    assert column is not None
    if subjects is None:
        return position.with_column(column, value)
    if program.attributes[attribute].is_seating:
        return position.with_column(column, _reseated(position.facts[column], subjects, value))
    return position.with_column(column, _with(position.facts[column], subjects, value))


_carriers = Recent[tuple[Value, frozenset[int | None]]](8)


def _laden(holders: tuple[int | None, ...]) -> frozenset[int | None]:
    """The pieces that carry something. The column is known by its identity, since it seldom changes."""
    if (known := _carriers.get(id(holders))) is None:
        _carriers.keep(id(holders), known := (holders, frozenset(holders)))
    return known[1]


def placed(
    program: Program, position: Position, pieces: Iterable[int], place: int | None, carrier: int | None = None
) -> Position:
    """Move pieces. They leave any carrier that they had for `carrier`, and what they carry goes with them."""
    moved, columns = set(pieces), program.carriers
    for type_name, column in columns.items():
        holders = position.facts[column]
        if own := [piece for piece in moved if program.pieces[piece].type == type_name and holders[piece] != carrier]:
            position = position.with_column(column, _with(holders, own, carrier))
    for _ in columns:  # Cargo may have cargo, but never of its own type, so one round for each type is enough.
        for column in columns.values():
            if not moved.isdisjoint(_laden(holders := position.facts[column])):
                moved |= {piece for piece, holder in enumerate(holders) if holder in moved}
    after = position.with_column(PLACES, _with(position.facts[PLACES], moved, place))
    note_change(position.facts[PLACES], after.facts[PLACES], moved)
    return after


def tallied(program: Program, position: Position, deeds: tuple[str, ...]) -> Position:
    """Count the innermost occasion as each of `deeds`, in every open occasion where some rule keeps that count."""
    kept = program.tallies_of(deeds)
    if not kept:
        return position
    fields, frames, changed = position.top.fields, list(position.frames()), 0
    for depth, frame in enumerate(frames):
        counts: dict[TallyKey, int] = {}
        for occasion in frame.names:
            for deed, parameter in kept.get(occasion, ()):
                given = fields[parameter] if parameter else None
                for one in given if isinstance(given, frozenset) else (given,):
                    key = deed, parameter, one
                    counts[key] = (counts[key] if key in counts else frame.tallies.get(key, 0)) + 1
        if counts:
            frames[depth], changed = frame.with_tallies(counts), depth + 1
    return position.with_frames(frames[:changed])


def noted(program: Program, position: Position, occasion: str, key: TallyKey, times: int) -> Position:
    """Raise a count to `times` in the innermost such occasion and in those around it, wherever some rule keeps it."""
    frames, (deed, parameter, _) = list(position.frames()), key
    first = next(depth for depth, frame in enumerate(frames) if occasion in frame.names)
    for depth, frame in enumerate(frames[first:], first):
        if any((deed, name, parameter) in program.tallies for name in frame.names):
            frames[depth] = frame.with_tallies({key: max(times, frame.tallies.get(key, 0))})
    return position.with_frames(frames)


def snapshot(program: Program, position: Position, names: tuple[str, ...]) -> tuple[tuple[int, Value], ...]:
    """The columns that an occasion with these names must keep, for rules that say `at start of` it."""
    return tuple([(column, position.facts[column]) for column in program.kept_by(names)])
