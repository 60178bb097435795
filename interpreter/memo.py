"""Caches that live outside the state and never change an answer."""

from collections.abc import Callable, Iterable
from operator import itemgetter

from .position import Position
from .types import Env, Value

Closure = Callable[[Position, Env], Value]

_KEPT = 4
"""Tables kept at once: rules that look back, and games played side by side, each need their own."""
_ENTRIES = 50_000


class Memo:
    """Tables of results, each valid while some columns of the facts keep their values.

    The list of tables is replaced and never edited, so threads that race only repeat work.
    """

    def __init__(self, columns: Iterable[int]) -> None:
        ordered = sorted(columns)
        # Two indices at least, so that the stamp is a tuple and compares its columns by identity first.
        self._stamp: Callable[[Value], Value] = itemgetter(*ordered, ordered[0]) if ordered else lambda facts: ()
        self._tables: list[tuple[Value, dict[Value, Value]]] = []
        self._last: tuple[Value, dict[Value, Value]] = (None, {})

    def table(self, facts: tuple[Value, ...]) -> dict[Value, Value]:
        last_facts, table = self._last
        if last_facts is facts:
            return table
        stamp = self._stamp(facts)
        for known, table in self._tables:
            if known == stamp and len(table) < _ENTRIES:
                break
        else:
            table = {}
            self._tables = [(stamp, table), *self._tables[: _KEPT - 1]]
        self._last = facts, table
        return table


class Latest:
    """One table of results, valid while the very same object is asked about."""

    def __init__(self) -> None:
        self._last: tuple[Value, dict[Value, Value]] = (None, {})

    def table(self, subject: Value) -> dict[Value, Value]:
        last = self._last
        if last[0] is not subject:
            last = self._last = (subject, {})
        return last[1]
