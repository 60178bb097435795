"""Bounds on what a rulebook may ask for as it runs: the size of numbers and lists, and time."""

from itertools import cycle
from threading import local
from time import monotonic, thread_time

from .errors import Span

DIGIT_LIMIT = 60
LIST_LIMIT = 100_000
_GLANCE = 0.05
"""Seconds between looks at the thread's own clock, which is slow to read."""


class TooLarge(ArithmeticError):
    """Its text is the message."""


class Overdue(Exception):
    """One call has had its time. This is no `Fault`, since nothing may catch it and try another way."""

    def __init__(self, span: Span, seconds: float) -> None:
        super().__init__(span, seconds)
        self.span, self.seconds = span, seconds


def check_length(length: int) -> None:
    if length > LIST_LIMIT:
        raise TooLarge(f"This list has more than {LIST_LIMIT:,} members.")


class _Clock(local):
    """Each thread's account of the `TimeLimit` that it is inside. The deadline is set at the first check."""

    depth = 0
    seconds = 0.0
    deadline: float | None = None
    next_look = 0.0


CLOCK = _Clock()


class TimeLimit:
    """Allows a `with` block so much processor time. When blocks are nested, only the outermost counts.

    Nothing is interrupted: whatever may go on for long calls `check_deadline`.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds

    def __enter__(self) -> None:
        if CLOCK.depth:
            CLOCK.depth += 1
        else:
            CLOCK.depth, CLOCK.seconds, CLOCK.deadline = 1, self._seconds, None

    def __exit__(self, kind: object, fault: BaseException | None, traceback: object) -> None:
        CLOCK.depth -= 1


may_skip_check = cycle([True] * 16 + [False]).__next__
"""False now and then. Code that runs very often writes `may_skip_check() or check_deadline(span)`."""


def check_deadline(span: Span) -> bool:
    """Raises `Overdue`, or is true."""
    if (now := monotonic()) >= CLOCK.next_look and CLOCK.depth:
        CLOCK.next_look = now + _GLANCE
        if CLOCK.deadline is None:
            CLOCK.deadline = thread_time() + CLOCK.seconds
        elif thread_time() > CLOCK.deadline:
            raise Overdue(span, CLOCK.seconds)
    return True
