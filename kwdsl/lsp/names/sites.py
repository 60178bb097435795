"""A node of the syntax tree, with the way up from it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.errors import Span


@dataclass(frozen=True, slots=True, eq=False)
class Site:
    node: Node
    parent: Site | None = None
    index: int = 0
    """Its place among its parent's parts."""

    @property
    def kind(self) -> str:
        return self.node.kind

    @property
    def text(self) -> str:
        return self.node.text

    @property
    def span(self) -> Span:
        return self.node.span

    @property
    def up(self) -> Site:
        """An item is its own parent."""
        return self.parent or self

    def __getitem__(self, index: int) -> Site:
        return Site(self.node[index], self, index)

    def __iter__(self) -> Iterator[Site]:
        return (Site(part, self, index) for index, part in enumerate(self.node.parts) if part is not None)

    def part(self, index: int) -> Site | None:
        return self[index] if self.node.parts[index] else None

    def find(self, *kinds: str) -> Site | None:
        return next((part for part in self if part.kind in kinds), None)

    def under(self, *kinds: str) -> list[Site]:
        """The children of a part that may be left out."""
        return list(self.find(*kinds) or ())

    def walk(self) -> Iterator[Site]:
        yield self
        for part in self:
            yield from part.walk()

    def outward(self) -> Iterator[Site]:
        site: Site | None = self
        while site:
            yield site
            site = site.parent

    def within(self, *kinds: str) -> Site | None:
        return next((site for site in self.outward() if site.kind in kinds), None)


def label_of(reference: Site) -> str:
    return " ".join(part.text for part in reference)
