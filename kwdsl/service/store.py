"""The games in a folder. Each is an ordinary record, with a file of its seats in a hidden folder beside it."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from time import monotonic

from kwdsl import Game, RecordError
from kwdsl.api.rulebook import rules_of
from kwdsl.record import disk
from kwdsl.record.format import FORMAT
from kwdsl.storage.encoding import decode_text

from .files import HIDDEN, Stat, inside, stat_of, write_private
from .messages import Player, Refusal
from .saved import SavedGame
from .seating import Seating, new_token

IDLE_SECONDS = 300.0
"""A game that nobody has watched or used for this long is closed."""
NO_SEAT = "This link is not a seat at any game here. It may have been withdrawn. Ask the host for a new one."

_FORMAT_FIELD = re.compile(rf'"format"\s*:\s*"{FORMAT}"')


class Store:
    """It has no lock: its dictionaries are only added to, and are copied before they are walked."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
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
        saved = self.known(token) or next((saved for saved, seating in self.scan() if seating.holds(token)), None)
        if saved is None:
            raise Refusal("denied", NO_SEAT)
        return saved

    def add(self, game: Game, players: Mapping[str, Player], sources: Sequence[str] | None) -> SavedGame:
        """`sources` are the catalogue's ids of its rules, or None if they have yet to be looked for."""
        stem = re.sub(r"[^a-z0-9]+", "-", game.book.title.partition(":")[0].lower())[:40].strip("-") or "game"
        seating = Seating(sides={side: new_token() for side in game.book.sides}, players=dict(players))
        if sources is not None:
            seating = seating.with_sources(sources, rules_of(game.book).digest)
        with disk.locked(self.folder / f"{stem}.new"):  # Two servers would write each other's seats.
            path = next(path for n in count(1) if not os.path.lexists(path := self.folder / f"{stem}-{n}.json"))
            saved = self._game_at(path)
            saved.create(game, seating)
        return saved
