"""Programs and positions as JSON. Decoding can build only the classes listed here, so it runs no code from the data.

Numbers, strings, booleans, None and lists are written as JSON has them. Any other object is `{"Class": [parts]}`.
Those objects are numbered in the order that they end in the text, and one that is met again is `{"@": number}`, so
whatever was shared is still shared after decoding.
"""

import dataclasses
import json
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, get_args

from pyrsistent import PList, PMap, PSet, plist, pmap, pset

from kwdsl_interpreter import errors, frozen, position
from kwdsl_interpreter.ir import (
    actions,
    board,
    builtins,
    expressions,
    formulas,
    instructions,
    program,
    tables,
    types,
    wording,
)
from kwdsl_interpreter.routes import steps

CLASSES: tuple[type, ...] = (
    *get_args(expressions.Expr),
    *get_args(instructions.Instruction),
    actions.Action,
    actions.Ban,
    actions.Mode,
    actions.Parameter,
    actions.Preference,
    actions.Score,
    actions.Timing,
    board.Board,
    builtins.Builtin,
    errors.Span,
    expressions.Gather,
    expressions.Trip,
    formulas.Change,
    formulas.Formula,
    formulas.Modifier,
    formulas.Stage,
    formulas.StageKind,
    frozen.FrozenDict,
    frozen.FrozenList,
    instructions.Manner,
    instructions.Offer,
    position.Ending,
    position.Entries,
    position.Frame,
    position.Position,
    program.Attribute,
    program.Beginning,
    program.Block,
    program.Hide,
    program.Look,
    program.Occasion,
    program.Option,
    program.Piece,
    program.Program,
    program.Route,
    program.Rule,
    steps.Path,
    tables.Axis,
    tables.Table,
    types.Form,
    types.Name,
    types.Type,
    wording.Aspect,
    wording.Hole,
    wording.Remark,
    wording.Sort,
)
"""Our own classes that a `Program` or a `Position` can hold. No two may have the same name."""

_SCALARS = frozenset({int, float, str, bool, type(None)})
_REFERENCE = "@"


class _Coding(NamedTuple):
    """`build(parts(value))` is a copy of the value."""

    parts: Callable[[Any], Iterable[object]]
    build: Callable[[list[Any]], object]


def _keys_and_values(mapping: Mapping[object, object]) -> Iterable[object]:
    return list(mapping.keys()), list(mapping.values())


def _coding(cls: type[Any]) -> _Coding:
    if issubclass(cls, Enum):
        return _Coding(lambda member: [member.name], lambda parts: cls[parts[0]])
    if issubclass(cls, dict):
        return _Coding(_keys_and_values, lambda parts: cls(zip(*parts, strict=True)))
    if dataclasses.is_dataclass(cls):
        names = [field.name for field in dataclasses.fields(cls)]
        return _Coding(lambda value: [getattr(value, name) for name in names], lambda parts: cls(*parts))
    return _Coding(iter, getattr(cls, "_make", cls))  # A named tuple, or a plain collection.


@cache
def _codings() -> Mapping[type, _Coding]:
    linked_list = _Coding(iter, plist)
    return {
        **{cls: _coding(cls) for cls in (*CLASSES, dict, frozenset, tuple)},
        Fraction: _Coding(Fraction.as_integer_ratio, lambda parts: Fraction(*parts)),
        PMap: _Coding(_keys_and_values, lambda parts: pmap(dict(zip(*parts, strict=True)))),
        PSet: _Coding(iter, pset),
        PList: linked_list,
        type(plist()): linked_list,  # The empty list has a class of its own.
    }


def encode(value: object) -> bytes:
    """Raises `TypeError` if the value holds an object whose class is not listed."""
    codings = _codings()
    seen: dict[int, tuple[int, object]] = {}  # Each object is kept alive, so that no other is given its id.

    def plain(found: object) -> object:
        if type(found) is list:
            return plain_list(found)
        if id(found) in seen:
            return {_REFERENCE: seen[id(found)][0]}
        cls = type(found)
        if cls not in codings:
            raise TypeError(f"{cls.__module__}.{cls.__name__} is not among the classes listed in {__name__}.")
        parts = plain_list(codings[cls].parts(found))
        seen[id(found)] = len(seen), found
        return {cls.__name__: parts}

    def plain_list(parts: Iterable[object]) -> list[object]:
        return [part if type(part) in _SCALARS else plain(part) for part in parts]

    return json.dumps(plain_list([value])[0], separators=(",", ":")).encode()


def decode(data: bytes) -> object:
    """Raises `ValueError` unless the data is such as `encode` writes."""
    builders = {cls.__name__: coding.build for cls, coding in _codings().items()}
    built: list[object] = []

    def build(pairs: list[tuple[str, Any]]) -> object:
        ((name, parts),) = pairs
        if name == _REFERENCE:
            found: object = built[parts]
            return found
        value = builders[name](parts)
        built.append(value)
        return value

    try:
        return json.loads(data, object_pairs_hook=build)
    except (TypeError, LookupError, ArithmeticError, RecursionError) as error:
        raise ValueError(f"This cannot be decoded: {error!r}") from error
