"""Programs, maps, syntax trees and the parser's tables on disk, by the hash of their sources and of the compiler."""

import hashlib
from pathlib import Path
from typing import Any

from kwdsl.storage.cache import DiskCache
from kwdsl.storage.paths import cache_folder, code_digest
from kwdsl_interpreter.ir.program import Program


def _cache(folder: Path | None = None) -> DiskCache:
    return DiskCache(folder or cache_folder(), ".kwdsl.json", max_files=60, max_bytes=500_000_000)


def _name(key: str) -> str:
    return f"{code_digest()[:16]}-{hashlib.sha256(key.encode()).hexdigest()[:40]}"


def fetch(digest: str) -> Program | None:
    found = fetch_data(digest)
    return found if isinstance(found, Program) else None


def fetch_data(key: str) -> Any:
    """A missing or damaged file is a miss, and gives None."""
    return _cache().fetch(_name(key))


def store_data(key: str, data: object, folder: Path | None = None) -> None:
    """`data` may hold only what `storage.codec` can write. A cache that cannot be written is done without."""
    cache = _cache(folder)
    cache.store(_name(key), data)
    cache.prune()
