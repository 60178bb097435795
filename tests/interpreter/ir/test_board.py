import pytest

import kwdsl

GAME = """
game "G"
sides a, b
rule 1 "x"
    board of {} from "hexes.csv"
    action wait
    sequence: a must wait
"""


@pytest.mark.parametrize(
    ("grid", "labels", "centre", "around"),
    [
        (
            'flat hexes, even columns lower labelled "xxyy"',
            [f"{x:02}{y:02}" for x in range(9, 12) for y in range(9, 12)],
            "1010",
            {"north": "1009", "northeast": "1110", "southeast": "1111", "south": "1011", "northwest": "0910"},
        ),
        (
            'pointy hexes, odd rows right, rows run north labelled "yyxx"',
            [f"{y}{x}" for y in range(29, 32) for x in range(16, 19)],
            "3017",
            {"northeast": "3117", "east": "3018", "southeast": "2917", "southwest": "2916", "northwest": "3116"},
        ),
        (
            'squares, rows run north labelled "ay"',
            [f"{x}{y}" for x in "abc" for y in (1, 2, 3)],
            "b2",
            {"north": "b3", "east": "c2", "southwest": "a1"},
        ),
    ],
)
def test_geometry_is_apart_from_labels(write, grid, labels, centre, around):
    write("hexes.csv", "\n".join(["hex", *labels]))
    state = kwdsl.load(write("g.kw", GAME.format(grid))).start()
    for way, label in around.items():
        assert state.ask(f"toward({centre}, {way})").value == label
        assert state.ask(f"direction({centre}, {label})").value == way
        assert state.ask(f"distance({centre}, {label})").value == 1


def test_distance(ebb):
    state = ebb.start()
    assert [state.ask(f"distance(1010, {to})").value for to in ("1010", "1013", "1210", "1412", "1415")] == [
        0,
        3,
        2,
        4,
        7,
    ]
