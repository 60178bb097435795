"""When a value of one type may stand for another, and the conversions that make it do so."""

from dataclasses import replace
from typing import Protocol

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.types import Form, Type

from .names import Scope


class Subexpressions(Protocol):
    """How the parts of the checker that have modules of their own call back into `Checker`."""

    def check(self, node: ast.Expression, scope: Scope, want: Type | None = None) -> x.Expr: ...
    def typed(self, node: ast.Expression, scope: Scope, want: Type) -> x.Expr: ...


def article(type_: Type) -> str:
    """A type as a message names it: `a hex`, `an option`."""
    if type_ == t.TRUTH:
        return "a condition (yes or no)"
    if type_ in (t.NOTHING, t.TEXT):
        return str(type_)
    return f"an {type_}" if str(type_)[0] in "aeio" else f"a {type_}"


def fits(have: Type, want: Type) -> bool:
    """Whether no conversion is needed. A place may stand for a hex or a box, since only play tells which it is."""
    if have == want or have == t.NOTHING:
        return True
    if have.is_place and want.is_place:
        return t.PLACE in (have, want)
    return have.form is want.form and have.item is not None and want.item is not None and fits(have.item, want.item)


def coerced(expr: x.Expr, want: Type, node: ast.Node) -> x.Expr:
    """Converts between a set and a list, or from one member to either. `node` is what an error points at."""
    have = expr.type
    if fits(have, want):
        if have == t.NOTHING and want.is_collection:
            return x.Const(want, expr.span, t.empty_value(want))
        return replace(expr, type=want) if isinstance(expr, x.Const) and have.member == t.NOTHING else expr
    if want.is_collection and fits(have.member, want.member) and have.form is not Form.MAP:
        type_ = replace(want, item=have.member)
        if not have.is_collection:
            return collected(type_, expr.span, (expr,))
        return x.Op(type_, expr.span, Builtin.IN_ORDER if have.form is Form.SET else Builtin.AS_SET, (expr,))
    help = ""
    if have.form is Form.PIECE and want.is_place:
        help = f"Write {node.text}.hex for where it is."
    elif have.is_collection and fits(have.member, want):
        help = "It may hold several. Write `first of` before it, or test them with `any` or `every`."
    raise Problem(f"This is {article(have)}, but {article(want)} is needed here.", node.span, help)


def collected(type_: Type, span: Span, members: tuple[x.Expr, ...]) -> x.Expr:
    """A set or list. One of constants is a constant, unless they are pieces, since naming one may tell a secret."""
    is_set = type_.form is Form.SET
    values = [one.value for one in members if isinstance(one, x.Const) and one.type.form is not Form.PIECE]
    if len(values) == len(members):
        return x.Const(type_, span, frozenset(values) - {None} if is_set else tuple(values))
    return x.Op(type_, span, Builtin.SET if is_set else Builtin.LIST, members)
