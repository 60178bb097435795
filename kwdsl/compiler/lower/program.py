"""Puts the stages together into a program, and makes the checks that need the whole of it."""

from collections.abc import Iterable
from dataclasses import replace

from kwdsl.compiler.assemble.variants import Assembly, Clause
from kwdsl.compiler.check.declarations import GAME, Declarations, locals_of
from kwdsl.compiler.check.expressions import Checker
from kwdsl.compiler.check.names import GENERAL_OCCASIONS, Scope
from kwdsl.compiler.components.build import Components
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.load.sources import Sources, start_of
from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.dependencies import DependencyAnalysis, expressions_of, used_by
from kwdsl_interpreter.ir.program import Action, Beginning, Formula, Hide, Occasion, Program, Route
from kwdsl_interpreter.ir.types import Form, Name, Type

from .attachments import Attacher, modified
from .blocks import Blocks
from .doctrine import POSITION, check_doctrine, standing_of
from .guards import Guards
from .looks import looks_of


class Lowering:
    def __init__(self, assembly: Assembly, components: Components, report: Report) -> None:
        self.assembly, self.components, self.report = assembly, components, report
        self.names = components.names
        self.checker = Checker(self.names)
        self.declarations = Declarations(assembly, self.checker, report)
        self.guards = Guards(assembly, self.checker)
        self.declarations.enter()
        self.blocks = Blocks(self.declarations, self.guards)

    def program(self, sources: Sources) -> Program | None:
        """None if any fault was reported."""
        assembly, report, names = self.assembly, self.report, self.names
        if GAME not in self.blocks.index:
            help = "Give one rule a `sequence`, with the phases indented under it."
            report.error(Problem("The game has no sequence of play.", start_of(sources), help))
            return None
        attacher = Attacher(self.declarations, self.guards)
        formulas: dict[str, Formula] = {}
        routes: dict[str, Route] = {}
        actions: dict[str, Action] = {}
        hides, invariants, beginnings, free, labels = [], [], [], [], {}
        for clause in assembly.of("define", "value") + assembly.of(
            "route", "action", "hide", "always", "begin", "offer", "label"
        ):
            node = clause.node
            with report.catching():
                match node.kind:
                    case "define" | "value" if node[0].text in names.formulas:
                        formulas[node[0].text] = attacher.formula(clause)
                    case "route":
                        routes[node[0].text] = attacher.route(clause)
                    case "action" if node[0].text in names.actions:
                        actions[node[0].text] = attacher.action(clause, self.blocks.index[node[0].text], formulas)
                    case "hide":
                        hides.append(self._hide(clause))
                    case "always":
                        invariants.append(self._invariant(clause))
                    case "begin":
                        beginnings.append(self.beginning(clause, node.items(2)))
                    case "offer" if node.parts[1]:
                        free.append(self.blocks.offer(clause, Scope()))
                    case "label":
                        scope = self._piece_scope(node[0])
                        labels[node[0].text] = tuple(self.checker.check(part, scope) for part in node[1])
        looks = looks_of(assembly, self.guards, report)
        standing = standing_of(assembly, self.guards, report)
        check_doctrine(assembly, report)
        self.blocks.lower_routines()
        self.blocks.lower_events()
        self._check_targets()
        occasions = {}
        for name, info in names.occasions.items():
            with report.catching():
                fields = {key: type_() for key, type_ in info.fields.items()}
                occasions[name] = Occasion(info.kind, info.title, info.parameters(), fields, info.scope())
        if report.errors:
            return None
        exceptions = self.guards.exceptions
        program = Program(
            title=assembly.title,
            variants=tuple(assembly.variants),
            rules=tuple(
                replace(r, exceptions=tuple(sorted(exceptions.get(n, ())))) for n, r in enumerate(assembly.rules)
            ),
            kinds=names.kinds,
            titles=names.titles,
            board=names.board,
            hexside_kind=names.hexside_kind,
            pieces=tuple(names.pieces),
            attributes=names.attributes,
            tables=names.tables,
            formulas=formulas,
            routes=routes,
            actions=actions,
            occasions=occasions,
            blocks=tuple(block for block in self.blocks.blocks if block),
            free_offers=tuple(free),
            hides=tuple(hides),
            labels=labels,
            looks=looks,
            invariants=tuple(invariants),
            beginnings=tuple(beginnings),
            tallies=tuple(sorted({(one.deed, one.occasion, one.parameter) for one in self.checker.tallies})),
            watches=tuple(self.checker.watches.values()),
            snapshots={},
            standing=standing,
            options=self.components.options,
            scenarios=self.components.scenarios,
        )
        self._check_circles(program)
        self._check_offers(program)
        return None if report.errors else replace(program, snapshots=self._snapshots(program))

    def _piece_scope(self, name: Node) -> Scope:
        if name.text in ("hex", "side"):
            help = (
                "What is true of a hex or a side is known to all. Keep a secret on a piece, or in a state of the game."
            )
            raise Problem(f"A {name.text} is not a piece.", name.span, help)
        if name.text not in self.names.piece_types:
            raise self.names.missing("type of piece", name, self.names.piece_types)
        return Scope(locals_of([Name(name.text, Type(Form.PIECE, name.text))], name))

    def _hide(self, clause: Clause) -> Hide:
        node, owner = clause.node, clause.node[2].text if clause.node.parts[2] else ""
        scope = self._piece_scope(node[2]) if owner else Scope()
        known = {a.name for a in self.names.attributes.values() if a.owner == owner} - {"hex"} | (
            {"id"} if owner else set()
        )
        for name in node[1]:
            if name.text not in known:
                raise self.names.missing("attribute" if owner else "state", name, known)
        named = frozenset(name.text for name in node[1])
        side = None if node[3].text == "everyone" else self.checker.typed(node[3], scope, t.SIDE)
        return Hide(owner, frozenset(known) - named if node.parts[0] else named, side, self.guards.guard(clause, scope))

    def _invariant(self, clause: Clause) -> x.Guard:
        node = clause.node
        outside = [x.Within(t.TRUTH, name.span, name.text) for name in node.items(1) if self.names.occasion(name)]
        holds = self.checker.truth(node[0], self.guards.scope(clause, Scope()))
        return self.guards.guard(clause, Scope(), first=[x.Not(t.TRUTH, part.span, part) for part in (*outside, holds)])

    def beginning(self, clause: Clause, body: Iterable[Node]) -> Beginning:
        """Its condition and statements see what is open around the occasion, which itself is yet to open."""
        node = clause.node
        scope = Scope(occasions=self.names.occasion(node[0]).scope()[:-1])
        test = self.guards.condition(clause, scope)
        guard = x.Guard(
            t.TRUTH,
            node.span,
            clause.rule,
            x.And(t.TRUTH, node.span, (*self.guards.context(clause, scope), x.Const(t.TRUTH, node.span, True))),
        )
        condition = test[0] if test else x.Const(t.TRUTH, node.span, True)
        return Beginning(node[0].text, condition, self.blocks.scene(list(body), clause.rule, scope, node), guard)

    def _check_targets(self) -> None:
        """Every attachment must name something that it can attach to."""
        names = self.names
        either = {**names.routes, **names.actions}
        targets: dict[str, tuple[str, Iterable[str]]] = {
            "forbid": ("action or route", either),
            "allow": ("action or route", either),
            "stop": ("route", names.routes),
            "link": ("route", names.routes),
            "prefer": ("action", names.actions),
            "score": ("action", (*names.actions, POSITION)),
            "avoid": ("action", names.actions),
            "skip": ("phase, step or procedure", names.occasions),
        }
        for clause in self.assembly.clauses:
            node = clause.node
            with self.report.catching():
                for references in (node.find("despite") or (), node.parts[:1] if node.kind == "waive" else ()):
                    self.assembly.referred(reference for found in references if found for reference in found)
                if node.kind in targets:
                    for name in node.find("choice") or ():
                        self._check_target(name, *targets[node.kind])
                elif node.kind == "modifier":
                    if modified(clause).text in names.attributes:
                        help = "To change a state, say when: put this under `after` or `before`."
                        raise Problem(f"{modified(clause).text} is a state, not a value.", modified(clause).span, help)
                    self._check_target(modified(clause), "value", names.formulas)
                elif node.kind == "handler":
                    for trigger in node[1]:
                        kinds = {
                            "enter_trigger": ("type of piece", names.piece_types),
                            "change_trigger": (
                                "state of the game",
                                [key for key in names.attributes if "." not in key],
                            ),
                            "any_trigger": ("sort of occasion", GENERAL_OCCASIONS),
                        }
                        own = [name for name in names.occasions if name not in GENERAL_OCCASIONS]
                        self._check_target(
                            trigger[0], *kinds.get(trigger.kind, ("phase, step, procedure or action", own))
                        )
                elif node.kind in ("put", "offer") and clause not in self.blocks.used:
                    self._check_unused(node)

    def _check_target(self, name: Node, what: str, known: Iterable[str]) -> None:
        if name.text in self.names.lapsed:
            message = f"This no longer applies: {name.text} went with rule {self.names.lapsed[name.text]}."
            self.report.warn(Problem(message, name.span))
        elif name.text not in known:
            raise self.names.missing(what, name, known)

    def _check_unused(self, node: Node) -> None:
        if node.kind == "put":
            self.names.occasion(node[0])
            self.names.occasion(node[1])
            raise Problem(
                f"{node[0].text} must stand after {node[1].text}, in the same block, to be put before it.", node.span
            )
        if not node.parts[1] and not self.report.errors:
            homes = [home for home in node.items(5) if self.names.occasion(home)]
            if node.parts[4]:
                raise Problem(f"No side ever pays or spends {node[4].text} there.", node[4].span)
            help = (
                "Name the phase or step in which a side decides."
                if homes
                else "Add `in` and a phase, a price with `for`, or `free`."
            )
            raise Problem("This offer is made to no decision.", node.span, help)

    def _check_circles(self, program: Program) -> None:
        done: set[object] = set()

        def visit(expr: x.Expr, trail: tuple[Formula | Route | Action, ...]) -> None:
            for part in x.parts_of(expr):
                visit(part, trail)
            used = used_by(program, expr)
            if used in trail:
                circle = " → ".join(one.name for one in (*trail[trail.index(used) :], used))
                raise Problem(
                    f"{used.name} depends on itself: {circle}.",
                    expr.span,
                    "No rule that shapes it can also ask about it.",
                )
            if used:
                enter(used, trail)

        def enter(declared: Formula | Route | Action, trail: tuple[Formula | Route | Action, ...]) -> None:
            if declared not in done:
                try:
                    for expr in expressions_of(declared):
                        visit(expr, (*trail, declared))
                finally:
                    done.add(declared)

        everything: list[Formula | Route | Action] = [
            *program.formulas.values(),
            *program.routes.values(),
            *program.actions.values(),
        ]
        for declared in everything:
            with self.report.catching():
                enter(declared, ())

    def _check_offers(self, program: Program) -> None:
        for can in (can for can in self.checker.cans if can.actor is None):
            if any("actor" in x.free_names(part) for part in expressions_of(program.actions[can.action])):
                help = "Ask it where `actor` is known, or in a definition with a parameter `actor: side`."
                self.report.error(
                    Problem(f"{can.action} depends on who acts, and nothing here says who.", can.span, help)
                )
        for offer in program.offers:
            action = program.actions[offer.action]
            unsaid = [p for index, p in enumerate(action.parameters) if index not in action.template][len(offer.args) :]
            if unsaid:
                help = f"Write {action.name}({unsaid[0].name}) here, or put {{{unsaid[0].name}}} in the action's text."
                self.report.error(
                    Problem(f"Nothing says which {unsaid[0].name} this {action.name} is about.", offer.guard.span, help)
                )

    def _snapshots(self, program: Program) -> dict[str, tuple[int, ...]]:
        reads, kept = DependencyAnalysis(program), dict[str, frozenset[int]]()
        for earlier in self.checker.earlier:
            kept[earlier.occasion] = kept.get(earlier.occasion, frozenset()) | reads.of(earlier.part).columns
        return {occasion: tuple(sorted(columns)) for occasion, columns in kept.items()}
