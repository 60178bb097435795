"""One served game: its record, its seats, and those who want to hear of its changes."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import count
from time import monotonic

from kwdsl import Game, RecordError
from kwdsl.record.disk import Conflict
from kwdsl.record.format import Damaged
from kwdsl.record.game import playthrough_of
from kwdsl.record.playthrough import Playthrough

from .seating import Seating, StoredSeating
from .storage import Stamp, Storage

Listener = Callable[[], None]
"""Told that a game's status may have changed. It is called from any thread, and must not block."""


@dataclass(frozen=True, eq=False)
class Version:
    """A game and its seats at one moment. A call works on one version, and so needs no lock."""

    game: Game
    seating: Seating
    name: str
    stamp: Stamp | None
    """Of the record that holds this game. None if that must be read again."""

    @cached_property
    def revision(self) -> str:
        """Salted, or it would confirm a guess at a secret action.

        The stamp tells apart two records with the same actions, even if no server saw what came between them.
        """
        seating = self.seating
        text = "\n".join((seating.referee, str(seating.rewinds), self.name, str(self.stamp), *self.game.actions))
        return hashlib.sha256(text.encode()).hexdigest()[:16]


class SavedGame:
    """Its lock is its own, and is held only to open the record or to write it."""

    def __init__(self, storage: Storage, name: str) -> None:
        self._storage, self.name, self.seats = storage, name, StoredSeating(storage, name)
        self.used_at = monotonic()
        self.changes = 0
        """How often the listeners have been told of a change."""
        self._lock = threading.RLock()
        self._version: Version | None = None
        self._damage: tuple[Stamp | None, str] = (None, "")
        self._announced: tuple[Stamp | None, Seating] | None = None
        self._listeners: list[Listener] = []

    @property
    def is_open(self) -> bool:
        return self._version is not None

    @property
    def is_watched(self) -> bool:
        return bool(self._listeners)

    def stamp(self) -> Stamp | None:
        """Of the record as it is stored now."""
        return self._storage.stamp(self.name)

    def current(self) -> Version:
        """The record is read only at first, and after something else, such as `kwdsl do`, has written it."""
        self.used_at = monotonic()
        version = self._version
        if version and version.stamp and version.stamp == self.stamp() and version.seating is self.seats.read():
            return version
        with self._lock:
            game, stamp = self.peek()
            seating, sides = self.seats.read(), game.book.sides
            if tuple(seating.sides) != sides:
                seating = self.seats.update(lambda old: old if tuple(old.sides) == sides else old.for_sides(sides))
            self._version = Version(game, seating, self.name, stamp)
            return self._version

    def peek(self) -> tuple[Game, Stamp]:
        """The game and its record's stamp. Unlike `current`, it leaves a closed game closed, and its bots asleep."""
        with self._lock:
            stamp, version = self.stamp(), self._version
            if stamp is None:
                raise RecordError(f"{self.name}: This record is no longer in the served folder.")
            return version.game if version and version.stamp == stamp else self._open(stamp), stamp

    def _open(self, stamp: Stamp) -> Game:
        if self._damage[0] != stamp:
            try:
                return Game(Playthrough.loaded(self._storage.read(self.name), self.name))
            except Damaged as error:
                self._damage = stamp, str(error)
        raise Damaged(self._damage[1])

    def close(self) -> None:
        """Frees the game's memory until it is next wanted."""
        self._version = None

    def create(self, game: Game, seating: Seating) -> None:
        """Raises `Conflict` if the name is taken. The seats go first, and so claim it against other servers."""
        with self._lock:
            self.seats.create(seating)
            try:
                self._write(game, seating, None)
            except RecordError:
                self.seats.discard()
                raise

    def move(self, target: str) -> None:
        """With its seats and its backups. Bots, and calls that are under way, follow the record."""
        with self._lock:
            old, version = self.name, self._version
            is_current = version is not None and version.stamp == self.stamp()
            suffixes = [name.removeprefix(old) for name in self._storage.names() if name.startswith(old)]
            self._storage.move(old, target)
            try:
                self.seats.follow(target)
            except RecordError:
                self._storage.move(target, old)
                raise
            self.name, self._damage = target, (None, "")
            if version:
                self._version = replace(version, name=target, stamp=self.stamp() if is_current else None)
            for suffix in suffixes:
                if fnmatchcase(suffix, ".*.bak"):
                    with suppress(RecordError):  # One that cannot follow stays where it is.
                        self._storage.move(old + suffix, target + suffix)
        self.notify()

    def save(self, game: Game, over: Version, *, is_rewind: bool = False, backup: bool = False) -> Version:
        """The game counts as changed only once it is stored. With `backup`, a copy of the old record is kept.

        Raises `Conflict` unless `over`, the version that it was made from, is still the current one.
        """
        with self._lock:
            current = self.current()
            if current.revision != over.revision:
                raise Conflict(f"{self.name}: This game has changed since it was read.")
            seating = self.seats.update(Seating.rewound) if is_rewind else current.seating
            if seating.is_scratch:
                seating = self.seats.update(Seating.kept)
            with self._backed_up() if backup else nullcontext():
                return self._write(game, seating, current.stamp)

    @contextmanager
    def _backed_up(self) -> Iterator[None]:
        """The copy is named as `kwdsl upgrade` names it. It is removed if the block fails and leaves the record."""
        stamp, raw = self.stamp(), self._storage.read(self.name)
        name = next(name for n in count(1) if not self._storage.stamp(name := f"{self.name}.{n}.bak"))
        self._storage.write(name, raw, None)
        try:
            yield
        except RecordError:
            with suppress(RecordError):
                if self.stamp() == stamp:
                    self._storage.remove(name)
            raise

    def _write(self, game: Game, seating: Seating, over: Stamp | None) -> Version:
        before = playthrough_of(self._version.game) if self._version else None
        stamp = self._storage.write(self.name, playthrough_of(game).dumped(after=before), over)
        self._version = version = Version(game, seating, self.name, stamp)
        self._announced = stamp, seating
        self.notify()
        return version

    def reseat(self, change: Callable[[Seating], Seating]) -> Version:
        with self._lock:
            self.current()  # A record that was copied in gets its sides here.
            self.seats.update(change)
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
            found = self.stamp(), self.seats.read()
            if found != self._announced:
                self._announced = found
                self.notify()
