"""Programs, maps, syntax trees and the parser's tables on disk, by the hash of their sources and of the compiler.

The form is JSON that can build only the program's own data classes, so a cache file cannot run code.
"""

import dataclasses
import hashlib
import json
import os
import tempfile
from contextlib import suppress
from enum import Enum
from fractions import Fraction
from pathlib import Path
from typing import Any

from pyrsistent import PMap, pmap

from kwdsl.storage.paths import cache_folder, code_digest
from kwdsl_interpreter import errors
from kwdsl_interpreter.ir import board, builtins, expressions, instructions, program, tables, types

_KEPT = 60
_SUFFIX = ".kwdsl.json"

_CLASSES: dict[str, Any] = {
    f"{module.__name__.rpartition('.')[2]}.{name}": found
    for module in (board, errors, expressions, instructions, program, tables, types)
    for name, found in vars(module).items()
    if isinstance(found, type) and found.__module__ == module.__name__
    if dataclasses.is_dataclass(found) or issubclass(found, tuple)
}
_ENUMS: dict[str, type[Enum]] = {
    found.__name__: found
    for found in (
        builtins.Builtin,
        types.Form,
        expressions.Gather,
        instructions.Manner,
        program.Change,
        program.Mode,
        program.StageKind,
        program.Timing,
    )
}
_PLAIN: dict[str, Any] = {"dict": dict, "frozenset": frozenset, "tuple": tuple}
_TAGS = {found: tag for tag, found in _CLASSES.items()}


def _encoded(value: Any) -> Any:
    if isinstance(value, Enum):
        return {"enum": [type(value).__name__, value.name]}
    if type(value) in _TAGS:
        parts = (
            value if isinstance(value, tuple) else (getattr(value, field.name) for field in dataclasses.fields(value))
        )
        return {_TAGS[type(value)]: [_encoded(part) for part in parts]}
    if isinstance(value, dict | PMap):
        return {"dict" if isinstance(value, dict) else "pmap": [[key, _encoded(part)] for key, part in value.items()]}
    if isinstance(value, frozenset | tuple):
        return {type(value).__name__: [_encoded(part) for part in value]}
    if isinstance(value, list):
        return [_encoded(part) for part in value]
    return {"fraction": [value.numerator, value.denominator]} if isinstance(value, Fraction) else value


def _decoded(found: dict[str, Any]) -> Any:
    tag, parts = found.popitem()
    if tag in _PLAIN:
        return _PLAIN[tag](parts)
    if tag == "enum":
        return _ENUMS[parts[0]][parts[1]]
    if tag == "fraction":
        return Fraction(*map(int, parts))
    if tag == "pmap":
        return pmap(dict(parts))
    return _CLASSES[tag](*parts)


def _path(key: str) -> Path:
    return cache_folder() / f"{code_digest()[:16]}-{hashlib.sha256(key.encode()).hexdigest()[:40]}{_SUFFIX}"


def fetch(digest: str) -> program.Program | None:
    found = fetch_data(digest)
    return found if isinstance(found, program.Program) else None


def fetch_data(key: str) -> Any:
    """A missing or damaged file is a miss, and gives None."""
    with suppress(OSError, ValueError, TypeError, KeyError, ArithmeticError, RecursionError):
        path = _path(key)
        check, _, body = path.read_bytes().partition(b"\n")
        if check.decode() == hashlib.sha256(body).hexdigest():
            with suppress(OSError):
                path.touch()
            return json.loads(body, object_hook=_decoded)
    return None


def store_data(key: str, data: Any) -> None:
    """A cache that cannot be written is done without. The files longest unused make room."""
    path, body = _path(key), json.dumps(_encoded(data), separators=(",", ":")).encode()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, suffix=_SUFFIX, delete=False) as file:
            file.write(hashlib.sha256(body).hexdigest().encode() + b"\n" + body)
        os.replace(file.name, path)
        for old in sorted(path.parent.glob(f"*{_SUFFIX}"), key=lambda found: found.stat().st_mtime)[:-_KEPT]:
            old.unlink()
