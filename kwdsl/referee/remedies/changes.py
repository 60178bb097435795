"""A change: the edits or actions that act on a lead, with its wording and how much it asks for."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from enum import IntEnum
from typing import NamedTuple

from kwdsl.compiler.check.ids import with_quotes
from kwdsl.referee.edits import out_of_play
from kwdsl_interpreter.english import listed, number_text, plural, spaced
from kwdsl_interpreter.ir.expressions import Call
from kwdsl_interpreter.ir.program import PLACES, Attribute
from kwdsl_interpreter.ir.types import HEX, PLACE, SIDE, Form, Type, Value
from kwdsl_interpreter.position import Position

from .leads import Assign, Line, Purpose, Relocate, Remove, Scene, Stretch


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
    FAR_FETCHED = 12
    """Such as a state that only records what has happened. It is offered only if nothing else is found."""


WAIT = "wait"
"""The topic of going on to a later decision."""


class Change(NamedTuple):
    text: str
    """A clause that says what would be so. It is empty for actions, which speak for themselves."""
    suppose: tuple[str, ...]
    cost: Cost
    topic: Hashable
    """Changes with one topic, such as the same piece in different hexes, are alternatives."""
    stage: int = 0
    """Changes are made in this order. One that moves play on has an odd stage."""
    setting: tuple[int, Value] | None = None
    """The column and value of an option, which no edit can set."""
    stretch: Stretch | None = None
    purpose: Purpose | None = None
    line: Line | None = None
    aim: Hashable = None
    """Of the ways with one aim, such as to have any friend in some hex, only the best is given."""

    @property
    def is_leap(self) -> bool:
        """Whether it goes on by `begin at`, and not by play."""
        return self.topic == WAIT and self.suppose[0].startswith("begin at ")


def spelt(scene: Scene, value: Value, type_: Type) -> str:
    """A value as an edit gives it."""
    if type_.is_collection:
        return f"{{{', '.join(spelt(scene, one, type_.member) for one in sorted(value))}}}"
    token = scene.words.token(value, type_)
    is_id = type_.form is Form.PIECE and value is not None and value not in scene.words.visibility.handles
    return with_quotes(token, [token]) if is_id else token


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
    edit = f"place {', '.join(spelt(scene, one, type_) for one in stack)} in {out_of_play(scene.program)}"
    text = f"{names} {'are' if len(stack) > 1 else 'is'} gone from {where}"
    if is_enemy:
        return Change(text, (edit,), Cost.FORTUNE, ("gone", place))
    return Change(text, (edit,), Cost.OTHERWISE, ("put", lead.piece))


def aim_of(scene: Scene, piece: int, place: int) -> Hashable:
    return ("put", piece) if piece in scene.pieces else ("fill", place)


def placings(scene: Scene, position: Position, lead: Relocate) -> Iterator[Change]:
    type_, words, now = piece_type(scene, lead.piece), scene.words, position.facts[PLACES][lead.piece]
    instead = "" if now is None else f", not {words.shown(now, PLACE)}"
    for place in () if lead.piece in words.visibility.handles else lead.places:
        text = f"{words.shown(lead.piece, type_)} is in {words.shown(place, PLACE)}{instead}"
        edit = f"place {spelt(scene, lead.piece, type_)} in {words.token(place, PLACE)}"
        is_usual = scene.program.board.is_hex(now) or lead.piece in scene.pieces
        cost = Cost.OTHERWISE if is_usual else Cost.FAR_FETCHED
        yield Change(text, (edit,), cost, ("put", lead.piece), aim=aim_of(scene, lead.piece, place))


def owner_type(attribute: Attribute) -> Type:
    return {"hex": HEX, "side": SIDE}.get(attribute.owner) or Type(Form.PIECE, attribute.owner)


def is_settable(scene: Scene, lead: Assign) -> bool:
    """Not the scenario, nor what is hidden, for which the position has only a stand-in."""
    attribute = lead.attribute
    is_hidden = scene.words.visibility.state_hider(attribute, [lead.subject]) is not None
    return (attribute.owner, attribute.name) != ("", "scenario") and not is_hidden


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
        text = (
            f"{who} is {'' if value else 'not '}{title}"
            if who
            else f"“{title}” {'applies' if value else 'does not apply'}"
        )
    elif type_.is_collection:
        changed = words.shown(value ^ frozenset(now), type_)
        text = f"{changed} is {'' if len(value) > len(now) else 'not '}among {name}"
    else:
        text = f"{name} {'are' if title.endswith('s') else 'is'} {shown}"
        text += "" if now is None else f", not {words.shown(now, type_)}"
    cost = Cost.OTHERWISE if attribute.owner else Cost.FORTUNE
    if attribute.until or type_.member.form is Form.PIECE or _is_odd_for_piece(scene, position, lead):
        cost = Cost.FAR_FETCHED
    return Change(text, (f"set {path} to {spelt(scene, value, type_)}",), cost, topic)


def _is_odd_for_piece(scene: Scene, position: Position, lead: Assign) -> bool:
    """An enemy's state is not the asker's to wish, and a count that is not back at its start may be out of range."""
    attribute, subject, value = lead
    if attribute.owner in ("", "hex", "side"):
        return False
    is_count = attribute.type.form is Form.NUMBER and value != attribute.values[subject]
    return is_count or (scene.is_enemy(subject, position) and subject not in scene.pieces)


def stretching(scene: Scene, lead: Stretch) -> Change:
    """It can be supposed only if the allowance is a definition, and that of a single piece."""
    route, more, words = lead.route, lead.more, scene.words
    unit = "hex" if route.cost is None else "movement point"
    who = listed(words.shown(piece, piece_type(scene, piece)) for piece in lead.pieces)
    has = f"{who} {'have' if len(lead.pieces) > 1 else 'has'}" if lead.pieces else f"the {spaced(route.name)} allows"
    price = f"the way costs {number_text(lead.cost)}, against {number_text(lead.allowance)}"
    text = f"{has} {more} more {unit if more == 1 else plural(unit)} ({price})"
    suppose: tuple[str, ...] = ()
    if isinstance(route.budget, Call) and lead.arguments and len(lead.pieces) == 1:
        given = ", ".join(
            spelt(scene, value, arg.type) for value, arg in zip(lead.arguments, route.budget.args, strict=True)
        )
        suppose = (f"set {route.budget.formula}({given}) to {lead.allowance + more}",)
    return Change(text, suppose, Cost.RULES if more <= lead.allowance else Cost.FAR_FETCHED, "stretch", stretch=lead)
