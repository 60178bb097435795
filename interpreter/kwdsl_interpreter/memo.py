"""Caches that live outside positions. Each keys its results on all that they depend on, so none changes an answer.

They take no locks. Each change to one is a single step or a replacement, so threads that race only repeat work.
"""

from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from itertools import compress, count
from operator import itemgetter, ne
from typing import Any, Generic, TypeVar

from .position import Facts

_KEPT = 4
"""Tables kept at once: rules that look back, and games played side by side, each need their own."""
ENTRIES = 50_000
_T = TypeVar("_T")


def stamp_of(indices: Iterable[int]) -> Callable[[Facts], object]:
    """It picks some items of a tuple. There are two at least, so that stamps are tuples, which try identity first."""
    ordered = sorted(indices)
    return itemgetter(*ordered, ordered[0]) if ordered else itemgetter(slice(0))


class Memo(Generic[_T]):
    """Tables of results, each valid while some columns of the facts keep their values."""

    def __init__(self, columns: Iterable[int]) -> None:
        self._stamp = stamp_of(columns)
        self._kept: tuple[tuple[object, ...], tuple[dict[Hashable, _T], ...]] = (), ()
        """Stamps, and their tables, the most recently used first."""
        self.last: tuple[Facts | None, dict[Hashable, _T]] = (None, {})
        """The facts last asked about, and their table. Generated code looks here first."""

    def table(self, facts: Facts) -> dict[Hashable, _T]:
        last_facts, table = self.last
        if last_facts is facts:
            return table
        stamp, (stamps, tables) = self._stamp(facts), self._kept
        if stamp not in stamps:
            table = {}
            self._kept = (stamp, *stamps[: _KEPT - 1]), (table, *tables[: _KEPT - 1])
        else:
            table = tables[at := stamps.index(stamp)]
            if at:
                self._kept = (stamp, *stamps[:at], *stamps[at + 1 :]), (table, *tables[:at], *tables[at + 1 :])
            if len(table) >= ENTRIES:
                self._kept = (), ()
        self.last = facts, table
        return table


class Latest(Generic[_T]):
    """One table of results, valid while the very same object is asked about."""

    def __init__(self) -> None:
        self.last: tuple[object, dict[Hashable, _T]] = (None, {})

    def table(self, subject: object) -> dict[Hashable, _T]:
        last = self.last
        if last[0] is not subject:
            last = self.last = (subject, {})
        return last[1]


class Recent(dict[Hashable, _T]):
    """The last few entries that were kept. Each new one drops the oldest."""

    def __init__(self, size: int) -> None:
        self._size, self._order = size, deque[Hashable]()

    def keep(self, key: Hashable, value: _T) -> None:
        self[key] = value
        self._order.append(key)
        if len(self._order) > self._size:
            self.pop(self._order.popleft(), None)


_Column = tuple[object, ...]
_CHUNK = 64
_TRACED = 40
_differences = Recent[tuple[_Column, _Column, list[int]]](4 * _KEPT)
"""Many caches ask about the same two columns, one after another."""
_histories = Recent[tuple[_Column, int, tuple[int, ...], tuple[int, ...]]](128)
"""For the last few columns that were made, by their identity: the column, its serial number, and its latest changes.

Those are the indices that were changed, latest first, and beside each the serial number of the column that undoing
it would give; or 0, if that is part of the way through a change.
"""
_serials = count(1)


def note_change(old: _Column, new: _Column, indices: Collection[int]) -> None:
    """Spares `changed` the search."""
    if new is not old:
        if (history := _histories.get(id(old))) is None:
            _histories.keep(id(old), history := (old, next(_serials), (), ()))
        _, serial, moved, earlier = history
        moved, earlier = (*indices, *moved[:_TRACED]), (0,) * (len(indices) - 1) + (serial,) + earlier[:_TRACED]
        _histories.keep(id(new), (new, next(_serials), moved, earlier))


def traced(old: _Column, new: _Column) -> Sequence[int] | None:
    """Like `changed`, but None unless the one column was made from the other by a few changes that were noted."""
    before, after = _histories.get(id(old)), _histories.get(id(new))
    if before and after and before[1] in after[3]:
        return after[2][: after[3].index(before[1]) + 1]
    return None


def changed(old: _Column, new: _Column) -> Sequence[int]:
    """The indices at which two columns of the facts differ, and perhaps a few more."""
    if (moved := traced(old, new)) is not None:
        return moved
    key = id(old), id(new)
    if known := _differences.get(key):
        return known[2]
    found: list[int] = []
    for at in range(0, len(new), _CHUNK):  # Most chunks are equal, and a whole one is quick to compare.
        if (some := old[at : at + _CHUNK]) != (others := new[at : at + _CHUNK]):
            found += compress(count(at), map(ne, some, others))
    _differences.keep(key, (old, new, found))  # While they are kept, no other columns have their identities.
    return found


_Holders = tuple[int | None, ...]
"""A column of facts that says, for each piece, which place or carrier holds it."""


class Holdings:
    """An index of such a column: which of some pieces each place or carrier holds."""

    def __init__(self, pieces: Sequence[int]) -> None:
        self._pieces = frozenset(pieces)
        self._known: list[tuple[_Holders, dict[int, frozenset[int]]]] = []
        self.last: tuple[_Holders | None, dict[int, frozenset[int]]] = (None, {})

    def of(self, column: _Holders) -> dict[int, frozenset[int]]:
        for entry in self._known:
            if entry[0] is column:
                break
        else:
            entry = column, self._derived(column)
            self._known = [entry, *self._known[: _KEPT - 1]]
        self.last = entry
        return entry[1]

    def _derived(self, column: _Holders) -> dict[int, frozenset[int]]:
        """Few pieces move between one question and the next, so a copy of the last index is patched."""
        last, known = self.last
        old, index = last or (None,) * len(column), known.copy()
        for piece in self._pieces.intersection(changed(old, column)):
            left, holder = old[piece], column[piece]
            if left is not None:
                index[left] -= {piece}
            if holder is not None:
                index[holder] = index[holder] | {piece} if holder in index else frozenset((piece,))
        return index


class lazy(Generic[_T]):
    """`functools.cached_property` without the lock that it takes before Python 3.12."""

    def __init__(self, compute: Callable[[Any], _T]) -> None:
        self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, owner: object, _: type | None = None) -> _T:
        if owner is None:
            return self  # type: ignore[return-value]
        found = owner.__dict__[self._name] = self._compute(owner)
        return found
