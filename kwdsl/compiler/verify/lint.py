"""Warnings: what compiles, but can hardly be what its writer meant. A variant is not told of its base's."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from kwdsl.compiler.assemble.variants import Clause, declared_name
from kwdsl.compiler.check.declarations import occasion_name
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.load.sources import COMMON, Sources
from kwdsl.compiler.lower.attachments import modified
from kwdsl.compiler.lower.doctrine import advisory_names
from kwdsl.compiler.lower.program import Lowering
from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.english import spaced, suggestion
from kwdsl_interpreter.errors import Fault, Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.dependencies import DependencyAnalysis
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator

_NAMED = ("define", "value", "state", "table", "box", "route", "kind")


class Lint:
    def __init__(self, lowering: Lowering, program: Program, sources: Sources) -> None:
        self.lowering, self.assembly, self.program = lowering, lowering.assembly, program
        self.layers = {layer.name for layer in sources.layers[1:] or sources.layers} - {COMMON}
        self.clauses = [clause for clause in self.assembly.clauses if self._is_own(clause.node.span)]

    def _is_own(self, span: Span) -> bool:
        return span.file.partition("/")[0] in self.layers

    def problems(self) -> Iterator[Problem]:
        idle = self._unused, self._unreached, self._cut_off, self._idle_exceptions, self._mere_advice
        for check in (*idle, self._unknown_texts, self._set_ups):
            yield from (problem for problem in check() if self._is_own(problem.span))

    def _unused(self) -> Iterator[Problem]:
        declared = [clause for clause in self.clauses if clause.node.kind in _NAMED and not clause.replaces]
        if not declared:
            return
        nodes = [node for clause in self.assembly.clauses for node in (clause.node, *clause.conditions)]
        uses = Counter(part.text for node in nodes for part in node.walk() if part.kind == "NAME")
        uses.subtract(modified(clause).text for clause in self.assembly.of("modifier"))
        for clause in declared:
            name = declared_name(clause.node)
            words = self.program.kinds.get(name.text, ()) if clause.node.kind == "kind" else ()
            in_tables = words and any(
                type_.name == name.text for t in self.program.tables.values() for type_ in t.types
            )
            if uses[name.text] <= 1 and not in_tables and all(uses[word] <= 1 for word in words):
                yield Problem(f"No rule uses {name.text}.", name.span, "Use it in a rule, or remove it.")

    def _reached(self) -> set[int]:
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
        names = {name for index in self._reached() for name in self.program.blocks[index].names}
        for clause in self.clauses:
            node = clause.node
            if node.kind == "action" and node[0].text not in names:
                help = f"Add a clause such as: offer {node[0].text} in PHASE"
                yield Problem(f"{node[0].text} is never offered to any side.", node[0].span, help)
            elif node.kind in ("procedure", "event") and node[0].text not in names:
                yield Problem(
                    f"Play never comes to {node[0].text}.", node[0].span, f"Write `do {node[0].text}` where it belongs."
                )
            for phase in (part for part in node.walk() if part.kind == "phase" and occasion_name(part) not in names):
                yield Problem(f'Play never comes to the phase "{phase[0].text}".', phase[0].span)

    def _cut_off(self) -> Iterator[Problem]:
        for block in (node for clause in self.clauses for node in clause.node.walk() if node.kind == "block"):
            statements = list(block)
            for last, following in zip(statements, statements[1:], strict=False):
                if last.kind in ("wins", "end"):
                    help = f"`{last.text}` always comes first. Put that under an `if`, or move this above it."
                    yield Problem("Play never comes to this line.", following.span, help)
                    break

    def _idle_exceptions(self) -> Iterator[Problem]:
        defeats = self.lowering.guards.exceptions
        for clause in self.clauses:
            for reference in _overruled(clause):
                named = self.assembly.referred([reference])
                if named and not any(clause.rule in defeats.get(rule, ()) for rule in named):
                    same = (
                        "that can be waived" if clause.node.kind == "waive" else "on the same thing for it to overrule"
                    )
                    help = f"That rule is at {self.assembly.where(self.assembly.rules[min(named)].span)}."
                    yield Problem(
                        f"This defeats nothing: rule {reference.text} has no clause {same}.", reference.span, help
                    )

    def _mere_advice(self) -> Iterator[Problem]:
        names = advisory_names(self.assembly)
        for clause in (one for one in self.clauses if one.node.kind == "modifier" and not one.advises):
            if (name := modified(clause)).text in names:
                help = "If that is meant, start the heading with `doctrine` in place of `rule`."
                yield Problem(
                    f"{name.text} is a doctrine's value, so this changes only how bots play.", name.span, help
                )

    def _unknown_texts(self) -> Iterator[Problem]:
        """A text that a sheet's column is compared with, and that no row has."""
        for read, text in self.lowering.checker.texts:
            attribute = self.program.attributes[read.attribute]
            if attribute.column is None and text.value not in attribute.values:
                help = suggestion(text.value, filter(None, attribute.values))
                yield Problem(f'No {attribute.owner} has the {attribute.name} "{text.value}".', text.span, help)

    def _set_ups(self) -> Iterator[Problem]:
        """Hexes given for pieces, in sheets or in `place`, that the map alone closes to their movement."""
        placed = list(self.lowering.components.given_hexes)
        for step in (step for block in self.program.blocks for step in block.code if isinstance(step, i.Place)):
            if isinstance(step.place, x.Const) and self.program.board.is_hex(step.place.value):
                placed.append((step.pieces.type.member.name, step.place.value, step.place.span))
        plain, position = ReferenceEvaluator(self.program), Position(self.program.initial_facts)
        barriers = cache(lambda type_name: list(self._barriers(type_name)))
        for type_name, hex_, span in (one for one in placed if self._is_own(one[2])):
            for ban in barriers(type_name):
                try:
                    if not plain.value(ban, position, {"to": hex_}):
                        continue
                except Fault:
                    continue
                where, rule = self.program.board.places[hex_], self.program.rules[ban.rule].label
                yield Problem(
                    f"No {spaced(type_name)} can move into {where}, by rule {rule}.", span, "Is this the right hex?"
                )
                break

    def _barriers(self, type_name: str) -> Iterator[x.Guard]:
        """Bans that look only at the map of the hex entered, and that all its ways of moving have."""
        routes = (route for route in self.program.routes.values() if route.cost and route.parameters)
        ways = [route.step_bans for route in routes if route.parameters[0].type.name == type_name]
        for ban in ways[0] if ways else ():
            if x.free_names(ban) == {"to"} and all(any(ban.span == other.span for other in way) for way in ways):
                yield from [ban] * DependencyAnalysis(self.program).of(ban).static


def _overruled(clause: Clause) -> list[Node]:
    despite = clause.node.find("despite")
    return [*(despite[0] if despite else ()), *(clause.node[0] if clause.node.kind == "waive" else ())]
