"""What a caller's mistakes raise."""

from kwdsl.compiler.diagnostics import RulebookError as RulebookError
from kwdsl_interpreter.explain.reasons import Explanation


class UsageError(ValueError):
    """An unknown side, scenario or option, or a question that cannot be asked."""


class DoubtfulEdit(UsageError):
    """An edit breaks what must always hold, or leaves undone what a rule would do. Nothing changed."""

    def __init__(self, caveats: tuple[str, ...]) -> None:
        super().__init__(caveats)
        self.caveats = caveats

    def __str__(self) -> str:
        return "\n".join((*self.caveats, "Nothing was changed, but the edit can be forced."))


class IllegalAction(ValueError):
    """An action was refused, and nothing changed. It is always one of the three kinds below."""

    def __init__(self, explanation: Explanation) -> None:
        super().__init__(explanation)
        self.explanation = explanation


class MalformedAction(IllegalAction):
    """The text is not an action, or names something that does not exist."""


class AmbiguousAction(IllegalAction):
    """The text could mean more than one action."""


class ForbiddenAction(IllegalAction):
    """The rules do not allow it here."""


def refusal(explanation: Explanation) -> IllegalAction:
    return {"malformed": MalformedAction, "ambiguous": AmbiguousAction}.get(explanation.verdict, ForbiddenAction)(
        explanation
    )
