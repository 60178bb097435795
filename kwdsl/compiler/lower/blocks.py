"""Builds the block of each occasion, with the handlers, offers and amendments that rules attach to it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from kwdsl.compiler.assemble.variants import Clause
from kwdsl.compiler.check.declarations import GAME, Declarations, locals_of, occasion_name
from kwdsl.compiler.check.names import Scope
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.instructions import Manner
from kwdsl_interpreter.ir.program import Block
from kwdsl_interpreter.ir.types import Name

from .guards import Guards
from .statements import Code, Site

_ACTOR = [Name("actor", t.SIDE)]


class Blocks:
    def __init__(self, declarations: Declarations, guards: Guards) -> None:
        self.declarations, self.guards = declarations, guards
        self.assembly, self.report = declarations.assembly, declarations.report
        self.checker, self.names = declarations.checker, declarations.names
        self.blocks: list[Block | None] = []
        self.used: set[Clause] = set()
        """The offers and reorderings that found a place."""
        self._routines = self.assembly.of("sequence") + self.assembly.of("procedure", "event", "action")
        self.index = {GAME if c.node.kind == "sequence" else c.node[0].text: self._reserve() for c in self._routines}
        self._nested: dict[tuple[Node, str], int] = {}
        self._lowering: list[Node] = []
        cancels = (node for clause in self.assembly.clauses for node in clause.node.walk() if node.kind == "cancel")
        self._cancellable = {name.text for node in cancels for name in node[0]}

    def _reserve(self) -> int:
        self.blocks.append(None)
        return len(self.blocks) - 1

    def lower_routines(self) -> None:
        for clause, (name, index) in zip(self._routines, self.index.items(), strict=False):
            with self.report.catching():
                node, body = clause.node, (clause.node.find("block"), clause)
                names: tuple[str, ...] = (name, "procedure") if node.kind == "procedure" else (name,)
                if node.kind == "action":
                    names = (*(one.node[0].text for one in self.declarations.lineage(clause)), "action")
                    body = self.declarations.inherited(clause, 5) or body
                site = Site(body[1].rule, Scope(occasions=self.names.occasions[name].scope()), name)
                self._occasion(index, names, self.names.occasions[name].title, clause.rule, node, body[0], site)

    def lower_events(self) -> None:
        """Entering a hex, or a change of state, is an occasion only where some rule watches for it."""
        for name, info in ((name, info) for name, info in self.names.occasions.items() if " " in name):
            handlers = self._handlers((name,))
            if handlers or any(tally.deed == name for tally in self.checker.tallies):
                node = handlers[0][0].node if handlers else self._routines[0].node
                self._occasion(
                    self._reserve(),
                    (name,),
                    info.title,
                    x.NO_RULE,
                    node,
                    None,
                    Site(x.NO_RULE, Scope(occasions=(name,)), name),
                )

    def scene(self, body: Sequence[Node], rule: int, scope: Scope, opening: Node | None = None) -> int:
        """Statements that set the scene for a scenario or an example; at its `opening`, or in mid-play."""
        index, code = self._reserve(), Code(("set-up",), self.checker, self.report, self)
        code.statements(body, Site(rule, scope, "set-up", private=True))
        if opening:
            code.emit(i.ResetSnapshots(rule, opening.span))
        self.blocks[index] = Block(code.block_names, "set-up", rule, (), tuple(code.instructions), code.here)
        return index

    def block_for(self, statement: Node, site: Site) -> int:
        if statement in self._lowering:
            raise Problem(f"This {statement.kind} would be opened again inside itself, for ever.", statement[0].span)
        key = (statement, site.owner)
        if key not in self._nested:
            name, index = occasion_name(statement), self._reserve()
            self._nested[key] = index
            inner = replace(
                site, scope=replace(site.scope, occasions=(*site.scope.occasions, name)), because=None, in_handler=False
            )
            self._lowering.append(statement)
            try:
                title = self.names.occasions[name].title
                self._occasion(index, (name, statement.kind), title, site.rule, statement, statement[1], inner)
            finally:
                self._lowering.pop()
        return self._nested[key]

    def procedure(self, name: Node) -> int:
        procedures = [key for key, info in self.names.occasions.items() if info.kind in ("procedure", "event")]
        if name.text in self.names.actions:
            raise Problem(
                f"{name.text} is an action, which a side chooses.", name.span, f"Write `SIDE must {name.text}`."
            )
        if name.text not in procedures:
            raise self.names.missing("procedure or event", name, procedures)
        return self.index[name.text]

    def _handlers(self, names: tuple[str, ...]) -> list[tuple[Clause, Node]]:
        return [
            (clause, next(trigger for subject, trigger in triggers.items() if subject in names))
            for clause, triggers in self._triggers
            if not triggers.keys().isdisjoint(names)
        ]

    @cached_property
    def _triggers(self) -> list[tuple[Clause, dict[str, Node]]]:
        """Each handler's, by what they wait for."""
        suffixes = {"enter_trigger": " enters", "change_trigger": " changes"}
        return [
            (clause, {one[0].text + suffixes.get(one.kind, ""): one for one in clause.node[1]})
            for clause in self.assembly.of("handler")
        ]

    def _occasion(
        self, index: int, names: tuple[str, ...], title: str, rule: int, node: Node, body: Node | None, site: Site
    ) -> None:
        code = Code(names, self.checker, self.report, self)
        outside = replace(site, scope=Scope(occasions=site.scope.occasions), private=True, in_handler=True)
        handlers = self._handlers(names)
        skips = [c for c in self.assembly.of("skip") if any(name.text in names for name in c.node[0])]
        rivals = [clause for clause, _ in handlers] + skips

        def each(moment: str, lower: Callable[[x.Guard, Node, Site], None]) -> None:
            for clause, trigger in (pair for pair in handlers if pair[0].node[0].text == moment):
                with self.report.catching():
                    guard = self.guards.guard(clause, outside.scope, lambda _: rivals, self._entry_test(trigger))
                    scope = self.guards.scope(clause, outside.scope)
                    lower(guard, clause.node[4], replace(outside, rule=clause.rule, scope=scope, because=guard))

        def inline(guard: x.Guard, block: Node, inner: Site) -> None:
            with code.only_if(guard, guard.rule):
                code.statements(block, inner)

        def interruption(guard: x.Guard, block: Node, inner: Site) -> None:
            inline(guard, block, inner)
            if self._cancellable.intersection(names):
                code.emit(i.Abandon(guard.rule, guard.span))

        exits = []
        for clause in skips:
            with self.report.catching():
                guard = self.guards.guard(clause, outside.scope, lambda _: rivals)
                exits.append(code.emit(i.Jump(clause.rule, guard.span, 0, x.Not(t.TRUTH, guard.span, guard))))
        self._initialise(code, outside.scope)
        each("before", interruption)
        code.emit(i.Commit(rule, node.span))
        others: list[tuple[x.Guard, Node, Site]] = []
        each("instead of", lambda *other: others.append(other))
        choice = code.emit(i.Commit(rule, node.span)) if others else None
        code.statements(body or (), site)
        joins, targets = [], []
        for _, block, inner in others:
            joins.append(code.emit(i.Jump(rule, node.span, 0)))
            targets.append(code.here)
            code.statements(block, inner)
        if choice is not None:
            code.instructions[choice] = i.Instead(rule, node.span, tuple(other[0] for other in others), tuple(targets))
        code.aim(*joins)
        after = code.here
        each("after", inline)
        code.aim(*exits)
        parameters = self.names.occasions[names[0]].parameters()
        self.blocks[index] = Block(names, title, rule, parameters, tuple(code.instructions), after)

    def _initialise(self, code: Code, scope: Scope) -> None:
        for clause in self.assembly.of("state"):
            if clause.inside and clause.inside[-1].text in code.block_names:
                with self.report.catching():
                    node, type_ = clause.node, self.names.type(clause.node[2])
                    value = (
                        self.checker.typed(node[3], scope, type_)
                        if node.parts[3]
                        else x.Const(type_, node.span, t.empty_value(type_))
                    )
                    field = x.Field(type_, node.span, clause.inside[-1].text, node[1].text)
                    code.emit(i.Store(clause.rule, node.span, field, value, quiet=True))

    def _entry_test(self, trigger: Node) -> list[x.Expr]:
        """`enters hex` is about any hex; `enters` and a box's name is about that box."""
        if trigger.kind != "enter_trigger":
            return []
        place, span = x.Field(t.PLACE, trigger.span, f"{trigger[0].text} enters", "hex"), trigger[1].span
        if trigger[1].text == "hex":
            hexes = self.checker.everything(t.HEX, span)
            return [x.Op(t.TRUTH, span, Builtin.IN, (place, hexes))] if hexes and self.names.board.boxes else []
        if trigger[1].text not in self.names.board.boxes:
            raise self.names.missing(
                "box", trigger[1], ("hex", *self.names.board.boxes), "Write `enters hex`, or name a box."
            )
        return [
            x.Op(
                t.TRUTH, span, Builtin.IS, (place, x.Const(t.BOX, span, self.names.board.places.index(trigger[1].text)))
            )
        ]

    def offers(self, names: tuple[str, ...], site: Site, account: Node | None) -> list[i.Offer]:
        """Those that rules make to a decision: by its account, or by the occasion whose own decision it is."""
        found = []
        for clause in self.assembly.of("offer"):
            node, homes = clause.node, [home.text for home in clause.node.items(5)]
            if node.parts[1] or (node[4].text if node.parts[4] else None) not in (None, account and account.text):
                continue
            is_home = any(home in site.scope.occasions for home in homes)
            if node.parts[4]:
                elsewhere = (
                    self.names.occasions[home].scope()[:-1] == site.scope.occasions[:-1]
                    for home in homes
                    if home in self.names.occasions
                )
                if homes and not is_home and all(elsewhere):
                    continue
            elif not any(home in names for home in homes) or site.in_handler:
                continue
            self.used.add(clause)
            with self.report.catching():
                found.append(self.offer(clause, Scope(occasions=site.scope.occasions), is_home))
        if account and not any(c.node.parts[4] and c.node[4].text == account.text for c in self.assembly.of("offer")):
            raise Problem(
                f"Nothing is offered for {account.text}.",
                account.span,
                f"Add a clause such as: offer ACTION for 1 {account.text}",
            )
        return found

    def offer(self, clause: Clause, scope: Scope, is_home: bool = False) -> i.Offer:
        node, call = clause.node, clause.node[0]
        scope = scope.binding(locals_of(_ACTOR, node))
        homes = [home for home in node.items(5) if self.names.occasion(home)]
        first: list[x.Expr] = []
        if homes and not is_home:
            first.append(x.Or(t.TRUTH, node.span, tuple(x.Within(t.TRUTH, home.span, home.text) for home in homes)))
            clause = replace(clause, inside=(*clause.inside, *homes)) if len(homes) == 1 else clause
        inner = self.guards.scope(clause, scope)
        if node.parts[2]:
            first.append(
                x.Op(t.TRUTH, node.span, Builtin.IS, (scope.bound["actor"], self.checker.typed(node[2], inner, t.SIDE)))
            )
        args, price = self.checker.bound_arguments(call, inner), None
        if node.parts[3]:
            if node.parts[1]:
                raise Problem(f"An offer cannot be both {node[1].text} and priced.", node[1].span)
            priced = inner.binding(locals_of(self.names.actions[call[0].text].parameters(), node))
            price = self.checker.typed(node[3], priced, t.NUMBER)
        return i.Offer(
            call[0].text,
            args,
            self.guards.guard(clause, scope, first=first),
            Manner(node[1].text) if node.parts[1] else Manner.ORDINARY,
            price,
        )

    def reorderings(self, names: Sequence[str], site: Site) -> list[tuple[int, int, x.Guard]]:
        found = []
        for clause in self.assembly.of("put"):
            late, early = (names.index(name.text) if name.text in names else -1 for name in list(clause.node)[:2])
            if 0 <= early < late:
                self.used.add(clause)
                with self.report.catching():
                    found.append((early, late, self.guards.guard(clause, Scope(occasions=site.scope.occasions))))
        return found
