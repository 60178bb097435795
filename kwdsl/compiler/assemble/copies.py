"""Copies a mechanic's clauses for the rule that takes it, with the game's own names in place of the mechanic's."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.limits import check_deadline

_Node = TypeVar("_Node", bound=ast.Node)

_WORD = re.compile(r"[\w-]+")
_BRACES = re.compile(r"\{.*?\}")


class Copier:
    """Each node of a copy stands at `place`, and has the place of its original as its `origin`.

    With no `place`, each stays where it was, and only the names change.
    """

    def __init__(self, place: Span | None, names: Mapping[str, str]) -> None:
        self._place, self._names = place, names

    def copy(self, node: _Node) -> _Node:
        if isinstance(node, ast.ClauseBase):
            check_deadline(self._place or node.span)
        parts: dict[str, Any] = {}
        for name, value in node.fields():
            copier = Copier(self._place, {}) if _is_fixed_word(node, name) else self
            if isinstance(value, ast.Node):
                parts[name] = copier.copy(value)
            else:
                parts[name] = tuple(map(copier.copy, value)) if isinstance(value, tuple) else value
        if isinstance(node, ast.PhaseStatement) and node.occasion in self._names:
            parts["title"] = ast.String(parts["title"].span, spaced(self._names[node.occasion]).title())
        if isinstance(node, ast.ActionDef) and node.reads and node.name.text in self._names:
            parts["reads"] = _with_verb(parts["reads"], node.name.text, parts["name"].text)
        span = self._place._replace(origin=(node.span,)) if self._place else node.span
        return type(node)(span, self._text(node), **parts)

    def _text(self, node: ast.Node) -> str:
        """In quotes, only what stands in braces is a name."""
        if not self._names or isinstance(node, ast.Row):
            return node.text
        if isinstance(node, ast.String):
            return _BRACES.sub(lambda found: self._renamed(found[0]), node.text)
        return self._renamed(node.text)

    def _renamed(self, text: str) -> str:
        return _WORD.sub(lambda word: self._names.get(word[0], word[0]), text)


def _is_fixed_word(node: ast.Node, field: str) -> bool:
    """Whether a field holds a word of the language, such as the `card` of a `describe`, which no name affects."""
    match node:
        case ast.RemarkLine():
            return field == "aspect"
        case ast.Need():
            return field == "sort"
        case ast.LookTrait():
            return field == "name" or node.name.text != "badge"
    return isinstance(node, ast.Trait)


def _with_verb(reads: ast.String, old: str, new: str) -> ast.String:
    """An action that is typed by its name is typed by its new name."""
    verb, space, rest = reads.text.partition(" ")
    return ast.String(reads.span, f"{spaced(new)}{space}{rest}") if verb == old else reads
