"""Who plays each side of a game, the tokens of its seats, and the hidden entry that holds them."""

import hashlib
import secrets
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kwdsl import Game, RecordError

from .messages import Player, Strength
from .storage import HIDDEN, Stamp, Storage, retried


def new_token() -> str:
    return secrets.token_urlsafe(18)


def ticket_of(token: str) -> str:
    """What stands for a token in an address. The token cannot be worked out from it."""
    return hashlib.sha256(f"watch {token}".encode()).hexdigest()[:32]


class Seating(BaseModel):
    model_config = ConfigDict(frozen=True)

    referee: str = Field(default_factory=new_token)
    here: str = Field(default_factory=new_token)
    sides: dict[str, str] = {}
    players: dict[str, Player] = {}
    """These two go by seat. A seat is named after the side at which it starts, even once it plays another."""
    strength: Strength = "normal"
    """Of every bot in the game."""
    sources: list[str] | None = None
    """The catalogue's ids of the game and its variants. Empty if they are not all there."""
    sources_of: str = ""
    """The digest of the rules that `sources` were found for. They say nothing of a record that holds other rules."""
    rewinds: int = 0
    """Counted into the revision, so that no position has the same one twice."""
    is_scratch: bool = False
    """Whether the game was opened only to look at, and nothing has been played in it. Such a game is not listed."""
    trial_of: list[str] = []
    """For a trial, which has no `sources`: the catalogue's ids of the rules whose picture of the map it may use."""

    @property
    def tokens(self) -> tuple[str, ...]:
        return self.referee, self.here, *self.sides.values()

    def holds(self, token: str) -> bool:
        return any(secrets.compare_digest(token.encode(), known.encode()) for known in self.tokens)

    def is_referee(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self.referee.encode())

    def player_to_act(self, game: Game) -> Player | None:
        """Who is at the seat that must act, or that called for the die."""
        return self.players.get(game.state.seats.get(game.viewer(), ""))

    def for_sides(self, sides: Iterable[str]) -> Self:
        """With a new seat for each side, played here."""
        tokens = {side: new_token() for side in sides}
        return self.model_copy(update={"sides": tokens, "players": dict.fromkeys(tokens, "here")})

    def with_sources(self, sources: Iterable[str], digest: str) -> Self:
        return self.model_copy(update={"sources": list(sources), "sources_of": digest})

    def kept(self) -> Self:
        return self.model_copy(update={"is_scratch": False})

    def rewound(self) -> Self:
        return self.model_copy(update={"rewinds": self.rewinds + 1})

    def reassigned(self, players: Mapping[str, Player]) -> Self:
        """A side that is given to the host or to a bot is taken from whoever has its link."""
        taken = [self.sides[side] for side, player in players.items() if player not in ("link", self.players[side])]
        return self.model_copy(update={"players": self.players | dict(players)}).without(taken)

    def with_strength(self, strength: Strength | None) -> Self:
        return self.model_copy(update={"strength": strength or self.strength})

    def without(self, withdrawn: Collection[str]) -> Self:
        """With a new token in the place of each of these."""

        def kept(token: str) -> str:
            return new_token() if token in withdrawn else token

        sides = {side: kept(token) for side, token in self.sides.items()}
        return self.model_copy(update={"referee": kept(self.referee), "here": kept(self.here), "sides": sides})


def seats_of(record: str) -> str:
    """The name under which a record's seating is stored."""
    folder, slash, name = record.rpartition("/")
    return f"{folder}{slash}{HIDDEN}/{name}.seats"


class StoredSeating:
    """The seating of one record. Another server on the same storage may write it too."""

    def __init__(self, storage: Storage, record: str) -> None:
        self._storage, self._name = storage, seats_of(record)
        self._lock = threading.RLock()
        self._stamp: Stamp | None = None
        self.last_read: Seating | None = None

    def read(self) -> Seating:
        """The same object until it is written. A record that has no seats yet gets them."""
        with self._lock:
            return retried(self._read)

    def _read(self) -> Seating:
        stamp = self._storage.stamp(self._name)
        if self.last_read is not None and stamp in (None, self._stamp):
            self._stamp = stamp
            return self.last_read
        if stamp:
            with suppress(ValidationError):
                self.last_read, self._stamp = Seating.model_validate_json(self._storage.read(self._name)), stamp
                return self.last_read
        return self._write(self._name, self.last_read or Seating(), stamp)

    def create(self, seating: Seating) -> None:
        """Raises `Conflict` if there are seats under this name."""
        with self._lock:
            self._write(self._name, seating, None)

    def discard(self) -> None:
        with suppress(RecordError):
            self._storage.remove(self._name)

    def update(self, change: Callable[[Seating], Seating]) -> Seating:
        """`change` is called again if another server has written the seating meanwhile."""
        with self._lock:
            return retried(lambda: self._write(self._name, change(self._read()), self._stamp))

    def follow(self, record: str) -> None:
        """To the record's new name. It replaces any seats that an earlier record of that name left."""
        with self._lock:
            old, new = self._name, seats_of(record)
            self._write(new, self.read(), self._storage.stamp(new))
            with suppress(RecordError):
                # They are one file if only the case differs, on some systems.
                if old.casefold() != new.casefold() or {old, new} <= set(self._storage.names()):
                    self._storage.remove(old)

    def _write(self, name: str, seating: Seating, over: Stamp | None) -> Seating:
        self._stamp = self._storage.write(name, seating.model_dump_json().encode(), over)
        self._name, self.last_read = name, seating
        return seating
