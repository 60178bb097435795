"""The base of every result, and the rules and sentences that the others quote."""

from pydantic import BaseModel, ConfigDict

from .fields import Datum, FileName, Source


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Rule(Model):
    """One numbered rule of a rulebook or a variant."""

    number: str
    """As the rulebook numbers it, such as "3.4" or "H1". Several rules may share one."""
    name: str
    """What tells it from other rules of the same number. It may be empty."""
    statement: str
    """What it says, in a sentence or two of plain words."""
    also: tuple[str, ...]
    """The numbers of other printed rules that say the same."""
    source: Source
    """Where it comes from: the printed game, a ruling on an unclear point, a reconstruction of what is missing, or a
    house rule. Doctrine only advises bots.
    """
    note: str
    """The reason for a ruling or a reconstruction. It is empty if none is given."""
    file: FileName
    """The file in which it is written. A reply to a call gives only the file's name."""
    line: int
    """The line of that file on which it begins, counted from 1."""

    @property
    def label(self) -> str:
        return f"{self.number} {self.name}".strip()

    def __str__(self) -> str:
        return f"{self.label}: {self.statement}"


class Line(Model):
    """A sentence of the rulebook's own, with the figures of the moment in it."""

    text: str
    """The sentence, ready to show."""
    questions: tuple[str, ...] = ()
    """What to ask `why` for the derivation of each figure."""
    key: Datum = None
    """For a line that is repeated, what this one is for: a side or a turn, say. Otherwise it is None."""

    def __str__(self) -> str:
        return self.text
