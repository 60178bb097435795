"""The syntax tree. Kinds and the order of children are those of the grammar."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from kwdsl_interpreter.errors import Span


@dataclass(eq=False, slots=True)
class Node:
    """A phrase, or a token with no children. A part that was left out is None.

    It is never changed, but is not frozen, since that would make it three times as slow to build.
    """

    kind: str
    text: str
    span: Span
    parts: tuple[Node | None, ...] = ()

    def __getitem__(self, index: int) -> Node:
        part = self.parts[index]
        assert part is not None
        return part

    def __iter__(self) -> Iterator[Node]:
        return iter([part for part in self.parts if part is not None])

    def find(self, *kinds: str) -> Node | None:
        return next((part for part in self if part.kind in kinds), None)

    def items(self, index: int) -> list[Node]:
        """The children of a part that may be left out."""
        return list(self.parts[index] or ())

    def walk(self) -> Iterator[Node]:
        left: list[Node | None] = [self]
        while left:
            if (node := left.pop()) is not None:
                yield node
                left += node.parts[::-1]

    def packed(self) -> list[Any]:
        return [self.kind, self.text, *self.span[1:], *(part and part.packed() for part in self.parts)]


def unpacked(packed: list[Any], file: str) -> Node:
    kind, text, line, column, end, *parts = packed
    span = tuple.__new__(Span, (file, line, column, end))
    return Node(kind, text, span, tuple([part and unpacked(part, file) for part in parts]) if parts else ())
