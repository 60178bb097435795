"""The default storage: a folder of ordinary records, which other programs may write too."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kwdsl import RecordError, UsageError
from kwdsl.record import disk

from .storage import HIDDEN, Stamp, Storage


def inside(path: Path, folder: Path) -> bool:
    """False for a link that leads out of the folder."""
    with suppress(OSError, RuntimeError):
        return path.resolve().is_relative_to(folder.resolve())
    return False


def checked_rules(places: Iterable[Path]) -> list[Path]:
    places = list(places)
    if missing := [path for path in places if not path.exists()]:
        raise UsageError(f"{missing[0]}: There is no such file or folder.")
    return places


def made_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"{folder}: This cannot be used as a folder of games: {error.strerror}.") from None
    return folder


class Folder(Storage):
    """A name is a path within the folder. What it writes is readable only by the owner."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()

    def names(self) -> list[str]:
        """Everything at the top, since no record can take any of those names; and the files in the hidden folder."""
        try:
            found = os.listdir(self.path)
        except OSError as error:
            raise RecordError(f"{self.path}: This cannot be read: {error.strerror}.") from None
        for folder, _, files in os.walk(self.path / HIDDEN):
            prefix = Path(folder).relative_to(self.path).as_posix()
            found += [f"{prefix}/{file}" for file in files]
        return [name for name in found if name != HIDDEN]

    def stamp(self, name: str) -> Stamp | None:
        """It differs after every write, even one that puts an older copy back."""
        for stat in (os.stat, os.lstat):  # A link has the stamp of its file, or its own if it leads nowhere.
            with suppress(OSError):
                found = stat(self.path / name)
                return Stamp(str((found.st_ino, found.st_mtime_ns, found.st_ctime_ns, found.st_size)), found.st_mtime)
        return None

    def read(self, name: str) -> bytes:
        path = self.path / name
        if not inside(path, path.parent):
            raise RecordError(f"{name}: This is a link that leads out of the served folder.")
        return disk.read(path)

    def write(self, name: str, data: bytes, over: Stamp | None) -> Stamp:
        path = self.path / name
        if over and not os.path.lexists(path):
            raise disk.Conflict(f"{name}: This has been removed since it was read.")
        self._make_folders(name)
        disk.write(path, data, over=(lambda _: self.stamp(name) == over) if over else False)
        stamp = self.stamp(name)
        with suppress(RecordError):
            if stamp and disk.read(path) == data:
                return stamp
        return Stamp("", 0)  # The file is already another program's. No file has this stamp, so it is read again.

    def move(self, name: str, target: str) -> None:
        self._make_folders(target)
        disk.move(self.path / name, self.path / target)
        self._remove_folders(name)

    def remove(self, name: str) -> None:
        try:
            (self.path / name).unlink(missing_ok=True)
        except OSError as error:
            raise RecordError(f"{name}: This cannot be removed: {error.strerror}.") from None
        self._remove_folders(name)

    def _make_folders(self, name: str) -> None:
        try:
            for folder in reversed(Path(name).parents[:-1]):
                (self.path / folder).mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise RecordError(f"{self.path / name}: This cannot be saved: {error.strerror}.") from None

    def _remove_folders(self, name: str) -> None:
        """Those of one deleted game, once they are empty. The two above them are shared, and stay."""
        with suppress(OSError):
            for folder in Path(name).parents[:-3]:
                (self.path / folder).rmdir()
