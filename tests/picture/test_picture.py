from xml.etree import ElementTree

import pytest
from support import GAMES, SKIRMISH
from typer.testing import CliRunner

import kwdsl
from kwdsl import picture
from kwdsl.cli.app import app
from kwdsl.compiler.lower import looks
from kwdsl.picture import counters, terrain
from kwdsl.picture.grid import Grid
from kwdsl.picture.looks import of_map
from kwdsl.picture.sheet import position


def texts(markup):
    return list(ElementTree.fromstring(markup).itertext())


def members(view, caption):
    return {name for look in view.looks if look.caption == caption for name in look.members}


@pytest.mark.parametrize("game", GAMES)
def test_a_picture_holds_the_pieces_the_names_and_the_key(game):
    view = kwdsl.Game.new(kwdsl.load(game), seed=1).state.view("referee")
    full, bare = set(texts(picture.svg(view))), set(texts(picture.svg(view, pieces=False)))
    on_map = [piece for piece in view.pieces if piece.place not in (None, *view.boxes)]
    assert on_map and {piece.name for piece in on_map} <= full - bare
    assert {piece.place for piece in on_map} & bare
    assert {str(h.attributes.get("name") or "").upper() for h in view.hexes} - {""} <= {text.upper() for text in bare}
    assert {look.caption for look in view.looks if look.fixed} <= bare


def test_every_hexside_of_a_look_is_drawn_once(ebb):
    view = ebb.start().view()
    grid, (river,) = Grid(view), [look for look in of_map(view) if look.caption == "River"]
    paths = ElementTree.fromstring(terrain.base(view, grid, [river])).iter("path")
    drawn = "".join(path.get("d") for path in paths if path.get("stroke") == river.traits["line"])
    assert sorted(drawn.split("M")[1:]) == sorted(grid.side(*one.split())[1:] for one in river.members) != []


def test_show_prints_the_picture_as_the_side_sees_it(ebb, tmp_path):
    game = kwdsl.Game.new(ebb)
    game.save(tmp_path / "g.json")
    for side, is_seen in (("un", True), ("communist", False)):
        printed = CliRunner().invoke(app, ["show", str(tmp_path / "g.json"), "--svg", "--side", side]).stdout
        assert texts(printed) == texts(picture.svg(game.state.view(side)))
        assert ("Th-Bn" in printed) is is_seen


def test_a_rulebook_with_no_looks_gets_one_for_each_word():
    key = dict(picture.position(kwdsl.load(SKIRMISH).start().view()).key)
    assert set(key) == {"open", "woods", "stream"} and len(set(key.values())) == 3


@pytest.mark.parametrize("traits", ["pointy hexes, odd rows right", "squares"])
def test_every_shape_of_board_is_drawn(skirmish, traits):
    book = skirmish(
        f"""
        rule B "Another grid."
            replace board of {traits} labelled "xxyy" from "grid.csv"
            replace hexsides of border from "edges.csv"
        """,
        grid=(SKIRMISH / "hexes.csv").read_text(),
        edges="hex_a,hex_b,features\n0101,0201,stream\n",
    )
    layers = picture.layers(book.start().view())
    assert len(layers.corners) == (4 if traits == "squares" else 6) and len(set(layers.centres.values())) == 20


def test_looks_follow_play_and_keep_secrets(skirmish):
    state = skirmish(
        """
        show hex as "Held" with badge count of hex.units when count of hex.units is more than 0
        show unit as "Strong" with badge unit.strength when unit.strength is at least 1
        rule F "Strengths are secret."
            hide strength of unit from enemy(unit.side)
        """
    ).start()
    assert members(state.view("blue"), "Strong") == members(state.view("referee"), "Strong") - {"Able", "Baker"}
    end = state.choices("move Able")[0]
    assert end.word in members(state.apply(end.text).view(), "Held") - members(state.view(), "Held")


def test_a_look_does_not_single_out_a_hidden_piece(skirmish):
    rules = 'show unit as "Leader" with badge "L" when unit is Able\nrule F "Fog."\n    hide id of unit from blue\n'
    state = skirmish(rules).start()
    assert [members(state.view(side), "Leader") for side in ("red", "blue")] == [{"Able"}, set()]


