"""The games in a storage. Each is an ordinary record, with its seats in a hidden entry beside it."""

import re
import secrets
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from time import monotonic, strftime

from kwdsl import Game, RecordError, UsageError
from kwdsl.api.rulebook import rules_of
from kwdsl.record.disk import Conflict
from kwdsl.record.format import FORMAT
from kwdsl.storage.encoding import decode_text

from .files import Folder
from .lobby import names
from .messages import Player, Refusal, Strength
from .saved import SavedGame
from .seating import Seating, new_token, seats_of, ticket_of
from .storage import HIDDEN, Stamp, Storage, retried

IDLE_SECONDS = 300.0
"""A game that nobody has watched or used for this long is closed."""
SCRATCH_GAMES = 10
"""How many games are kept that were opened only to look at."""
NO_SEAT = "This link is not a seat at any game here. It may have been withdrawn. Ask the host for a new one."
_SHORTEST_TOKEN = 16
_NOT_A_TOKEN = f"{NO_SEAT} In a call, `seat` is a token that `create` gave, and not the name of a side."
DELETED = f"{HIDDEN}/deleted"
"""Holds a folder for each deleted game."""

_KEY = f"{HIDDEN}/key"
_RECORD = re.compile(r"[^/]*\.json")
_DELETED_RECORD = re.compile(rf"{re.escape(DELETED)}/[^/]+/{_RECORD.pattern}")
_FORMAT_FIELD = re.compile(rf'"format"\s*:\s*"{FORMAT}"')


