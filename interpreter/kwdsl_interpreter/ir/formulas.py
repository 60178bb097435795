"""Definitions and values, and the modifiers that change a value stage by stage."""

import math
from collections.abc import Callable
from enum import StrEnum
from typing import assert_never

from kwdsl_interpreter.frozen import record

from .arithmetic import Number
from .builtins import BUILTINS, Builtin
from .expressions import Expr, Guard
from .types import Name, Value


class Change(StrEnum):
    """What a modifier does to a value."""

    SET = "set"
    ADD = "add"
    SUBTRACT = "subtract"
    MULTIPLY = "multiply"
    DIVIDE = "divide"
    AT_MOST = "at_most"
    AT_LEAST = "at_least"

    @property
    def builtin(self) -> Builtin:
        """What combines the value with the modifier's amount."""
        match self:
            case Change.ADD | Change.SUBTRACT | Change.MULTIPLY | Change.DIVIDE:
                return BUILTINS[self]
            case Change.AT_MOST:
                return Builtin.LESSER
            case Change.AT_LEAST:
                return Builtin.GREATER
            case Change.SET:
                raise AssertionError("A `set` replaces the base, and is in no stage.")
            case _:
                assert_never(self)


class StageKind(StrEnum):
    ADD = "add"
    MULTIPLY = "multiply"
    LIMIT = "limit"
    ROUND_UP = "round up"
    ROUND_DOWN = "round down"


_ROUNDINGS: dict[StageKind, Callable[[Number], int]] = {StageKind.ROUND_UP: math.ceil, StageKind.ROUND_DOWN: math.floor}


@record
class Modifier:
    change: Change
    amount: Expr
    guard: Guard
    rounds: StageKind | None = None
    """How the value is rounded straight after this change, if at all."""

    def applied(self, value: Value, amount: Value) -> Value:
        """Before any `rounding`."""
        function = self.change.builtin.value.function
        assert function
        return function(value, amount)

    @property
    def rounding(self) -> Callable[[Number], int] | None:
        return _ROUNDINGS[self.rounds] if self.rounds else None


@record
class Stage:
    """One step in working out a value: some modifiers, or a rounding."""

    kind: StageKind
    modifiers: tuple[Modifier, ...] = ()

    @property
    def rounding(self) -> Callable[[Number], int] | None:
        return _ROUNDINGS.get(self.kind)


@record
class Formula:
    """A definition, or a value: its base or the one `set` that applies, and then each stage in turn."""

    name: str
    rule: int
    parameters: tuple[Name, ...]
    base: Expr
    reads: str
    """How an explanation words it, with `{name}` for each parameter."""
    occasions: tuple[str, ...]
    """Those whose fields it can see."""
    sets: tuple[Modifier, ...] = ()
    stages: tuple[Stage, ...] = ()
    is_value: bool = False

    @property
    def is_modified(self) -> bool:
        """Whether it may be anything but its base."""
        return bool(self.sets) or any(stage.modifiers or stage.rounding for stage in self.stages)
