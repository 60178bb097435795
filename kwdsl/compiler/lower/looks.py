"""Checks each `show`: what it is about, and that its traits are ones that a picture can draw."""

import re

from kwdsl.compiler.assemble.variants import Assembly, Clause
from kwdsl.compiler.check.declarations import locals_of
from kwdsl.compiler.check.names import Scope
from kwdsl.compiler.diagnostics import Problem, Report, unknown
from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.program import Look
from kwdsl_interpreter.ir.types import Form, Name

from .guards import Guards, all_of

MAP_SYMBOLS = ("dot", "square", "triangle", "star", "anchor", "flag", "cross", "works", "peaks", "hills", "trees")
UNIT_SYMBOLS = (
    *("infantry", "armor", "mechanized", "motorized", "cavalry", "armored_cavalry", "artillery", "anti_aircraft"),
    *("airborne", "airmobile", "marine", "mountain", "special_forces", "headquarters", "supply", "garrison"),
    *("aircraft", "installation"),
)
ECHELONS = ("company", "battalion", "regiment", "brigade", "division", "corps", "army")
STROKES = ("solid", "thin", "wide", "dashed", "dotted", "ties")

_COLOUR, _ANYTHING = "colour", "anything"
_Traits = dict[str, str | tuple[str, ...]]
_HEX: _Traits = {"fill": _COLOUR, "water": _COLOUR, "symbol": MAP_SYMBOLS, "ink": _COLOUR, "badge": _ANYTHING}
_HEXSIDE: _Traits = {"line": _COLOUR, "link": _COLOUR, "stroke": STROKES}
_PIECE: _Traits = {"fill": _COLOUR, "stripe": _COLOUR, "symbol": UNIT_SYMBOLS, "size": ECHELONS, "badge": _ANYTHING}


def trait_words(subject: str) -> dict[str, tuple[str, ...]]:
    """The traits that `show` can set for a hex, a hexside or a piece, each with its words if it takes words."""
    known = {"hex": _HEX, "hexside": _HEXSIDE}.get(subject, _PIECE)
    return {trait: words if isinstance(words, tuple) else () for trait, words in known.items()}


def looks_of(assembly: Assembly, guards: Guards, report: Report) -> tuple[Look, ...]:
    looks = []
    for clause in sorted(assembly.of("show"), key=lambda clause: clause.layer):
        with report.catching():
            looks.append(_look(clause, guards))
    return tuple(looks)


def _look(clause: Clause, guards: Guards) -> Look:
    node, subject, pieces = clause.node, clause.node[0].text, guards.names.piece_types
    if subject == "hexside":
        known, names = _HEXSIDE, [Name("from", t.HEX), Name("to", t.HEX)]
    elif subject == "hex":
        known, names = _HEX, [Name("hex", t.HEX)]
    elif subject in pieces:
        known, names = _PIECE, [Name(subject, t.Type(Form.PIECE, subject))]
    else:
        subjects = ("hex", "hexside", *pieces)
        raise guards.names.missing("thing to show", node[0], subjects, f"It may be {listed(subjects, 'or')}.")
    scope, traits = Scope(locals_of(names, node)), {}
    for name, given in node[2]:
        if name.text not in known:
            raise unknown(f"trait of a {subject}", name.text, name.span, known, f"It may be {listed(known, 'or')}.")
        if known[name.text] == _ANYTHING:
            traits[name.text] = guards.checker.check(given, guards.scope(clause, scope))
        else:
            traits[name.text] = _constant(name.text, given, known[name.text])
    condition = all_of([*guards.context(clause, scope), *guards.condition(clause, scope)], node)
    return Look(subject, node[1].text, traits, condition)


def _constant(trait: str, given: Node, allowed: str | tuple[str, ...]) -> x.Expr:
    text = given[0].text if given.kind in ("text", "name") else ""
    if allowed == _COLOUR and not re.fullmatch(r"#[0-9a-fA-F]{6}", text):
        raise Problem(f"A {trait} is a colour.", given.span, 'Write its red, green and blue, as in "#b5b97c".')
    if allowed != _COLOUR and text not in allowed:
        raise unknown(trait, text or "like this", given.span, allowed, f"It may be {listed(allowed, 'or')}.")
    return x.Const(t.TEXT, given.span, text)
