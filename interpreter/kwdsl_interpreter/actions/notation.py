"""Actions as text: writing them, and reading what people type."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, takewhile
from typing import NamedTuple

from kwdsl_interpreter.english import listed, spaced, suggestion
from kwdsl_interpreter.ir.actions import Action, Mode, Parameter
from kwdsl_interpreter.ir.arithmetic import exact
from kwdsl_interpreter.ir.program import PLACES, Attribute, Program
from kwdsl_interpreter.ir.types import HEX, Env, Form, Type, Value
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Facts
from kwdsl_interpreter.routes.paths import NamedPath
from kwdsl_interpreter.routes.steps import Path

BUILT_IN_VERBS = ("done", "roll", "draw")
_NUMBER = re.compile(r"[+-]?\d{1,12}(/[1-9]\d{0,11}|\.\d{1,12})?", re.ASCII)
_ONE = Mode.ONE  # An enum's members are slow to look up, and this is needed for almost every word.


class Malformed(Exception):
    """The text is not an action. `progress` is how many of its words made sense.

    A `hint` is slow to find, and most failures are only of one reading among several, so it waits until it is shown.
    """

    def __init__(self, message: str, progress: int = 0, hint: Callable[[], str] = str) -> None:
        super().__init__(message)
        self.progress, self._hint = progress, hint

    def __str__(self) -> str:
        return f"{self.args[0]} {self._hint()}".rstrip()


class Ambiguous(Malformed):
    """The text could be more than one action."""


class Reading(NamedTuple):
    """An action's values in the order of its parameters; None where its text leaves one out.

    In half-built text, `picked` starts the next parameter and `consumed` counts the template's parts so far.
    """

    action: Action
    values: tuple[Value, ...]
    picked: tuple[Value, ...] = ()
    consumed: int = 0
    order: tuple[Value, ...] = ()
    """The members of its sets, as they were typed."""
    alike: tuple[Reading, ...] = ()
    """The text's other readings, as actions that are worded the same way."""


def tokens_of(text: str) -> list[str]:
    text = unicodedata.normalize("NFC", text)
    return text.replace(",", " ").split()


def pieces_in(program: Program, text: str) -> list[int]:
    """Every piece whose id is among the words of a text."""
    tokens, lengths = tokens_of(text), range(1, program.longest_id + 1)
    phrases = (" ".join(tokens[at : at + length]) for at in range(len(tokens)) for length in lengths)
    return list(dict.fromkeys(piece for phrase in phrases if (piece := _with_id(program, phrase)) is not None))


def _with_id(program: Program, phrase: str) -> int | None:
    """The id may be in quotes, as it is in a rule."""
    found = program.piece_index.get(phrase.casefold())
    if found is None and phrase.startswith(("'", '"')) and phrase[-1] == phrase[0]:
        return program.piece_index.get(phrase[1:-1].casefold())
    return found


def _after_commas(text: str) -> set[int]:
    """The indexes of the tokens that follow a comma."""
    return set(accumulate(len(part.split()) for part in text.split(",")[:-1]))


def form_of(action: Action) -> str:
    """How an action is typed, such as `move PARTY to PATH`."""
    return " ".join(p if isinstance(p, str) else action.parameters[p].name.upper() for p in action.template)


def verb_of(action: Action) -> str:
    """The words that start an action, less a last preposition."""
    words = list(takewhile(lambda part: isinstance(part, str), action.template))
    is_cut = 1 < len(words) < len(action.template) and words[-1] in ("to", "at", "of", "on", "in", "with", "from")
    return " ".join(map(str, words[: -1 if is_cut else None]))


