"""The syntax of expressions."""

from __future__ import annotations

from enum import Enum, auto

from .base import Identifier, Node, Number, String, node


class Connective(Enum):
    AND = auto()
    OR = auto()


class Quantifier(Enum):
    ANY = auto()
    NONE = auto()
    EVERY = auto()


class Total(Enum):
    SUM = "sum of"
    LEAST = "least of"
    GREATEST = "greatest of"
    SET = "set of"


class Relation(Enum):
    """`is a` and `is an` are `IS`, and likewise with `not`."""

    IS = "is"
    IS_NOT = "is not"
    IN = "in"
    NOT_IN = "not in"
    AT_LEAST = "is at least"
    AT_MOST = "is at most"
    MORE_THAN = "is more than"
    LESS_THAN = "is less than"


class Operator(Enum):
    PLUS = "+"
    MINUS = "-"
    TIMES = "*"
    OVER = "/"


class Prefix(Enum):
    NEGATIVE = "-"
    COUNT = "count of"
    FIRST = "first of"
    EXPECTED = "expected"


class CompassPoint(Enum):
    NORTH = "north"
    SOUTH = "south"
    EAST = "east"
    WEST = "west"


@node
class NameExpr(Node):
    """`turn`"""

    name: Identifier


@node
class NumberLiteral(Node):
    """`3`, or the hex `0304`"""

    number: Number


@node
class TextLiteral(Node):
    """Text in quotes, which may also be a cell or a column of a table."""

    string: String


@node
class Constant(Node):
    """`yes`, `no` or `nothing`"""

    value: bool | None


@node
class SetLiteral(Node):
    """`{a, b}`"""

    members: tuple[Expression, ...]


@node
class Dot(Node):
    """`unit.attack`"""

    subject: Expression
    attribute: Identifier


@node
class Index(Node):
    """`results[die, odds]`"""

    subject: Expression
    keys: tuple[Expression, ...]


@node
class Apply(Node):
    """`distance(a, b)`"""

    name: Identifier
    arguments: tuple[Expression, ...]


@node
class Invocation(Node):
    """An action, procedure or route with its arguments, if any: `move(unit)`. It is not itself an expression."""

    name: Identifier
    arguments: tuple[Expression, ...]


@node
class Logical(Node):
    """`a and b`"""

    connective: Connective
    left: Expression
    right: Expression


@node
class Negation(Node):
    """`not a`"""

    operand: Expression


@node
class Condition(Node):
    """`when …`, or `unless …`"""

    is_unless: bool
    test: Expression


@node
class Conditional(Node):
    """`if a then b else c`"""

    condition: Expression
    then: Expression
    otherwise: Expression


@node
class Binder(Node):
    """`unit in attackers`. Without a source, the name is that of a type, and ranges over all its values.

    With `keys`, as in `pool in attackers grouped by hex`, it ranges over sets of members that agree in all of those.
    """

    name: Identifier
    source: Expression | None
    keys: tuple[Identifier, ...]


@node
class Quantified(Node):
    """`any unit where …`, `no unit where …` or `every unit satisfies …`"""

    quantifier: Quantifier
    binder: Binder
    condition: Expression | None


@node
class Selection(Node):
    """`each unit where …`"""

    binder: Binder
    condition: Expression


@node
class Aggregate(Node):
    """`sum of unit.attack for unit in attackers where …`"""

    total: Total
    body: Expression
    binder: Binder
    condition: Expression | None


@node
class Comparison(Node):
    """`a is at least b`"""

    left: Expression
    relation: Relation
    right: Expression


@node
class Between(Node):
    """`river between from and to`"""

    feature: Expression
    one: Expression
    other: Expression


@node
class Bearing(Node):
    """`hex is north of other`"""

    subject: Expression
    point: CompassPoint
    landmark: Expression


@node
class HowFar(Node):
    """`how far north hex`"""

    point: CompassPoint
    subject: Expression


@node
class Arithmetic(Node):
    """`a + b`, of numbers or of collections"""

    operator: Operator
    left: Expression
    right: Expression


@node
class Prefixed(Node):
    """`count of attackers`"""

    prefix: Prefix
    operand: Expression


@node
class Rounded(Node):
    """`a rounded up`"""

    operand: Expression
    is_up: bool


@node
class RangeExpr(Node):
    """`1 to 6`"""

    low: Expression
    high: Expression


@node
class ColumnExpr(Node):
    """`results column for odds shifted by 1`"""

    table: Identifier
    key: Expression
    shift: Expression | None


@node
class ReachesExpr(Node):
    """`supply_line(unit) reaches sources`"""

    route: Expression
    goal: Expression


@node
class SurveyExpr(Node):
    """`distance along march(unit) to goal`; or, without a goal, `reach of march(unit)`"""

    route: Expression
    goal: Expression | None


@node
class CanExpr(Node):
    """`can retreat(unit)`"""

    action: Invocation


@node
class WithinExpr(Node):
    """`within combat_phase`"""

    occasion: Identifier


@node
class AtStart(Node):
    """`unit.hex at start of combat_phase`"""

    operand: Expression
    occasion: Identifier


@node
class ThroughoutExpr(Node):
    """`unit is supplied throughout game_turn`"""

    operand: Expression
    occasion: Identifier


@node
class Did(Node):
    """`unit did move this phase`, or `unit failed to move this phase`"""

    failed: bool
    subject: Expression
    deed: Identifier
    occasion: Identifier


@node
class Happened(Node):
    """`attack happened this phase`; or, as a count, `times attack happened this phase`"""

    is_count: bool
    deed: Identifier
    occasion: Identifier


Expression = (
    NameExpr
    | NumberLiteral
    | TextLiteral
    | Constant
    | SetLiteral
    | Dot
    | Index
    | Apply
    | Logical
    | Negation
    | Conditional
    | Quantified
    | Selection
    | Aggregate
    | Comparison
    | Between
    | Bearing
    | HowFar
    | Arithmetic
    | Prefixed
    | Rounded
    | RangeExpr
    | ColumnExpr
    | ReachesExpr
    | SurveyExpr
    | CanExpr
    | WithinExpr
    | AtStart
    | ThroughoutExpr
    | Did
    | Happened
)
