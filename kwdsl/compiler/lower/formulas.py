"""Builds each definition, and each value together with the modifiers that rules attach to it."""

from kwdsl.compiler.assemble.clauses import Placed
from kwdsl.compiler.check.declarations import Declarations
from kwdsl.compiler.check.names import Scope, locals_of
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.formulas import Change, Formula, Modifier, Stage, StageKind
from kwdsl_interpreter.ir.types import Type

from .attachments import check_placeholders
from .guards import Guards

_SET = "set"
"""The label of the modifiers that replace a value, which come before all its stages."""
_STAGE_OF = {
    Change.SET: _SET,
    Change.ADD: StageKind.ADD,
    Change.SUBTRACT: StageKind.ADD,
    Change.MULTIPLY: StageKind.MULTIPLY,
    Change.DIVIDE: StageKind.MULTIPLY,
    Change.AT_MOST: StageKind.LIMIT,
    Change.AT_LEAST: StageKind.LIMIT,
}
_USUAL_STAGES = (StageKind.ADD, StageKind.MULTIPLY, StageKind.LIMIT)
_ROUNDINGS = (StageKind.ROUND_UP, StageKind.ROUND_DOWN)
_ROUNDS = {True: StageKind.ROUND_UP, False: StageKind.ROUND_DOWN, None: None}


class Formulas:
    def __init__(self, declarations: Declarations, guards: Guards) -> None:
        self.declarations, self.guards = declarations, guards
        self._modifiers: dict[str, list[Placed[ast.ModifierClause]]] = {}
        for clause in declarations.assembly.of(ast.ModifierClause):
            self._modifiers.setdefault(clause.node.change.target.text, []).append(clause)

    def formula(self, clause: Placed[ast.FormulaDef]) -> Formula:
        """A stage with no modifiers is left out."""
        node, name = clause.node, clause.node.name.text
        base, signature = self.declarations.bases[name](), self.declarations.names.formulas[name]
        scope = Scope(locals_of(signature.parameters(), node.span), signature.occasions())
        stages = _stages(node, base.type)
        made = self._modifiers_by_stage(node, base.type, [label for _, label in stages], scope)
        if node.reads:
            check_placeholders(node.reads, [parameter.name for parameter in signature.parameters()])
        kept = tuple(
            Stage(kind, tuple(sorted(made[label], key=_comes_last)))
            for kind, label in stages
            if made[label] or kind in _ROUNDINGS
        )
        wording = node.reads.text if node.reads else ""
        return Formula(
            name,
            clause.rule,
            signature.parameters(),
            base,
            wording,
            signature.occasions(),
            tuple(made[_SET]),
            kept,
            is_value=isinstance(node, ast.ValueDef),
        )

    def _modifiers_by_stage(
        self, node: ast.FormulaDef, type_: Type, labels: list[str], scope: Scope
    ) -> dict[str, list[Modifier]]:
        name, guards = node.name.text, self.guards
        attached = self._modifiers.get(name, [])
        made: dict[str, list[Modifier]] = {label: [] for label in (_SET, *labels)}
        for clause in attached:
            with self.declarations.report.catching():
                written = clause.node.change
                if not isinstance(node, ast.ValueDef):
                    help = f"Declare {name} with `value` if rules may change it, or `replace` it."
                    raise Problem(f"{name} is a definition, which no rule can change.", written.target.span, help)
                change = written.adjustment
                label = _label(_STAGE_OF[change], clause.node.stage)
                if label not in made:
                    help = f"Add `then {label}` to its declaration." if type_ == t.NUMBER else "It is not a number."
                    raise Problem(f"{name} has no stage at which to {label}.", written.span, help)
                amount = guards.checker.typed(written.amount, guards.scope(clause, scope), type_)
                guard = guards.guard(clause, scope, lambda _: attached)
                made[label].append(Modifier(change, amount, guard, _ROUNDS[written.rounds_up]))
        return made


def _comes_last(modifier: Modifier) -> bool:
    """In its stage. So a ceiling wins over a floor, and a change that rounds leaves a whole number."""
    return modifier.change is Change.AT_MOST or modifier.rounds is not None


def _label(stage: str, name: ast.Identifier | None) -> str:
    """A stage as it is written: `add`, or `multiply for supply`."""
    return f"{stage} for {name.text}" if name else str(stage)


def _stages(node: ast.FormulaDef, type_: Type) -> list[tuple[StageKind, str]]:
    """Each with its label. A number that declares none has the usual ones."""
    if not isinstance(node, ast.ValueDef) or node.stages is None:
        return [(kind, kind.value) for kind in _USUAL_STAGES] if type_ == t.NUMBER else []
    stages: list[tuple[StageKind, str]] = []
    for stage in node.stages.members:
        kind = stage.operation
        label = _label(kind, stage.name)
        if (kind, label) in stages and kind not in _ROUNDINGS:
            help = "Name each, as in `multiply for supply`."
            raise Problem(f"This has the stage `{label}` twice.", node.stages.span, help)
        stages.append((kind, label))
    if type_ != t.NUMBER:
        raise Problem(f"{node.name.text} is not a number, so it has no stages.", node.stages.span)
    return stages
