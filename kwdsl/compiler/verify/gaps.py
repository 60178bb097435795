"""Finds short gaps in the lines on a grid. A river joins the corners of hexes, and a road their centres."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

from kwdsl_interpreter.ir.board import CORNERS, DIRECTIONS, UNITS, Board, Point

Side = tuple[int, int]
"""Two hexes that touch, with the lower first."""
Gap = tuple[Side, ...]

_Node = TypeVar("_Node", bound=Hashable)

_DETOUR = 12
"""Two spots that the line itself joins in so many steps have no gap between them."""


def _within(start: _Node, around: Mapping[_Node, Iterable[_Node]], steps: int) -> set[_Node]:
    found, last = {start}, {start}
    while last and (steps := steps - 1) >= 0:
        last = {to for node in last for to in around[node]} - found
        found |= last
    return found


def pieces_of(around: Mapping[_Node, Iterable[_Node]]) -> Iterator[set[_Node]]:
    """The connected components of a graph."""
    seen: set[_Node] = set()
    for node in around:
        if node not in seen:
            yield (piece := _within(node, around, len(around)))
            seen |= piece


def _gaps(
    line: Iterable[tuple[_Node, _Node]],
    exits: Callable[[_Node], dict[_Node, Side]],
    is_outlet: Callable[[_Node], bool],
) -> list[Gap]:
    """A loose end has a gap if one step leads to a far part of the line, or two to another loose end.

    If its piece of the line reaches no outlet, so it has if one step leads to an outlet, or two to a piece that does.
    """
    around: dict[_Node, set[_Node]] = {}
    for a, b in line:
        around.setdefault(a, set()).add(b)
        around.setdefault(b, set()).add(a)
    loose = dict.fromkeys(node for node, others in around.items() if len(others) == 1 and not is_outlet(node))
    drained = {node for piece in pieces_of(around) if any(map(is_outlet, piece)) for node in piece}
    found, mended = list[Gap](), set[_Node]()
    for end in (end for end in loose if end not in mended):
        near = _within(end, around, _DETOUR)
        steps = {to: side for to, side in exits(end).items() if to not in near}
        options = [
            *((to, (side,)) for to, side in steps.items() if to in loose),
            *((to, (side,)) for to, side in steps.items() if to in around),
            *(
                (to, (first, side))
                for middle, first in steps.items()
                for to, side in exits(middle).items()
                if to not in near and (to in loose or (to in drained and end not in drained))
            ),
            *((to, (side,)) for to, side in steps.items() if end not in drained and is_outlet(to)),
        ]
        if options:
            mended.add(options[0][0])
            found.append(options[0][1])
    return sorted(found)


def gaps_through(board: Board, marked: set[Side], counts: Callable[[Side], bool]) -> list[Gap]:
    """No gap is seen at a hexside that `counts` refuses."""

    def exits(hex_: int) -> dict[int, Side]:
        sides = {to: (min(hex_, to), max(hex_, to)) for to in board.neighbours[hex_]}
        return {to: side for to, side in sides.items() if counts(side)}

    return _gaps(sorted(marked), exits, lambda _: False)


def gaps_along(board: Board, marked: set[Side], counts: Callable[[Side], bool]) -> list[Gap]:
    """A line may end at the edge of the map, or where it meets a hexside that `counts` refuses."""
    (across, down), shape = UNITS[board.shape], CORNERS[board.shape]
    meeting = 4 if len(DIRECTIONS[board.shape]) == 8 else 3
    corners = [{(x * across + dx, y * down + dy) for dx, dy in shape} for x, y in board.points]
    hexes_at: dict[Point, list[int]] = {}
    for hex_, own in enumerate(corners):
        for corner in own:
            hexes_at.setdefault(corner, []).append(hex_)

    def sides_at(corner: Point) -> dict[Point, Side]:
        pairs = ((a, b) for a in hexes_at[corner] for b in hexes_at[corner] if a < b)
        return {to: (a, b) for a, b in pairs for to in (corners[a] & corners[b]) - {corner}}

    def is_outlet(corner: Point) -> bool:
        return len(hexes_at[corner]) < meeting or not all(map(counts, sides_at(corner).values()))

    ends = (sorted(corners[a] & corners[b]) for a, b in sorted(marked))
    return _gaps(
        [(two[0], two[1]) for two in ends if len(two) == 2],
        lambda corner: {to: side for to, side in sides_at(corner).items() if counts(side)},
        is_outlet,
    )
