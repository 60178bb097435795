"""Which places lead to a goal, such as a source of supply, when some places may not be entered."""

from collections.abc import Callable, Sequence

_Sources = Callable[[int], Sequence[int]]
"""The places from which a step leads to a given one."""


def flooded(
    goal: frozenset[int],
    sources: _Sources,
    count: int,
    banned: frozenset[int],
    allows: Callable[[int, int], bool] | None = None,
) -> bytes:
    """For each of `count` places, whether it leads to the goal. This is a flood fill back from there."""
    leads, found = [False] * count, list(goal)
    for place in goal:
        leads[place] = True
    for to in found:  # The list is the queue, and grows as it is walked.
        if to not in banned:
            for here in sources(to):
                if not leads[here] and (allows is None or allows(here, to)):
                    leads[here] = True
                    found.append(here)
    return bytes(leads)


class Slope:
    """The way to a goal from every place, if none were banned. It is the same in every position."""

    def __init__(self, goal: frozenset[int], sources: _Sources, count: int) -> None:
        self.goal, self.count = goal, count
        back: dict[int, Sequence[int]] = {}
        onward: dict[int, list[int]] = {place: [] for place in goal}
        found = sorted(goal)
        for to in found:
            back[to] = sources(to)
            for here in back[to]:
                if here not in onward:
                    onward[here] = []
                    found.append(here)
                onward[here].append(to)
        self.sources = back.__getitem__
        self.onward = {here: tuple(steps) for here, steps in onward.items()}
        """By place, the steps from it that can lead to the goal, the most direct first."""


class Fill(dict[int, bool]):
    """The same answers as `flooded`, each found when it is asked for, by following a slope round what is banned.

    A line is usually clear, and soon meets one that is known, so a move need not be followed by a whole fill.
    """

    def __init__(self, slope: Slope, banned: frozenset[int]) -> None:
        self._slope, self._banned, self._effort = slope, banned, slope.count

    def __missing__(self, origin: int) -> bool:
        slope, banned, known = self._slope, self._banned, self.get
        goal, onward = slope.goal, slope.onward
        if origin in goal or origin not in onward:
            return origin in goal
        if self._effort < 0:  # These searches have wandered as far as a fill would.
            self.update(enumerate(map(bool, flooded(goal, slope.sources, slope.count, banned))))
            return self[origin]
        trail, seen = [origin], {origin}
        while trail:
            for to in onward[trail[-1]]:
                if to not in seen and to not in banned:
                    if (leads := known(to)) or to in goal:
                        self._effort -= len(seen) - len(trail)
                        self.update(dict.fromkeys(trail, True))
                        return True
                    if leads is None:
                        seen.add(to)
                        trail.append(to)
                        break
            else:
                trail.pop()
        self.update(dict.fromkeys(seen, False))
        return False
