"""A whole position, drawn at random from those that a side cannot tell from the true one.

It is made from a veiled turn and the generator alone, so it owes nothing to the secrets. It has no veil: the `hide`
rules apply to it as in any game, and each side plays on from what it sees there.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from random import Random

from kwdsl.referee.turn import Turn
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import Form
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.visibility import Visibility

from .deal import Deal

_PLACINGS = 20
"""The most places that are tried for an unseen piece in order to break no invariant."""


def drawn(veiled: Turn, random: Random) -> Turn:
    """Use it within `veiled.rules.running`. A turn with no veil hides nothing, and is its own draw."""
    if not veiled.position.veil:
        return veiled
    draw = _Draw(veiled, random)
    draw.deal()
    draw.place_unseen()
    return Turn(veiled.rules, draw.position)


class _Draw:
    def __init__(self, veiled: Turn, random: Random) -> None:
        veil = veiled.position.veil
        assert veil
        self.engine, self.program, self.side, self.random = veiled.rules.engine, veiled.rules.program, veil.side, random
        self.hidden = {piece: frozenset(names) for piece, names in sorted(_of_pieces(veil.hidden))}
        self.position = veiled.position._replace(facts=veiled.position.facts[:-1])

    def _broken(self, position: Position) -> int:
        try:
            return len(self.engine.machine.broken_invariants(position))
        except Fault:
            return len(self.program.invariants)

    def _hidden_in(self, position: Position, among: list[int]) -> dict[int | None, dict[str, int]]:
        try:
            return Visibility.of(self.engine.fast, position, self.side, among).hidden
        except Fault:  # A rule need not make sense of a place where the piece can never be.
            return {}

    def _misfit(self, position: Position, pieces: list[int]) -> int:
        """How many of these pieces would show otherwise than they do, and how many invariants would fail."""
        hidden = self._hidden_in(position, pieces)
        seen = (piece for piece in pieces if "place" not in self.hidden[piece])
        return sum(self.hidden[piece] != set(hidden.get(piece, ())) for piece in seen) + self._broken(position)

    def _lookalikes(self) -> list[list[int]]:
        """The nameless pieces, in groups that show the same. An exchange within one leaves `hidden` as it is."""
        printed = [one for one in self.program.attributes.values() if one.column is None]
        groups = defaultdict[tuple[object, ...], list[int]](list)
        for piece, names in self.hidden.items():
            if "id" in names:
                owner = self.program.pieces[piece].type
                shown = (one.values[piece] for one in printed if one.owner == owner and one.name not in names)
                groups[owner, names, *shown].append(piece)
        return list(groups.values())

    def deal(self) -> None:
        """Shuffles each group. If that would show or break a rule, it is shuffled by those exchanges that do not."""
        for group in self._lookalikes():
            roles = dict(zip(group, self.random.sample(group, len(group)), strict=True))
            misfit = self._misfit(self.position, group)
            if self._accepted(roles, group, misfit) is not None:
                continue
            for index, piece in enumerate(group):
                if (other := self.random.choice(group[index:])) != piece:
                    after = self._accepted({piece: other, other: piece}, group, misfit)
                    misfit = misfit if after is None else after

    def _accepted(self, roles: dict[int, int], group: list[int], misfit: int) -> int | None:
        """Makes a deal unless it fits worse, and then gives its misfit."""
        position = Deal(self.program, roles).position(self.position)
        if (after := self._misfit(position, group)) > misfit:
            return None
        self.position = position
        return after

    def place_unseen(self) -> None:
        """Puts each piece whose place is hidden where it would be hidden, and if it can, where it breaks no rule."""
        unseen = [piece for piece, names in self.hidden.items() if "place" in names]
        if not unseen:
            return
        places, broken = self._plausible_places(), self._broken(self.position)
        for piece in unseen:
            for position in islice(self._hidings(piece, places), _PLACINGS):
                if self._broken(position) <= broken:
                    self.position = position
                    break

    def _hidings(self, piece: int, places: list[int | None]) -> Iterator[Position]:
        now = self.position.facts[PLACES]
        for place in self.random.sample(places, len(places)):
            position = self.position.with_column(PLACES, (*now[:piece], place, *now[piece + 1 :]))
            if "place" in self._hidden_in(position, [piece]).get(piece, ()):
                yield position

    def _plausible_places(self) -> list[int | None]:
        """Nowhere, the boxes, and each hex whose printed terrain some piece is seen to stand on, so not the sea."""
        board = self.program.board
        printed = (one for one in self.program.attributes.values() if one.owner == "hex" and one.column is None)
        terrain = [one.values for one in printed if one.type.form is Form.KIND]
        occupied = [place for place in self.position.facts[PLACES] if board.is_hex(place)]
        trodden = [(values, {values[place] for place in occupied}) for values in terrain] if occupied else []
        hexes = (at for at in range(len(board.labels)) if all(values[at] in kinds for values, kinds in trodden))
        return [None, *hexes, *range(len(board.labels), len(board.places))]


def _of_pieces(hidden: dict[int | None, dict[str, int]]) -> Iterator[tuple[int, dict[str, int]]]:
    return ((piece, names) for piece, names in hidden.items() if piece is not None)
