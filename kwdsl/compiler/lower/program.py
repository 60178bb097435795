"""Lowers a whole rulebook to a program, and makes the checks that need all of it."""

from dataclasses import dataclass, field, replace
from typing import assert_never

from kwdsl.compiler.assemble.clauses import Assembly, Clause, Placed
from kwdsl.compiler.check.declarations import GAME, Declarations
from kwdsl.compiler.check.expressions import Checker
from kwdsl.compiler.check.names import ACTOR, Scope, locals_of
from kwdsl.compiler.components.build import Components
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.load.sources import start_of
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.actions import Action
from kwdsl_interpreter.ir.dependencies import DependencyAnalysis, expressions_of
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.instructions import Offer
from kwdsl_interpreter.ir.program import Beginning, Hide, Occasion, Program, Route
from kwdsl_interpreter.ir.types import Form, Name, Type

from .actions import Actions
from .attachments import check_targets
from .blocks import Blocks
from .cycles import check_cycles
from .doctrine import check_doctrine, standing_of
from .formulas import Formulas
from .guards import Guards
from .looks import hides_of, looks_of
from .routes import Routes
from .wording import Wording, titles_of


@dataclass
class _Parts:
    """The parts of a program that each come from one clause."""

    formulas: dict[str, Formula] = field(default_factory=dict)
    routes: dict[str, Route] = field(default_factory=dict)
    actions: dict[str, Action] = field(default_factory=dict)
    hides: list[Hide] = field(default_factory=list)
    invariants: list[x.Guard] = field(default_factory=list)
    beginnings: list[Beginning] = field(default_factory=list)
    free_offers: list[Offer] = field(default_factory=list)
    labels: dict[str, tuple[x.Expr, ...]] = field(default_factory=dict)


