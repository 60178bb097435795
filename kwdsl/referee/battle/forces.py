"""Who fights a battle and where, found from its fields with no knowledge of the game."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from kwdsl_interpreter.actions.battles import Battle, odds_lines
from kwdsl_interpreter.english import capitalised
from kwdsl_interpreter.errors import Fault, Secret, Span
from kwdsl_interpreter.ir.expressions import Field
from kwdsl_interpreter.ir.instructions import Chance, Store
from kwdsl_interpreter.ir.program import PLACES, Program
from kwdsl_interpreter.ir.types import SIDE, Form, Type
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Frame, Position
from kwdsl_interpreter.views.wording import Narrator

from .course import Moment, frames_of
from .results import Force

_NOWHERE = Span("", 0, 0)


def fullest(program: Program, battle: Battle, moments: Sequence[Moment]) -> Moment:
    """The last of these at which the occasion that does the fighting is open, if there is one."""
    return max(reversed(moments), key=lambda one: len(_main_frames(program, battle, one.position)))


class Forces:
    """A side's pieces are those of the first type that the fields name for it, which leaves out cargo and chits."""

    def __init__(self, narrator: Narrator, battle: Battle, position: Position) -> None:
        self._narrator, self._program, self._position = narrator, narrator.program, position
        self._frames = _main_frames(self._program, battle, position)
        self._by_side: dict[str, list[int]] = {}
        for piece in dict.fromkeys(piece for found in self._values(Form.PIECE) for piece in found):
            if side := self._side_of(piece):
                own = self._by_side.setdefault(side, [])
                if not own or self._program.pieces[own[0]].type == self._program.pieces[piece].type:
                    own.append(piece)
        self._attacker = self._frames[0].fields.get("actor") or next(iter(self._by_side), None)

    @property
    def pieces(self) -> list[int]:
        return [piece for own in self._by_side.values() for piece in own]

    def title(self) -> str:
        """That which the rulebook gives the action; or else that of the occasion that does the fighting."""
        names = [frame.names[0] for frame in self._frames]
        name = names[0] if names[0] in self._program.titles else names[-1]
        return capitalised(self._program.title_of(name).removeprefix("the "))

    def sides(self, words: Words) -> tuple[Force, ...]:
        return tuple(
            Force(
                side=side,
                title=capitalised(words.shown(side, SIDE)),
                attacks=side == self._attacker,
                pieces=tuple(map(words.visibility.name, words.visibility.ordered(frozenset(own), Type(Form.PIECE)))),
            )
            for side, own in sorted(self._by_side.items(), key=lambda pair: (pair[0] != self._attacker, pair[0]))
        )

    def places(self) -> tuple[str, ...]:
        """The hexes of the first field that has any, or else those of the defenders."""
        board, places = self._program.board, self._position.facts[PLACES]
        held = [places[piece] for side, own in self._by_side.items() if side != self._attacker for piece in own]
        for found in (*self._values(Form.HEX, Form.PLACE), held):
            if hexes := {place for place in found if board.is_hex(place)}:
                return tuple(board.places[place] for place in sorted(hexes))
        return ()

    def _values(self, *forms: Form) -> Iterator[list[int]]:
        """The members of each field of those forms, in the order in which they were fixed, unless they are secret."""
        for frame in self._frames:
            fields = _fields_of(self._program, frame.block)
            for field in (fields[key] for key in frame.fields if key in fields):
                if field.type.member.form in forms and field.type.form is not Form.MAP:
                    with suppress(Secret, Fault):
                        value = self._narrator.evaluator.value(field, self._position, {})
                        if value is not None:
                            yield sorted(value) if field.type.is_collection else [value]

    def _side_of(self, piece: int) -> str | None:
        side = self._program.attributes.get(f"{self._program.pieces[piece].type}.side")
        visibility = self._narrator.words.visibility
        if side is None or visibility.hides(piece, "side") or visibility.hides(piece, "place"):
            return None
        found: str | None = (side.values if side.column is None else self._position.facts[side.column])[piece]
        return found


def _main_frames(program: Program, battle: Battle, position: Position) -> list[Frame]:
    """The battle's own frame, and the first within it that has `odds` lines or holds the result."""
    root, *inner = frames_of(battle, position)
    fighting = (f for f in inner if odds_lines(program, f.block) or battle.result in _fields_of(program, f.block))
    return [root, *filter(None, [next(fighting, None)])]


@lru_cache(maxsize=256)
def _fields_of(program: Program, index: int) -> dict[str, Field]:
    """An occasion's parameters and variables, without those of its loops."""
    block = program.blocks[index]
    intos = (step.into for one in program.blocks for step in one.code if isinstance(step, Store | Chance))
    found = {into.key: into for into in intos if isinstance(into, Field) and into.owner in block.names}
    found |= {one.name: Field(one.type, _NOWHERE, block.names[0], one.name) for one in block.parameters}
    return {key: field for key, field in found.items() if "#" not in key}
