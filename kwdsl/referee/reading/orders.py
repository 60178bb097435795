"""Reads words as an action, in any order and with any parameters left out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kwdsl_interpreter.actions.notation import verb_of
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.explain.cards import is_acting
from kwdsl_interpreter.explain.outlines import Given, member_type
from kwdsl_interpreter.ir.actions import Action, Mode
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import NUMBER, Form, Value

from .sentences import fits
from .vocabulary import Phrase, Thing, Vocabulary, phrase_of, synonyms

_SMALL_WORDS = frozenset(
    phrase_of("to with from on onto at in into of by for and using against be it now yet here there hex not")
)
_LONGEST_NAME = 8


class Order(NamedTuple):
    """An action with some of its parameters."""

    action: Action
    given: Given
    origin: int | None = None
    """A place whose pieces are meant, as in "attack 2116 from 2115"."""
    missing: int = 0
    """How many of the action's own words were left out."""


class Item(NamedTuple):
    """A word, or several that name one thing."""

    words: Phrase
    things: Sequence[Thing]


def items_of(vocabulary: Vocabulary, words: Phrase, *, by_full_name: bool) -> list[Item]:
    """Each name is taken at its longest."""
    items, start = [], 0
    while start < len(words):
        ends = range(min(len(words), start + _LONGEST_NAME), start, -1)
        named = (Item(words[start:end], vocabulary.things(words[start:end], by_full_name=by_full_name)) for end in ends)
        items.append(next((item for item in named if item.things), Item(words[start : start + 1], ())))
        start += len(items[-1].words)
    return items


def _forms(verb: str) -> set[str]:
    stem = verb.removesuffix("e")
    return {verb, f"{verb}s", f"{stem}ed", f"{stem}ing"}


def orders(vocabulary: Vocabulary, words: Phrase, *, by_full_name: bool) -> list[Order]:
    """The actions that account for every word, and leave out the fewest of their own."""
    program, found = vocabulary.program, list[Order]()
    for action in program.actions.values():
        own = phrase_of(" ".join(part for part in action.template if isinstance(part, str)))
        others = (spaced(action.name), program.titles.get(action.name, ""), *synonyms(program, action.name))
        for verb in dict.fromkeys(filter(None, (own[:1], *map(phrase_of, others)))):
            for at in range(len(words) - len(verb) + 1):
                if words[at] in _forms(verb[0]) and words[at + 1 : at + len(verb)] == verb[1:]:
                    parts = (words[:at], words[at + len(verb) :])
                    before, after = (items_of(vocabulary, part, by_full_name=by_full_name) for part in parts)
                    missing = {*own[1:]} - {*words, *_SMALL_WORDS} if verb == own[:1] else set()
                    if not missing & set(phrase_of(verb_of(action))) or len(words) > 1:
                        for order in _Assignment(vocabulary, action).orders(before, after):
                            found.append(order._replace(missing=len(missing)))
    fewest = min((order.missing for order in found), default=0)
    return [order for index, order in enumerate(found) if order.missing == fewest and order not in found[:index]]


class _Assignment:
    """Gives each thing that is named to a parameter of one action."""

    def __init__(self, vocabulary: Vocabulary, action: Action) -> None:
        self.vocabulary, self.action, self.parameters = vocabulary, action, action.parameters
        self.shown = [part for part in action.template if isinstance(part, int)]
        self.own = phrase_of(" ".join(part for part in action.template if isinstance(part, str)))
        self.placeholders = {word for parameter in self.parameters for word in phrase_of(parameter.name)}
        pairs = zip(action.template, action.template[1:], strict=False)
        self.after = {word: slot for word, slot in pairs if isinstance(word, str) and isinstance(slot, int)}

    def orders(self, before: list[Item], after: list[Item]) -> Iterator[Order]:
        """What stands before the verb does the deed, unless "be" makes it the object."""
        first = self.shown[0] if self.shown else None
        sets = (slot for slot in reversed(self.shown) if self.parameters[slot].mode is Mode.SET)
        subject = first if before and before[-1].words == ("be",) else next(sets, None)
        steps = [(item, subject if index == 0 else None) for index, item in enumerate(before)]
        steps += ((item, first if index == 0 else None) for index, item in enumerate(after))
        return self._assigned(Order(self.action, {}), steps, None, "")

    def _assigned(
        self, order: Order, steps: list[tuple[Item, int | None]], slot: int | None, last: str
    ) -> Iterator[Order]:
        """`slot` is the parameter that the words so far lead up to, and `last` is the latest small word."""
        if not steps:
            yield order
            return
        (item, opening), rest = steps[0], steps[1:]
        slot = slot if opening is None else opening
        is_own = all(word in self.own for word in item.words)
        placed = [] if is_own else [one for thing in item.things for one in self._placed(order, thing, slot, last)]
        for grown, taken in placed:
            yield from self._assigned(grown, rest, taken, last)
        if not placed and (is_own or {*item.words} <= _SMALL_WORDS | self.placeholders):
            word = item.words[-1]
            slot = self.after.get(word, slot if word in ("and", "hex") else None)
            yield from self._assigned(order, rest, slot, last if word in ("and", "hex") else word)

    def _placed(self, order: Order, thing: Thing, slot: int | None, last: str) -> Iterator[tuple[Order, int | None]]:
        vocabulary, is_piece = self.vocabulary, thing.type.form is Form.PIECE
        if last == "from" and "from" not in self.own and thing.type.is_place:
            yield order._replace(origin=thing.value), None
            return
        if is_piece and slot is not None and slot not in order.given and member_type(self.parameters[slot]).is_place:
            if not vocabulary.visibility.hides(thing.value, "place"):
                if (place := vocabulary.position.facts[PLACES][thing.value]) is not None:
                    yield order._replace(given={**order.given, slot: (place,)}), None
            return
        for index in ([] if slot is None else [slot]) + self.shown:
            parameter, held = self.parameters[index], order.given.get(index, ())
            is_free = not held or (parameter.mode is Mode.SET and thing.value not in held)
            if is_free and parameter.mode is not Mode.EACH and fits(thing.type, member_type(parameter)):
                for value in _value(thing):
                    yield order._replace(given={**order.given, index: (*held, value)}), index
                return
        if (
            is_piece
            and not vocabulary.program.hides
            and is_acting(vocabulary.program, vocabulary.position, thing.value)
        ):
            yield order, None


def _value(thing: Thing) -> list[Value]:
    """A number must be whole."""
    if thing.type != NUMBER:
        return [thing.value]
    return [] if "/" in thing.token else [int(thing.token)]
