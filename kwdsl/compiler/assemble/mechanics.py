"""Finds the mechanic that a `use` names, and gives its clauses as the taking rule's terms change them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from kwdsl.compiler.diagnostics import Problem, unknown
from kwdsl.compiler.load.library import library_names
from kwdsl.compiler.load.sources import COMMON
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import listed, plural, suggestion

from .clauses import Assembly
from .copies import Copier

CLAUSE_LIMIT = 2000
"""In one mechanic, with those that it takes."""


class Mechanics:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self._declared: dict[tuple[bool, str], ast.MechanicDef] = {}
        """By whether it is in the library, and by name."""
        self._taken: set[ast.MechanicDef] = set()

    def declare(self, node: ast.MechanicDef) -> None:
        first = self._declared.setdefault((node.span.layer == COMMON, node.name.text), node)
        if first is not node:
            message = f"There is already a mechanic {node.name.text}, at {self._assembly.where(first.span)}."
            raise Problem(message, node.name.span, "Choose another name.")

    def untaken(self) -> list[ast.MechanicDef]:
        return [node for node in self._declared.values() if node not in self._taken]

    def named_by(self, use: ast.Use) -> ast.MechanicDef | None:
        """None for a common file of plain definitions, which needs no taking."""
        name = use.name.text
        if use.folder is None:
            if own := self._declared.get((False, name)):
                return own
            if name in library_names():
                raise Problem(f"This rulebook has no mechanic named {name}.", use.name.span, f"Write {COMMON}/{name}.")
            known = (one for is_common, one in self._declared if not is_common)
            raise unknown("mechanic", name, use.name.span, known, "`kwdsl library` lists those that come with kwdsl.")
        if use.folder.text != COMMON or f"{name}.kw" not in self._assembly.sources.common.files:
            known = (f"{COMMON}/{one}" for one in library_names())
            raise unknown("common file", f"{use.folder.text}/{name}", use.span, known, "`kwdsl library` lists them.")
        found = self._declared.get((True, name))
        if found is None and use.terms:
            raise Problem(f"{COMMON}/{name} is not a mechanic, so it takes no `with`.", use.terms[0].span)
        return found

    def clauses(self, use: ast.Use, above: tuple[ast.MechanicDef, ...] = ()) -> list[ast.ClauseNode]:
        """Those of any mechanic that this one takes are among them, so no `use` is left."""
        mechanic = self.named_by(use)
        if mechanic is None:
            return []
        if mechanic in above:
            raise Problem(f"The mechanic {mechanic.name.text} takes itself.", use.name.span)
        self._taken.add(mechanic)
        original = self._flattened(mechanic.clauses, (*above, mechanic))
        if sum(1 for _ in _all(original)) > CLAUSE_LIMIT:
            raise Problem(f"This mechanic has more than {CLAUSE_LIMIT:,} clauses.", use.name.span)
        _check_terms(use, original)
        names = _new_names(use, original)
        terms = (term for term in use.terms if isinstance(term, ast.FigureTerm))
        figures = {names.get(term.name.text, term.name.text): term.value for term in terms}
        copier = Copier(use.name.span, names)
        return [_with_figures(copier.copy(clause), figures) for clause in original]

    def _flattened(self, clauses: Iterable[ast.ClauseNode], above: tuple[ast.MechanicDef, ...]) -> list[ast.ClauseNode]:
        found: list[ast.ClauseNode] = []
        for clause in clauses:
            if isinstance(clause, ast.Use):
                found += self.clauses(clause, above)
            elif isinstance(clause, ast.Inside):
                found.append(replace(clause, clauses=tuple(self._flattened(clause.clauses, above))))
            else:
                found.append(clause)
        return found


def as_value(given: ast.Given, assembly: Assembly) -> ast.ValueDef:
    """A figure is a value like any other, once it has an expression."""
    if given.value is None:
        name, about = given.name.text, listed(parameter.name.text for parameter in given.parameters)
        term = assembly.added_term(given.span, f"{name} = …")
        help = f"Add `{term}`. Its type is {given.type.text}"
        help += f", and it may speak of {about}." if given.parameters else "."
        raise Problem(f"This mechanic must be given {name}.", given.span._replace(origin=()), help)
    return ast.ValueDef(given.span, given.text, given.name, given.parameters, given.reads, given.value, given.stages)


def _all(clauses: Iterable[ast.ClauseNode]) -> Iterator[ast.ClauseNode]:
    """With those that stand under an `in`."""
    for clause in clauses:
        yield from _all(clause.clauses) if isinstance(clause, ast.Inside) else [clause]


def _with_figures(clause: ast.ClauseNode, figures: dict[str, ast.Expression]) -> ast.ClauseNode:
    if isinstance(clause, ast.Inside):
        return replace(clause, clauses=tuple(_with_figures(inner, figures) for inner in clause.clauses))
    if isinstance(clause, ast.Given) and clause.name.text in figures:
        return replace(clause, value=figures[clause.name.text])
    return clause


def _needs(clauses: Iterable[ast.ClauseNode]) -> list[ast.Need]:
    return [need for clause in _all(clauses) if isinstance(clause, ast.Needs) for need in clause.members]


def _names_in(clauses: Iterable[ast.ClauseNode]) -> set[str]:
    """All that `as` can change."""
    nodes = [node for clause in clauses for node in clause.walk()]
    phases = {node.occasion for node in nodes if isinstance(node, ast.PhaseStatement)}
    return phases | {node.text for node in nodes if isinstance(node, ast.Identifier | ast.Dice)}


def _check_terms(use: ast.Use, clauses: list[ast.ClauseNode]) -> None:
    mechanic, seen = use.name.text, set[tuple[type, str]]()
    figures = [clause.name.text for clause in _all(clauses) if isinstance(clause, ast.Given)]
    for term in use.terms:
        name = term.name if isinstance(term, ast.FigureTerm) else term.original
        if (type(term), name.text) in seen:
            raise Problem(f"{name.text} is given twice.", name.span)
        seen.add((type(term), name.text))
        if isinstance(term, ast.FigureTerm) and name.text not in figures:
            help = f"It has {listed(figures)}." if figures else "It has no figures."
            help = suggestion(name.text, figures) or help
            if isinstance(term.value, ast.NameExpr) and any(need.name.text == name.text for need in _needs(clauses)):
                help = f"To give it something of your own by name, write `{term.value.text} as {name.text}`."
            raise Problem(f"{mechanic} has no figure named {name.text}.", name.span, help)
        if isinstance(term, ast.NameTerm) and name.text not in (known := _names_in(clauses)):
            help = suggestion(name.text, sorted(known))
            if term.own.text in known:
                help = f"Your own name comes first: `{name.text} as {term.own.text}`."
            raise Problem(f"{mechanic} does not speak of {name.text}.", name.span, help)


def _new_names(use: ast.Use, clauses: list[ast.ClauseNode]) -> dict[str, str]:
    """The plural of a type goes with it."""
    names = {term.original.text: term.own.text for term in use.terms if isinstance(term, ast.NameTerm)}
    types = {_type_named(node) for clause in clauses for node in clause.walk()} if names else set()
    return {plural(old): plural(new) for old, new in names.items() if old in types} | names


def _type_named(node: ast.Node) -> str | None:
    match node:
        case ast.PieceDef() | ast.KindDef() | ast.NamedType() | ast.ParameterDef(type=None) | ast.Binder(source=None):
            return node.name.text
        case ast.Need() if node.sort.text in ("piece", "kind"):
            return node.name.text
    return None
