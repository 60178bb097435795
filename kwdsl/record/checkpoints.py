"""Positions in the user's cache folder, so that a long game opens without being replayed.

A key is a hash of our code, the rules, the settings and every action so far. So a checkpoint is only ever found by
the replay that would have come to it, and it vouches that those actions are legal. Any trouble is a miss.
"""

import hashlib
import json
import os
import stat
import sys
import tempfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kwdsl.storage.paths import cache_folder, code_digest
from kwdsl_interpreter.position import Position

from .packing import packed, unpacked

KEPT_FILES = 4000
KEPT_BYTES = 50_000_000
_SUFFIX = ".position"
_TROUBLE = (OSError, ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, zlib.error)


def keys(origin: object, actions: Iterable[str]) -> list[str]:
    """For the start, and for after each action. `origin` is all else that decides the game, as JSON data."""
    code = sys.version, code_digest()
    chain = hashlib.sha256(json.dumps([code, origin], sort_keys=True).encode())
    found = [chain.hexdigest()[:40]]
    for text in actions:
        chain.update(f"{len(text)} {text}".encode(errors="surrogatepass"))
        found.append(chain.hexdigest()[:40])
    return found


def _folder() -> Path:
    """Raises `OSError` unless it is this user's alone: positions hold secrets, and are believed."""
    folder = cache_folder() / "positions"
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or (os.name != "nt" and (found.st_uid != os.getuid() or found.st_mode & 0o077)):
        raise PermissionError(folder)
    return folder


def _seal(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).digest()


def stored() -> set[str]:
    with suppress(OSError):
        return {name.removesuffix(_SUFFIX) for name in os.listdir(_folder())}
    return set()


def fetch(key: str) -> Position | None:
    """A damaged file is deleted, to be written again."""
    with suppress(*_TROUBLE):
        path = _folder() / f"{key}{_SUFFIX}"
        data = path.read_bytes() if path.is_file() and path.stat().st_size <= KEPT_BYTES else b""
        if data[:32] == _seal(key, data[32:]):
            with suppress(OSError):
                os.utime(path)
            return unpacked(zlib.decompress(data[32:]))
    discard([key])
    return None


def store(positions: dict[str, Position]) -> None:
    """The files longest unused make room."""
    with suppress(*_TROUBLE):
        folder = _folder()
        for key, position in positions.items():
            body = zlib.compress(packed(position), 3)
            descriptor, name = tempfile.mkstemp(dir=folder, suffix=_SUFFIX)
            try:
                with open(descriptor, "wb") as file:
                    file.write(_seal(key, body) + body)
                os.replace(name, folder / f"{key}{_SUFFIX}")
            finally:
                Path(name).unlink(missing_ok=True)
    with suppress(OSError):
        _prune(_folder())


def discard(unwanted: Iterable[str]) -> None:
    for key in unwanted:
        with suppress(OSError):
            (_folder() / f"{key}{_SUFFIX}").unlink()


def _prune(folder: Path) -> None:
    found, size = [], 0
    for entry in os.scandir(folder):
        with suppress(OSError):
            if entry.name.endswith(_SUFFIX):
                found.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
    for count, (_, length, path) in enumerate(sorted(found, reverse=True), 1):
        size += length
        if count > KEPT_FILES or size > KEPT_BYTES:
            Path(path).unlink(missing_ok=True)
