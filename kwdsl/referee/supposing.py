"""A position as it would be after some edits and actions, for a question that changes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from kwdsl_interpreter.machine import Happening

from .edits import Statement, edited, statements_of
from .errors import DoubtfulEdit, UsageError
from .turn import Turn


class Step(NamedTuple):
    """One action, or the edits that stand together."""

    before: Turn
    happenings: list[Happening]
    caveats: tuple[str, ...] = ()


class Supposed(NamedTuple):
    turn: Turn
    steps: list[Step]

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(caveat for step in self.steps for caveat in step.caveats)


def supposed(turn: Turn, texts: Sequence[str], viewer: str | None, *, force: bool) -> Supposed:
    """No die is rolled: a roll is supposed like any other action. Raises `UsageError` or `IllegalAction`."""
    if texts:
        _check_nothing_hidden(turn, viewer)
    steps: list[Step] = []
    together: list[Statement] = []
    with turn.rules.running:
        for number, text in enumerate(texts, 1):
            if _is_edit(turn, text):
                before = steps.pop().before if together else turn
                together += [one._replace(where=f"Supposition {number}") for one in statements_of(text)]
                turn, happenings, caveats = edited(before, together, force=True)
                steps.append(Step(before, happenings, caveats))
            else:
                together = []
                steps.append(Step(turn, []))
                turn = turn.after(turn.admit(text, as_referee=viewer is None), steps[-1].happenings.append)
    found = Supposed(turn, steps)
    if found.caveats and not force:
        raise DoubtfulEdit(found.caveats)
    return found


def has_secrets(turn: Turn) -> bool:
    """Whether the rules can hide anything from any side, under the game's options."""
    return any(turn.words(side).visibility.hideable for side in turn.rules.program.sides)


def _check_nothing_hidden(turn: Turn, viewer: str | None) -> None:
    """The rules would run on the true position, where a supposed scout or attack uncovers what is really there.

    The test is what the rules can hide, since what they hide at present may itself be a secret.
    """
    if hideable := turn.words(viewer).visibility.hideable:
        rule = turn.rules.engine.rules[min(rule for names in hideable.values() for rule in names.values())]
        raise UsageError(
            f"Rule {rule.label} can hide things from {viewer}, and a supposition could give them away. Ask as the"
            " referee, or set up what you know and guess in a new game."
        )


def _is_edit(turn: Turn, text: str) -> bool:
    """A text that reads as one of the game's actions is that action, legal or not."""
    from kwdsl.compiler.edits import VERBS  # The parser is slow to import, and most questions do without it.

    verb = next(iter(text.split()), "")
    return verb in VERBS and not turn.is_legal(text) and turn.verdict(text, None).verdict == "malformed"
