"""The answer to "what would it take?", as data and as text."""

import textwrap

from kwdsl_interpreter.explain.reasons import WIDTH
from kwdsl_interpreter.results import Model

_CUT_SHORT = "The search was cut short, so there may be other ways."


class Way(Model):
    """One set of changes that would do what was asked."""

    text: str
    """What would have to be different, in a sentence."""
    suppose: tuple[str, ...] = ()
    """The edits and actions that bring it about. There are none if no edit can, as for an option."""
    action: str = ""
    """The action that is then legal, or better. It is empty if the question was about a condition."""


class Remedies(Model):
    """What it would take for an action to be legal, an attack to be better, or a condition to hold."""

    question: str
    """What was asked."""
    summary: str
    """How things stand, and what the search found, ready to show."""
    ways: tuple[Way, ...] = ()
    """The smallest changes that were found. Those that a player can bring about come first."""
    cut_short: bool = False
    """Whether the search reached its limit with changes still untried."""

    def __str__(self) -> str:
        lines = [line for part in self.summary.split("\n") for line in _wrapped(part, "", "")]
        for number, way in enumerate(self.ways, 1):
            lines += _wrapped(way.text, f"{number:>3}. ", " " * 5)
            quoted = [f"`{text}`" for text in way.suppose]
            if any(one not in way.text and one not in self.summary for one in quoted):
                lines += _wrapped(f"Suppose {', '.join(quoted)}", " " * 7, " " * 9)
        return "\n".join([*lines, _CUT_SHORT] if self.cut_short else lines)


def _wrapped(text: str, first: str, later: str) -> list[str]:
    return textwrap.wrap(text, WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)
