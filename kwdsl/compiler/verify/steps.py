"""An example once it has been checked: a program, a way to start it, and the steps to take."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kwdsl.compiler.diagnostics import Problem
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.expressions import Expr
from kwdsl_interpreter.ir.program import Beginning, Program
from kwdsl_interpreter.ir.tables import Table
from kwdsl_interpreter.ir.types import Value

Citations = tuple[frozenset[int], ...]
"""For each reference after `because`, the rules that it names. One of each set must be among the reasons."""


class RunStep(NamedTuple):
    """Runs a statement, which has a block of its own."""

    span: Span
    block: int


class PlayStep(NamedTuple):
    span: Span
    action: str


class UntilStep(NamedTuple):
    """Answers `done` until an occasion is under way that meets the condition."""

    span: Span
    occasion: str
    condition: Expr


class ResultStep(NamedTuple):
    """Answers a roll, and has every cell of a table hold one value from then on."""

    span: Span
    table: Table


class TruthCheck(NamedTuple):
    span: Span
    expr: Expr


class LegalityCheck(NamedTuple):
    span: Span
    action: str
    is_legal: bool
    because: Citations


class ChoicesCheck(NamedTuple):
    """Exactly these words may come after the start of an action."""

    span: Span
    prefix: str
    words: tuple[str, ...]


class WinCheck(NamedTuple):
    span: Span
    winners: frozenset[str]
    because: Citations


class SightCheck(NamedTuple):
    span: Span
    side: str
    sees: bool
    expr: Expr


ExampleStep = (
    RunStep | PlayStep | UntilStep | ResultStep | TruthCheck | LegalityCheck | ChoicesCheck | WinCheck | SightCheck
)


@dataclass
class Example:
    title: str
    span: Span
    program: Program
    """The rulebook's, with the map and the counters that this example asks for."""
    settings: dict[str, Value] = field(default_factory=dict)
    """The scenario and options that it chooses."""
    beginning: Beginning | None = None
    steps: list[ExampleStep] = field(default_factory=list)
    outdated: Problem | None = None
    """Why it no longer compiles under a variant."""

    @property
    def cited(self) -> set[int]:
        """The rules that it names after `because`."""
        checks = (step for step in self.steps if isinstance(step, LegalityCheck | WinCheck))
        return {rule for check in checks for named in check.because for rule in named}

    @property
    def secrets(self) -> list[Expr]:
        """What it expects some side not to see."""
        return [step.expr for step in self.steps if isinstance(step, SightCheck) and not step.sees]
