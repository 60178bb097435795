"""Keeps served games and their seats in SQLite: `kwdsl.asgi.app(SqliteStorage("games.db"))`.

Several processes may share the database, as the workers of one server do.
"""

import os
import secrets
import sqlite3
import threading
import time
from typing import Any

from kwdsl import RecordError
from kwdsl.asgi import Conflict, Stamp, Storage


class SqliteStorage(Storage):
    """Each method is one statement, and so is atomic without a transaction."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=20)
        self._lock = threading.Lock()
        self._run("CREATE TABLE IF NOT EXISTS kwdsl (name TEXT PRIMARY KEY, version TEXT, modified REAL, data BLOB)")

    def names(self) -> list[str]:
        return [name for (name,) in self._run("SELECT name FROM kwdsl")]

    def stamp(self, name: str) -> Stamp | None:
        rows = self._run("SELECT version, modified FROM kwdsl WHERE name = ?", name)
        return Stamp(*rows[0]) if rows else None

    def read(self, name: str) -> bytes:
        if rows := self._run("SELECT data FROM kwdsl WHERE name = ?", name):
            return bytes(rows[0][0])
        raise RecordError(f"{name}: This is not in the database.")

    def write(self, name: str, data: bytes, over: Stamp | None) -> Stamp:
        stamp = Stamp(secrets.token_hex(8), time.time())
        if over is None:
            self._run("INSERT INTO kwdsl VALUES (?, ?, ?, ?)", name, *stamp, data)
            return stamp
        update = "UPDATE kwdsl SET version = ?, modified = ?, data = ? WHERE name = ? AND version = ? RETURNING 1"
        if not self._run(update, *stamp, data, name, over.version):
            raise Conflict(f"{name}: This has changed since it was read.")
        return stamp

    def move(self, name: str, target: str) -> None:
        if not self._run("UPDATE kwdsl SET name = ? WHERE name = ? RETURNING 1", target, name):
            raise RecordError(f"{name}: This is not in the database.")

    def remove(self, name: str) -> None:
        self._run("DELETE FROM kwdsl WHERE name = ?", name)

    def close(self) -> None:
        self._db.close()

    def _run(self, statement: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._db.execute(statement, values).fetchall()
        except sqlite3.IntegrityError:
            raise Conflict("That name is taken.") from None
        except sqlite3.Error as error:
            raise RecordError(f"The database has failed: {error}.") from None
