"""Checks the compass words. They go by a hex's row or column, whichever way the board numbers those."""

from itertools import pairwise

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import Builtin

from .coercion import Subexpressions
from .names import Names, Scope

_HEADINGS = {
    ast.CompassPoint.NORTH: ("row", 1, -1),
    ast.CompassPoint.SOUTH: ("row", 1, 1),
    ast.CompassPoint.EAST: ("column", 0, 1),
    ast.CompassPoint.WEST: ("column", 0, -1),
}
"""The attribute that measures each, the coordinate of `Board.points` that lies that way, and the sign of its change."""


class Compass:
    def __init__(self, checker: Subexpressions, names: Names) -> None:
        self.checker, self.names = checker, names

    def bearing(self, node: ast.Bearing, scope: Scope) -> x.Expr:
        """A box, or nothing, lies in no direction from anything."""
        builtin = Builtin.IS_MORE_THAN if self._numbers_rise(node.point, node.span) else Builtin.IS_LESS_THAN
        args = self._line(node.subject, node.point, scope), self._line(node.landmark, node.point, scope)
        hexes = x.Const(t.set_of(t.HEX), node.span, frozenset(range(len(self.names.board.labels))), "hexes")
        on_map = (x.Op(t.TRUTH, node.span, Builtin.IN, (line.subject, hexes)) for line in args if line.subject)
        return x.And(t.TRUTH, node.span, (*on_map, x.Op(t.TRUTH, node.span, builtin, args)))

    def how_far(self, node: ast.HowFar, scope: Scope) -> x.Expr:
        do_rise, line = self._numbers_rise(node.point, node.span), self._line(node.subject, node.point, scope)
        return line if do_rise else x.Op(t.NUMBER, node.span, Builtin.SUBTRACT, (x.Const(t.NUMBER, node.span, 0), line))

    def _line(self, node: ast.Expression, point: ast.CompassPoint, scope: Scope) -> x.Read:
        """The number of a hex's row or column."""
        return x.Read(t.NUMBER, node.span, f"hex.{_HEADINGS[point][0]}", self.checker.typed(node, scope, t.HEX))

    def _numbers_rise(self, point: ast.CompassPoint, span: Span) -> bool:
        """Whether the rows or columns are numbered upward toward a point of the compass."""
        axis, coordinate, sign = _HEADINGS[point]
        if attribute := self.names.attributes.get(f"hex.{axis}"):
            spots = [sign * spot[coordinate] for spot in self.names.board.points]
            for order in (1, -1):
                lines = sorted({(order * number, spot) for number, spot in zip(attribute.values, spots, strict=False)})
                if all(spot <= following for (_, spot), (_, following) in pairwise(lines)):
                    return order == 1
        message = f"This game has no {axis}s that say how far {point.value} a hex is."
        raise Problem(message, span, "They must run straight across the whole map. Name the hexes in a set instead.")
