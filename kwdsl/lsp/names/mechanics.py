"""The names in a `use` and its terms, and in what a mechanic `needs`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from kwdsl.compiler.load.sources import COMMON
from kwdsl.compiler.syntax import ast

from .ancestry import Ancestry
from .symbols import CATEGORIES, Category, Symbol

_DECLARED = (*dict.fromkeys(CATEGORIES.values()), Category.PHASE, Category.ATTRIBUTE)


def term_candidates(name: ast.Identifier, of: Callable[..., list[Symbol]], ancestry: Ancestry) -> list[Symbol]:
    """`of` gives the symbols of some categories."""
    parent, use = ancestry.parent(name), ancestry.enclosing(name, ast.Use)
    if use is None:
        return of(*_DECLARED) if isinstance(parent, ast.Need) and name is parent.name else []
    mechanics = of(Category.MECHANIC)
    if parent is use:
        return [one for one in mechanics if _is_in_reach(one, use)] if name is use.name else []
    if isinstance(parent, ast.FigureTerm):
        taken = _taken_by(use, mechanics)
        figures = (one for one in of(Category.VALUE) if isinstance(one.declaration, ast.Given))
        return [one for one in figures if ancestry.enclosing(one.declaration, ast.MechanicDef) in taken]
    return of(*_DECLARED)


def renamed_in(uses: Iterable[ast.Use], declared: Sequence[Symbol], ancestry: Ancestry) -> list[Symbol]:
    """`with march as move` declares `march`, if the mechanic declares `move`."""
    found: list[Symbol] = []
    for use in uses:
        if terms := {term.original.text: term.own for term in use.terms if isinstance(term, ast.NameTerm)}:
            taken = _taken_by(use, [one for one in declared if one.category is Category.MECHANIC])
            for old in (one for one in declared if one.name in terms and one.category in _DECLARED):
                if ancestry.enclosing(old.declaration, ast.MechanicDef) in taken:
                    found.append(replace(old, name=terms[old.name].text, node=terms[old.name]))
    return found


def _is_in_reach(mechanic: Symbol, use: ast.Use) -> bool:
    return bool(mechanic.span and mechanic.span.layer == COMMON) == bool(use.folder)


def _taken_by(use: ast.Use, mechanics: Sequence[Symbol]) -> list[ast.Node]:
    """The mechanic that it names, and those which that one takes."""
    uses, found = [use], list[ast.Node]()
    for one in uses:
        for symbol in (symbol for symbol in mechanics if symbol.name == one.name.text and _is_in_reach(symbol, one)):
            if symbol.declaration and symbol.declaration not in found:
                found.append(symbol.declaration)
                uses += (node for node in symbol.declaration.walk() if isinstance(node, ast.Use))
    return found
