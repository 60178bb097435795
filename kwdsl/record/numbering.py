"""How a side numbers the actions of a game, when a rule shows it a run of secret actions as one."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Container, Sequence
from dataclasses import dataclass

from kwdsl.referee.errors import UsageError


@dataclass(frozen=True)
class Numbering:
    """Maps between true counts of actions and a viewer's counts, which are the numbers in its log.

    A run that may yet go on is not counted. So neither the count nor the log changes until it is over, and an entry
    that has been shown never grows.
    """

    ends: Sequence[int]
    """For each of the viewer's counts from 0, the true count."""

    @classmethod
    def of(cls, runners: Sequence[str], breaks: Container[int], actor: str | None) -> Numbering:
        """`runners` has for each action the side whose run it is part of, or "". Runs end at `breaks`."""
        following = [*runners[1:], runners[-1] if runners and actor == "chance" else actor]
        counts = enumerate(zip(runners, following, strict=False), 1)
        return cls([0, *(count for count, (one, next_) in counts if not one or one != next_ or count in breaks)])

    @property
    def count(self) -> int:
        """The viewer's count for the present."""
        return len(self.ends) - 1

    def seen(self, true_count: int) -> int:
        """The viewer's count. Within a run it is the count before the run."""
        return bisect_right(self.ends, true_count) - 1

    def number(self, true_number: int) -> int:
        """The number of the viewer's entry that holds an action."""
        return self.seen(true_number - 1) + 1 if true_number else 0

    def true(self, count: int) -> int:
        """The true count for one that the viewer gives. A negative one goes back from the present."""
        if not -self.count <= count <= self.count:
            raise UsageError(f"There is no position {count}: the game has {self.count} actions.")
        return self.ends[count if count >= 0 else self.count + count]
