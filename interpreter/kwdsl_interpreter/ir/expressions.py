"""Checked expressions: the pure part of a program. Nodes compare by identity, so they can key caches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cache, lru_cache

from kwdsl_interpreter.errors import Span

from .types import TRUTH, Type, Value

NO_RULE = -1
CARGO = "#cargo"
"""The variable of the `Over` that gathers what a piece carries."""
FAILURE = "fail to "
"""Put before a deed's name, it names the tally of those that were cancelled."""


@dataclass(frozen=True, eq=False, slots=True)
class Expr:
    type: Type
    span: Span


@dataclass(frozen=True, eq=False, slots=True)
class Const(Expr):
    value: Value
    name: str = ""


@dataclass(frozen=True, eq=False, slots=True)
class Local(Expr):
    name: str


@dataclass(frozen=True, eq=False, slots=True)
class Field(Expr):
    """A variable of the innermost open occasion named `owner`, or with no `owner`, of any that has it.

    `among` narrows those to the occasions where the variable has this type.
    """

    owner: str
    key: str
    among: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False, slots=True)
class Read(Expr):
    """An attribute of a piece or place, or a state of the whole game when there is no `subject`."""

    attribute: str
    subject: Expr | None


@dataclass(frozen=True, eq=False, slots=True)
class Occupants(Expr):
    place: Expr


@dataclass(frozen=True, eq=False, slots=True)
class Op(Expr):
    """A built-in function of its arguments alone; see `operations`."""

    name: str
    args: tuple[Expr, ...]


@dataclass(frozen=True, eq=False, slots=True)
class And(Expr):
    parts: tuple[Expr, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Or(Expr):
    parts: tuple[Expr, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Not(Expr):
    part: Expr


@dataclass(frozen=True, eq=False, slots=True)
class If(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(frozen=True, eq=False, slots=True)
class Over(Expr):
    """Ranges `name` over the members of `source` that meet `where`.

    `mode` is any, each, sum, least, greatest or set; the last four gather `body`. `wording` is the
    condition as it was written, for when no member meets it.
    """

    mode: str
    name: str
    source: Expr
    where: Expr | None
    body: Expr | None
    wording: str = ""


@dataclass(frozen=True, eq=False, slots=True)
class Call(Expr):
    formula: str
    args: tuple[Expr, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Cell(Expr):
    """`keys` has one for each of the table's row axes, and then one for the column."""

    table: str
    keys: tuple[Expr, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Column(Expr):
    table: str
    key: Expr
    shift: Expr | None


@dataclass(frozen=True, eq=False, slots=True)
class Within(Expr):
    occasion: str


@dataclass(frozen=True, eq=False, slots=True)
class Earlier(Expr):
    """`part` on the facts as they stood when `occasion` opened; on today's if it has yet to open."""

    part: Expr
    occasion: str


@dataclass(frozen=True, eq=False, slots=True)
class Tally(Expr):
    """How often `deed` was done in the innermost open `occasion`, with `subject` as its `parameter`.

    Typed as truth, it says whether that is at least once.
    """

    deed: str
    occasion: str
    parameter: str
    subject: Expr | None


@dataclass(frozen=True, eq=False, slots=True)
class Trip(Expr):
    """A route with its arguments. If `party`, the first is a set of pieces that walk it together."""

    route: str
    args: tuple[Expr, ...]
    party: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class Reaches(Expr):
    trip: Trip
    goal: Expr


@dataclass(frozen=True, eq=False, slots=True)
class Survey(Expr):
    """The least that a route costs to a goal; or, with no goal, every place that it comes to."""

    trip: Trip
    goal: Expr | None


@dataclass(frozen=True, eq=False, slots=True)
class Throughout(Expr):
    """Whether `part` has held since `occasion` began. It may speak of one piece, the local `subject`."""

    part: Expr
    occasion: str
    subject: Local | None
    wording: str

    @property
    def key(self) -> str:
        """Its entry in the occasion's tallies."""
        return f"{self.span.file}:{self.span.line}:{self.span.column}"


@dataclass(frozen=True, eq=False, slots=True)
class Can(Expr):
    action: str
    args: tuple[Expr, ...]
    actor: Expr | None


@dataclass(frozen=True, eq=False, slots=True)
class Guard(Expr):
    """Whether a clause of `rule` applies: its condition holds and none of its exceptions applies."""

    rule: int
    condition: Expr
    exceptions: tuple[Guard, ...] = ()


@cache
def _own_fields(kind: type[Expr]) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind)[2:])


def parts_of(expr: Expr) -> Iterator[Expr]:
    """The expressions directly inside one."""
    for name in _own_fields(expr.__class__):  # type: ignore[arg-type]
        found = getattr(expr, name)
        if isinstance(found, Expr):
            yield found
        elif isinstance(found, tuple) and not isinstance(expr, Const):
            yield from found


@lru_cache(maxsize=1 << 16)
def free_names(expr: Expr) -> frozenset[str]:
    """The local names that an expression takes from outside."""
    if isinstance(expr, Local):
        return frozenset((expr.name,))
    if isinstance(expr, Over):
        inner = frozenset[str]().union(*(free_names(part) for part in (expr.where, expr.body) if part))
        return free_names(expr.source) | (inner - {expr.name})
    return frozenset[str]().union(*map(free_names, parts_of(expr)))


def any_of(parts: Sequence[Expr], span: Span) -> Expr:
    return Or(TRUTH, span, tuple(parts)) if parts else Const(TRUTH, span, False)


def conjuncts(expr: Expr) -> list[Expr]:
    return [c for part in expr.parts for c in conjuncts(part)] if isinstance(expr, And) else [expr]
