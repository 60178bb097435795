"""Reads a sentence or a noun phrase as the expressions that it could stand for."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from kwdsl_interpreter.english import listed
from kwdsl_interpreter.ir.types import NUMBER, TRUTH, Form, Type, set_of

from .phrasebook import Entry, phrasebook
from .vocabulary import Phrase, Thing, Vocabulary

_KEPT = 8
"""The most meanings that are kept for one stretch of words."""
_PLAIN = re.compile(r"[^\W\d]\w*(-\w+)*|\d+")
_ATOM = re.compile(r"[\w.-]+(\([^()]*\))?|'[^']*'|\{[^{}]*\}")


class Meaning(NamedTuple):
    expression: str
    wording: str
    type: Type | None
    """None if only the compiler can tell."""
    cost: int
    """Of two meanings, the cheaper is the likelier."""
    is_alias: bool = False
    is_guess: bool = False
    """Whether it holds a value that the words did not give."""


def of_thing(thing: Thing, vocabulary: Vocabulary) -> Meaning:
    is_odd = thing.type.form is Form.PIECE and not _PLAIN.fullmatch(thing.token)
    is_word = thing.type.form in (Form.KIND, Form.BOX)
    wording = vocabulary.narrator.words.shown(thing.value, thing.type) if is_word else thing.token
    return Meaning(f"'{thing.token}'" if is_odd else thing.token, wording, thing.type, 0)


def filled(entry: Entry, values: dict[int, Meaning]) -> Meaning:
    def operand(found: re.Match[str]) -> str:
        text = values[int(found[1])].expression
        return text if _ATOM.fullmatch(text) else f"({text})"

    expression = re.sub(r"\{(\d+)\}", operand, entry.expression)
    wording = re.sub(r"\{(\d+)\}", lambda found: values[int(found[1])].wording, entry.wording)
    cost = entry.cost + sum(value.cost for value in values.values())
    return Meaning(expression, wording, entry.type, cost, entry.is_alias, any(v.is_guess for v in values.values()))


def fits(found: Type | None, wanted: Type | None) -> bool:
    if found is None or wanted is None:
        return True
    if found.is_collection and not wanted.is_collection:
        return False
    return found.member == wanted.member or (found.member.is_place and wanted.member.is_place)


class Parser:
    """Tries every entry of the phrasebook on every stretch of the words."""

    def __init__(self, vocabulary: Vocabulary, words: Phrase) -> None:
        self.vocabulary, self.words = vocabulary, words
        present = set(words)
        self.entries = [entry for needed, entry in phrasebook(vocabulary.program) if needed <= present]
        self._meanings: dict[Phrase, list[Meaning]] = {}

    def meanings(self, words: Phrase) -> list[Meaning]:
        """The likeliest first."""
        if words not in self._meanings:
            found = [*self._things(words), *self._list(words)]
            for entry in self.entries:
                for values in self._matches(entry, entry.phrase, words):
                    found += self._completed(entry, values)
            cheapest: dict[tuple[str, Type | None], Meaning] = {}
            for meaning in sorted(found, key=lambda one: one.cost):
                cheapest.setdefault((meaning.expression, meaning.type), meaning)
            self._meanings[words] = list(cheapest.values())[:_KEPT]
        return self._meanings[words]

    def _completed(self, entry: Entry, values: dict[int, Meaning]) -> Iterator[Meaning]:
        """A phrase may leave a parameter out. Each word of a kind is tried for it; of anything else, one guess."""
        slots = [(index, type_) for index, type_ in enumerate(entry.slots) if index not in values and type_]
        for more in product(*(self._guesses(type_) for _, type_ in slots)):
            yield filled(entry, values | {index: value for (index, _), value in zip(slots, more, strict=True)})

    def _guesses(self, type_: Type) -> list[Meaning]:
        if type_.form is Form.KIND:
            return [of_thing(Thing(w, type_, w), self.vocabulary) for w in self.vocabulary.program.kinds[type_.name]]
        thing = self.vocabulary.sample(type_)
        return [of_thing(thing, self.vocabulary)._replace(is_guess=True)] if thing else []

    def _things(self, words: Phrase) -> list[Meaning]:
        if len(words) == 2 and re.fullmatch(r"\d+ \d+/[1-9]\d*", " ".join(words)):
            return [Meaning(" + ".join(words), " ".join(words), NUMBER, 0)]
        return [of_thing(thing, self.vocabulary) for thing in self.vocabulary.things(words)]

    def _list(self, words: Phrase) -> list[Meaning]:
        """Several things of one type, as in "A, B and C"."""
        members = [self._things((word,))[:1] for word in words if word != "and"]
        if len(members) < 2 or not all(members):
            return []
        things, type_ = [member[0] for member in members], members[0][0].type
        if type_ is None or not all(fits(thing.type, type_) for thing in things):
            return []
        expression = f"{{{', '.join(thing.expression for thing in things)}}}"
        return [Meaning(expression, listed(thing.wording for thing in things), set_of(type_), 1)]

    def _matches(self, entry: Entry, pattern: Phrase, words: Phrase) -> Iterator[dict[int, Meaning]]:
        """An entry has at least one fixed word, so a value is always read from fewer words than the whole."""
        if not pattern or len(words) < len(pattern):
            yield from [{}] if not pattern and not words else []
        elif not pattern[0].startswith("{"):
            yield from self._matches(entry, pattern[1:], words[1:]) if pattern[0] == words[0] else ()
        else:
            slot = int(pattern[0][1:-1])
            for end in range(1, len(words) - len(pattern) + 2):
                for rest in self._matches(entry, pattern[1:], words[end:]):
                    for value in self.meanings(words[:end]):
                        is_doubtful = value.is_alias and value.type == TRUTH
                        if not is_doubtful and fits(value.type, entry.slots[slot]) and rest.get(slot, value) == value:
                            yield {**rest, slot: value}
