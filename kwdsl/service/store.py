"""The games in a folder. Each is an ordinary record, with a file of its seats in a hidden folder beside it."""

import os
import re
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from time import monotonic, strftime

from kwdsl import Game, RecordError, UsageError
from kwdsl.api.rulebook import rules_of
from kwdsl.record import disk
from kwdsl.record.format import FORMAT
from kwdsl.storage.encoding import decode_text

from .files import HIDDEN, Stat, inside, stat_of, write_private
from .lobby import names
from .messages import Player, Refusal
from .saved import SavedGame
from .seating import Seating, new_token

IDLE_SECONDS = 300.0
"""A game that nobody has watched or used for this long is closed."""
NO_SEAT = "This link is not a seat at any game here. It may have been withdrawn. Ask the host for a new one."
DELETED = Path(HIDDEN, "deleted")
"""Holds a folder for each deleted game."""

_FORMAT_FIELD = re.compile(rf'"format"\s*:\s*"{FORMAT}"')


class Store:
    """Its lock keeps a record and its seats under one name. Finding a known token needs no lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._lock = threading.RLock()
        self._games: dict[str, SavedGame] = {}
        self._is_record: dict[str, tuple[Stat, bool]] = {}
        key = self.folder / HIDDEN / "key"
        if not os.path.isfile(key):
            with suppress(disk.Conflict):
                write_private(key, new_token(), over=False)
        self.key = key.read_text(encoding="utf-8").strip() or new_token()

    def _game_at(self, path: Path) -> SavedGame:
        return self._games.get(path.name) or self._games.setdefault(path.name, SavedGame(path))

    def _holds_record(self, path: Path, stat: Stat) -> bool:
        """In any encoding and any order of keys. A record that has since been damaged stays, to show its fault."""
        if not (path.name.isprintable() and os.path.isfile(path) and inside(path, self.folder)):
            return False
        if path.name in self._games:
            return True
        known, is_record = self._is_record.get(path.name, ((), False))
        if known != stat:
            with suppress(RecordError):
                is_record = bool(_FORMAT_FIELD.search(decode_text(disk.read(path))))
                self._is_record[path.name] = stat, is_record
        return is_record

    def scan(self) -> list[tuple[SavedGame, Seating]]:
        """Every record in the folder, newest first. None is opened."""
        found = []
        with self._lock:
            for path in self.folder.glob("*.json"):
                with suppress(OSError, RecordError):
                    if self._holds_record(path, stat_of(path)):
                        saved = self._game_at(path)
                        found.append((path.stat().st_mtime, saved, saved.seats.read()))
        return [(saved, seating) for _, saved, seating in sorted(found, key=lambda one: -one[0])]

    def in_use(self) -> list[SavedGame]:
        return [saved for saved in self._games.copy().values() if saved.is_open or saved.is_watched]

    def close_idle(self) -> None:
        for saved in self.in_use():
            if not saved.is_watched and monotonic() - saved.used_at > IDLE_SECONDS:
                saved.close()

    def known(self, token: str) -> SavedGame | None:
        """The game that a token is known to be for, without a look at the disk."""
        for saved in self._games.copy().values():
            seating = saved.seats.last_read
            if seating and seating.holds(token):
                return saved
        return None

    def find(self, token: str) -> SavedGame:
        known = self.known(token)
        if known and os.path.lexists(known.path):
            return known
        with self._lock:
            found = next((saved for saved, seating in self.scan() if seating.holds(token)), None)
            if known and found and found is not known:  # Another server has renamed it.
                self._games.pop(known.path.name, None)
            saved = found or self.known(token)
        if saved is None:
            raise Refusal("denied", NO_SEAT)
        return saved

    def refereed(self, token: str) -> SavedGame:
        """The game whose referee has this token. Its record is not opened, so it may be a damaged one."""
        saved = self.find(token)
        if not saved.seats.read().is_referee(token):
            raise Refusal("denied", "This needs the referee's link.")
        return saved

    def _is_free(self, name: str, but: str = "") -> bool:
        return all(names.folded(other) != names.folded(name) for other in os.listdir(self.folder) if other != but)

    def _numbered(self, stem: str) -> Path:
        taken = set(map(names.folded, os.listdir(self.folder)))
        return next(self.folder / name for n in count(1) if names.folded(name := f"{stem}-{n}.json") not in taken)

    def _check_is_listed(self, saved: SavedGame) -> None:
        if self._games.get(saved.path.name) is not saved:  # Another call has just deleted it.
            raise Refusal("denied", NO_SEAT)

    def rename(self, saved: SavedGame, typed: str) -> None:
        name = names.file_name(typed)
        with self._lock:
            self._check_is_listed(saved)
            old = saved.path.name
            if not self._is_free(name, but=old):
                raise UsageError(f"There is already a file named {name}. Choose another name.")
            if name != old:
                saved.move(self.folder / name)
                self._games[name] = saved
                del self._games[old]

    def delete(self, saved: SavedGame) -> None:
        """No file is destroyed: all go to a new folder in `DELETED`."""
        with self._lock:
            self._check_is_listed(saved)
            try:
                (self.folder / DELETED).mkdir(parents=True, exist_ok=True)
                kept_in = Path(tempfile.mkdtemp(prefix=strftime("%Y-%m-%d-"), dir=self.folder / DELETED))
            except OSError as error:
                raise RecordError(f"{saved.path.name}: This cannot be deleted: {error.strerror}.") from None
            saved.move(kept_in / saved.path.name)
            del self._games[saved.path.name]
        saved.notify()  # Only now are its watchers refused.

    def restore(self, token: str) -> SavedGame:
        """The deleted game whose referee has this token. It gets a number if its name has since been taken."""
        with self._lock:
            deleted = map(SavedGame, (self.folder / DELETED).glob("*/*.json"))
            saved = next((one for one in deleted if one.seats.read().is_referee(token)), None)
            if saved is None:
                raise UsageError("That is not the referee's link of a deleted game. It may have been restored already.")
            old = saved.path
            saved.move(self.folder / old.name if self._is_free(old.name) else self._numbered(old.stem))
            self._games[saved.path.name] = saved
            with suppress(OSError):
                (old.parent / HIDDEN).rmdir()
                old.parent.rmdir()
        return saved

    def add(self, game: Game, players: Mapping[str, Player], sources: Sequence[str] | None) -> SavedGame:
        """`sources` are the catalogue's ids of its rules, or None if they have yet to be looked for."""
        stem = re.sub(r"[^a-z0-9]+", "-", game.book.title.partition(":")[0].lower())[:40].strip("-") or "game"
        seating = Seating(sides={side: new_token() for side in game.book.sides}, players=dict(players))
        if sources is not None:
            seating = seating.with_sources(sources, rules_of(game.book).digest)
        with disk.locked(self.folder / f"{stem}.new"), self._lock:  # Two servers would write each other's seats.
            saved = self._game_at(self._numbered(stem))
            saved.create(game, seating)
        return saved
