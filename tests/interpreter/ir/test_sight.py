from itertools import product
from math import dist, sqrt

import pytest
from support import flat

from kwdsl_interpreter.ir.board import Board

STEPS = {"flat": (sqrt(3) / 2, 0.5), "pointy": (0.5, sqrt(3) / 2), "square": (1, 1)}
SAMPLES = 600


def board_of(shape):
    points = tuple(p for p in product(range(-14, 15), repeat=2) if shape == "square" or sum(p) % 2 == 0)
    return Board(shape, tuple(map(str, points)), points)


@pytest.mark.parametrize("shape", STEPS)
def test_a_line_crosses_what_a_ruler_laid_on_the_map_does(shape):
    """Each spot is in the cell with the nearest centre. Two threads, a hair to each side of the line, find pairs."""
    board = board_of(shape)
    centres = [(x * STEPS[shape][0], y * STEPS[shape][1]) for x, y in board.points]
    start = board.points.index((0, 0))
    for end in (hex_ for hex_, (x, y) in enumerate(board.points) if 0 < board.distance(start, hex_) <= 5 and x >= 0):
        (across, down), here, pairs = centres[end], start, set()
        # Where a line on squares meets a corner, it does so at one of these shares of its length.
        corners = [n / (2 * board.distance(start, end)) for n in range(2 * board.distance(start, end))]
        for share in sorted([(n + 0.37) / SAMPLES for n in range(SAMPLES)] + (corners if shape == "square" else [])):
            spots = [(share * across + aside * down, share * down - aside * across) for aside in (1e-7, -1e-7)]
            pair = [min((here, *board.neighbours[here]), key=lambda one: dist(centres[one], spot)) for spot in spots]
            here = pair[0]
            pairs.add(frozenset(pair))
        crossed = board.crossed(start, end)
        assert set(crossed) == set().union(*pairs) - {start, end} == set(board.crossed(end, start))
        assert all({hex_, board.opposite(hex_, start, end)} in pairs for hex_ in crossed)
        distances = [board.distance(start, hex_) for hex_ in crossed]
        assert distances == sorted(distances)


def test_a_hex_with_the_edge_of_the_map_across_the_line_is_its_own_opposite(skirmish):
    state = skirmish().start()
    assert state.ask("crossed(0101, 0301) is {0201} and opposite(0201, 0101, 0301) is 0201").value is True
    assert state.ask("crossed(0102, 0302) is {0201, 0202} and opposite(0201, 0102, 0302) is 0202").value is True


def test_the_explanation_names_the_nearest_hex_that_blocks(skirmish):
    state = skirmish(
        """
        rule L1 "Woods block a line of sight."
            extend board
                terrain drawn as ". w" ". w" ". w" where "w" is woods
            define sighted(a: hex, b: hex) reads "{a} can see {b}"
                = no hex in crossed(a, b) where hex is woods and opposite(hex, a, b) is woods
        """
    ).start()
    blocked = state.why("sighted(0204, 0201)")
    assert "the line from 0204 to 0201 crosses 0203" in flat(blocked) and "0202" not in flat(blocked)
    assert ("0203",) in [reason.hexes for top in blocked.reasons for reason in top.walk()]
    assert "the line from 0102 to 0302 runs between 0201 and 0202" in flat(state.why("sighted(0102, 0302)"))
