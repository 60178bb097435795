"""What the two evaluators have in common. The rest of the interpreter works with either."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from .errors import Fault, NotYet
from .ir.dependencies import DependencyAnalysis
from .ir.expressions import Cell, Column, Expr, Field, Guard, Tally, Throughout
from .ir.instructions import Decide
from .ir.program import Program, Route
from .ir.types import TRUTH, Env, Form, Value
from .memo import Recent
from .position import EMPTY_STACK, Position

_PROMPTS_KEPT = 32


class Evaluator(ABC):
    def __init__(self, program: Program) -> None:
        self.program = program
        self.reads = DependencyAnalysis(program)
        self.operations = program.operations
        self.prompts = Recent[Any](_PROMPTS_KEPT)
        """Room for `decisions.prompt_at` to keep the last few decisions, by the identity of their positions."""
        self.prompt_maker: Callable[[Position, Decide], Any] | None = None
        """It makes a quicker kind of `Prompt`, if this evaluator has one."""
        self.steps_maker: Callable[[Route], Callable[[Position, Env], Any]] | None = None
        """Likewise for a route's `Steps`."""

    @property
    def all_seeing(self) -> "Evaluator":
        """One that may read secrets, for working out what is hidden."""
        return self

    @abstractmethod
    def value(self, expr: Expr, position: Position, env: Env) -> Value:
        """Raises `Fault` if the rule cannot be evaluated; it never counts as false."""

    def needed(self, expr: Expr, position: Position, env: Env) -> Value:
        """A value that may not be nothing."""
        found = self.value(expr, position, env)
        if found is None:
            raise Fault("This is nothing here, and the rule needs a value.", expr.span)
        return found

    def passing(self, ban: Expr, position: Position, env: Env, name: str, values: Iterable[Value]) -> Iterator[Value]:
        """Each of the values for which, as `name`, a ban does not apply. Each is tested only when it is asked for."""
        return (value for value in values if not self.value(ban, position, {**env, name: value}))

    def first_applying(self, guards: tuple[Guard, ...], position: Position, env: Env) -> Guard | None:
        return next((guard for guard in guards if self.value(guard, position, env)), None)

    def hint(self, expr: Expr, position: Position, env: Env) -> Value:
        """The value of something that only saves work, or None. It raises no fault, and notes and betrays nothing."""
        return None

    def applied(self, rule: int) -> None:  # noqa: B027
        """Told of each rule that takes effect outside an expression."""

    def clash(self, one: Guard, other: Guard, what: str) -> Fault:
        """The fault of two clauses that apply together when only one may."""
        first, second = (self.program.rules[guard.rule].label for guard in (one, other))
        if one.rule != other.rule:
            return Fault(f"Rules {first} and {second} {what}. Mark one `despite` the other.", other.span)
        message = f"Lines {one.span.line} and {other.span.line} of rule {first} {what}."
        return Fault(f"{message} Add `despite {first}` to the one that should win.", other.span)

    def find_cell(self, expr: Cell, keys: Sequence[Value]) -> tuple[int, int]:
        """The indices of its row and column."""
        table, row = self.program.tables[expr.table], 0
        for axis, key in zip(table.rows, keys, strict=False):
            if (found := axis.find(key)) is None:
                raise Fault(f"The table {table.name} has no row for {_shown(key)}.", expr.span)
            row = row * len(axis.headings) + found
        column = keys[-1] if expr.keys[-1].type.form is Form.COLUMN else table.columns.find(keys[-1])
        if column is None:
            raise Fault(f"The table {table.name} has no column for {_shown(keys[-1])}.", expr.span)
        return row, column

    def find_column(self, expr: Column, key: Value, shift: Value) -> int:
        columns = self.program.tables[expr.table].columns
        found = columns.find(key)
        if found is None:
            raise Fault(f"The table {expr.table} has no column for {_shown(key)}.", expr.span)
        if not isinstance(shift, int):
            raise Fault(f"A column shift must be a whole number, but this is {_shown(shift)}.", expr.span)
        return columns.shifted(found, shift)


def _shown(value: Value) -> str:
    return "nothing" if value is None else str(value)


def read_field(expr: Field, position: Position) -> Value:
    if expr.owner:
        if (stack := position.stack) is EMPTY_STACK or expr.owner not in stack.first.names:
            frame = position.frame(expr.owner)
        else:  # Most fields are the innermost occasion's, which saves the search.
            frame = stack.first
    else:
        holders = (
            f for f in position.frames() if f.names[0] in expr.among or (not expr.among and expr.key in f.fields)
        )
        frame = next(holders, None)
    if frame is not None and expr.key in frame.fields:
        return frame.fields[expr.key]
    name = expr.key.partition("#")[0]
    if frame is None:
        home = expr.owner or " or ".join(sorted(expr.among)) or "a payment"
        raise NotYet(f"{name} has no value here: it belongs to {home}, and none is under way.", expr.span)
    raise NotYet(f"{name} has no value yet in this {frame.names[0]}.", expr.span)


def first_lapse(expr: Throughout, position: Position, env: Env) -> int | None:
    """The block after which a condition was first found false, or None if it has held."""
    subject = env[expr.subject.name] if expr.subject else None
    return position.tallies(expr.occasion).get((expr.key, "", subject))


def read_tally(expr: Tally, position: Position, subject: Value) -> Value:
    count = position.tallies(expr.occasion).get((expr.deed, expr.parameter, subject), 0)
    return count > 0 if expr.type == TRUTH else count