class Store:
    """Its lock keeps a record and its seats under one name. Finding a known token needs no lock."""

    def __init__(self, storage: Storage) -> None:
        self.storage = storage
        self._lock = threading.RLock()
        self._games: dict[str, SavedGame] = {}
        self._others: dict[str, Stamp] = {}
        """The entries that have been read, and are not records."""
        if storage.stamp(_KEY) is None:
            with suppress(Conflict):
                storage.write(_KEY, new_token().encode(), None)
        self.key = decode_text(storage.read(_KEY)).strip() or new_token()

    @property
    def folder(self) -> Path:
        if not isinstance(self.storage, Folder):
            raise UsageError("These games are not kept in a folder.")
        return self.storage.path

    def _is_record(self, name: str, stamp: Stamp) -> bool:
        """In any encoding and any order of keys. A record that has since been damaged stays, to show its fault."""
        if name in self._games or self.storage.stamp(seats_of(name)):
            return True
        if self._others.get(name) != stamp and _FORMAT_FIELD.search(decode_text(self.storage.read(name))):
            return True
        self._others[name] = stamp
        return False

    def scan(self) -> list[tuple[SavedGame, Seating]]:
        """Every record, newest first. None is opened."""
        found = []
        with self._lock:
            for name in filter(_RECORD.fullmatch, self.storage.names()):
                with suppress(RecordError):
                    if name.isprintable() and (stamp := self.storage.stamp(name)) and self._is_record(name, stamp):
                        saved = self._games.setdefault(name, SavedGame(self.storage, name))
                        found.append((stamp.modified, saved, saved.seats.read()))
        return [(saved, seating) for _, saved, seating in sorted(found, key=lambda one: -one[0])]

    def in_use(self) -> list[SavedGame]:
        return [saved for saved in self._games.copy().values() if saved.is_open or saved.is_watched]

    def close_idle(self) -> None:
        for saved in self.in_use():
            if not saved.is_watched and monotonic() - saved.used_at > IDLE_SECONDS:
                saved.close()

    def known(self, token: str) -> SavedGame | None:
        """The game that a token is known to be for, without a look at the storage."""
        for saved in self._games.copy().values():
            seating = saved.seats.last_read
            if seating and seating.holds(token):
                return saved
        return None

    def find(self, token: str) -> SavedGame:
        known = self.known(token)
        if known and known.stamp():
            return known
        with self._lock:
            found = next((saved for saved, seating in self.scan() if seating.holds(token)), None)
            if known and found and found is not known:  # Another server has renamed it.
                self._games.pop(known.name, None)
            saved = found or self.known(token)
        if saved is None:
            raise Refusal("denied", NO_SEAT if len(token) >= _SHORTEST_TOKEN else _NOT_A_TOKEN)
        return saved

    def token_for(self, ticket: str) -> str:
        given = ticket.encode(errors="replace")

        def among(seatings: Iterable[Seating | None]) -> str | None:
            tokens = (token for seating in seatings if seating for token in seating.tokens)
            return next((token for token in tokens if secrets.compare_digest(ticket_of(token).encode(), given)), None)

        known = (saved.seats.last_read for saved in self._games.copy().values())
        token = among(known) or among(seating for _, seating in self.scan())
        if token is None:
            raise Refusal("denied", "This is not the ticket of any seat here. Its seat may have been withdrawn.")
        return token

    def refereed(self, token: str) -> SavedGame:
        """The game whose referee has this token. Its record is not opened, so it may be a damaged one."""
        saved = self.find(token)
        if not saved.seats.read().is_referee(token):
            raise Refusal("denied", "This needs the referee's link.")
        return saved

    def _is_free(self, name: str, but: str = "") -> bool:
        return all(names.folded(other) != names.folded(name) for other in self.storage.names() if other != but)

    def _numbered(self, stem: str) -> Iterator[str]:
        """Free names. The seats of a record that is lost keep its name, so that their tokens open no later game."""
        taken = set(map(names.folded, self.storage.names()))
        numbered = (f"{stem}-{n}.json" for n in count(1))
        return (name for name in numbered if taken.isdisjoint(map(names.folded, (name, seats_of(name)))))

    def _check_is_listed(self, saved: SavedGame) -> None:
        if self._games.get(saved.name) is not saved:  # Another call has just deleted it.
            raise Refusal("denied", NO_SEAT)

    def rename(self, saved: SavedGame, typed: str) -> None:
        name = names.file_name(typed)
        with self._lock:
            self._check_is_listed(saved)
            old = saved.name
            if not self._is_free(name, but=old):
                raise UsageError(f"There is already a file named {name}. Choose another name.")
            if name != old:
                saved.move(name)
                self._games[name] = saved
                del self._games[old]

    def delete(self, saved: SavedGame) -> None:
        """Nothing is destroyed: all goes to a new folder in `DELETED`."""
        with self._lock:
            self._check_is_listed(saved)
            name = saved.name
            saved.move(f"{DELETED}/{strftime('%Y-%m-%d')}-{secrets.token_hex(6)}/{name}")
            del self._games[name]
        saved.notify()  # Only now are its watchers refused.

    def _clear_scratch(self) -> None:
        """The latest are spared, since a page may still lead back to them."""
        scratch = [saved for saved, seating in self.scan() if seating.is_scratch and not saved.is_watched]
        for saved in scratch[SCRATCH_GAMES - 1 :]:
            with suppress(RecordError, Refusal):
                self.delete(saved)

    def restore(self, token: str) -> SavedGame:
        """The deleted game whose referee has this token. It gets a number if its name has since been taken."""
        with self._lock:
            deleted = (
                SavedGame(self.storage, name) for name in self.storage.names() if _DELETED_RECORD.fullmatch(name)
            )
            saved = next((one for one in deleted if one.seats.read().is_referee(token)), None)
            if saved is None:
                raise UsageError("That is not the referee's link of a deleted game. It may have been restored already.")
            name = saved.name.rpartition("/")[2]
            saved.move(name if self._is_free(name) else next(self._numbered(name.removesuffix(names.SUFFIX))))
            self._games[saved.name] = saved
        return saved

    def add(
        self,
        game: Game,
        players: Mapping[str, Player],
        sources: Sequence[str] | None,
        strength: Strength = "normal",
        *,
        is_scratch: bool = False,
    ) -> SavedGame:
        """`sources` are the catalogue's ids of its rules, or None if they have yet to be looked for."""
        stem = re.sub(r"[^a-z0-9]+", "-", game.book.title.partition(":")[0].lower())[:40].strip("-") or "game"
        sides = {side: new_token() for side in game.book.sides}
        seating = Seating(sides=sides, players=dict(players), strength=strength, is_scratch=is_scratch)
        if is_scratch:
            stem = f"trial-{stem}"
            self._clear_scratch()
        if sources is not None:
            seating = seating.with_sources(sources, rules_of(game.book).digest)

        def create() -> SavedGame:
            """It conflicts if another server has just taken the name."""
            saved = SavedGame(self.storage, next(free))
            saved.create(game, seating)
            self._games[saved.name] = saved
            return saved

        with self._lock:
            free = self._numbered(stem)
            return retried(create)
