"""What a token entitles its holder to see and do."""

from kwdsl import Game
from kwdsl.record.playthrough import ForceNeeded
from kwdsl.referee.turn import REFEREE

from .messages import Refusal
from .store import Table


class Seat:
    def __init__(self, table: Table, token: str) -> None:
        self.table, self.game, seating = table, table.game, table.seating
        self.is_referee = token == seating.referee
        self.sides = [
            side
            for side, player in seating.players.items()
            if self.is_referee or token == seating.sides[side] or (token == seating.here and player == "here")
        ]
        if not self.sides:
            raise Refusal("denied", "No side of this game is played from this link.")
        self.sees_all = self.is_referee or self.game.state.actor is None
        self.is_alone = all(side in self.sides or player == "bot" for side, player in seating.players.items())
        """Whether no other person is playing."""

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

    @property
    def may_act(self) -> bool:
        """A typed die belongs to the side that called for it; before any has, to every person."""
        side = self.game.viewer()
        if self.game.state.actor is None or self.table.seating.players.get(side) == "bot":
            return False
        return side == REFEREE or side in self.sides

    def check_revision(self, revision: str) -> None:
        if revision != self.table.revision:
            raise Refusal("stale", "The game has moved on since this was chosen, so nothing was done.")

    def undone(self, *, force: bool) -> Game:
        """Takes back the last action of a person, with whatever bots have done since."""
        if force and not self.is_alone:
            raise Refusal("denied", "Only the referee can force an undo in a game between seats.")
        game, players = self.game, self.table.seating.players
        while True:
            try:
                game = game.undo(force=force)
            except ForceNeeded:
                # Its message quotes the action, which may be another side's secret.
                by = "force" if self.is_alone else "the referee"
                raise Refusal("undo", f"A die or a secret is in the way, so only {by} can take this back.") from None
            if players.get(game.viewer()) != "bot":
                break
        if game.viewer() not in (*self.sides, REFEREE):
            raise Refusal("denied", "The last action was another side's, so this seat cannot take it back.")
        return game
