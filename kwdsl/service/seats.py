"""What a token entitles its holder to see and do."""

import hashlib

from kwdsl import Game, RecordError
from kwdsl.record.errors import ForceNeeded
from kwdsl.record.format import Damaged
from kwdsl.record.game import numbering, playthrough_of, with_note
from kwdsl.record.numbering import Numbering
from kwdsl.referee.turn import REFEREE

from .messages import Refusal
from .saved import SavedGame, Version
from .store import NO_SEAT

STALE = "The game has moved on since this was chosen, so nothing was done."
_END_TAKEN_BACK = "The end of the game was taken back. Every seat could see everything and download the record."


def _ends_in_edit(game: Game) -> bool:
    """Whether `undo` would take back an edit."""
    count = len(game.actions)
    while count and game.dice == "auto" and game.at(count - 1).actor == "chance":
        count -= 1
    return count in playthrough_of(game).edits


class Seat:
    """One token at one version of its game."""

    def __init__(self, saved: SavedGame, version: Version, token: str) -> None:
        self.saved, self.version, self.token = saved, version, token
        self.game, seating = version.game, version.seating
        seats = self.game.state.seats
        self.players = {side: seating.players[seat] for side, seat in seats.items()}
        """Who plays each side now."""
        if not seating.holds(token):
            raise Refusal("denied", NO_SEAT)
        self.is_referee = token == seating.referee
        self._held = [
            seat
            for seat, player in seating.players.items()
            if self.is_referee or token == seating.sides[seat] or (token == seating.here and player == "here")
        ]
        self.sides = [side for side, seat in seats.items() if seat in self._held]
        if not self.sides:
            raise Refusal("denied", "No side of this game is played from this link.")
        self.sees_all = self.is_referee or self.game.state.actor is None
        self.is_alone = all(side in self.sides or player == "bot" for side, player in self.players.items())
        """Whether no other person is playing."""

    @classmethod
    def at(cls, saved: SavedGame, token: str) -> "Seat":
        """At the game as it stands."""
        try:
            return cls(saved, saved.current(), token)
        except Damaged:
            if token == saved.seats.read().referee:
                raise
            # The fault's description quotes actions, which may be another side's secrets.
            raise RecordError(f"{saved.name}: This record is damaged. The referee's link says where.") from None

    def viewer(self, side: str | None) -> str:
        """A seat with several sides sees as the one of them that is to act, or that acted last."""
        if self.sees_all:
            return side or REFEREE
        if side is not None and side not in self.sides:
            raise Refusal("denied", f"This seat sees only as {' or '.join(self.sides)}.")
        if side is not None or len(self.sides) == 1:
            return side or self.sides[0]
        actors = (self.game.at(at).actor for at in range(len(self.game.actions), -1, -1))
        return next((actor for actor in actors if actor in self.sides), None) or self.sides[0]

    def numbering(self, side: str | None = None) -> Numbering:
        """The counts of actions that this seat is shown, and that it gives as `at` and `since`."""
        return numbering(self.game, self.viewer(side))

    def true_count(self, count: int | None, side: str | None) -> int | None:
        return None if count is None else self.numbering(side).true(count)

    @property
    def revision(self) -> str:
        """It stands still during a run of secret actions, or the seat could count them by it."""
        start = self.numbering().ends[-1]
        if start == len(self.game.actions) or self.may_act:
            return self.version.revision
        return hashlib.sha256(f"{self.version.seating.referee}/{start}".encode()).hexdigest()[:16]

    @property
    def may_act(self) -> bool:
        """A typed die belongs to the side that called for it; before any has, to every person."""
        side = self.game.viewer()
        if self.game.state.actor is None or self.players.get(side) == "bot":
            return False
        return side == REFEREE or side in self.sides

    def check_revision(self, revision: str) -> None:
        if revision != self.revision:
            raise Refusal("stale", STALE)

    def done(self, action: str) -> Game:
        """The game after an action of this seat's."""
        side = self.game.viewer()
        if not self.may_act and self.game.state.actor is not None:
            raise Refusal("denied", f"It is for {side} to act, and this seat does not play it.")
        return self.game.do(action, by_referee=self.is_referee and side != REFEREE)

    def undone(self, *, force: bool) -> Game:
        """Takes back the last action of a person, with whatever bots have done since."""
        if force and not self.is_alone:
            raise Refusal("denied", "Only the referee can force an undo in a game between seats.")
        game, is_over = self.game, self.game.state.actor is None
        by = "force" if self.is_alone else "the referee"
        if is_over and not force:
            message = f"The end of the game showed every seat everything, so only {by} can take it back."
            raise Refusal("undo", message, forcible=self.is_alone)
        while True:
            is_edit = _ends_in_edit(game)
            if is_edit and not self.is_alone:
                raise Refusal("denied", "The last action was an edit, so only the referee can take it back.")
            try:
                game = game.undo(force=force)
            except ForceNeeded:
                # Its message quotes the action, which may be another side's secret.
                message = f"A die or a secret is in the way, so only {by} can take this back."
                raise Refusal("undo", message, forcible=self.is_alone) from None
            if is_edit or self.version.seating.player_to_act(game) != "bot":
                break
        if not is_edit and game.viewer() != REFEREE and game.state.seats[game.viewer()] not in self._held:
            raise Refusal("denied", "The last action was another side's, so this seat cannot take it back.")
        return with_note(game, _END_TAKEN_BACK) if is_over else game
