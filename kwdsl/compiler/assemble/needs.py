"""Checks that the game has what its mechanics need, before any of their clauses could fail for the lack of it."""

from collections.abc import Iterable, Iterator

from kwdsl.compiler.diagnostics import Problem, unknown
from kwdsl.compiler.load.library import mechanics_declaring
from kwdsl.compiler.load.sources import COMMON
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import indefinite, listed, nearest

from .clauses import Assembly, block_of, declared_name, is_declaration

SORTS = ("piece", "kind", "table", "box", "state", "value", "route", "action", "procedure", "event", "phase")
"""What may follow `needs`. A `define` counts as a value."""


def unmet_needs(assembly: Assembly, needs: Iterable[tuple[ast.Use, ast.Need]]) -> Iterator[Problem]:
    """Each remedy is reported once, at the first rule that needs it."""
    declared, reported = _declared(assembly), set[str]()
    for use, need in needs:
        sort, name = need.sort.text, need.name.text
        if sort not in SORTS:
            yield unknown("sort of thing", sort, need.sort.span, (), f"A mechanic may need {listed(SORTS, 'or')}.")
        elif name not in declared[sort]:
            problem = _lack(use, sort, name, declared[sort], assembly)
            if problem.help not in reported:
                reported.add(problem.help)
                yield problem


def _declared(assembly: Assembly) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {sort: [] for sort in SORTS}
    for clause in assembly.clauses:
        if is_declaration(clause):
            sort = "value" if isinstance(clause.node, ast.Definition) else clause.node.keyword
            found.setdefault(sort, []).append(declared_name(clause.node).text)
        statements = ast.statements_in(block_of(clause.node))
        found["phase"] += (one.occasion for one in statements if isinstance(one, ast.PhaseStatement))
    return found


def _lack(use: ast.Use, sort: str, name: str, others: list[str], assembly: Assembly) -> Problem:
    what = "type of piece" if sort == "piece" else sort
    for term in use.terms:
        if isinstance(term, ast.NameTerm) and term.own.text == name:
            return unknown(what, name, term.own.span, others, f"{use.name.text} needs one as its {term.original.text}.")
    own = others[0] if len(others) == 1 else next(iter(nearest(name, others, 1)), "YOURS")
    added = assembly.added_term(use.name.span, f"{own} as {name}")
    help = f"Declare it. If yours has another name, add `{added}`."
    if name in assembly.lapsed:
        help = f"It was declared by rule {assembly.lapsed[name]}."
    elif sources := mechanics_declaring(sort, name):
        help = f"It comes with {listed((f'{COMMON}/{one}' for one in sources), 'or')}, which some rule must `use`."
    return Problem(f"{use.name.text} needs {indefinite(what)} named {name}.", use.name.span, help)
