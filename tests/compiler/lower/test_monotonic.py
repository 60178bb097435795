"""Pruning a set as it grows must never lose a legal action."""

from itertools import combinations

import pytest

import kwdsl
from kwdsl.api.state import turn_of

HEXES = ["a1", "b1", "c1", "d1"]
RULES = """
game "Picking"
language 1
sides red, blue
rule 1 "Red picks some hexes."
    board of squares labelled "ay" sized 4 by 1
    action pick(chosen: set of hex in hexes) reads "pick {{chosen}}"
    sequence: red must pick
rule 2 "Not every number will do."
    forbid pick when {}
"""


@pytest.mark.parametrize(
    ("ban", "sizes", "timing"),
    [
        ("count of chosen is more than 2", {1, 2}, "growing"),
        ("2 * count of chosen is more than 5", {1, 2}, "growing"),
        ("count of chosen + (count of chosen) * 2 is at least 9", {1, 2}, "growing"),
        ("(count of chosen) / 2 is more than 1", {1, 2}, "growing"),
        ("-2 * count of chosen is less than -5", {1, 2}, "growing"),
        ("2 * count of chosen is less than 5", {3, 4}, "closed"),
        ("-2 * count of chosen is more than -5", {3, 4}, "closed"),
        ("4 / count of chosen is more than 1", {4}, "closed"),
        ("count of chosen is 2", {1, 3, 4}, "closed"),
    ],
)
def test_a_ban_prunes_early_only_if_no_further_member_could_cure_it(tmp_path, ban, sizes, timing):
    (path := tmp_path / "picking.kw").write_text(RULES.format(ban))
    state = kwdsl.load(path).start()
    expected = {"pick " + ", ".join(chosen) for size in sizes for chosen in combinations(HEXES, size)}
    assert {action.text for action in state.actions()} == expected
    assert [ban.timing for ban in turn_of(state).rules.program.actions["pick"].bans] == [timing]
