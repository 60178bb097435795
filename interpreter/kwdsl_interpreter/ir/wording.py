"""How a rulebook puts its game into words. None of it has a say in play."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.frozen import record

from .expressions import Expr


class Aspect(StrEnum):
    """What a line of a `describe` gives. docs/wording.md has the meanings."""

    TITLE = "title"
    ABOUT = "about"
    SYNONYM = "synonym"
    QUESTION = "question"
    DECLINE = "decline"
    HELP = "help"
    GRAVE = "grave"
    LOG = "log"
    REPORT = "report"
    NEWS = "news"
    ODDS = "odds"
    BRIEF = "brief"
    CARD = "card"
    FIGURE = "figure"
    ORDER = "order"
    FACE = "face"
    HEADING = "heading"
    TRACK = "track"
    STANDING = "standing"
    SCHEDULE = "schedule"
    MEANING = "meaning"
    OVERLAY = "overlay"


NAMING = Aspect.TITLE, Aspect.ABOUT, Aspect.SYNONYM
ASKING = Aspect.QUESTION, Aspect.DECLINE
TELLING = Aspect.LOG, Aspect.NEWS


class Sort(StrEnum):
    """What a remark is about. One name may belong to things of several sorts."""

    NAME = "name"
    """Anything at all, by the name that it was described under, such as `hex.control` or `chapter 7`."""
    GAME = "game"
    """The name is that of the layer: the game's, or a variant's."""
    ACTION = "action"
    """An action that is on offer. Once it is under way it is an occasion."""
    OCCASION = "occasion"
    ACCOUNT = "account"
    VARIABLE = "variable"
    """Something rolled, drawn or fixed. The name is its `Field.path`."""
    STATE = "state"
    THING = "thing"
    """Each piece of a type, each hex or each box; or one box."""
    TABLE = "table"
    FORMULA = "formula"


class Hole(NamedTuple):
    expr: Expr
    source: str
    """As it is written, with any shorthand spelt out."""


@record
class Remark:
    """One line of a `describe`, for one topic. With `items` it is said once for each, as `variable`."""

    sort: Sort
    name: str
    aspect: Aspect
    parts: tuple[str | Hole, ...]
    context: Expr
    """What the `while`, `scenario` and `in` around it require."""
    variable: str
    items: Expr | None
    condition: Expr
    rule: int
    span: Span

    @property
    def written(self) -> str:
        """Its text, with the braces not filled in."""
        return "".join(part if isinstance(part, str) else f"{{{part.source}}}" for part in self.parts)
