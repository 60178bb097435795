"""The answer to "what would it take?", as data and as text."""

import textwrap

from kwdsl_interpreter.explain.reasons import WIDTH
from kwdsl_interpreter.results import Model

_CUT_SHORT = "The search was cut short, so there may be other ways."


class Way(Model):
    text: str
    suppose: tuple[str, ...] = ()
    """The edits and actions that bring it about. There are none if no edit can, as for an option."""
    action: str = ""
    """The action that is then legal, or better."""


class Remedies(Model):
    question: str
    summary: str
    ways: tuple[Way, ...] = ()
    """Those that a player can bring about come first."""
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
