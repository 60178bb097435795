"""The service as a web worker drives it. All that passes between them is JSON text."""

import json
import random
from collections.abc import Callable

from pydantic import BaseModel, ValidationError

from kwdsl import Game, RecordError, RulebookError, UsageError
from kwdsl.referee.turn import REFEREE
from kwdsl.service import Refusal, Service
from kwdsl.service import messages as m
from kwdsl.service.seats import Seat

from . import positions
from .mirror import Mirror
from .offer import Offer, Published


class Position(BaseModel):
    position: str
    """Empty for the start of the game as the site offers it."""


class Opened(BaseModel):
    seat: str


class Host:
    def __init__(self, offer: Offer) -> None:
        self._rulebooks = Published(offer)
        self.reset()

    def reset(self) -> None:
        """Forgets every game. It is also the first thing to do after a snapshot, or all visits would share a seed."""
        random.seed()
        self._mirror = Mirror()
        self.service = self._new_service()
        self._mirror.changes()  # The host's key guards nothing here, and need not be stored.

    def _new_service(self) -> Service:
        return Service(self._mirror, self._rulebooks, trust="all")

    def take(self, entries: str) -> None:
        """What the browser holds at the start, or what another tab has since changed."""
        self._mirror.take(changed := json.loads(entries))
        if None in changed.values():  # A service would go on knowing the seats of a game that has been deleted.
            self.service = self._new_service()

    def changes(self) -> str:
        return json.dumps(self._mirror.changes(), ensure_ascii=False)

    def move_bots(self) -> bool:
        """One action for each bot that is to act. False if there was none."""
        return self.service.bots.move_all()

    def call(self, name: str, request: str) -> str:
        """An object with the `result`, or a `Failure`."""
        own: dict[str, Callable[[str], BaseModel]] = {"record": self._record, "link": self._link, "open": self._open}
        try:
            try:
                reply = own[name](request) if name in own else self.service.call(name, json.loads(request))
            except ValidationError as error:
                raise Refusal.of_fields(error.errors()) from None
            except (UsageError, RecordError, RulebookError) as error:
                raise Refusal("usage", str(error)) from None
        except Refusal as refusal:
            return refusal.failure.model_dump_json(context=m.REMOTE)
        return f'{{"result":{reply.model_dump_json(context=m.REMOTE)}}}'

    def _record(self, request: str) -> BaseModel:
        """Any seat may have it, since it lies in the player's own browser."""
        saved = self.service.store.find(m.Seated.model_validate_json(request).seat)
        return self.service.call("record", {"seat": saved.seats.read().referee})

    def _link(self, request: str) -> Position:
        asked = m.Past.model_validate_json(request)
        seat = Seat.at(self.service.store.find(asked.seat), asked.seat)
        count = seat.true_count(asked.at, asked.side)
        count = len(seat.game.actions) if count is None else count
        return Position(position=positions.packed(seat.game, count, seat.viewer(asked.side), self._rulebooks))

    def _open(self, request: str) -> Opened:
        """No side is a bot's, or the position would not stay as it was sent."""
        offer = self._rulebooks.offer
        if text := Position.model_validate_json(request).position:
            game, linked = positions.unpacked(text, self._rulebooks)
            side = linked.side
        else:
            game = Game.new(self._rulebooks.load([offer.game.id, *offer.ticked]), seed=1)
            side = game.viewer()
        seating = self.service.store.add(game, dict.fromkeys(game.book.sides, "here"), None).current().seating
        seat = seating.referee if side == REFEREE else seating.sides.get(game.state.seats.get(side, ""), seating.here)
        return Opened(seat=seating.here if side == game.viewer() else seat)
