"""The way up a syntax tree, whose nodes know only their children."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from kwdsl.compiler.syntax import ast

_Node = TypeVar("_Node", bound=ast.Node)


class Ancestry:
    """The parent of each node of some trees. An item at the top level of a file has none."""

    def __init__(self, parents: dict[ast.Node, ast.Node]) -> None:
        self.parents = parents

    @classmethod
    def of(cls, items: Iterable[ast.Node]) -> "Ancestry":
        return cls({child: node for item in items for node in item.walk() for child in node.children()})

    @classmethod
    def joined(cls, parts: Iterable["Ancestry"]) -> "Ancestry":
        parents: dict[ast.Node, ast.Node] = {}
        for part in parts:
            parents |= part.parents
        return cls(parents)

    def parent(self, node: ast.Node | None) -> ast.Node | None:
        return self.parents.get(node) if node else None

    def outward(self, node: ast.Node | None) -> Iterator[ast.Node]:
        """The node itself, its parent, and so on up to its item."""
        while node:
            yield node
            node = self.parents.get(node)

    def enclosing(self, node: ast.Node | None, cls: type[_Node]) -> _Node | None:
        """The innermost node of a class that is this node or holds it."""
        return next((outer for outer in self.outward(node) if isinstance(outer, cls)), None)
