"""Where a service keeps its games and their seats: the interface, and a storage that lasts as long as its process."""

import secrets
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from kwdsl import RecordError
from kwdsl.record.disk import Conflict

T = TypeVar("T")

HIDDEN = ".kwdsl"
"""Begins the names of the seats, the host's key and the deleted games."""


class Stamp(NamedTuple):
    """Identifies one write of one entry."""

    version: str
    """No other write under that name has had it, even one of the same data."""
    modified: float
    """In seconds since 1970."""


class Storage(ABC):
    """Bytes under names, which are as in a served folder: `skirmish-1.json`, `.kwdsl/skirmish-1.json.seats`.

    Any thread may call any method, and each must happen whole or not at all. Several services may share one storage.
    A method that cannot do its work raises `RecordError`, whose message is shown to the player.
    """

    @abstractmethod
    def names(self) -> Iterable[str]:
        """Of every entry."""

    @abstractmethod
    def stamp(self, name: str) -> Stamp | None:
        """None if there is no such entry. It is asked at every call, so it should be quick."""

    @abstractmethod
    def read(self, name: str) -> bytes:
        """Raises `RecordError` if there is no such entry."""

    @abstractmethod
    def write(self, name: str, data: bytes, over: Stamp | None) -> Stamp:
        """Raises `Conflict` unless `over` is what `stamp` gives at that moment. So with None it only creates.

        It returns exactly what `stamp` will now give.
        """

    @abstractmethod
    def move(self, name: str, target: str) -> None:
        """Renames an entry. Raises `Conflict` if `target` is taken, and `RecordError` if there is no such entry."""

    @abstractmethod
    def remove(self, name: str) -> None:
        """Does nothing if there is no such entry."""


def retried(attempt: Callable[[], T]) -> T:
    """Tries again after a `Conflict`, but not for ever, since a host's own storage may be at fault."""
    for _ in range(100):
        with suppress(Conflict):
            return attempt()
    raise RecordError("The storage reports a conflict at every write. Its `write` and its `stamp` may disagree.")


class Memory(Storage):
    def __init__(self) -> None:
        self._entries: dict[str, tuple[bytes, Stamp]] = {}
        self._lock = threading.RLock()

    def names(self) -> list[str]:
        return list(self._entries)

    def stamp(self, name: str) -> Stamp | None:
        entry = self._entries.get(name)
        return entry[1] if entry else None

    def read(self, name: str) -> bytes:
        if entry := self._entries.get(name):
            return entry[0]
        raise RecordError(f"{name}: There is nothing of this name.")

    def write(self, name: str, data: bytes, over: Stamp | None) -> Stamp:
        stamp = Stamp(secrets.token_hex(8), time.time())
        with self._lock:
            if self.stamp(name) != over:
                raise Conflict(f"{name}: This has changed since it was read.")
            self._entries[name] = data, stamp
        return stamp

    def move(self, name: str, target: str) -> None:
        with self._lock:
            self.read(name)
            if target in self._entries:
                raise Conflict(f"{target} already exists. Choose another name.")
            self._entries[target] = self._entries.pop(name)

    def remove(self, name: str) -> None:
        with self._lock:
            self._entries.pop(name, None)
