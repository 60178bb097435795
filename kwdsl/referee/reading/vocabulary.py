"""The words of a question, and the pieces, places and other things that they may name."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from kwdsl_interpreter.ir.program import PLACES, Program
from kwdsl_interpreter.ir.types import BOX, HEX, NUMBER, TRUTH, Form, Type, Value
from kwdsl_interpreter.ir.wording import Aspect, Sort
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.views.wording import Narrator

Phrase = tuple[str, ...]
"""Words in lower case, without articles or punctuation."""

_WORD = re.compile(r"'s\b|\{\d+\}|(?<!\w)[-+]\d+|[^\W_]+(?:[-/.:][^\W_]+)*")
_NUMBER = re.compile(r"[-+]?\d{1,9}(/[1-9]\d{0,8})?", re.ASCII)
_ARTICLES = ("the", "a", "an")
_CONTRACTIONS = ((r"\bcan'?t\b|\bcan not\b", "cannot"), (r"\bwon't\b", "will not"), (r"n't\b", " not"))


def expanded(text: str) -> str:
    """With plain apostrophes and no contractions."""
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    for pattern, full in _CONTRACTIONS:
        text = re.sub(pattern, full, text, flags=re.IGNORECASE)
    return text


def phrase_of(text: str) -> Phrase:
    """A last "a" is kept, because it is a name and no article. An apostrophe inside a name may be left out."""
    words = _WORD.findall(re.sub(r"'(?!s\b)", "", expanded(text).casefold()))
    return tuple(word for index, word in enumerate(words, 1) if word not in _ARTICLES or index == len(words))


class Thing(NamedTuple):
    token: str
    """How it is typed in an action."""
    type: Type
    value: Value

    @property
    def has_card(self) -> bool:
        return self.type.form is Form.PIECE or self.type.is_place


def synonyms(program: Program, name: str) -> list[str]:
    return [remark.written for remark in program.remarks_on(Sort.NAME, name, Aspect.SYNONYM)]


def _add(table: dict[Phrase, list[Thing]], text: str, thing: Thing) -> None:
    if (phrase := phrase_of(text)) and thing not in table.setdefault(phrase, []):
        table[phrase].append(thing)


def _place(program: Program, index: int) -> Thing:
    return Thing(program.board.places[index], HEX if program.board.is_hex(index) else BOX, index)


def _piece(program: Program, index: int) -> Thing:
    return Thing(program.pieces[index].name, Type(Form.PIECE, program.pieces[index].type), index)


@lru_cache(maxsize=8)
def _fixed(program: Program) -> dict[Phrase, list[Thing]]:
    """What is called the same in every position, by every side."""
    table: dict[Phrase, list[Thing]] = {("yes",): [Thing("yes", TRUTH, True)], ("no",): [Thing("no", TRUTH, False)]}
    things = [_piece(program, index) for index in range(len(program.pieces))]
    things += (_place(program, index) for index in range(len(program.board.places)))
    things += (Thing(word, Type(Form.KIND, kind), word) for kind, words in program.kinds.items() for word in words)
    for thing in things:
        _add(table, thing.token, thing)
        if thing.type.form in (Form.BOX, Form.KIND) or (thing.type == HEX and not program.board.is_grid):
            for other in (program.title_of(thing.token), *synonyms(program, thing.token)):
                _add(table, other, thing)
    return table


class Vocabulary:
    """What one side may call things. A full name is known only while that side can tell which piece bears it."""

    def __init__(self, narrator: Narrator, position: Position) -> None:
        self.narrator, self.position, self.program = narrator, position, narrator.program
        self.visibility = narrator.words.visibility
        self._handles: dict[Phrase, list[Thing]] = {}
        for piece, handle in self.visibility.handles.items():
            _add(self._handles, handle, _piece(self.program, piece)._replace(token=handle))

    def things(self, phrase: Phrase, *, by_full_name: bool = True) -> list[Thing]:
        found = [*self._handles.get(phrase, ()), *_fixed(self.program).get(phrase, ())]
        if len(phrase) == 1 and _NUMBER.fullmatch(phrase[0]) and phrase not in self._handles:
            return [*found, Thing(phrase[0].removeprefix("+"), NUMBER, None)]
        if by_full_name and not any(thing.has_card for thing in found):
            found += self._full_names.get(phrase, ())
        return found

    def phrases(self) -> Iterator[Phrase]:
        yield from _fixed(self.program)
        yield from self._full_names

    def sample(self, type_: Type) -> Thing | None:
        """Some member of a type. A piece or place is one that the viewer sees on the map, if there is any."""
        program, places, type_ = self.program, self.position.facts[PLACES], type_.member
        seen = [piece for piece in range(len(program.pieces)) if piece not in self.visibility.hidden]
        seen.sort(key=lambda piece: not program.board.is_hex(places[piece]))
        if type_.form is Form.PIECE:
            return next((_piece(program, p) for p in seen if type_.name in ("", program.pieces[p].type)), None)
        if type_.is_place:
            return _place(program, (places[seen[0]] or 0) if seen else 0)
        if type_.form is Form.KIND:
            return next((Thing(word, type_, word) for word in program.kinds[type_.name]), None)
        return {NUMBER: Thing("1", NUMBER, 1), TRUTH: Thing("yes", TRUTH, True)}.get(type_)

    def title(self, thing: Thing) -> str:
        kind = str(thing.type)
        return self.narrator.text(Sort.THING, [kind], Aspect.TITLE, self.position, {kind: thing.value})

    @cached_property
    def _full_names(self) -> dict[Phrase, list[Thing]]:
        """Synonyms and the attribute `name`; and any other text, where none of those is the same."""
        program, names, texts = self.program, dict[Phrase, list[Thing]](), dict[Phrase, list[Thing]]()
        things = [_piece(program, i) for i in range(len(program.pieces)) if i not in self.visibility.handles]
        things += (_place(program, index) for index in range(len(program.board.places)))
        written = [a for a in program.attributes.values() if a.type.form is Form.TEXT and a.column is None]
        for thing in things:
            kind = str(thing.type)
            for told in self.narrator.all(Sort.THING, kind, Aspect.SYNONYM, self.position, {kind: thing.value}):
                _add(names, told.text, thing)
            for attribute in written:
                if attribute.owner == kind and (text := attribute.values[thing.value]):
                    if thing.type.is_place or not self.visibility.hides(thing.value, attribute.name):
                        _add(names if attribute.name == "name" else texts, text, thing)
        return texts | names
