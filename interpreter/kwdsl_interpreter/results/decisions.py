"""What a game is waiting for, the choices that answer it, and how the game ends."""

from .base import Model, Rule
from .fields import Amount, ChoiceKind


class Offered(Model):
    """An action that a decision accepts."""

    name: str
    """The rulebook's name for it, which a choice gives as its `action`."""
    verb: str
    """The words that it begins with."""
    form: str
    """How to type it, with each parameter in capitals, as in `move UNIT to PATH`."""
    title: str
    """What to put on its button."""
    help: str = ""
    """A sentence about what it does. It is empty if the rulebook has none."""
    grave: str = ""
    """If it should be confirmed before it is taken, the warning to give. Otherwise it is empty."""
    free: bool = False
    """Whether it returns to the same decision at no cost."""
    listed: bool = True
    """False for one that is legal but is never among the choices, such as resigning."""


class Decision(Model):
    """What the game is waiting for: a side's action, or a roll or draw."""

    actor: str
    """The side that must answer, or `chance` for a roll or draw."""
    prompt: str
    """The question or order to show to the player."""
    rule: Rule
    """The rule that calls for this decision."""
    occasions: tuple[str, ...]
    """Everything that is under way, outermost first."""
    forms: tuple[str, ...]
    """How to type each action on offer."""
    unlisted: tuple[str, ...] = ()
    """Actions that are legal but never listed or sampled, such as resigning."""
    owed: Amount = None
    """How much is still to be paid, where the decision pays off a debt such as losses.

    It is None if there is no debt, or if the amount is secret.
    """
    account: str | None = None
    """The name of what is `owed`, such as `losses`, or None if there is no debt."""
    offers: tuple[Offered, ...] = ()
    """Each kind of action that may be taken, apart from `done`."""
    decline: str | None = None
    """What `done` means here, or None if it is not allowed."""

    def __str__(self) -> str:
        return self.prompt


class Outcome(Model):
    """How a game ended."""

    winner: str | None
    """The side that has won alone. It is None for a draw, and for a win that is shared."""
    rule: Rule
    """The rule that ended the game."""
    summary: str
    """A sentence that says who won, and by which rule."""
    winners: tuple[str, ...] = ()
    """Every side that has won. It is empty for a draw."""

    def __str__(self) -> str:
        return self.summary


class Choice(Model):
    """One thing that may come next in a half-built action."""

    word: str
    """What is chosen: a verb, a piece's name or handle, a place, a number or some other word."""
    text: str
    """The action so far, with this choice made. Ask for its choices to go on, or play it if it is `complete`."""
    complete: bool
    """Whether `text` is a legal action as it stands."""
    proven: bool = True
    """False if the search for a completion reached its limit, so that this may be a dead end."""
    cost: Amount = None
    """For the end of a path, what the path costs. Otherwise it is None."""
    kind: ChoiceKind = "word"
    """What `word` names: a piece, a place, the end of a path, or any other word."""
    parameter: str = ""
    """What the action calls it; empty for a verb."""
    free: bool = False
    """Whether the action returns to the same decision at no cost."""
    odds: bool = False
    """Whether it starts or declares a battle, or bears on one that is undecided, so that `odds` needs no `of`."""
    action: str = ""
    """The `name` of its offer, or of the first if several begin so. It is empty for `done` and for a die."""

    def __str__(self) -> str:
        return self.word
