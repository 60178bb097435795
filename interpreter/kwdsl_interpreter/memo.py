"""Caches that live outside the state and never change an answer."""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Generic, TypeVar

from .ir.types import Value

_KEPT = 4
"""Tables kept at once: rules that look back, and games played side by side, each need their own."""
_ENTRIES = 50_000
_T = TypeVar("_T")


class Memo:
    """Tables of results, each valid while some columns of the facts keep their values.

    The list of tables is replaced and never edited, so threads that race only repeat work.
    """

    def __init__(self, columns: Iterable[int]) -> None:
        ordered = sorted(columns)
        # Two indices at least, so that the stamp is a tuple and compares its columns by identity first.
        self._stamp: Callable[[Value], Value] = itemgetter(*ordered, ordered[0]) if ordered else lambda facts: ()
        self._tables: list[tuple[Value, dict[Value, Value]]] = []
        self.last: tuple[Value, dict[Value, Value]] = (None, {})

    def table(self, facts: tuple[Value, ...]) -> dict[Value, Value]:
        last_facts, table = self.last
        if last_facts is facts:
            return table
        stamp, tables = self._stamp(facts), self._tables
        for entry in tables:
            if entry[0] == stamp and len(table := entry[1]) < _ENTRIES:
                if entry is not tables[0]:
                    self._tables = [entry, *[other for other in tables if other is not entry]]
                break
        else:
            table = {}
            self._tables = [(stamp, table), *tables[: _KEPT - 1]]
        self.last = facts, table
        return table


class Latest:
    """One table of results, valid while the very same object is asked about."""

    def __init__(self) -> None:
        self.last: tuple[Value, dict[Value, Value]] = (None, {})

    def table(self, subject: Value) -> dict[Value, Value]:
        last = self.last
        if last[0] is not subject:
            last = self.last = (subject, {})
        return last[1]


class Holdings:
    """Which of some pieces each place or carrier holds, by a column that says what holds each piece."""

    def __init__(self, pieces: Sequence[int]) -> None:
        self._pieces = pieces
        self._known: list[tuple[Value, dict[int, frozenset[int]]]] = []
        self.last: tuple[Value, dict[int, frozenset[int]]] = (None, {})

    def of(self, column: tuple[int | None, ...]) -> dict[int, frozenset[int]]:
        for entry in self._known:
            if entry[0] is column:
                break
        else:
            entry = column, self._derived(column)
            self._known = [entry, *self._known[: _KEPT - 1]]
        self.last = entry
        return entry[1]

    def _derived(self, column: tuple[int | None, ...]) -> dict[int, frozenset[int]]:
        """Few pieces move between one question and the next, so the last index is patched."""
        old, known = self.last
        old, index = old or (None,) * len(column), dict(known)
        for piece in [piece for piece in self._pieces if old[piece] != column[piece]]:
            left, holder = old[piece], column[piece]
            if left is not None:
                index[left] -= {piece}
            if holder is not None:
                index[holder] = index[holder] | {piece} if holder in index else frozenset((piece,))
        return index


class lazy(Generic[_T]):
    """`functools.cached_property` without the lock that it takes before Python 3.12."""

    def __init__(self, compute: Callable[[Value], _T]) -> None:
        self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, owner: object, _: type | None = None) -> _T:
        if owner is None:
            return self  # type: ignore[return-value]
        found = owner.__dict__[self._name] = self._compute(owner)
        return found
