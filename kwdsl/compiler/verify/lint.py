"""What compiles, but can hardly be what its writer meant. A variant is not told of its base's."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import assert_never

from kwdsl.compiler.assemble.clauses import block_of, overruled_by
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.load.sources import COMMON
from kwdsl.compiler.lower.doctrine import advisory_names
from kwdsl.compiler.lower.program import Lowering
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import spaced, suggestion
from kwdsl_interpreter.errors import Fault, Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.dependencies import DependencyAnalysis
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator

from .failures import Failures
from .nesting import BLAMELESS_LENGTH, SAFE_LENGTH, longest_chain, too_deep
from .results import idle_results

_Usable = ast.FormulaDef | ast.StateDef | ast.TableDef | ast.BoxDef | ast.RouteDef | ast.KindDef
"""The declarations that do nothing unless some clause names them."""


class Lint:
    def __init__(self, lowering: Lowering, program: Program) -> None:
        self.lowering, self.assembly, self.program = lowering, lowering.assembly, program
        layers = self.assembly.sources.layers
        self._own_layers = {layer.name for layer in layers[1:] or layers} - {COMMON}
        self.clauses = [clause for clause in self.assembly.clauses if self._is_own(clause.node.span)]

    def _is_own(self, span: Span) -> bool:
        return span.layer in self._own_layers

    def report_to(self, report: Report) -> None:
        """What is sure to fail in play is an error, and the rest are warnings."""
        for problem in self._problems():
            report.warn(problem)
        for problem, is_sure in Failures(self.assembly, self.program).found(self._is_own):
            if self._is_own(problem.span):
                (report.error if is_sure else report.warn)(problem)

    def _problems(self) -> Iterator[Problem]:
        for check in (
            self._long_chain,
            self._unused,
            self._unreached,
            self._cut_off,
            self._idle_exceptions,
            self._mere_advice,
            self._unknown_texts,
            self._barred_set_ups,
            self._forgiven_payments,
            lambda: idle_results(self.assembly, self.program),
        ):
            yield from (problem for problem in check() if self._is_own(problem.span))

    def _long_chain(self) -> Iterator[Problem]:
        """Raises `RecursionError` if play would, since this is the analysis that play starts a definition with."""
        chain = longest_chain(self.assembly)
        if len(chain) > BLAMELESS_LENGTH:
            name = chain[0].text
            top = self.program.formulas.get(name) or self.program.routes[name]
            DependencyAnalysis(self.program).of_declaration(top)
        if len(chain) > SAFE_LENGTH:
            yield too_deep(chain, is_sure=False)

    def _forgiven_payments(self) -> Iterator[Problem]:
        """A `must pay` whose every price is a printed value, and which a piece of high value therefore escapes."""
        for step in (step for block in self.program.blocks for step in block.code if isinstance(step, i.Decide)):
            if step.account and step.must and not step.at_least and step.otherwise is None:
                prices = [self._printed_values(offer.price) for offer in step.offers]
                if prices and all(max(values, default=0) > 1 for values in prices):
                    message = "Nothing that costs more than is owed can be chosen here, and the rest is forgiven."
                    help = "To allow paying too much, write `must pay at least`. Or add an `otherwise` for the rest."
                    yield Problem(message, step.span, help)

    def _printed_values(self, price: x.Expr | None) -> list[Number]:
        """If a price is read straight from a sheet, the figures in that column."""
        if not isinstance(price, x.Read) or (attribute := self.program.attributes[price.attribute]).column is not None:
            return []
        return [value for value in attribute.values if value is not None]

    def _unused(self) -> Iterator[Problem]:
        """Names that are written only once. To modify a value is not to use it; to use a kind's word is."""
        declared = [one.node for one in self.clauses if isinstance(one.node, _Usable) and not one.replaces]
        declared = [node for node in declared if not node.span.origin]  # A game need not use all of a mechanic.
        if not declared:
            return
        roots = (node for clause in self.assembly.clauses for node in (clause.node, *clause.conditions))
        uses = Counter(part.text for root in roots for part in root.walk() if isinstance(part, ast.Identifier))
        uses.subtract(clause.node.change.target.text for clause in self.assembly.of(ast.ModifierClause))
        in_tables = {type_.name for table in self.program.tables.values() for type_ in table.types}
        for node in declared:
            name = node.name.text
            if isinstance(node, ast.KindDef):
                if name in in_tables or any(uses[word] > 1 for word in self.program.kinds[name]):
                    continue
            if uses[name] <= 1:
                yield Problem(f"No rule uses {name}.", node.name.span, "Use it in a rule, or remove it.")

    def _reached(self) -> set[int]:
        """The blocks that can be opened from the sequence, a beginning, a built-in event or a free offer."""
        program = self.program
        left = [0, *(beginning.block for beginning in program.beginnings)]
        left += (index for index, block in enumerate(program.blocks) if " " in block.names[0])
        left += (program.actions[offer.action].block for offer in program.free_offers)
        reached = set[int]()
        while left:
            if (index := left.pop()) not in reached:
                reached.add(index)
                for step in program.blocks[index].code:
                    if isinstance(step, i.Open):
                        left.append(step.block)
                    elif isinstance(step, i.Decide):
                        left += (program.actions[offer.action].block for offer in step.offers)
        return reached

    def _unreached(self) -> Iterator[Problem]:
        reached = {name for index in self._reached() for name in self.program.blocks[index].names}
        for node in (clause.node for clause in self.clauses):
            if isinstance(node, ast.ProcedureDef | ast.EventDef) and node.span.origin and not _has_phase(node):
                continue
            if isinstance(node, ast.ActionDef) and (name := node.name.text) not in reached:
                help = f"Add a clause such as: offer {name} in PHASE"
                yield Problem(f"{name} is never offered to any side.", node.name.span, help)
            elif isinstance(node, ast.ProcedureDef | ast.EventDef) and (name := node.name.text) not in reached:
                yield Problem(f"Play never comes to {name}.", node.name.span, f"Write `do {name}` where it belongs.")
            for phase in ast.statements_in(block_of(node)):
                if isinstance(phase, ast.PhaseStatement) and phase.occasion not in reached:
                    yield Problem(f'Play never comes to the phase "{phase.title.text}".', phase.title.span)

    def _cut_off(self) -> Iterator[Problem]:
        for outermost in (block_of(clause.node) for clause in self.clauses):
            for body in (outermost, *map(ast.body_of, ast.statements_in(outermost))):
                for last, following in pairwise(body):
                    if _leaves_block(last):
                        help = f"`{last.text}` always comes first. Put that under an `if`, or move this above it."
                        yield Problem("Play never comes to this line.", following.span, help)
                        break

    def _idle_exceptions(self) -> Iterator[Problem]:
        defeats = self.lowering.guards.exceptions
        for clause in self.clauses:
            for reference in overruled_by(clause.node):
                named = self.assembly.referred([reference])
                if named and not any(clause.rule in defeats.get(rule, ()) for rule in named):
                    is_waiver = isinstance(clause.node, ast.Waive)
                    which = "that can be waived" if is_waiver else "on the same thing for it to overrule"
                    message = f"This defeats nothing: rule {reference.text} has no clause {which}."
                    help = f"That rule is at {self.assembly.where(self.assembly.rules[min(named)].span)}."
                    yield Problem(message, reference.span, help)

    def _mere_advice(self) -> Iterator[Problem]:
        names = advisory_names(self.assembly)
        for clause in self.assembly.of(ast.ModifierClause):
            target = clause.node.change.target
            if target.text in names and not clause.advises:
                message = f"{target.text} is a doctrine's value, so this changes only how bots play."
                help = "If that is meant, start the heading with `doctrine` in place of `rule`."
                yield Problem(message, target.span, help)

    def _unknown_texts(self) -> Iterator[Problem]:
        """A text that a sheet's column is compared with, and that no row has."""
        for read, text in self.lowering.checker.comparisons.texts:
            attribute = self.program.attributes[read.attribute]
            if attribute.column is None and text.value not in attribute.values:
                help = suggestion(text.value, filter(None, attribute.values))
                yield Problem(f'No {attribute.owner} has the {attribute.name} "{text.value}".', text.span, help)

    def _barred_set_ups(self) -> Iterator[Problem]:
        """Hexes given for pieces, in sheets or in `place`, that the map alone closes to their movement."""
        placed = list(self.lowering.components.given_hexes)
        for step in (step for block in self.program.blocks for step in block.code if isinstance(step, i.Place)):
            if isinstance(step.place, x.Const) and self.program.board.is_hex(step.place.value):
                placed.append((step.pieces.type.member.name, step.place.value, step.place.span))
        evaluator, position = ReferenceEvaluator(self.program), Position(self.program.initial_facts)
        barriers = cache(self._barriers)
        for type_name, hex_, span in placed:
            if not self._is_own(span):
                continue
            for ban in barriers(type_name):
                try:
                    if not evaluator.value(ban, position, {"to": hex_}):
                        continue
                except Fault:
                    continue
                where, rule = self.program.board.places[hex_], self.program.rules[ban.rule].label
                message = f"No {spaced(type_name)} can move into {where}, by rule {rule}."
                yield Problem(message, span, "Is this the right hex?")
                break

    def _barriers(self, type_name: str) -> list[x.Guard]:
        """Bans that look only at the map of the hex entered, and that all of a type's ways of moving have."""
        routes = (route for route in self.program.routes.values() if route.cost and route.parameters)
        ways = [route.step_bans for route in routes if route.parameters[0].type.name == type_name]
        if not ways:
            return []
        shared = (ban for ban in ways[0] if all(any(ban.span == other.span for other in way) for way in ways))
        return [
            ban for ban in shared if x.free_names(ban) == {"to"} and DependencyAnalysis(self.program).of(ban).static
        ]


def _has_phase(node: ast.Provision) -> bool:
    return any(isinstance(statement, ast.PhaseStatement) for statement in ast.statements_in(block_of(node)))


def _leaves_block(statement: ast.Statement) -> bool:
    """Whether the statement after it can never run."""
    match statement:
        case ast.WinStatement() | ast.EndStatement():
            return True
        case ast.PhaseStatement() | ast.StepStatement() | ast.ForLoop() | ast.RepeatLoop():
            return False
        case ast.IfStatement() | ast.Otherwise() | ast.DecideStatement() | ast.PayStatement() | ast.CancelStatement():
            return False
        case ast.RollStatement() | ast.DrawStatement() | ast.DoStatement() | ast.FixStatement():
            return False
        case ast.SetStatement() | ast.PlaceStatement() | ast.RevealStatement() | ast.NoteStatement():
            return False
        case ast.ExchangeStatement():
            return False
        case _:
            assert_never(statement)
