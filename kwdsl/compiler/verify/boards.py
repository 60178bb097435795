"""Gives an example the map and the counters that it asks for, by changing its own copy of the program."""

from dataclasses import replace

from kwdsl.compiler.check.expressions import Checker
from kwdsl.compiler.check.names import Scope
from kwdsl.compiler.diagnostics import Problem, unknown
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Form, Type, Value


class Boards:
    def __init__(self, checker: Checker, defaults: dict[str, Value]) -> None:
        """`defaults` are those of `Components`."""
        self.checker = checker
        self._hex_defaults = {key: value for key, value in defaults.items() if key.startswith("hex.")}

    def blank(self, program: Program) -> Program:
        """Every hex has the default of each attribute, and no hexside has a feature. Links stay, as plain ones."""
        hexes, attributes = len(program.board.labels), dict(program.attributes)
        for key, value in self._hex_defaults.items():
            values = (value,) * hexes + attributes[key].values[hexes:]
            attributes[key] = replace(attributes[key], values=values, sources=())
        board = program.board
        links = () if board.is_grid else tuple((a, b, frozenset[str](), source) for a, b, _, source in board.hexsides)
        return replace(program, board=replace(board, hexsides=links), attributes=attributes)

    def with_hexes(self, program: Program, node: ast.MapHexes) -> Program:
        """The word goes to the first attribute that can take it: as a word of its kind, as its name, or as text."""
        hexes, word = self._constant(node.hexes, t.set_of(t.HEX)), node.word.text
        attributes = {key: program.attributes[key] for key in self._hex_defaults}
        for key, attribute in attributes.items():
            is_text = isinstance(node.word, ast.String) and attribute.type == t.TEXT
            is_truth = attribute.name == word and attribute.type == t.TRUTH
            if is_text or is_truth or word in program.kinds.get(attribute.type.member.name, ()):
                values = list(attribute.values)
                for hex_ in hexes:
                    if attribute.type.form is Form.SET:
                        values[hex_] |= {word}
                    else:
                        values[hex_] = True if is_truth else word
                return _with_values(program, key, values)
        known = (word for a in attributes.values() for word in program.kinds.get(a.type.member.name, (a.name,)))
        raise unknown("sort of hex", word, node.word.span, known)

    def with_hexside(self, program: Program, node: ast.MapHexside) -> Program:
        """The feature joins those that the hexside has. Places that had no link gain one."""
        board, name = program.board, node.feature
        kind = Type(Form.KIND, self.checker.names.hexside_kind or "side")
        feature = self._constant(ast.NameExpr(name.span, name.text, name), kind)
        a, b = sorted((self._constant(node.one, t.HEX), self._constant(node.other, t.HEX)))
        if a == b or (board.is_grid and b not in board.neighbours[a]):
            raise Problem("These two hexes do not share a hexside.", node.span)
        features, _ = board.sides.get((a, b), (frozenset(), ""))
        others = (side for side in board.hexsides if side[:2] != (a, b))
        return replace(program, board=replace(board, hexsides=(*others, (a, b, features | {feature}, "printed"))))

    def reprinted(self, program: Program, node: ast.Effect) -> Program | None:
        """An example may `set` a printed value of one piece or hex. None if the statement does something else."""
        if not isinstance(node, ast.SetStatement) or not isinstance(node.target, ast.Dot):
            return None
        if not isinstance(node.target.subject, ast.NameExpr | ast.NumberLiteral):
            return None
        target = self.checker.check(node.target, Scope(loose=True))
        if not isinstance(target, x.Read) or not isinstance(target.subject, x.Const):
            return None
        attribute = program.attributes[target.attribute]
        if attribute.column is not None:
            return None
        values = list(attribute.values)
        values[target.subject.value] = self._constant(node.value, attribute.type)
        return _with_values(program, target.attribute, values)

    def _constant(self, node: ast.Expression, type_: Type) -> Value:
        expr = self.checker.typed(node, Scope(), type_)
        if not isinstance(expr, x.Const):
            raise Problem("This must be a plain value, such as a number or a hex.", node.span)
        return expr.value


def _with_values(program: Program, key: str, values: list[Value]) -> Program:
    changed = replace(program.attributes[key], values=tuple(values))
    return replace(program, attributes={**program.attributes, key: changed})
