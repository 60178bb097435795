"""Games on disk. Each is an ordinary record, and a file of its seats in a hidden folder beside it."""

import hashlib
import os
import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from kwdsl import Diagnostic, Game, RecordError, Rulebook
from kwdsl.record import disk
from kwdsl.record.format import FORMAT
from kwdsl.record.game import playthrough_of

from .catalogue import Stamp, inside
from .messages import Player, Refusal

_HIDDEN = ".kwdsl"
_OPEN_GAMES = 16
_UNKNOWN = (-1,)
"""The stamp of no file, so that the record is read again."""


def _token() -> str:
    return secrets.token_urlsafe(18)


def _write(path: Path, text: str, *, over: bool = True) -> None:
    """Atomic, and readable only by the owner."""
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise RecordError(f"{path}: This cannot be saved: {error.strerror}.") from None
    disk.write(path, text.encode(), over=over)


class Seating(BaseModel):
    referee: str = Field(default_factory=_token)
    here: str = Field(default_factory=_token)
    sides: dict[str, str] = {}
    players: dict[str, Player] = {}
    sources: list[str] | None = None
    """The ids of its game and variants on the shelf: empty if they are not all there, and None until looked for."""
    rewinds: int = 0
    """Counted into the revision, so that no position has the same one twice."""


class Table:
    def __init__(self, path: Path, seating: Seating) -> None:
        self.path, self.seating = path, seating
        self.loaded: Game | None = None
        self._stat: tuple[int, ...] = ()
        self.halted = ""
        self.stamp: Stamp = ()
        self.newer: Rulebook | None = None
        self.diagnostics: list[Diagnostic] = []

    def _on_disk(self) -> tuple[int, ...]:
        try:
            found = self.path.lstat()
        except OSError:
            raise RecordError(f"{self.path.name}: This record is no longer in the served folder.") from None
        return found.st_ino, found.st_mtime_ns, found.st_size

    @property
    def game(self) -> Game:
        """Read again if something else, such as `kwdsl do`, has written the record."""
        stat = self._on_disk()
        if self.loaded is None or stat != self._stat:
            if not inside(self.path, self.path.parent):
                raise RecordError(f"{self.path.name}: This is a link that leads out of the served folder.")
            game = Game.open(self.path)
            if self._stat not in ((), stat):
                self.seating.rewinds += 1
                self.save_seating()
            self.loaded, self._stat, self.halted = game, stat, ""
            if tuple(self.seating.sides) != self.loaded.book.sides:
                self.seating.sides = {side: _token() for side in self.loaded.book.sides}
                self.seating.players = dict.fromkeys(self.loaded.book.sides, "here")
                self.save_seating()
        return self.loaded

    @property
    def revision(self) -> str:
        """Salted, or it would confirm a guess at a secret action."""
        actions = self.game.actions
        text = "\n".join((self.seating.referee, str(self.seating.rewinds), *actions))
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def save_seating(self) -> None:
        _write(self.path.parent / _HIDDEN / f"{self.path.name}.seats", self.seating.model_dump_json())

    def save(self, game: Game, over: Game | bool, *, is_rewind: bool = False) -> None:
        """The game counts as changed only once it is on disk. `over` is the game that it was made from."""
        if is_rewind:
            self.seating.rewinds += 1
            self.save_seating()
        try:
            game.save(self.path, over=over)
        except disk.Conflict:
            self._stat = _UNKNOWN
            raise
        stat = self._on_disk()  # It may already be another program's write.
        is_ours = playthrough_of(game).is_in(disk.read(self.path), self.path)
        self.loaded, self._stat, self.halted = game, stat if is_ours else _UNKNOWN, ""


class Tables:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._tables: dict[str, Table] = {}
        """By file name, the most recently used last."""
        key = folder / _HIDDEN / "key"
        if not os.path.isfile(key):
            with suppress(disk.Conflict):
                _write(key, _token(), over=False)
        self.key = key.read_text(encoding="utf-8").strip() or _token()

    def _is_record(self, path: Path) -> bool:
        with suppress(OSError):
            if path.name.isprintable() and path.is_file() and inside(path, self.folder):
                with path.open("rb") as file:
                    return FORMAT.encode() in file.read(200)
        return False

    def scan(self) -> list[Table]:
        """Every record in the folder, newest first. One that has no seats yet gets them."""
        paths = [path for path in self.folder.glob("*.json") if self._is_record(path)]
        for path in (path for path in paths if path.name not in self._tables):
            try:
                seats = (self.folder / _HIDDEN / f"{path.name}.seats").read_bytes()
                self._tables[path.name] = Table(path, Seating.model_validate_json(seats))
            except (OSError, ValidationError):
                self._tables[path.name] = Table(path, Seating())
                self._tables[path.name].save_seating()
        return [self._tables[path.name] for path in sorted(paths, key=lambda path: -path.stat().st_mtime)]

    def open(self) -> list[Table]:
        return [table for table in self._tables.values() if table.loaded]

    def _holding(self, token: str) -> Table | None:
        for table in self._tables.values():
            tokens = (table.seating.referee, table.seating.here, *table.seating.sides.values())
            if any(secrets.compare_digest(token.encode(), known.encode()) for known in tokens):
                return table
        return None

    def find(self, token: str) -> Table:
        table = self._holding(token) or (self._holding(token) if self.scan() else None)
        if table is None:
            raise Refusal("denied", "This link is not a seat at any game here. Ask the host for it again.")
        self._tables[table.path.name] = self._tables.pop(table.path.name)
        for idle in self.open()[:-_OPEN_GAMES]:
            idle.loaded = None
        return table

    def add(self, game: Game, players: dict[str, Player], sources: list[str] | None) -> Table:
        stem = re.sub(r"[^a-z0-9]+", "-", game.book.title.partition(":")[0].lower())[:40].strip("-") or "game"
        sides = {side: _token() for side in game.book.sides}
        with disk.locked(self.folder / f"{stem}.new"):  # Two servers would write each other's seats.
            path = next(path for n in count(1) if not os.path.lexists(path := self.folder / f"{stem}-{n}.json"))
            table = Table(path, Seating(sides=sides, players=players, sources=sources))
            table.save_seating()
            table.save(game, over=False)
        self._tables[path.name] = table
        return table


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "record.json")
