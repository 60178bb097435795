"""What can go wrong while a program runs."""

from typing import NamedTuple

LIBRARY = "common"
"""The layer of the files that come with kwdsl."""


class Span(NamedTuple):
    """A stretch of one line of a source file. Lines and columns count from 1."""

    file: str
    line: int
    column: int = 1
    end: int = 1
    origin: tuple["Span", ...] = ()
    """If a rule took this from a mechanic, its one place there. The span itself is then that of the rule's `use`."""

    @property
    def layer(self) -> str:
        """The name of the game or variant whose file it is in."""
        return self.file.partition("/")[0]

    @property
    def written(self) -> "Span":
        """Where its text really stands."""
        return self.origin[0].written if self.origin else self

    @property
    def is_from_library(self) -> bool:
        """Whether its text is that of one of the library's mechanics."""
        return bool(self.origin) and self.written.layer == LIBRARY

    @property
    def key(self) -> str:
        """A text that tells it from every span that starts elsewhere."""
        return "<".join((f"{self.file}:{self.line}:{self.column}", *(one.key for one in self.origin)))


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
