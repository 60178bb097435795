"""Finds the longest chain of definitions that use one another, since each link takes room on Python's stack.

It reads the syntax tree and does not recurse, so it works on rules that are too deep to be compiled.
"""

from graphlib import CycleError, TopologicalSorter

from kwdsl.compiler.assemble.clauses import Assembly
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast

SAFE_LENGTH = 50
"""A longer chain may be too deep to explain."""
BLAMELESS_LENGTH = 10
"""When the stack runs out and no chain is longer than this, the cause is something else."""


def longest_chain(assembly: Assembly) -> list[ast.Identifier]:
    """The names of formulas and routes, each of which uses the next."""
    names: dict[str, ast.Identifier] = {}
    parts: dict[str, list[ast.Node]] = {}
    for node in (clause.node for clause in assembly.clauses):
        if isinstance(node, ast.FormulaDef | ast.RouteDef):
            names[node.name.text] = node.name
        for target in _shaped_by(node):
            parts.setdefault(target.text, []).append(node)
    uses = {
        name: sorted({part.text for node in parts[name] for part in _used_in(node) if part.text in names} - {name})
        for name in names
    }
    lengths: dict[str, int] = {}
    for name in _used_first(uses):
        lengths[name] = 1 + max((lengths[used] for used in uses[name]), default=0)
    chain, onward = [], list(names)
    while onward:
        name = max(onward, key=lengths.__getitem__)
        chain.append(names[name])
        onward = uses[name]
    return chain


def too_deep(chain: list[ast.Identifier], *, is_sure: bool = True) -> Problem:
    top, second, last = chain[0].text, chain[1].text, chain[-1].text
    verdict = "are nested too deeply" if is_sure else "may be nested too deeply to explain"
    message = f"Definitions {verdict}: {top} uses {second}, and so on through {len(chain):,} of them to {last}."
    help = "Shorten the chain. A table or a `sum of` can often take its place."
    return Problem(message, chain[0].span, help)


def _shaped_by(node: ast.Node) -> tuple[ast.Identifier, ...]:
    if isinstance(node, ast.FormulaDef | ast.RouteDef):
        return (node.name,)
    if isinstance(node, ast.ModifierClause):
        return (node.change.target,)
    return node.targets if isinstance(node, ast.Forbid | ast.Allow | ast.Stop) else ()


def _used_in(node: ast.Node) -> list[ast.Identifier]:
    own = _shaped_by(node)
    return [part for part in node.walk() if isinstance(part, ast.Identifier) and part not in own]


def _used_first(uses: dict[str, list[str]]) -> list[str]:
    """A variable may be spelt like a definition, and so make a false cycle. Each cycle loses a link in `uses`."""
    while True:
        try:
            return list(TopologicalSorter(uses).static_order())
        except CycleError as error:
            used, user = error.args[1][:2]
            uses[user].remove(used)
