"""Chooses which nodes of a tree to show in so many lines, the most wanted first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import inf


@dataclass(eq=False)
class Branch:
    """A node as it would be printed. A lower `rank` is more wanted, and among equals so is a shallower node."""

    lines: list[str]
    rank: int
    children: list[Branch] = field(default_factory=list)


def fitted(roots: Sequence[Branch], room: int, before: float = inf) -> list[str]:
    """The roots are always shown. Any other node comes with its ancestors, and each of those with its siblings of the
    same rank. So the parts of a sum are shown all or not at all. Only the ranks `before` that one are wanted.
    """
    shown = set(roots)
    room -= sum(len(root.lines) for root in roots)
    for (rank, _), path, group in sorted(_groups(roots, (), 0), key=lambda found: found[0]):
        needed = {node for node in (*path, *group) if node not in shown}
        if rank < before and (cost := sum(len(node.lines) for node in needed)) <= room:
            shown |= needed
            room -= cost
    return list(_lines(roots, shown))


def _groups(
    nodes: Sequence[Branch], path: tuple[Branch, ...], depth: int
) -> Iterator[tuple[tuple[int, int], tuple[Branch, ...], list[Branch]]]:
    for rank in {node.rank for node in nodes}:
        yield (rank, depth), path, [node for node in nodes if node.rank == rank]
    for node in nodes:
        yield from _groups(node.children, (*path, *(one for one in nodes if one.rank == node.rank)), depth + 1)


def _lines(nodes: Sequence[Branch], shown: set[Branch]) -> Iterator[str]:
    for node in nodes:
        if node in shown:
            yield from node.lines
            yield from _lines(node.children, shown)
