"""What can go wrong while a program runs."""

from typing import NamedTuple


class Span(NamedTuple):
    """A stretch of one line of a source file. Lines and columns count from 1."""

    file: str
    line: int
    column: int = 1
    end: int = 1

    @property
    def layer(self) -> str:
        """The name of the game or variant whose file it is in."""
        return self.file.partition("/")[0]


class Fault(Exception):
    """The rulebook itself is wrong at `span`: a rule cannot be evaluated, or play cannot go on."""

    def __init__(self, message: str, span: Span) -> None:
        super().__init__(message)
        self.message = message
        self.span = span


class NotYet(Fault):
    """A field was read outside its occasion, or before it was fixed."""


class Secret(Exception):
    """An answer rests on something that `rule` hides from the side that asks."""

    def __init__(self, rule: int) -> None:
        super().__init__(rule)
        self.rule = rule


FAST_PATH_ERRORS = (TypeError, LookupError, ArithmeticError, ValueError, AttributeError)
"""What generated code raises where the reference evaluator would raise a `Fault`."""
