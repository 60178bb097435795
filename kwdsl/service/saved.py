"""One game in the served folder: its record, its seats, and those who want to hear of its changes."""

import glob
import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from time import monotonic

from kwdsl import Game, RecordError
from kwdsl.record import disk
from kwdsl.record.format import Damaged
from kwdsl.record.game import playthrough_of

from .files import Stat, inside, stat_of
from .seating import Seating, SeatingFile

Listener = Callable[[], None]
"""Told that a game's status may have changed. It is called from any thread, and must not block."""

_UNKNOWN: Stat = (-1,)
"""The stat of no file, so that the record is read again."""


@dataclass(frozen=True, eq=False)
class Version:
    """A game and its seats at one moment. A call works on one version, and so needs no lock."""

    game: Game
    seating: Seating
    stat: Stat
    """Of the record that holds this game."""

    @cached_property
    def revision(self) -> str:
        """Salted, or it would confirm a guess at a secret action.

        The stat tells apart two records with the same actions, even if no server saw what came between them.
        """
        text = "\n".join((self.seating.referee, str(self.seating.rewinds), str(self.stat), *self.game.actions))
        return hashlib.sha256(text.encode()).hexdigest()[:16]


class SavedGame:
    """Its lock is its own, and is held only to open the record or to write it."""

    def __init__(self, path: Path) -> None:
        self.path, self.seats = path, SeatingFile(path)
        self.used_at = monotonic()
        self.changes = 0
        """How often the listeners have been told of a change."""
        self._lock = threading.RLock()
        self._version: Version | None = None
        self._damage: tuple[Stat, str] = (_UNKNOWN, "")
        self._announced: tuple[Stat, Seating] | None = None
        self._listeners: list[Listener] = []

    @property
    def is_open(self) -> bool:
        return self._version is not None

    @property
    def is_watched(self) -> bool:
        return bool(self._listeners)

    def current(self) -> Version:
        """The record is read only at first, and after something else, such as `kwdsl do`, has written it."""
        self.used_at = monotonic()
        version = self._version
        if version and version.stat == stat_of(self.path) and version.seating is self.seats.read():
            return version
        with self._lock:
            stat, version = stat_of(self.path), self._version
            game = version.game if version and version.stat == stat else self._open(stat)
            seating = self.seats.read()
            if tuple(seating.sides) != game.book.sides:
                seating = self.seats.write(seating.for_sides(game.book.sides))
            self._version = Version(game, seating, stat)
            return self._version

    def peek(self) -> tuple[Game, Stat]:
        """The game and its record's stat. Unlike `current`, it leaves a closed game closed, and so its bots asleep."""
        with self._lock:
            stat, version = stat_of(self.path), self._version
            return version.game if version and version.stat == stat else self._open(stat), stat

    def _open(self, stat: Stat) -> Game:
        if not stat:
            raise RecordError(f"{self.path.name}: This record is no longer in the served folder.")
        if not inside(self.path, self.path.parent):
            raise RecordError(f"{self.path.name}: This is a link that leads out of the served folder.")
        if self._damage[0] != stat:
            try:
                return Game.open(self.path)
            except Damaged as error:
                self._damage = stat, str(error)
        raise Damaged(self._damage[1])

    def close(self) -> None:
        """Frees the game's memory until it is next wanted."""
        self._version = None

    def create(self, game: Game, seating: Seating) -> None:
        with self._lock:
            self.seats.write(seating)
            game.save(self.path, over=False)
            self._keep(game, seating)

    def move(self, target: Path) -> None:
        """With its seats and its backups. Bots, and calls that are under way, follow the record."""
        with self._lock:
            old, version = self.path, self._version
            is_current = version is not None and version.stat == stat_of(old)
            disk.move(old, target)
            try:
                self.seats.follow(target)
            except RecordError:
                disk.move(target, old)
                raise
            self.path, self._damage = target, (_UNKNOWN, "")
            if version and is_current:
                self._version = replace(version, stat=stat_of(target))
            for backup in list(old.parent.glob(f"{glob.escape(old.name)}.*.bak")):
                with suppress(RecordError):  # One that cannot follow stays where it is.
                    disk.move(backup, target.with_name(target.name + backup.name.removeprefix(old.name)))
        self.notify()

    def save(
        self, game: Game, over: Version, *, is_rewind: bool = False, write: Callable[[Path], object] | None = None
    ) -> Version:
        """The game counts as changed only once it is on disk. `write` saves it, if more than `Game.save` is needed.

        Raises `Conflict` unless `over`, the version that it was made from, is still the current one.
        """
        with self._lock:
            current = self.current()
            if current.revision != over.revision:
                raise disk.Conflict(f"{self.path.name}: This game has changed since it was read.")
            try:
                seating = self.seats.write(current.seating.rewound()) if is_rewind else current.seating
                if write:
                    write(self.path)
                else:
                    game.save(self.path, over=current.game)
            except disk.Conflict:
                self._version = replace(current, stat=_UNKNOWN)
                raise
            return self._keep(game, seating)

    def _keep(self, game: Game, seating: Seating) -> Version:
        stat, is_ours = stat_of(self.path), False
        with suppress(RecordError):  # The file may already be another program's.
            is_ours = playthrough_of(game).is_in(disk.read(self.path), self.path)
        self._version = version = Version(game, seating, stat if is_ours else _UNKNOWN)
        self._announced = stat, seating
        self.notify()
        return version

    def reseat(self, change: Callable[[Seating], Seating]) -> Version:
        with self._lock:
            self.seats.write(change(self.current().seating))
            version = self.current()
        self.notify()
        return version

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def notify(self) -> None:
        self.changes += 1
        for listener in self._listeners.copy():
            listener()

    def poll(self) -> None:
        """Tells the listeners if another program has written the record or the seats. It does not open the record."""
        with suppress(RecordError):
            found = stat_of(self.path), self.seats.read()
            if found != self._announced:
                self._announced = found
                self.notify()
