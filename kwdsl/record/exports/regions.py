"""Covers a set of hexes with a few rectangles, so that a front line takes a few lines to write."""

from kwdsl_interpreter.ir.program import Program

_WORTHWHILE = 16
"""A rectangle takes a line of its own, where this many hexes could be listed."""


def blocks(program: Program, hexes: set[int]) -> tuple[list[tuple[int, int]], set[int]]:
    """The opposite corners of each rectangle, and the hexes that none covers.

    A rectangle may overlap another, or reach where the map has no hexes, but it holds no hex outside the set.
    """
    columns, rows = program.attributes["hex.column"].values, program.attributes["hex.row"].values
    at = {(columns[hex_], rows[hex_]): hex_ for hex_ in range(len(program.board.labels))}
    found, rest = [], set(hexes)
    if len(hexes) < _WORTHWHILE:
        return [], rest
    last_column, last_row = max(column for column, _ in at), max(row for _, row in at)
    for corner in sorted(hexes):
        left, top, bottom = columns[corner], rows[corner], last_row
        best, gains = (0, corner), [0] * (last_row + 1 - top)
        for column in range(left, last_column + 1) if corner in rest else ():
            gain = 0
            for row in range(top, bottom + 1):
                hex_ = at.get((column, row))
                if hex_ is not None and hex_ not in hexes:
                    bottom = row - 1
                    break
                gains[row - top] += hex_ in rest
                gain += gains[row - top]
                if hex_ is not None and gain > best[0]:
                    best = gain, hex_
        if best[0] >= _WORTHWHILE:
            right, bottom = columns[best[1]], rows[best[1]]
            rest -= {hex_ for hex_ in rest if left <= columns[hex_] <= right and top <= rows[hex_] <= bottom}
            found.append((corner, best[1]))
    return found, rest
