"""Bounds on what a rulebook may ask for as it runs: the size of numbers and lists, and time."""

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

    def __init__(self, span: Span) -> None:
        super().__init__(span)
        self.span = span


def check_length(length: int) -> None:
    if length > LIST_LIMIT:
        raise TooLarge(f"This list has more than {LIST_LIMIT:,} members.")


class TimeLimit(local):
    """The processor time of each thread's outermost `with`. Whatever may go on for long calls `check_deadline`."""

    depth = 0
    deadline: float | None = None
    next_look = 0.0

    def __enter__(self) -> None:
        if not self.depth:
            self.deadline = None
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1


SECONDS = [20.0]
"""A front end may change it."""
TIME_LIMIT = TimeLimit()


def check_deadline(span: Span) -> bool:
    """Raises `Overdue`, or is true. A hot path may skip the call while `monotonic() < TIME_LIMIT.next_look`."""
    if (now := monotonic()) >= TIME_LIMIT.next_look and TIME_LIMIT.depth:
        TIME_LIMIT.next_look = now + _GLANCE
        if TIME_LIMIT.deadline is None:
            TIME_LIMIT.deadline = thread_time() + SECONDS[0]
        elif thread_time() > TIME_LIMIT.deadline:
            raise Overdue(span)
    return True
