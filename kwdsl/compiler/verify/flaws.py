"""Finds what each `warn of` asks for: gaps in rivers, roads and borders, and land that is cut off."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple, assert_never

from kwdsl.compiler.assemble.clauses import Placed
from kwdsl.compiler.check.names import Scope, locals_of
from kwdsl.compiler.diagnostics import AlreadyReported, Problem, Report, unknown
from kwdsl.compiler.lower.program import Lowering
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import listed, spaced
from kwdsl_interpreter.errors import Fault, Span
from kwdsl_interpreter.fast.evaluator import FastEvaluator
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Env, Name, Value
from kwdsl_interpreter.position import Position

from .gaps import Side, gaps_along, gaps_through, pieces_of

_MOST_WARNINGS = 10
"""For one clause."""
_MAP_CLAUSES = (ast.BoardDef, ast.BoardExtension, ast.HexsidesDef, ast.HexsidesExtension)


class Flaw(NamedTuple):
    message: str
    hexes: tuple[str, ...]
    """Where it is. Naming the first after `warn of nothing at` accepts it."""
    span: Span
    """That of the clause that asked for it."""


_Found = Iterator[tuple[str, tuple[int, ...]]]


class Flaws:
    def __init__(self, lowering: Lowering, program: Program) -> None:
        self.lowering, self.program, self.board = lowering, program, program.board
        self._evaluator, self._position = FastEvaluator(program), Position(program.initial_facts)
        self._first_own = min(1, len(lowering.assembly.sources.layers) - 1)

    def report_to(self, report: Report) -> list[Flaw]:
        """A variant is told only if it changes the map, or has a `warn of` itself. The warning points into it."""
        clauses = self.lowering.assembly.clauses
        own = [one.node for one in clauses if one.layer >= self._first_own and _is_about_the_map(one.node)]
        by_clause: dict[Span, list[Flaw]] = {}
        for flaw in self._found(report) if own else ():
            by_clause.setdefault(flaw.span, []).append(flaw)
        for span, flaws in by_clause.items():
            where = span if any(node.span == span for node in own) else own[0].span
            for flaw in flaws[:_MOST_WARNINGS]:
                help = f"If the map is meant to be so, write `warn of nothing at {hex_set(flaw.hexes[:1])}`."
                report.warn(Problem(flaw.message, where, help))
            if rest := [flaw.hexes[0] for flaw in flaws[_MOST_WARNINGS:]]:
                report.warn(Problem(f"There is more of the same sort, in {len(rest)} places from {rest[0]} on.", where))
        return [flaw for flaws in by_clause.values() for flaw in flaws]

    def _found(self, report: Report) -> list[Flaw]:
        """A base's clause that a variant has made faulty, as by replacing the board, is passed over."""
        flaws, accepted = list[Flaw](), set[str]()
        for clause in self.lowering.assembly.of(ast.Warn):
            with report.catching() if clause.layer >= self._first_own else suppress(Problem, AlreadyReported):
                for message, hexes in self._of(clause):
                    labels = tuple(self.board.labels[one] for one in hexes)
                    if clause.node.concern is ast.Concern.NOTHING:
                        accepted.update(labels)
                    else:
                        flaws.append(Flaw(message, labels, clause.node.span))
        return [flaw for flaw in flaws if accepted.isdisjoint(flaw.hexes)]

    def _of(self, clause: Placed[ast.Warn]) -> _Found:
        node = clause.node
        marked, what = self._marked(node), listed((spaced(one.text) for one in node.features), "or")
        match node.concern:
            case ast.Concern.NOTHING:
                yield "", tuple(self._hexes(node))
            case ast.Concern.ISLANDS:
                yield from self._islands(self._hexes(node), marked)
            case ast.Concern.BORDER:
                yield from self._border(node, what, marked, self._test(clause))
            case ast.Concern.ALONG | ast.Concern.THROUGH:
                if not self.board.is_grid:
                    raise Problem("Gaps can be found only on a board of hexes or squares.", node.span)
                find = gaps_along if node.concern is ast.Concern.ALONG else gaps_through
                for gap in find(self.board, marked, self._test(clause)):
                    sides = ", and ".join(map(self._between, gap))
                    yield f"The {what} has a gap {sides}.", tuple(dict.fromkeys(one for side in gap for one in side))
            case _:
                assert_never(node.concern)

    def _between(self, side: Side) -> str:
        return f"between {listed(self.board.labels[one] for one in side)}"

    def _marked(self, node: ast.Warn) -> set[Side]:
        """The hexsides that have any of the clause's features."""
        known = self.program.kinds.get(self.program.hexside_kind, ())
        for name in node.features:
            if name.text not in known:
                raise unknown("feature of a hexside", name.text, name.span, known)
        wanted = {name.text for name in node.features}
        return {(a, b) for a, b, features, _ in self.board.hexsides if features & wanted}

    def _value(self, expr: x.Expr, env: Env) -> Value:
        try:
            return self._evaluator.value(expr, self._position, env)
        except Fault as fault:
            raise Problem(f"This cannot be worked out from the map alone. {fault}", expr.span) from None

    def _hexes(self, node: ast.Warn) -> frozenset[int]:
        assert node.hexes
        found = self._value(self.lowering.checker.typed(node.hexes, Scope(), t.set_of(t.HEX)), {})
        return frozenset(filter(self.board.is_hex, found or ()))

    def _test(self, clause: Placed[ast.Warn]) -> Callable[[Side], bool]:
        """Whether a hexside is looked at: the clause's condition must let it through both ways round."""
        scope = Scope(locals_of([Name("from", t.HEX), Name("to", t.HEX)], clause.node.span))
        tests = self.lowering.guards.condition(clause, scope)
        return cache(
            lambda side: all(self._value(one, {"from": a, "to": b}) for one in tests for a, b in (side, side[::-1]))
        )

    def _border(self, node: ast.Warn, what: str, marked: set[Side], counts: Callable[[Side], bool]) -> _Found:
        """A hex whose value is nothing lies on neither side."""
        assert node.attribute
        name, known = node.attribute.text, {a.name: a for a in self.program.attributes.values() if a.owner == "hex"}
        if name not in known or known[name].column is not None:
            printed = (one.name for one in known.values() if one.column is None)
            raise unknown("attribute of a hex", name, node.attribute.span, printed)
        values = known[name].values
        sides = ((a, b) for a, around in enumerate(self.board.neighbours) for b in around if a < b)
        for a, b in sides:
            is_wrong = (values[a] == values[b]) == ((a, b) in marked) and None not in (values[a], values[b])
            if is_wrong and counts((a, b)):
                where = self._between((a, b))
                if (a, b) in marked:
                    yield f"The {what} runs {where}, which have the same {spaced(name)}.", (a, b)
                else:
                    yield f"There is no {what} {where}, which differ in {spaced(name)}.", (a, b)

    def _islands(self, land: frozenset[int], barred: set[Side]) -> _Found:
        """Each part of the land but the largest."""
        around = {a: [b for b in self.board.neighbours[a] if b in land and _side(a, b) not in barred] for a in land}
        for island in sorted(map(sorted, pieces_of(around)), key=lambda one: (-len(one), one))[1:]:
            first, rest = self.board.labels[island[0]], len(island) - 1
            others = "is" if not rest else "and 1 more are" if rest == 1 else f"and {rest} more are"
            yield f"{first} {others} cut off from the rest of the land.", tuple(island)


def hex_set(labels: tuple[str, ...]) -> str:
    """As a rule writes it."""
    written = (one if one.isdigit() or one.isidentifier() else f"'{one}'" for one in labels)
    return f"{{{', '.join(written)}}}"


def _side(a: int, b: int) -> Side:
    return min(a, b), max(a, b)


def _is_about_the_map(node: ast.Provision) -> bool:
    return isinstance(node, (*_MAP_CLAUSES, ast.Warn))
