"""Builds the block of each occasion, with the handlers and reorderings that rules attach to it.

A block runs in this order:

1. each `skip`, which jumps to the very end;
2. the initial values of the states that are declared inside the occasion;
3. the `before` handlers, any of which may cancel it;
4. `Commit`, after which it counts as done;
5. the occasion's own statements, or those of the one `instead of` handler that applies;
6. the `after` handlers, which is where `end` jumps to;
7. in an action, step or phase, the test of each `whenever`, which also comes before every decision, roll and draw.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from kwdsl.compiler.assemble.clauses import Clause, Placed, block_of
from kwdsl.compiler.check.declarations import Declarations, heading_of, routine_name
from kwdsl.compiler.check.names import OccasionInfo, Scope, known
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.program import Block

from .attachments import Index
from .guards import Attached, Guards
from .offers import Offers
from .statements import Code, Context, Reordering, StandingTrigger

_SET_UP = "set-up"
_TESTED_AT_END = frozenset(("action", "step", "phase"))
_EVENT_SUFFIXES = {ast.TriggerForm.ENTERS: " enters", ast.TriggerForm.CHANGES: " changes"}


class _Waiting(NamedTuple):
    """A handler, with the one of its triggers that names the occasion at hand."""

    clause: Placed[ast.Handler]
    trigger: ast.Trigger


class Blocks:
    """The sequence is block 0. Indices are reserved before blocks are built, so that routines can call each other."""

    def __init__(self, declarations: Declarations, guards: Guards) -> None:
        self.declarations, self.guards = declarations, guards
        self.assembly, self.report = declarations.assembly, declarations.report
        self.checker, self.names = declarations.checker, declarations.names
        self.offers = Offers(guards, self.report)
        self.used_reorderings: set[Clause] = set()
        self.variables: list[tuple[x.Field, Scope]] = []
        """Each that a statement gives a value to, with what can be seen just after that statement."""
        self._blocks: list[Block | None] = []
        of = self.assembly.of
        self._routines: list[Placed[ast.RoutineDef]] = [
            *of(ast.SequenceDef),
            *of(ast.ProcedureDef, ast.EventDef, ast.ActionDef),
        ]
        self.index = {routine_name(clause.node): self._reserve() for clause in self._routines}
        """The block of each routine, by name."""
        self._nested: dict[tuple[ast.Statement, str], int] = {}
        """The block of each phase or step, by its statement and the routine that it is lowered for."""
        self._in_progress: list[ast.Statement] = []
        self._triggers = Index(of(ast.Handler), lambda clause: map(_awaited, clause.node.triggers))
        self._skips = Index(of(ast.Skip), lambda clause: (name.text for name in clause.node.targets))
        self._states = Index(of(ast.StateDef), lambda clause: (name.text for name in clause.inside[-1:]))
        statements = (one for clause in self.assembly.clauses for one in ast.statements_in(block_of(clause.node)))
        cancels = (one for one in statements if isinstance(one, ast.CancelStatement))
        self._cancellable = {name.text for cancel in cancels for name in cancel.occasions}
        self._standing: list[StandingTrigger] = []

    def built(self) -> tuple[Block, ...]:
        """The indices hold only if no fault has left a block unbuilt."""
        return tuple(block for block in self._blocks if block)

    def _reserve(self) -> int:
        self._blocks.append(None)
        return len(self._blocks) - 1

    def lower_standing_triggers(self) -> None:
        """Each `whenever` has a block, and is not due while that is open. They come before all that tests them."""
        found = []
        for clause in (one for one in self.assembly.of(ast.Handler) if one.node.moment is ast.Moment.WHENEVER):
            with self.report.catching():
                guard, index = self.guards.guard(clause, Scope()), self._reserve()
                name, span = f"whenever {index}", clause.node.span
                title = f"rule {self.assembly.rules[clause.rule].label}"
                self.names.occasions[name] = OccasionInfo("event", title, scope=known((name,)))
                is_idle = x.Not(t.TRUTH, span, x.Within(t.TRUTH, span, name))
                self._standing.append(StandingTrigger(clause.rule, x.And(t.TRUTH, span, (guard, is_idle)), index))
                found.append((clause, guard, index, name, title))
        for clause, guard, index, name, title in found:
            with self.report.catching():
                code, node = Code((name,), self, self._standing), clause.node
                scope = self.guards.scope(clause, Scope())
                context = Context(clause.rule, scope, name, private=True, because=guard, in_handler=True)
                if node.subjects:
                    code.for_each(node.subjects, node.body, context)
                else:
                    code.statements(node.body, context)
                self._blocks[index] = Block((name,), title, clause.rule, (), tuple(code.instructions), code.here)

    def lower_routines(self) -> None:
        """An action also answers to the names of those that it is like, and takes the nearest one's statements."""
        for clause, (name, index) in zip(self._routines, self.index.items(), strict=False):
            with self.report.catching():
                node, author = clause.node, clause
                names: tuple[str, ...] = (name, node.keyword) if isinstance(node, ast.ProcedureDef) else (name,)
                if isinstance(node, ast.ActionDef):
                    line = self.declarations.action_lineage(node.name.text)
                    names = (*(one.node.name.text for one in line), node.keyword)
                    author = next((one for one in line if one.node.body), line[0])
                context = Context(author.rule, Scope(occasions=self.names.occasions[name].scope()), name)
                self._occasion(index, names, clause.rule, node.span, block_of(author.node), context)

    def lower_events(self) -> None:
        """Entering a hex, or a change of state, has a block only where some rule waits for it or counts it."""
        for name in self.names.occasions:
            if not name.endswith(tuple(_EVENT_SUFFIXES.values())):
                continue
            handlers = self._handlers((name,))
            if handlers or any(tally.deed == name for tally in self.checker.past.tallies):
                span = handlers[0].clause.node.span if handlers else self._routines[0].node.span
                context = Context(x.NO_RULE, Scope(occasions=(name,)), name)
                self._occasion(self._reserve(), (name,), x.NO_RULE, span, (), context)

    def scene(self, body: Sequence[ast.Statement], rule: int, scope: Scope, opening: Span | None = None) -> int:
        """A block of statements that set the scene for a scenario or an example: at its `opening`, or in mid-play."""
        index, code = self._reserve(), Code((_SET_UP,), self)
        code.statements(body, Context(rule, scope, _SET_UP, private=True))
        if opening:
            code.emit(i.ResetSnapshots(rule, opening))
        self._blocks[index] = Block(code.block_names, _SET_UP, rule, (), tuple(code.instructions), code.here)
        return index

    def block_for(self, statement: ast.PhaseStatement | ast.StepStatement, context: Context) -> int:
        kind, heading = heading_of(statement)
        if statement in self._in_progress:
            raise Problem(f"This {kind} would be opened again inside itself, for ever.", heading.span)
        key = (statement, context.owner)
        if key not in self._nested:
            name, index = statement.occasion, self._reserve()
            self._nested[key] = index
            scope = replace(context.scope, occasions=(*context.scope.occasions, name))
            inner = replace(context, scope=scope, because=None, in_handler=False)
            self._in_progress.append(statement)
            try:
                self._occasion(index, (name, kind), context.rule, statement.span, statement.body, inner)
            finally:
                self._in_progress.pop()
        return self._nested[key]

    def procedure(self, name: ast.Identifier) -> int:
        """The block that `do` opens."""
        if name.text in self.names.actions:
            help = f"Write `SIDE must {name.text}`."
            raise Problem(f"{name.text} is an action, which a side chooses.", name.span, help)
        kinds, occasions = ("procedure", "event"), self.names.occasions
        if name.text not in occasions or occasions[name.text].kind not in kinds:
            procedures = [key for key, info in occasions.items() if info.kind in kinds]
            raise self.names.missing("procedure or event", name, procedures)
        return self.index[name.text]

    def reorderings(self, names: Sequence[str], context: Context) -> list[Reordering]:
        """Those that apply to a list of statements, given the name of what each one opens."""
        found = []
        for clause in self.assembly.of(ast.Put):
            early, late = clause.node.early.text, clause.node.late.text
            if early in names and late in names and names.index(early) < names.index(late):
                self.used_reorderings.add(clause)
                with self.report.catching():
                    guard = self.guards.guard(clause, Scope(occasions=context.scope.occasions))
                    found.append(Reordering(names.index(early), names.index(late), guard))
        return found

    def _handlers(self, names: tuple[str, ...]) -> list[_Waiting]:
        found = []
        for clause in self._triggers.under(names):
            triggers = {_awaited(one): one for one in clause.node.triggers}
            found.append(_Waiting(clause, next(one for awaited, one in triggers.items() if awaited in names)))
        return found

    def _occasion(
        self, index: int, names: tuple[str, ...], rule: int, span: Span, body: ast.Body, context: Context
    ) -> None:
        """Builds one block. `names` are all that it answers to, with its own first."""
        code = Code(names, self, self._standing)
        outside = replace(context, scope=Scope(occasions=context.scope.occasions), private=True, in_handler=True)
        handlers = self._handlers(names)
        skips = self._skips.under(names)
        rivals: list[Attached] = [*(handler.clause for handler in handlers), *skips]

        def at(moment: ast.Moment) -> list[_Waiting]:
            return [handler for handler in handlers if handler.clause.node.moment is moment]

        exits = []
        for skip in skips:
            with self.report.catching():
                guard = self.guards.guard(skip, outside.scope, lambda _: rivals)
                exits.append(code.emit(i.Jump(skip.rule, guard.span, 0, x.Not(t.TRUTH, guard.span, guard))))
        self._initialise(code, outside.scope)
        self._inline(code, at(ast.Moment.BEFORE), rivals, outside, may_cancel=not self._cancellable.isdisjoint(names))
        code.emit(i.Commit(rule, span))
        substitutes = []
        for handler in at(ast.Moment.INSTEAD):
            with self.report.catching():
                substitutes.append((*self._entered(handler, rivals, outside), handler.clause.node.body))
        choice = code.emit(i.Commit(rule, span)) if substitutes else None  # It holds the place of the `Instead`.
        code.statements(body, context)
        joins, targets = [], []
        for _, inner, statements in substitutes:
            joins.append(code.emit(i.Jump(rule, span, 0)))
            targets.append(code.here)
            code.statements(statements, inner)
        if choice is not None:
            guards = tuple(guard for guard, _, _ in substitutes)
            code.instructions[choice] = i.Instead(rule, span, guards, tuple(targets))
        code.aim(*joins)
        after = code.here
        self._inline(code, at(ast.Moment.AFTER), rivals, outside, may_cancel=False)
        if not _TESTED_AT_END.isdisjoint(names):
            code.test_standing_triggers()
        code.aim(*exits)
        info = self.names.occasions[names[0]]
        self._blocks[index] = Block(names, info.title, rule, info.parameters(), tuple(code.instructions), after)

    def _inline(
        self, code: Code, handlers: list[_Waiting], rivals: list[Attached], outside: Context, *, may_cancel: bool
    ) -> None:
        for handler in handlers:
            with self.report.catching():
                guard, inner = self._entered(handler, rivals, outside)
                with code.only_if(guard, guard.rule):
                    code.statements(handler.clause.node.body, inner)
                if may_cancel:
                    code.emit(i.Abandon(guard.rule, guard.span))

    def _entered(self, handler: _Waiting, rivals: list[Attached], outside: Context) -> tuple[x.Guard, Context]:
        """A handler's guard, and the context of its statements."""
        clause = handler.clause
        guard = self.guards.guard(clause, outside.scope, lambda _: rivals, self._entry_test(handler.trigger))
        scope = self.guards.scope(clause, outside.scope)
        return guard, replace(outside, rule=clause.rule, scope=scope, because=guard)

    def _initialise(self, code: Code, scope: Scope) -> None:
        for clause in self._states.under(code.block_names):
            with self.report.catching():
                node, type_ = clause.node, self.names.type(clause.node.type)
                value: x.Expr = x.Const(type_, node.span, t.empty_value(type_))
                if node.initial:
                    value = self.checker.typed(node.initial, scope, type_)
                field = x.Field(type_, node.span, clause.inside[-1].text, node.name.text)
                code.emit(i.Store(clause.rule, node.span, field, value, quiet=True))

    def _entry_test(self, trigger: ast.Trigger) -> list[x.Expr]:
        """`enters hex` is about any hex; `enters` and a box's name is about that box."""
        if trigger.place is None:
            return []
        name, span, board = trigger.place.text, trigger.place.span, self.names.board
        entered = x.Field(t.PLACE, trigger.span, _awaited(trigger), "hex")
        if name == "hex":
            hexes = self.checker.resolver.everything(t.HEX, span)
            return [x.Op(t.TRUTH, span, Builtin.IN, (entered, hexes))] if hexes and board.boxes else []
        if name not in board.boxes:
            raise self.names.missing("box", trigger.place, ("hex", *board.boxes), "Write `enters hex`, or name a box.")
        return [x.Op(t.TRUTH, span, Builtin.IS, (entered, x.Const(t.BOX, span, board.places.index(name))))]


def _awaited(trigger: ast.Trigger) -> str:
    """The name of the occasion that a trigger waits for."""
    return trigger.name.text + _EVENT_SUFFIXES.get(trigger.form, "")
