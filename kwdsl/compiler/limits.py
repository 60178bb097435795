"""The limit on time, and what is said when a rulebook asks for more time, depth or memory than there is."""

import os
from contextlib import suppress

from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.limits import Overdue

from .diagnostics import Problem

DEFAULT_SECONDS = 20.0


def seconds_allowed() -> float:
    """The processor time for one compilation, action or question: KWDSL_PATIENCE, if that is a positive number."""
    with suppress(KeyError, ValueError):
        if (asked := float(os.environ["KWDSL_PATIENCE"])) > 0:
            return asked
    return DEFAULT_SECONDS


def overwhelmed(error: Overdue | RecursionError | MemoryError, span: Span) -> Problem:
    """`span` is for an error that has no place of its own."""
    if isinstance(error, Overdue):
        help = "Look for a loop within a loop. To wait longer, set KWDSL_PATIENCE to a number of seconds."
        return Problem(f"This was still being worked out after {error.seconds:g} seconds.", error.span, help)
    if isinstance(error, MemoryError):
        return Problem("These rules need more memory than there is.", span)
    return Problem("Definitions or blocks are nested too deeply.", span)
