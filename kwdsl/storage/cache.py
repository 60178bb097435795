"""A cache of values on disk, shared between processes. It can be deleted at any time, and any trouble is a miss.

Each entry is a file: a line with the SHA-256 of the rest, and then its name and value as `codec` writes them. The
name is there so that a file which has been renamed is not taken for another.
"""

import hashlib
import os
import stat
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import atomic, codec


@dataclass(frozen=True)
class DiskCache:
    folder: Path
    suffix: str
    """Files that end otherwise are not this cache's, and are left alone."""
    max_files: int
    max_bytes: int
    private: bool = False
    """Whether to do without the cache unless the folder is this user's alone."""
    compressed: bool = False

    def names(self) -> set[str]:
        with suppress(OSError):
            files = os.listdir(self._usable_folder())
            return {file.removesuffix(self.suffix) for file in files if file.endswith(self.suffix)}
        return set()

    def fetch(self, name: str) -> object:
        """None is a miss. A damaged entry is deleted, so that `names` does not go on listing it."""
        try:
            path = self._path(name)
            with suppress(ValueError, zlib.error):
                value = self._read(path, name)
                with suppress(OSError):
                    os.utime(path)  # `prune` goes by the time of last use.
                return value
            path.unlink()
        except OSError:
            pass
        return None

    def store(self, name: str, value: object) -> None:
        """Call `prune` afterwards. Raises `TypeError` if the codec cannot write the value."""
        body = codec.encode([name, value])
        if self.compressed:
            body = zlib.compress(body, 3)
        with suppress(OSError):
            atomic.write(self._path(name), _checksum(body) + b"\n" + body)

    def discard(self, name: str) -> None:
        with suppress(OSError):
            self._path(name).unlink()

    def prune(self) -> None:
        """Deletes the least recently used entries until the cache is within its limits."""
        entries: list[tuple[int, int, str]] = []
        with suppress(OSError):
            for entry in os.scandir(self._usable_folder()):
                with suppress(OSError):  # Another process may have just deleted it.
                    if entry.name.endswith(self.suffix):
                        entries.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
        total = 0
        for count, (_, size, path) in enumerate(sorted(entries, reverse=True), 1):
            total += size
            if count > self.max_files or total > self.max_bytes:
                with suppress(OSError):
                    os.unlink(path)

    def _read(self, path: Path, name: str) -> object:
        """Raises `ValueError` or `zlib.error` if the entry is damaged."""
        if not path.is_file() or path.stat().st_size > self.max_bytes:
            raise ValueError("This is not an entry.")
        checksum, _, body = path.read_bytes().partition(b"\n")
        if checksum != _checksum(body):
            raise ValueError("The checksum does not match.")
        match codec.decode(zlib.decompress(body) if self.compressed else body):
            case [stored_name, value] if stored_name == name:
                return value
        raise ValueError("This entry has another name.")

    def _path(self, name: str) -> Path:
        return self._usable_folder() / f"{name}{self.suffix}"

    def _usable_folder(self) -> Path:
        """Creates the folder. Raises `OSError` if it should be private, and is a link or is open to others."""
        if not self.private:
            self.folder.mkdir(parents=True, exist_ok=True)
            return self.folder
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        found = self.folder.lstat()
        is_shared = os.name != "nt" and (found.st_uid != os.getuid() or found.st_mode & 0o077)
        if is_shared or not stat.S_ISDIR(found.st_mode):
            raise PermissionError(self.folder)
        return self.folder


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()
