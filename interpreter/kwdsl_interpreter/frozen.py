"""Read-only dicts, lists and records.

The dicts and lists subclass the built-in types, so they are as fast to build and read, compare equal to them, and
serialise as them. A `PMap` takes twenty times as long.
"""

from dataclasses import dataclass, fields
from typing import Any, NoReturn, TypeVar, dataclass_transform

_K = TypeVar("_K")
_V = TypeVar("_V")


def _refuse(self: object, *args: object, **named: object) -> NoReturn:
    raise TypeError("This is read-only. Make a copy to change it.")


class FrozenDict(dict[_K, _V]):
    """Hashable if its values are. `copy()` and `|` give an ordinary dict."""

    __slots__ = ()
    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (dict(self),)


class FrozenList(list[_V]):
    """Hashable if its members are. `copy()`, `+` and slices give an ordinary list."""

    __slots__ = ()
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (list(self),)


def _shown(self: Any) -> str:
    parts = (f"{field.name}={getattr(self, field.name)!r}" for field in fields(self))
    return f"{type(self).__name__}({', '.join(parts)})"


@dataclass_transform(eq_default=False, frozen_default=True)
def record(cls: type[_V]) -> type[_V]:
    """A dataclass that compares by identity, and must never change.

    Every command makes these classes and loads thousands of them, so only mypy holds them frozen, and they share one
    `__repr__`. A class that is frozen at run time is three times as slow both to make and to build.
    """
    cls.__repr__ = _shown  # type: ignore[method-assign]
    cls.__doc__ = cls.__doc__ or cls.__name__  # `dataclass` is slow to write one.
    return dataclass(eq=False, repr=False, slots=True)(cls)
