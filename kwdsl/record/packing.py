"""A position as JSON. Reading it can build only containers and the interpreter's data classes, so it runs no code.

It knows no field of a position. The form is a list of rows, each a kind and its parts, where a part is a plain value
or `[n]` for an earlier row. So what was shared stays shared.
"""

import dataclasses
import json
import sys
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache
from itertools import chain
from typing import Any

from pyrsistent import plist, pmap, pset

from kwdsl_interpreter.position import Position

_PLAIN = {int, str, bool, type(None)}
_INTERPRETER = Position.__module__.rpartition(".")[0]


def _pairs(parts: list[Any]) -> dict[Any, Any]:
    return dict(zip(parts[::2], parts[1::2], strict=True))


_BUILDERS: dict[str, Callable[[list[Any]], Any]] = {
    "tuple": tuple,
    "frozenset": frozenset,
    "dict": _pairs,
    "Fraction": lambda parts: Fraction(*map(int, parts)),
    "PList": plist,
    "_EmptyPList": plist,
    "PMap": lambda parts: pmap(_pairs(parts)),
    "PSet": pset,
}


@cache
def _builder(kind: str) -> Callable[[list[Any]], Any]:
    """Raises `KeyError` for what is not data."""
    if kind in _BUILDERS:
        return _BUILDERS[kind]
    module, _, name = kind.rpartition(".")
    found: Any = vars(sys.modules[f"{_INTERPRETER}.{module}"])[name]
    if isinstance(found, type) and found.__module__ == f"{_INTERPRETER}.{module}":
        if issubclass(found, tuple):
            return lambda parts: tuple.__new__(found, parts)
        if issubclass(found, dict):
            return lambda parts: found(_pairs(parts))
        if issubclass(found, frozenset):
            return found
        if dataclasses.is_dataclass(found):
            return lambda parts: found(*parts)
    raise KeyError(kind)


def _parts(value: Any) -> Any:
    if isinstance(value, Mapping):
        return chain.from_iterable(value.items())
    if isinstance(value, Fraction):
        return value.as_integer_ratio()
    if dataclasses.is_dataclass(value):
        return (getattr(value, field.name) for field in dataclasses.fields(value) if field.init)
    return value


def packed(position: Position) -> bytes:
    """Raises `KeyError` if it holds something that could not be built again."""
    rows: list[list[Any]] = []
    seen: dict[int, tuple[list[int], object]] = {}  # The object is kept so that its id is not used again.

    def row(value: Any) -> list[int]:
        if id(value) not in seen:
            module, kind = type(value).__module__, type(value).__name__
            if module.startswith(f"{_INTERPRETER}."):
                kind = f"{module.removeprefix(f'{_INTERPRETER}.')}.{kind}"
            _builder(kind)
            rows.append([kind, *(part if type(part) in _PLAIN else row(part) for part in _parts(value))])
            seen[id(value)] = [len(rows) - 1], value
        return seen[id(value)][0]

    row(position)
    return json.dumps(rows, separators=(",", ":")).encode()


def unpacked(data: bytes) -> Position:
    built: list[Any] = []
    for kind, *parts in json.loads(data):
        built.append(_builder(kind)([built[part[0]] if type(part) is list else part for part in parts]))
    if not isinstance(built[-1], Position):
        raise TypeError("This is not a position.")
    return built[-1]
