"""A change: the edits or actions that act on a lead, with its wording and how much it asks for."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from enum import IntEnum
from typing import NamedTuple

from kwdsl.compiler.check.ids import with_quotes
from kwdsl_interpreter.english import listed, number_text, spaced
from kwdsl_interpreter.ir.program import PLACES, Attribute
from kwdsl_interpreter.ir.types import HEX, PLACE, SIDE, Form, Type, Value
from kwdsl_interpreter.position import Position

from .leads import Assign, Relocate, Remove, Scene, Stretch


class Cost(IntEnum):
    """How far-fetched a change is. Ways are tried and listed by the sum."""

    PLAY = 2
    LATER = 3
    """A later turn."""
    FORTUNE = 5
    """What the enemy or the dice might bring about."""
    OTHERWISE = 6
    """The asker's own pieces, or a hex, in another state."""
    RULES = 7
    """An option, or a printed figure."""
    BOOKKEEPING = 12
    """A state that only records what has happened. It is offered only if nothing else is found."""


class Change(NamedTuple):
    text: str
    """A clause that says what would be so."""
    suppose: tuple[str, ...]
    cost: Cost
    topic: Hashable
    """Changes with one topic, such as the same piece in different hexes, are alternatives."""
    is_late: bool = False
    """Whether it moves play on, or follows a change that does. The others are made first."""
    setting: tuple[int, Value] | None = None
    """The column and value of an option, which no edit can set."""
    stretch: Stretch | None = None


def spelt(scene: Scene, value: Value, type_: Type) -> str:
    """A value as an edit gives it."""
    if type_.is_collection:
        return f"{{{', '.join(spelt(scene, one, type_.member) for one in sorted(value))}}}"
    token = scene.words.token(value, type_)
    return with_quotes(token, [token]) if type_.form is Form.PIECE and value is not None else token


def piece_type(scene: Scene, piece: int) -> Type:
    return Type(Form.PIECE, scene.program.pieces[piece].type)


def removal(scene: Scene, position: Position, lead: Remove) -> Change:
    """An enemy stack goes whole, since it is the hex that is in the way."""
    places, type_, words = position.facts[PLACES], piece_type(scene, lead.piece), scene.words
    place, stack, is_enemy = places[lead.piece], [lead.piece], scene.is_enemy(lead.piece, position)
    if is_enemy and scene.program.board.is_hex(place):
        alike = (one for one in scene.program.pieces_of(type_.name) if places[one] == place)
        stack = words.visibility.ordered({one for one in alike if scene.is_enemy(one, position)}, type_)
    names, where = listed(words.shown(one, type_) for one in stack), words.shown(place, PLACE)
    edit = f"place {', '.join(spelt(scene, one, type_) for one in stack)} in nothing"
    text = f"{names} {'are' if len(stack) > 1 else 'is'} gone from {where}"
    if is_enemy:
        return Change(text, (edit,), Cost.FORTUNE, ("gone", place))
    return Change(text, (edit,), Cost.OTHERWISE, ("put", lead.piece))


def placings(scene: Scene, position: Position, lead: Relocate) -> Iterator[Change]:
    type_, words, now = piece_type(scene, lead.piece), scene.words, position.facts[PLACES][lead.piece]
    instead = "" if now is None else f", not {words.shown(now, PLACE)}"
    for place in lead.places[:2]:
        text = f"{words.shown(lead.piece, type_)} is in {words.shown(place, PLACE)}{instead}"
        edit = f"place {spelt(scene, lead.piece, type_)} in {words.token(place, PLACE)}"
        yield Change(text, (edit,), Cost.OTHERWISE, ("put", lead.piece))


def owner_type(attribute: Attribute) -> Type:
    return {"hex": HEX, "side": SIDE}.get(attribute.owner) or Type(Form.PIECE, attribute.owner)


def assignment(scene: Scene, position: Position, lead: Assign) -> Change:
    (attribute, subject, value), program, words = lead, scene.program, scene.words
    assert attribute.column is not None
    type_, topic, held = attribute.type, ("set", attribute.name, subject), position.facts[attribute.column]
    shown, now = words.shown(value, type_), held[subject] if attribute.owner else held
    if not attribute.owner and attribute.name in program.options:
        state = ("on" if value else "off") if type_.form is Form.TRUTH else f"`{value}`"
        text = f"the game is started with the option `{attribute.name}` {state}"
        return Change(text, (), Cost.RULES, topic, setting=(attribute.column, value))
    path, who = attribute.name, ""
    title = program.title_of(f"{attribute.owner}.{path}" if attribute.owner else path).removeprefix("the ")
    if attribute.owner:
        path = f"{spelt(scene, subject, owner_type(attribute))}.{path}"
        who = words.shown(subject, owner_type(attribute))
    name = f"{who}'s {title}" if who else f"the {title}"
    if type_.form is Form.TRUTH:
        text = f"{who} is {'' if value else 'not '}{title}" if who else f"“{title}” is {'' if value else 'not '}so"
    elif type_.is_collection:
        changed = words.shown(value ^ frozenset(now), type_)
        text = f"{changed} is {'' if len(value) > len(now) else 'not '}among {name}"
    else:
        text = f"{name} {'are' if title.endswith('s') else 'is'} {shown}"
        text += "" if now is None else f", not {words.shown(now, type_)}"
    is_record = attribute.until or type_.form is Form.PIECE
    cost = Cost.BOOKKEEPING if is_record else Cost.OTHERWISE if attribute.owner else Cost.FORTUNE
    return Change(text, (f"set {path} to {spelt(scene, value, type_)}",), cost, topic)


def stretching(scene: Scene, lead: Stretch) -> Change:
    unit = "hex" if lead.route.cost is None else "movement point"
    unit += "" if lead.more <= 1 else "es" if lead.route.cost is None else "s"
    who = scene.words.shown(scene.pieces[0], piece_type(scene, scene.pieces[0])) if len(scene.pieces) == 1 else ""
    has = f"{who} has" if who else f"the {spaced(lead.route.name)} allows"
    cost, allowance = number_text(lead.allowance + lead.more), number_text(lead.allowance)
    text = f"{has} {number_text(lead.more)} more {unit}: the way costs {cost}, against {allowance}"
    return Change(text, (), Cost.RULES, "stretch", stretch=lead)
