"""The syntax of `describe`, which says how a game is put into words."""

from __future__ import annotations

from .base import ClauseBase, Identifier, Node, Number, String, node
from .expressions import Condition, Expression


@node
class Topic(Node):
    """What is described: `attack`, `hex.control`, or a chapter's number."""

    owner: Identifier | None
    name: Identifier | Number


@node
class Template(Node):
    """`"{unit} has {unit.steps} step(s)."`, with the expression that stands in each pair of braces."""

    string: String
    holes: tuple[Expression, ...]


@node
class Repetition(Node):
    """`for side in sides`"""

    variable: Identifier
    items: Expression


@node
class RemarkLine(Node):
    """`card "…" for asset in unit.assets when …`"""

    aspect: Identifier
    templates: tuple[Template, ...]
    repetition: Repetition | None
    condition: Condition | None


@node
class Shorthand(Node):
    """`define held = …`, which only the lines after it in the same `describe` know."""

    name: Identifier
    value: Expression


@node
class Describe(ClauseBase):
    """`describe attack` and the lines under it"""

    keyword = "describe"
    is_replacement: bool
    topics: tuple[Topic, ...]
    lines: tuple[RemarkLine | Shorthand, ...]
