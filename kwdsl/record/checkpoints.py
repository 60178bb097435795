"""Positions and the sides' memories in the user's cache folder, so that a long game opens without being replayed.

A key is a hash of our code, the rules, the settings and every action so far. So a checkpoint is only ever found by
the replay that would have come to it, and it vouches that those actions are legal. Any trouble is a miss.
"""

import hashlib
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from kwdsl.referee.guessing.sightings import Memories, Sightings
from kwdsl.storage.cache import DiskCache
from kwdsl.storage.paths import cache_folder, code_digest
from kwdsl_interpreter.position import Position

KEPT_FILES = 4000
KEPT_BYTES = 50_000_000


def keys(origin: object, actions: Iterable[str]) -> list[str]:
    """For the start, and for after each action. `origin` is all else that decides the game, as JSON data."""
    code = sys.version, code_digest()
    chain = hashlib.sha256(json.dumps([code, origin], sort_keys=True).encode())
    found = [chain.hexdigest()[:40]]
    for text in actions:
        chain.update(f"{len(text)} {text}".encode(errors="surrogatepass"))
        found.append(chain.hexdigest()[:40])
    return found


def _cache() -> DiskCache:
    """It is private because positions hold secrets, and are believed."""
    return DiskCache(cache_folder() / "positions", ".position", KEPT_FILES, KEPT_BYTES, private=True, compressed=True)


def _memories() -> DiskCache:
    return replace(_cache(), folder=cache_folder() / "memories", suffix=".memories")


def stored() -> set[str]:
    return _cache().names()


def fetch(key: str) -> Position | None:
    found = _cache().fetch(key)
    return found if isinstance(found, Position) else None


def store(positions: dict[str, Position], replacing: Sequence[str] = ()) -> None:
    """A position that the codec cannot write is left out, since that must not stop a game from being saved."""
    cache = _cache()
    for key, position in positions.items():
        with suppress(TypeError, RecursionError):
            cache.store(key, position)
    for key in replacing:
        cache.discard(key)
    if len(positions) > len(replacing):
        cache.prune()


def fetch_memories(key: str) -> Memories | None:
    found = _memories().fetch(key)
    return {side: Sightings(*parts) for side, parts in found.items()} if isinstance(found, dict) else None


def store_memories(due: Mapping[str, Memories]) -> None:
    """Those that are stored already are left as they are."""
    cache = _memories()
    if missing := due and due.keys() - cache.names():
        for key in missing:
            with suppress(TypeError):
                cache.store(key, {side: tuple(sightings) for side, sightings in due[key].items()})
        cache.prune()
