"""Finishing a half-built action with something that it may not hold, so that the rules can say why not."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.actions import Mode, Parameter
from kwdsl_interpreter.ir.instructions import Manner
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import PLACE, Env, Form, Type, Value
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.routes.paths import NamedPath

from .decisions import Prompt, with_bound
from .legal import Drafting
from .notation import Reader, Reading

_TRIED = 3
"""How many values are tried for each parameter that the question leaves open."""
_ATTEMPTS = 4


class _Slot(NamedTuple):
    """A parameter that could take the thing asked about."""

    drafting: Drafting
    reading: Reading
    given: list[Value]
    stage: int
    value: Value


class Attempts:
    """The actions that a player might mean by pointing at a piece or place.

    Raises `Malformed` if `word` is no piece or place.
    """

    def __init__(self, prompt: Prompt, words: Words, word: str) -> None:
        self.prompt, self.words, self.board = prompt, words, words.program.board
        self.reader, self.places = Reader(words, prompt.position.facts), prompt.position.facts[PLACES]
        is_place = word.casefold() in self.board.index
        self.piece = None if is_place else self.reader.single(word, Type(Form.PIECE))
        self.place = self.reader.single(word, PLACE) if is_place else self._place_of(self.piece)

    def _place_of(self, piece: Value) -> Value:
        return None if self.words.visibility.hides(piece, "place") else self.places[piece]

    def texts(self, text: str, is_legal: Callable[[str], bool]) -> list[str]:
        """Whole actions that start with `text` and hold the thing: one that is legal, or else a few to compare."""
        for _, slot in sorted(self._slots(text), key=lambda pair: pair[0]):
            if found := list(islice(self._filled(slot, 0, {"actor": self.prompt.actor}), _ATTEMPTS)):
                # A refused path may cross the whole map, which is too slow to explain more than once.
                is_path = slot.drafting.action.parameters[slot.stage].mode is Mode.PATH
                return list(islice(filter(is_legal, found), 1)) or (found[:1] if is_path else found)
        return []

    def _slots(self, text: str) -> Iterator[tuple[tuple[int, ...], _Slot]]:
        readings = {reading.action.name: reading for reading in self.reader.read_start(text)}
        for offer in self.prompt.offers:
            if offer.action in readings and offer.manner is not Manner.UNLISTED:
                drafting, reading = self.prompt.drafting(offer), readings[offer.action]
                given = with_bound(drafting, reading.values)
                given += drafting.bound[len(given) :]
                env = {"actor": self.prompt.actor}
                env |= {
                    parameter.name: value for parameter, value in zip(drafting.action.parameters, given, strict=False)
                }
                for stage, parameter in list(enumerate(drafting.action.parameters))[len(given) :]:
                    member = parameter.type.member
                    is_piece = self.piece is not None and member == Type(Form.PIECE, self._type_of_piece())
                    if is_piece or (self.place is not None and (member.is_place or parameter.mode is Mode.PATH)):
                        value = self.piece if is_piece else self.place
                        if parameter.mode is Mode.PATH:
                            # A piece stands for the end of a path only once the travellers have been chosen.
                            is_outside = self.piece is not None and stage > len(given) + bool(reading.picked)
                        else:
                            is_outside = value not in self._domain(drafting, parameter, env)
                        is_far = is_piece and bool(reading.picked) and self._place_of(reading.picked[0]) != self.place
                        # Lower is likelier: an ordinary offer, a value in range, a piece near those picked.
                        rank = (offer.is_free, is_outside, is_far, stage, not self.prompt.is_possible(offer))
                        yield rank, _Slot(drafting, reading, given, stage, value)

    def _type_of_piece(self) -> str:
        return self.words.program.pieces[self.piece or 0].type

    def _domain(self, drafting: Drafting, parameter: Parameter, env: Env) -> Value:
        """Empty if it cannot be worked out, as may happen once the action is already wrong."""
        with suppress(Fault, KeyError):
            return drafting.domain(parameter, env)
        return ()

    def _nearest(self, drafting: Drafting, parameter: Parameter, env: Env) -> list[Value]:
        member, board = parameter.type.member, self.board
        if parameter.mode is Mode.PATH:
            return list(board.neighbours[self.place] if board.is_hex(self.place) else range(len(board.labels)))
        domain = self.words.visibility.ordered(self._domain(drafting, parameter, env), member)
        if member.form is Form.PIECE:
            domain = [piece for piece in domain if not self.words.visibility.hides(piece, "place")]

        def distance(value: Value) -> int:
            place: Value = self.places[value] if member.form is Form.PIECE else value if member.is_place else None
            return board.distance(place, self.place) if board.is_hex(place) and board.is_hex(self.place) else 0

        return sorted(domain, key=distance)

    def _filled(self, slot: _Slot, stage: int, env: Env) -> Iterator[str]:
        parameters = slot.drafting.action.parameters
        if stage == len(parameters):
            yield " ".join(
                part if isinstance(part, str) else self._written(parameters[part], env, slot.reading)
                for part in slot.drafting.action.template
            )
            return
        parameter = parameters[stage]
        if stage < len(slot.given):
            yield from self._filled(slot, stage + 1, {**env, parameter.name: slot.given[stage]})
            return
        picked = list(slot.reading.picked) if stage == len(slot.given) else []
        if stage == slot.stage:
            options = [[*picked, slot.value]]
        else:
            options = [picked] if picked else [[one] for one in self._nearest(slot.drafting, parameter, env)[:_TRIED]]
        for members in options:
            value = frozenset(members) if parameter.mode is Mode.SET else members[-1]
            if parameter.mode is Mode.EACH:
                pieces = _as_typed(env[parameter.over], slot.reading)
                value = tuple(sorted(zip(pieces, members + members[-1:] * len(pieces), strict=False)))
            yield from self._filled(slot, stage + 1, {**env, parameter.name: value})

    def _written(self, parameter: Parameter, env: Env, reading: Reading) -> str:
        value = env[parameter.name]
        if parameter.mode is Mode.PATH:
            return self.words.token(value.end if isinstance(value, NamedPath) else value, PLACE)
        members = [value]
        if parameter.mode is Mode.SET:
            members = _as_typed(value, reading)
        elif parameter.mode is Mode.EACH:
            members = [dict(value)[piece] for piece in _as_typed(env[parameter.over], reading)]
        return ", ".join(self.words.token(member, parameter.type.member) for member in members)


def _as_typed(members: frozenset[Value], reading: Reading) -> list[Value]:
    return list(dict.fromkeys([*(member for member in reading.order if member in members), *sorted(members)]))
