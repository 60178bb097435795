"""Checked expressions: the pure part of a program. Nodes compare by identity, so they can key caches."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from enum import StrEnum
from functools import cache, lru_cache
from typing import Any, cast, get_args

from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.frozen import record

from .builtins import Builtin
from .types import TRUTH, Form, Type, Value

NO_RULE = -1
CARGO = "#cargo"
"""The variable of the `Over` that gathers what a piece carries."""
GROUP, GROUPS = "#group", "#groups"
"""The `wording` of the two `Over`s of a `grouped by`: one group, and the first member of each."""
FAILURE = "fail to "
"""Put before a deed's name, it names the tally of those that were cancelled."""


@record
class _Node:
    type: Type
    span: Span


@record
class Const(_Node):
    """A literal. `name` is what an explanation calls it, if its value will not do."""

    value: Value
    name: str = ""


@record
class Local(_Node):
    """A parameter or a loop's variable, read from the environment."""

    name: str


@record
class Field(_Node):
    """A variable of the innermost open occasion named `owner`, or with no `owner`, of any that has it.

    `among` narrows those to the occasions where the variable has this type.
    """

    owner: str
    key: str
    among: frozenset[str] = frozenset()

    @property
    def path(self) -> str:
        """What a rulebook's wording for it is filed under."""
        return f"{self.owner}.{self.key}"


@record
class Read(_Node):
    """An attribute of a piece or place, or a state of the whole game when there is no `subject`."""

    attribute: str
    subject: Expr | None


@record
class Occupants(_Node):
    """The pieces of one type that are in a place."""

    place: Expr


@record
class Op(_Node):
    """A built-in, which depends on its arguments alone."""

    builtin: Builtin
    args: tuple[Expr, ...]

    @property
    def is_linear(self) -> bool:
        """Whether its time grows with the size of a collection."""
        return self.builtin.value.is_linear or (self.builtin is Builtin.IN and self.args[1].type.form is Form.LIST)


@record
class And(_Node):
    parts: tuple[Expr, ...]


@record
class Or(_Node):
    parts: tuple[Expr, ...]


@record
class Not(_Node):
    part: Expr


@record
class If(_Node):
    condition: Expr
    then: Expr
    otherwise: Expr


class Gather(StrEnum):
    """What an `Over` makes of the members that meet its condition."""

    ANY = "any"
    """Whether there is one."""
    EACH = "each"
    """The set of them."""
    SUM = "sum"
    LEAST = "least"
    GREATEST = "greatest"
    SET = "set"
    """The set of their bodies, or the union if those are sets."""


@record
class Over(_Node):
    """Ranges `name` over the members of `source` that meet `where`.

    `ANY` and `EACH` have no `body`. `wording` is the condition as it was written, for when no member meets it.
    """

    mode: Gather
    name: str
    source: Expr
    where: Expr | None
    body: Expr | None
    wording: str = ""


@record
class Call(_Node):
    formula: str
    args: tuple[Expr, ...]


@record
class Cell(_Node):
    """`keys` has one for each of the table's row axes, and then one for the column."""

    table: str
    keys: tuple[Expr, ...]


@record
class Column(_Node):
    """The column of a table in which `key` falls, moved `shift` to the right."""

    table: str
    key: Expr
    shift: Expr | None


@record
class Within(_Node):
    """Whether an occasion of this name is open."""

    occasion: str


@record
class Earlier(_Node):
    """`part` on the facts as they stood when `occasion` opened; on the present facts if it is not open."""

    part: Expr
    occasion: str


@record
class Tally(_Node):
    """How often `deed` was done in the innermost open `occasion`, with `subject` as its `parameter`.

    Typed as truth, it says whether that is at least once.
    """

    deed: str
    occasion: str
    parameter: str
    subject: Expr | None


@record
class Trip(_Node):
    """A route with its arguments. If `party`, the first is a set of pieces that walk it together.

    It has no value of its own, and stands only in a `Reaches`, a `Survey` or a path parameter.
    """

    route: str
    args: tuple[Expr, ...]
    party: bool = False


