"""Checks comparisons, in which each side may say how to read the other."""

from typing import assert_never

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import BUILTINS, Builtin
from kwdsl_interpreter.ir.types import Form, Type

from .coercion import Subexpressions, article, coerced, fits
from .names import Scope
from .resolve import Resolver


class Comparisons:
    def __init__(self, checker: Subexpressions, resolver: Resolver) -> None:
        self.checker, self.resolver, self.names = checker, resolver, resolver.names
        self.texts: list[tuple[x.Read, x.Const]] = []
        """Each attribute that is compared with a text, so that a misspelt text can be warned of."""

    def comparison(self, node: ast.Comparison, scope: Scope) -> x.Expr:
        match node.relation:
            case ast.Relation.IS:
                return self._is(node, scope)
            case ast.Relation.IS_NOT:
                return x.Not(t.TRUTH, node.span, self._is(node, scope))
            case ast.Relation.IN:
                return self._in(node, scope)
            case ast.Relation.NOT_IN:
                return x.Not(t.TRUTH, node.span, self._in(node, scope))
            case ast.Relation.AT_LEAST | ast.Relation.AT_MOST | ast.Relation.MORE_THAN | ast.Relation.LESS_THAN:
                args = self.checker.typed(node.left, scope, t.NUMBER), self.checker.typed(node.right, scope, t.NUMBER)
                return x.Op(t.TRUTH, node.span, BUILTINS[node.relation.value], args)
            case _:
                assert_never(node.relation)

    def pair(
        self, left: ast.Expression, right: ast.Expression, scope: Scope, want: Type | None = None
    ) -> tuple[x.Expr, x.Expr]:
        """Two things that should be of one type. The one that is not a bare literal says how to read the other."""
        check = self.checker.check
        if want is None and self._needs_context(left) and not isinstance(right, ast.NumberLiteral):
            second = check(right, scope)
            return check(left, scope, second.type), second
        first = check(left, scope, want)
        return first, check(right, scope, first.type if first.type != t.NOTHING else want)

    def _needs_context(self, node: ast.Expression) -> bool:
        if isinstance(node, ast.NameExpr):
            return len(self.names.kinds_of(node.name.text)) > 1
        if isinstance(node, ast.Constant):
            return node.value is None
        return isinstance(node, ast.NumberLiteral | ast.TextLiteral)

    def _is(self, node: ast.Comparison, scope: Scope) -> x.Expr:
        if isinstance(node.right, ast.NameExpr) and not self._is_word(node.left, node, scope):
            subject = self.checker.check(node.left, scope)
            if found := self.resolver.quality(subject, node.right.name, node.span, scope):
                return found
            if subject.type.is_collection:
                return self._is_of_several(node, subject.type, scope)
        return self._equal(node, scope)

    def _is_of_several(self, node: ast.Comparison, type_: Type, scope: Scope) -> x.Expr:
        """Two collections may be compared, but a word such as `supplied` is said only of one member."""
        try:
            return self._equal(node, scope)
        except Problem:
            if not self.resolver.is_quality(node.right, type_.member, scope):
                raise
        one, word = type_.member, node.right.text
        among, test = f"{one} in {node.left.text}", f"{one} {node.relation.value} {word}"
        help = f"Write `every {among} satisfies {test}`, or `any {among} where {test}`."
        raise Problem(f"This is {article(type_)}, but only one {one} can be {word}.", node.left.span, help)

    def _equal(self, node: ast.Comparison, scope: Scope) -> x.Expr:
        left, right = self.pair(node.left, node.right, scope)
        are_places = left.type.is_place and right.type.is_place
        if not (fits(left.type, right.type) or fits(right.type, left.type) or are_places):
            message = f"{article(left.type).capitalize()} is never {article(right.type)}."
            raise Problem(message, node.span, self._mismatch_help(node, left.type, right.type))
        if left.type.is_collection:
            right = coerced(right, left.type, node.right)
        for read, text in ((left, right), (right, left)):
            if isinstance(read, x.Read) and isinstance(text, x.Const) and text.type == t.TEXT and text.value:
                self.texts.append((read, text))
        return x.Op(t.TRUTH, node.span, Builtin.IS, (left, right))

    def _is_word(self, side: ast.Expression, whole: ast.Comparison, scope: Scope) -> bool:
        """Whether one side is a word of some kind, and no variable has that name."""
        if not isinstance(side, ast.NameExpr) or not self.names.kinds_of(side.name.text):
            return False
        return self.resolver.variable(side.name.text, whole.span, scope) is None

    def _mismatch_help(self, node: ast.Comparison, left: Type, right: Type) -> str:
        if fits(right, left.member):
            return f"Write `{node.right.text} in {node.left.text}`, or compare it with {{{node.right.text}}}."
        if right == t.TEXT and left.form is Form.KIND:
            return "A word has no quotes."
        if left.form is Form.COLUMN:
            return f'Write its heading in quotes, as in "{self.names.tables[left.name].columns.headings[-1]}".'
        return "To ask whether it is one of them, write `in`." if fits(left, right.member) else ""

    def _in(self, node: ast.Comparison, scope: Scope) -> x.Expr:
        """Membership; or, of a piece and a place or places, where it is."""
        check = self.checker.check
        if isinstance(node.right, ast.SetLiteral | ast.RangeExpr | ast.NumberLiteral):
            member = check(node.left, scope)
            is_where = member.type.form is Form.PIECE and not isinstance(node.right, ast.SetLiteral)
            items = check(node.right, scope, t.set_of(t.HEX if is_where else member.type))
        else:
            items = check(node.right, scope)
            if isinstance(items, x.Const) and items.type.form in (Form.PIECE, Form.KIND):
                items = check(node.right, scope, t.HEX)  # A place may share its name with a card or a side.
            is_name_of_piece = items.type.is_place and isinstance(node.left, ast.NameExpr)
            member = check(node.left, scope, None if is_name_of_piece else items.type.member)
        held = items.type.member
        if member.type.form is Form.PIECE and held.is_place:
            member = x.Read(t.PLACE, member.span, f"{member.type.name}.place", member)
            if not items.type.is_collection:
                return x.Op(t.TRUTH, node.span, Builtin.IS, (member, items))
        if not items.type.is_collection:
            message = f"This is {article(items.type)}, so nothing is in it."
            raise Problem(message, node.right.span, "To compare two things, write `is`.")
        if not (fits(member.type, held) or held == t.NOTHING or (member.type.is_place and held.is_place)):
            raise Problem(f"{article(member.type).capitalize()} is never in {article(items.type)}.", node.span)
        return x.Op(t.TRUTH, node.span, Builtin.IN, (member, items))