def written(
    words: Words,
    action: Action,
    env: Env,
    upto: int | None = None,
    picked: Sequence[Value] = (),
    order: Callable[[frozenset[int]], list[int]] | None = None,
) -> str:
    """An action's text, with its sets in `order`. With `upto`, a draft's: the parameters before it, then `picked`."""
    parts = []
    for part in action.template:
        if isinstance(part, str):
            parts.append(part)
            continue
        parameter, members = action.parameters[part], picked
        is_chosen = upto is None or part < upto
        if is_chosen and parameter.mode is _ONE:
            parts.append(words.token(env[parameter.name], parameter.type.member))
            continue
        if is_chosen and parameter.mode is Mode.PATH:
            parts.append(_path_text(words, env[parameter.name]))
            continue
        if is_chosen:
            whole = next(p for p in action.parameters if p.name == (parameter.over or parameter.name))
            members = order(env[whole.name]) if order else words.visibility.ordered(env[whole.name], whole.type)
            members = [dict(env[parameter.name])[piece] for piece in members] if parameter.over else members
        if members:
            parts.append(", ".join(words.token(member, parameter.type.member) for member in members))
        if not is_chosen:
            break
    return " ".join(parts)


def _path_text(words: Words, path: Path) -> str:
    places = words.program.board.places
    labels = [places[place] for place in path.places]
    text = labels[-1]
    if path.spelled:
        text += f" via {', '.join(labels[1:-1])}" if len(labels) > 2 else " directly"
    if path.drops:
        text += f" dropping {', '.join(f'{words.visibility.name(piece)} at {labels[at]}' for piece, at in path.drops)}"
    return text


@lru_cache(maxsize=8)
def _by_name(attribute: Attribute) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, name in enumerate(attribute.values):
        if name:
            places.setdefault(str(name).casefold(), []).append(place)
    return places


