"""A name that a rulebook gains does not clash with one that an older variant declared for itself."""

import lzma

import pytest
from support import ROOT

import kwdsl
from kwdsl.compiler.assemble.added import declared_names
from kwdsl.compiler.diagnostics import Report
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.syntax import ast
from kwdsl.compiler.syntax.parse import parse_layer
from kwdsl.record.format import parsed
from kwdsl.record.rules import held

BASE = """
    game "Base"
    sides red, blue
    added names bonus
    rule 1 bonus "The score is the bonus and one."
        board of flat hexes, even columns lower labelled "xxyy" sized 2 by 2
        piece unit
            | id   |
            | Able |
        define bonus = 2
        define total = bonus + 1
        action rest
        sequence: red must rest
    describe game: track "Bonus {bonus}"
"""


@pytest.fixture
def variant(write):
    write("base.kw", BASE)
    return lambda name, lines, base="base": write(f"{name}.kw", f'variant "{name}" of "{base}.kw"\n{lines}\n')


@pytest.mark.parametrize(
    ("lines", "question", "value"),
    [
        ("define bonus = 7", "bonus", 7),
        ("state bonus: number = 7", "bonus", 7),
        ("kind gift: bonus, penalty\ndefine mine = bonus", "mine", "bonus"),
        ("extend piece unit\n    | id    |\n    | bonus |\ndefine mine = bonus", "mine", "bonus"),
        ('rule 1 bonus "Mine."\n    value mine = 7', "mine", 7),
    ],
    ids=["definition", "state", "word", "piece", "rule"],
)
def test_each_layer_keeps_its_own_meaning(variant, lines, question, value):
    state = kwdsl.load(variant("old", lines)).start()
    assert (state.why(question).value, state.why("total").value) == (value, 3)
    assert [line.text for line in state.view("red").status] == ["Bonus 2"]


def test_a_newer_variant_has_the_games_meaning_and_one_built_on_the_older_has_that_ones(variant):
    old = variant("old", "define bonus = 7")
    new, child = variant("new", "replace define bonus = 4"), variant("child", "define twice = bonus * 2", "old")
    assert kwdsl.load(new).start().why("total").value == 5
    state = kwdsl.load(old.with_name("base.kw"), variants=[new, old, child]).start()
    assert (state.why("total").value, state.why("twice").value) == (5, 14)


def test_any_other_name_still_clashes(variant):
    with pytest.raises(kwdsl.RulebookError, match="total is already declared"):
        kwdsl.load(variant("old", "define total = 7"))


RELEASED_LATE = {"korean-war": {"asset_charted", "came_ashore", "manned", "new_part", "occupied_by", "unaided"}}
"""These are in the first release, but not in the copy of the rules that its frozen record holds."""


def items_of(sources):
    return [item for items in parse_layer(sources.layers[0], Report()) for item in items]


@pytest.mark.parametrize("game", kwdsl.games())
def test_a_game_lists_every_name_that_it_has_gained_since_the_first_release(game):
    frozen = ROOT / f"tests/fixtures/0.1.0/{game}.json.xz"
    old, new = (
        items_of(held(parsed(lzma.decompress(frozen.read_bytes()), frozen))[0]),
        items_of(gather(game).for_play()),
    )
    added = {name.text for item in new if isinstance(item, ast.AddedNames) for name in item.names}
    gained = {name for name in {*declared_names(new)} - {*declared_names(old)} if name.isidentifier()}
    assert added == gained - RELEASED_LATE.get(game, set()), "List each new name after `added names`, in game.kw."
    words = {node.text for item in old for node in item.walk() if isinstance(node, ast.Identifier)}
    assert not added & words, "A variant may rely on this word, so choose another for the new name."
