"""Checks lists of parameters: those that a caller gives, and those of an action, which a player chooses."""

from collections.abc import Sequence

from kwdsl.compiler.diagnostics import AlreadyReported, Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.actions import Mode, Parameter
from kwdsl_interpreter.ir.types import Form, Name, Type

from .coercion import article
from .expressions import Checker
from .names import Names, Scope, locals_of


def given_parameters(nodes: ast.Parameters, names: Names) -> tuple[Name, ...]:
    """Those of a formula, route, procedure or event."""
    found: dict[str, Name] = {}
    for node in nodes:
        name = node.name
        if isinstance(node, ast.PathParameter) or node.domain or node.for_each:
            help = "Give just a name and a type."
            raise Problem("Only an action's parameters are chosen from something.", node.span, help)
        if name.text in found:
            raise Problem(f"There are two parameters named {name.text}.", name.span)
        found[name.text] = Name(name.text, _declared_type(node, names))
    return tuple(found.values())


def chosen_names(nodes: ast.Parameters, names: Names) -> tuple[Name, ...]:
    """The names and types of an action's parameters, which can be known before their ranges are checked."""
    found: list[Name] = []
    for node in nodes:
        type_ = t.PATH if isinstance(node, ast.PathParameter) else _chosen_type(node, found, names)
        found.append(Name(node.name.text, type_))
    return tuple(found)


def chosen_parameters(
    nodes: ast.Parameters, signature: Sequence[Name], scope: Scope, checker: Checker
) -> tuple[Parameter, ...]:
    """An action's parameters with what each is chosen from, which may depend on those before it."""
    found: list[Parameter] = []
    for node, (name, type_) in zip(nodes, signature, strict=True):
        if name in scope.bound:
            raise Problem(f"{name} is already the name of a parameter.", node.name.span)
        if isinstance(node, ast.PathParameter):
            trips = tuple(checker.trip(route, scope) for route in node.routes)
            found.append(Parameter(name, type_, Mode.PATH, trips=trips))
        else:
            found.append(_ranging(node, type_, scope, checker))
        scope = scope.binding(locals_of([Name(name, type_)], node.span))
    return tuple(found)


def _declared_type(node: ast.ParameterDef, names: Names) -> Type:
    """A parameter that is named after its type need not state it."""
    name = node.name
    if type_ := names.type(node.type) if node.type else names.named_type(name.text):
        return type_
    if name.text in names.broken:
        raise AlreadyReported
    raise Problem(f"{name.text} needs a type.", name.span, f"Write it as in `{name.text}: hex`.")


def _chosen_type(node: ast.ParameterDef, earlier: list[Name], names: Names) -> Type:
    type_ = _declared_type(node, names)
    is_odd_set = type_.is_collection and type_.member.form not in (Form.PIECE, Form.HEX)
    if type_.form is Form.LIST or type_ == t.TEXT or is_odd_set:
        raise Problem(f"A player cannot choose {article(type_)}.", node.span, "A set must be of pieces or of hexes.")
    if node.for_each is None:
        return type_
    over = next((other.type for other in earlier if other.name == node.for_each.text), t.NOTHING)
    if over.form is not Form.SET or over.member.form is not Form.PIECE or type_.is_collection:
        raise Problem(f"{node.for_each.text} must be an earlier parameter that is a set of pieces.", node.for_each.span)
    return Type(Form.MAP, over.member.name, type_)


def _ranging(node: ast.ParameterDef, type_: Type, scope: Scope, checker: Checker) -> Parameter:
    """Without `in`, it ranges over all values of its type."""
    name = node.name.text
    domain = (
        checker.typed(node.domain, scope, t.set_of(type_.member))
        if node.domain
        else checker.resolver.everything(type_.member, node.span)
    )
    if domain is None:
        raise Problem(f"It is not clear what {name} is chosen from.", node.span, "Add its range, as in `in 1 to 6`.")
    mode = {Form.SET: Mode.SET, Form.MAP: Mode.EACH}.get(type_.form, Mode.ONE)
    return Parameter(name, type_, mode, domain, node.for_each.text if node.for_each else "")
