"""The syntax of taking a mechanic, and of what a mechanic asks of the rule that takes it."""

from __future__ import annotations

from .base import Dice, Identifier, Node, String, node
from .declarations import Parameters, StageList, TypeNode
from .expressions import Expression


@node
class FigureTerm(Node):
    """`allowance = unit.speed`"""

    name: Identifier
    value: Expression


@node
class NameTerm(Node):
    """`results as crt`, or `2d6 as d6`: the game's own name, and the one in the mechanic that it stands in for."""

    own: Identifier | Dice
    original: Identifier | Dice


@node
class Use(Node):
    """`use common/zones`, or `use sortie with range = 3`. Without a folder it names one of the rulebook's mechanics."""

    folder: Identifier | None
    name: Identifier
    terms: tuple[FigureTerm | NameTerm, ...]


@node
class Given(Node):
    """`given allowance(unit): number = unit.movement`: a value whose expression the taking rule may, or must, give."""

    name: Identifier
    parameters: Parameters
    type: TypeNode
    reads: String | None
    value: Expression | None
    stages: StageList | None


@node
class Need(Node):
    """`table crt`"""

    sort: Identifier
    name: Identifier


@node
class Needs(Node):
    """`needs piece unit, table crt`"""

    members: tuple[Need, ...]
