"""Compiles one edit against a finished program, which it leaves as it is."""

from collections.abc import Sequence

from kwdsl_interpreter.english import suggestion
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.machine import Change, Start

from .check.expressions import Checker
from .check.names import Names, Scope
from .check.questions import check_remembered
from .diagnostics import Problem, Report
from .lower.offers import Offers
from .lower.statements import Code, Context, Reordering
from .syntax import ast
from .syntax.parse import parse_text

_FILE = "edit"
VERBS = ("place", "move", "set", "do", "begin")
_FORMS = (
    "Write `place PIECE in HEX`, `move PIECE to HEX`, `set STATE to VALUE`, `do PROCEDURE`"
    " or `begin at PHASE when CONDITION`."
)
_ONLY_STATES = "An edit sets only a `state`. A variant changes what is printed, and options are chosen for a new game."


def compile_edit(text: str, program: Program) -> Change:
    """`text` is one line. Raises `Problem`, whose columns count in that line."""
    verb = text.partition(" ")[0]
    if verb not in VERBS:
        raise Problem("This is not an edit.", Span(_FILE, 1, 1, len(verb) + 1), suggestion(verb, VERBS) or _FORMS)
    try:
        # The grammar has these statements inside a setting. Its indent of one column is taken off again below.
        (setting,) = parse_text(_FILE, f"setting edit\n {text}")
        assert isinstance(setting, ast.SettingDef)
        return _Lowering(program).change(setting.lines[0])
    except Problem as problem:
        span = Span(_FILE, 1, max(1, problem.span.column - 1), problem.span.end - 1)
        raise Problem(problem.message, span, problem.help) from None


class _Lowering:
    """The `Surroundings` of a statement that stands in no block."""

    offers: Offers  # Only a decision asks for these, and an edit is never one.

    def __init__(self, program: Program) -> None:
        self.program, self.names = program, Names.of(program)
        self.names.settings = {"scenario", *program.options}
        self.checker, self.report = Checker(self.names), Report()
        self.variables: list[tuple[x.Field, Scope]] = []

    def change(self, node: ast.ExampleLine) -> Change:
        found = self._start(node) if isinstance(node, ast.StartLine) else self._instruction(node)
        check_remembered(self.checker, self.program)
        return found

    def _start(self, node: ast.StartLine) -> Start:
        scope = Scope(occasions=self.names.occasion(node.occasion).scope()[:-1])
        condition: x.Expr = x.Const(t.TRUTH, node.span, True)
        if node.condition:
            condition = self.checker.truth(node.condition.test, scope)
            if node.condition.is_unless:
                condition = x.Not(t.TRUTH, node.span, condition)
        return Start(node.occasion.text, condition)

    def _instruction(self, node: ast.ExampleLine) -> i.Store | i.Place | i.Open:
        code = Code((_FILE,), self)
        if isinstance(node, ast.PlaceStatement | ast.SetStatement | ast.DoStatement):
            code.statements([node], Context(x.NO_RULE, Scope(loose=True), _FILE, private=True))
        for problem in self.report.errors.values():
            if isinstance(node, ast.SetStatement) and problem.message.endswith("cannot be changed in play."):
                raise Problem(problem.message, problem.span, _ONLY_STATES)
            raise problem
        match code.instructions:
            case [i.Store() | i.Place() | i.Open() as found]:
                return found
        raise Problem("This is not an edit.", node.span, _FORMS)

    def procedure(self, name: ast.Identifier) -> int:
        procedures = [key for key, info in self.names.occasions.items() if info.kind in ("procedure", "event")]
        if name.text not in procedures or name.text not in self.program.block_index:
            raise self.names.missing(
                "procedure or event", name, procedures, "`kwdsl rules GAME --names WORD` finds names."
            )
        return self.program.block_index[name.text]

    def block_for(self, statement: ast.PhaseStatement | ast.StepStatement, context: Context) -> int:
        raise AssertionError("An edit is never a phase or a step.")

    def reorderings(self, names: Sequence[str], context: Context) -> list[Reordering]:
        return []