def test_the_view_outlines_the_sequence_of_play():
    state = kwdsl.load(SKIRMISH).start()
    assert [(phase.title, phase.open) for phase in state.view().sequence] == [("Movement", True), ("Combat", False)]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('show tank as "X" with fill "#000000"', "no thing to show named tank"),
        ('show hex as "X" with fil "#000000"', "Did you mean fill?"),
        ('show hex as "X" with fill "red"', "A fill is a colour."),
        ('show unit as "X" with symbol armour', "Did you mean armor?"),
        ('show unit as "X" with badge strength', "strength"),
    ],
)
def test_a_wrong_look_is_reported_where_it_stands(skirmish, line, words):
    with pytest.raises(kwdsl.RulebookError) as caught:
        skirmish(line)
    assert words in str(caught.value) and caught.value.diagnostics[0].line == 2


def test_every_word_that_compiles_can_be_drawn():
    assert set(looks.MAP_SYMBOLS) == {*terrain.TEXTURES, *terrain.SIGNS}
    assert (set(looks.UNIT_SYMBOLS), set(looks.ECHELONS)) == (set(counters.SYMBOLS), set(counters.ECHELONS))
    assert set(looks.STROKES) == set(terrain.STROKES)


def default_looks(write, grounds, features):
    hexes = "".join(f"        | {column:02}01 | {word} |\n" for column, word in enumerate(grounds, 1))
    text = f"""game "G"
language 1
sides red, blue
rule 1 "A map."
    kind terrain: {", ".join(grounds)}
    kind edge: {", ".join(features)}
    board of flat hexes, even columns lower labelled "xxyy" sized {len(grounds)} by 2
        terrain: terrain = {grounds[0]}
    extend board
        | hex | terrain |
{hexes}    hexsides of edge
        | hex_a | hex_b | features |
        | 0101 | 0102 | {" ".join(features)} |
    sequence
        nobody wins
"""
    view = kwdsl.load(write("g.kw", text)).start().view("referee")
    return {look.caption: dict(look.traits) for look in of_map(view)}


def hue(colour):
    red, green, blue = bytes.fromhex(colour[1:])
    return max((red, "red"), (green, "green"), (blue, "blue"))[1]


def test_common_words_look_as_they_do_on_most_maps(write):
    grounds = ["woods", "town", "clear", "mountains", "sea", "lava"]
    found = default_looks(write, grounds, ["road", "river", "major_river", "railway", "seam"])
    assert (hue(found["woods"]["fill"]), found["woods"]["symbol"]) == ("green", "trees")
    assert [found[word].get("symbol") for word in ("town", "clear", "mountains", "lava")] == [
        "dot",
        None,
        "peaks",
        None,
    ]
    assert hue(found["sea"]["water"]) == hue(found["river"]["line"]) == hue(found["major river"]["line"]) == "blue"
    assert (found["major river"]["stroke"], found["railway"]["stroke"]) == ("wide", "ties")
    assert [word for word in found if "link" in found[word]] == ["railway", "road"]


def test_words_of_one_family_are_told_apart(write):
    found = default_looks(write, ["lava", "clear", "open", "woods", "deep_woods"], ["stream", "creek", "seam"])
    assert len({tuple(traits.items()) for traits in found.values()}) == len(found) == 8


def test_a_view_has_each_counter_s_key_and_a_stack_goes_by_order(skirmish):
    for sign in ("", "0 - "):
        rules = 'rule S "Stacked."\n    before movement\n        for unit in units: place unit in casualties\n'
        view = skirmish(f'{rules}describe unit: order "{{{sign}unit.strength}}"\n').start().view()
        pieces = {piece.name: piece for piece in view.pieces}
        strengths = [pieces[name].attributes["strength"] for name in position(view).stacks["casualties"]]
        assert (strengths, len(set(strengths)) > 1) == (sorted(strengths, reverse=bool(sign)), True)
        assert {piece.figures for piece in view.pieces} == {("Strength",)}
