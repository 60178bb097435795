"""Lowers what players see: each `show`, whose traits must be ones that a picture can draw, and each `hide`."""

import re
from collections.abc import Iterator

from kwdsl.compiler.assemble.clauses import Assembly, Placed
from kwdsl.compiler.check.names import Scope, locals_of
from kwdsl.compiler.diagnostics import Problem, Report, unknown
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.program import Hide, Look, count_of, state_of
from kwdsl_interpreter.ir.types import Form, Name, Type

from .guards import Guards, all_of

MAP_SYMBOLS = ("dot", "square", "triangle", "star", "anchor", "flag", "cross", "works", "peaks", "hills", "trees")
UNIT_SYMBOLS = (
    *("infantry", "armor", "mechanized", "motorized", "cavalry", "armored_cavalry", "artillery", "anti_aircraft"),
    *("airborne", "airmobile", "marine", "mountain", "special_forces", "headquarters", "supply", "garrison"),
    *("aircraft", "installation"),
)
ECHELONS = ("company", "battalion", "regiment", "brigade", "division", "corps", "army")
STROKES = ("solid", "thin", "wide", "dashed", "dotted", "ties")

_COLOUR, _ANYTHING, _DIRECTION = "colour", "anything", "direction"
_Traits = dict[str, str | tuple[str, ...]]
_HEX: _Traits = {"fill": _COLOUR, "water": _COLOUR, "symbol": MAP_SYMBOLS, "ink": _COLOUR, "badge": _ANYTHING}
_HEXSIDE: _Traits = {"line": _COLOUR, "link": _COLOUR, "stroke": STROKES}
_PIECE: _Traits = {
    "fill": _COLOUR,
    "stripe": _COLOUR,
    "symbol": UNIT_SYMBOLS,
    "size": ECHELONS,
    "badge": _ANYTHING,
    "facing": _DIRECTION,
}


def trait_words(subject: str) -> dict[str, tuple[str, ...]]:
    """The traits that `show` can set for a hex, a hexside or a piece, each with its words if it takes words."""
    known = {"hex": _HEX, "hexside": _HEXSIDE, "link": _HEXSIDE}.get(subject, _PIECE)
    return {trait: words if isinstance(words, tuple) else () for trait, words in known.items()}


def looks_of(assembly: Assembly, guards: Guards, report: Report) -> tuple[Look, ...]:
    """A variant's come after its base's, even if they stand in no rule; and a mechanic's before the others."""
    looks = []
    for clause in sorted(assembly.of(ast.Show), key=lambda clause: (clause.layer, not clause.node.span.origin)):
        with report.catching():
            looks.append(_look(clause, guards))
    return tuple(looks)


def _look(clause: Placed[ast.Show], guards: Guards) -> Look:
    node, subject, pieces = clause.node, clause.node.subject.text, guards.names.piece_types
    if subject == "link" and subject not in pieces:
        subject = "hexside"
    if subject == "hexside":
        known, names = _HEXSIDE, [Name("from", t.HEX), Name("to", t.HEX)]
    elif subject == "hex":
        known, names = _HEX, [Name("hex", t.HEX)]
    elif subject in pieces:
        known, names = _PIECE, [Name(subject, t.Type(Form.PIECE, subject))]
    else:
        subjects = ("hex", "hexside", *pieces)
        raise guards.names.missing("thing to show", node.subject, subjects, f"It may be {listed(subjects, 'or')}.")
    scope, traits = Scope(locals_of(names, node.span)), {}
    for trait in node.traits:
        name, given = trait.name, trait.value
        if name.text not in known:
            raise unknown(f"trait of a {subject}", name.text, name.span, known, f"It may be {listed(known, 'or')}.")
        if known[name.text] == _ANYTHING:
            traits[name.text] = guards.checker.check(given, guards.scope(clause, scope))
        elif known[name.text] == _DIRECTION:
            traits[name.text] = guards.checker.typed(given, guards.scope(clause, scope), t.DIRECTION)
        else:
            traits[name.text] = _constant(name.text, given, known[name.text])
    condition = all_of([*guards.context(clause, scope), *guards.condition(clause, scope)], node.span)
    return Look(subject, node.title.text, traits, condition)


