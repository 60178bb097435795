"""A search that is run only as far as it is asked, and remembers what it has found."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from threading import Lock

from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.arithmetic import Number, exact

SCALE = 720_720
"""Ticks to a point. Searches count in ticks, so that halves and thirds add up as whole numbers."""

Arrival = tuple[Number, int, "Arrival | None"]
"""A cost in ticks, a place, and the arrival before it. It can stand in a heap as it is."""


def ticks(points: Number) -> Number:
    return points * SCALE if isinstance(points, int) else exact(points * SCALE)


@lru_cache(maxsize=4096)
def points(ticks: Number) -> Number:
    return ticks // SCALE if ticks % SCALE == 0 else Fraction(ticks) / SCALE


def places_of(arrival: Arrival | None) -> tuple[int, ...]:
    places = []
    while arrival:
        _, place, arrival = arrival
        places.append(place)
    return tuple(reversed(places))


class RouteSearch:
    """Each place in reach, nearest first. A fault in the rules is raised again for each reader who comes that far.

    Several threads may read one search.
    """

    held: object = None
    """Whatever a cache must keep alive for as long as it keeps this search."""

    def __init__(self, arrivals: Iterator[Arrival]) -> None:
        self._rest, self._lock = arrivals, Lock()
        self._found: list[Arrival] = []
        self._order: dict[int, int] = {}
        """Each place's index in `_found`, as far as `nearest` has looked."""
        self._fault: BaseException | None = None

    @property
    def is_sound(self) -> bool:
        """False once it has failed or been interrupted, after which a cache must not hand it out."""
        return self._fault is None

    def _after(self, count: int, more: int | None) -> list[Arrival]:
        """The arrivals after the first `count`, searching for `more` if none is known yet. Empty only at the end."""
        with self._lock:
            if len(self._found) == count and not self._fault:
                try:
                    self._found += islice(self._rest, more)
                except BaseException as fault:
                    self._fault = fault
                    if not isinstance(fault, Fault):
                        raise
            if len(self._found) == count and self._fault:
                raise self._fault
            return self._found[count:]

    def __iter__(self) -> Iterator[Arrival]:
        count = 0
        while batch := self._after(count, 1 + count // 4):
            yield from batch
            count += len(batch)

    def whole(self) -> list[Arrival]:
        found = self._after(0, None)
        while batch := self._after(len(found), None):
            found += batch
        return found

    def by_place(self) -> dict[int, Arrival]:
        """All of it, nearest first."""
        return {arrival[1]: arrival for arrival in self.whole()}

    def nearest(self, goal: frozenset[int]) -> Arrival | None:
        count, order = len(self._order), self._order
        if known := [order[place] for place in goal if place in order]:
            return self._found[min(known)]
        while batch := self._after(count, 1 + count // 4):
            order.update({arrival[1]: index for index, arrival in enumerate(batch, count)})
            for arrival in batch:
                if arrival[1] in goal:
                    return arrival
            count += len(batch)
        return None
