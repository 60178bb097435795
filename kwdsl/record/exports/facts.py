"""A position taken apart into single facts, and those as statements of the rules language."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Literal, NamedTuple

from kwdsl.compiler.check.ids import spelt, spelt_label
from kwdsl_interpreter.ir.expressions import FAILURE
from kwdsl_interpreter.ir.program import CARRIER, PLACES, Attribute, Program
from kwdsl_interpreter.ir.types import HEX, PLACE, SIDE, Form, Type, Value
from kwdsl_interpreter.machine import noted
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Frame, Position

from .regions import blocks
from .variant import WIDTH, string

_PIECE = Type(Form.PIECE)


class Fact(NamedTuple):
    sort: Literal["place", "cargo", "rest", "state", "field", "deed"]
    """With `rest`, every piece that is still in no place goes to the box that is its value."""
    name: str
    """The key of an attribute or a field; or for a deed, the occasion in which it was done."""
    subject: Value
    """A piece, hex or side; None for a state of the game; for a field, its occasion; for a deed, its `TallyKey`."""
    value: Value


def literal(program: Program, plain: Value, type_: Type) -> str:
    """A value, in the form that `Words.plain` gives it, as a rule would write it."""
    if plain is None:
        return "nothing"
    if type_.is_collection:
        return "{" + ", ".join(literal(program, one, type_.member) for one in plain) + "}"
    if type_.form is Form.TRUTH:
        return "yes" if plain else "no"
    if type_.form in (Form.TEXT, Form.COLUMN, Form.CELL):
        return string(plain)
    if type_.is_place:
        return spelt_label(plain)
    return spelt(plain) if type_.form is Form.PIECE else str(plain)


def written(program: Program, value: Value, type_: Type) -> str:
    return literal(program, Words(program).plain(value, type_), type_)


def _subjects(program: Program, attribute: Attribute) -> Iterable[Value]:
    if attribute.owner == "hex":
        return range(len(program.board.labels))
    return program.sides if attribute.owner == "side" else program.pieces_of(attribute.owner)


def changes(program: Program, old: Position, new: Position) -> list[Fact]:
    """What must be placed and set to turn the facts of one position into those of another."""
    found = []
    for piece, place in enumerate(new.facts[PLACES]):
        column = program.carriers.get(program.pieces[piece].type)
        carrier, was_on = (None, None) if column is None else (new.facts[column][piece], old.facts[column][piece])
        if (place, carrier) != (old.facts[PLACES][piece], was_on):
            found.append(Fact("place", "", piece, place) if carrier is None else Fact("cargo", "", piece, carrier))
    found.sort(key=lambda fact: fact.sort == "cargo")
    for key, attribute in program.attributes.items():
        if attribute.column in (None, PLACES) or (attribute.name == CARRIER and attribute.owner in program.carriers):
            continue
        before, after = old.facts[attribute.column or 0], new.facts[attribute.column or 0]
        if before != after and not attribute.owner:
            found.append(Fact("state", key, None, after))
        elif before != after:
            differing = (one for one in _subjects(program, attribute) if before[one] != after[one])
            found += (Fact("state", key, one, after[one]) for one in differing)
    return found


def shelved(program: Program, position: Position, facts: list[Fact]) -> list[Fact]:
    """Some rulebooks keep unused pieces in the box `aside`, and allow none to be nowhere. One fact fills that box."""
    if "aside" not in program.board.boxes or None in position.facts[PLACES]:
        return facts
    box = program.board.index["aside"]
    return [*(fact for fact in facts if (fact.sort, fact.value) != ("place", box)), Fact("rest", "", None, box)]


def deeds(program: Program, position: Position) -> Iterator[tuple[int, Fact]]:
    """What rules can look back on from here, each with the number of occasions around the one that counts it."""
    frames, named = list(position.frames()), set[str]()
    for depth, frame in zip(reversed(range(len(frames))), frames, strict=True):
        for key, count in sorted(frame.tallies.items(), key=repr):
            deed, parameter, _ = key
            if any((deed, name, parameter) in program.tallies for name in set(frame.names) - named):
                yield depth, Fact("deed", frame.names[0], key, 1 if parameter else count)
        named.update(frame.names)


def with_facts(program: Program, position: Position, facts: Iterable[Fact]) -> Position:
    """What `statements` would make of a position, without the cost of compiling them."""
    columns = list(position.facts)

    def put(column: int | None, subject: Value, value: Value) -> None:
        assert column is not None
        old = columns[column]
        if subject is None:
            columns[column] = value
        elif isinstance(subject, str):
            columns[column] = old.set(subject, value)
        else:
            columns[column] = (*old[:subject], value, *old[subject + 1 :])

    for fact in facts:
        if fact.sort == "place":
            put(PLACES, fact.subject, fact.value)
        elif fact.sort == "cargo":
            put(program.carriers[program.pieces[fact.subject].type], fact.subject, fact.value)
            put(PLACES, fact.subject, columns[PLACES][fact.value])
        elif fact.sort == "rest":
            columns[PLACES] = tuple(fact.value if place is None else place for place in columns[PLACES])
        elif fact.sort == "state":
            put(program.attributes[fact.name].column, fact.subject, fact.value)
        elif fact.sort == "deed":
            position = noted(program, position, fact.name, fact.subject, fact.value)
        else:
            position = position.changed(fact.subject, partial(Frame.with_field, key=fact.name, value=fact.value))
    return position._replace(facts=tuple(columns))


def statements(program: Program, facts: Iterable[Fact], indent: int) -> list[str]:
    """Lines in the order in which one would set up a table, with like facts in one statement.

    A state that a rule watches is set first, so that what follows overwrites whatever that rule does.
    """
    ordered = sorted(facts, key=lambda fact: _rank(program, fact))
    groups: dict[tuple[object, ...], list[Fact]] = {}
    for fact in ordered:
        groups.setdefault((fact.sort, fact.name, fact.value, fact.sort == "deed" and fact.subject[:2]), []).append(fact)
    texts = (text for group in groups.values() for text in _texts(program, group))
    return [line for text in texts for line in _wrapped(text, indent)]


def _rank(program: Program, fact: Fact) -> tuple[object, ...]:
    if fact.sort == "state":
        owner = program.attributes[fact.name].owner
        if f"{fact.name} changes" in program.block_index:
            return (0,)
        return ({"": 2, "side": 3, "hex": 10}.get(owner, 8),)
    if fact.sort == "place":
        return (4, fact.value) if program.board.is_hex(fact.value) else (5, -1 if fact.value is None else fact.value)
    return ({"field": 1, "cargo": 6, "rest": 7, "deed": 9}[fact.sort],)


def statement(program: Program, group: list[Fact]) -> str:
    """The facts differ only in their subjects."""
    sort, name, subject, value = group[0]
    if sort == "field":
        return f"set {name} to {written(program, value, program.occasions[subject].fields[name])}"
    if sort == "rest":
        types = dict.fromkeys(piece.type for piece in program.pieces)
        unplaced = ", ".join(f"(each {one} where {one}.place is nothing)" for one in types)
        return f"place {unplaced} in {written(program, value, PLACE)}"
    if sort == "deed":
        return f"note that {deed_text(program, group)}"
    if sort != "state":
        pieces = ", ".join(written(program, fact.subject, _PIECE) for fact in group)
        where = f"on {written(program, value, _PIECE)}" if sort == "cargo" else f"in {written(program, value, PLACE)}"
        return f"place {pieces} {where}"
    attribute = program.attributes[name]
    if not attribute.owner:
        return f"set {attribute.name} to {written(program, value, attribute.type)}"
    type_ = {"hex": HEX, "side": SIDE}.get(attribute.owner, _PIECE)
    subjects = _one_or_set([written(program, fact.subject, type_) for fact in group])
    return f"set {subjects}.{attribute.name} to {written(program, value, attribute.type)}"


def deed_text(program: Program, group: list[Fact]) -> str:
    _, occasion, (deed, parameter, _), count = group[0]
    if not parameter:
        return f"{deed} happened this {occasion}" if count == 1 else f"times {deed} happened this {occasion} is {count}"
    verb, deed = "failed to" if deed.startswith(FAILURE) else "did", deed.removeprefix(FAILURE)
    type_ = dict(program.blocks[program.block_index[deed]].parameters).get(parameter, SIDE).member
    subjects = _one_or_set([written(program, fact.subject[2], type_) for fact in group])
    return f"{subjects} {verb} {'enter' if deed.endswith(' enters') else deed} this {occasion}"


def _one_or_set(names: list[str]) -> str:
    return names[0] if len(names) == 1 else "{" + ", ".join(names) + "}"


def _texts(program: Program, group: list[Fact]) -> Iterator[str]:
    """One statement; but for the states of hexes, one for each large block of them and one for the rest."""
    first = group[0]
    if first.sort == "state" and (attribute := program.attributes[first.name]).owner == "hex":
        found, rest = blocks(program, {fact.subject for fact in group})
        value, labels = written(program, first.value, attribute.type), program.board.labels
        yield from (f"set ({labels[low]} to {labels[high]}).{attribute.name} to {value}" for low, high in found)
        group = [fact for fact in group if fact.subject in rest]
    if group:
        yield statement(program, group)


def _wrapped(text: str, indent: int) -> Iterator[str]:
    """A statement may go on to the next line only after a comma, and never inside a text."""
    line, is_first = " " * indent, True
    for part in [text] if '"' in text else text.replace(", ", ",\n").split("\n"):
        if not is_first and len(line) + len(part) >= WIDTH:
            yield line.rstrip()
            line = " " * (indent + 4)
        line, is_first = f"{line}{part} ", False
    yield line.rstrip()