class Lowering:
    """Expressions are checked as they are lowered. It outlives `program`, since examples add blocks of their own."""

    def __init__(self, assembly: Assembly, components: Components, report: Report) -> None:
        self.assembly, self.components, self.report = assembly, components, report
        self.names = components.names
        self.checker = Checker(self.names)
        self.declarations = Declarations(assembly, self.checker, report)
        self.declarations.enter()
        self.guards = Guards(assembly, self.checker)
        self.blocks = Blocks(self.declarations, self.guards)
        self._parts = _Parts()
        self._routes = Routes(self.declarations, self.guards)
        self._actions = Actions(self.declarations, self.guards, self._parts.formulas)

    def program(self, *, base_wording: bool = True) -> Program | None:
        """None if any fault was reported."""
        assembly, report, names, parts = self.assembly, self.report, self.names, self._parts
        if GAME not in self.blocks.index:
            help = "Give one rule a `sequence`, with the phases indented under it."
            report.error(Problem("The game has no sequence of play.", start_of(assembly.sources), help))
            return None
        self._lower_formulas()
        for clause in assembly.clauses:
            with report.catching():
                self._lower(clause)
        looks = looks_of(assembly, self.guards, report)
        standing = standing_of(assembly, self.guards, report)
        check_doctrine(assembly, report)
        self.blocks.lower_standing_triggers()
        self.blocks.lower_routines()
        self.blocks.lower_events()
        remarks = Wording(self.guards, self.blocks.variables, report).remarks(base_wording=base_wording)
        check_targets(assembly, names, self.blocks.offers.used | self.blocks.used_reorderings, report)
        occasions = self._occasions()
        if report.errors:
            return None
        exceptions, past = self.guards.exceptions, self.checker.past
        rules = (replace(r, exceptions=tuple(sorted(exceptions.get(n, ())))) for n, r in enumerate(assembly.rules))
        program = Program(
            title=assembly.title,
            variants=tuple(assembly.variants),
            rules=tuple(rules),
            kinds=names.kinds,
            titles=names.titles | titles_of(remarks),
            board=names.board,
            hexside_kind=names.hexside_kind,
            pieces=tuple(names.pieces),
            attributes=names.attributes,
            tables=names.tables,
            formulas=parts.formulas,
            routes=parts.routes,
            actions=parts.actions,
            occasions=occasions,
            blocks=self.blocks.built(),
            free_offers=tuple(parts.free_offers),
            hides=tuple(parts.hides),
            labels=parts.labels,
            looks=looks,
            remarks=remarks,
            invariants=tuple(parts.invariants),
            beginnings=tuple(parts.beginnings),
            tallies=tuple(sorted({(one.deed, one.occasion, one.parameter) for one in past.tallies})),
            watches=tuple(past.watches.values()),
            snapshots={},
            standing=standing,
            options=self.components.options,
            scenarios=self.components.scenarios,
        )
        check_cycles(program, report)
        self._check_actors(program)
        self._check_unsaid_parameters(program)
        return None if report.errors else replace(program, snapshots=self._snapshots(program))

    def _lower_formulas(self) -> None:
        """They come first, since how early an action's bans can be tested depends on the formulas that they use."""
        formulas = Formulas(self.declarations, self.guards)
        for clause in self.assembly.of(ast.Definition, ast.ValueDef):
            if (name := clause.node.name.text) in self.names.formulas:
                with self.report.catching():
                    self._parts.formulas[name] = formulas.formula(clause)

    def _lower(self, clause: Clause) -> None:
        """Adds a clause to the parts, if it is one that stands by itself."""
        parts = self._parts
        match node := clause.node:
            case ast.RouteDef():
                parts.routes[node.name.text] = self._routes.route(clause.narrowed(node))
            case ast.ActionDef():
                if (name := node.name.text) in self.names.actions:
                    parts.actions[name] = self._actions.action(clause.narrowed(node), self.blocks.index[name])
            case ast.HideClause():
                parts.hides += hides_of(clause.narrowed(node), self.guards)
            case ast.Always():
                parts.invariants.append(self._invariant(clause.narrowed(node)))
            case ast.Begin():
                parts.beginnings.append(self.beginning(clause.narrowed(node)))
            case ast.OfferClause():
                if node.manner:  # The others are lowered with the decisions that they are made to.
                    parts.free_offers.append(self.blocks.offers.offer(clause.narrowed(node), Scope()))
            case ast.Label():
                scope = self._piece_scope(node.piece_type)
                parts.labels[node.piece_type.text] = tuple(self.checker.check(part, scope) for part in node.parts)
            case ast.Forbid() | ast.Allow() | ast.Stop() | ast.Prefer() | ast.Link() | ast.ScoreClause() | ast.Avoid():
                pass  # These are lowered with their routes and actions.
            case ast.Definition() | ast.ValueDef() | ast.ModifierClause() | ast.Waive() | ast.Show() | ast.Describe():
                pass  # These are lowered by `Formulas`, `Guards`, `Wording` and `looks_of`.
            case ast.SequenceDef() | ast.ProcedureDef() | ast.EventDef() | ast.Handler() | ast.Skip() | ast.Put():
                pass  # These are lowered by `Blocks`.
            case ast.Warn():
                pass  # It has no say in play, and is checked with the examples.
            case ast.KindDef() | ast.BoardDef() | ast.HexsidesDef() | ast.PieceDef() | ast.BoxDef() | ast.StateDef():
                pass  # These and the rest are components.
            case ast.KindExtension() | ast.BoardExtension() | ast.HexsidesExtension() | ast.PieceExtension():
                pass
            case ast.TableDef() | ast.TableExtension() | ast.Carry():
                pass
            case _:
                assert_never(node)

    def _piece_scope(self, name: ast.Identifier) -> Scope:
        """A scope in which a type's name stands for one piece of that type."""
        if name.text not in self.names.piece_types:
            raise self.names.missing("type of piece", name, self.names.piece_types)
        return Scope(locals_of([Name(name.text, Type(Form.PIECE, name.text))], name.span))

    def _invariant(self, clause: Placed[ast.Always]) -> x.Guard:
        """The guard holds when the invariant is broken."""
        excused = self.guards.within(clause.node.outside)
        holds = self.checker.truth(clause.node.requirement, self.guards.scope(clause, Scope()))
        return self.guards.guard(clause, Scope(), first=[x.Not(t.TRUTH, part.span, part) for part in (*excused, holds)])

    def beginning(self, clause: Placed[ast.Begin]) -> Beginning:
        """Its condition and statements see what is open around the occasion, which itself is yet to open."""
        node, always = clause.node, x.Const(t.TRUTH, clause.node.span, True)
        scope = Scope(occasions=self.names.occasion(node.occasion).scope()[:-1])
        tests = self.guards.condition(clause, scope)
        context = x.And(t.TRUTH, node.span, (*self.guards.context(clause, scope), always))
        block = self.blocks.scene(node.body, clause.rule, scope, node.span)
        guard = x.Guard(t.TRUTH, node.span, clause.rule, context)
        return Beginning(node.occasion.text, tests[0] if tests else always, block, guard)

    def _occasions(self) -> dict[str, Occasion]:
        """Forces every lazy type, so that a fault in one that nothing uses is still reported."""
        occasions = {}
        for name, info in self.names.occasions.items():
            with self.report.catching():
                fields = {key: type_() for key, type_ in info.fields.items()}
                occasions[name] = Occasion(info.kind, info.title, info.parameters(), fields, info.scope())
        return occasions

    def _check_actors(self, program: Program) -> None:
        """Where no `actor` is known, `can` may ask only about an action that does not depend on one."""
        for can in (can for can in self.checker.cans if can.actor is None):
            if any(ACTOR.name in x.free_names(part) for part in expressions_of(program.actions[can.action])):
                message = f"{can.action} depends on who acts, and nothing here says who."
                help = "Ask it where `actor` is known, or in a definition with a parameter `actor: side`."
                self.report.error(Problem(message, can.span, help))

    def _check_unsaid_parameters(self, program: Program) -> None:
        """An offer must supply each parameter that the action's text leaves out."""
        for offer in program.offers:
            action = program.actions[offer.action]
            unsaid = [p.name for index, p in enumerate(action.parameters) if index not in action.template]
            if len(unsaid) > len(offer.args):
                name = unsaid[len(offer.args)]
                message = f"Nothing says which {name} this {action.name} is about."
                help = f"Write {action.name}({name}) here, or put {{{name}}} in the action's text."
                self.report.error(Problem(message, offer.guard.span, help))

    def _snapshots(self, program: Program) -> dict[str, tuple[int, ...]]:
        """For each occasion, the columns of facts that some rule reads `at start of` it."""
        reads, kept = DependencyAnalysis(program), dict[str, frozenset[int]]()
        for earlier in self.checker.past.earlier:
            kept[earlier.occasion] = kept.get(earlier.occasion, frozenset()) | reads.of(earlier.part).columns
        return {occasion: tuple(sorted(columns)) for occasion, columns in kept.items()}
