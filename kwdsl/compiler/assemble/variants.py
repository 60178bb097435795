"""What a variant does to the layers before it: replacing declarations, and replacing or repealing rules."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast

from .clauses import Assembly, Clause, Placed, declared_key, declared_name, is_declaration
from .rules import RuleDraft


def base_of(heading: ast.VariantHeading) -> str:
    """The name of the layer that a variant is built on."""
    base = PurePath(heading.base.text)
    return base.parent.name if base.stem == "game" else base.stem


def repeal(reference: ast.Reference, layer: int, drafts: dict[str, RuleDraft], assembly: Assembly) -> None:
    """Removes from `drafts` the rules of earlier layers that a reference names, and notes the names that lapse."""
    label = reference.label
    earlier = {key: draft for key, draft in drafts.items() if draft.layer < layer}
    named = [key for key, draft in earlier.items() if label in (key, draft.node.reference.number.text)]
    if not named and label not in assembly.repealed:
        spans = {name: draft.node.span for key, draft in earlier.items() for name in (key, key.split()[0])}
        raise assembly.missing("earlier rule", label, reference.span, spans)
    for key in named:
        assembly.repealed |= {key, key.split()[0]}
        _note_lapsed(drafts.pop(key), f"{key}, which is repealed at {assembly.where(reference.span)}", assembly)


def withdraw(node: ast.RuleDef, layer: int, drafts: dict[str, RuleDraft], assembly: Assembly) -> RuleDraft:
    """Removes from `drafts` the one rule of an earlier layer that a `replace rule` names, and gives it."""
    label, span = node.reference.label, node.reference.span
    earlier = {key: draft.node.span for key, draft in drafts.items() if draft.layer < layer}
    if label not in earlier:
        raise assembly.missing("earlier rule", label, span, earlier)
    if assembly.are_strangers(earlier[label], span):
        help = "Use one of the two. To overrule the other on purpose, make this a variant of its file."
        raise Problem(f"Another variant also gives rule {label}, at {assembly.where(earlier[label])}.", span, help)
    _note_lapsed(drafts[label], f"{label}, which is replaced at {assembly.where(span)}", assembly)
    return drafts.pop(label)


def _note_lapsed(draft: RuleDraft, fate: str, assembly: Assembly) -> None:
    assembly.lapsed |= {declared_key(clause.node)[1]: fate for clause in filter(is_declaration, draft.clauses)}


def replacement(
    clause: Placed[ast.Declaration], homes: Iterable[list[Clause]], assembly: Assembly
) -> Placed[ast.Declaration]:
    """Removes the old declaration from whichever of `homes` holds it, and gives the one that takes its place."""
    node, key = clause.node, declared_key(clause.node)
    name, span = key[1], declared_name(node).span
    declared = [(old, home) for home in homes for old in filter(is_declaration, home)]
    for old, home in declared:
        if declared_key(old.node) != key:
            continue
        if type(old.node) is not type(node):
            raise Problem(f"{name} is declared with `{old.node.keyword}`, so its replacement must be.", node.span)
        if assembly.are_strangers(old.node.span, node.span):
            message = f"Another variant also gives {name} its meaning, at {assembly.where(old.node.span)}."
            help = "Use one of the two. To overrule the other on purpose, make this a variant of its file."
            raise Problem(message, span, help)
        home.remove(old)
        inside = clause.inside or old.inside
        return replace(clause, node=_merged(node, old.node), inside=inside, replaces=old, figure=old.figure)
    if name in assembly.lapsed:
        raise Problem(f"{name} was declared by rule {assembly.lapsed[name]}.", span, "Leave out `replace`.")
    known = {declared_key(old.node)[1]: old.node.span for old, _ in declared if type(old.node) is type(node)}
    raise assembly.missing(node.keyword, name, span, known)


def _merged(new: ast.Declaration, old: ast.Declaration) -> ast.Declaration:
    """A replacement keeps each field of the old declaration that it leaves out. The two are of the same class.

    An action's block is never kept, since to write none says that the action does nothing.
    """
    was = dict(old.fields())
    kept: dict[str, Any] = {name: was[name] for name, value in new.fields() if not value and name != "body"}
    return replace(new, **kept)