def _constant(trait: str, given: ast.Expression, allowed: str | tuple[str, ...]) -> x.Expr:
    """A colour or one of the `allowed` words, with or without quotes."""
    text = ""
    if isinstance(given, ast.TextLiteral):
        text = given.string.text
    elif isinstance(given, ast.NameExpr):
        text = given.name.text
    if allowed == _COLOUR and not re.fullmatch(r"#[0-9a-fA-F]{6}", text):
        raise Problem(f"A {trait} is a colour.", given.span, 'Write its red, green and blue, as in "#b5b97c".')
    if allowed != _COLOUR and text not in allowed:
        raise unknown(trait, text or "like this", given.span, allowed, f"It may be {listed(allowed, 'or')}.")
    return x.Const(t.TEXT, given.span, text)


def hides_of(clause: Placed[ast.HideClause], guards: Guards) -> list[Hide]:
    """A state of the sides gets a `Hide` for each side, in which `side` stands for that one."""
    node, names = clause.node, guards.names
    if node.owner is None:
        return list(_from_viewers(clause, "", _attributes(node, "", guards), Scope(), guards))
    owner = node.owner.text
    if owner in names.piece_types:
        scope = Scope(locals_of([Name(owner, Type(Form.PIECE, owner))], node.owner.span))
        return list(_from_viewers(clause, owner, _attributes(node, owner, guards), scope, guards))
    if owner in names.actions:
        if node.all_but or [name.text for name in node.names] != ["count"]:
            help = f"To show a run of secret actions as one, write: hide count of {owner} from SIDE"
            raise Problem(f"{owner} is an action, so only its count can be hidden.", node.names[0].span, help)
        return list(_from_viewers(clause, "", frozenset({count_of(owner)}), Scope(), guards))
    if owner == "hex":
        help = "Keep a secret on a piece or a side, or in a state of the game."
        raise Problem("What is true of a hex is known to all.", node.owner.span, help)
    if owner != "side":
        raise names.missing("type of piece", node.owner, (*names.piece_types, "side"))
    hides: list[Hide] = []
    for side in names.kinds["side"]:
        states = frozenset(state_of(side, name) for name in _attributes(node, owner, guards))
        hides += _from_viewers(clause, "", states, Scope({"side": x.Const(t.SIDE, node.owner.span, side)}), guards)
    return hides


def _attributes(node: ast.HideClause, owner: str, guards: Guards) -> frozenset[str]:
    """A piece's `id` can be hidden like an attribute. Its `hex` cannot, since that goes with its `place`."""
    known = {attribute.name for attribute in guards.names.attributes.values() if attribute.owner == owner}
    is_piece = owner in guards.names.piece_types
    if is_piece:
        known = (known - {"hex"}) | {"id"}
    public = {one.name for one in guards.names.attributes.values() if one.is_seating and one.owner == owner}
    for name in node.names:
        if name.text in public and not node.all_but:
            raise Problem("Who plays each side is known to all.", name.span)
        if name.text not in known:
            raise guards.names.missing("attribute" if is_piece else "state", name, known)
    named = frozenset(name.text for name in node.names)
    return frozenset(known) - named - public if node.all_but else named


def _from_viewers(
    clause: Placed[ast.HideClause], piece_type: str, hidden: frozenset[str], scope: Scope, guards: Guards
) -> Iterator[Hide]:
    """What is hidden from a set of sides gets a `Hide` for each side, which applies while that is in the set."""
    viewers = guards.checker.sides(clause.node.side, scope, or_word="everyone")
    if viewers is None or not viewers.type.is_collection:
        yield Hide(piece_type, hidden, viewers, guards.guard(clause, scope))
        return
    for side in (x.Const(t.SIDE, viewers.span, word) for word in guards.names.kinds["side"]):
        is_among = x.Op(t.TRUTH, viewers.span, Builtin.IN, (side, viewers))
        yield Hide(piece_type, hidden, side, guards.guard(clause, scope, first=[is_among]))
