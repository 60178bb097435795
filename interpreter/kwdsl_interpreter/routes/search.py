"""A search that is run only as far as it is asked, and remembers what it has found."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from threading import Lock

from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.arithmetic import Number

SCALE = 720_720
"""Ticks to a point. Searches count in ticks, so that halves and thirds add up as whole numbers."""

Arrival = tuple[Number, int, "Arrival | None"]
"""A cost in ticks, a place, and the arrival before it. It can stand in a heap as it is."""


def ticks(points: Number) -> Number:
    top, bottom = points.as_integer_ratio()
    return points * SCALE if SCALE % bottom else top * (SCALE // bottom)  # A `Fraction` is slow to multiply.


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

    `arrival` gives the way to a place that `places` has yielded. Several threads may read one search.
    """

    held: object = None
    """Whatever a cache must keep alive for as long as it keeps this search."""
    _fault: BaseException | None = None
    _order: dict[int, int] | None = None
    """Each place's index in `_found`, as far as `nearest` has looked."""

    def __init__(self, places: Iterator[int], arrival: Callable[[int], Arrival]) -> None:
        self._rest, self.arrival, self._lock = places, arrival, Lock()
        self._found: list[int] = []

    @classmethod
    def of(cls, arrivals: Iterator[Arrival]) -> "RouteSearch":
        known: dict[int, Arrival] = {}
        return cls((known.setdefault(arrival[1], arrival)[1] for arrival in arrivals), known.__getitem__)

    @property
    def is_sound(self) -> bool:
        """False once it has failed or been interrupted, after which a cache must not hand it out."""
        return self._fault is None

    def after(self, count: int, more: int | None) -> list[int]:
        """The places after the first `count`, searching for `more` if none is known yet. Empty only at the end."""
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

    def places(self) -> Iterator[int]:
        count = 0
        while batch := self.after(count, 1 + count // 4):
            yield from batch
            count += len(batch)

    def __iter__(self) -> Iterator[Arrival]:
        return map(self.arrival, self.places())

    def all_places(self) -> list[int]:
        found = self.after(0, None)
        while batch := self.after(len(found), None):
            found += batch
        return found

    def whole(self) -> list[Arrival]:
        return list(map(self.arrival, self.all_places()))

    def nearest_place(self, goal: frozenset[int]) -> int | None:
        order = self._order = self._order or {}
        count = len(order)
        if known := order.keys() & goal:
            return min(known, key=order.__getitem__)
        while batch := self.after(count, 1 + count // 4):
            order.update(zip(batch, range(count, count + len(batch)), strict=True))
            if not frozenset(goal).isdisjoint(batch):
                return next(place for place in batch if place in goal)
            count += len(batch)
        return None

    def nearest(self, goal: frozenset[int]) -> Arrival | None:
        return None if (place := self.nearest_place(goal)) is None else self.arrival(place)
