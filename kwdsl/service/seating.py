"""Who plays each side of a game, the tokens of its seats, and the hidden file that holds them."""

import secrets
import threading
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kwdsl import RecordError

from .files import HIDDEN, Stat, stat_of, write_private
from .messages import Player


def new_token() -> str:
    return secrets.token_urlsafe(18)


class Seating(BaseModel):
    model_config = ConfigDict(frozen=True)

    referee: str = Field(default_factory=new_token)
    here: str = Field(default_factory=new_token)
    sides: dict[str, str] = {}
    players: dict[str, Player] = {}
    sources: list[str] | None = None
    """The catalogue's ids of the game and its variants. Empty if they are not all there."""
    sources_of: str = ""
    """The digest of the rules that `sources` were found for. They say nothing of a record that holds other rules."""
    rewinds: int = 0
    """Counted into the revision, so that no position has the same one twice."""

    def holds(self, token: str) -> bool:
        tokens = (self.referee, self.here, *self.sides.values())
        return any(secrets.compare_digest(token.encode(), known.encode()) for known in tokens)

    def is_referee(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self.referee.encode())

    def for_sides(self, sides: Iterable[str]) -> Self:
        """With a new seat for each side, played here."""
        tokens = {side: new_token() for side in sides}
        return self.model_copy(update={"sides": tokens, "players": dict.fromkeys(tokens, "here")})

    def with_sources(self, sources: Iterable[str], digest: str) -> Self:
        return self.model_copy(update={"sources": list(sources), "sources_of": digest})

    def rewound(self) -> Self:
        return self.model_copy(update={"rewinds": self.rewinds + 1})

    def reassigned(self, players: Mapping[str, Player]) -> Self:
        """A side that is given to the host or to a bot is taken from whoever has its link."""
        taken = [self.sides[side] for side, player in players.items() if player not in ("link", self.players[side])]
        return self.model_copy(update={"players": self.players | dict(players)}).without(taken)

    def without(self, withdrawn: Collection[str]) -> Self:
        """With a new token in the place of each of these."""

        def kept(token: str) -> str:
            return new_token() if token in withdrawn else token

        sides = {side: kept(token) for side, token in self.sides.items()}
        return self.model_copy(update={"referee": kept(self.referee), "here": kept(self.here), "sides": sides})


def _seats_of(record: Path) -> Path:
    return record.parent / HIDDEN / f"{record.name}.seats"


class SeatingFile:
    """The seating of one record. Another server on the same folder may write it too."""

    def __init__(self, record: Path) -> None:
        self._path = _seats_of(record)
        self._lock = threading.RLock()
        self._stat: Stat = ()
        self.last_read: Seating | None = None

    def read(self) -> Seating:
        """The same object until the file changes. A record that has no seats yet gets them."""
        with self._lock:
            stat = stat_of(self._path)
            if self.last_read is not None and stat in ((), self._stat):
                return self.last_read
            try:
                self.last_read, self._stat = Seating.model_validate_json(self._path.read_bytes()), stat
            except (FileNotFoundError, ValidationError):
                return self.write(self.last_read or Seating())
            except OSError as error:
                raise RecordError(f"{self._path}: This cannot be read: {error.strerror}.") from None
            return self.last_read

    def write(self, seating: Seating) -> Seating:
        with self._lock:
            write_private(self._path, seating.model_dump_json())
            self.last_read, self._stat = seating, stat_of(self._path)
        return seating

    def follow(self, record: Path) -> None:
        """To the record's new name or folder. It replaces any seats that an earlier record of that name left."""
        with self._lock:
            seating, old, new = self.read(), self._path, _seats_of(record)
            write_private(new, seating.model_dump_json())
            self._path, self._stat = new, stat_of(new)
            with suppress(OSError):
                if not old.samefile(new):  # They are one file if only the case differs, on some systems.
                    old.unlink()