class Reader:
    """Reads text as one side would write it: pieces that it cannot see go by handle only."""

    def __init__(self, words: Words, facts: Facts) -> None:
        self.words, self.program, self.facts = words, words.program, facts
        self._tokens: list[str] = []
        self._after_commas: set[int] = set()
        self._at = 0

    def verbs(self) -> list[str]:
        firsts = (action.template[0] for action in self.program.actions.values())
        return sorted({*BUILT_IN_VERBS, *map(str, firsts)})

    def read(self, text: str, offered: Collection[str] = ()) -> Reading:
        """Where several actions are worded alike, it is read as those that are `offered`, or else as them all."""
        readings = self._readings(text, whole=True)
        if len(readings) == 1:
            return readings[0]
        first, *alike = [reading for reading in readings if reading.action.name in offered] or readings
        return first._replace(alike=tuple(alike))

    def read_start(self, text: str) -> list[Reading]:
        """Every action that the text could be the start of."""
        return self._readings(text, whole=False)

    def single(self, text: str, type_: Type) -> Value:
        self._tokens, self._after_commas, self._at = [text], set(), 0
        return self._value(type_, "a value")

    def _readings(self, text: str, whole: bool) -> list[Reading]:
        self._tokens = tokens_of(text)
        has_long_names = self.program.longest_id > 1 or self.program.board.longest_label > 1
        self._after_commas = _after_commas(text) if has_long_names else set()
        if whole and not self._tokens:
            raise Malformed("No action was given.")
        readings, failures = [], []
        for action in self.program.actions.values():
            if not self._tokens or action.template[0] == self._tokens[0].casefold():
                try:
                    readings.append(self._match(action, whole))
                except Malformed as failure:
                    failures.append((failure, action))
        if readings or not self._tokens:
            return readings
        if not failures:
            verb = self._tokens[0]
            hint = suggestion(verb, self.verbs()) or f"The verbs are {listed(self.verbs())}."
            raise Malformed(f"No action starts with {verb!r}. {hint}")
        worst, action = max(failures, key=lambda pair: (pair[0].progress, len(pair[1].parameters)))
        raise type(worst)(f"{worst} The form is `{form_of(action)}`.".replace("  ", " "), worst.progress)

    def _peek(self) -> str | None:
        return self._tokens[self._at].casefold() if self._at < len(self._tokens) else None

    def _fail(self, message: str, hint: Callable[[], str] = str) -> Malformed:
        return Malformed(message, self._at, hint)

    def _match(self, action: Action, whole: bool) -> Reading:
        self._at = 0
        shown = [part for part in action.template if isinstance(part, int)]
        values: list[Value] = [None] * (shown[0] if shown else len(action.parameters))
        typed: dict[str, list[Value]] = {}
        order: list[Value] = []
        for index, part in enumerate(action.template):
            if not whole and self._peek() is None:
                return Reading(action, tuple(values), (), index, tuple(order))
            if isinstance(part, str):
                self._word(part)
                continue
            parameter = action.parameters[part]
            if parameter.mode is _ONE:
                values.append(self._value(parameter.type, spaced(parameter.name)))
            elif parameter.mode is Mode.PATH:
                values.append(self._request(action.template[index + 1 :]))
            else:
                members = typed[parameter.name] = self._several(parameter, action.template[index + 1 :])
                pieces = typed.get(parameter.over, [])
                order += members if parameter.mode is Mode.SET else ()
                if not whole and self._peek() is None and (parameter.mode is Mode.SET or len(members) < len(pieces)):
                    return Reading(action, tuple(values), tuple(members), index, tuple(order))
                values.append(self._collection(parameter, members, pieces))
        if self._peek() is not None:
            raise self._fail(f"The action ends before {self._tokens[self._at]!r}.")
        return Reading(action, tuple(values), (), len(action.template))

    def _word(self, word: str) -> None:
        if self._peek() != word:
            found = "the action ends" if self._peek() is None else f"it has {self._tokens[self._at]!r}"
            raise self._fail(f"{word!r} should come next, but {found}.")
        self._at += 1

    def _several(self, parameter: Parameter, rest: Sequence[str | int]) -> list[Value]:
        members = [self._value(parameter.type.member, spaced(parameter.name))]
        while self._peek() is not None and (self._peek() not in rest[:1] or self._is_at_next_id()):
            if self._peek() == "and" and not self._is_at_next_id():
                self._at += 1
            members.append(self._value(parameter.type.member, spaced(parameter.name)))
        return members

    def _id_length(self) -> int:
        """The words in the longest id that starts here and spans no comma, or 1 if none does."""
        for length in range(min(self.program.longest_id, len(self._tokens) - self._at), 1, -1):
            is_unbroken = self._after_commas.isdisjoint(range(self._at + 1, self._at + length))
            if is_unbroken and _with_id(self.program, " ".join(self._tokens[self._at : self._at + length])) is not None:
                return length
        return 1

    def _is_at_next_id(self) -> bool:
        """After a comma, `AT 1` is a piece, even where the word `at` could end the list."""
        return self._at in self._after_commas and self._id_length() > 1

    def _collection(self, parameter: Parameter, members: list[Value], pieces: list[Value]) -> Value:
        if parameter.mode is Mode.EACH:
            if len(members) != len(pieces):
                raise self._fail(f"Give one {spaced(parameter.name)} for each of the {len(pieces)} named, in order.")
            return tuple(sorted(zip(pieces, members, strict=True)))
        if twice := [member for member, count in Counter(members).items() if count > 1]:
            raise self._fail(f"{self.words.token(twice[0], parameter.type.member)} is named twice.")
        return frozenset(members)

    def _request(self, rest: Sequence[str | int]) -> NamedPath:
        end, via, drops = self._value(HEX, "where it ends"), list[int](), list[tuple[int, int]]()
        if self._peek() == "directly":
            self._at += 1
            via.append(end)
        elif self._peek() == "via":
            self._at += 1
            while not via or self._peek() not in (None, "dropping", *rest[:1]):
                via.append(self._value(HEX, f"a {self.program.board.noun} on the way"))
        if self._peek() == "dropping":
            self._at += 1
            while not drops or self._peek() not in (None, *rest[:1]) or self._is_at_next_id():
                piece = self._value(Type(Form.PIECE), "a piece to drop")
                self._word("at")
                drops.append((piece, self._value(HEX, "where to drop it")))
        return NamedPath(end, tuple(via), tuple(drops))

    def _value(self, type_: Type, what: str) -> Value:
        folded = self._peek()
        if folded is None:
            raise self._fail(f"The action ends where it needs {what}.")
        token = self._tokens[self._at]
        value: Value
        if type_.form is Form.PIECE:
            length = self._id_length()
            value = self._piece(" ".join(self._tokens[self._at : self._at + length]), type_.name)
            self._at += length - 1
        elif type_.is_place:
            return self._place(token)
        elif type_.form is Form.NUMBER:
            if not _NUMBER.fullmatch(token):
                raise self._fail(f"{token!r} is not a number.")
            value = exact(Fraction(token))
        else:
            known = ("yes", "no") if type_.form is Form.TRUTH else self.program.kinds.get(type_.name, ())
            value = next((word for word in known if word.casefold() == folded), None)
            if value is None:
                raise self._fail(f"{token!r} is not one of {listed(known, 'or')}.")
            value = value == "yes" if type_.form is Form.TRUTH else value
        self._at += 1
        return value

    def _piece(self, token: str, type_name: str) -> int:
        visibility, pieces = self.words.visibility, self.program.pieces
        index = _with_id(self.program, token)
        if index is not None and index in visibility.handles:
            visibility.check(index, "id")
        if index is None:
            index = next((p for p, handle in visibility.handles.items() if handle.casefold() == token.casefold()), None)
        if index is None:
            names = [piece.name for piece in pieces if type_name in ("", piece.type)]
            raise self._fail(f"There is no {type_name or 'piece'} {token!r}.", lambda: self._stack_hint(token, names))
        if type_name not in ("", pieces[index].type):
            raise self._fail(f"{token} is not {'an' if type_name[0] in 'aeio' else 'a'} {type_name}.")
        return index

    def _stack_hint(self, token: str, names: list[str]) -> str:
        place = self.program.board.index.get(token.partition("/")[0].casefold())
        visibility = self.words.visibility
        here = frozenset(
            p for p, at in enumerate(self.facts[PLACES]) if at == place and not visibility.hides(p, "place")
        )
        if place is None or not here:
            begun = [name for name in names if name.casefold().startswith(f"{token.casefold()} ")]
            return f"Did you mean {listed(begun[:5], 'or')}?" if begun else suggestion(token, names)
        return f"Did you mean {listed(map(visibility.name, visibility.ordered(here, Type(Form.PIECE))), 'or')}?"

    def _place(self, token: str) -> int:
        board = self.program.board
        for length in range(min(board.longest_label, len(self._tokens) - self._at), 1, -1):
            words = enumerate(self._tokens[self._at + 1 : self._at + length], self._at + 1)
            label = token + "".join(f"{',' if at in self._after_commas else ' '}{word}" for at, word in words)
            if board.is_label(label) and (place := board.find(label)) is not None:
                self._at += length
                return place
        if (place := board.find(token)) is not None:
            self._at += 1
            return place
        attribute = self.program.attributes.get("hex.name")
        names: Sequence[str | None] = attribute.values if attribute and attribute.column is None else ()
        for length in (3, 2, 1):
            phrase = " ".join(self._tokens[self._at : self._at + length])
            found = _by_name(attribute).get(phrase.casefold(), []) if attribute and names else []
            if len(found) > 1:
                raise Ambiguous(f"{phrase} could be {listed((board.places[p] for p in found), 'or')}.", self._at + 1)
            if found:
                self._at += len(phrase.split())
                return found[0]
        piece, message = self.program.piece_index.get(token.casefold()), f"There is no {board.noun} {token!r}."
        if (
            piece is not None
            and piece not in self.words.visibility.hidden
            and (at := self.facts[PLACES][piece]) is not None
        ):
            raise self._fail(f"{message} That is a piece. Did you mean {board.places[at]}, where it is?")
        raise self._fail(message, lambda: suggestion(token, (*board.places, *(str(name) for name in names if name))))