@record
class Reaches(_Node):
    """Whether a route leads to any place of `goal`."""

    trip: Trip
    goal: Expr


@record
class Survey(_Node):
    """The least that a route costs to a goal; or, with no goal, every place that it comes to."""

    trip: Trip
    goal: Expr | None


@record
class Throughout(_Node):
    """Whether `part` has held since `occasion` began. It may speak of one piece, the local `subject`."""

    part: Expr
    occasion: str
    subject: Local | None
    wording: str

    @property
    def key(self) -> str:
        """Its entry in the occasion's tallies."""
        return self.span.key


@record
class Can(_Node):
    """Whether an action has a legal instance whose leading parameters are `args`."""

    action: str
    args: tuple[Expr, ...]
    actor: Expr | None


@record
class Guard(_Node):
    """Whether a clause of `rule` applies: its condition holds and none of its exceptions applies."""

    rule: int
    condition: Expr
    exceptions: tuple[Guard, ...] = ()


Expr = (
    Const
    | Local
    | Field
    | Read
    | Occupants
    | Op
    | And
    | Or
    | Not
    | If
    | Over
    | Call
    | Cell
    | Column
    | Within
    | Earlier
    | Tally
    | Trip
    | Reaches
    | Survey
    | Throughout
    | Can
    | Guard
)
"""Code that treats these differently ends its `match` with `assert_never`."""
_CLASSES = frozenset(get_args(Expr))


@cache
def _own_fields(kind: type[_Node]) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind)[2:])


def parts_of(expr: Expr) -> Iterator[Expr]:
    """The expressions directly inside one. They are found from its fields, so a new class needs no case here."""
    for name in _own_fields(expr.__class__):  # type: ignore[arg-type]
        found = getattr(expr, name)
        if isinstance(found, tuple):
            if not isinstance(expr, Const):
                yield from found
        elif found.__class__ in _CLASSES:
            yield found


@lru_cache(maxsize=1 << 16)
def free_names(expr: Expr) -> frozenset[str]:
    """The local names that an expression takes from outside."""
    if isinstance(expr, Local):
        return frozenset((expr.name,))
    if isinstance(expr, Over):
        inner = frozenset[str]().union(*(free_names(part) for part in (expr.where, expr.body) if part))
        return free_names(expr.source) | (inner - {expr.name})
    return frozenset[str]().union(*map(free_names, parts_of(expr)))


def substituted(expr: Expr, old: Expr, new: Expr) -> Expr:
    """With `new` wherever the field `old` stands. If `old` is no field, nothing changes."""
    if isinstance(expr, Field) and isinstance(old, Field):
        return new if expr.path == old.path else expr

    def changed(value: object) -> object:
        if isinstance(value, _Node):
            return substituted(cast(Expr, value), old, new)
        return tuple(map(changed, value)) if isinstance(value, tuple) and not isinstance(value, Span) else value

    if isinstance(expr, Const):
        return expr
    changes: dict[str, Any] = {field.name: changed(getattr(expr, field.name)) for field in fields(expr)}
    return replace(expr, **changes)


def with_locals(expr: Expr, values: Mapping[str, str | Const]) -> Expr:
    """With another name, or a constant, for each of some locals. The expression must bind no name of its own."""
    if free_names(expr).isdisjoint(values):
        return expr
    if isinstance(expr, Local):
        value = values[expr.name]
        return replace(expr, name=value) if isinstance(value, str) else value

    def changed(part: Any) -> object:
        if isinstance(part, tuple):
            return tuple(map(changed, part))
        return with_locals(part, values) if part.__class__ in _CLASSES else part

    changes: dict[str, Any] = {field: changed(getattr(expr, field)) for field in _own_fields(expr.__class__)}  # type: ignore[arg-type]
    return replace(expr, **changes)


def any_of(parts: Sequence[Expr], span: Span) -> Expr:
    return Or(TRUTH, span, tuple(parts)) if parts else Const(TRUTH, span, False)


def conjuncts(expr: Expr) -> list[Expr]:
    return [c for part in expr.parts for c in conjuncts(part)] if isinstance(expr, And) else [expr]
