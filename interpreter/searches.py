"""A search that is run only as far as it is asked, and remembers what it has found."""

from collections.abc import Iterator
from fractions import Fraction
from threading import Lock

from .operations import Number, exact

SCALE = 720_720
"""Ticks to a point. Searches count in ticks, so that halves and thirds add up as whole numbers."""

Trail = tuple[int, "Trail | None"]
Arrival = tuple[int, Number, Trail]
"""A place, what it costs in ticks, and the way there."""


def ticks(points: Number) -> Number:
    return exact(points * SCALE)


def points(ticks: Number) -> Number:
    return ticks // SCALE if ticks % SCALE == 0 else Fraction(ticks) / SCALE


def places_of(trail: Trail | None) -> tuple[int, ...]:
    places = []
    while trail:
        places.append(trail[0])
        trail = trail[1]
    return tuple(reversed(places))


class Search:
    """Each place in reach, nearest first. A fault in the rules is raised again for all who come that far."""

    def __init__(self, arrivals: Iterator[Arrival]) -> None:
        self._rest, self._lock = arrivals, Lock()
        self._found: list[Arrival] = []
        self._order: dict[int, int] = {}
        self._fault: BaseException | None = None

    @property
    def is_sound(self) -> bool:
        return self._fault is None

    def _grow(self, count: int) -> bool:
        """Whether there are more than so many arrivals."""
        with self._lock:
            if len(self._found) > count:
                return True
            if self._fault:
                raise self._fault
            try:
                arrival = next(self._rest, None)
            except BaseException as fault:
                self._fault = fault
                raise
            if arrival:
                self._found.append(arrival)
                self._order[arrival[0]] = count
            return arrival is not None

    def _from(self, index: int) -> Iterator[Arrival]:
        while index < len(self._found) or self._grow(index):
            yield self._found[index]
            index += 1

    def __iter__(self) -> Iterator[Arrival]:
        return self._from(0)

    def nearest(self, goal: frozenset[int]) -> Arrival | None:
        searched = len(self._order)
        known = min((self._order[place] for place in goal if place in self._order), default=searched)
        return next((arrival for arrival in self._from(min(known, searched)) if arrival[0] in goal), None)
