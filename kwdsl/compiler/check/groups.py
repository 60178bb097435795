"""Checks `pool in attackers grouped by hex`, which ranges over sets of members that are alike."""

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import Builtin

from .coercion import article, coerced, fits
from .names import Scope
from .resolve import Resolver


def grouped(binder: ast.Binder, items: x.Expr, scope: Scope, resolver: Resolver) -> tuple[str, x.Expr, Scope]:
    """A variable, what it ranges over, and the scope in which the binder's name is a group.

    The program has no sets of sets. So the variable takes the first member of each group, and the binder's name stands
    for the members that are like that one.
    """
    span, member = binder.span, items.type.member
    items = coerced(items, t.set_of(member), binder)
    leader, other = (x.Local(member, span, f"{binder.name.text}#{role}@{span.key}") for role in ("first", "other"))
    pairs = ((_key(key, other, scope, resolver), _key(key, leader, scope, resolver)) for key in binder.keys)
    are_alike = x.And(t.TRUTH, span, tuple(x.Op(t.TRUTH, span, Builtin.IS, pair) for pair in pairs))
    group = x.Over(items.type, span, x.Gather.EACH, other.name, items, are_alike, None, x.GROUP)
    leads = x.Op(t.TRUTH, span, Builtin.IS, (leader, x.Op(member, span, Builtin.FIRST, (group,))))
    leaders = x.Over(items.type, span, x.Gather.EACH, leader.name, items, leads, None, x.GROUPS)
    return leader.name, leaders, scope.binding({binder.name.text: group})


def _key(name: ast.Identifier, member: x.Expr, scope: Scope, resolver: Resolver) -> x.Expr:
    """A definition about one member, or else an attribute of it."""
    formula = resolver.names.formulas.get(name.text)
    if formula and len(parameters := formula.parameters()) == 1 and fits(member.type, parameters[0].type):
        return resolver.call(name.text, (member,), name.span, scope)
    try:
        return resolver.attribute(member, name, name.span)
    except Problem:
        if formula is None:
            raise
    help = f"Group by an attribute, or by a definition whose only parameter is {article(member.type)}."
    raise Problem(f"{name.text} is not about one {member.type}.", name.span, help)
